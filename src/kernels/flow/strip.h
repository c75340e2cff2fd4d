/* The strips' pictures: sampling them from the frames, halving them, and keeping their detail. This
 * is the definition, shared by every device. */
#ifndef WEFT_KERNELS_FLOW_STRIP_H
#define WEFT_KERNELS_FLOW_STRIP_H

#include "kernels/flow/args.h"
#include "kernels/warp/sample.h"

enum {
    MOST_LUMA = 1023, /* A strip's luma is at least 1, and 0 where the camera sees nothing. */
    DETAIL_REACH = 3,
    DETAIL_PAD = STRIP_PAD - NODE, /* Detail is known this far beyond each side. */
    /* Detail is in eighths of an 8-bit level. Past the knee it counts for a quarter, so that one
     * strong edge does not drown the rest of its patch. */
    DETAIL_KNEE = 96,
    MOST_DETAIL = 511,
};

typedef struct FlowData {
    GLOBAL const Strip *strips;
    GLOBAL const StripCorner *corners;
    GLOBAL const u8 *frames;
    GLOBAL const WarpCamera *cameras;
    GLOBAL u16 *luma;
    GLOBAL i16 *details;
    GLOBAL DisparityCosts *volume;
    GLOBAL Match *matches;
    GLOBAL Node *nodes;
    GLOBAL Activity *activities;
} FlowData;

/* Rises smoothly from 0 at -1 to 1 at 1. */
INLINE float ramp(float value) {
    const float t = real_limit_size(value, 1);
    return 0.5f + t * (0.75f - 0.25f * t * t);
}

/* The second camera's share of the viewpoint, this many pixels from the strip's top edge. */
INLINE float share_at(const Strip *strip, float y) {
    return ramp((y - strip->ramp_middle) * strip->ramp_scale);
}

/* On a strip that wraps, this takes a column of pixels or of nodes back by up to one turn. */
INLINE i32 wrap_column(const Strip *strip, i32 columns, i32 column) {
    const i32 turn = strip->wraps ? columns : 0;
    return column + (column < 0 ? turn : column >= columns ? -turn : 0);
}

INLINE i32 corner_columns(const Strip *strip) {
    return (strip->width + 2 * STRIP_PAD) / NODE + 1;
}

INLINE i32 corner_rows(const Strip *strip) {
    return (strip->height + 2 * STRIP_PAD) / NODE + 1;
}

INLINE i32 strip_pixel(const Strip *strip, i32 side, i32 x, i32 y) {
    return strip->first_pixel + side * strip->picture_pixels + y * strip->stride + x;
}

/* A source coordinate at a pixel of a square, from those at its corners in reading order. */
INLINE i32 between_corners(const i32 corners[4], i32 pixel) {
    const i32 whole = 2 * NODE, across = 2 * (pixel % NODE) + 1, down = 2 * (pixel / NODE) + 1;
    return corners[0] + (((corners[1] - corners[0]) * across * (whole - down) +
                          (corners[2] - corners[0]) * (whole - across) * down +
                          (corners[3] - corners[0]) * across * down) >>
                         6);
}

INLINE GLOBAL const WarpCamera *strip_source(const FlowArgs *args, const FlowData data,
                                             const Strip *strip, i32 side) {
    const i32 camera = side ? strip->cameras[1] : strip->cameras[0];
    const i32 level = side ? strip->mip_levels[1] : strip->mip_levels[0];
    return &data.cameras[(1 + level) * args->camera_count + camera];
}

/* A square's first pixel. Its `row` counts on through the second camera's picture. */
INLINE GLOBAL u16 *square_luma(const FlowData data, const Strip *strip, i32 side, i32 column,
                               i32 row) {
    return data.luma + strip_pixel(strip, side, column * NODE - STRIP_PAD,
                                   (row - side * corner_rows(strip)) * NODE - STRIP_PAD);
}

/* Samples one square of one camera's picture. */
INLINE void sample_square(const FlowArgs *args, const SourceLayout layout, const FlowData data,
                          const Strip *strip, i32 column, i32 row) {
    const i32 columns = corner_columns(strip), side = row >= corner_rows(strip);
    GLOBAL const StripCorner *corner = data.corners + strip->first_corner + row * columns + column;
    const u32 seen = corner->seen;
    if (!seen)
        return;
    GLOBAL const WarpCamera *source = strip_source(args, data, strip, side);
    const i32 component = layout.components > 1 && source->color.is_rgb;
    const i32 xs[4] = {corner[0].x, corner[1].x, corner[columns].x, corner[columns + 1].x};
    const i32 ys[4] = {corner[0].y, corner[1].y, corner[columns].y, corner[columns + 1].y};
    GLOBAL u16 *luma = square_luma(data, strip, side, column, row);
    UNROLL
    for (i32 pixel = 0; pixel < NODE * NODE; pixel++)
        if (seen >> pixel & 1)
            luma[pixel / NODE * strip->stride + pixel % NODE] =
                (u16)iclamp(interpolate(layout, 2, true, data.frames, source, component,
                                        between_corners(xs, pixel), between_corners(ys, pixel)) >>
                                args->luma_shift,
                            1, MOST_LUMA);
}

/* A pixel is the mean of four of the finer level, if the camera sees them all. */
INLINE void reduce_pixel(const FlowData data, const Strip *strip, const Strip *finer, i32 side,
                         i32 x, i32 y) {
    const i32 left = 2 * wrap_column(strip, strip->width, x);
    if (imin(left, 2 * y) < -STRIP_PAD || left >= finer->width + STRIP_PAD ||
        2 * y >= finer->height + STRIP_PAD)
        return;
    GLOBAL const u16 *upper = data.luma + strip_pixel(finer, side, left, 2 * y);
    GLOBAL const u16 *lower = upper + finer->stride;
    const i32 least = imin(imin(upper[0], upper[1]), imin(lower[0], lower[1]));
    data.luma[strip_pixel(strip, side, x, y)] =
        (u16)(least ? (upper[0] + upper[1] + lower[0] + lower[1] + 2) >> 2 : 0);
}

/* A pixel's detail, from the two filters' sums round it. */
INLINE i16 detail_of_sums(GLOBAL const u16 *at, i64 stride, u16 wide, u16 narrow) {
    const i64 reach = DETAIL_REACH;
    /* The narrow filter's weights add up to 16, and the wide one's to 49. */
    const u16 mean = (u16)((u32)wide * (65536 * 16 / 49 + 1) >> 16);
    const i16 band = (i16)((i16)(narrow - mean + 4) >> 3);
    const i16 kept = (i16)iclamp(band, -DETAIL_KNEE, DETAIL_KNEE);
    const i16 detail =
        (i16)iclamp((i16)(kept + ((i16)(band - kept) >> 2)), -MOST_DETAIL, MOST_DETAIL);
    const bool is_seen = (at[-reach * stride - reach] != 0) & (at[-reach * stride + reach] != 0) &
                         (at[reach * stride - reach] != 0) & (at[reach * stride + reach] != 0) &
                         (at[0] != 0);
    return (i16)(detail & -(i16)is_seen);
}

/* A band-pass filter, which takes out both noise and the cameras' unlike exposure. The sums fit 16
 * bits. */
INLINE i16 detail_at(GLOBAL const u16 *at, i64 stride) {
    u16 wide = 0, narrow = 0;
    FULL_UNROLL
    for (i32 y = -DETAIL_REACH; y <= DETAIL_REACH; y++) {
        GLOBAL const u16 *row = at + y * stride;
        const u16 inner = (u16)(row[-1] + row[0] + row[1]);
        wide = (u16)(wide + inner + row[-3] + row[-2] + row[2] + row[3]);
        narrow = (u16)(narrow + (inner + row[0]) * imax(2 - iabs(y), 0));
    }
    return detail_of_sums(at, stride, wide, narrow);
}

#endif
