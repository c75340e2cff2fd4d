#include "stitch/schedule.h"

#include "base/error.h"
#include "ops/scale.h"
#include "ops/staging.h"

void schedule_cameras(WeftStitcher *stitcher, Slot *slot) {
    if (slot->has_cameras)
        return;
    model_update_gains(&stitcher->model, &stitcher->plan);
    frame_set_upload_cameras(&slot->set, &stitcher->plan, stitcher->model.next_gains);
    slot->has_cameras = true;
}

void schedule_preparation(const WeftStitcher *stitcher, const Slot *slot) {
    if (slot->uploads)
        fence_hold_queue(stitcher->plan.device, &slot->uploaded, QUEUE_WORK);
    frame_set_prepare(&slot->set, stitcher->sources, &stitcher->plan);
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
            schedule_cameras(stitcher, slot);
            schedule_preparation(stitcher, slot);
            model_measure(&stitcher->model, &stitcher->plan, &slot->set, slot->absent);
        } else if (slot->stage == FRAME_MEASURED) {
            TRY(model_blend(&stitcher->model, &stitcher->plan, error));
        } else {
            TRY(render(stitcher, slot, error));
        }
    }
    return WEFT_OK;
}

WeftStatus schedule_stages(WeftStitcher *stitcher, Slot *slot, FrameStage goal, WeftError *error) {
    WeftDevice *device = stitcher->plan.device;
    if (!stitcher->plan.params.still)
        device_begin_batch(device);
    const WeftStatus status = queue_stages(stitcher, slot, goal, error);
    device_end_batch(device);
    return status ? status : device_status(device, error);
}

WeftStatus schedule_blend_ahead(WeftStitcher *stitcher, Slot *slot, WeftError *error) {
    TRY(schedule_stages(stitcher, slot, FRAME_MEASURED, error));
    model_update_gains(&stitcher->model, &stitcher->plan);
    return schedule_stages(stitcher, slot, FRAME_BLENDED, error);
}

/* Measuring waits on memory and on the bus, and rendering on arithmetic, so they overlap well. The
 * measuring goes first, since the host's search waits for it. */
static WeftStatus measure_beside(WeftStitcher *stitcher, Slot *before, Slot *slot,
                                 WeftError *error) {
    WeftDevice *device = stitcher->plan.device;
    device_begin_urgent(device);
    WeftStatus status = schedule_stages(stitcher, slot, FRAME_MEASURED, error);
    device_end_urgent(device);
    if (!status)
        status = schedule_stages(stitcher, before, FRAME_RENDERED, error);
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

WeftStatus schedule_frame(WeftStitcher *stitcher, Slot *before, Slot *slot, WeftError *error) {
    /* A still's fill draws from the roll call's frames, which the next submission replaces. */
    if (fills_still(&stitcher->plan))
        return schedule_stages(stitcher, slot, FRAME_RENDERED, error);
    /* Measuring a frame waits for its upload. It is put off until the next upload is under way, so
     * that the bus is never idle. */
    if (slot->uploads)
        return schedule_stages(stitcher, before, FRAME_RENDERED, error);
    TRY(schedule_blend_ahead(stitcher, before, error));
    TRY(before && before->stage < FRAME_RENDERED
            ? measure_beside(stitcher, before, slot, error)
            : schedule_stages(stitcher, slot, FRAME_MEASURED, error));
    const bool searches = seam_finder_needs_cells(&stitcher->model.seam_finder);
    if (!is_gpu(stitcher) || !searches)
        return schedule_stages(stitcher, slot, FRAME_RENDERED, error);
    return before ? WEFT_OK : blend_early(stitcher, slot, error);
}
