#include "stitch/renderer.h"

#include "base/error.h"
#include "base/image.h"
#include "base/util.h"
#include "kernels/table.h"
#include "kernels/warp/entries.h"
#include "kernels/warp/patch.h"
#include "ops/convert.h"
#include "ops/staging.h"

#include <string.h>

enum { TABLE_ALIGNMENT = 256 };

/* In a still, a tile whose meshes miss the bend by more pixels than this is warped exactly. */
#define STILL_BEND_TOLERANCE 0.35f

int most_tiles(int width, int height) {
    /* Each face of a cube map starts a column and a row of tiles of its own. */
    return (DIVIDE_UP(width, TILE) + 2) * (DIVIDE_UP(height, TILE) + 1);
}

/* Lays a renderer out in its memory, and returns how large that must be. */
static size_t lay_out(Renderer *renderer, const Plan *plan, int width, int height) {
    const int tiles = most_tiles(width, height);
    const size_t tile_bytes = ROUND_UP(tiles * sizeof(Tile), TABLE_ALIGNMENT);
    const size_t table_bytes =
        tile_bytes + ROUND_UP((size_t)tiles * TILE_SLOTS * sizeof(Patch), TABLE_ALIGNMENT);
    renderer->tiles = renderer->memory;
    renderer->patches = ref_plus(renderer->memory, tile_bytes);
    WeftImage *target = &renderer->target;
    *target = (WeftImage){0};
    if (plan->formats.target.format == plan->formats.output.format)
        return table_bytes;
    *target = plan->formats.target;
    target->width = width;
    target->height = height;
    target->memory = device_memory(plan->device);
    const size_t bytes = image_lay_out(target, renderer->memory.handle, DEVICE_ROW_ALIGNMENT);
    for (int plane = 0; plane < WEFT_MAX_PLANES; plane++)
        target->planes[plane].offset += table_bytes;
    return table_bytes + bytes;
}

size_t renderer_bytes(const Plan *plan, int width, int height) {
    return lay_out(&(Renderer){0}, plan, width, height);
}

WeftStatus renderer_reserve(Renderer *renderer, const Plan *plan, int width, int height,
                            WeftError *error) {
    const size_t bytes = renderer_bytes(plan, width, height);
    if (bytes > renderer->bytes) {
        renderer_release(renderer, plan->device);
        TRY(device_alloc(plan->device, bytes, &renderer->memory, error));
        renderer->bytes = bytes;
    }
    lay_out(renderer, plan, width, height);
    return WEFT_OK;
}

void renderer_release(Renderer *renderer, WeftDevice *device) {
    device_free(device, renderer->memory);
    *renderer = (Renderer){0};
}

static TilesArgs tiles_args(const Plan *plan, const RenderView *view) {
    TilesArgs args = {.render = {.source = plan->formats.layout,
                                 .taps = plan->taps,
                                 .camera_count = plan->scene.count,
                                 .tile_count = view->tile_count,
                                 .least_step = view->least_step,
                                 .most_step = view->most_step,
                                 .grid = plan->grid.geometry},
                      .face_count = view->face_count,
                      .shutter = view->shutter};
    chroma_offset(&plan->formats.layout, plan->formats.target.color.siting,
                  args.render.chroma_offset);
    memcpy(args.faces, view->faces, sizeof args.faces);
    return args;
}

TilesArgs renderer_args(const Plan *plan, const RigModel *model, const RenderView *view) {
    TilesArgs args = tiles_args(plan, view);
    if (model->field.handle)
        args.render.field = plan->flow_scale.field;
    args.bend_tolerance = plan->params.still ? STILL_BEND_TOLERANCE : 0;
    return args;
}

/* The bands may still be on a side branch. The few slow tiles then start first, and the many single
 * ones fill the GPU beside them. */
static void compose_by_kind(WeftDevice *device, const DeviceRef *buffers, ComposeArgs *args) {
    const bool is_420 = compose_420_entry(&args->render, TILE_SINGLE);
    const bool has_seam_entry = is_420 && !args->hard;
    device_join(device);
    device_branch(device, BRANCH_SIDE);
    args->kinds = 1 << TILE_MIXED | 1 << TILE_CROWDED | !has_seam_entry << TILE_SEAM;
    device_launch(device, &kernel_compose, buffers, args);
    device_branch(device, BRANCH_OTHER_SIDE);
    args->kinds = 1 << TILE_SEAM;
    if (has_seam_entry)
        device_launch(device, &kernel_compose_420, buffers, args);
    device_branch(device, BRANCH_MAIN);
    args->kinds = 1 << TILE_SINGLE;
    device_launch(device, is_420 ? &kernel_compose_420 : &kernel_compose, buffers, args);
    device_join(device);
}

static void compose(const Renderer *renderer, const Plan *plan, const RigModel *model,
                    const FrameSet *set, const RenderArgs *render, const WeftImage *target) {
    const WeftFormatInfo *info = weft_format_info(target->format);
    const BandLevel *levels = model->bands.levels;
    ComposeArgs args = {.render = *render,
                        .hard = plan->params.blend == WEFT_BLEND_NONE,
                        .banded = model->bands.top && renderer->only_camera == NO_INDEX,
                        .depth = info->depth,
                        .value_shift = info->shift,
                        .has_alpha = info->component_count == 4,
                        .offsets = {[3] = info->components[3].offset}};
    DeviceRef buffers[COMPOSE_BUFFERS] = {
        frame_set_base(set), set->cameras,      absence_lenses(&model->absence, plan),
        renderer->tiles,     renderer->patches, levels[0].rois,
        levels[0].weights,   levels[1].rois,    levels[1].cells,
        model->field};
    for (int index = 0; index < 3; index++) {
        const WeftComponent *component = &info->components[index];
        buffers[COMPOSE_TARGET + index] = plane_ref(target, component->plane);
        args.offsets[index] = component->offset;
        args.steps[index] = component->step;
        args.strides[index] = (i32)target->planes[component->plane].stride;
    }
    if (info->model == WEFT_MODEL_YUV) {
        args.black[0] = plan->formats.target.color.range == WEFT_RANGE_LIMITED ? 16 << 8 : 0;
        args.black[1] = args.black[2] = 128 << 8;
    }
    if (device_memory(plan->device) == WEFT_MEMORY_HOST)
        device_launch(plan->device, &kernel_compose, buffers, &args);
    else
        compose_by_kind(plan->device, buffers, &args);
}

bool renderer_has_view(const Renderer *renderer, const RenderView *view) {
    return !memcmp((const u8 *)view, (const u8 *)&renderer->view, sizeof *view);
}

void renderer_plan_tiles(Renderer *renderer, const Plan *plan, const RigModel *model,
                         const RenderView *view, int only_camera) {
    const BandLevel *base = &model->bands.levels[0];
    TilesArgs args = renderer_args(plan, model, view);
    args.only_camera = only_camera;
    args.is_new_view = !renderer_has_view(renderer, view);
    if (args.is_new_view || renderer->weights_version != model->weights_version ||
        renderer->only_camera != only_camera)
        device_launch(plan->device, &kernel_plan_tiles,
                      (const DeviceRef[TILES_BUFFERS]){renderer->tiles, renderer->patches,
                                                       plan->lenses, base->rois, base->weights,
                                                       model->field, model->absence.flags},
                      &args);
    renderer->view = *view;
    renderer->weights_version = model->weights_version;
    renderer->only_camera = only_camera;
}

void renderer_draw(Renderer *renderer, const Plan *plan, const RigModel *model, const FrameSet *set,
                   const RenderView *view, int only_camera, const WeftImage *output) {
    renderer_plan_tiles(renderer, plan, model, view, only_camera);
    const TilesArgs args = renderer_args(plan, model, view);
    WeftImage target = renderer->target;
    target.width = view->width;
    target.height = view->height;
    compose(renderer, plan, model, set, &args.render, target.format ? &target : output);
    if (target.format)
        convert_queue(plan->device, &target, output);
}

static bool sees_any_pixel(const Contributor *from) {
    const Box *pixels = &from->tile->pixels;
    for (int y = 0; y < pixels->height; y++) {
        Points points;
        for (int x = 0; x < pixels->width; x++)
            set_point(&points, x, (float)x, (float)y, 0);
        find_seen_pixels(from, pixels->width, &points);
        for (int x = 0; x < pixels->width; x++)
            if (points.valid[x])
                return true;
    }
    return false;
}

bool view_is_seen(const Plan *plan, const RenderView *view) {
    const TilesArgs args = tiles_args(plan, view);
    const Lens *lenses = plan->scene.lenses;
    for (int index = 0; index < view->tile_count; index++) {
        Tile tile;
        Points rays, grid_samples;
        survey_tiles(&args, lenses, index, 1, &tile, &rays, &grid_samples);
        for (int camera = 0; camera < plan->scene.count; camera++) {
            if (!is_candidate(&tile, lenses, camera))
                continue;
            Patch patch;
            const int kind = fit_patch(&args.render, &tile, &lenses[camera], &rays, &patch);
            if (kind == PATCH_UNSEEN)
                continue;
            const Contributor from = {&tile,  &patch, &lenses[camera], NULL,
                                      camera, kind,   patch.detail};
            if (sees_any_pixel(&from))
                return true;
        }
    }
    return false;
}
