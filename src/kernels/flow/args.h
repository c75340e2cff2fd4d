/* Optical flow between two cameras, on a strip of their overlap.
 *
 * A strip is an equirectangular picture whose pole lies on the pair's baseline. So x runs along the
 * seam, and parallax runs along y. The flow is known at nodes, which lie NODE pixels apart. It is
 * the disparity d: what the panorama shows at a node is at +share * d in the first camera's strip,
 * and at -(1 - share) * d in the second's, where `share` rises from 0 to 1 along y.
 *
 * Each level of a pyramid halves the strips. */
#ifndef WEFT_KERNELS_FLOW_ARGS_H
#define WEFT_KERNELS_FLOW_ARGS_H

#include "kernels/warp/args.h"

enum {
    NODE = 4,
    STRIP_PAD = 16,   /* Pixels are stored this far beyond each side of a strip. */
    DISPARITIES = 48, /* A search tries this many, a pixel apart and centred on 0. */
    FLOW_BITS = 6,    /* The flow has this many fraction bits, in pixels of level 0. */
    FLOW_ONE = 1 << FLOW_BITS,
    FULL_TRUST = 256,
    MATCH_WEIGHT_ONE = 4096,
    MOST_FLOW_LEVEL = 4,
};

/* One pair's strip at one level. The table has all strips at level 0, then at level 1, and on. */
typedef struct Strip {
    i32 cameras[2], mip_levels[2];
    i32 width, height; /* in pixels, without the padding */
    i32 wraps;
    i32 is_outward; /* A disparity is seldom negative, as near things have a positive one. */
    i32 is_absent;  /* The frame lacks one of the two cameras, so the strip has no flow. */
    i32 first_pixel, stride; /* of pixel (0, 0) in the first camera's picture */
    i32 picture_pixels;      /* The second camera's picture lies this much farther on. */
    i32 first_node, first_corner;
    float ramp_middle, ramp_scale; /* The share is ramp((y - ramp_middle) * ramp_scale). */
    float baseline[3]; /* the strip's pole, from the first camera's side to the second's */
    float pitch[2];    /* radians a pixel */
    /* If the cameras' positions are known: the direction from the first to the second in the axes
     * of the strip's sphere, and the longitude and latitude of the strip's corner. */
    i32 has_epipole;
    float epipole[3], corner[2];
} Strip;

/* The top left corner of a square of NODE pixels, at level 0 and with the padding. */
typedef struct StripCorner {
    i32 x, y; /* source coordinates */
    u32 seen; /* a bit for each pixel of the square whose taps are in the camera's picture */
} StripCorner;

typedef struct Node {
    i16 flow[2];
    i16 trust; /* 0 to FULL_TRUST */
    i16 age;   /* in the held field, for how many frames it has been wrong */
} Node;

/* What a node's own patches say. The weights are a symmetric matrix, xx, xy and yy, since an edge
 * fixes the flow only across itself. */
typedef struct Match {
    i16 flow[2], weights[3], trust;
    i16 straightness; /* FULL_TRUST where the patches hold only edges that run along the seam */
    i16 misfit; /* what a seam would pay here; FULL_TRUST for detail that does not match at all */
} Match;

/* The cost of each disparity at one node. */
typedef struct __attribute__((aligned(16))) DisparityCosts {
    u8 of[DISPARITIES];
} DisparityCosts;

/* Each searched node has its own costs, and those summed along a path from each side. */
enum { PATH_DIRECTIONS = 4, COSTS_A_NODE = 1 + PATH_DIRECTIONS };

/* What a node's pixels did between two frames. */
typedef struct Activity {
    u8 recency; /* It counts down from the last frame in which they changed. */
    u8 has_detail;
    u8 trust;   /* of its match, halved */
    u8 urgency; /* It is 255 if the held flow is to be put right at once. */
} Activity;

/* The first four stages make the strips, three search by semi-global matching, five refine the
 * result, and the last two keep it steady over time. */
#define EACH_FLOW_STAGE(DO)                                                                        \
    DO(FLOW_SAMPLE, flow_sample)                                                                   \
    DO(FLOW_REDUCE, flow_reduce)                                                                   \
    DO(FLOW_DETAIL, flow_detail)                                                                   \
    DO(FLOW_WARP, flow_warp)                                                                       \
    DO(FLOW_COSTS, flow_costs)                                                                     \
    DO(FLOW_PATHS, flow_paths)                                                                     \
    DO(FLOW_CHOOSE, flow_choose)                                                                   \
    DO(FLOW_MATCH, flow_match)                                                                     \
    DO(FLOW_SMOOTH, flow_smooth)                                                                   \
    DO(FLOW_ROW, flow_row)                                                                         \
    DO(FLOW_ISLANDS, flow_islands)                                                                 \
    DO(FLOW_RELAX, flow_relax)                                                                     \
    DO(FLOW_ACTIVITY, flow_activity)                                                               \
    DO(FLOW_FOLLOW, flow_follow)

#define STAGE_NUMBER(stage, name) stage,
enum { EACH_FLOW_STAGE(STAGE_NUMBER) FLOW_STAGES };

enum {
    FLOW_STRIPS,
    FLOW_CORNERS,
    FLOW_FRAMES,
    FLOW_CAMERAS,
    FLOW_LUMA,
    FLOW_DETAILS,
    FLOW_VOLUME,
    FLOW_MATCHES,
    FLOW_NODES, /* several fields, each with the nodes of all strips at all levels */
    FLOW_ACTIVITIES,
    FLOW_BUFFERS,
};

typedef struct FlowArgs {
    SourceLayout source;
    i32 stage, level;
    i32 strip_count, camera_count;
    i32 most_items; /* The stage has no more than this to do in any strip. */
    i32 luma_shift; /* from the 16-bit scale to a strip's 10 bits */
    /* Where two sets of details start. The other is the last frame's, or a still's warped one. */
    i32 details, other_details;
    /* Where each field starts in FLOW_NODES. A stage reads `from` and writes `to`. The last frame's
     * result is `last`, or that is NO_INDEX. */
    i32 from, to, last;
    /* A search varies the flow along `axis`. The other component is within `slack` pixels of that
     * in `from` at `from_level`, or of 0 if `from` is NO_INDEX. */
    i32 axis, slack, from_level;
    i32 first_searched; /* the first node of the level that is searched */
    i32 is_warped;      /* The details have been warped by `from`, so a match finds what is left. */
    i32 is_searched;    /* The candidates come from the search, and count only if a match confirms
                           them. */
    i32 step;           /* Smoothing mixes nodes that are this far apart. */
    i32 has_matches;    /* It also pulls each node towards its match. */
} FlowArgs;

#endif
