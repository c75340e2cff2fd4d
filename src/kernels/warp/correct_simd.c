/* Applying a camera's colour gain and low-frequency correction to a tile, in place. */
#include "kernels/warp/tile_simd.h"

/* A field of the corrections, interpolated along each lattice row. */
typedef struct Field {
    _Alignas(64) i32 rows[CORRECTION_SIDE][TILE];
} Field;

/* A vector of a field as it changes from row to row of one lattice cell. */
typedef struct Ramp {
    vi32 value, step;
} Ramp;

INLINE void interpolate_rows(const Correction *corrections, i32 field, i32 shift, Field *result) {
    for (i32 left = 0; left < TILE >> shift; left += LANES32) {
        const vi32 halves = (2 * (lane_numbers() + left) + 1) << shift;
        const vi32 phase = halves & (2 * CORRECTION_SPACING - 1), cell = halves >> 4;
        const vi16 weights = (vi16)((phase << 16) + 2 * CORRECTION_SPACING - phase);
        const i32 first = (left << shift) / CORRECTION_SPACING;
        for (i32 row = 0; row < CORRECTION_SIDE; row++) {
            const Correction *points = corrections + row * CORRECTION_SIDE;
            vi32 pairs = {0};
            for (i32 at = first; at < first + imax((LANES32 << shift) / CORRECTION_SPACING, 1);
                 at++)
                pairs |= (cell == at) & (i32)((u16)points[at].fields[field] |
                                              (u32)(u16)points[at + 1].fields[field] << 16);
            vstore(&result->rows[row][left], dot_pairs_i16((vi16)pairs, weights));
        }
    }
}

INLINE Ramp begin_ramp(const Field *field, i32 row, i32 left, i32 shift) {
    const vi32 upper = load_i32(&field->rows[row][left]);
    const vi32 change = (load_i32(&field->rows[row + 1][left]) - upper) * (1 << shift);
    return (Ramp){upper * (2 * CORRECTION_SPACING) + change, change * 2};
}

INLINE vi32 next_value(Ramp *ramp) {
    const vi32 value = ramp->value;
    ramp->value += ramp->step;
    return value;
}

INLINE vi32 finish_color(vu32 mixed, vi32 gain, vi32 band, i32 lift) {
    const vu32 gained = (vu32)((vi32)mixed >> COLOR_BITS) * (vu32)(gain >> 8);
    return min_i32(((vi32)gained >> COLOR_BITS) + lift, (vi32){0} + 65535) + (band >> 7);
}

/* Corrects components that are subsampled alike. `first` is the first component at that size. */
INLINE void correct_components(const WarpCamera *camera, const Correction *corrections, i32 from,
                               i32 to, i32 shift_x, i32 shift_y, const i32 *first,
                               TileValues *values) {
    const i32 width = TILE >> shift_x, rows = CORRECTION_SPACING >> shift_y;
    u32 matrix[3][4];
    i32 lift[3];
    memcpy(matrix, camera->matrix, sizeof matrix);
    memcpy(lift, camera->lift, sizeof lift);
    Field gains, bands[3];
    interpolate_rows(corrections, CORRECTION_GAIN, shift_x, &gains);
    for (i32 component = from; component < to; component++)
        interpolate_rows(corrections, component, shift_x, &bands[component]);
    for (i32 cell = 0; cell < CORRECTION_SIDE - 1; cell++)
        for (i32 left = 0; left < width; left += LANES32) {
            Ramp gain = begin_ramp(&gains, cell, left, shift_y), band[3];
            for (i32 component = from; component < to; component++)
                band[component] = begin_ramp(&bands[component], cell, left, shift_y);
            for (i32 row = 0; row < rows; row++) {
                const i32 at = (cell * rows + row) * width + left;
                const vu32 a = (vu32)load_i32(first + at), none = {0};
                const vu32 b = to > 1 ? (vu32)load_i32(values->components[1] + at) : none;
                const vu32 c = to > 1 ? (vu32)load_i32(values->components[2] + at) : none;
                const vi32 here = next_value(&gain);
                for (i32 component = from; component < to; component++) {
                    const u32 *m = matrix[component];
                    vstore(values->components[component] + at,
                           finish_color(a * m[0] + b * m[1] + c * m[2] + m[3], here,
                                        next_value(&band[component]), lift[component]));
                }
            }
        }
}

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

/* Finds luma's mean at each chroma sample, and chroma's part in luma at each column of luma. */
INLINE void exchange_luma_and_chroma(const WarpCamera *camera, i32 shift_y,
                                     const TileValues *values, i32 *means, i32 *chroma_parts) {
    const u32 *m = (const u32 *)camera->matrix[0], blue = m[1], red = m[2], constant = m[3];
    for (i32 row = 0; row < TILE >> shift_y; row++)
        for (i32 left = 0; left < TILE / 2; left += LANES32) {
            const i32 at = row * TILE / 2 + left;
            const i32 *upper = values->components[0] + (row << shift_y) * TILE + 2 * left;
            const i32 *lower = upper + shift_y * TILE;
            vstore(means + at, add_pairs(load_i32(upper) + load_i32(lower),
                                         load_i32(upper + LANES32) + load_i32(lower + LANES32)) >>
                                   2);
            const vu32 part = (vu32)load_i32(values->components[1] + at) * blue +
                              (vu32)load_i32(values->components[2] + at) * red + constant;
            vstore(chroma_parts + 2 * at,
                   __builtin_shufflevector(part, part, EACH_LANE(HALVED, 0)));
            vstore(chroma_parts + 2 * at + LANES32,
                   __builtin_shufflevector(part, part, EACH_LANE(HALVED, LANES32)));
        }
}

INLINE void correct_subsampled(const WarpCamera *camera, const Correction *corrections, i32 shift_y,
                               TileValues *values) {
    _Alignas(64) i32 means[TILE_PIXELS / 2], chroma_parts[TILE_PIXELS];
    exchange_luma_and_chroma(camera, shift_y, values, means, chroma_parts);
    correct_components(camera, corrections, 1, 3, 1, shift_y, means, values);
    const u32 scale = (u32)camera->matrix[0][0];
    const i32 lift = camera->lift[0];
    Field gains, bands;
    interpolate_rows(corrections, CORRECTION_GAIN, 0, &gains);
    interpolate_rows(corrections, 0, 0, &bands);
    for (i32 cell = 0; cell < CORRECTION_SIDE - 1; cell++)
        for (i32 left = 0; left < TILE; left += LANES32) {
            Ramp gain = begin_ramp(&gains, cell, left, 0);
            Ramp band = begin_ramp(&bands, cell, left, 0);
            i32 *luma = values->components[0] + cell * CORRECTION_SPACING * TILE + left;
            const i32 *parts = chroma_parts + (cell * CORRECTION_SPACING >> shift_y) * TILE + left;
            for (i32 row = 0; row < CORRECTION_SPACING; row++) {
                const vu32 mixed = (vu32)load_i32(luma + row * TILE) * scale +
                                   (vu32)load_i32(parts + (row >> shift_y) * TILE);
                vstore(luma + row * TILE,
                       finish_color(mixed, next_value(&gain), next_value(&band), lift));
            }
        }
}

void correct_tile(const SourceLayout *layout, const WarpCamera *camera,
                  const Correction *corrections, TileValues *values) {
    if (layout->shift_y)
        correct_subsampled(camera, corrections, 1, values);
    else if (layout->shift_x)
        correct_subsampled(camera, corrections, 0, values);
    else if (layout->components == 3)
        correct_components(camera, corrections, 0, 3, 0, 0, values->components[0], values);
    else
        correct_components(camera, corrections, 0, 1, 0, 0, values->components[0], values);
}
