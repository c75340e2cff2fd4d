#include "seam/weights.h"

#include "base/error.h"
#include "base/util.h"

#include <string.h>

/* A layer may be this many degrees less deep than the deepest at no cost, which leaves seams free
 * in an ordinary overlap. Each further degree costs OFF_CENTRE_WEIGHT. */
enum { FREE_DEGREES = 30, OFF_CENTRE_WEIGHT = 32 };

static const int NEIGHBOURS[4][2] = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}};

static void *worker_scratch(const Weighting *weighting, int worker) {
    return weighting->scratch + worker * distance_scratch_bytes(weighting->layout);
}

/* Returns whether a neighbouring cell is covered by other layers only. The panorama's outline does
 * not count as a border, since all layers that reach it would tie there. */
static bool borders_other_layer(const Layout *layout, int layer, int x, int y) {
    for (int side = 0; side < 4; side++) {
        const int nx = x + NEIGHBOURS[side][0], ny = y + NEIGHBOURS[side][1];
        const ptrdiff_t grid_index = grid_cell(&layout->grid, nx, ny);
        if (grid_index >= 0 && layout->cover_count[grid_index] &&
            !layer_covers(layout, layer, nx, ny))
            return true;
    }
    return false;
}

static void measure_depths(void *context, int layer, int worker) {
    const Weighting *weighting = context;
    const Layout *layout = weighting->layout;
    const SeamLayer *roi = &layout->layers[layer];
    const int width = roi->width;
    u32 *depths = weighting->depths + roi->offset;
    for (int y = 0; y < roi->height; y++)
        for (int x = 0; x < width; x++) {
            const size_t cell = (size_t)y * width + x;
            const u8 *covered = layout->coverage + roi->offset + cell;
            const bool inner = x && y && x + 1 < width && y + 1 < roi->height &&
                               (covered[-1] & covered[1] & covered[-width] & covered[width]);
            depths[cell] = !*covered || inner ||
                           !borders_other_layer(layout, layer,
                                                grid_column(&layout->grid, roi->x + x), roi->y + y);
        }
    distance_transform(layout, roi, depths, worker_scratch(weighting, worker));
}

WeftStatus weighting_init(Weighting *weighting, const Layout *layout, Pool *pool, int feather,
                          WeftError *error) {
    *weighting = (Weighting){.layout = layout, .pool = pool, .feather = feather};
    weighting->depths = alloc_aligned(layout->cells * sizeof(u32));
    weighting->ramps = alloc_aligned(feather ? layout->cells * sizeof(u32) : 0);
    weighting->totals = alloc_aligned(grid_cell_count(&layout->grid) * sizeof(u32));
    weighting->scratch = alloc_aligned(pool_threads(pool) * distance_scratch_bytes(layout));
    if (!weighting->depths || !weighting->ramps || !weighting->totals || !weighting->scratch)
        return FAIL_MEMORY(error);
    pool_run(pool, layout->count, measure_depths, weighting);
    return WEFT_OK;
}

void weighting_release(Weighting *weighting) {
    free(weighting->depths);
    free(weighting->ramps);
    free(weighting->totals);
    free(weighting->scratch);
    *weighting = (Weighting){0};
}

/* Ties are broken by the layers' positions, so that the result does not depend on their order. */
static bool comes_first(const Layout *layout, int layer, int other) {
    const SeamLayer *a = &layout->layers[layer], *b = &layout->layers[other];
    return a->x != b->x           ? a->x < b->x
           : a->y != b->y         ? a->y < b->y
           : a->width != b->width ? a->width > b->width
                                  : a->height > b->height;
}

/* A pole is a single point, so its row gets a single owner: the deepest of the layers that cover
 * the whole row, if there is one. */
static void label_pole(const Weighting *weighting, int y, u16 *labels) {
    const Layout *layout = weighting->layout;
    const int width = layout->grid.width;
    u64 deepest = 0;
    for (int layer = 0; layer < layout->count; layer++) {
        u64 depth = 1;
        int x = 0;
        for (; x < width && !layout->absent[layer] && layer_covers(layout, layer, x, y); x++)
            depth += weighting->depths[layer_cell(layout, layer, x, y)];
        if (x < width || depth < deepest ||
            (depth == deepest && !comes_first(layout, layer, labels[(size_t)y * width])))
            continue;
        deepest = depth;
        for (x = 0; x < width; x++)
            labels[(size_t)y * width + x] = (u16)layer;
    }
}

void weighting_initial_labels(Weighting *weighting, u16 *labels) {
    const Layout *layout = weighting->layout;
    u32 *deepest = weighting->totals;
    memset(deepest, 0, grid_cell_count(&layout->grid) * sizeof *deepest);
    memset(labels, 0xff, grid_cell_count(&layout->grid) * sizeof *labels);
    for (int layer = 0; layer < layout->count; layer++)
        for (CellRun run = {0}; !layout->absent[layer] && layer_next_run(layout, layer, &run);)
            for (int x = 0; x < run.length; x++) {
                const u32 depth = weighting->depths[run.cell + x] + 1;
                if (layout->coverage[run.cell + x] &&
                    (depth > deepest[run.grid_index + x] ||
                     (depth == deepest[run.grid_index + x] &&
                      comes_first(layout, layer, labels[run.grid_index + x])))) {
                    deepest[run.grid_index + x] = depth;
                    labels[run.grid_index + x] = (u16)layer;
                }
            }
    const SeamGrid *grid = &layout->grid;
    if (grid->wrap && grid->sphere_height && !grid->top)
        label_pole(weighting, 0, labels);
    if (grid->wrap && grid->top + grid->height == grid->sphere_height)
        label_pole(weighting, grid->height - 1, labels);
}

/* A shorter seam is a cheaper one. So where lenses overlap widely, the mismatch alone would shrink
 * a camera's region to nothing, and leave its view to the soft rims of its neighbours. */
void weighting_off_centre_costs(Weighting *weighting, u16 *costs) {
    const Layout *layout = weighting->layout;
    u32 *deepest = weighting->totals;
    memset(deepest, 0, grid_cell_count(&layout->grid) * sizeof *deepest);
    for (int layer = 0; layer < layout->count; layer++)
        for (CellRun run = {0}; layer_next_run(layout, layer, &run);)
            for (int x = 0; x < run.length; x++)
                if (layout->coverage[run.cell + x])
                    deepest[run.grid_index + x] =
                        MAX(deepest[run.grid_index + x], weighting->depths[run.cell + x]);
    const i64 half_turn = (i64)layout->grid.sphere_height * DISTANCE_UNIT;
    for (int layer = 0; layer < layout->count; layer++)
        for (CellRun run = {0}; layer_next_run(layout, layer, &run);)
            for (int x = 0; x < run.length; x++) {
                if (layout->cover_count[run.grid_index + x] < 2 || !layout->coverage[run.cell + x])
                    continue;
                const i64 lack = deepest[run.grid_index + x] - weighting->depths[run.cell + x];
                const i64 cost = OFF_CENTRE_WEIGHT * 180 * MIN(lack, half_turn) / half_turn;
                costs[run.cell + x] = (u16)MAX(cost - OFF_CENTRE_WEIGHT * FREE_DEGREES, 0);
            }
}

static bool beside_seam(const Weighting *weighting, int layer, int x, int y) {
    const SeamGrid *grid = &weighting->layout->grid;
    const int own = weighting->labels[grid_cell(grid, x, y)];
    for (int side = 0; side < 4 && own != SEAM_NO_LAYER; side++) {
        const ptrdiff_t grid_index =
            grid_cell(grid, x + NEIGHBOURS[side][0], y + NEIGHBOURS[side][1]);
        const int other = grid_index < 0 ? SEAM_NO_LAYER : weighting->labels[grid_index];
        if (other != SEAM_NO_LAYER && (own == layer) != (other == layer))
            return true;
    }
    return false;
}

/* A layer's weight falls linearly across the seam, and also falls to 0 at the layer's border. */
static void measure_ramps(void *context, int layer, int worker) {
    const Weighting *weighting = context;
    const Layout *layout = weighting->layout;
    const SeamLayer *roi = &layout->layers[layer];
    for (CellRun run = {0}; layer_next_run(layout, layer, &run);)
        for (int x = 0; x < run.length; x++)
            weighting->ramps[run.cell + x] = !beside_seam(weighting, layer, run.x + x, run.y);
    distance_transform(layout, roi, weighting->ramps + roi->offset,
                       worker_scratch(weighting, worker));
    const i64 reach = (i64)weighting->feather * DISTANCE_UNIT;
    for (CellRun run = {0}; layer_next_run(layout, layer, &run);)
        for (int x = 0; x < run.length; x++) {
            const size_t cell = run.cell + x;
            const bool owner = weighting->labels[run.grid_index + x] == layer;
            const i64 gap = MIN(weighting->ramps[cell] + DISTANCE_UNIT / 2, reach);
            const i64 room = MIN(weighting->depths[cell] + DISTANCE_UNIT / 2, reach);
            const i64 ramp = (owner ? reach + gap : reach - gap) * room * 4096 / (reach * reach);
            weighting->ramps[cell] = layout->coverage[cell] ? (u32)ramp + owner : 0;
        }
}

static void compute_feathered(Weighting *weighting, u8 *weights) {
    const Layout *layout = weighting->layout;
    /* In `totals`, the low 24 bits sum the ramps. The top byte sums the weights of the layers that
     * do not own the cell, so that the owner can take the rest of 255. */
    const u32 sum_mask = 0xffffff;
    u32 *totals = weighting->totals;
    pool_run(weighting->pool, layout->count, measure_ramps, weighting);
    memset(totals, 0, grid_cell_count(&layout->grid) * sizeof *totals);
    for (int layer = 0; layer < layout->count; layer++)
        for (CellRun run = {0}; layer_next_run(layout, layer, &run);)
            for (int x = 0; x < run.length; x++)
                totals[run.grid_index + x] += weighting->ramps[run.cell + x];
    for (int layer = 0; layer < layout->count; layer++)
        for (CellRun run = {0}; layer_next_run(layout, layer, &run);)
            for (int x = 0; x < run.length; x++) {
                const u32 ramp = weighting->ramps[run.cell + x];
                const bool is_guest = ramp && weighting->labels[run.grid_index + x] != layer;
                const u32 weight =
                    is_guest ? 255 * ramp / (totals[run.grid_index + x] & sum_mask) : 0;
                weights[run.cell + x] = (u8)weight;
                totals[run.grid_index + x] += weight << 24;
            }
    for (int layer = 0; layer < layout->count; layer++)
        for (CellRun run = {0}; layer_next_run(layout, layer, &run);)
            for (int x = 0; x < run.length; x++)
                if (weighting->labels[run.grid_index + x] == layer)
                    weights[run.cell + x] = (u8)(255 - (totals[run.grid_index + x] >> 24));
}

void weighting_compute(Weighting *weighting, const u16 *labels, int top, int bottom, u8 *weights) {
    const Layout *layout = weighting->layout;
    weighting->labels = labels;
    if (weighting->feather) {
        compute_feathered(weighting, weights);
        return;
    }
    for (int layer = 0; layer < layout->count; layer++)
        for (CellRun run = {0}; layer_next_run(layout, layer, &run);) {
            const u16 *restrict owners = labels + run.grid_index;
            u8 *restrict row = weights + run.cell;
            for (int x = 0, count = run.y >= top && run.y < bottom ? run.length : 0; x < count; x++)
                row[x] = owners[x] == layer ? 255 : 0;
        }
}
