/* Reading the field of bends: the definition, shared by every device. */
#ifndef WEFT_KERNELS_TILES_BEND_FIELD_H
#define WEFT_KERNELS_TILES_BEND_FIELD_H

#include "kernels/bands/pyramid.h"
#include "kernels/tiles/detail.h"

/* No bend is longer than this many pixels along an axis. */
#define MOST_BEND 8192.0f

/* A camera's bend at grid coordinates, which may be up to one turn out of range. */
INLINE Bend bend_at(const BendGeometry geometry, GLOBAL const Bend *field, i32 camera, float x,
                    float y) {
    const Roi roi = ((GLOBAL const Roi *)field)[camera];
    const Level level = geometry.level;
    const float width = (float)level.width;
    Bend bend = {0, 0};
    if (!roi.box.height)
        return bend;
    x = real_clamp(x * geometry.scale - 0.5f, -width, 2 * width - 2);
    y = real_clamp(y * geometry.scale - 0.5f, -1, (float)level.height);
    const i32 left = real_floor(x), top = real_floor(y);
    const float across = x - (float)left, down = y - (float)top;
    FULL_UNROLL
    for (i32 tap = 0; tap < 4; tap++) {
        const Bend cell = field[roi.first + nearest_row(roi.box, top + tap / 2) * roi.box.width +
                                nearest_column(level, roi.box, left + tap % 2)];
        const float weight = (tap % 2 ? across : 1 - across) * (tap / 2 ? down : 1 - down);
        bend.x += weight * cell.x;
        bend.y += weight * cell.y;
    }
    return bend;
}

#endif
