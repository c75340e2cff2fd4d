/* The SIMD path takes a tile through its stages a whole grid at a time, in the first-level cache.
 */
#ifndef WEFT_KERNELS_WARP_TILE_SIMD_H
#define WEFT_KERNELS_WARP_TILE_SIMD_H

#include "kernels/simd.h"
#include "kernels/warp/cpu.h"

/* Each component on its own grid, rows tight. */
typedef struct TileValues {
    _Alignas(64) i32 components[3][TILE_PIXELS];
} TileValues;

/* Cache lines that lie one under another. */
typedef struct LineRun {
    const u8 *next;
    i32 stride, count;
} LineRun;

/* The lines that the next tile will want, asked for a few at a time during this one. */
typedef struct Lookahead {
    LineRun runs[48];
    i32 count;
} Lookahead;

enum { LINES_AT_ONCE = 4 };

INLINE void look_ahead(Lookahead *ahead) {
    if (!ahead->count)
        return;
    LineRun *run = &ahead->runs[ahead->count - 1];
    const i64 stride = run->stride;
    for (i32 line = 0; line < LINES_AT_ONCE; line++)
        __builtin_prefetch(run->next + line * stride, 0, 3);
    if (run->count < 2 * LINES_AT_ONCE) {
        /* The last lines overlap these, so as to end with the run. */
        run->next += (run->count - LINES_AT_ONCE) * stride;
        ahead->count -= run->count == LINES_AT_ONCE;
        run->count = LINES_AT_ONCE;
    } else {
        run->next += LINES_AT_ONCE * stride;
        run->count -= LINES_AT_ONCE;
    }
}

#define warp_patch SIMD_NAME(warp_patch)
#define warp_by_windows SIMD_NAME(warp_by_windows)
#define tone_patch SIMD_NAME(tone_patch)
#define store_tile SIMD_NAME(store_tile)

void warp_patch(const ComposeArgs *args, const ComposeInputs *in, const Patch *patch,
                Lookahead *ahead, TileValues *values);

/* One or two components of bytes on one grid, from the corner of the mesh's source box. A step of 2
 * means two that alternate. */
typedef struct WindowPlanes {
    const u8 *bases[2];
    i32 *values[2];
    i64 stride;
    i32 step, count, rows;
} WindowPlanes;

/* The fastest bilinear warp. Returns false, with nothing done, where it cannot serve. */
bool warp_by_windows(const Mesh *mesh, const WindowPlanes *planes, i32 width, i32 height,
                     Lookahead *ahead);

void tone_patch(const SourceLayout *layout, const WarpCamera *camera, const Tones *tones,
                TileValues *values);

/* `totals` is nonzero where a pixel is covered; NULL if all are. */
void store_tile(const ComposeArgs *args, u8 *const planes[3], const Box *pixels,
                const TileValues *values, const i32 *totals);

INLINE vi32 load_i32(const i32 *from) {
    return (vi32)vload(from);
}

INLINE vi32 lane_numbers(void) {
    static const i32 numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return load_i32(numbers);
}

#endif
