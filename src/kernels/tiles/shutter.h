/* Undoes a rolling shutter, by moving each ray to where the turning rig recorded it. */
#ifndef WEFT_KERNELS_TILES_SHUTTER_H
#define WEFT_KERNELS_TILES_SHUTTER_H

#include "kernels/tiles/view.h"

/* A cubic in a unit ray's coordinates. It needs no higher powers of z, since x^2 + y^2 + z^2 = 1.
 */
INLINE float readout_phase(const float c[SHUTTER_TERMS], float x, float y, float z) {
    return c[0] + y * (c[1] + y * (c[2] + y * c[3])) +
           x * (c[4] + y * (c[5] + y * c[6]) + x * (c[7] + y * c[8] + x * c[9])) +
           z * (c[10] + y * (c[11] + y * c[12]) + x * (c[13] + y * c[14] + x * c[15]));
}

NOINLINE void roll_rays(GLOBAL const Shutter *stored, i32 count, Points *restrict points) {
    const Shutter shutter = *stored;
    EACH_POINT {
        const float x = points->x[at], y = points->y[at], z = points->z[at];
        /* The limit holds only where no camera sees, and the cubic was not fitted. */
        const float phase = real_limit_size(readout_phase(shutter.phase, x, y, z), 2);
        const float a = phase * (shutter.linear[0] + phase * shutter.square[0]);
        const float b = phase * (shutter.linear[1] + phase * shutter.square[1]);
        const float c = phase * (shutter.linear[2] + phase * shutter.square[2]);
        set_unit_ray(points, at, x - (b * z - c * y), y - (c * x - a * z), z - (a * y - b * x));
    }
}

/* Turns a tile's pixels into the rays of the rig that show them, in place. */
INLINE void tile_pixels_to_rays(GLOBAL const Tile *tile, i32 count, Points *restrict points) {
    pixels_to_rays(&tile->view, count, points);
    if (tile->shutter.is_rolling)
        roll_rays(&tile->shutter, count, points);
}

#endif
