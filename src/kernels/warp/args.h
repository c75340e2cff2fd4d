/* The panorama is cut into tiles. A patch is one camera's part in one tile.
 *
 * Colour is computed on a 16-bit scale, whatever the depth: a code value shifted to the top. */
#ifndef WEFT_KERNELS_WARP_ARGS_H
#define WEFT_KERNELS_WARP_ARGS_H

#include "kernels/common.h"

enum {
    TILE = 32,
    TILE_PIXELS = TILE * TILE,
    PHASE_BITS = 7, /* source positions are in 128ths of a sample */
    PHASES = 1 << PHASE_BITS,
    MESH_BITS = 22,  /* of a mesh coefficient's fraction */
    CUBIC_BITS = 11, /* of a cubic weight's */
    TINT_BITS = 12,  /* of a gain's or a matrix entry's */
    GAIN_STEPS = 64,
    /* Smooth fields are known on lattices of pixel corners, and are bilinear in between. */
    SHARE_SPACING = 4,
    SHARE_SIDE = TILE / SHARE_SPACING + 1,
    SHARE_POINTS = SHARE_SIDE * SHARE_SIDE,
    TONE_SPACING = 8,
    TONE_SIDE = TILE / TONE_SPACING + 1,
    TONE_POINTS = TONE_SIDE * TONE_SIDE,
    NO_INDEX = -1,
};

/* Part of a plane or of the canvas. On a canvas that wraps, x + width may pass the join. */
typedef struct Box {
    i32 x, y, width, height;
} Box;

typedef struct Tile {
    Box pixels;
    Box cells; /* holds every canvas cell that the tile's lattice touches */
    i32 first_patch, patch_count;
} Tile;

/* Where the samples of a tile's luma or chroma grid come from. With u and v counted from the
 * grid's middle, coordinate k is origin[k] + the sum of terms[k][3 * n + m] u^m v^n, modulo 2^32
 * and shifted from MESH_BITS to PHASE_BITS. */
typedef struct Mesh {
    Box source; /* holds every tap */
    i32 origin[2];
    i32 terms[2][9];
} Mesh;

typedef struct Patch {
    i32 tile, camera;
    i32 mask;   /* TILE words, a bit for each pixel that the camera has; NO_INDEX if it has all */
    i32 map;    /* in place of the meshes: all x, then all y, for each grid; or NO_INDEX */
    i32 inside; /* a word can be read at every tap without leaving the plane */
    Mesh meshes[2];
    u16 radii[TONE_POINTS + 1]; /* squared distance from the lens's centre, 0 to 65535 */
} Patch;

enum { ABSENT, PRESENT, HIDDEN };

typedef struct Shares {
    u8 points[SHARE_POINTS];
    u8 presence; /* an absent patch has no share, and fills only what the others leave */
    u8 unused[2];
} Shares;

enum { TONE_GAIN = 3 };

/* What the coarse bands add to each component, halved, and the gain. */
typedef struct Tones {
    i16 points[TONE_POINTS][4];
} Tones;

/* Colour becomes gain * (matrix * colour) + lift, where the matrix's last column is a constant. */
typedef struct WarpCamera {
    i64 components[3]; /* where each starts, from the `frames` buffer */
    i32 strides[3];
    i32 widths[2], heights[2]; /* of the luma and chroma grids */
    i32 wraps;
    i32 matrix[3][4];
    i32 lift[3];
    i16 gains[GAIN_STEPS + 2]; /* by squared radius */
} WarpCamera;

/* What all cameras' frames have in common. */
typedef struct SourceLayout {
    i32 components; /* 1 or 3 */
    i32 bits;       /* up to the top of the value: 8 in bytes, else in words */
    i32 shift_x, shift_y;
    i32 steps[2]; /* bytes from one sample to the next, in each grid */
} SourceLayout;

enum {
    COMPOSE_FRAMES,
    COMPOSE_CAMERAS,
    COMPOSE_TILES,
    COMPOSE_PATCHES,
    COMPOSE_MASKS,
    COMPOSE_MAPS,
    COMPOSE_SHARES,
    COMPOSE_TONES,
    COMPOSE_TARGET, /* the plane of each of three components */
    COMPOSE_BUFFERS = COMPOSE_TARGET + 3,
};

/* The target has the sources' subsampling and sample size. Alpha lies in the first plane. */
typedef struct ComposeArgs {
    SourceLayout source;
    i32 tile_count;
    i32 taps; /* 2 for bilinear, 4 for cubic */
    i32 hard; /* the largest share takes all */
    i32 depth, value_shift, has_alpha;
    i32 offsets[4], steps[3], strides[3];
    i32 black[3];
} ComposeArgs;

/* The mean of a square of one camera's frame, for one canvas cell. */
typedef struct Probe {
    i32 x, y;
    u32 cell;
    u16 camera, radius;
    u16 size_log2; /* at most 4, and at least the chroma shifts */
    u16 group;     /* on the first probe of a canvas cell, how many it has; else 0 */
} Probe;

enum { PROBE_FRAMES, PROBE_CAMERAS, PROBE_LIST, PROBE_COLORS, PROBE_CELLS, PROBE_BUFFERS };

/* Each probe writes four words to its cell of the colours: the three components, halved, and 256.
 * Unless `raw`, they are matched first, and the seam finder's four bytes are written too. */
typedef struct ProbeArgs {
    SourceLayout source;
    i32 count, raw, is_rgb;
} ProbeArgs;

enum { CURVE_BITS = 12, CURVE_STEPS = 1 << CURVE_BITS, LIGHT_BITS = 24, VIGNETTE_STEPS = 256 };

/* Value to light, and light to value; gains in light by squared radius, with 16 fraction bits. */
typedef struct Curves {
    u32 to_light[CURVE_STEPS + 2], to_value[CURVE_STEPS + 2];
    u32 gains[3][VIGNETTE_STEPS + 2];
} Curves;

enum { RELIGHT_SOURCE, RELIGHT_TARGET, RELIGHT_CURVES, RELIGHT_BUFFERS };

typedef struct RelightArgs {
    i32 width, height, source_stride, target_stride;
    i32 components, step, offsets[3], bits;
    i32 centre[2]; /* in quarter pixels */
    u32 squeeze;   /* a pixel's height over its width, with 16 fraction bits */
    /* (squared distance >> radius_shift) * radius_scale >> 24 is 65535 at the farthest pixel. */
    i32 radius_shift;
    u32 radius_scale;
} RelightArgs;

#endif
