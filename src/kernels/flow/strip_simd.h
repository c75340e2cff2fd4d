/* Making the strips' pictures a run at a time. */
#ifndef WEFT_KERNELS_FLOW_STRIP_SIMD_H
#define WEFT_KERNELS_FLOW_STRIP_SIMD_H

#include "kernels/flow/strip.h"

enum { SQUARE_RUN = 8, SQUARE_PIXELS = NODE * NODE, DETAIL_RUN = 512 };

typedef struct SquareTaps {
    i32 offsets[SQUARE_RUN * SQUARE_PIXELS];
    /* The weights of the left and right taps, and of the upper and lower, in pairs of words. Those
     * of an unseen pixel are 0. */
    i32 across[SQUARE_RUN * SQUARE_PIXELS], down[SQUARE_RUN * SQUARE_PIXELS];
    u16 pairs[SQUARE_RUN * SQUARE_PIXELS][2]; /* the upper two taps, and the lower two */
} SquareTaps;

INLINE vi32 phase_weights(vi32 coordinate) {
    const vi32 phase = coordinate & (PHASES - 1);
    return (PHASES - phase) | phase << 16;
}

/* As between_corners. A square with a seen pixel is small, so its products do not overflow. */
INLINE vi32 between_corner_lanes(i32 first, i32 right, i32 below, i32 last, vi32 pixel) {
    const vi32 across = 2 * (pixel & (NODE - 1)) + 1, down = 2 * (pixel / NODE) + 1;
    return first +
           (((right - first) * (across * (2 * NODE - down)) +
             (below - first) * ((2 * NODE - across) * down) + (last - first) * (across * down)) >>
            6);
}

/* An unseen pixel reads the taps at the frame's corner. */
INLINE void aim_square(const StripCorner *upper, const StripCorner *lower, i32 stride, i32 first,
                       SquareTaps *taps) {
    static const i32 pixels[SQUARE_PIXELS] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    FULL_UNROLL
    for (i32 at = 0; at < SQUARE_PIXELS; at += LANES32) {
        const vi32 pixel = (vi32)vload(pixels + at), seen = (1 << pixel & (i32)upper->seen) != 0;
        const vi32 x = between_corner_lanes(upper[0].x, upper[1].x, lower[0].x, lower[1].x, pixel);
        const vi32 y = between_corner_lanes(upper[0].y, upper[1].y, lower[0].y, lower[1].y, pixel);
        vstore(taps->offsets + first + at,
               ((y & seen) >> PHASE_BITS) * stride + ((x & seen) >> PHASE_BITS));
        vstore(taps->across + first + at, phase_weights(x));
        vstore(taps->down + first + at, phase_weights(y) & seen);
    }
}

/* Samples up to SQUARE_RUN squares of a plane of bytes, whose offsets fit 32 bits. */
INLINE void sample_squares(const FlowArgs *args, const FlowData data, const Strip *strip,
                           const WarpCamera *source, i32 first, i32 row, i32 count) {
    const i32 columns = corner_columns(strip), side = row >= corner_rows(strip);
    const StripCorner *corners = data.corners + strip->first_corner + row * columns + first;
    const u8 *plane = data.frames + source->components[0];
    const i64 stride = source->strides[0];
    SquareTaps taps;
    i32 seen[SQUARE_RUN], pixels = 0;
    for (i32 at = 0; at < count; at++)
        if (corners[at].seen) {
            seen[pixels / SQUARE_PIXELS] = first + at;
            aim_square(&corners[at], &corners[at + columns], (i32)stride, pixels, &taps);
            pixels += SQUARE_PIXELS;
        }
    for (i32 square = 0; square < pixels; square += SQUARE_PIXELS) {
        FULL_UNROLL
        for (i32 at = 0; at < SQUARE_PIXELS; at++) {
            const u8 *upper = plane + taps.offsets[square + at];
            memcpy(&taps.pairs[square + at][0], upper, 2);
            memcpy(&taps.pairs[square + at][1], upper + stride, 2);
        }
    }
    for (i32 square = 0; square < pixels; square += SQUARE_PIXELS) {
        vi32 values[SQUARE_PIXELS / LANES32 + 1] = {0};
        u16 words[2 * SQUARE_PIXELS];
        FULL_UNROLL
        for (i32 at = 0; at < SQUARE_PIXELS; at += LANES32) {
            const vu16 pairs = (vu16)vload(taps.pairs[square + at]);
            const vi32 across = (vi32)vload(taps.across + square + at);
            const vi16 down = (vi16)vload(taps.down + square + at);
            const vi32 sides = dot_pairs_i16((vi16)(pairs & 255), down) |
                               dot_pairs_i16((vi16)(pairs >> 8), down) << 16;
            const vi32 sum = dot_pairs_i16((vi16)sides, (vi16)across);
            const vi32 value = (sum + 32) >> 6 >> args->luma_shift, zero = {0};
            values[at / LANES32] =
                min_i32(max_i32(value, zero + 1), zero + MOST_LUMA) & ((vi32)down != 0);
        }
        FULL_UNROLL
        for (i32 at = 0; at < SQUARE_PIXELS; at += LANES16)
            vstore(words + at, narrow_u16(values[at / LANES32], values[at / LANES32 + 1]));
        u16 *luma = square_luma(data, strip, side, seen[square / SQUARE_PIXELS], row);
        FULL_UNROLL
        for (i32 down = 0; down < NODE; down++)
            memcpy(luma + (i64)down * strip->stride, words + down * NODE, NODE * sizeof *luma);
    }
}

/* Filters up to DETAIL_RUN pixels, down the columns and then along the row. */
INLINE void find_details(const u16 *restrict luma, i64 stride, i32 count, i16 *restrict details) {
    u16 wide[DETAIL_RUN + 2 * DETAIL_REACH], narrow[DETAIL_RUN + 2 * DETAIL_REACH];
    /* The last vector overlaps the one before it. */
    for (i32 next = 0; next < count + 2 * DETAIL_REACH; next += LANES16) {
        const i32 at = imin(next, count + 2 * DETAIL_REACH - LANES16);
#define ROW(down) (vu16) vload(luma + at - DETAIL_REACH + (down)*stride)
        const vu16 inner = ROW(-1) + ROW(0) + ROW(1);
        vstore(narrow + at, inner + ROW(0));
        vstore(wide + at, inner + ROW(-3) + ROW(-2) + ROW(2) + ROW(3));
#undef ROW
    }
    for (i64 at = 0; at < count; at++) {
        const u16 *sums = wide + at, *middle = narrow + at + DETAIL_REACH;
        details[at] = detail_of_sums(
            luma + at, stride,
            (u16)(sums[0] + sums[1] + sums[2] + sums[3] + sums[4] + sums[5] + sums[6]),
            (u16)(middle[-1] + 2 * middle[0] + middle[1]));
    }
}

#endif
