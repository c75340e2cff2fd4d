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

/* A GPU takes single tiles in a launch of their own, since they need far fewer registers. */
enum { COMPOSE_ALL_TILES, COMPOSE_SINGLE_TILES, COMPOSE_OTHER_TILES };

enum { MIXED_TILES_A_BLOCK = 4 };

INLINE i32 mixed_block_count(i32 tile_count) {
    return (tile_count + MIXED_TILES_A_BLOCK - 1) / MIXED_TILES_A_BLOCK | 1;
}

/* The target has the sources' subsampling, and may be deeper. Alpha lies in the first plane. */
typedef struct ComposeArgs {
    RenderArgs render;
    i32 selection;
    i32 hard;   /* The camera with the largest weight takes all. */
    i32 banded; /* The low-frequency corrections are to be added. */
    i32 depth, value_shift, has_alpha;
    i32 offsets[4], steps[3], strides[3];
    i32 black[3];
} ComposeArgs;

#endif
