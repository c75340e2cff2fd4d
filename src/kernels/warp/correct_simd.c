/* Applying a camera's colour gain and low-frequency correction to a tile, in place. A tile is taken
 * in columns that are one vector wide, and each column in cells of the lattice. */
#include "kernels/warp/tile_simd.h"

/* Two vectors of luma are parted into even and odd samples within each 16 bytes, which is cheap. So
 * the lanes that belong to a vector of chroma come in the order PARTED, which JOINED undoes. */
#if VECTOR_BYTES == 16
#define EACH_LANE(pick) pick(0), pick(1), pick(2), pick(3)
#else
#define FOUR_LANES(pick, from) pick(from), pick((from) + 1), pick((from) + 2), pick((from) + 3)
#define EIGHT_LANES(pick, from) FOUR_LANES(pick, from), FOUR_LANES(pick, (from) + 4)
#if VECTOR_BYTES == 32
#define EACH_LANE(pick) EIGHT_LANES(pick, 0)
#else
#define EACH_LANE(pick) EIGHT_LANES(pick, 0), EIGHT_LANES(pick, 8)
#endif
#endif
#define PARTED(lane) ((lane) / 4 * 2 + (lane) % 2 + (lane) % 4 / 2 * (LANES32 / 2))
#define JOINED(lane) ((lane) % (LANES32 / 2) / 2 * 4 + (lane) % 2 + (lane) / (LANES32 / 2) * 2)
#define EVEN(lane) (2 * PARTED(lane))
#define ODD(lane) (2 * PARTED(lane) + 1)
#define FIRST_HALF(lane) (JOINED((lane) / 2) + (lane) % 2 * LANES32)
#define SECOND_HALF(lane) FIRST_HALF((lane) + LANES32)
#define SHUFFLE(first, second, pick)                                                               \
    (vi32) __builtin_shufflevector((vf32)(first), (vf32)(second), EACH_LANE(pick))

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

INLINE void find_column(const Corrections *corrections, i32 left, i32 shift, Column *column) {
    const vi32 lanes = shift ? (vi32){EACH_LANE(PARTED)} : lane_numbers();
    const vi32 halves = (2 * (lanes + left) + 1) << shift;
    const i32 first = (left << shift) / CORRECTION_SPACING;
    const vi32 cells = halves / (2 * CORRECTION_SPACING) - first;
    const vf32 phases = to_floats(halves % (2 * CORRECTION_SPACING)) * (0.5f / CORRECTION_SPACING);
    for (i32 field = 0; field < FIELDS; field++)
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
} Cell;

#define EACH_FIELD _Pragma("GCC unroll 16") for (i32 field = 0; field < FIELDS; field++)

INLINE Cell cell_at(const Column *column, i32 down) {
    Cell cell = {.top = &column->rows[down]};
    EACH_FIELD cell.change.of[field] = cell.top[1].of[field] - cell.top->of[field];
    return cell;
}

INLINE Fields fields_at(const Cell *cell, i32 row, i32 shift) {
    static const float phases[2][CORRECTION_SPACING] = {
        {0.0625f, 0.1875f, 0.3125f, 0.4375f, 0.5625f, 0.6875f, 0.8125f, 0.9375f},
        {0.125f, 0.375f, 0.625f, 0.875f}};
    Fields fields;
    EACH_FIELD fields.of[field] =
        cell->top->of[field] + cell->change.of[field] * phases[shift][row];
    return fields;
}

INLINE void correct_pixels(const CameraColor *camera, const SourceLayout layout,
                           const Fields *fields, float knee, i32 at, TileValues *values) {
    vi32 samples[3] = {0};
    for (i32 component = 0; component < layout.components; component++)
        samples[component] = load_i32(values->components[component] + at);
    correct_pixel(camera, layout, fields, knee, samples);
    for (i32 component = 0; component < layout.components; component++)
        vstore(values->components[component] + at, samples[component]);
}

INLINE void correct_groups(const CameraColor *camera, const SourceLayout layout,
                           const Fields *fields, float knee, i32 left, i32 y, TileValues *values) {
    i32 *lumas = values->components[0] + (y << layout.shift_y) * TILE + 2 * left;
    const i32 at = y * TILE / 2 + left;
    YuvGroup group;
    for (i32 row = 0; row <= layout.shift_y; row++) {
        const vi32 first = load_i32(lumas + row * TILE),
                   second = load_i32(lumas + row * TILE + LANES32);
        group.lumas[2 * row] = SHUFFLE(first, second, EVEN);
        group.lumas[2 * row + 1] = SHUFFLE(first, second, ODD);
    }
    EACH_CHROMA {
        const vi32 chroma = load_i32(values->components[1 + side] + at);
        group.chroma[side] = SHUFFLE(chroma, chroma, PARTED);
    }
    correct_yuv(camera, layout, 2 << layout.shift_y, fields, knee, &group);
    for (i32 row = 0; row <= layout.shift_y; row++) {
        const vi32 even = group.lumas[2 * row], odd = group.lumas[2 * row + 1];
        vstore(lumas + row * TILE, SHUFFLE(even, odd, FIRST_HALF));
        vstore(lumas + row * TILE + LANES32, SHUFFLE(even, odd, SECOND_HALF));
    }
    EACH_CHROMA vstore(values->components[1 + side] + at,
                       SHUFFLE(group.chroma[side], group.chroma[side], JOINED));
}

INLINE void correct_columns(const CameraColor *restrict camera, const SourceLayout layout,
                            const Corrections *corrections, float shoulder,
                            TileValues *restrict values) {
    const float knee = shoulder_knee(camera, shoulder);
    const i32 rows = CORRECTION_SPACING >> layout.shift_y;
    for (i32 left = 0; left < TILE >> layout.shift_x; left += LANES32) {
        Column column;
        find_column(corrections, left, layout.shift_x, &column);
        for (i32 down = 0; down < CORRECTION_SIDE - 1; down++) {
            const Cell cell = cell_at(&column, down);
            NO_UNROLL
            for (i32 row = 0; row < rows; row++) {
                const Fields fields = fields_at(&cell, row, layout.shift_y);
                const i32 y = down * rows + row;
                if (layout.shift_x)
                    correct_groups(camera, layout, &fields, knee, left, y, values);
                else
                    correct_pixels(camera, layout, &fields, knee, y * TILE + left, values);
            }
        }
    }
}

/* The shoulder's greatest height in the tile. */
static float find_shoulder(const Corrections *corrections) {
    i32 most = 0;
    for (i32 point = 0; point < POINT_BATCH; point++)
        most = imax(most, (i32)corrections->fields[FIELD_SHOULDER][point]);
    return (float)most;
}

void correct_tile(const SourceLayout *layout, const CameraColor *camera,
                  const Corrections *corrections, TileValues *values) {
    const float shoulder = find_shoulder(corrections);
#define CORRECT_AS(components, bits, shift_x, shift_y)                                             \
    correct_columns(camera, (SourceLayout){components, bits, shift_x, shift_y, {0, 0}},            \
                    corrections, shoulder, values)
    if (layout->shift_y && layout->bits != 10)
        CORRECT_AS(3, 8, 1, 1);
    else if (layout->shift_y)
        CORRECT_AS(3, 10, 1, 1);
    else if (layout->shift_x)
        CORRECT_AS(3, layout->bits, 1, 0);
    else if (layout->components == 3)
        CORRECT_AS(3, layout->bits, 0, 0);
    else
        CORRECT_AS(1, 8, 0, 0);
}
