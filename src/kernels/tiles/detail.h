/* The level of detail: how a camera's frame is filtered where the output is coarser than it.
 *
 * The pitch is the number of source pixels from one output pixel to the next. Up to SINGLE_PITCH,
 * a pixel is one sample. Up to twice that, it is the mean of two subsamples along that axis, which
 * is what scaling down an output of twice the size would give. Beyond, a mip level halves the
 * pitch. */
#ifndef WEFT_KERNELS_TILES_DETAIL_H
#define WEFT_KERNELS_TILES_DETAIL_H

#include "kernels/tiles/lens.h"

#define SINGLE_PITCH 1.5f
/* The subsamples move apart over this much more pitch, so that no step shows between tiles. */
#define PITCH_RAMP 0.25f

INLINE i32 mip_level(GLOBAL const Lens *lens, float pitch) {
    i32 level = 0;
    while (level < lens->top_level && pitch > 2 * SINGLE_PITCH * (float)(1 << level))
        level++;
    return level;
}

INLINE float inverse_power_of_two(i32 exponent) {
    return (float)(1 << (MIP_LEVELS + 1 - exponent)) * (0.5f / (1 << MIP_LEVELS));
}

/* `pitches` are those that were measured in the frame along each axis of the tile. They count only
 * up to the pitch that the tile's pixels would have on the lens's axis: where a lens stretches its
 * picture, as a fisheye does at its rim, it adds no detail that could alias. */
INLINE Detail choose_detail(const RenderArgs *args, GLOBAL const Tile *tile,
                            GLOBAL const Lens *lens, float pitch_u, float pitch_v) {
    const float density = lens->most_pixels_per_radian;
    const float pitches[2] = {real_min(pitch_u, tile->steps[0] * density),
                              real_min(pitch_v, tile->steps[1] * density)};
    Detail detail;
    detail.level =
        mip_level(lens, real_clamp(real_max(pitches[0], pitches[1]), args->least_step * density,
                                   args->most_step * density));
    UNROLL
    for (i32 axis = 0; axis < 2; axis++) {
        const float excess = pitches[axis] * inverse_power_of_two(detail.level) - SINGLE_PITCH;
        /* An offset too small to matter is not worth twice the samples. */
        detail.offsets[axis] =
            excess > PITCH_RAMP / 8 ? 0.25f * real_min(excess * (1 / PITCH_RAMP), 1) : 0;
    }
    return detail;
}

/* A pixel has 1 << this many subsamples. */
INLINE i32 subsample_bits(const Detail detail) {
    return (detail.offsets[0] > 0) + (detail.offsets[1] > 0);
}

/* On which side of the pixel's centre a subsample lies along an axis: -1 or 1. */
INLINE i32 subsample_side(const Detail detail, i32 subsample, i32 axis) {
    return 2 * (subsample >> (axis && detail.offsets[0] > 0) & 1) - 1;
}

/* How many source pixels wide the samples are that make up one output pixel. */
INLINE float sample_size(const Detail detail) {
    return (float)(1 << detail.level) * (subsample_bits(detail) ? SINGLE_PITCH : 1);
}

#endif
