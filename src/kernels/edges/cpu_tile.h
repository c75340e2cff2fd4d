/* The size of a CPU tile, and the row buffers that it keeps while it slides down. */
#ifndef WEFT_KERNELS_EDGES_CPU_TILE_H
#define WEFT_KERNELS_EDGES_CPU_TILE_H

#include "kernels/edges/args.h"

/* A row has room for the halo and for a last vector that overshoots. */
enum { TILE_COLUMNS = 4096, TILE_PITCH = TILE_COLUMNS + 192 };

typedef struct TileRows {
    u8 gray[TILE_PITCH];
    u16 across[BLUR_TAPS][TILE_PITCH]; /* A ring buffer of grey rows, blurred along x. */
    u8 smooth[3][TILE_PITCH];          /* A ring buffer of the Sobel filter's input. */
} TileRows;

INLINE i32 tiles_across(const EdgesArgs *args) {
    return (args->width + TILE_COLUMNS - 1) / TILE_COLUMNS;
}

/* Tiles should be tall, since each recomputes eight rows of its neighbours, but there must be
 * enough of them for many threads. */
INLINE i32 tile_height(const EdgesArgs *args) {
    return iclamp(args->height / 16, 32, 128);
}

#endif
