/* One frame's way through a stitcher: upload, measure, blend, render.
 *
 * Blending has to wait for the host's seam search. So when frames are in flight on a GPU, each is
 * measured before the one ahead of it is rendered, and the host searches during that rendering.
 * With CUDA the two also overlap:
 *
 *     GPU    render 0              blend 1   render 1              blend 2
 *     GPU    measure 1                       measure 2
 *     host              search 1                        search 2
 *
 * Only the order of the queue differs from that of blocking calls, so the bytes are the same. */
#include "stitch/stitcher.h"

#include "base/error.h"
#include "base/image.h"
#include "ops/scale.h"
#include "ops/staging.h"

#include <stdio.h>
#include <string.h>

static WeftStatus check_image(const WeftDevice *device, const WeftImage *image,
                              const WeftImage *wanted, const char *kind, int index,
                              WeftError *error) {
    char role[32];
    snprintf(role, sizeof role, "%s %d", kind, index);
    TRY(device_check_image(device, image, role, error));
    if (image->format != wanted->format || image->width != wanted->width ||
        image->height != wanted->height)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "%s is %dx%d %s, but %dx%d %s was planned for",
                    role, image->width, image->height, weft_format_info(image->format)->name,
                    wanted->width, wanted->height, weft_format_info(wanted->format)->name);
    return WEFT_OK;
}

WeftStatus check_images(const WeftDevice *device, const WeftImage *images, const WeftImage *planned,
                        int count, const char *kind, WeftError *error) {
    if (!images)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the %ss are NULL", kind);
    for (int index = 0; index < count; index++)
        TRY(check_image(device, &images[index], &planned[index], kind, index, error));
    return WEFT_OK;
}

WeftStatus check_at_rest(const WeftStitcher *stitcher, WeftError *error) {
    if (!stitcher || stitcher->in_flight)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the stitcher %s",
                    stitcher ? "has frames in flight" : "is NULL");
    if (stitcher->needs_plan)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the last frame failed; stitch another first");
    return WEFT_OK;
}

static bool is_gpu(const WeftStitcher *stitcher) {
    return device_memory(stitcher->plan.device) != WEFT_MEMORY_HOST;
}

/* The CPU is done with a frame once it is queued, so there one slot's memory serves all. */
static Slot *slot_at(WeftStitcher *stitcher, int age) {
    return &stitcher->slots[is_gpu(stitcher) ? (stitcher->oldest + age) % WEFT_MAX_IN_FLIGHT : 0];
}

WeftStatus stitcher_finish(WeftStitcher *stitcher, WeftStatus status, WeftError *error) {
    const WeftStatus finished = device_finish(stitcher->plan.device, status ? NULL : error);
    if (status || finished) {
        stitcher->in_flight = 0;
        stitcher->nadir.last = (NadirPlacement){0};
        fill_forget(&stitcher->fill);
        windows_forget(&stitcher->windows);
        stitcher->renderer.view = stitcher->extra_renderer.view = (RenderView){0};
    }
    return status ? status : finished;
}

/* After a failure nothing is in flight, so the caller may free every frame. */
static WeftStatus abandon(WeftStitcher *stitcher, WeftStatus status) {
    return status ? stitcher_finish(stitcher, status, NULL) : WEFT_OK;
}

WeftStatus check_inputs(const WeftStitcher *stitcher, const WeftImage *inputs, WeftError *error) {
    const Plan *plan = &stitcher->plan;
    if (stitcher->in_flight == WEFT_MAX_IN_FLIGHT)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "%d frames are in flight; wait for one first",
                    WEFT_MAX_IN_FLIGHT);
    if (!inputs)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the inputs are NULL");
    for (int camera = 0; camera < plan->scene.count; camera++)
        if (inputs[camera].planes[0].data)
            TRY(check_image(plan->device, &inputs[camera], &stitcher->fusion.given[camera], "input",
                            camera, error));
    return WEFT_OK;
}

/* Queues the upload of the roll call's frames into the slot after those in flight. */
static WeftStatus upload(WeftStitcher *stitcher, const RenderView *view, Slot **taken,
                         WeftError *error) {
    const Plan *plan = &stitcher->plan;
    Slot *slot = *taken = slot_at(stitcher, stitcher->in_flight);
    const WeftImage *inputs =
        roll_call_frames(&stitcher->roll, &stitcher->fusion, plan, stitcher->model.blank);
    fence_wait(plan->device, &slot->done);
    const RenderView read = fill_levels(&stitcher->fill, plan, view, stitcher->roll.absent);
    TRY(abandon(stitcher,
                frame_set_upload(&slot->set, stitcher->sources, plan, &read, inputs, error)));
    memcpy(slot->absent, stitcher->roll.absent, plan->scene.count * sizeof *slot->absent);
    slot->view = *view;
    slot->world_to_rig = stitcher->world_to_rig;
    slot->stage = FRAME_UPLOADED;
    slot->uploads = slot->downloads = slot->has_cameras = false;
    for (int camera = 0; camera < plan->scene.count; camera++)
        slot->uploads |= inputs[camera].memory != device_memory(plan->device);
    if (slot->uploads)
        fence_set(plan->device, &slot->uploaded, QUEUE_UPLOAD);
    return WEFT_OK;
}

static void upload_cameras(WeftStitcher *stitcher, Slot *slot) {
    if (slot->has_cameras)
        return;
    model_update_gains(&stitcher->model, &stitcher->plan);
    frame_set_upload_cameras(&slot->set, &stitcher->plan, stitcher->model.next_gains);
    slot->has_cameras = true;
}

static void prepare(const WeftStitcher *stitcher, const Slot *slot) {
    if (slot->uploads)
        fence_hold_queue(stitcher->plan.device, &slot->uploaded, QUEUE_WORK);
    frame_set_prepare(&slot->set, stitcher->sources, &stitcher->plan);
}

WeftStatus stitcher_reload(WeftStitcher *stitcher, const WeftImage *inputs, const RenderView *view,
                           const FrameSet **set, WeftError *error) {
    if (stitcher->in_flight || stitcher->needs_plan || !stitcher->model.has_frame ||
        stitcher->fusion.has_failed)
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "this needs a frame that is finished, and none in flight");
    TRY(check_inputs(stitcher, inputs, error));
    windows_forget(&stitcher->windows);
    roll_call_take(&stitcher->roll, &stitcher->fusion, &stitcher->plan, inputs);
    for (int camera = 0; camera < stitcher->plan.scene.count; camera++)
        if (stitcher->roll.absent[camera] && !stitcher->model.absent[camera])
            return FAIL(error, WEFT_ERROR_ARGUMENT,
                        "input %d is absent, but the frame that was stitched last had it", camera);
    Slot *slot = NULL;
    TRY(upload(stitcher, view, &slot, error));
    frame_set_upload_cameras(&slot->set, &stitcher->plan, stitcher->model.gains);
    prepare(stitcher, slot);
    *set = &slot->set;
    return WEFT_OK;
}

static WeftStatus take_outputs(const WeftStitcher *stitcher, const WeftImage *outputs, Slot *slot,
                               WeftError *error) {
    WeftDevice *device = stitcher->plan.device;
    for (int index = 0; index < stitcher->output_count; index++) {
        WeftImage *staging = &slot->staging[index];
        slot->outputs[index] = outputs[index];
        slot->outputs[index].color = stitcher->outputs[index].color;
        if (outputs[index].memory == device_memory(device))
            continue;
        slot->downloads = true;
        if (!staging->planes[0].data) {
            *staging = stitcher->outputs[index];
            staging->memory = device_memory(device);
            TRY(weft_device_alloc_image(device, staging, error));
        }
        image_match_direction(staging, &outputs[index]);
    }
    return WEFT_OK;
}

static const WeftImage *output_on_device(const WeftDevice *device, const Slot *slot, int index) {
    const bool is_there = slot->outputs[index].memory == device_memory(device);
    return is_there ? &slot->outputs[index] : &slot->staging[index];
}

static WeftStatus render(WeftStitcher *stitcher, Slot *slot, WeftError *error) {
    WeftDevice *device = stitcher->plan.device;
    const WeftImage *panorama = output_on_device(device, slot, 0);
    renderer_draw(&stitcher->renderer, &stitcher->plan, &stitcher->model, &slot->set, &slot->view,
                  NO_INDEX, panorama);
    if (fills_still(&stitcher->plan))
        TRY(fill_whole_still(stitcher, panorama, error));
    else
        fill_frame(&stitcher->fill, &stitcher->plan, &stitcher->model, &slot->set,
                   &stitcher->renderer, panorama);
    nadir_draw(&stitcher->nadir, &stitcher->plan, &slot->view, &slot->world_to_rig, true, panorama);
    for (int index = 1; index < stitcher->output_count; index++)
        scale_down_queue(device, panorama, output_on_device(device, slot, index),
                         stitcher->plan.params.copy_factors[index - 1], WEFT_ROUND_NEAREST,
                         WEFT_ALPHA_WEIGHTED);
    if (slot->downloads) {
        fence_set(device, &slot->composed, QUEUE_WORK);
        fence_hold_queue(device, &slot->composed, QUEUE_DOWNLOAD);
    }
    for (int index = 0; index < stitcher->output_count; index++)
        if (slot->outputs[index].memory != device_memory(device))
            copy_image_queue(device, QUEUE_DOWNLOAD, &slot->staging[index], &slot->outputs[index]);
    fence_set(device, &slot->done, slot->downloads ? QUEUE_DOWNLOAD : QUEUE_WORK);
    return WEFT_OK;
}

/* A frame that is alone in flight leaves a GPU half idle while it is measured. A new view's meshes
 * are fitted then, by the last frame's seams, so that few are left to fit once these are known. */
static void plan_tiles_early(WeftStitcher *stitcher, const Slot *slot) {
    const Plan *plan = &stitcher->plan;
    if (stitcher->in_flight > 1 || !stitcher->model.has_frame ||
        !device_has_branches(plan->device) || renderer_has_view(&stitcher->renderer, &slot->view))
        return;
    device_branch(plan->device, BRANCH_OTHER_SIDE);
    renderer_plan_tiles(&stitcher->renderer, plan, &stitcher->model, &slot->view, NO_INDEX);
    device_branch(plan->device, BRANCH_MAIN);
}

static WeftStatus queue_stages(WeftStitcher *stitcher, Slot *slot, FrameStage goal,
                               WeftError *error) {
    for (; slot && slot->stage < goal; slot->stage++) {
        if (slot->stage == FRAME_UPLOADED) {
            plan_tiles_early(stitcher, slot);
            upload_cameras(stitcher, slot);
            prepare(stitcher, slot);
            model_measure(&stitcher->model, &stitcher->plan, &slot->set, slot->absent);
        } else if (slot->stage == FRAME_MEASURED) {
            TRY(model_blend(&stitcher->model, &stitcher->plan, error));
        } else {
            TRY(render(stitcher, slot, error));
        }
    }
    return WEFT_OK;
}

/* Queues the stages that a frame still needs to reach `goal`. `slot` may be NULL. Video launches
 * the same kernels in each frame, so they go in a batch. */
static WeftStatus advance(WeftStitcher *stitcher, Slot *slot, FrameStage goal, WeftError *error) {
    WeftDevice *device = stitcher->plan.device;
    if (!stitcher->plan.params.still)
        device_begin_batch(device);
    const WeftStatus status = queue_stages(stitcher, slot, goal, error);
    device_end_batch(device);
    return status ? status : device_status(device, error);
}

/* Blends a frame that is not the last in flight. The next gains are solved first, since their
 * probes finish before the seams' costs. */
static WeftStatus blend_ahead(WeftStitcher *stitcher, Slot *slot, WeftError *error) {
    TRY(advance(stitcher, slot, FRAME_MEASURED, error));
    model_update_gains(&stitcher->model, &stitcher->plan);
    return advance(stitcher, slot, FRAME_BLENDED, error);
}

/* Measuring waits on memory and on the bus, and rendering on arithmetic, so they overlap well. The
 * measuring goes first, since the host's search waits for it. */
static WeftStatus measure_beside(WeftStitcher *stitcher, Slot *before, Slot *slot,
                                 WeftError *error) {
    WeftDevice *device = stitcher->plan.device;
    device_begin_urgent(device);
    WeftStatus status = advance(stitcher, slot, FRAME_MEASURED, error);
    device_end_urgent(device);
    if (!status)
        status = advance(stitcher, before, FRAME_RENDERED, error);
    device_join_urgent(device);
    return status;
}

/* With no other frame in flight, a GPU would idle during the host's search. Seams mostly stay. */
static WeftStatus blend_early(WeftStitcher *stitcher, const Slot *slot, WeftError *error) {
    const Plan *plan = &stitcher->plan;
    device_begin_batch(plan->device);
    if (model_blend_early(&stitcher->model, plan))
        renderer_plan_tiles(&stitcher->renderer, plan, &stitcher->model, &slot->view, NO_INDEX);
    device_end_batch(plan->device);
    return device_status(plan->device, error);
}

static WeftStatus queue_work(WeftStitcher *stitcher, Slot *before, Slot *slot, WeftError *error) {
    /* A still's fill draws from the roll call's frames, which the next submission replaces. */
    if (fills_still(&stitcher->plan))
        return advance(stitcher, slot, FRAME_RENDERED, error);
    /* Measuring a frame waits for its upload. It is put off until the next upload is under way, so
     * that the bus is never idle. */
    if (slot->uploads)
        return advance(stitcher, before, FRAME_RENDERED, error);
    TRY(blend_ahead(stitcher, before, error));
    TRY(before && before->stage < FRAME_RENDERED ? measure_beside(stitcher, before, slot, error)
                                                 : advance(stitcher, slot, FRAME_MEASURED, error));
    const bool searches = seam_finder_needs_cells(&stitcher->model.seam_finder);
    if (!is_gpu(stitcher) || !searches)
        return advance(stitcher, slot, FRAME_RENDERED, error);
    return before ? WEFT_OK : blend_early(stitcher, slot, error);
}

/* The frames in flight are completed with the old rig model first. */
static WeftStatus plan_model_again(WeftStitcher *stitcher, WeftError *error) {
    Plan *plan = &stitcher->plan;
    stitcher->needs_plan = true;
    for (int age = 0; age < stitcher->in_flight; age++)
        TRY(advance(stitcher, slot_at(stitcher, age), FRAME_RENDERED, error));
    TRY(device_finish(plan->device, error));
    scene_apply_alpha(&plan->scene);
    fill_forget(&stitcher->fill);
    if (is_gpu(stitcher))
        device_upload(plan->device, plan->lenses, plan->scene.lenses, plan->scene.lens_bytes);
    stitcher->renderer.view = stitcher->extra_renderer.view = (RenderView){0};
    TRY(model_plan_again(&stitcher->model, plan, stitcher->sources, error));
    TRY(seam_finder_set_pins(&stitcher->model.seam_finder, stitcher->pins, stitcher->pin_count,
                             error));
    TRY(device_finish(plan->device, error));
    stitcher->needs_plan = false;
    return WEFT_OK;
}

/* The overlaps follow from the masks, so a frame with other transparent pixels needs a new rig
 * model. So does the first frame that lacks a camera, if the overlaps have been trimmed. */
static WeftStatus follow_overlaps(WeftStitcher *stitcher, WeftError *error) {
    Plan *plan = &stitcher->plan;
    for (int camera = 0; camera < plan->scene.count; camera++)
        plan->has_lost_camera |=
            stitcher->roll.absent[camera] && !scene_is_disabled(&plan->scene, camera);
    const bool has_changed =
        scene_read_alpha(&plan->scene, device_pool(plan->device), stitcher->roll.given) ||
        stitcher->model.is_trimmed != plan_trims_overlaps(plan);
    return has_changed || stitcher->needs_plan ? plan_model_again(stitcher, error) : WEFT_OK;
}

/* The fused pictures have one buffer each, which the frames in flight must be done with. */
static WeftStatus fuse(WeftStitcher *stitcher, WeftError *error) {
    if (!stitcher->fusion.stack_count)
        return WEFT_OK;
    TRY(device_finish(stitcher->plan.device, error));
    const WeftStatus status = fusion_run(&stitcher->fusion, &stitcher->plan, stitcher->roll.given,
                                         stitcher->roll.absent, error);
    /* After a failure the pictures are not those of any frame, and so must not be drawn again. */
    stitcher->fusion.has_failed = status;
    return status;
}

WeftStatus stitcher_take_frame(WeftStitcher *stitcher, const WeftImage *inputs, WeftError *error) {
    stitcher->is_analysed = false;
    still_fill_forget(&stitcher->fill);
    windows_forget(&stitcher->windows);
    roll_call_take(&stitcher->roll, &stitcher->fusion, &stitcher->plan, inputs);
    TRY(abandon(stitcher, follow_overlaps(stitcher, error)));
    return abandon(stitcher, fuse(stitcher, error));
}

WeftStatus weft_stitcher_submit(WeftStitcher *stitcher, const WeftImage *inputs,
                                const WeftImage *outputs, WeftError *error) {
    if (!stitcher)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the stitcher is NULL");
    Slot *slot = NULL;
    TRY(check_images(stitcher->plan.device, outputs, stitcher->outputs, stitcher->output_count,
                     "output", error));
    TRY(check_inputs(stitcher, inputs, error));
    for (int camera = 0; camera < stitcher->plan.scene.count; camera++)
        TRY(image_check_apart(&inputs[camera], outputs, error));
    if (!stitcher->renderer.bytes)
        TRY(renderer_reserve(&stitcher->renderer, &stitcher->plan, stitcher->view.width,
                             stitcher->view.height, error));
    TRY(stitcher_take_frame(stitcher, inputs, error));
    Slot *before =
        is_gpu(stitcher) && stitcher->in_flight ? slot_at(stitcher, stitcher->in_flight - 1) : NULL;
    /* Later, this small copy would wait on the bus behind all of the new frame. */
    if (before)
        upload_cameras(stitcher, before);
    TRY(upload(stitcher, &stitcher->view, &slot, error));
    TRY(abandon(stitcher, take_outputs(stitcher, outputs, slot, error)));
    stitcher->in_flight++;
    return abandon(stitcher, queue_work(stitcher, before, slot, error));
}

WeftStatus weft_stitcher_wait(WeftStitcher *stitcher, WeftError *error) {
    if (!stitcher || !stitcher->in_flight)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "no frame is in flight");
    Slot *slot = slot_at(stitcher, 0);
    TRY(abandon(stitcher, advance(stitcher, slot, FRAME_RENDERED, error)));
    /* While the GPU renders this frame, the host does its part of the next one. */
    Slot *next = stitcher->in_flight > 1 ? slot_at(stitcher, 1) : NULL;
    if (next && next->stage == FRAME_MEASURED)
        TRY(abandon(stitcher, blend_ahead(stitcher, next, error)));
    else if (!next)
        model_update_gains(&stitcher->model, &stitcher->plan);
    fence_wait(stitcher->plan.device, &slot->done);
    /* Frames that come one at a time keep to one slot, and its memory. */
    if (--stitcher->in_flight)
        stitcher->oldest = (stitcher->oldest + 1) % WEFT_MAX_IN_FLIGHT;
    return abandon(stitcher, device_status(stitcher->plan.device, error));
}

WeftStatus weft_stitcher_run(WeftStitcher *stitcher, const WeftImage *inputs,
                             const WeftImage *outputs, WeftError *error) {
    if (stitcher && stitcher->in_flight)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "frames are in flight; wait for them first");
    TRY(weft_stitcher_submit(stitcher, inputs, outputs, error));
    Slot *slot = slot_at(stitcher, 0);
    if (!device_is_asynchronous(stitcher->plan.device) || slot->uploads || slot->downloads)
        return weft_stitcher_wait(stitcher, error);
    TRY(abandon(stitcher, advance(stitcher, slot, FRAME_RENDERED, error)));
    stitcher->in_flight = 0;
    stitcher->oldest = (stitcher->oldest + 1) % WEFT_MAX_IN_FLIGHT;
    return WEFT_OK;
}

WeftStatus weft_stitcher_reset(WeftStitcher *stitcher, WeftError *error) {
    TRY(check_at_rest(stitcher, error));
    /* An asynchronous device may still be reading what the model is about to change. */
    TRY(stitcher_finish(stitcher, WEFT_OK, error));
    model_reset(&stitcher->model, &stitcher->plan);
    fill_forget(&stitcher->fill);
    stitcher->fusion.has_scene_tone = stitcher->plan.has_lost_camera = false;
    return WEFT_OK;
}

WeftStatus weft_stitcher_set_parallax(WeftStitcher *stitcher, WeftParallax parallax,
                                      WeftError *error) {
    TRY(check_at_rest(stitcher, error));
    if ((unsigned)parallax > WEFT_PARALLAX_NONE)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "there is no such mode of parallax");
    const bool had_flow = plan_has_flow(&stitcher->plan);
    stitcher->plan.params.parallax = parallax;
    if (plan_has_flow(&stitcher->plan) == had_flow)
        return WEFT_OK;
    return abandon(stitcher, plan_model_again(stitcher, error));
}
