/* One cell's way up and down the pyramids: the definition, shared by scalar C and the GPU. */
#ifndef WEFT_KERNELS_BANDS_PYRAMID_H
#define WEFT_KERNELS_BANDS_PYRAMID_H

#include "kernels/bands/clipping.h"

/* Turns a level's column, which may be up to one turn out of range, into a column of the ROI. The
 * result may lie outside the ROI. */
INLINE i32 roi_column(const Level level, const Box box, i32 x) {
    x -= box.x;
    if (level.wraps) {
        x += x < 0 ? level.width : 0;
        x += x < 0 ? level.width : 0;
        x -= x >= level.width ? level.width : 0;
    }
    return x;
}

/* The ROI's column that is nearest to a level's column. */
INLINE i32 nearest_column(const Level level, const Box box, i32 x) {
    const i32 column = roi_column(level, box, x);
    if (level.wraps && column >= box.width && level.width - column <= column - box.width)
        return 0;
    return iclamp(column, 0, box.width - 1);
}

INLINE i32 nearest_row(const Box box, i32 y) {
    return iclamp(y - box.y, 0, box.height - 1);
}

INLINE bool roi_has(const Box box, i32 column, i32 row) {
    return (u32)column < (u32)box.width && (u32)row < (u32)box.height;
}

INLINE i16 to_word(i32 value) {
    return (i16)iclamp(value, -32768, 32767);
}

/* Subtracts the mean of all cameras that see a grid cell from each one's colour there. A camera's
 * difference is only as sure as the others are. */
INLINE void centre_group(GLOBAL const Probe *group, GLOBAL i16 *cells) {
    i64 sums[3] = {0, 0, 0};
    i32 total = 0;
    for (i32 member = 0; member < group->group; member++) {
        GLOBAL const i16 *cell = cells + 4 * (i64)group[member].cell;
        for (i32 field = 0; field < 3; field++)
            sums[field] += cell[field] * cell[3];
        total += cell[3];
    }
    const i32 inverse = (1 << 24) / imax(total, 1);
    for (i32 member = 0; member < group->group; member++) {
        GLOBAL i16 *cell = cells + 4 * (i64)group[member].cell;
        const i32 confidence = imin(cell[3], total - cell[3]);
        for (i32 field = 0; field < 3; field++)
            cell[field] = to_word(
                (i32)(((i64)cell[field] * total - sums[field]) * ((i64)inverse * confidence >> 8) >>
                      24));
        cell[3] = (i16)confidence;
    }
}

INLINE void process_group(const CentreArgs args, const ClippingData data,
                          GLOBAL const Probe *group) {
    /* Without a peak and a gain, an absent camera neither clips nor takes over from one that does.
     */
    for (i32 member = 0; args.has_absent && member < group->group; member++)
        if (is_absent(args, data, group[member]))
            data.cells[4 * (i64)group[member].cell + 3] = 0;
    if (args.only_marks) {
        mark_group(group, data);
        return;
    }
    prefer_unclipped(args, data, group);
    centre_group(group, data.cells);
}

/* The fine column of a tap under coarse column x. There are four taps, or POLAR_TAPS. */
INLINE i32 tap_column(const Level fine, const TapSpacing spacing, i32 x, i32 tap) {
    if (spacing.inner == POLAR_ROW)
        return (2 * tap + 1) * fine.width / (2 * POLAR_TAPS);
    const i32 reach = tap == 0 || tap == 3 ? spacing.outer : spacing.inner;
    return tap < 2 ? 2 * x - reach : 2 * x + 1 + reach;
}

INLINE i32 tap_weight(i32 tap) {
    return tap == 0 || tap == 3 ? 1 : 3;
}

/* The weights in the sums total 64. A cell holds its colour times its confidence. The confidence
 * doubles with each level, so that a thin overlap soon counts as much as a broad one. */
INLINE void store_reduced(const ReduceArgs args, const i32 sums[4], i32 weight, GLOBAL i16 *cell,
                          GLOBAL u16 *weights) {
    const i32 confidence =
        args.is_top && sums[3] ? FULL_CONFIDENCE : imin((sums[3] + 31) >> 5, FULL_CONFIDENCE);
    const i32 scale = sums[3] == 64 * FULL_CONFIDENCE ? 1 << 16
                      : sums[3]                       ? (confidence << 22) / sums[3]
                                                      : 0;
    for (i32 field = 0; field < 3; field++)
        cell[field] = to_word((i32)(((i64)sums[field] * scale + (1 << 21)) >> 22));
    cell[3] = (i16)confidence;
    *weights = (u16)(args.from_base ? weight : (weight + 63) >> 6);
}

/* A GPU reads a cell's four words in one load. */
INLINE void read_cell(GLOBAL const i16 *cells, i32 at, i32 words[4]) {
    const u64 cell = ((GLOBAL const u64 *)cells)[at];
    UNROLL
    for (i32 field = 0; field < 4; field++)
        words[field] = (i16)(cell >> 16 * field);
}

typedef struct ReduceData {
    GLOBAL const Roi *fine_rois, *rois;
    GLOBAL const TapSpacing *spacings;
    GLOBAL const i16 *fine_cells;
    GLOBAL const u8 *fine_weights;
    GLOBAL i16 *cells;
    GLOBAL u16 *weights;
} ReduceData;

/* Adds every `stride`th column of a coarse cell's taps, from number `first` on, to five sums: the
 * cell's four words, and its weight. */
INLINE void add_taps(const ReduceArgs args, const ReduceData data, i32 camera, i32 column, i32 row,
                     i32 first, i32 stride, i32 sums[5]) {
    const Roi fine = data.fine_rois[camera], roi = data.rois[camera];
    const i32 y = roi.box.y + row;
    i32 x = roi.box.x + column;
    x -= x >= args.level.width ? args.level.width : 0;
    const TapSpacing spacing = data.spacings[y];
    const bool polar = spacing.inner == POLAR_ROW;
    NO_UNROLL
    for (i32 across = first; across < (polar ? POLAR_TAPS : 4); across += stride) {
        const i32 i = roi_column(args.fine, fine.box, tap_column(args.fine, spacing, x, across));
        if (!roi_has(fine.box, i, 0))
            continue;
        /* A row outside the ROI is read as its nearest and counts for nothing, so that no branch
         * keeps a GPU's loads apart. */
        i32 taps[4][5], factors[4];
        UNROLL
        for (i32 down = 0; down < 4; down++) {
            const i32 fine_y = iclamp(2 * y - 1 + down, 0, args.fine.height - 1);
            const i32 j = nearest_row(fine.box, fine_y), at = fine.first + j * fine.box.width + i;
            read_cell(data.fine_cells, at, taps[down]);
            GLOBAL const u8 *weight = data.fine_weights + (args.from_base ? at : 2 * at);
            taps[down][4] = weight[0] | !args.from_base * weight[!args.from_base] << 8;
            factors[down] = (j == fine_y - fine.box.y) * tap_weight(down) *
                            (polar ? 1 : 2 * tap_weight(across));
        }
        UNROLL
        for (i32 at = 0; at < 4 * 5; at++)
            sums[at % 5] += factors[at / 5] * taps[at / 5][at % 5];
    }
}

INLINE void store_taps(const ReduceArgs args, const ReduceData data, i32 at, i32 sums[5]) {
    for (i32 field = 0; field < 5; field++)
        sums[field] = (sums[field] + 1) >> 1;
    store_reduced(args, sums, sums[4], data.cells + 4 * (i64)at, data.weights + at);
}

INLINE void reduce_cell(const ReduceArgs args, const ReduceData data, i32 camera, i32 column,
                        i32 row) {
    const Roi roi = data.rois[camera];
    i32 sums[5] = {0, 0, 0, 0, 0};
    add_taps(args, data, camera, column, row, 0, 1, sums);
    store_taps(args, data, roi.first + row * roi.box.width + column, sums);
}

/* Interpolates a coarse ROI at the finer level's cell (x, y), with the weights 9, 3, 3 and 1. */
INLINE void expand_cell(const Level coarse, const Roi roi, GLOBAL const i16 *cells, i32 x, i32 y,
                        i32 color[3]) {
    const Box box = roi.box;
    const i32 near_x = nearest_column(coarse, box, x >> 1), near_y = nearest_row(box, y >> 1);
    const i32 far_x = nearest_column(coarse, box, (x >> 1) + 2 * (x & 1) - 1);
    const i32 far_y = nearest_row(box, (y >> 1) + 2 * (y & 1) - 1);
    i32 taps[4][4];
    UNROLL
    for (i32 tap = 0; tap < 4; tap++)
        read_cell(cells,
                  roi.first + (tap / 2 ? far_y : near_y) * box.width + (tap % 2 ? far_x : near_x),
                  taps[tap]);
    for (i32 field = 0; field < 3; field++)
        color[field] =
            (9 * taps[0][field] + 3 * taps[1][field] + 3 * taps[2][field] + taps[3][field] + 8) >>
            4;
}

typedef struct CollapseData {
    GLOBAL const Roi *rois, *coarse_rois;
    GLOBAL const u16 *weights;
    GLOBAL i16 *cells;
    GLOBAL const i16 *coarse_cells;
    GLOBAL i16 *blend;
    GLOBAL const i16 *coarse_blend;
} CollapseData;

/* Returns the index of the level's cell (x, y) among the camera's cells, or NO_INDEX. */
INLINE i32 roi_index(const Level level, const Roi roi, i32 x, i32 y) {
    const i32 column = roi_column(level, roi.box, x), row = y - roi.box.y;
    return roi_has(roi.box, column, row) ? roi.first + row * roi.box.width + column : NO_INDEX;
}

/* Where a camera has no confidence, fills its cell in from the coarser level. Adds its bands, by
 * its weight, to the first three sums, and that weight to the fourth. */
INLINE void add_camera_band(const CollapseArgs args, const CollapseData data, i32 camera, i32 x,
                            i32 y, i32 sums[4]) {
    const Roi coarse_roi = data.coarse_rois[camera];
    const i32 at = roi_index(args.level, data.rois[camera], x, y);
    if (at == NO_INDEX)
        return;
    const i32 weight = data.weights[at];
    i32 own[4], coarse[3] = {0, 0, 0};
    read_cell(data.cells, at, own);
    if (!args.is_top)
        expand_cell(args.coarse, coarse_roi, data.coarse_cells, x, y, coarse);
    for (i32 field = 0; field < 3; field++) {
        const i16 filled =
            to_word(own[field] + (((FULL_CONFIDENCE - own[3]) * coarse[field] + 128) >> 8));
        data.cells[4 * (i64)at + field] = filled;
        sums[field] += weight * (filled - coarse[field]);
    }
    sums[3] += weight;
}

INLINE void expand_blend(const CollapseArgs args, const CollapseData data, i32 x, i32 y,
                         i32 blend[3]) {
    const Roi whole = {{0, 0, args.coarse.width, args.coarse.height}, 0};
    blend[0] = blend[1] = blend[2] = 0;
    if (!args.is_top)
        expand_cell(args.coarse, whole, data.coarse_blend, x, y, blend);
}

/* Adds the mean of the cameras' bands to the coarser blend. Where only one camera has weight, the
 * blend then equals its cell. */
INLINE void add_mean_band(const i32 sums[4], i32 blend[3]) {
    for (i32 field = 0; field < 3; field++)
        blend[field] = to_word(blend[field] + sums[field] / imax(sums[3], 1));
}

INLINE void store_blend(const CollapseArgs args, const CollapseData data, i32 x, i32 y,
                        const i32 blend[3]) {
    for (i32 field = 0; field < 4; field++)
        data.blend[4 * ((i64)y * args.level.width + x) + field] = field < 3 ? (i16)blend[field] : 0;
}

INLINE void store_correction(const CollapseArgs args, const CollapseData data, i32 camera, i32 x,
                             i32 y, const i32 blend[3]) {
    const i32 at = roi_index(args.level, data.rois[camera], x, y);
    for (i32 field = 0; at != NO_INDEX && field < 3; field++)
        data.cells[4 * (i64)at + field] = to_word(blend[field] - data.cells[4 * (i64)at + field]);
}

INLINE void collapse_cell(const CollapseArgs args, const CollapseData data, i32 x, i32 y) {
    i32 sums[4] = {0, 0, 0, 0}, blend[3];
    for (i32 camera = 0; camera < args.camera_count; camera++)
        add_camera_band(args, data, camera, x, y, sums);
    expand_blend(args, data, x, y, blend);
    add_mean_band(sums, blend);
    store_blend(args, data, x, y, blend);
    for (i32 camera = 0; args.is_last && camera < args.camera_count; camera++)
        store_correction(args, data, camera, x, y, blend);
}

#endif
