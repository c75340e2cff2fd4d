#include "seam/pictures.h"

#include "base/error.h"
#include "base/image.h"
#include "base/util.h"
#include "kernels/seam/paint.h"
#include "kernels/table.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

WeftImage seamer_label_picture(const Seamer *seamer) {
    const SeamCanvas *canvas = &seamer->layout.canvas;
    WeftImage labels = {
        .format = WEFT_FORMAT_GRAY16, .width = canvas->width, .height = canvas->height};
    weft_image_wrap(&labels, seamer->labels);
    return labels;
}

static PaintArgs paint_args(const Layout *layout, int layer, int mode) {
    const SeamLayer *window = &layout->layers[layer];
    return (PaintArgs){
        mode,      layer,     layout->canvas.width, layout->canvas.height, layout->canvas.wrap,
        window->x, window->y, window->width,        window->height,        .pixel_bytes = 1};
}

void seamer_paint(const Seamer *seamer, int layer, int mode, DeviceRef field,
                  const WeftImage *source, const int skipped[2], const WeftImage *target) {
    PaintArgs args = paint_args(&seamer->layout, layer, mode);
    DeviceRef buffers[PAINT_BUFFERS] = {field, field, plane_ref(target, 0)};
    args.target_stride = (u32)target->planes[0].stride;
    if (source) {
        args.source_left = skipped[0];
        args.source_top = skipped[1];
        args.pixel_bytes = weft_format_info(source->format)->components[0].step;
        args.source_stride = (u32)source->planes[0].stride;
        buffers[PAINT_SOURCE] = plane_ref(source, 0);
    } else {
        buffers[PAINT_FIELD] = ref_plus(field, seamer->layout.layers[layer].offset);
    }
    device_launch(seamer->arena.device, &kernel_seam_paint, buffers, &args);
}

void seamer_draw_costs(const Seamer *seamer, const WeftImage *target) {
    const Pairs *pairs = &seamer->weave.pairs;
    const SeamCanvas *canvas = &seamer->layout.canvas;
    for (int y = 0; y < target->height; y++)
        memset(image_row(target, 0, y), 0, (size_t)target->width);
    for (const Pair *pair = pairs->list; pair < pairs->list + pairs->count; pair++)
        for (int y = pair->y; y < pair->y + pair->height; y++)
            for (int across = 0; across < pair->width; across++) {
                const int x = canvas_column(canvas, pair->x + across);
                const int owner = seamer->labels[canvas_cell(canvas, x, y)];
                const int cost =
                    pairs->steps[1][pair->first + pair_vertex(pairs, pair, (WeftCorner){x, y})];
                u8 *pixel = image_row(target, 0, y) + x;
                /* Where pairs overlap, the dearest of the owner's shows. */
                if (cost != NO_STEP && (owner == pair->layers[0] || owner == pair->layers[1]))
                    *pixel = (u8)MAX(*pixel, MIN(4 * sqrt(cost), 255));
            }
}

static void draw_coverage(const Layout *layout, bool as_borders, const WeftImage *target) {
    enum { GRAY_A_LAYER = 63 };
    memset(image_row(target, 0, 0), 0, canvas_cells(&layout->canvas));
    for (int layer = 0; layer < layout->count; layer++) {
        const PaintArgs args = paint_args(layout, layer, PAINT_BORDER4);
        const u8 *coverage = layout->coverage + layout->layers[layer].offset;
        for (Run run = {0}; layer_next_run(layout, layer, &run);)
            for (int x = 0; x < run.length; x++) {
                u8 *pixel = image_row(target, 0, run.y) + run.x + x;
                if (as_borders)
                    *pixel |= (u8)(255 * is_border(args, coverage, run.x + x, run.y));
                else if (layout->coverage[run.cell + x])
                    *pixel = (u8)MIN(*pixel + GRAY_A_LAYER, 255);
            }
    }
}

static WeftStatus dump_masks(Seamer *seamer, const WeftImage *gray, WeftDump dump, void *user,
                             WeftError *error) {
    enum { SHOWN_FEATHER = 8 };
    const Layout *layout = &seamer->layout;
    u8 *weights = calloc(layout->cells + 1, 1);
    const int feather = seamer->params.feather ? seamer->params.feather : SHOWN_FEATHER;
    const WeftStatus status =
        weights ? seamer_feather(seamer, feather, weights, error) : FAIL_MEMORY(error);
    for (int layer = 0; layer < layout->count && !status; layer++) {
        char name[32];
        snprintf(name, sizeof name, "feather%d", layer);
        memset(image_row(gray, 0, 0), 0, canvas_cells(&layout->canvas));
        for (Run run = {0}; layer_next_run(layout, layer, &run);)
            memcpy(image_row(gray, 0, run.y) + run.x, weights + run.cell, (size_t)run.length);
        dump(user, name, gray);
    }
    free(weights);
    return status;
}

/* Grey steps that the eye can tell apart, as far as 8 bits go; black is no layer. */
static void dump_labels(const Seamer *seamer, const WeftImage *gray, WeftDump dump, void *user) {
    const int step = 255 / seamer->layout.count;
    const WeftImage deep = seamer_label_picture(seamer);
    for (size_t cell = 0; cell < canvas_cells(&seamer->layout.canvas); cell++)
        image_row(gray, 0, 0)[cell] = (u8)((u16)(seamer->labels[cell] + 1) * step);
    dump(user, "labels", step ? gray : &deep);
}

WeftStatus seamer_dump(Seamer *seamer, WeftDump dump, void *user, WeftError *error) {
    const Layout *layout = &seamer->layout;
    WeftImage gray = {
        .format = WEFT_FORMAT_GRAY, .width = layout->canvas.width, .height = layout->canvas.height};
    TRY(weft_image_alloc(&gray, error));
    draw_coverage(layout, false, &gray);
    dump(user, "coverage", &gray);
    draw_coverage(layout, true, &gray);
    dump(user, "borders", &gray);
    seamer_draw_costs(seamer, &gray);
    dump(user, "cost", &gray);
    dump_labels(seamer, &gray, dump, user);
    const WeftStatus status = dump_masks(seamer, &gray, dump, user, error);
    weft_image_free(&gray);
    return status;
}
