/* Reading the field of bends: the definition, shared by every device. */
#ifndef WEFT_KERNELS_TILES_BEND_FIELD_H
#define WEFT_KERNELS_TILES_BEND_FIELD_H

#include "kernels/bands/pyramid.h"
#include "kernels/tiles/detail.h"

/* No bend is longer than this many pixels along an axis. */
#define MOST_BEND 8192.0f

/* The four cells of the field round a place, and their weights. */
typedef struct BendTaps {
    i32 cells[4];
    float weights[4];
} BendTaps;

INLINE BendTaps bend_taps(const BendGeometry geometry, const Roi roi, float x, float y) {
    const Level level = geometry.level;
    const float width = (float)level.width;
    x = real_clamp(x * geometry.scale - 0.5f, -width, 2 * width - 2);
    y = real_clamp(y * geometry.scale - 0.5f, -1, (float)level.height);
    const i32 left = real_floor(x), top = real_floor(y);
    const float across = x - (float)left, down = y - (float)top;
    BendTaps taps;
    FULL_UNROLL
    for (i32 tap = 0; tap < 4; tap++) {
        taps.cells[tap] = roi.first + nearest_row(roi.box, top + tap / 2) * roi.box.width +
                          nearest_column(level, roi.box, left + tap % 2);
        taps.weights[tap] = (tap % 2 ? across : 1 - across) * (tap / 2 ? down : 1 - down);
    }
    return taps;
}

/* A camera's bend at grid coordinates, which may be up to one turn out of range. */
INLINE Bend bend_at(const BendGeometry geometry, GLOBAL const Bend *field, i32 camera, float x,
                    float y) {
    const Roi roi = ((GLOBAL const Roi *)field)[camera];
    Bend bend = {0, 0};
    if (!roi.box.height)
        return bend;
    const BendTaps taps = bend_taps(geometry, roi, x, y);
    FULL_UNROLL
    for (i32 tap = 0; tap < 4; tap++) {
        const Bend cell = field[taps.cells[tap]];
        bend.x += taps.weights[tap] * cell.x;
        bend.y += taps.weights[tap] * cell.y;
    }
    return bend;
}

#ifdef VECTOR_BYTES
#include "kernels/tiles/bend_field_simd.h"
#else
/* Turns grid coordinates into the camera's bends there, in place. */
INLINE void grid_to_bends(const BendGeometry geometry, GLOBAL const Bend *field, i32 camera,
                          i32 count, Points *restrict points) {
    EACH_POINT {
        const Bend bend = bend_at(geometry, field, camera, points->x[at], points->y[at]);
        points->x[at] = bend.x;
        points->y[at] = bend.y;
    }
}
#endif

#endif
