/* Parallax moves a thing along its epipolar line, and the search follows that line. Without the
 * cameras' positions, it is taken to run straight across the strip. */
#ifndef WEFT_KERNELS_FLOW_EPIPOLAR_H
#define WEFT_KERNELS_FLOW_EPIPOLAR_H

#include "kernels/flow/nodes.h"

/* A step along the line is one pixel along one axis of the strip, and `slope` along the other. It
 * is the way in which nearer things move. */
typedef struct Epipolar {
    i32 runs_along_x, sign;
    float slope;
} Epipolar;

/* A disparity in a strip's x and y, or else as steps beside and along an epipolar line. */
typedef struct Disparity {
    i32 x, y;
} Disparity;

/* `spacing` is the number of the strip's pixels from one node to the next. */
INLINE Epipolar epipolar_at(const Strip *strip, i32 spacing, i32 column, i32 row) {
    Epipolar line = {false, 1, 0};
    if (!strip->has_epipole)
        return line;
    const float *pole = strip->epipole;
    const RealSinCos longitude =
        real_sincos(strip->corner[0] + ((float)column + 0.5f) * (float)spacing * strip->pitch[0]);
    const RealSinCos latitude =
        real_sincos(strip->corner[1] + ((float)row + 0.5f) * (float)spacing * strip->pitch[1]);
    const float outward = pole[0] * longitude.cosine + pole[1] * longitude.sine;
    const float x = (pole[1] * longitude.cosine - pole[0] * longitude.sine) * strip->pitch[1];
    const float y =
        (pole[2] * latitude.cosine - outward * latitude.sine) * latitude.cosine * strip->pitch[0];
    line.runs_along_x = real_abs(x) > real_abs(y);
    line.sign = (line.runs_along_x ? x : y) < 0 ? -1 : 1;
    line.slope = (line.runs_along_x ? y : x) * real_inverse(real_max(real_abs(x), real_abs(y)));
    return line;
}

INLINE Disparity from_epipolar(const Epipolar line, i32 beside, i32 along) {
    const i32 major = line.sign * along, minor = beside + real_round(line.slope * (float)along);
    const Disparity result = {line.runs_along_x ? major : minor, line.runs_along_x ? minor : major};
    return result;
}

INLINE Disparity to_epipolar(const Epipolar line, i32 x, i32 y) {
    const i32 along = line.sign * (line.runs_along_x ? x : y);
    const Disparity result = {(line.runs_along_x ? y : x) - real_round(line.slope * (float)along),
                              along};
    return result;
}

#endif
