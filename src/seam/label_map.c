#include "seam/label_map.h"

#include "base/util.h"

#include <limits.h>
#include <string.h>

typedef struct Sweep {
    int top, bottom; /* The range of rows that the paths touch. */
    int first, last; /* The rows that have been copied to `proposed` so far. */
    i64 gained, holes, balance;
    bool is_crossed;
} Sweep;

void label_map_plan(LabelMap *label_map, Arena *arena, const Layout *layout, u16 *labels) {
    const size_t cells = grid_cell_count(&layout->grid);
    *label_map = (LabelMap){.layout = layout, .labels = labels, .top = INT_MAX};
    label_map->regions = arena_host(arena, cells * sizeof(u16));
    label_map->proposed = arena_host(arena, cells * sizeof(u16));
    label_map->winding_steps = arena_host(arena, cells);
    label_map->row_winding_steps =
        arena_host(arena, ((size_t)layout->grid.height + 1) * sizeof(int));
    if (label_map->row_winding_steps)
        memcpy(label_map->regions, labels, cells * sizeof(u16));
}

/* Adds a span to the winding numbers, so that they are higher by `sign` on the left of each
 * step. */
static void wind(const LabelMap *label_map, Span span, int sign, Sweep *sweep) {
    const SeamGrid *grid = &label_map->layout->grid;
    for (int at = span.first; at < span.last; at++) {
        const int direction = step_direction(span.corners[at], span.corners[at + 1]);
        const WeftCorner from = span.corners[direction < 2 ? at : at + 1];
        const int turn = direction == 1 || direction == 2 ? sign : -sign;
        if (direction % 2 && from.x > 0 && from.x < grid->width)
            label_map->winding_steps[(size_t)from.y * grid->width + from.x] += (i8)turn;
        else if (direction % 2 == 0 && from.x == 0)
            label_map->row_winding_steps[from.y] += turn;
        sweep->top = MIN(sweep->top, from.y);
        sweep->bottom = MAX(sweep->bottom, MIN(from.y + 1, grid->height));
    }
}

static void wind_all(const LabelMap *label_map, const PathChange *changes, int count, int layer,
                     int sign, Sweep *sweep) {
    for (const PathChange *change = changes; change < changes + count; change++) {
        const int side =
            sign * ((change->arc->layers[0] == layer) - (change->arc->layers[1] == layer));
        wind(label_map, (Span){change->after->corners, 0, change->after->count - 1}, side, sweep);
        wind(label_map, change->before, -side, sweep);
    }
}

/* The winding numbers are known only up to a constant. Most cells keep their owner, so the
 * commonest number is the one that means "unchanged". */
static int background_winding(const LabelMap *label_map, const Sweep *sweep) {
    enum { SPAN = 2 };
    const SeamGrid *grid = &label_map->layout->grid;
    i64 counts[2 * SPAN + 1] = {[SPAN] = (i64)sweep->top * grid->width};
    int start = 0, best = SPAN;
    for (int y = sweep->top; y < sweep->bottom; y++) {
        const i8 *winding_steps = label_map->winding_steps + (size_t)y * grid->width;
        int winding = start += label_map->row_winding_steps[y], from = 0;
        for (int x = 0; x < grid->width; x++)
            if (winding_steps[x]) {
                counts[iclamp(winding, -SPAN, SPAN) + SPAN] += x - from;
                winding += winding_steps[x];
                from = x;
            }
        counts[iclamp(winding, -SPAN, SPAN) + SPAN] += grid->width - from;
    }
    counts[iclamp(start, -SPAN, SPAN) + SPAN] += (i64)(grid->height - sweep->bottom) * grid->width;
    for (int index = 0; index <= 2 * SPAN; index++)
        best = counts[index] > counts[best] ? index : best;
    return best - SPAN;
}

static void include_row(const LabelMap *label_map, int y, Sweep *sweep) {
    const size_t width = (size_t)label_map->layout->grid.width;
    const bool is_empty = sweep->first > sweep->last;
    const int from = is_empty || y < sweep->first ? y : sweep->last + 1;
    const int to = is_empty || y > sweep->last ? y : sweep->first - 1;
    if (!is_empty && y >= sweep->first && y <= sweep->last)
        return;
    memcpy(label_map->proposed + from * width, label_map->regions + from * width,
           (to + 1 - from) * width * sizeof(u16));
    sweep->first = MIN(sweep->first, y);
    sweep->last = MAX(sweep->last, y);
}

/* Gives the layer the cells that it gains, in `proposed`. The sweep's `balance` counts cells lost
 * minus cells gained, and must be 0 once every layer has been done. */
static void propose(const LabelMap *label_map, int layer, Sweep *sweep) {
    const SeamGrid *grid = &label_map->layout->grid;
    int start = -background_winding(label_map, sweep);
    for (int y = 0; y < grid->height; y++) {
        const size_t row = (size_t)y * grid->width;
        int winding = start += label_map->row_winding_steps[y];
        if (!winding && (y < sweep->top || y >= sweep->bottom))
            continue;
        for (int x = 0; x < grid->width; x++) {
            winding += label_map->winding_steps[row + x];
            if (!winding || label_map->regions[row + x] == SEAM_NO_LAYER)
                continue;
            const bool is_gain = label_map->regions[row + x] != layer;
            sweep->is_crossed |= winding != (is_gain ? 1 : -1);
            sweep->balance -= winding;
            if (!is_gain)
                continue;
            include_row(label_map, y, sweep);
            label_map->proposed[row + x] = (u16)layer;
            sweep->gained++;
            sweep->holes += !layer_covers(label_map->layout, layer, x, y);
        }
    }
}

static bool is_new_layer(const PathChange *changes, int side) {
    for (int earlier = 0; earlier < side; earlier++)
        if (changes[earlier / 2].arc->layers[earlier % 2] ==
            changes[side / 2].arc->layers[side % 2])
            return false;
    return true;
}

bool label_map_apply(LabelMap *label_map, const PathChange *changes, int count) {
    const SeamGrid *grid = &label_map->layout->grid;
    Sweep sweep = {.top = grid->height, .first = INT_MAX, .last = -1};
    for (int side = 0; side < 2 * count; side++) {
        const int layer = changes[side / 2].arc->layers[side % 2];
        if (!is_new_layer(changes, side))
            continue;
        wind_all(label_map, changes, count, layer, 1, &sweep);
        propose(label_map, layer, &sweep);
        wind_all(label_map, changes, count, layer, -1, &sweep);
    }
    if (sweep.is_crossed || sweep.balance || 2 * sweep.holes > sweep.gained)
        return false;
    for (int y = sweep.first; y <= sweep.last; y++)
        for (int x = 0; x < grid->width; x++) {
            const size_t cell = (size_t)y * grid->width + x;
            const u16 region = label_map->proposed[cell];
            if (region != label_map->regions[cell] && layer_covers(label_map->layout, region, x, y))
                label_map->labels[cell] = region;
            label_map->regions[cell] = region;
        }
    label_map->top = MIN(label_map->top, sweep.first);
    label_map->bottom = MAX(label_map->bottom, sweep.last + 1);
    return true;
}
