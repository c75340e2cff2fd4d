/* The pairs of layers that have a seam between them, and the cost of each step in their overlaps.
 */
#ifndef WEFT_SEAM_PAIRS_H
#define WEFT_SEAM_PAIRS_H

#include "kernels/seam/args.h"
#include "seam/network.h"

/* A vertex is a corner's index in the pair's padded window. */
typedef struct Pair {
    int layers[2];           /* the lower number first */
    int x, y, width, height; /* round the overlap, without the padding; it may pass the join */
    bool is_ring;            /* the window goes all the way round */
    int stride, vertices;
    size_t first; /* of the window in each plane */
    /* For a loop: at each vertex, how far round the loop it lies, out of 65536. */
    u16 *phases;
} Pair;

typedef struct Pairs {
    const Layout *layout;
    Pair *list;
    int count, most_vertices;
    CostArgs args;
    DeviceRef buffers[COSTS_BUFFERS];
    u8 *results; /* on the host */
    Fence measured;
    const u16 *steps[2]; /* to the right, and down */
    const u8 *danger;
} Pairs;

/* Sets each arc's pair. `args` has the costs' terms. A failure is left in the arena. */
void pairs_plan(Pairs *pairs, Arena *arena, const Layout *layout, Network *network, CostArgs args);

/* Queues the kernels, and waits for their results. */
void pairs_measure(Pairs *pairs, WeftDevice *device, DeviceRef cells, i64 earlier_frames);

/* NULL if there is no seam between the two. */
const Pair *pairs_find(const Pairs *pairs, int one, int other);

/* -1 if the corner lies outside the window. */
static inline int pair_vertex(const Pairs *pairs, const Pair *pair, WeftCorner at) {
    const int x = canvas_column(&pairs->layout->canvas, at.x - pair->x), y = at.y - pair->y;
    if (x < 0 || x > pair->width || y < 0 || y > pair->height)
        return -1;
    return (y + WINDOW_PAD) * pair->stride + x + WINDOW_PAD;
}

static inline WeftCorner pair_corner(const Pairs *pairs, const Pair *pair, int vertex) {
    return (WeftCorner){
        canvas_column(&pairs->layout->canvas, pair->x + vertex % pair->stride - WINDOW_PAD),
        pair->y + vertex / pair->stride - WINDOW_PAD};
}

/* Where a step between neighbouring corners is kept in the planes, or -1; and in which of the two.
 */
static inline ptrdiff_t pair_step(const Pairs *pairs, const Pair *pair, WeftCorner from,
                                  WeftCorner to, int *axis) {
    const int direction = step_direction(from, to);
    const int vertex = pair_vertex(pairs, pair, direction < 2 ? from : to);
    *axis = direction % 2;
    return vertex < 0 ? -1 : (ptrdiff_t)pair->first + vertex;
}

/* A seam that geometry has laid outside the overlap costs the most there. */
static inline int pair_step_cost(const Pairs *pairs, const Pair *pair, WeftCorner from,
                                 WeftCorner to) {
    int axis;
    const ptrdiff_t at = pair_step(pairs, pair, from, to, &axis);
    return at < 0 ? MOST_STEP_COST : imin(pairs->steps[axis][at], MOST_STEP_COST);
}

#endif
