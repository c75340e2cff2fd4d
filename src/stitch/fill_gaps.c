#include "stitch/fill_gaps.h"

#include "base/error.h"
#include "base/util.h"
#include "kernels/table.h"

#include <string.h>

/* Narrow gaps are sought in a view that is this many times finer. */
enum { FINER = 4 };

/* A conversion between formats spreads a gap's chroma over this many pixels. */
enum { CHROMA_REACH = 2 };

WeftStatus gaps_plan(GapFinder *finder, Plan *plan, WeftError *error) {
    finder->found = arena_device(&plan->arena, COVERAGE_TILES_A_WINDOW * sizeof(TileCoverage));
    finder->tiles = arena_pinned(&plan->arena, COVERAGE_TILES_A_WINDOW * sizeof(TileCoverage));
    TRY(arena_status(&plan->arena, error));
    return renderer_reserve(&finder->renderer, plan, COVERAGE_WIDTH, COVERAGE_HEIGHT, error);
}

void gaps_release(GapFinder *finder, WeftDevice *device) {
    renderer_release(&finder->renderer, device);
    fence_destroy(device, &finder->downloaded);
}

void gaps_queue(const Renderer *renderer, const Plan *plan, const RigModel *model,
                DeviceRef found) {
    const DeviceRef buffers[COVERAGE_BUFFERS] = {absence_lenses(&model->absence, plan),
                                                 renderer->tiles, renderer->patches, found};
    const TilesArgs args = renderer_args(plan, model, &renderer->view);
    device_launch(plan->device, &kernel_coverage, buffers, &args.render);
}

const TileCoverage *gaps_find(GapFinder *finder, const Plan *plan, const RigModel *model,
                              const RenderView *view, int face, Box window) {
    const RenderView part = render_view_part(view, face, window);
    finder->renderer.view = (RenderView){0};
    renderer_plan_tiles(&finder->renderer, plan, model, &part, NO_INDEX);
    gaps_queue(&finder->renderer, plan, model, finder->found);
    device_download(plan->device, finder->tiles, finder->found,
                    part.tile_count * sizeof(TileCoverage));
    fence_set(plan->device, &finder->downloaded, QUEUE_WORK);
    fence_wait(plan->device, &finder->downloaded);
    return finder->tiles;
}

RenderView view_resized(const RenderView *view, int face, int width, int height) {
    const Box from = view->faces[face].pixels;
    const double factors[2] = {(double)from.width / width, (double)from.height / height};
    RenderView resized = render_view_part(view, face, (Box){0, 0, width, height});
    ViewGeometry *geometry = &resized.faces[0].view;
    for (int axis = 0; axis < 2; axis++) {
        const double corner = geometry->origin[axis] + (axis ? from.y : from.x) - 0.5;
        geometry->origin[axis] = (float)(corner / factors[axis] + 0.5);
        geometry->scale[axis] *= (float)factors[axis];
    }
    resized.least_step *= (float)MIN(factors[0], factors[1]);
    resized.most_step *= (float)MAX(factors[0], factors[1]);
    return resized;
}

/* Marks the pixels of `kinds` for one tile of a view that is `factor` times finer. */
static void mark_tile(const TileCoverage *coverage, int left, int top, int factor, int width,
                      u8 *kinds) {
    for (int y = 0; y < TILE; y++) {
        const u32 seen = factor == 1 ? coverage->seen[y] : 0, gaps = coverage->gaps[y];
        for (int x = 0; x < TILE && (seen | gaps) >> x; x += factor) {
            const int at = (top + y) / factor * width + (left + x) / factor;
            if (gaps >> x & ((1U << factor) - 1))
                kinds[at] = PIXEL_GAP;
            else if (seen >> x & 1)
                kinds[at] = PIXEL_SEEN;
        }
    }
}

static void widen_gaps(int width, int height, u8 *kinds, u8 *before) {
    memcpy(before, kinds, (size_t)width * height);
    for (int at = 0; at < width * height; at++)
        for (int near = 0; before[at] == PIXEL_SEEN && near < 9; near++) {
            const int x = CLAMP(at % width + near % 3 - 1, 0, width - 1);
            const int y = CLAMP(at / width + near / 3 - 1, 0, height - 1);
            if (before[y * width + x] == PIXEL_GAP)
                kinds[at] = PIXEL_GAP;
        }
}

void gaps_classify(GapFinder *finder, const Plan *plan, const RigModel *model,
                   const RenderView *view, u8 *kinds, u8 *scratch) {
    memset(kinds, PIXEL_OUTSIDE, (size_t)view->width * view->height);
    for (int factor = 1; factor <= FINER; factor *= FINER) {
        const RenderView fine =
            factor == 1 ? *view
                        : view_resized(view, 0, factor * view->width, factor * view->height);
        for (int top = 0; top < fine.height; top += COVERAGE_HEIGHT)
            for (int left = 0; left < fine.width; left += COVERAGE_WIDTH) {
                const Box window = {left, top, MIN(COVERAGE_WIDTH, fine.width - left),
                                    MIN(COVERAGE_HEIGHT, fine.height - top)};
                const TileCoverage *tile = gaps_find(finder, plan, model, &fine, 0, window);
                for (int y = top; y < top + window.height; y += TILE)
                    for (int x = left; x < left + window.width; x += TILE)
                        mark_tile(tile++, x, y, factor, view->width, kinds);
            }
    }
    const WeftFormatInfo *output = weft_format_info(plan->formats.output.format);
    const SourceLayout *warped = &plan->formats.layout;
    if (output->chroma_shift_x != warped->shift_x || output->chroma_shift_y != warped->shift_y)
        for (int step = 0; step < CHROMA_REACH; step++)
            widen_gaps(view->width, view->height, kinds, scratch);
}
