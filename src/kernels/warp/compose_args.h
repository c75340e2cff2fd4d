/* Composing warps each tile from its cameras, corrects their colours and mixes them. */
#ifndef WEFT_KERNELS_WARP_COMPOSE_ARGS_H
#define WEFT_KERNELS_WARP_COMPOSE_ARGS_H

#include "kernels/tiles/args.h"

/* Smooth fields are taken from the grid on lattices of pixel corners, and are bilinear between. */
enum {
    WEIGHT_SPACING = 4,
    WEIGHT_SIDE = TILE / WEIGHT_SPACING + 1,
    WEIGHT_POINTS = WEIGHT_SIDE * WEIGHT_SIDE,
    CORRECTION_SPACING = 8,
    CORRECTION_SIDE = TILE / CORRECTION_SPACING + 1,
    CORRECTION_POINTS = CORRECTION_SIDE * CORRECTION_SIDE,
};

enum {
    COMPOSE_FRAMES,
    COMPOSE_CAMERAS,
    COMPOSE_LENSES,
    COMPOSE_TILES,
    COMPOSE_PATCHES,
    COMPOSE_WEIGHT_ROIS,
    COMPOSE_WEIGHTS, /* on level 0 of the pyramids */
    COMPOSE_BAND_ROIS,
    COMPOSE_BANDS, /* the low-frequency corrections, on level 1 */
    COMPOSE_FIELD,
    COMPOSE_TARGET, /* the plane of each of three components */
    COMPOSE_BUFFERS = COMPOSE_TARGET + 3,
};

/* Scalar C and a GPU work on a tile in blocks of pixels. */
enum {
    BLOCK_WIDTH = 4,
    BLOCK_HEIGHT = 2,
    BLOCK_PIXELS = BLOCK_WIDTH * BLOCK_HEIGHT,
    BLOCK_COLUMNS = TILE / BLOCK_WIDTH,
    BLOCK_ROWS = TILE / BLOCK_HEIGHT,
};

/* The formats that compose_420 takes: the name, the bits, and whether chroma is interleaved. */
#define EACH_FORMAT_420(F) F(nv12, 8, 1) F(yuv420p, 8, 0) F(p010, 16, 1) F(yuv420p10, 10, 0)

/* A single tile's work-group has this many rows of threads. */
enum { SINGLE_THREAD_ROWS = 8 };

/* The target has the sources' subsampling, and may be deeper. Alpha lies in the first plane. */
typedef struct ComposeArgs {
    RenderArgs render;
    /* A GPU takes only the tiles whose kind has a bit here, since each needs its own number of
     * registers. The CPU takes all. */
    i32 kinds;
    i32 hard;   /* The camera with the largest weight takes all. */
    i32 banded; /* The low-frequency corrections are to be added. */
    i32 depth, value_shift, has_alpha;
    i32 offsets[4], steps[3], strides[3];
    i32 black[3];
} ComposeArgs;

#endif
