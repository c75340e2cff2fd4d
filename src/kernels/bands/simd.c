/* The pyramids a row at a time, with a cell's four words in one 16-byte vector. */
#include "kernels/bands/quad.h"

#include "kernels/bands/cpu.h"

enum { CENTRES_AHEAD = 96 };

/* In most cells no camera is absent or has marks nearby, so each has full confidence. Returns
 * false, with nothing done, for other cells. */
INLINE bool centre_plainly(const CentreArgs args, const ClippingData data, const Probe *group,
                           i32 count) {
    const Quad colors = {-1, -1, -1, 0}, confidence = {0, 0, 0, FULL_CONFIDENCE};
    Quad sum = {0};
    for (i32 member = 0; member < count; member++) {
        if (is_absent(args, data, group[member]) ||
            (args.has_marks && yielded_share(data, group[member])))
            return false;
        sum += quad_load(data.cells + 4 * (i64)group[member].cell) & colors;
    }
    for (i32 member = 0; member < count; member++) {
        i16 *cell = data.cells + 4 * (i64)group[member].cell;
        const Quad excess = (quad_load(cell) & colors) * count - sum;
        quad_store(cell,
                   (count == 3 ? excess * (65536 / 3) >> 16 : excess >> count / 2) | confidence);
    }
    return true;
}

INLINE bool centre_usual(const CentreArgs args, const ClippingData data, const Probe *group) {
    return group->group == 2   ? centre_plainly(args, data, group, 2)
           : group->group == 3 ? centre_plainly(args, data, group, 3)
                               : group->group == 4 && centre_plainly(args, data, group, 4);
}

void SIMD_NAME(band_centre)(const KernelCall *call, int job) {
    const CentreArgs args = *(const CentreArgs *)call->args;
    const ClippingData data = clipping_data(call->buffers);
    const Probe *probes = (const Probe *)call->buffers[CENTRE_PROBES];
    for (i32 at = job * CENTRES_A_JOB; at < imin((job + 1) * CENTRES_A_JOB, args.probe_count);
         at++) {
        /* An overlap's rows are too short for the hardware to fetch ahead. */
        const u32 later = probes[imin(at + CENTRES_AHEAD, args.probe_count - 1)].cell;
        __builtin_prefetch(data.cells + 4 * (i64)later, 1);
        if (probes[at].group && (args.only_marks || !centre_usual(args, data, &probes[at])))
            process_group(args, data, &probes[at]);
    }
}

/* Sums each column of a fine ROI over the four rows under a coarse row. */
static void sum_columns(const ReduceArgs *args, const ReduceData *data, const Roi *fine, i32 y,
                        i32 *restrict cells, i32 *restrict weights) {
    const i32 width = fine->box.width;
    i32 starts[4], factors[4];
    for (i32 down = 0; down < 4; down++) {
        const i32 j = iclamp(2 * y - 1 + down, 0, args->fine.height - 1) - fine->box.y;
        factors[down] = roi_has(fine->box, 0, j) ? tap_weight(down) : 0;
        starts[down] = fine->first + (factors[down] ? j * width : 0);
    }
#define SUM_ROWS(from, scale, at)                                                                  \
    (factors[0] * (from)[(scale) * (i64)starts[0] + (at)] +                                        \
     factors[1] * (from)[(scale) * (i64)starts[1] + (at)] +                                        \
     factors[2] * (from)[(scale) * (i64)starts[2] + (at)] +                                        \
     factors[3] * (from)[(scale) * (i64)starts[3] + (at)])
    const i16 *fine_cells = data->fine_cells;
    const u8 *bytes = data->fine_weights;
    /* Constant factors need no multiplications, and most rows have all four. */
    if (factors[0] && factors[3])
        for (i32 at = 0; at < 4 * width; at++) {
#define ROW(down) fine_cells[4 * (i64)starts[down] + at]
            cells[at] = ROW(0) + ROW(3) + 3 * (ROW(1) + ROW(2));
        }
    else
        for (i32 at = 0; at < 4 * width; at++)
            cells[at] = SUM_ROWS(fine_cells, 4, at);
    if (args->from_base)
        for (i32 at = 0; at < width; at++)
            weights[at] = SUM_ROWS(bytes, 1, at);
    else
        for (i32 at = 0; at < width; at++)
            weights[at] = SUM_ROWS((const u16 *)bytes, 1, at);
}

static void reduce_row(const ReduceArgs args, const ReduceData data, i32 camera, i32 row,
                       void *scratch) {
    const Roi fine = data.fine_rois[camera], roi = data.rois[camera];
    const TapSpacing spacing = data.spacings[roi.box.y + row];
    const i32 first = roi.first + row * roi.box.width, outside = fine.box.width;
    i16 *cells = data.cells + 4 * (i64)first;
    if (spacing.inner == POLAR_ROW) {
        reduce_cell(args, data, camera, 0, row);
        for (i32 column = 1; column < roi.box.width; column++) {
            memcpy(cells + 4 * column, cells, 4 * sizeof *cells);
            data.weights[first + column] = data.weights[first];
        }
        return;
    }
    Quad *columns = scratch;
    i32 *weights = (i32 *)(columns + outside + 1);
    sum_columns(&args, &data, &fine, roi.box.y + row, (i32 *)columns, weights);
    columns[outside] = (Quad){0};
    weights[outside] = 0;
    for (i32 column = 0, x = roi.box.x; column < roi.box.width; column++, x++) {
        x -= x >= args.level.width ? args.level.width : 0;
        const i32 middle = roi_column(args.fine, fine.box, 2 * x);
        i32 at[4] = {middle - spacing.outer, middle - spacing.inner, middle + 1 + spacing.inner,
                     middle + 1 + spacing.outer};
        if (at[0] < 0 || at[3] >= outside)
            for (i32 tap = 0; tap < 4; tap++) {
                at[tap] = roi_column(args.fine, fine.box, tap_column(args.fine, spacing, x, tap));
                at[tap] = (u32)at[tap] < (u32)outside ? at[tap] : outside;
            }
        const Quad sums = columns[at[0]] + columns[at[3]] + 3 * (columns[at[1]] + columns[at[2]]);
        const i32 weight = weights[at[0]] + weights[at[3]] + 3 * (weights[at[1]] + weights[at[2]]);
        if (sums[3] == 64 * FULL_CONFIDENCE || !sums[3]) {
            quad_store(cells + 4 * column, sums[3] ? (sums + 32) >> 6 : (Quad){0});
            data.weights[first + column] = (u16)(args.from_base ? weight : (weight + 63) >> 6);
        } else {
            const i32 fields[4] = {sums[0], sums[1], sums[2], sums[3]};
            store_reduced(args, fields, weight, cells + 4 * column, data.weights + first + column);
        }
    }
}

void SIMD_NAME(band_reduce)(const KernelCall *call, int job) {
    const ReduceArgs args = *(const ReduceArgs *)call->args;
    const ReduceData data = reduce_data(call->buffers);
    const i32 camera = job % args.camera_count, top = job / args.camera_count * REDUCE_ROWS_A_JOB;
    for (i32 row = top; row < imin(top + REDUCE_ROWS_A_JOB, data.rois[camera].box.height); row++)
        reduce_row(args, data, camera, row, call->scratch);
}

/* Interpolates `count` cells of fine row y from column x on. `expanded` has room for two more on
 * each side. */
static void expand_row(const CollapseArgs *args, const Roi roi, const i16 *cells, i32 x, i32 y,
                       i32 count, Quad *expanded) {
    if (args->is_top) {
        memset(expanded, 0, (size_t)count * sizeof *expanded);
        return;
    }
    const Level coarse = args->coarse;
    const Box box = roi.box;
    const i16 *near = cells + 4 * (i64)(roi.first + nearest_row(box, y >> 1) * box.width);
    const i16 *far =
        cells + 4 * (i64)(roi.first + nearest_row(box, (y >> 1) + 2 * (y & 1) - 1) * box.width);
    Quad before = {0};
    /* Each coarse column completes the odd cell before it and starts the even cell under it. */
    for (i32 column = (x >> 1) - 1, at = 2 * column - x; at <= count; column++, at += 2) {
        i32 from = column - box.x;
        if ((u32)from >= (u32)box.width)
            from = nearest_column(coarse, box,
                                  column - (coarse.wraps && column >= coarse.width) * coarse.width);
        const Quad here = 3 * quad_load(near + 4 * from) + quad_load(far + 4 * from);
        if (at >= -1) {
            expanded[at - 1] = (3 * before + here + 8) >> 4;
            expanded[at] = (before + 3 * here + 8) >> 4;
        }
        before = here;
    }
}

static void collapse_row(const CollapseArgs *args, const CollapseData *data, i32 y, void *scratch) {
    const i32 width = args->level.width;
    const Quad colors = {-1, -1, -1, 0}, one = {0, 0, 0, 1};
    Quad *sums = scratch, *coarse = sums + width + 2; /* a sum's last lane totals the weights */
    memset(sums, 0, (size_t)width * sizeof *sums);
    for (i32 camera = 0; camera < args->camera_count; camera++) {
        const Box box = data->rois[camera].box;
        if (!roi_has(box, 0, y - box.y))
            continue;
        const i32 first = data->rois[camera].first + (y - box.y) * box.width;
        i16 *cells = data->cells + 4 * (i64)first;
        const u16 *weights = data->weights + first;
        expand_row(args, data->coarse_rois[camera], data->coarse_cells, box.x, y, box.width,
                   coarse);
        for (i32 column = 0, x = box.x; column < box.width; column++, x++) {
            x -= x >= width ? width : 0;
            const Quad given = quad_load(cells + 4 * column);
            const Quad filled = quad_limit(
                given + (((FULL_CONFIDENCE - given[3]) * coarse[column] + 128) >> 8 & colors));
            quad_store(cells + 4 * column, filled);
            sums[x] += weights[column] * (((filled - coarse[column]) & colors) | one);
        }
    }
    const Roi whole = {{0, 0, args->coarse.width, args->coarse.height}, 0};
    i16 *blend = data->blend + 4 * (i64)y * width;
    expand_row(args, whole, data->coarse_blend, 0, y, width, coarse);
    for (i32 x = 0; x < width; x++)
        quad_store(blend + 4 * x, (coarse[x] + quad_divide(sums[x], imax(sums[x][3], 1))) & colors);
    for (i32 camera = 0; args->is_last && camera < args->camera_count; camera++) {
        const Box box = data->rois[camera].box;
        if (!roi_has(box, 0, y - box.y))
            continue;
        i16 *cells = data->cells + 4 * (i64)(data->rois[camera].first + (y - box.y) * box.width);
        for (i32 column = 0, x = box.x; column < box.width; column++, x++) {
            x -= x >= width ? width : 0;
            const Quad own = quad_load(cells + 4 * column);
            quad_store(cells + 4 * column,
                       ((quad_load(blend + 4 * x) - own) & colors) | (own & ~colors));
        }
    }
}

void SIMD_NAME(band_collapse)(const KernelCall *call, int job) {
    const CollapseArgs args = *(const CollapseArgs *)call->args;
    const CollapseData data = collapse_data(call->buffers);
    for (i32 y = job * COLLAPSE_ROWS_A_JOB;
         y < imin((job + 1) * COLLAPSE_ROWS_A_JOB, args.level.height); y++)
        collapse_row(&args, &data, y, call->scratch);
}
