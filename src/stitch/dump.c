/* The pictures between a stitcher's stages. */
#include "stitch/stitcher.h"

#include "base/error.h"
#include "base/image.h"
#include "base/util.h"
#include "kernels/tiles/view.h"
#include "ops/staging.h"
#include "seam/pictures.h"
#include "stitch/dump_flow.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <weft/convert.h>

typedef struct Dumper {
    WeftStitcher *stitcher;
    const FrameSet *set;
    const RenderView *view;
    WeftImage on_device, on_host;
    WeftDump dump;
    void *user;
} Dumper;

/* Leaves in `on_host` the panorama, or one camera alone and not blended. */
static WeftStatus render(const Dumper *dumper, int only_camera, WeftError *error) {
    WeftStitcher *stitcher = dumper->stitcher;
    const Plan *plan = &stitcher->plan;
    /* A stitcher that works in strips has not needed this renderer yet. */
    TRY(renderer_reserve(&stitcher->renderer, plan, dumper->view->width, dumper->view->height,
                         error));
    renderer_draw(&stitcher->renderer, plan, &stitcher->model, dumper->set, dumper->view,
                  only_camera, &dumper->on_device);
    copy_image_queue(plan->device, QUEUE_WORK, &dumper->on_device, &dumper->on_host);
    return device_finish(plan->device, error);
}

/* Finds the camera that owns each pixel in a row of one face. */
static void find_owners(const WeftStitcher *stitcher, const Face *face, int y, u16 *owners) {
    const Grid *grid = &stitcher->plan.grid;
    const int right = face->pixels.x + face->pixels.width;
    for (int left = face->pixels.x; left < right; left += POINT_BATCH) {
        const int count = MIN(POINT_BATCH, right - left);
        Points points;
        for (int at = 0; at < count; at++)
            set_point(&points, at, (float)(left + at), (float)y, 0);
        pixels_to_rays(&face->view, count, &points);
        rays_to_grid(grid->geometry, count, &points);
        for (int at = 0; at < count; at++) {
            const ptrdiff_t cell =
                grid_cell(&grid->cells, real_floor(points.x[at]), real_floor(points.y[at]));
            owners[left + at] = cell < 0 || !points.valid[at]
                                    ? WEFT_NO_LAYER
                                    : stitcher->model.seam_finder.owners[cell];
        }
    }
}

/* `rows` has room for the owners of two rows. */
static void draw_seams(const Dumper *dumper, const WeftImage *rgb, u16 *rows) {
    const RenderView *view = dumper->view;
    for (int y = 0; y < rgb->height; y++) {
        u16 *owners = rows + (size_t)(y % 2) * rgb->width;
        const u16 *above = y ? rows + (size_t)((y - 1) % 2) * rgb->width : owners;
        for (const Face *face = view->faces; face < view->faces + view->face_count; face++)
            if (y >= face->pixels.y && y < face->pixels.y + face->pixels.height)
                find_owners(dumper->stitcher, face, y, owners);
        for (int x = 0; x < rgb->width; x++) {
            const int own = owners[x], left = owners[MAX(x - 1, 0)];
            if (own != WEFT_NO_LAYER && ((own != left && left != WEFT_NO_LAYER) ||
                                         (own != above[x] && above[x] != WEFT_NO_LAYER)))
                memcpy(image_row(rgb, 0, y) + 3 * (size_t)x, (const u8[]){255, 0, 0}, 3);
        }
    }
}

/* Paints the bends over the panorama, which `rgb` holds. `owners` has room for a row. */
static WeftStatus dump_flow(const Dumper *dumper, const WeftImage *rgb, u16 *owners,
                            WeftError *error) {
    const Plan *plan = &dumper->stitcher->plan;
    const RigModel *model = &dumper->stitcher->model;
    const RenderView *view = dumper->view;
    Bend *field = malloc(model->flow.tables.field_bytes);
    if (!field)
        return FAIL_MEMORY(error);
    device_download(plan->device, field, model->field, model->flow.tables.field_bytes);
    const WeftStatus status = device_finish(plan->device, error);
    for (const Face *face = view->faces; !status && face < view->faces + view->face_count; face++)
        for (int y = face->pixels.y, x = face->pixels.x; y < face->pixels.y + face->pixels.height;
             y++) {
            find_owners(dumper->stitcher, face, y, owners);
            paint_bends(plan, field, &face->view, x, y, face->pixels.width, owners + x,
                        image_row(rgb, 0, y) + 3 * (size_t)x);
        }
    free(field);
    if (!status)
        dumper->dump(dumper->user, "flow", rgb);
    return status;
}

static WeftStatus dump_overlays(const Dumper *dumper, WeftError *error) {
    WeftImage rgb = {.format = WEFT_FORMAT_RGB24,
                     .width = dumper->on_host.width,
                     .height = dumper->on_host.height};
    TRY(render(dumper, NO_INDEX, error));
    TRY(weft_image_alloc(&rgb, error));
    u16 *rows = calloc(2 * (size_t)rgb.width, sizeof *rows);
    WeftStatus status =
        rows ? weft_convert(dumper->stitcher->plan.device, &dumper->on_host, &rgb, error)
             : FAIL_MEMORY(error);
    if (!status) {
        draw_seams(dumper, &rgb, rows);
        dumper->dump(dumper->user, "seams", &rgb);
    }
    if (!status && dumper->stitcher->model.field.handle)
        status = dump_flow(dumper, &rgb, rows, error);
    free(rows);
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
        TRY(render(dumper, dumper->stitcher->fusion.inputs[camera].reference, error));
        dumper->dump(dumper->user, name, &dumper->on_host);
    }
    TRY(dump_overlays(dumper, error));
    RigModel *model = &dumper->stitcher->model;
    bands_probe(&model->bands, plan, &model->flow, frame_set_base(dumper->set),
                dumper->set->cameras);
    TRY(seam_finder_prepare(&model->seam_finder, model->bands.pictures, error));
    return seam_finder_dump(&model->seam_finder, dumper->dump, dumper->user, error);
}

WeftStatus weft_stitcher_dump(WeftStitcher *stitcher, const WeftImage *inputs, WeftDump dump,
                              void *user, WeftError *error) {
    if (!stitcher || !dump)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the stitcher or the callback is NULL");
    Dumper dumper = {stitcher, NULL, &stitcher->view, stitcher->outputs[0], stitcher->outputs[0],
                     dump,     user};
    TRY(stitcher_reload(stitcher, inputs, dumper.view, &dumper.set, error));
    const WeftStatus status = stitcher_finish(stitcher, dump_pictures(&dumper, error), error);
    weft_device_free_image(stitcher->plan.device, &dumper.on_device);
    weft_image_free(&dumper.on_host);
    return status;
}
