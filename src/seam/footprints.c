#include "seam/footprints.h"

#include "base/error.h"
#include "base/util.h"

#include <limits.h>

#define EACH_COVERED(row)                                                                          \
    for (const CoveredCells *covered = (const CoveredCells *)(row).data,                           \
                            *end = covered + (row).bytes / sizeof *covered;                        \
         covered != end; covered++)                                                                \
        for (u32 bits = covered->bits; bits; bits &= bits - 1)

/* `used` has a flag for each layer and column. Returns how many cells the layers have. */
static size_t span_layers(SeamLayer *layers, const SeamGrid *grid, int count,
                          const ByteVector *rows, bool *used) {
    size_t cells = 0;
    for (int y = 0; y < grid->height; y++)
        EACH_COVERED(rows[y]) {
            SeamLayer *layer = &layers[covered->layer];
            used[(size_t)covered->layer * grid->width + covered->left + __builtin_ctz(bits)] = true;
            layer->y = layer->height ? layer->y : y;
            layer->height = y + 1 - layer->y;
        }
    for (SeamLayer *layer = layers; layer < layers + count; layer++, used += grid->width) {
        if (layer->height)
            grid_column_span(grid, used, &layer->x, &layer->width);
        layer->offset = cells;
        cells += (size_t)layer->width * layer->height;
    }
    return cells;
}

WeftStatus footprints_lay_out(Footprints *footprints, const SeamGrid *grid, int count,
                              const ByteVector *rows, WeftError *error) {
    for (int y = 0; y < grid->height; y++)
        if (rows[y].failed)
            return FAIL_MEMORY(error);
    footprints->layers = calloc(count, sizeof *footprints->layers);
    bool *used = footprints->layers ? calloc(count, grid->width) : NULL;
    if (!used)
        return FAIL_MEMORY(error);
    const size_t cells = span_layers(footprints->layers, grid, count, rows, used);
    free(used);
    if (cells > INT_MAX / 4)
        return FAIL(error, WEFT_ERROR_LIMIT,
                    "the cameras overlap too often for so large a panorama");
    if (!(footprints->cells = calloc(cells + 1, 1)))
        return FAIL_MEMORY(error);
    for (int y = 0; y < grid->height; y++)
        EACH_COVERED(rows[y]) {
            const SeamLayer *layer = &footprints->layers[covered->layer];
            const int column = grid_column(grid, covered->left + __builtin_ctz(bits) - layer->x);
            footprints->cells[layer->offset + (size_t)(y - layer->y) * layer->width + column] = 255;
        }
    return WEFT_OK;
}

void footprints_release(Footprints *footprints) {
    free(footprints->layers);
    free(footprints->cells);
    *footprints = (Footprints){0};
}

void covered_rows_free(ByteVector *rows, const SeamGrid *grid) {
    for (int y = 0; rows && y < grid->height; y++)
        free(rows[y].data);
    free(rows);
}
