#include "seam/layout.h"

#include "base/error.h"
#include "base/exact_math.h"
#include "base/util.h"

#include <string.h>

static double sine_of_ratio(i64 numerator, i64 denominator) {
    return exact_sin(EXACT_PI * (double)numerator / (double)denominator);
}

void grid_column_span(const SeamGrid *grid, const bool *used, int *start, int *width) {
    int first = 0, last = grid->width - 1;
    while (!used[first])
        first++;
    while (!used[last])
        last--;
    *start = first;
    *width = last + 1 - first;
    for (int x = first, gap = 0; grid->wrap && x <= last; x++) {
        if (used[x] && grid->width - gap < *width) {
            *start = x;
            *width = grid->width - gap;
        }
        gap = used[x] ? 0 : gap + 1;
    }
}

bool layer_next_run(const Layout *layout, int layer, CellRun *run) {
    const SeamLayer *roi = &layout->layers[layer];
    const int before_wrap = MIN(roi->width, layout->grid.width - roi->x);
    const int row = run->next / 2, skipped = run->next % 2 ? before_wrap : 0;
    if (row >= roi->height || !roi->width)
        return false;
    run->x = skipped ? 0 : roi->x;
    run->y = roi->y + row;
    run->length = skipped ? roi->width - skipped : before_wrap;
    run->cell = roi->offset + (size_t)row * roi->width + skipped;
    run->grid_index = (size_t)run->y * layout->grid.width + run->x;
    run->next += before_wrap < roi->width ? 1 : 2;
    return true;
}

static WeftStatus tabulate_sphere(Layout *layout, WeftError *error) {
    const SeamGrid *grid = &layout->grid;
    layout->row_sin = malloc((2 * (size_t)grid->height + grid->width + 1) * sizeof(double));
    if (!layout->row_sin)
        return FAIL_MEMORY(error);
    layout->row_cos = layout->row_sin + grid->height;
    layout->column_cos = layout->row_cos + grid->height;
    const i64 rows = grid->sphere_height, columns = grid->sphere_width;
    for (i64 y = 0; y < grid->height; y++) {
        layout->row_sin[y] = sine_of_ratio(2 * (grid->top + y) + 1 - rows, 2 * rows);
        layout->row_cos[y] = sine_of_ratio(2 * (grid->top + y) + 1, 2 * rows);
    }
    for (i64 x = 0; x <= grid->width; x++)
        layout->column_cos[x] = sine_of_ratio(4 * x + columns, 2 * columns);
    return WEFT_OK;
}

WeftStatus layout_init(Layout *layout, const SeamGrid *grid, const SeamLayer *layers, int count,
                       const u8 *coverage, WeftError *error) {
    *layout = (Layout){.grid = *grid, .count = count};
    if (count < 1 || count > SEAM_MAX_LAYERS)
        return FAIL(error, WEFT_ERROR_LIMIT, "%d layers; seams are found for 1 to %d", count,
                    SEAM_MAX_LAYERS);
    layout->layers = malloc(count * sizeof *layers);
    if (!layout->layers)
        return FAIL_MEMORY(error);
    for (int index = 0; index < count; index++) {
        SeamLayer *layer = &layout->layers[index];
        *layer = layers[index];
        layer->x = grid_column(grid, layer->x);
        layout->cells = MAX(layout->cells, layer->offset + (size_t)layer->width * layer->height);
        layout->widest = MAX(layout->widest, layer->width);
        layout->tallest = MAX(layout->tallest, layer->height);
    }
    layout->coverage = calloc(layout->cells + 1, 1);
    layout->cover_count = calloc(grid_cell_count(grid), 1);
    if (!layout->coverage || !layout->cover_count)
        return FAIL_MEMORY(error);
    for (int index = 0; index < count; index++)
        for (CellRun run = {0}; layer_next_run(layout, index, &run);) {
            u8 *restrict kept = layout->coverage + run.cell;
            u8 *restrict cover_count = layout->cover_count + run.grid_index;
            for (int x = 0; x < run.length; x++) {
                kept[x] = coverage[run.cell + x] ? 255 : 0;
                cover_count[x] = (u8)imin(cover_count[x] + (kept[x] & 1), 2);
            }
        }
    return grid->sphere_width ? tabulate_sphere(layout, error) : WEFT_OK;
}

void layout_release(Layout *layout) {
    free(layout->layers);
    free(layout->coverage);
    free(layout->cover_count);
    free(layout->row_sin);
    *layout = (Layout){0};
}
