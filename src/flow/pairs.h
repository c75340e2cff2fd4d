/* The pairs of cameras between which flow is sought, and where each pair's strip lies. */
#ifndef WEFT_FLOW_PAIRS_H
#define WEFT_FLOW_PAIRS_H

#include "flow/geometry.h"

/* A place on a pair's sphere is a longitude round the baseline, and a latitude towards it. */
typedef struct FlowPair {
    int cameras[2];
    float axes[3][3]; /* towards longitude 0, towards a quarter turn, and the baseline */
    /* The true baseline in those axes, if the cameras have positions. It may run another way than
     * the one above, which crosses the overlap. */
    float epipole[3];
    bool has_epipole;
    double low[2], high[2];
    double middle; /* the latitude at which both cameras are bent alike */
    bool wraps, is_outward;
    /* In cells of the field on the grid's equator: all of it, and where no other camera sees better
     * than either of the two. */
    double area, deepest_area;
    double pitch[2];
    int size[2]; /* of the strip at level 0 */
} FlowPair;

typedef struct FlowPairs {
    FlowPair *list;
    int count;
    int *indices; /* For cameras a and b, entry a * count + b is their pair or NO_INDEX. */
} FlowPairs;

/* Returns false if there is no memory. Release the pairs in either case. */
bool flow_pairs_find(FlowPairs *pairs, const FlowRig *rig);
void flow_pairs_release(FlowPairs *pairs);

/* Gives one of a ray's two angles on the pair's sphere. */
double flow_pair_angle(const FlowPair *pair, const float ray[3], int axis);

#endif
