/* The pictures between a stitcher's stages. */
#include "stitch/stitcher.h"

#include "base/error.h"
#include "base/image.h"
#include "ops/staging.h"
#include "seam/pictures.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <weft/convert.h>

typedef struct Dumper {
    WeftStitcher *stitcher;
    DeviceRef frames;
    WeftImage on_device, on_host;
    WeftDump dump;
    void *user;
} Dumper;

/* Leaves in `on_host` the panorama, or one camera alone and not blended. */
static WeftStatus render(const Dumper *dumper, int only_camera, WeftError *error) {
    const WeftStitcher *stitcher = dumper->stitcher;
    const Plan *plan = &stitcher->plan;
    bands_share(&stitcher->bands, plan, &stitcher->tiling, only_camera);
    bands_tone(&stitcher->bands, plan, &stitcher->tiling, stitcher->cameras,
               only_camera == NO_INDEX);
    stitcher_compose(stitcher, dumper->frames, &dumper->on_device);
    copy_image_queue(plan->device, QUEUE_WORK, &dumper->on_device, &dumper->on_host);
    return device_finish(plan->device, error);
}

static int owner_at(const WeftStitcher *stitcher, int x, int y) {
    const Plan *plan = &stitcher->plan;
    double spot[3], place[2];
    if (!scene_spot(&plan->scene, ANY_FACE, x, y, spot))
        return WEFT_NO_LAYER;
    canvas_place(&plan->canvas, spot, place);
    const ptrdiff_t cell =
        grid_cell(&plan->canvas.cells, (int)floor(place[0]), (int)floor(place[1]));
    return cell < 0 ? WEFT_NO_LAYER : stitcher->seam_finder.labels[cell];
}

static void draw_seams(const WeftStitcher *stitcher, const WeftImage *rgb, u16 *above) {
    for (int y = 0; y < rgb->height; y++)
        for (int x = 0; x < rgb->width; x++) {
            const int own = owner_at(stitcher, x, y);
            const int left = x ? above[x - 1] : own, upper = y ? above[x] : own;
            if (own != WEFT_NO_LAYER && ((own != left && left != WEFT_NO_LAYER) ||
                                         (own != upper && upper != WEFT_NO_LAYER)))
                memcpy(image_row(rgb, 0, y) + 3 * (size_t)x, (const u8[]){255, 0, 0}, 3);
            above[x] = (u16)own;
        }
}

static WeftStatus dump_seams(const Dumper *dumper, WeftError *error) {
    WeftImage rgb = {.format = WEFT_FORMAT_RGB24,
                     .width = dumper->on_host.width,
                     .height = dumper->on_host.height};
    TRY(render(dumper, NO_INDEX, error));
    TRY(weft_image_alloc(&rgb, error));
    u16 *above = malloc((size_t)rgb.width * sizeof *above);
    const WeftStatus status =
        above ? weft_convert(dumper->stitcher->plan.device, &dumper->on_host, &rgb, error)
              : FAIL_MEMORY(error);
    if (!status) {
        draw_seams(dumper->stitcher, &rgb, above);
        dumper->dump(dumper->user, "seams", &rgb);
    }
    free(above);
    weft_image_free(&rgb);
    return status;
}

static WeftStatus dump_pictures(Dumper *dumper, WeftError *error) {
    const Plan *plan = &dumper->stitcher->plan;
    dumper->on_device.memory = device_memory(plan->device);
    TRY(weft_device_alloc_image(plan->device, &dumper->on_device, error));
    TRY(weft_image_alloc(&dumper->on_host, error));
    for (int camera = 0; camera < plan->scene.count; camera++) {
        char name[32];
        snprintf(name, sizeof name, "layer%d", camera);
        TRY(render(dumper, camera, error));
        dumper->dump(dumper->user, name, &dumper->on_host);
    }
    TRY(dump_seams(dumper, error));
    WeftStitcher *stitcher = dumper->stitcher;
    bands_probe(&stitcher->bands, plan, dumper->frames, stitcher->cameras);
    TRY(seam_finder_prepare(&stitcher->seam_finder, stitcher->bands.pictures, error));
    return seam_finder_dump(&stitcher->seam_finder, dumper->dump, dumper->user, error);
}

WeftStatus weft_stitcher_dump(WeftStitcher *stitcher, const WeftImage *inputs, WeftDump dump,
                              void *user, WeftError *error) {
    if (!stitcher || !dump)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the stitcher or the callback is NULL");
    if (stitcher->in_flight || !stitcher->has_stitched)
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "a dump needs a finished frame, and none in flight");
    Slot *slot = NULL;
    TRY(stitcher_land(stitcher, inputs, &slot, error));
    Dumper dumper = {stitcher,
                     stitcher_prepare(stitcher, slot),
                     stitcher->outputs[0],
                     stitcher->outputs[0],
                     dump,
                     user};
    const WeftStatus status = dump_pictures(&dumper, error);
    bands_share(&stitcher->bands, &stitcher->plan, &stitcher->tiling, NO_INDEX);
    const WeftStatus restored = device_finish(stitcher->plan.device, status ? NULL : error);
    weft_device_free_image(stitcher->plan.device, &dumper.on_device);
    weft_image_free(&dumper.on_host);
    return status ? status : restored;
}
