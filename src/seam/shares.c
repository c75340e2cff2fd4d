#include "seam/shares.h"

#include "base/error.h"
#include "base/util.h"

#include <string.h>

static const int NEIGHBOURS[4][2] = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}};

static void *worker_scratch(const Sharing *shares, int worker) {
    return shares->scratch + worker * distance_scratch_bytes(shares->layout);
}

/* The panorama's own outline does not count: every layer that reaches it would tie there. */
static bool hands_over(const Layout *layout, int layer, int x, int y) {
    for (int side = 0; side < 4; side++) {
        const int nx = x + NEIGHBOURS[side][0], ny = y + NEIGHBOURS[side][1];
        const ptrdiff_t spot = canvas_cell(&layout->canvas, nx, ny);
        if (spot >= 0 && layout->crowd[spot] && !layer_covers(layout, layer, nx, ny))
            return true;
    }
    return false;
}

static void measure_depths(void *context, int layer, int worker) {
    const Sharing *shares = context;
    const Layout *layout = shares->layout;
    const SeamLayer *window = &layout->layers[layer];
    const int width = window->width;
    u32 *depths = shares->depths + window->offset;
    for (int y = 0; y < window->height; y++)
        for (int x = 0; x < width; x++) {
            const size_t cell = (size_t)y * width + x;
            const u8 *covered = layout->coverage + window->offset + cell;
            const bool inner = x && y && x + 1 < width && y + 1 < window->height &&
                               (covered[-1] & covered[1] & covered[-width] & covered[width]);
            depths[cell] = !*covered || inner ||
                           !hands_over(layout, layer, canvas_column(&layout->canvas, window->x + x),
                                       window->y + y);
        }
    distance_transform(layout, window, depths, worker_scratch(shares, worker));
}

WeftStatus shares_init(Sharing *shares, const Layout *layout, Pool *pool, int feather,
                       WeftError *error) {
    *shares = (Sharing){.layout = layout, .pool = pool, .feather = feather};
    shares->depths = alloc_aligned(layout->cells * sizeof(u32));
    shares->ramps = alloc_aligned(feather ? layout->cells * sizeof(u32) : 0);
    shares->totals = alloc_aligned(canvas_cells(&layout->canvas) * sizeof(u32));
    shares->scratch = alloc_aligned(pool_threads(pool) * distance_scratch_bytes(layout));
    if (!shares->depths || !shares->ramps || !shares->totals || !shares->scratch)
        return FAIL_MEMORY(error);
    pool_run(pool, layout->count, measure_depths, shares);
    return WEFT_OK;
}

void shares_release(Sharing *shares) {
    free(shares->depths);
    free(shares->ramps);
    free(shares->totals);
    free(shares->scratch);
    *shares = (Sharing){0};
}

/* Breaks a tie by where the layers lie, so that their order does not. */
static bool comes_first(const Layout *layout, int layer, int other) {
    const SeamLayer *a = &layout->layers[layer], *b = &layout->layers[other];
    return a->x != b->x           ? a->x < b->x
           : a->y != b->y         ? a->y < b->y
           : a->width != b->width ? a->width > b->width
                                  : a->height > b->height;
}

/* A pole is one point, so it has one owner if any layer has all of it: the one deepest there. */
static void label_pole(const Sharing *shares, int y, u16 *labels) {
    const Layout *layout = shares->layout;
    const int width = layout->canvas.width;
    u64 deepest = 0;
    for (int layer = 0; layer < layout->count; layer++) {
        u64 depth = 1;
        int x = 0;
        for (; x < width && layer_covers(layout, layer, x, y); x++)
            depth += shares->depths[layer_cell(layout, layer, x, y)];
        if (x < width || depth < deepest ||
            (depth == deepest && !comes_first(layout, layer, labels[(size_t)y * width])))
            continue;
        deepest = depth;
        for (x = 0; x < width; x++)
            labels[(size_t)y * width + x] = (u16)layer;
    }
}

void shares_label_deepest(Sharing *shares, u16 *labels) {
    const Layout *layout = shares->layout;
    u32 *deepest = shares->totals;
    memset(deepest, 0, canvas_cells(&layout->canvas) * sizeof *deepest);
    memset(labels, 0xff, canvas_cells(&layout->canvas) * sizeof *labels);
    for (int layer = 0; layer < layout->count; layer++)
        for (Run run = {0}; layer_next_run(layout, layer, &run);)
            for (int x = 0; x < run.length; x++) {
                const u32 depth = shares->depths[run.cell + x] + 1;
                if (layout->coverage[run.cell + x] &&
                    (depth > deepest[run.spot + x] ||
                     (depth == deepest[run.spot + x] &&
                      comes_first(layout, layer, labels[run.spot + x])))) {
                    deepest[run.spot + x] = depth;
                    labels[run.spot + x] = (u16)layer;
                }
            }
    const SeamCanvas *canvas = &layout->canvas;
    if (canvas->wrap && canvas->sphere_height && !canvas->top)
        label_pole(shares, 0, labels);
    if (canvas->wrap && canvas->top + canvas->height == canvas->sphere_height)
        label_pole(shares, canvas->height - 1, labels);
}

static bool beside_seam(const Sharing *shares, int layer, int x, int y) {
    const SeamCanvas *canvas = &shares->layout->canvas;
    const int own = shares->labels[canvas_cell(canvas, x, y)];
    for (int side = 0; side < 4 && own != SEAM_NO_LAYER; side++) {
        const ptrdiff_t spot =
            canvas_cell(canvas, x + NEIGHBOURS[side][0], y + NEIGHBOURS[side][1]);
        const int other = spot < 0 ? SEAM_NO_LAYER : shares->labels[spot];
        if (other != SEAM_NO_LAYER && (own == layer) != (other == layer))
            return true;
    }
    return false;
}

/* A layer's ramp falls from its own cells across the seam, and to nothing at its border. */
static void measure_ramps(void *context, int layer, int worker) {
    const Sharing *shares = context;
    const Layout *layout = shares->layout;
    const SeamLayer *window = &layout->layers[layer];
    for (Run run = {0}; layer_next_run(layout, layer, &run);)
        for (int x = 0; x < run.length; x++)
            shares->ramps[run.cell + x] = !beside_seam(shares, layer, run.x + x, run.y);
    distance_transform(layout, window, shares->ramps + window->offset,
                       worker_scratch(shares, worker));
    const i64 reach = (i64)shares->feather * DISTANCE_UNIT;
    for (Run run = {0}; layer_next_run(layout, layer, &run);)
        for (int x = 0; x < run.length; x++) {
            const size_t cell = run.cell + x;
            const bool owner = shares->labels[run.spot + x] == layer;
            const i64 gap = MIN(shares->ramps[cell] + DISTANCE_UNIT / 2, reach);
            const i64 room = MIN(shares->depths[cell] + DISTANCE_UNIT / 2, reach);
            const i64 ramp = (owner ? reach + gap : reach - gap) * room * 4096 / (reach * reach);
            shares->ramps[cell] = layout->coverage[cell] ? (u32)ramp + owner : 0;
        }
}

static void weigh_feathered(Sharing *shares, u8 *weights) {
    const Layout *layout = shares->layout;
    /* The low bits sum the ramps, and the top byte what the layers that do not own a cell get. */
    const u32 sum_mask = 0xffffff;
    u32 *totals = shares->totals;
    pool_run(shares->pool, layout->count, measure_ramps, shares);
    memset(totals, 0, canvas_cells(&layout->canvas) * sizeof *totals);
    for (int layer = 0; layer < layout->count; layer++)
        for (Run run = {0}; layer_next_run(layout, layer, &run);)
            for (int x = 0; x < run.length; x++)
                totals[run.spot + x] += shares->ramps[run.cell + x];
    for (int layer = 0; layer < layout->count; layer++)
        for (Run run = {0}; layer_next_run(layout, layer, &run);)
            for (int x = 0; x < run.length; x++) {
                const u32 ramp = shares->ramps[run.cell + x];
                const bool guest = ramp && shares->labels[run.spot + x] != layer;
                const u32 weight = guest ? 255 * ramp / (totals[run.spot + x] & sum_mask) : 0;
                weights[run.cell + x] = (u8)weight;
                totals[run.spot + x] += weight << 24;
            }
    for (int layer = 0; layer < layout->count; layer++)
        for (Run run = {0}; layer_next_run(layout, layer, &run);)
            for (int x = 0; x < run.length; x++)
                if (shares->labels[run.spot + x] == layer)
                    weights[run.cell + x] = (u8)(255 - (totals[run.spot + x] >> 24));
}

void shares_weigh(Sharing *shares, const u16 *labels, int top, int bottom, u8 *weights) {
    const Layout *layout = shares->layout;
    shares->labels = labels;
    if (shares->feather) {
        weigh_feathered(shares, weights);
        return;
    }
    for (int layer = 0; layer < layout->count; layer++)
        for (Run run = {0}; layer_next_run(layout, layer, &run);) {
            const u16 *restrict owners = labels + run.spot;
            u8 *restrict row = weights + run.cell;
            for (int x = 0, count = run.y >= top && run.y < bottom ? run.length : 0; x < count; x++)
                row[x] = owners[x] == layer ? 255 : 0;
        }
}
