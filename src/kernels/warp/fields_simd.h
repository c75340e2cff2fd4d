/* Interpolating a tile's fields from its lattice. A tile is taken in columns that are one vector
 * wide, and each column in cells of the lattice. */
#ifndef WEFT_KERNELS_WARP_FIELDS_SIMD_H
#define WEFT_KERNELS_WARP_FIELDS_SIMD_H

#include "kernels/warp/tile_simd.h"

/* The fields along each row of the lattice, for one column. */
typedef struct Column {
    Fields rows[CORRECTION_SIDE];
} Column;

/* Gives each lane the one of four points that `cells` names. */
INLINE vf32 spread_points(const float *points, vi32 cells, i32 shift) {
    if (LANES32 << shift <= CORRECTION_SPACING)
        return floats_of(*points);
#if VECTOR_BYTES == 64
    return _mm512_permutevar_ps(_mm512_broadcast_f32x4(_mm_loadu_ps(points)), (__m512i)cells);
#elif VECTOR_BYTES == 32
    return _mm256_permutevar_ps(_mm256_broadcast_ps((const __m128 *)points), (__m256i)cells);
#else
    (void)cells;
    __builtin_unreachable();
#endif
}

/* `lanes` says which sample, counted from `left`, each lane holds. */
INLINE void find_column(const Corrections *corrections, i32 left, vi32 lanes, i32 shift,
                        i32 first_field, i32 end_field, Column *column) {
    const vi32 halves = (2 * (lanes + left) + 1) << shift;
    const i32 first = (left << shift) / CORRECTION_SPACING;
    const vi32 cells = halves / (2 * CORRECTION_SPACING) - first;
    const vf32 phases = to_floats(halves % (2 * CORRECTION_SPACING)) * (0.5f / CORRECTION_SPACING);
    for (i32 field = first_field; field < end_field; field++)
        for (i32 row = 0; row < CORRECTION_SIDE; row++) {
            const float *points = corrections->fields[field] + row * CORRECTION_SIDE + first;
            const vf32 start = spread_points(points, cells, shift);
            column->rows[row].of[field] =
                start + (spread_points(points + 1, cells, shift) - start) * phases;
        }
}

/* The fields of one cell of a column: at its top, and how they change down to its bottom. */
typedef struct Cell {
    const Fields *top;
    Fields change;
    i32 first_field, end_field;
} Cell;

#define EACH_FIELD                                                                                 \
    _Pragma("GCC unroll 16") for (i32 field = cell.first_field; field < cell.end_field; field++)

INLINE Cell cell_at(const Column *column, i32 down, i32 first_field, i32 end_field) {
    Cell cell = {.top = &column->rows[down], .first_field = first_field, .end_field = end_field};
    EACH_FIELD cell.change.of[field] = cell.top[1].of[field] - cell.top->of[field];
    return cell;
}

/* The fields that the caller does not read cost nothing. Those that the cell lacks are -0, since a
 * compiler leaves out the addition of that. */
INLINE Fields fields_at(const Cell cell, i32 row, i32 shift) {
    static const float phases[2][CORRECTION_SPACING] = {
        {0.0625f, 0.1875f, 0.3125f, 0.4375f, 0.5625f, 0.6875f, 0.8125f, 0.9375f},
        {0.125f, 0.375f, 0.625f, 0.875f}};
    Fields fields;
    FULL_UNROLL
    for (i32 field = 0; field < FIELDS; field++)
        fields.of[field] = -floats_of(0);
    EACH_FIELD fields.of[field] = cell.top->of[field] + cell.change.of[field] * phases[shift][row];
    return fields;
}

/* The shoulder's greatest height in the tile. */
INLINE float find_shoulder(const Corrections *corrections) {
    i32 most = 0;
    for (i32 point = 0; point < POINT_BATCH; point++)
        most = imax(most, (i32)corrections->fields[FIELD_SHOULDER][point]);
    return (float)most;
}

#endif
