/* How the flow of the pairs in one cell of the field is shared out among their cameras.
 *
 * Each camera has a share of the viewpoint, which falls to 0 beyond the middle of its overlaps. The
 * cameras' moves must differ by each pair's flow, and their mean by those shares must be 0. Where
 * several pairs meet, the first condition is met by least squares. */
#ifndef WEFT_FLOW_SHARES_H
#define WEFT_FLOW_SHARES_H

#include "flow/pairs.h"

typedef struct Member {
    int camera;
    Bend position;
    bool is_bent;   /* The cell is in its picture, or near enough to be read with one that is. */
    double outside; /* by what angle the cell lies outside its picture */
    double share, wide_share;
} Member;

typedef struct CellShares {
    int member_count, link_count;
    Member members[MOST_MEMBERS];
    BendLink links[MOST_LINKS];
} CellShares;

/* A camera that may take part in a cell. `position` is the cell's in its frame, or NULL. */
Member shares_candidate(const FlowRig *rig, int camera, const float ray[3], const Bend *position);

/* Chooses the members among the candidates, which it changes. The cell has no links if no camera is
 * bent there. */
void shares_solve(const FlowRig *rig, const FlowPairs *pairs, const float ray[3],
                  Member *candidates, int count, CellShares *cell);

#endif
