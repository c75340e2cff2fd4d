/* Applying a camera's colour gain and low-frequency correction to a tile, in place. */
#include "kernels/warp/fields_simd.h"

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

INLINE void correct_pixels(const CameraColor *camera, const SourceLayout layout, const Cell *cell,
                           float knee, i32 first, TileValues *values) {
    for (i32 row = 0; row < CORRECTION_SPACING; row++) {
        const Fields fields = fields_at(*cell, row, 0);
        vi32 samples[3] = {0};
        for (i32 component = 0; component < layout.components; component++)
            samples[component] = load_i32(values->components[component] + first + row * TILE);
        correct_pixel(camera, layout, &fields, knee, samples);
        for (i32 component = 0; component < layout.components; component++)
            vstore(values->components[component] + first + row * TILE, samples[component]);
    }
}

/* The groups from the chroma sample (x, y) on. */
INLINE YuvGroup load_groups(const TileValues *values, i32 shift_y, i32 x, i32 y) {
    YuvGroup group;
    for (i32 row = 0; row <= shift_y; row++) {
        const i32 *lumas = values->components[0] + ((y << shift_y) + row) * TILE + 2 * x;
        const vi32 first = load_i32(lumas), second = load_i32(lumas + LANES32);
        group.lumas[2 * row] = SHUFFLE(first, second, EVEN);
        group.lumas[2 * row + 1] = SHUFFLE(first, second, ODD);
    }
    EACH_CHROMA {
        const vi32 chroma = load_i32(values->components[1 + side] + y * TILE / 2 + x);
        group.chroma[side] = SHUFFLE(chroma, chroma, PARTED);
    }
    return group;
}

INLINE void store_groups(const YuvGroup *group, i32 shift_y, i32 x, i32 y, TileValues *values) {
    for (i32 row = 0; row <= shift_y; row++) {
        i32 *lumas = values->components[0] + ((y << shift_y) + row) * TILE + 2 * x;
        const vi32 even = group->lumas[2 * row], odd = group->lumas[2 * row + 1];
        vstore(lumas, SHUFFLE(even, odd, FIRST_HALF));
        vstore(lumas + LANES32, SHUFFLE(even, odd, SECOND_HALF));
    }
    EACH_CHROMA vstore(values->components[1 + side] + y * TILE / 2 + x,
                       SHUFFLE(group->chroma[side], group->chroma[side], JOINED));
}

INLINE void correct_groups(const CameraColor *camera, const SourceLayout layout, const Cell *cell,
                           float knee, i32 left, i32 top, TileValues *values) {
    const i32 shift = layout.shift_y, rows = CORRECTION_SPACING >> shift;
    YuvWork work[CORRECTION_SPACING];
    for (i32 row = 0; row < rows; row++) {
        const YuvGroup group = load_groups(values, shift, left, top + row);
        read_yuv(camera, layout, 2 << shift, &group, &work[row]);
    }
    for (i32 row = 0; row < rows && camera->has_casts; row++) {
        const Fields fields = fields_at(*cell, row, shift);
        cast_yuv(camera, &fields, &work[row]);
    }
    for (i32 row = 0; row < rows; row++) {
        const Fields fields = fields_at(*cell, row, shift);
        gain_yuv(camera, &fields, &work[row]);
    }
    for (i32 row = 0; row < rows; row++) {
        const Fields fields = fields_at(*cell, row, shift);
        YuvGroup group;
        finish_yuv(camera, 2 << shift, &fields, knee, &work[row], &group);
        store_groups(&group, shift, left, top + row, values);
    }
}

/* This gives the same as the full correction does for a plain camera. */
INLINE void add_bands(const SourceLayout layout, const Cell *cell, i32 left, i32 top,
                      TileValues *values) {
    for (i32 row = 0; row < CORRECTION_SPACING >> layout.shift_y; row++) {
        const Fields fields = fields_at(*cell, row, layout.shift_y);
        for (i32 component = 0; component < layout.components; component++) {
            const vi32 band = round_band(fields.of[FIELD_BANDS + component]);
            if (component || !layout.shift_x) {
                i32 *at =
                    values->components[component] + (top + row) * (TILE >> layout.shift_x) + left;
                vstore(at, load_i32(at) + (layout.shift_x ? SHUFFLE(band, band, JOINED) : band));
                continue;
            }
            for (i32 part = 0; part < 2 << layout.shift_y; part++) {
                i32 *at = values->components[0] +
                          (((top + row) << layout.shift_y) + part / 2) * TILE + 2 * left +
                          part % 2 * LANES32;
                vstore(at, load_i32(at) + (part % 2 ? SHUFFLE(band, band, SECOND_HALF)
                                                    : SHUFFLE(band, band, FIRST_HALF)));
            }
        }
    }
}

INLINE void correct_columns(const CameraColor *restrict camera, const SourceLayout layout,
                            const Corrections *corrections, bool is_plain, float knee,
                            TileValues *restrict values) {
    const i32 rows = CORRECTION_SPACING >> layout.shift_y;
    for (i32 left = 0; left < TILE >> layout.shift_x; left += LANES32) {
        Column column;
        find_column(corrections, left,
                    layout.shift_x ? (vi32){EACH_LANE(PARTED)} : (vi32)lane_numbers(),
                    layout.shift_x, 0, is_plain ? FIELD_GAIN : FIELDS, &column);
        for (i32 down = 0; down < CORRECTION_SIDE - 1; down++) {
            const Cell cell = cell_at(&column, down, 0, is_plain ? FIELD_GAIN : FIELDS);
            if (is_plain)
                add_bands(layout, &cell, left, down * rows, values);
            else if (layout.shift_x)
                correct_groups(camera, layout, &cell, knee, left, down * rows, values);
            else
                correct_pixels(camera, layout, &cell, knee, down * rows * TILE + left, values);
        }
    }
}

INLINE void correct_as(const SourceLayout layout, const CameraColor *camera,
                       const Corrections *corrections, TileValues *values) {
    if (camera->is_plain)
        correct_columns(camera, layout, corrections, true, 0, values);
    else
        correct_columns(camera, layout, corrections, false,
                        shoulder_knee(camera, find_shoulder(corrections)), values);
}

void correct_tile(const SourceLayout *layout, const CameraColor *camera,
                  const Corrections *corrections, TileValues *values) {
#define CORRECT_AS(components, bits, shift_x, shift_y)                                             \
    correct_as((SourceLayout){components, bits, shift_x, shift_y, {0, 0}}, camera, corrections,    \
               values)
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
