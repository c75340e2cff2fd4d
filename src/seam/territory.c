#include "seam/territory.h"

#include "base/util.h"

#include <limits.h>
#include <string.h>

typedef struct Sweep {
    int top, bottom; /* the rows that the steps touch */
    int first, last; /* those in `proposed` so far */
    i64 gained, holes, balance;
    bool is_crossed;
} Sweep;

void territory_plan(Territory *territory, Arena *arena, const Layout *layout, u16 *labels) {
    const size_t cells = canvas_cells(&layout->canvas);
    *territory = (Territory){.layout = layout, .labels = labels, .top = INT_MAX};
    territory->claims = arena_host(arena, cells * sizeof(u16));
    territory->proposed = arena_host(arena, cells * sizeof(u16));
    territory->turns = arena_host(arena, cells);
    territory->row_turns = arena_host(arena, ((size_t)layout->canvas.height + 1) * sizeof(int));
    if (territory->row_turns)
        memcpy(territory->claims, labels, cells * sizeof(u16));
}

/* `sign` is what the winding is higher by at the left of each step. */
static void wind(const Territory *territory, Span span, int sign, Sweep *sweep) {
    const SeamCanvas *canvas = &territory->layout->canvas;
    for (int at = span.first; at < span.last; at++) {
        const int direction = step_direction(span.corners[at], span.corners[at + 1]);
        const WeftCorner from = span.corners[direction < 2 ? at : at + 1];
        const int turn = direction == 1 || direction == 2 ? sign : -sign;
        if (direction % 2 && from.x > 0 && from.x < canvas->width)
            territory->turns[(size_t)from.y * canvas->width + from.x] += (i8)turn;
        else if (direction % 2 == 0 && from.x == 0)
            territory->row_turns[from.y] += turn;
        sweep->top = MIN(sweep->top, from.y);
        sweep->bottom = MAX(sweep->bottom, MIN(from.y + 1, canvas->height));
    }
}

static void wind_all(const Territory *territory, const Change *changes, int count, int layer,
                     int sign, Sweep *sweep) {
    for (const Change *change = changes; change < changes + count; change++) {
        const int side =
            sign * ((change->arc->layers[0] == layer) - (change->arc->layers[1] == layer));
        wind(territory, (Span){change->after->corners, 0, change->after->count - 1}, side, sweep);
        wind(territory, change->before, -side, sweep);
    }
}

/* The windings are known only up to a constant. Most cells stay as they are, so
 * theirs is the commonest. */
static int resting_winding(const Territory *territory, const Sweep *sweep) {
    enum { SPAN = 2 };
    const SeamCanvas *canvas = &territory->layout->canvas;
    i64 counts[2 * SPAN + 1] = {[SPAN] = (i64)sweep->top * canvas->width};
    int start = 0, best = SPAN;
    for (int y = sweep->top; y < sweep->bottom; y++) {
        const i8 *turns = territory->turns + (size_t)y * canvas->width;
        int winding = start += territory->row_turns[y], from = 0;
        for (int x = 0; x < canvas->width; x++)
            if (turns[x]) {
                counts[iclamp(winding, -SPAN, SPAN) + SPAN] += x - from;
                winding += turns[x];
                from = x;
            }
        counts[iclamp(winding, -SPAN, SPAN) + SPAN] += canvas->width - from;
    }
    counts[iclamp(start, -SPAN, SPAN) + SPAN] +=
        (i64)(canvas->height - sweep->bottom) * canvas->width;
    for (int index = 0; index <= 2 * SPAN; index++)
        best = counts[index] > counts[best] ? index : best;
    return best - SPAN;
}

static void open_row(const Territory *territory, int y, Sweep *sweep) {
    const size_t width = (size_t)territory->layout->canvas.width;
    const bool is_empty = sweep->first > sweep->last;
    const int from = is_empty || y < sweep->first ? y : sweep->last + 1;
    const int to = is_empty || y > sweep->last ? y : sweep->first - 1;
    if (!is_empty && y >= sweep->first && y <= sweep->last)
        return;
    memcpy(territory->proposed + from * width, territory->claims + from * width,
           (to + 1 - from) * width * sizeof(u16));
    sweep->first = MIN(sweep->first, y);
    sweep->last = MAX(sweep->last, y);
}

/* `balance` counts the cells that were given up less those that were taken. */
static void propose(const Territory *territory, int layer, Sweep *sweep) {
    const SeamCanvas *canvas = &territory->layout->canvas;
    int start = -resting_winding(territory, sweep);
    for (int y = 0; y < canvas->height; y++) {
        const size_t row = (size_t)y * canvas->width;
        int winding = start += territory->row_turns[y];
        if (!winding && (y < sweep->top || y >= sweep->bottom))
            continue;
        for (int x = 0; x < canvas->width; x++) {
            winding += territory->turns[row + x];
            if (!winding || territory->claims[row + x] == SEAM_NO_LAYER)
                continue;
            const bool is_gain = territory->claims[row + x] != layer;
            sweep->is_crossed |= winding != (is_gain ? 1 : -1);
            sweep->balance -= winding;
            if (!is_gain)
                continue;
            open_row(territory, y, sweep);
            territory->proposed[row + x] = (u16)layer;
            sweep->gained++;
            sweep->holes += !layer_covers(territory->layout, layer, x, y);
        }
    }
}

static bool is_new_layer(const Change *changes, int side) {
    for (int earlier = 0; earlier < side; earlier++)
        if (changes[earlier / 2].arc->layers[earlier % 2] ==
            changes[side / 2].arc->layers[side % 2])
            return false;
    return true;
}

bool territory_change(Territory *territory, const Change *changes, int count) {
    const SeamCanvas *canvas = &territory->layout->canvas;
    Sweep sweep = {.top = canvas->height, .first = INT_MAX, .last = -1};
    for (int side = 0; side < 2 * count; side++) {
        const int layer = changes[side / 2].arc->layers[side % 2];
        if (!is_new_layer(changes, side))
            continue;
        wind_all(territory, changes, count, layer, 1, &sweep);
        propose(territory, layer, &sweep);
        wind_all(territory, changes, count, layer, -1, &sweep);
    }
    if (sweep.is_crossed || sweep.balance || 2 * sweep.holes > sweep.gained)
        return false;
    for (int y = sweep.first; y <= sweep.last; y++)
        for (int x = 0; x < canvas->width; x++) {
            const size_t cell = (size_t)y * canvas->width + x;
            const u16 claim = territory->proposed[cell];
            if (claim != territory->claims[cell] && layer_covers(territory->layout, claim, x, y))
                territory->labels[cell] = claim;
            territory->claims[cell] = claim;
        }
    territory->top = MIN(territory->top, sweep.first);
    territory->bottom = MAX(territory->bottom, sweep.last + 1);
    return true;
}
