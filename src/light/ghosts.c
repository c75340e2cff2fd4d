/* Two shots are compared within the range that both hold. So a clipped pixel agrees with any light
 * that is as bright, and contradicts what is darker. Each shot must agree with the reference, and
 * with its neighbour towards the reference, which sees into the reference's highlights or shadows.
 * Light is compared by its square root, in which noise is about even. */
#include "light/ghosts.h"

#include "base/error.h"

#include <math.h>

/* A cell's means may differ by the sum of these shares: of the darker shot's range, of the mean,
 * and of the contrast around it, for what is left of misalignment. */
#define NOISE_TOLERANCE 0.012f
#define LEVEL_TOLERANCE 0.05f
#define EDGE_TOLERANCE 0.12f
/* A ghost starts where the difference is this many tolerances, and spreads where it is over one. */
#define SURE_DIFFERENCE 2.0f

enum { ROWS_READ = 2, CLOSING = 2 };

typedef struct Search {
    const Cells *cells;
    const Shot *pair[2];
    float *means[2][3];
    float *gaps[2]; /* whether any pixel of the cell is masked */
    float *ranges[2], *difference, *spare;
    int *queue;
} Search;

enum { SEARCH_MAPS = 13 };

static void sum_span(const Search *search, RowSpan *span, int side, float ceiling, size_t first) {
    const int shift = search->cells->shift;
    const float share = 1 / (float)(ROWS_READ << shift);
    shot_read_light(search->pair[side], span);
    for (int color = 0; color < 3; color++) {
        float *light = span->colors[color];
        for (int x = 0; x < span->count; x++)
            light[x] = sqrtf(MIN(light[x], ceiling)) * share;
        for (int x = span->count; x < ROUND_UP(span->count, 1 << shift); x++)
            light[x] = light[x - 1];
        for (int x = 0; x < ROUND_UP(span->count, 1 << shift); x += 4)
            search->means[side][color][first + (x >> shift)] +=
                light[x] + light[x + 1] + light[x + 2] + light[x + 3];
    }
    for (int x = 0; search->pair[side]->mask && x < span->count; x++)
        if (span->alpha[x] == 0)
            search->gaps[side][first + (x >> shift)] = 1;
}

static void measure_row_of_cells(void *context, int row, int worker) {
    (void)worker;
    const Search *search = context;
    const WeftImage *image = &search->pair[0]->image;
    const int shift = search->cells->shift;
    const float ceiling =
        MIN(shot_light(search->pair[0], WHITE_VALUE), shot_light(search->pair[1], WHITE_VALUE));
    RowSpan span;
    for (int line = 0; line < ROWS_READ; line++)
        for (span.x = 0; span.x < image->width; span.x += SPAN_PIXELS) {
            span.y = MIN((row << shift) + (line << shift) / ROWS_READ, image->height - 1);
            span.count = MIN(SPAN_PIXELS, image->width - span.x);
            for (int side = 0; side < 2; side++)
                sum_span(search, &span, side, ceiling,
                         (size_t)row * search->cells->columns + (span.x >> shift));
        }
}

static void find_ranges(const Search *search, int side) {
    const size_t count = cells_count(search->cells);
    float *high = search->ranges[side], *low = (float *)search->queue;
    memcpy(high, search->means[side][1], count * sizeof *high);
    memcpy(low, high, count * sizeof *low);
    cells_dilate(search->cells, high, search->spare);
    cells_erode(search->cells, low, search->spare);
    for (size_t cell = 0; cell < count; cell++)
        high[cell] -= low[cell];
}

/* Raises the difference to that between two shots, where `trust` says that the second counts. */
static void compare(Search *search, Pool *pool, const Shot *shot, const Shot *other,
                    const float *trust) {
    const size_t count = cells_count(search->cells);
    search->pair[0] = shot;
    search->pair[1] = other;
    memset(search->means[0][0], 0, 8 * count * sizeof(float));
    pool_run(pool, search->cells->rows, measure_row_of_cells, search);
    find_ranges(search, 0);
    find_ranges(search, 1);
    const float noise = NOISE_TOLERANCE * sqrtf(MAX(shot_ceiling(shot), shot_ceiling(other)));
    for (size_t cell = 0; cell < count; cell++) {
        float most = 0, level = 0;
        for (int color = 0; color < 3; color++) {
            const float a = search->means[0][color][cell], b = search->means[1][color][cell];
            most = MAX(most, fabsf(a - b));
            level = MAX(level, MIN(a, b));
        }
        const float edge = MIN(search->ranges[0][cell], search->ranges[1][cell]);
        const float counts =
            trust[cell] * (1 - search->gaps[0][cell]) * (1 - search->gaps[1][cell]);
        const float found =
            counts * most / (noise + LEVEL_TOLERANCE * level + EDGE_TOLERANCE * edge);
        search->difference[cell] = MAX(search->difference[cell], found);
    }
}

static void mark_ghosts(const Search *search, float *ghosts) {
    int end = 0;
    for (int cell = 0; cell < (int)cells_count(search->cells); cell++)
        if ((ghosts[cell] = search->difference[cell] > SURE_DIFFERENCE) > 0)
            search->queue[end++] = cell;
    for (int next = 0; next < end; next++) {
        int beside[4];
        for (int index = cells_beside(search->cells, search->queue[next], beside); index--;)
            if (ghosts[beside[index]] == 0 && search->difference[beside[index]] > 1) {
                ghosts[beside[index]] = 1;
                search->queue[end++] = beside[index];
            }
    }
}

/* Parts of a moving thing happen to match what is behind it, so holes are closed. The soft edge
 * lies outside the ghost. */
static void find_trust(const Search *search, float *map) {
    const Cells *cells = search->cells;
    mark_ghosts(search, map);
    for (int pass = 0; pass < CLOSING + 2; pass++)
        cells_dilate(cells, map, search->spare);
    for (int pass = 0; pass < CLOSING; pass++)
        cells_erode(cells, map, search->spare);
    cells_dilate(cells, search->gaps[0], search->spare);
    for (size_t cell = 0; cell < cells_count(cells); cell++)
        map[cell] = 1 - MAX(map[cell], search->gaps[0][cell] * (1 - search->gaps[1][cell]));
    cells_blur(cells, map, search->spare);
}

/* Where the reference is masked, the darker side stands in for it. */
static void judge(Search *search, Pool *pool, const Bracket *bracket, int index, float *trust) {
    const size_t count = cells_count(search->cells);
    const int reference = bracket->reference;
    const Shot *shots = bracket->shots;
    int inner = index < reference ? index + 1 : index - 1;
    if (index == reference + 1 && reference > 0 && shots[reference].mask)
        inner = reference - 1;
    memset(search->difference, 0, count * sizeof *search->difference);
    if (inner != reference)
        compare(search, pool, &shots[index], &shots[inner], trust + inner * count);
    compare(search, pool, &shots[index], &shots[reference], trust + reference * count);
    find_trust(search, trust + index * count);
}

WeftStatus ghosts_find(Pool *pool, const Bracket *bracket, const Cells *cells, float *trust,
                       WeftError *error) {
    const size_t count = cells_count(cells);
    float *maps = malloc(SEARCH_MAPS * count * sizeof *maps), *next = maps;
    if (!maps)
        return FAIL_MEMORY(error);
    Search search = {.cells = cells};
    float **places[] = {search.means[0],   search.means[0] + 1, search.means[0] + 2,
                        search.means[1],   search.means[1] + 1, search.means[1] + 2,
                        search.gaps,       search.gaps + 1,     search.ranges,
                        search.ranges + 1, &search.difference,  &search.spare};
    for (int index = 0; index < COUNT_OF(places); index++, next += count)
        *places[index] = next;
    search.queue = (int *)next;
    for (size_t cell = 0; cell < count; cell++)
        trust[bracket->reference * count + cell] = 1;
    for (int index = bracket->reference - 1; index >= 0; index--)
        judge(&search, pool, bracket, index, trust);
    for (int index = bracket->reference + 1; index < bracket->count; index++)
        judge(&search, pool, bracket, index, trust);
    free(maps);
    return WEFT_OK;
}
