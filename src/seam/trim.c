#include "seam/trim.h"

#include "base/error.h"
#include "base/util.h"
#include "kernels/seam/args.h"
#include "seam/weights.h"

#include <math.h>
#include <string.h>

/* The margin is this fraction of the side of a square that has a layer's mean area. */
#define MARGIN_FRACTION (1.0 / 6)
/* Towards a pole the margin takes more columns, so as to span the same angle, but at most this many
 * times as many. Else each layer near the pole would keep an ROI that goes all round the grid. */
#define MOST_STRETCH 2.5

/* The least margin lets a seam get clear of the cost round a moving subject. */
enum { LEAST_MARGIN = MOTION_RADIUS + 1, MOST_MARGIN = 254 };

typedef struct Trimmer {
    const Layout *layout;
    u16 *labels;
    u8 *gaps;   /* A cell buffer of the rows to the layer's nearest own cell in the column. */
    int *spans; /* For each column, how far along the row the margin reaches from there. */
    ByteVector *rows;
    int margin; /* in cells */
} Trimmer;

static double row_width(const Layout *layout, int y) {
    return layout->row_cos ? layout->row_cos[y] : 1;
}

static int choose_margin(const Layout *layout) {
    double area = 0;
    int layers = 0;
    for (int y = 0; y < layout->grid.height; y++) {
        int covered = 0;
        for (int x = 0; x < layout->grid.width; x++)
            covered += layout->cover_count[(size_t)y * layout->grid.width + x] > 0;
        area += covered * row_width(layout, y);
    }
    for (int layer = 0; layer < layout->count; layer++)
        layers += layout->layers[layer].height > 0;
    return iclamp((int)(MARGIN_FRACTION * sqrt(area / MAX(layers, 1))), LEAST_MARGIN, MOST_MARGIN);
}

static void measure_gaps(const Trimmer *trimmer, int layer) {
    const SeamLayer *roi = &trimmer->layout->layers[layer];
    for (CellRun run = {0}; layer_next_run(trimmer->layout, layer, &run);)
        for (int x = 0; x < run.length; x++)
            trimmer->gaps[run.cell + x] =
                trimmer->labels[run.grid_index + x] == layer ? 0 : MOST_MARGIN + 1;
    for (int direction = -1; direction <= 1; direction += 2)
        for (int step = 1; step < roi->height; step++) {
            const size_t y = direction > 0 ? step : roi->height - 1 - step;
            u8 *restrict row = trimmer->gaps + roi->offset + y * roi->width;
            const u8 *restrict before = row - (ptrdiff_t)direction * roi->width;
            for (int x = 0, width = roi->width; x < width; x++)
                row[x] = (u8)imin(row[x], before[x] + 1);
        }
}

/* Leaves a positive span in each column of the ROI's row that is within the margin. */
static void spread_row(const Trimmer *trimmer, const SeamLayer *roi, int y) {
    const Layout *layout = trimmer->layout;
    const u8 *gaps = trimmer->gaps + roi->offset + (size_t)(y - roi->y) * roi->width;
    const double stretch = fmin(1 / row_width(layout, y), MOST_STRETCH);
    const int margin = trimmer->margin, width = roi->width;
    int *spans = trimmer->spans, chords[MOST_MARGIN + 2] = {0};
    for (int gap = 0; gap <= margin; gap++)
        chords[gap] = 1 + (int)(stretch * sqrt(margin * margin - gap * gap));
    for (int x = 0; x < width; x++)
        spans[x] = chords[gaps[x]];
    const int turns = layout->grid.wrap && width == layout->grid.width ? 2 : 1;
    for (int turn = 0, forwards = 0, backwards = 0; turn < turns; turn++)
        for (int x = 0; x < width; x++) {
            spans[x] = forwards = imax(spans[x], forwards - 1);
            spans[width - 1 - x] = backwards = imax(spans[width - 1 - x], backwards - 1);
        }
}

static void list_kept(const Trimmer *trimmer, int layer) {
    const Layout *layout = trimmer->layout;
    const SeamLayer *roi = &layout->layers[layer];
    for (CellRun run = {0}; layer_next_run(layout, layer, &run);) {
        const size_t column = (run.cell - roi->offset) % roi->width;
        if (!column)
            spread_row(trimmer, roi, run.y);
        for (int left = 0; left < run.length; left += COVERED_COLUMNS) {
            CoveredCells kept = {layer, run.x + left, 0};
            for (int x = left; x < MIN(left + COVERED_COLUMNS, run.length); x++)
                kept.bits |= (u32)(layout->coverage[run.cell + x] && trimmer->spans[column + x] > 0)
                             << (x - left);
            if (kept.bits)
                byte_vector_append(&trimmer->rows[run.y], &kept, sizeof kept);
        }
    }
}

static WeftStatus find_kept(Trimmer *trimmer, Pool *pool, WeftError *error) {
    const Layout *layout = trimmer->layout;
    trimmer->labels = malloc(grid_cell_count(&layout->grid) * sizeof *trimmer->labels);
    trimmer->gaps = malloc(layout->cells + 1);
    trimmer->spans = calloc(layout->grid.width, sizeof *trimmer->spans);
    trimmer->rows = calloc(layout->grid.height, sizeof *trimmer->rows);
    if (!trimmer->labels || !trimmer->gaps || !trimmer->spans || !trimmer->rows)
        return FAIL_MEMORY(error);
    Weighting weighting;
    const WeftStatus status = weighting_init(&weighting, layout, pool, 0, error);
    if (!status)
        weighting_initial_labels(&weighting, trimmer->labels);
    weighting_release(&weighting);
    TRY(status);
    trimmer->margin = choose_margin(layout);
    for (int layer = 0; layer < layout->count; layer++) {
        measure_gaps(trimmer, layer);
        list_kept(trimmer, layer);
    }
    return WEFT_OK;
}

WeftStatus footprints_trim(Footprints *trimmed, const Layout *whole, Pool *pool, WeftError *error) {
    Trimmer trimmer = {.layout = whole};
    WeftStatus status = find_kept(&trimmer, pool, error);
    free(trimmer.labels);
    free(trimmer.gaps);
    free(trimmer.spans);
    if (!status)
        status = footprints_lay_out(trimmed, &whole->grid, whole->count, trimmer.rows, error);
    covered_rows_free(trimmer.rows, &whole->grid);
    return status;
}
