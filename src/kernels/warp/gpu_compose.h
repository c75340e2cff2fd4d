/* What the entry points that compose tiles on a GPU share. A thread works on blocks of 4x2 pixels,
 * and eight threads make a row of them. */
#ifndef WEFT_KERNELS_WARP_GPU_COMPOSE_H
#define WEFT_KERNELS_WARP_GPU_COMPOSE_H

#include "kernels/warp/gpu_store.h"
#include "kernels/warp/mix.h"

#define THREAD_IN_TILE (THREAD_Y * BLOCK_COLUMNS + THREAD_X)
#define BLOCK_LEFT (THREAD_X * BLOCK_WIDTH)
/* This serves where each thread has one block. Small work-groups then share a tile's rows. */
#define BLOCK_TOP (GLOBAL_Y % BLOCK_ROWS * BLOCK_HEIGHT)

#define COMPOSE_PARAMETERS                                                                         \
    BUFFER(frames), BUFFER(cameras), BUFFER(lenses), BUFFER(tiles), BUFFER(patches),               \
        BUFFER(weight_rois), BUFFER(weights), BUFFER(band_rois), BUFFER(bands), BUFFER(field),     \
        BUFFER(first), BUFFER(second), BUFFER(third), const ComposeArgs args
#define COMPOSE_INPUTS                                                                             \
    {                                                                                              \
        AT(frames), (GLOBAL const WarpCamera *)AT(cameras), (GLOBAL const Lens *)AT(lenses),       \
            (GLOBAL const Tile *)AT(tiles), (GLOBAL const Patch *)AT(patches),                     \
            (GLOBAL const Roi *)AT(weight_rois), AT(weights), (GLOBAL const Roi *)AT(band_rois),   \
            (GLOBAL const i16 *)AT(bands), (GLOBAL const Bend *)AT(field)                          \
    }
#define COMPOSE_TARGETS                                                                            \
    {                                                                                              \
        { AT(first), AT(second), AT(third) }                                                       \
    }

/* A work-group looks at every GROUPS_X-th tile, and at this many of them at a time. */
enum { TILES_A_LOOK = 16 };

/* Returns a bit for each of the tiles from `first` on that this launch takes. */
INLINE u32 look_for_tiles(const ComposeArgs *args, const ComposeInputs in, i32 first) {
    const i32 count = args->render.tile_count;
    u32 found = 0;
    UNROLL
    for (i32 turn = 0; turn < TILES_A_LOOK; turn++) {
        const i32 index = first + turn * GROUPS_X;
        found |= (u32)((index < count) & args->kinds >> in.tiles[imin(index, count - 1)].kind)
                 << turn;
    }
    return found;
}

#define EACH_TAKEN_TILE                                                                            \
    NO_UNROLL                                                                                      \
    for (i32 first = BLOCK_X; first < args->render.tile_count; first += TILES_A_LOOK * GROUPS_X)   \
        NO_UNROLL                                                                                  \
    for (u32 found = look_for_tiles(args, in, first), index = first; found;                        \
         found >>= 1, index += GROUPS_X)                                                           \
        if (found & 1)

INLINE SourceLayout layout_420(i32 bits, bool is_interleaved) {
    const i32 bytes = bits > 8 ? 2 : 1;
    const SourceLayout layout = {3, bits, 1, 1, {bytes, is_interleaved ? 2 * bytes : bytes}};
    return layout;
}

#endif
