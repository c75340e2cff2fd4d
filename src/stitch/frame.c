/* The calls that give a stitcher its frames: their checks, their uploads, and the waits. */
#include "stitch/schedule.h"

#include "base/error.h"
#include "base/image.h"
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
    schedule_preparation(stitcher, slot);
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

/* The frames in flight are completed with the old rig model first. */
static WeftStatus plan_model_again(WeftStitcher *stitcher, WeftError *error) {
    Plan *plan = &stitcher->plan;
    stitcher->needs_plan = true;
    for (int age = 0; age < stitcher->in_flight; age++)
        TRY(schedule_stages(stitcher, slot_at(stitcher, age), FRAME_RENDERED, error));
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
        plan->needs_whole_overlaps |=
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
        schedule_cameras(stitcher, before);
    TRY(upload(stitcher, &stitcher->view, &slot, error));
    TRY(abandon(stitcher, take_outputs(stitcher, outputs, slot, error)));
    stitcher->in_flight++;
    return abandon(stitcher, schedule_frame(stitcher, before, slot, error));
}

WeftStatus weft_stitcher_wait(WeftStitcher *stitcher, WeftError *error) {
    if (!stitcher || !stitcher->in_flight)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "no frame is in flight");
    Slot *slot = slot_at(stitcher, 0);
    TRY(abandon(stitcher, schedule_stages(stitcher, slot, FRAME_RENDERED, error)));
    /* While the GPU renders this frame, the host does its part of the next one. */
    Slot *next = stitcher->in_flight > 1 ? slot_at(stitcher, 1) : NULL;
    if (next && next->stage == FRAME_MEASURED)
        TRY(abandon(stitcher, schedule_blend_ahead(stitcher, next, error)));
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
    TRY(abandon(stitcher, schedule_stages(stitcher, slot, FRAME_RENDERED, error)));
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
    stitcher->fusion.has_scene_tone = false;
    stitcher->plan.needs_whole_overlaps = stitcher->pin_count > 0;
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
