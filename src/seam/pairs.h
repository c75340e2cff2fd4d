/* The pairs of layers that have a seam between them, and the cost of each step in their overlaps.
 */
#ifndef WEFT_SEAM_PAIRS_H
#define WEFT_SEAM_PAIRS_H

#include "kernels/seam/args.h"
#include "seam/network.h"

enum { UNMEASURED = -1 };

/* A pair has a padded ROI round its overlap. A vertex is the index of a corner in that ROI. */
typedef struct Pair {
    int layers[2];           /* The lower number comes first. */
    int x, y, width, height; /* The ROI without its padding. It may wrap around. */
    bool is_ring;            /* The ROI goes all the way round the grid. */
    int stride, vertices;
    size_t offset; /* The index of the ROI's first cell in each plane. */
    /* If the pair's seam is a loop, each vertex has a phase: how far round the loop it lies, out of
     * 65536. */
    u16 *phases;
    int first_chunk, end_chunk;
    /* In how many frames in a row it had been measured before the last, up to MEAN_FRAMES. It is
     * UNMEASURED if the last measurement left it out, and its seams then stay where they are. */
    int age;
} Pair;

typedef struct Pairs {
    const Layout *layout;
    Pair *list;
    int count, max_vertices;
    CostArgs args;
    DeviceRef buffers[COSTS_BUFFERS];
    u8 *results; /* The host's copy of the kernel's results. */
    Fence measured;
    const u16 *steps[2]; /* The cost of the step to the right, and of the step down. */
    const u8 *motion_cost;
    const u8 *change; /* It is not 0 where the colour of either layer has changed. */
} Pairs;

/* Finds the pairs and sets each arc's `pair`. `args` holds the cost function's parameters.
 * `off_centre_costs` is a cell buffer that is added to the mismatch, or NULL. A failure is left in
 * the arena. */
void pairs_plan(Pairs *pairs, Arena *arena, const Layout *layout, Network *network, CostArgs args,
                const u16 *off_centre_costs);

/* Queues the cost kernels, whose results are on the host once `measured` has passed. A pair with an
 * absent layer is left out, and starts afresh when that is back. */
void pairs_measure(Pairs *pairs, WeftDevice *device, DeviceRef cells, bool afresh, bool rig_moves);

static inline bool pair_is_absent(const Pairs *pairs, const Pair *pair) {
    return pairs->layout->absent[pair->layers[0]] || pairs->layout->absent[pair->layers[1]];
}

/* Returns NULL if there is no seam between the two layers. */
const Pair *pairs_find(const Pairs *pairs, int one, int other);

/* Returns the corner's vertex, or -1 if the corner lies outside the ROI. */
static inline int pair_vertex(const Pairs *pairs, const Pair *pair, WeftCorner at) {
    const int x = grid_column(&pairs->layout->grid, at.x - pair->x), y = at.y - pair->y;
    if (x < 0 || x > pair->width || y < 0 || y > pair->height)
        return -1;
    return (y + ROI_PAD) * pair->stride + x + ROI_PAD;
}

static inline WeftCorner pair_corner(const Pairs *pairs, const Pair *pair, int vertex) {
    return (WeftCorner){
        grid_column(&pairs->layout->grid, pair->x + vertex % pair->stride - ROI_PAD),
        pair->y + vertex / pair->stride - ROI_PAD};
}

/* Returns the index in `steps[*axis]` of the step between two neighbouring corners, or -1 if it
 * lies outside the ROI. */
static inline ptrdiff_t pair_step(const Pairs *pairs, const Pair *pair, WeftCorner from,
                                  WeftCorner to, int *axis) {
    const int direction = step_direction(from, to);
    const int vertex = pair_vertex(pairs, pair, direction < 2 ? from : to);
    *axis = direction % 2;
    return vertex < 0 ? -1 : (ptrdiff_t)pair->offset + vertex;
}

/* An initial seam may run outside the overlap. Such steps get the maximum cost. */
static inline int pair_step_cost(const Pairs *pairs, const Pair *pair, WeftCorner from,
                                 WeftCorner to) {
    int axis;
    const ptrdiff_t at = pair_step(pairs, pair, from, to, &axis);
    return at < 0 ? MAX_STEP_COST : imin(pairs->steps[axis][at], MAX_STEP_COST);
}

#endif
