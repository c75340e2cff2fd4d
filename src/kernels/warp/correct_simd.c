/* Applying a camera's colour gain and low-frequency correction to a tile, in place. A tile is taken
 * in columns that are one vector wide, and each column in cells of the lattice. */
#include "kernels/warp/tile_simd.h"

#if VECTOR_BYTES == 16
#define EACH_LANE(pick, from) pick(from), pick((from) + 1), pick((from) + 2), pick((from) + 3)
#else
#define FOUR_LANES(pick, from) pick(from), pick((from) + 1), pick((from) + 2), pick((from) + 3)
#define EIGHT_LANES(pick, from) FOUR_LANES(pick, from), FOUR_LANES(pick, (from) + 4)
#if VECTOR_BYTES == 32
#define EACH_LANE EIGHT_LANES
#else
#define EACH_LANE(pick, from) EIGHT_LANES(pick, from), EIGHT_LANES(pick, (from) + 8)
#endif
#endif
#define EVEN(lane) (2 * (lane))
#define ODD(lane) (2 * (lane) + 1)
#define HALVED(lane) ((lane) / 2)

/* The sums of neighbouring lanes of two vectors, in order. */
INLINE vi32 add_pairs(vi32 first, vi32 second) {
#if VECTOR_BYTES == 32
    /* The compiler would use four permutations across the halves, and those are slow. */
    return (vi32)_mm256_permute4x64_epi64(_mm256_hadd_epi32((__m256i)first, (__m256i)second), 0xd8);
#else
    return __builtin_shufflevector(first, second, EACH_LANE(EVEN, 0)) +
           __builtin_shufflevector(first, second, EACH_LANE(ODD, 0));
#endif
}

/* Where a column's lanes lie in the lattice. */
typedef struct Column {
    const Corrections *corrections;
    i32 first;   /* the cell of its first lane */
    vi32 cells;  /* each lane's cell, counted from that */
    vf32 phases; /* how far each lane lies into its cell */
} Column;

INLINE Column column_at(const Corrections *corrections, i32 left, i32 shift) {
    const vi32 halves = (2 * (lane_numbers() + left) + 1) << shift;
    const i32 first = (left << shift) / CORRECTION_SPACING;
    return (Column){corrections, first, halves / (2 * CORRECTION_SPACING) - first,
                    to_floats(halves & (2 * CORRECTION_SPACING - 1)) * (0.5f / CORRECTION_SPACING)};
}

/* Gives each lane the lattice point that starts its cell. */
INLINE vf32 spread_points(const Column *column, const float *points, i32 shift) {
    if (LANES32 << shift <= CORRECTION_SPACING)
        return floats_of(*points);
#if VECTOR_BYTES == 64
    return _mm512_permutexvar_ps((__m512i)column->cells,
                                 _mm512_broadcast_f32x4(_mm_loadu_ps(points)));
#elif VECTOR_BYTES == 32
    return _mm256_permutevar_ps(_mm256_broadcast_ps((const __m128 *)points),
                                (__m256i)column->cells);
#else
    (void)column;
    __builtin_unreachable();
#endif
}

/* The fields along one row of the lattice. Those that a caller never reads cost nothing. */
INLINE Fields fields_along(const Column *column, i32 row, i32 shift) {
    Fields fields;
#pragma GCC unroll 16
    for (i32 field = 0; field < FIELDS; field++) {
        const float *points =
            column->corrections->fields[field] + row * CORRECTION_SIDE + column->first;
        const vf32 start = spread_points(column, points, shift);
        fields.of[field] =
            start + (spread_points(column, points + 1, shift) - start) * column->phases;
    }
    return fields;
}

/* The fields of one cell of a column: at its top, and how they change down to its bottom. */
typedef struct Cell {
    Fields top, change;
} Cell;

INLINE Cell cell_at(const Column *column, i32 row, i32 shift) {
    Cell cell = {fields_along(column, row, shift), fields_along(column, row + 1, shift)};
#pragma GCC unroll 16
    for (i32 field = 0; field < FIELDS; field++)
        cell.change.of[field] -= cell.top.of[field];
    return cell;
}

INLINE Fields fields_at(const Cell *cell, i32 row, i32 shift) {
    static const float phases[2][CORRECTION_SPACING] = {
        {1 / 16.f, 3 / 16.f, 5 / 16.f, 7 / 16.f, 9 / 16.f, 11 / 16.f, 13 / 16.f, 15 / 16.f},
        {1 / 8.f, 3 / 8.f, 5 / 8.f, 7 / 8.f}};
    Fields fields;
#pragma GCC unroll 16
    for (i32 field = 0; field < FIELDS; field++)
        fields.of[field] = cell->top.of[field] + cell->change.of[field] * phases[shift][row];
    return fields;
}

INLINE void correct_whole_pixels(const CameraColor *restrict camera, const Corrections *corrections,
                                 float knee, i32 components, TileValues *restrict values) {
    for (i32 left = 0; left < TILE; left += LANES32) {
        const Column column = column_at(corrections, left, 0);
        for (i32 down = 0; down < CORRECTION_SIDE - 1; down++) {
            const Cell cell = cell_at(&column, down, 0);
            for (i32 row = 0; row < CORRECTION_SPACING; row++) {
                const i32 at = (down * CORRECTION_SPACING + row) * TILE + left;
                const Fields fields = fields_at(&cell, row, 0);
                vi32 samples[3] = {0};
                for (i32 component = 0; component < components; component++)
                    samples[component] = load_i32(values->components[component] + at);
                correct_pixel(camera, components, &fields, knee, samples);
                for (i32 component = 0; component < components; component++)
                    vstore(values->components[component] + at, samples[component]);
            }
        }
    }
}

/* A ChromaPart for each row of chroma and each column of luma. */
typedef struct ChromaParts {
    _Alignas(64) float offsets[TILE_PIXELS], casts[TILE_PIXELS], peaks[TILE_PIXELS];
} ChromaParts;

INLINE void store_doubled(float *to, vf32 values) {
    vstore(to, __builtin_shufflevector(values, values, EACH_LANE(HALVED, 0)));
    vstore(to + LANES32, __builtin_shufflevector(values, values, EACH_LANE(HALVED, LANES32)));
}

INLINE void correct_chroma(const CameraColor *restrict camera, const Cell *cell, float knee,
                           i32 shift_y, i32 left, i32 down, TileValues *restrict values,
                           ChromaParts *restrict parts) {
    const i32 rows = CORRECTION_SPACING >> shift_y;
    for (i32 row = 0; row < rows; row++) {
        const i32 y = down * rows + row, at = y * TILE / 2 + left;
        const i32 *upper = values->components[0] + (y << shift_y) * TILE + 2 * left;
        const i32 *lower = upper + shift_y * TILE;
        const vi32 sum = add_pairs(load_i32(upper) + load_i32(lower),
                                   load_i32(upper + LANES32) + load_i32(lower + LANES32));
        const Fields fields = fields_at(cell, row, shift_y);
        Gained color;
        const ChromaPart part = gain_chroma(
            camera, &fields, to_floats(sum >> 2), to_floats(load_i32(values->components[1] + at)),
            to_floats(load_i32(values->components[2] + at)), &color);
        store_doubled(parts->offsets + 2 * at, part.offset);
        store_doubled(parts->casts + 2 * at, part.cast);
        store_doubled(parts->peaks + 2 * at, part.peak);
        finish_color(camera, &fields, VALUES_CHROMA, knee, &color);
        EACH_VALUE(VALUES_CHROMA)
        vstore(values->components[value] + at, to_component(camera, value, color.values[value]));
    }
}

INLINE void correct_luma(const CameraColor *restrict camera, const Cell *cell, float knee,
                         i32 shift_y, i32 left, i32 down, const ChromaParts *restrict parts,
                         i32 *restrict luma) {
    for (i32 row = 0; row < CORRECTION_SPACING; row++) {
        const i32 y = down * CORRECTION_SPACING + row, at = (y >> shift_y) * TILE + left;
        const ChromaPart part = {(vf32)vload(parts->offsets + at), (vf32)vload(parts->casts + at),
                                 (vf32)vload(parts->peaks + at)};
        const Fields fields = fields_at(cell, row, 0);
        Gained color;
        gain_luma(camera, &fields, to_floats(load_i32(luma + y * TILE + left)), part, &color);
        finish_color(camera, &fields, VALUES_LUMA, knee, &color);
        vstore(luma + y * TILE + left, to_component(camera, 0, color.values[0]));
    }
}

INLINE void correct_subsampled(const CameraColor *camera, const Corrections *corrections,
                               float knee, i32 shift_y, TileValues *values) {
    ChromaParts parts;
    for (i32 left = 0; left < TILE / 2; left += LANES32) {
        const Column column = column_at(corrections, left, 1);
        for (i32 down = 0; down < CORRECTION_SIDE - 1; down++) {
            const Cell cell = cell_at(&column, down, 1);
            correct_chroma(camera, &cell, knee, shift_y, left, down, values, &parts);
        }
    }
    for (i32 left = 0; left < TILE; left += LANES32) {
        const Column column = column_at(corrections, left, 0);
        for (i32 down = 0; down < CORRECTION_SIDE - 1; down++) {
            const Cell cell = cell_at(&column, down, 0);
            correct_luma(camera, &cell, knee, shift_y, left, down, &parts, values->components[0]);
        }
    }
}

void correct_tile(const SourceLayout *layout, const CameraColor *camera,
                  const Corrections *corrections, TileValues *values) {
    i32 shoulder = 0;
    for (i32 point = 0; point < POINT_BATCH; point++)
        shoulder =
            imax(shoulder,
                 point < CORRECTION_POINTS ? (i32)corrections->fields[FIELD_SHOULDER][point] : 0);
    const float knee = shoulder_knee(camera, (float)shoulder);
    if (layout->shift_y)
        correct_subsampled(camera, corrections, knee, 1, values);
    else if (layout->shift_x)
        correct_subsampled(camera, corrections, knee, 0, values);
    else if (layout->components == 3)
        correct_whole_pixels(camera, corrections, knee, 3, values);
    else
        correct_whole_pixels(camera, corrections, knee, 1, values);
}
