/* Reading the field of bends at a batch of points. This is a part of bend_field.h. */
#ifndef WEFT_KERNELS_TILES_BEND_FIELD_SIMD_H
#define WEFT_KERNELS_TILES_BEND_FIELD_SIMD_H

typedef float BendPair __attribute__((vector_size(sizeof(Bend))));

/* The taps are found in vector code, and then each is loaded whole, which beats two gathers. The
 * points up to the next multiple of eight must have coordinates. */
NOINLINE void grid_to_bends(const BendGeometry geometry, const Bend *field, i32 camera, i32 count,
                            Points *restrict points) {
    const Roi roi = ((const Roi *)field)[camera];
    i32 cells[4][POINT_BATCH];
    float weights[4][POINT_BATCH];
    if (!roi.box.height) {
        EACH_POINT points->x[at] = points->y[at] = 0;
        return;
    }
    for (i32 at = 0; at < ((count + 7) & ~7); at++) {
        const BendTaps taps = bend_taps(geometry, roi, points->x[at], points->y[at]);
        FULL_UNROLL
        for (i32 tap = 0; tap < 4; tap++) {
            cells[tap][at] = taps.cells[tap];
            weights[tap][at] = taps.weights[tap];
        }
    }
    EACH_POINT {
        BendPair bend = {0, 0}, cell;
        FULL_UNROLL
        for (i32 tap = 0; tap < 4; tap++) {
            memcpy(&cell, &field[cells[tap][at]], sizeof cell);
            bend += weights[tap][at] * cell;
        }
        points->x[at] = bend[0];
        points->y[at] = bend[1];
    }
}

#endif
