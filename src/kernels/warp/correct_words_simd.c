/* Applying a camera's colour gain and low-frequency correction to a tile of 4:2:0 words, in place.
 * Each lane holds one group: two words of each of two rows of luma, and two of chroma. */
#include "kernels/warp/interleave.h"

#include "kernels/warp/fields_simd.h"

enum { CELL_ROWS = CORRECTION_SPACING / 2 };

static const SourceLayout words_layout = {3, 16, 1, 1, {2, 4}};

/* Row 0 and row 1 are luma, and row 2 is chroma. */
INLINE u16 *group_row(u16 *column, i32 y, i32 row) {
    return column + (row < 2 ? (2 * y + row) * RUN_PITCH : RUN_CHROMA + y * RUN_PITCH);
}

INLINE YuvGroup load_groups(u16 *column, i32 y) {
    YuvGroup group;
    FULL_UNROLL
    for (i32 row = 0; row < 3; row++) {
        const vu32 pairs = (vu32)vload(group_row(column, y, row));
        vi32 *to = row < 2 ? group.lumas + 2 * row : group.chroma;
        to[0] = (vi32)(pairs & 0xffff);
        to[1] = (vi32)(pairs >> 16);
    }
    return group;
}

INLINE void store_groups(const YuvGroup *group, u16 *column, i32 y) {
    FULL_UNROLL
    for (i32 row = 0; row < 3; row++) {
        const vi32 *from = row < 2 ? group->lumas + 2 * row : group->chroma;
        vstore(group_row(column, y, row), zip_narrowed(from[0], from[1]));
    }
}

/* This gives the same as the full correction does for a plain camera. */
INLINE void add_bands(const Cell *cell, u16 *column, i32 top) {
    FULL_UNROLL
    for (i32 row = 0; row < CELL_ROWS; row++) {
        const Fields fields = fields_at(*cell, row, 1);
        vi32 bands[3];
        EACH_BAND bands[band] = round_band(fields.of[FIELD_BANDS + band]);
        const vu16 raise[2] = {zip_narrowed(bands[0], bands[0]), zip_narrowed(bands[1], bands[2])};
        const vu16 lower[2] = {zip_narrowed(-bands[0], -bands[0]),
                               zip_narrowed(-bands[1], -bands[2])};
        FULL_UNROLL
        for (i32 part = 0; part < 3; part++) {
            u16 *at = group_row(column, top + row, part);
            vstore(at, subtract_saturated_u16(add_saturated_u16((vu16)vload(at), raise[part / 2]),
                                              lower[part / 2]));
        }
    }
}

/* What a row of groups keeps from the first pass to the second: its line, and its chroma after the
 * casts. */
typedef struct Line {
    Floats slope, offset, chroma[2];
} Line;

/* The extremes of each lane, down a column. */
typedef struct Extremes {
    vu16 luma;
    Floats slope, offset, least_chroma[2], most_chroma[2];
} Extremes;

/* This does read_yuv's part for the casts and the gain, with the sums in integers. */
INLINE void read_means(const CameraColor *camera, u16 *column, i32 y, vu16 *top, YuvWork *work) {
    const vu16 upper = (vu16)vload(group_row(column, y, 0));
    const vu16 lower = (vu16)vload(group_row(column, y, 1));
    const vi16 chroma = (vi16)((vu16)vload(group_row(column, y, 2)) ^ 0x8000), ones = (vi16){0} + 1;
    *top = max_u16(*top, max_u16(upper, lower));
    work->mean = to_floats(dot_pairs_i16((vi16)(upper ^ 0x8000), ones) +
                           dot_pairs_i16((vi16)(lower ^ 0x8000), ones) + 4 * 0x8000) *
                 0.25f;
    work->luma = work->mean - camera->black;
    work->chroma[0] = to_floats(dot_pairs_i16(chroma, (vi16)((vi32){0} + 1)));
    work->chroma[1] = to_floats((vi32)chroma >> 16);
}

/* `even` has the fields of a camera whose gains depend neither on the place nor on the brightness.
 * It is NULL for any other. */
INLINE void find_lines(const CameraColor *camera, const Fields *even, const Cell *cell, u16 *column,
                       i32 top, Line *lines, Extremes *found) {
    FULL_UNROLL
    for (i32 row = 0; row < CELL_ROWS; row++) {
        const Fields fields = fields_at(*cell, row, 1);
        Line *line = &lines[top + row];
        YuvWork work;
        read_means(camera, column, top + row, &found->luma, &work);
        if (even) {
            add_casts(camera,
                      (const Floats[2]){cast_channel(camera, &work, 0) * even->of[FIELD_BLUE],
                                        cast_channel(camera, &work, 1) * even->of[FIELD_RED]},
                      &work);
            set_line(even->of[FIELD_GAIN], even->of[FIELD_GAIN], &work);
        } else {
            cast_yuv(camera, &fields, &work);
            find_line(&fields, &work);
            line->slope = work.slope;
        }
        line->offset = work.offset;
        found->slope = even ? work.slope : floats_max(found->slope, work.slope);
        found->offset = floats_max(found->offset, work.offset);
        EACH_CHROMA {
            line->chroma[side] = work.chroma[side];
            found->least_chroma[side] = floats_min(found->least_chroma[side], work.chroma[side]);
            found->most_chroma[side] = floats_max(found->most_chroma[side], work.chroma[side]);
        }
    }
}

/* Each step of the test rises with these extremes, even as it is rounded. So if the test fails for
 * them, it fails for every group. Blue and red rise with chroma, and green falls. */
INLINE bool may_be_near_white(const CameraColor *camera, float knee, const Extremes *found) {
    const vu32 pairs = (vu32)found->luma;
    const Floats above = floats_max(chroma_peak(camera, found->most_chroma),
                                    chroma_peak(camera, found->least_chroma));
    const YuvWork work = {.top = to_floats(max_i32((vi32)(pairs & 0xffff), (vi32)(pairs >> 16))),
                          .slope = found->slope,
                          .peak_offset =
                              found->offset + floats_max(above, floats_of(0)) * found->slope};
    return any_lane(is_near_white(camera, knee, &work));
}

/* `knee` is NULL if no group is near white. */
INLINE void finish_row(const CameraColor *camera, const Fields *even, const Cell *cell,
                       const float *knee, u16 *column, i32 top, i32 row, const Line *lines) {
    const Line *line = &lines[top + row];
    Fields fields = fields_at(*cell, row, 1);
    for (i32 field = FIELD_EXCESS; even && field < FIELDS; field++)
        fields.of[field] = even->of[field];
    YuvGroup group = load_groups(column, top + row);
    YuvWork work;
    if (camera->converts) /* The caller rules this out, and saying so removes a branch. */
        __builtin_unreachable();
    read_yuv(camera, words_layout, 4, &group, &work);
    work.slope = even ? even->of[FIELD_GAIN] : line->slope;
    work.offset = line->offset;
    EACH_CHROMA work.chroma[side] = line->chroma[side];
    gain_chroma(camera, &work);
    write_yuv(camera, 4, &fields, knee && any_lane(is_near_white(camera, *knee, &work)), &work,
              &group);
    store_groups(&group, column, top + row);
}

/* The second pass for a column that is far from white. It reads the first `field_count` fields. */
INLINE void finish_column(const CameraColor *camera, const Fields *even, const Column *column,
                          i32 field_count, const Line *lines, Lookahead *ahead, u16 *words) {
    for (i32 down = 0; down < CORRECTION_SIDE - 1; down++) {
        const Cell cell = cell_at(column, down, 0, field_count);
        look_ahead(ahead);
        FULL_UNROLL
        for (i32 row = 0; row < CELL_ROWS; row++)
            finish_row(camera, even, &cell, NULL, words, down * CELL_ROWS, row, lines);
    }
}

/* A column takes two passes, so that the second has no branches unless some group needs them. */
INLINE void correct_column(const CameraColor *restrict camera, const Corrections *corrections,
                           const Fields *even, float knee, i32 left, Lookahead *ahead,
                           u16 *restrict words) {
    const i32 usual_fields = even ? FIELD_GAIN : FIELD_EXCESS;
    Column column;
    Line lines[TILE / 2];
    const Floats least = floats_of(-1e30f);
    Extremes found = {{0}, {0}, least, {-least, -least}, {least, least}};
    find_column(corrections, left, (vi32)lane_numbers(), 1, FIELD_GAIN, usual_fields, &column);
    for (i32 down = 0; down < CORRECTION_SIDE - 1; down++) {
        const Cell cell = cell_at(&column, down, FIELD_GAIN, usual_fields);
        look_ahead(ahead);
        find_lines(camera, even, &cell, words, down * CELL_ROWS, lines, &found);
    }
    const bool may_be_white = may_be_near_white(camera, knee, &found);
    if (!may_be_white && !corrections->has_bands) {
        finish_column(camera, even, &column, 0, lines, ahead, words);
        return;
    }
    find_column(corrections, left, (vi32)lane_numbers(), 1, FIELD_BANDS, FIELD_GAIN, &column);
    if (!may_be_white) {
        finish_column(camera, even, &column, FIELD_GAIN, lines, ahead, words);
        return;
    }
    if (!even)
        find_column(corrections, left, (vi32)lane_numbers(), 1, FIELD_EXCESS, FIELDS, &column);
    for (i32 down = 0; down < CORRECTION_SIDE - 1; down++) {
        const Cell cell = cell_at(&column, down, 0, even ? FIELD_GAIN : FIELDS);
        look_ahead(ahead);
        VECTORIZE
        for (i32 row = 0; row < CELL_ROWS; row++)
            finish_row(camera, even, &cell, &knee, words, down * CELL_ROWS, row, lines);
    }
}

void correct_words(const CameraColor *camera, const Corrections *corrections, Lookahead *ahead,
                   u16 *words) {
    if (camera->is_plain && !corrections->has_bands)
        return;
    const float knee = camera->is_plain ? 0 : shoulder_knee(camera, find_shoulder(corrections));
    for (i32 left = 0; left < TILE / 2; left += LANES32) {
        if (camera->is_plain) {
            Column column;
            find_column(corrections, left, (vi32)lane_numbers(), 1, 0, FIELD_GAIN, &column);
            for (i32 down = 0; down < CORRECTION_SIDE - 1; down++) {
                const Cell cell = cell_at(&column, down, 0, FIELD_GAIN);
                look_ahead(ahead);
                add_bands(&cell, words + 2 * left, down * CELL_ROWS);
            }
        } else if (corrections->even_camera == camera && camera->rolloff == 0) {
            Fields even;
            for (i32 field = FIELD_GAIN; field < FIELDS; field++)
                even.of[field] = floats_of(corrections->fields[field][0]);
            correct_column(camera, corrections, &even, knee, left, ahead, words + 2 * left);
        } else {
            correct_column(camera, corrections, NULL, knee, left, ahead, words + 2 * left);
        }
    }
}
