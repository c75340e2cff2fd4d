/* The seams as a network: arcs along the corners of cells, and the junctions where they meet. */
#ifndef WEFT_SEAM_NETWORK_H
#define WEFT_SEAM_NETWORK_H

#include "ops/arena.h"
#include "seam/layout.h"

#include <weft/seam.h>

enum { NO_JUNCTION = -1, MOST_ARMS = 4 };

/* Consecutive corners are one step apart. On a canvas that wraps, x is less than its width. */
typedef struct Path {
    WeftCorner *corners;
    int count, capacity;
} Path;

typedef struct Arc {
    int layers[2]; /* to the left and to the right, going along it */
    int pair;
    int junctions[2]; /* at its start and its end; none on a loop, or at the panorama's outline */
    bool is_loop;     /* its last corner is its first */
    Path path;
    u16 *laid; /* for each step, its cost when it was last looked at */
} Arc;

typedef struct Arm {
    int arc, end;
} Arm;

typedef struct Junction {
    Arm arms[MOST_ARMS];
    int count;
} Junction;

typedef struct Network {
    Arc *arcs;
    Junction *junctions;
    int arc_count, junction_count;
    int longest; /* capacity of any path */
} Network;

/* Traces the boundaries between labels. A failure is left in the arena. */
void network_trace(Network *network, Arena *arena, const SeamCanvas *canvas, const u16 *labels);

/* Right, down, left and up. */
enum { DIRECTIONS = 4 };
static const int STEP_X[DIRECTIONS] = {1, 0, -1, 0}, STEP_Y[DIRECTIONS] = {0, 1, 0, -1};

static inline bool same_corner(WeftCorner a, WeftCorner b) {
    return a.x == b.x && a.y == b.y;
}

static inline int step_direction(WeftCorner from, WeftCorner to) {
    const int dx = to.x - from.x;
    return to.y != from.y ? (to.y > from.y ? 1 : 3) : dx == 1 || dx < -1 ? 0 : 2;
}

static inline WeftCorner corner_after(const SeamCanvas *canvas, WeftCorner from, int direction) {
    return (WeftCorner){canvas_column(canvas, from.x + STEP_X[direction]),
                        from.y + STEP_Y[direction]};
}

/* The label of the cell to the left of a step. The next direction gives the one to its right. */
static inline int label_beside(const SeamCanvas *canvas, const u16 *labels, WeftCorner from,
                               int direction) {
    direction %= DIRECTIONS;
    const ptrdiff_t cell =
        canvas_cell(canvas, from.x - (direction >= 2), from.y - (direction == 0 || direction == 3));
    return cell < 0 ? SEAM_NO_LAYER : labels[cell];
}

#endif
