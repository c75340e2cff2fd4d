/* Turning the pairs' flow into each camera's field of bends, and moving probes by that. */
#ifndef WEFT_KERNELS_FLOW_BEND_ARGS_H
#define WEFT_KERNELS_FLOW_BEND_ARGS_H

#include "kernels/flow/args.h"
#include "kernels/tiles/args.h"

enum { MOST_MEMBERS = 5, MOST_LINKS = 8 };

/* A cell of the field in which some camera is bent. Its members are the cameras that take part
 * there, and its links are their pairs. */
typedef struct BendCell {
    float ray[3];
    i32 first_link, first_member;
    i16 link_count, member_count;
} BendCell;

typedef struct BendLink {
    i32 strip;
    float at[2];                 /* where the cell lies in the strip, in nodes of level 0 */
    float factors[MOST_MEMBERS]; /* Each member's ray moves by this much of the flow, */
    float wide_factor;           /* and by this much of the smoothed flow. */
    i32 members[2];
    /* How the ray changes with each step of a pixel in the strip, along x and along y, and the
     * inverse of each change's squared length times NODE. */
    float axes[2][3], inverse_lengths[2];
    float share; /* the second camera's, of the viewpoint */
} BendLink;

/* A ray of all zeros is one of a cell that is never bent. */
typedef struct BentRay {
    float ray[3];
} BentRay;

/* Up to POINT_BATCH consecutive cells of one camera's field. */
typedef struct BendRun {
    i32 camera, first, count;
} BendRun;

/* The cell of the grid that a probe stands for. */
typedef struct ProbePlace {
    u16 x, y;
    i32 mip_level;
} ProbePlace;

enum { BEND_RAYS, BEND_POSITIONS, BEND_PROBES, BEND_STAGES };

/* The stages' items, and what else they read, are:
 *
 *     BEND_RAYS        BendCell    BendLink, and each member's index in the field, or NO_INDEX
 *     BEND_POSITIONS   BendRun     each cell's position without a bend
 *     BEND_PROBES      Probe       ProbePlace */
enum {
    BEND_ITEMS,
    BEND_DETAILS,
    BEND_MEMBERS,
    BEND_STRIPS,
    BEND_NODES,
    BEND_LENSES,
    BEND_FIELD,
    BEND_RESULTS, /* the bent rays, or the moved probes */
    BEND_BUFFERS,
};

typedef struct BendArgs {
    i32 stage, count;
    i32 strip_count;
    i32 flow, wide_flow; /* where those fields start in BEND_NODES; the second may be NO_INDEX */
    i32 wide_level;
    i32 shift_x, shift_y; /* of chroma */
    BendGeometry field;
} BendArgs;

#endif
