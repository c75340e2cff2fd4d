/* What the flow needs to know of a rig, and the scales at which it works. Angles are in radians. */
#ifndef WEFT_FLOW_GEOMETRY_H
#define WEFT_FLOW_GEOMETRY_H

#include "kernels/flow/bend_args.h"
#include "kernels/tiles/lens.h"
#include "seam/layout.h"

typedef struct FlowScale {
    int field_level; /* The field of bends is the grid, halved this many times. */
    BendGeometry field;
    double pitch; /* of a strip's pixels at level 0 */
    int search_level;
    /* The viewpoint slides from lens to lens within `reach` of the middle of their overlap. In a
     * still, the smooth part of the flow slides within `wide_reach`; in video both are the same. */
    double reach, wide_reach;
} FlowScale;

typedef struct FlowRig {
    const Lens *lenses; /* on the host */
    int count;
    const int *mip_levels; /* of each camera, as flow_mip_level gives them or coarser */
    SourceLayout source;
    bool has_headroom; /* White is at an eighth of the scale. */
    bool still;
    GridGeometry grid;
    const Layout *layout;
    const u32 *depths; /* a cell buffer of distances from each camera's border with the others */
    FlowScale scale;
} FlowRig;

/* The grid's sides must be multiples of 4. */
FlowScale flow_scale(const Lens *lenses, int count, GridGeometry grid, bool still);

/* Whether the flow between two cameras follows the epipolar lines of their positions. */
bool flow_knows_baseline(const Lens *first, const Lens *second);

/* The mip level whose pixels are nearest in size to a strip's. */
int flow_mip_level(const FlowScale *scale, const Lens *lens);

/* Gives the rays of `count` cells in a row of the field. */
void flow_field_rays(const FlowRig *rig, int left, int y, int count, Points *rays);

#endif
