#include "light/highlight_fill.h"

#include "base/error.h"

enum { SMOOTHING_PASSES = 40 };

typedef enum CellState { CELL_UNCLIPPED, CELL_HOLE, CELL_QUEUED, CELL_KNOWN } CellState;

typedef struct Filling {
    const Bracket *bracket;
    const Cells *cells;
    const float *trust;
    float *fill;
    uint8_t *states;
    int *queue;
    float ceiling; /* the light from which the reference is clipped */
} Filling;

/* Returns the darkest shot that is wholly trusted in a cell. */
static int darkest_trusted(const Filling *filling, size_t cell) {
    int index = 0;
    while (filling->trust[index * cells_count(filling->cells) + cell] < 1)
        index++;
    return index;
}

static bool is_clipped(const Filling *filling, const RowSpan *row, int x) {
    return MAX(row->colors[0][x], MAX(row->colors[1][x], row->colors[2][x])) > filling->ceiling;
}

/* Looks at a cell's part of a row of the reference. Of the pixels that are clipped there, the
 * brightest gives the cell's light, since the others may lie on the highlight's edge. */
static void survey_cell(const Filling *filling, const RowSpan *row, int start) {
    const Bracket *bracket = filling->bracket;
    const int shift = filling->cells->shift;
    const size_t cell =
        (size_t)(row->y >> shift) * filling->cells->columns + ((row->x + start) >> shift);
    RowSpan part;
    part.x = row->x + start;
    part.y = row->y;
    part.count = MIN(1 << shift, row->count - start);
    int best = 0;
    while (best < part.count && !is_clipped(filling, row, start + best))
        best++;
    if (best == part.count)
        return;
    const int darkest = darkest_trusted(filling, cell);
    filling->states[cell] = darkest < bracket->reference ? CELL_KNOWN : CELL_HOLE;
    if (darkest == bracket->reference)
        return;
    shot_read_light(&bracket->shots[darkest], &part);
    for (int x = best + 1; x < part.count; x++)
        if (is_clipped(filling, row, start + x) && part.colors[1][x] > part.colors[1][best])
            best = x;
    for (int color = 0; color < 3; color++)
        filling->fill[color * cells_count(filling->cells) + cell] = part.colors[color][best];
}

static void survey_span(void *context, RowSpan *span, int worker) {
    (void)worker;
    const Filling *filling = context;
    const Shot *reference = &filling->bracket->shots[filling->bracket->reference];
    const int side = 1 << filling->cells->shift;
    if (span->y % side != side / 2)
        return;
    shot_read_light(reference, span);
    for (int start = 0; start < span->count; start += side)
        survey_cell(filling, span, start);
}

static void take_mean_of_neighbours(const Filling *filling, int cell) {
    int beside[4];
    const int count = cells_beside(filling->cells, cell, beside);
    for (int color = 0; color < 3; color++) {
        float *map = filling->fill + color * cells_count(filling->cells), sum = 0, known = 0;
        for (int index = 0; index < count; index++)
            if (filling->states[beside[index]] == CELL_KNOWN) {
                sum += map[beside[index]];
                known++;
            }
        map[cell] = known > 0 ? sum / known : 0;
    }
}

static int queue_holes_beside(const Filling *filling, int cell, int end) {
    int beside[4];
    for (int index = cells_beside(filling->cells, cell, beside); index--;)
        if (filling->states[beside[index]] == CELL_HOLE) {
            filling->states[beside[index]] = CELL_QUEUED;
            filling->queue[end++] = beside[index];
        }
    return end;
}

/* Light spreads inward through clipped cells only. The cells around those get it too, so that
 * interpolation does not dim a highlight's edge. */
static void spread(const Filling *filling) {
    const int count = (int)cells_count(filling->cells);
    int end = 0;
    for (int cell = 0; cell < count; cell++)
        if (filling->states[cell] == CELL_KNOWN)
            end = queue_holes_beside(filling, cell, end);
    for (int next = 0; next < end; next++) {
        take_mean_of_neighbours(filling, filling->queue[next]);
        filling->states[filling->queue[next]] = CELL_KNOWN;
        end = queue_holes_beside(filling, filling->queue[next], end);
    }
    for (int pass = 0; pass < SMOOTHING_PASSES; pass++)
        for (int next = 0; next < end; next++)
            take_mean_of_neighbours(filling, filling->queue[next]);
    for (int cell = 0; end && cell < count; cell++)
        if (filling->states[cell] == CELL_UNCLIPPED)
            take_mean_of_neighbours(filling, cell);
}

/* A hole that touches no known highlight is something bright that moved. Its light rises from its
 * edge to the brightest that the bracket holds, so that it shows as white. */
static void raise_lone_holes(const Filling *filling, float *height) {
    const Bracket *bracket = filling->bracket;
    const size_t count = cells_count(filling->cells);
    const float low = shot_ceiling(&bracket->shots[bracket->reference]);
    const float high = shot_ceiling(&bracket->shots[0]);
    float *spare = (float *)filling->queue;
    for (size_t cell = 0; cell < count; cell++)
        height[cell] = filling->states[cell] == CELL_HOLE;
    cells_erode(filling->cells, height, spare);
    cells_blur(filling->cells, height, spare);
    for (size_t cell = 0; cell < count; cell++)
        for (int color = 0; color < 3 && filling->states[cell] == CELL_HOLE; color++)
            filling->fill[color * count + cell] = low + (high - low) * height[cell] * height[cell];
}

WeftStatus highlight_fill(Pool *pool, const Bracket *bracket, const Cells *cells,
                          const float *trust, float *fill, WeftError *error) {
    const size_t count = cells_count(cells);
    Filling filling = {bracket,
                       cells,
                       trust,
                       fill,
                       calloc(count, 1),
                       malloc(count * sizeof(int)),
                       shot_light(&bracket->shots[bracket->reference], CLIP_ENDS)};
    float *height = malloc(count * sizeof *height);
    const bool has_memory = filling.states && filling.queue && height;
    memset(fill, 0, 3 * count * sizeof *fill);
    if (has_memory && bracket->reference > 0) {
        spans_run(pool, &bracket->shots[0].image, survey_span, &filling);
        spread(&filling);
        raise_lone_holes(&filling, height);
    }
    free(height);
    free(filling.states);
    free(filling.queue);
    return has_memory ? WEFT_OK : FAIL_MEMORY(error);
}
