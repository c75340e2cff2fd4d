/* One frame's way through a stitcher. */
#include "stitch/stitcher.h"

#include "base/error.h"
#include "base/image.h"
#include "ops/convert.h"
#include "ops/scale.h"
#include "ops/staging.h"

#include <stdio.h>
#include <string.h>

void stitcher_tint(WeftStitcher *stitcher) {
    const Plan *plan = &stitcher->plan;
    for (int camera = 0; camera < plan->scene.count; camera++) {
        const bool by_rig = plan->params.exposure == WEFT_EXPOSURE_RIG && plan->scene.is_rig &&
                            !stitcher->feeds[camera].curves.handle;
        const Tint tint = by_rig ? tint_of_rig(&plan->scene.eyes[camera])
                                 : exposure_tint(&stitcher->exposure, camera);
        tint_camera(plan, camera, &tint, &stitcher->tinted[camera]);
    }
}

static WeftStatus check_images(const WeftDevice *device, const WeftImage *images,
                               const WeftImage *planned, int count, const char *kind,
                               WeftError *error) {
    if (!images)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the %ss are NULL", kind);
    for (int index = 0; index < count; index++) {
        const WeftImage *image = &images[index], *wanted = &planned[index];
        char role[32];
        snprintf(role, sizeof role, "%s %d", kind, index);
        TRY(device_check_image(device, image, role, error));
        if (image->format != wanted->format || image->width != wanted->width ||
            image->height != wanted->height)
            return FAIL(error, WEFT_ERROR_ARGUMENT, "%s is %dx%d %s, but %dx%d %s was planned for",
                        role, image->width, image->height, weft_format_info(image->format)->name,
                        wanted->width, wanted->height, weft_format_info(wanted->format)->name);
    }
    return WEFT_OK;
}

static Slot *slot_at(WeftStitcher *stitcher, int age) {
    return &stitcher->slots[(stitcher->oldest + age) % WEFT_MAX_IN_FLIGHT];
}

WeftStatus stitcher_land(WeftStitcher *stitcher, const WeftImage *inputs, Slot **taken,
                         WeftError *error) {
    Plan *plan = &stitcher->plan;
    if (stitcher->in_flight == WEFT_MAX_IN_FLIGHT)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "%d frames are in flight; wait for one first",
                    WEFT_MAX_IN_FLIGHT);
    TRY(check_images(plan->device, inputs, plan->inputs, plan->scene.count, "input", error));
    /* The CPU is done with a frame once it is queued, so one slot's memory serves all. */
    const bool is_gpu = device_memory(plan->device) != WEFT_MEMORY_HOST;
    Slot *slot = *taken = is_gpu ? slot_at(stitcher, stitcher->in_flight) : stitcher->slots;
    fence_wait(plan->device, &slot->done);
    TRY(feeds_land(stitcher->feeds, plan, inputs, &slot->set, error));
    slot->uploads = slot->downloads = slot->has_cameras = false;
    for (int camera = 0; camera < plan->scene.count; camera++)
        slot->uploads |= inputs[camera].memory != device_memory(plan->device);
    if (slot->uploads)
        fence_set(plan->device, &slot->landed, QUEUE_UPLOAD);
    return WEFT_OK;
}

static void upload_cameras(WeftStitcher *stitcher, Slot *slot) {
    const Plan *plan = &stitcher->plan;
    memcpy(slot->cameras, stitcher->tinted, plan->scene.count * sizeof(WarpCamera));
    feeds_locate(plan, &slot->set, slot->cameras);
    copy_table_queue(plan->device, COPY_UPLOAD, slot->cameras, stitcher->cameras,
                     plan->scene.count * sizeof(WarpCamera));
}

DeviceRef stitcher_prepare(WeftStitcher *stitcher, Slot *slot) {
    const Plan *plan = &stitcher->plan;
    if (!slot->has_cameras)
        upload_cameras(stitcher, slot);
    if (slot->uploads)
        fence_hold_queue(plan->device, &slot->landed, QUEUE_WORK);
    return feeds_prepare(stitcher->feeds, plan, &slot->set);
}

void stitcher_compose(const WeftStitcher *stitcher, DeviceRef frames, const WeftImage *panorama) {
    const bool converts = stitcher->target.format;
    tiling_compose(&stitcher->tiling, &stitcher->plan, frames, stitcher->cameras,
                   converts ? &stitcher->target : panorama);
    if (converts)
        convert_queue(stitcher->plan.device, &stitcher->target, panorama);
}

static WeftStatus take_outputs(const WeftStitcher *stitcher, const WeftImage *outputs, Slot *slot,
                               WeftError *error) {
    WeftDevice *device = stitcher->plan.device;
    for (int index = 0; index < stitcher->output_count; index++) {
        WeftImage *stand_in = &slot->stand_ins[index];
        slot->outputs[index] = outputs[index];
        slot->outputs[index].color = stitcher->outputs[index].color;
        if (outputs[index].memory == device_memory(device))
            continue;
        slot->downloads = true;
        if (stand_in->planes[0].data)
            continue;
        *stand_in = stitcher->outputs[index];
        stand_in->memory = device_memory(device);
        TRY(weft_device_alloc_image(device, stand_in, error));
    }
    return WEFT_OK;
}

static const WeftImage *output_on_device(const WeftDevice *device, const Slot *slot, int index) {
    const bool is_there = slot->outputs[index].memory == device_memory(device);
    return is_there ? &slot->outputs[index] : &slot->stand_ins[index];
}

static void queue_outputs(const WeftStitcher *stitcher, Slot *slot, DeviceRef frames) {
    WeftDevice *device = stitcher->plan.device;
    const WeftImage *panorama = output_on_device(device, slot, 0);
    stitcher_compose(stitcher, frames, panorama);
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
            copy_image_queue(device, QUEUE_DOWNLOAD, &slot->stand_ins[index],
                             &slot->outputs[index]);
    fence_set(device, &slot->done, slot->downloads ? QUEUE_DOWNLOAD : QUEUE_WORK);
}

static WeftStatus queue_blend(WeftStitcher *stitcher, DeviceRef frames, WeftError *error) {
    const Plan *plan = &stitcher->plan;
    const Bands *bands = &stitcher->bands;
    bool changed = false;
    if (bands->top || seam_finder_needs_cells(&stitcher->seam_finder))
        bands_probe(bands, plan, frames, stitcher->cameras);
    TRY(seam_finder_update(&stitcher->seam_finder, bands->pictures, &changed, error));
    if (changed)
        bands_share(bands, plan, &stitcher->tiling, NO_INDEX);
    bands_blend(bands, plan);
    bands_tone(bands, plan, &stitcher->tiling, stitcher->cameras, true);
    return WEFT_OK;
}

/* In video, exposure lags by a frame, so that it is solved while a GPU composes. */
static WeftStatus queue_frame(WeftStitcher *stitcher, Slot *slot, WeftError *error) {
    const Plan *plan = &stitcher->plan;
    Exposure *exposure = &stitcher->exposure;
    const bool afresh = plan->params.still || !exposure->has_begun;
    slot->is_held = false;
    stitcher->has_stitched = true;
    const DeviceRef frames = stitcher_prepare(stitcher, slot);
    if (exposure->pair_count)
        exposure_measure(exposure, plan, frames, stitcher->cameras);
    if (exposure->pair_count && afresh) {
        exposure_follow(exposure, plan, true);
        stitcher_tint(stitcher);
        upload_cameras(stitcher, slot);
    }
    TRY(queue_blend(stitcher, frames, error));
    queue_outputs(stitcher, slot, frames);
    if (exposure->pair_count && !afresh) {
        exposure_follow(exposure, plan, false);
        stitcher_tint(stitcher);
    }
    return device_status(plan->device, error);
}

/* After a failure nothing is in flight, so the caller may free every frame. */
static WeftStatus abandon(WeftStitcher *stitcher, WeftStatus status) {
    if (status) {
        device_finish(stitcher->plan.device, NULL);
        stitcher->in_flight = 0;
    }
    return status;
}

WeftStatus weft_stitcher_submit(WeftStitcher *stitcher, const WeftImage *inputs,
                                const WeftImage *outputs, WeftError *error) {
    if (!stitcher)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the stitcher is NULL");
    Slot *slot = NULL;
    TRY(check_images(stitcher->plan.device, outputs, stitcher->outputs, stitcher->output_count,
                     "output", error));
    for (int camera = 0; inputs && camera < stitcher->plan.scene.count; camera++)
        TRY(image_check_apart(&inputs[camera], outputs, error));
    Slot *before = stitcher->in_flight ? slot_at(stitcher, stitcher->in_flight - 1) : NULL;
    /* Later, this small copy would wait on the bus behind all of the new frame. */
    if (before && before->is_held && !before->has_cameras) {
        upload_cameras(stitcher, before);
        before->has_cameras = true;
    }
    const WeftStatus landed = stitcher_land(stitcher, inputs, &slot, error);
    TRY(landed == WEFT_ERROR_ARGUMENT ? landed : abandon(stitcher, landed));
    TRY(abandon(stitcher, take_outputs(stitcher, outputs, slot, error)));
    stitcher->in_flight++;
    if (before && before->is_held)
        TRY(abandon(stitcher, queue_frame(stitcher, before, error)));
    /* Queuing a frame's work waits for its upload. Held until the next one's is under way, it
     * leaves the bus no idle time. */
    slot->is_held = slot->uploads;
    return slot->is_held ? WEFT_OK : abandon(stitcher, queue_frame(stitcher, slot, error));
}

WeftStatus weft_stitcher_wait(WeftStitcher *stitcher, WeftError *error) {
    if (!stitcher || !stitcher->in_flight)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "no frame is in flight");
    Slot *slot = slot_at(stitcher, 0);
    if (slot->is_held)
        TRY(abandon(stitcher, queue_frame(stitcher, slot, error)));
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
    const Slot *slot = slot_at(stitcher, 0);
    if (!device_is_asynchronous(stitcher->plan.device) || slot->uploads || slot->downloads)
        return weft_stitcher_wait(stitcher, error);
    stitcher->in_flight = 0;
    stitcher->oldest = (stitcher->oldest + 1) % WEFT_MAX_IN_FLIGHT;
    return WEFT_OK;
}
