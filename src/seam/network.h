/* The seams as a planar graph. Arcs run along the edges between cells, and meet at junctions. */
#ifndef WEFT_SEAM_NETWORK_H
#define WEFT_SEAM_NETWORK_H

#include "ops/arena.h"
#include "seam/layout.h"

#include <weft/seam.h>

enum { NO_JUNCTION = -1, MAX_ARMS = 4 };

/* Consecutive corners are one step apart. On a grid that wraps, x is less than the grid's width. */
typedef struct Path {
    WeftCorner *corners;
    int count, capacity;
} Path;

/* One seam between two layers. */
typedef struct Arc {
    int layers[2]; /* The layers on its left and on its right, looking along it. */
    int pair;
    /* The junctions at its start and its end. A loop has none, nor has an end on the panorama's
     * outline. */
    int junctions[2];
    bool is_loop; /* Its last corner is its first. */
    Path path;
    u16 *baseline_costs; /* The cost of each step that later frames are compared with. */
} Arc;

/* One of the arcs at a junction. `end` is 0 if the arc starts there, and 1 if it ends there. */
typedef struct Arm {
    int arc, end;
} Arm;

typedef struct Junction {
    Arm arms[MAX_ARMS];
    int count;
} Junction;

typedef struct Network {
    Arc *arcs;
    Junction *junctions;
    int arc_count, junction_count;
    int longest; /* The largest capacity of any arc's path. */
} Network;

/* Traces the boundaries between labels. A failure is left in the arena. */
void network_trace(Network *network, Arena *arena, const SeamGrid *grid, const u16 *labels);

/* The directions are numbered right, down, left, up. */
enum { DIRECTIONS = 4 };
static const int STEP_X[DIRECTIONS] = {1, 0, -1, 0}, STEP_Y[DIRECTIONS] = {0, 1, 0, -1};

static inline bool same_corner(WeftCorner a, WeftCorner b) {
    return a.x == b.x && a.y == b.y;
}

static inline int step_direction(WeftCorner from, WeftCorner to) {
    const int dx = to.x - from.x;
    return to.y != from.y ? (to.y > from.y ? 1 : 3) : dx == 1 || dx < -1 ? 0 : 2;
}

static inline WeftCorner corner_after(const SeamGrid *grid, WeftCorner from, int direction) {
    return (WeftCorner){grid_column(grid, from.x + STEP_X[direction]), from.y + STEP_Y[direction]};
}

/* Returns the label of the cell on the left of a step. Pass `direction + 1` for the cell on its
 * right. */
static inline int label_beside(const SeamGrid *grid, const u16 *labels, WeftCorner from,
                               int direction) {
    direction %= DIRECTIONS;
    const ptrdiff_t cell =
        grid_cell(grid, from.x - (direction >= 2), from.y - (direction == 0 || direction == 3));
    return cell < 0 ? SEAM_NO_LAYER : labels[cell];
}

#endif
