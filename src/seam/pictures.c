#include "seam/pictures.h"

#include "base/error.h"
#include "base/image.h"
#include "base/util.h"
#include "kernels/seam/paint.h"
#include "kernels/table.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

WeftImage seam_finder_label_picture(const SeamFinder *finder) {
    const SeamGrid *grid = &finder->layout.grid;
    WeftImage labels = {.format = WEFT_FORMAT_GRAY16, .width = grid->width, .height = grid->height};
    weft_image_wrap(&labels, finder->owners);
    return labels;
}

static PaintArgs paint_args(const Layout *layout, int layer, int mode) {
    const SeamLayer *roi = &layout->layers[layer];
    return (PaintArgs){mode,   layer,  layout->grid.width, layout->grid.height, layout->grid.wrap,
                       roi->x, roi->y, roi->width,         roi->height,         .pixel_bytes = 1};
}

void seam_finder_paint(const SeamFinder *finder, int layer, int mode, DeviceRef field,
                       const WeftImage *source, const int skipped[2], const WeftImage *target) {
    PaintArgs args = paint_args(&finder->layout, layer, mode);
    DeviceRef buffers[PAINT_BUFFERS] = {field, field, plane_ref(target, 0)};
    args.target_stride = (i32)target->planes[0].stride;
    if (source) {
        args.source_left = skipped[0];
        args.source_top = skipped[1];
        args.pixel_bytes = weft_format_info(source->format)->components[0].step;
        args.source_stride = (i32)source->planes[0].stride;
        buffers[PAINT_SOURCE] = plane_ref(source, 0);
    } else {
        buffers[PAINT_FIELD] = ref_plus(field, finder->layout.layers[layer].offset);
    }
    device_launch(finder->arena.device, &kernel_seam_paint, buffers, &args);
}

void seam_finder_draw_costs(const SeamFinder *finder, const WeftImage *target) {
    const Pairs *pairs = &finder->optimizer.pairs;
    const SeamGrid *grid = &finder->layout.grid;
    for (int y = 0; y < target->height; y++)
        memset(image_row(target, 0, y), 0, (size_t)target->width);
    for (const Pair *pair = pairs->list; pair < pairs->list + pairs->count; pair++)
        for (int y = pair->y; !pair_is_absent(pairs, pair) && y < pair->y + pair->height; y++)
            for (int across = 0; across < pair->width; across++) {
                const int x = grid_column(grid, pair->x + across);
                const int owner = finder->owners[grid_cell(grid, x, y)];
                const int cost =
                    pairs->steps[1][pair->offset + pair_vertex(pairs, pair, (WeftCorner){x, y})];
                u8 *pixel = image_row(target, 0, y) + x;
                /* Where several pairs overlap, the highest cost among the owner's pairs is
                 * drawn. */
                if (cost != NO_STEP && (owner == pair->layers[0] || owner == pair->layers[1]))
                    *pixel = (u8)MAX(*pixel, MIN(4 * sqrt(cost), 255));
            }
}

static void draw_coverage(const Layout *layout, bool as_borders, const WeftImage *target) {
    enum { GRAY_PER_LAYER = 63 };
    memset(image_row(target, 0, 0), 0, grid_cell_count(&layout->grid));
    for (int layer = 0; layer < layout->count; layer++) {
        const PaintArgs args = paint_args(layout, layer, PAINT_BORDER4);
        const u8 *coverage = layout->coverage + layout->layers[layer].offset;
        for (CellRun run = {0}; layer_next_run(layout, layer, &run);)
            for (int x = 0; x < run.length; x++) {
                u8 *pixel = image_row(target, 0, run.y) + run.x + x;
                if (as_borders)
                    *pixel |= (u8)(255 * is_border(args, coverage, run.x + x, run.y));
                else if (layout->coverage[run.cell + x])
                    *pixel = (u8)MIN(*pixel + GRAY_PER_LAYER, 255);
            }
    }
}

static WeftStatus dump_masks(SeamFinder *finder, const WeftImage *gray, WeftDump dump, void *user,
                             WeftError *error) {
    enum { SHOWN_FEATHER = 8 };
    const Layout *layout = &finder->layout;
    u8 *weights = calloc(layout->cells + 1, 1);
    const int feather = finder->params.feather ? finder->params.feather : SHOWN_FEATHER;
    const WeftStatus status =
        weights ? seam_finder_feather(finder, feather, weights, error) : FAIL_MEMORY(error);
    for (int layer = 0; layer < layout->count && !status; layer++) {
        char name[32];
        snprintf(name, sizeof name, "feather%d", layer);
        memset(image_row(gray, 0, 0), 0, grid_cell_count(&layout->grid));
        for (CellRun run = {0}; layer_next_run(layout, layer, &run);)
            memcpy(image_row(gray, 0, run.y) + run.x, weights + run.cell, (size_t)run.length);
        dump(user, name, gray);
    }
    free(weights);
    return status;
}

/* The labels are spread over the grey levels so that they can be told apart, and black means no
 * layer. Above 255 layers they are dumped as they are, in 16 bits. */
static void dump_labels(const SeamFinder *finder, const WeftImage *gray, WeftDump dump,
                        void *user) {
    const int step = 255 / finder->layout.count;
    const WeftImage deep = seam_finder_label_picture(finder);
    for (size_t cell = 0; cell < grid_cell_count(&finder->layout.grid); cell++)
        image_row(gray, 0, 0)[cell] = (u8)((u16)(finder->owners[cell] + 1) * step);
    dump(user, "labels", step ? gray : &deep);
}

WeftStatus seam_finder_dump(SeamFinder *finder, WeftDump dump, void *user, WeftError *error) {
    const Layout *layout = &finder->layout;
    WeftImage gray = {
        .format = WEFT_FORMAT_GRAY, .width = layout->grid.width, .height = layout->grid.height};
    TRY(weft_image_alloc(&gray, error));
    draw_coverage(layout, false, &gray);
    dump(user, "coverage", &gray);
    draw_coverage(layout, true, &gray);
    dump(user, "borders", &gray);
    seam_finder_draw_costs(finder, &gray);
    dump(user, "cost", &gray);
    dump_labels(finder, &gray, dump, user);
    const WeftStatus status = dump_masks(finder, &gray, dump, user, error);
    weft_image_free(&gray);
    return status;
}
