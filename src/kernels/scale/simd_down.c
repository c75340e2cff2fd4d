/* Scaling down. For small factors, each slice of the source is shuffled so that a block's taps lie
 * side by side, and they are added there. Otherwise the columns of a strip are summed first, and
 * then runs of those sums. */
#include "kernels/scale/simd_sums.h"
#include "kernels/scale/unit.h"

DECLARE_CPU_KERNEL(scale);

enum { PREFETCH_BYTES = 1024, PLANE_STRIDE = SCALE_COLUMNS + SCALE_MARGIN };

typedef struct Row {
    const ScaleArgs *args;
    const u8 *source;
    u8 *target;
    int source_rows, units;
    u32 *columns;
    vu8 slice_taps;  /* The shuffle that puts each mean's taps side by side in a slice. */
    vu32 first_taps; /* The first column of each mean in a vector. */
} Row;

/* A slice gives 8 bytes of means when halving, and otherwise 4. RGB counts as four channels. */
INLINE int slice_means(int factor, int sample_bytes) {
    return factor == 2 ? 8 / sample_bytes : 4;
}

static vu8 find_slice_taps(ScaleLayout layout, int factor) {
    const int size = layout.sample_bytes, slots = factor == 2 ? 2 : 4;
    u8 slice[SLICE_BYTES];
    for (int at = 0; at < SLICE_BYTES; at++) {
        const int mean = at / size / slots, tap = at / size % slots;
        const int index = layout.channels == 3 ? mean - mean / 4 : mean;
        const int sample = first_tap(layout, factor, index) + tap * tap_distance(layout, index);
        const bool unused = tap >= factor || (layout.channels == 3 && mean % 4 == 3);
        slice[at] = unused ? PICK_ZERO : (u8)(sample * size + at % size);
    }
    return repeat_slice(slice);
}

/* Computes one vector of means. Every tap is ANDed into `common`, which reveals translucent
 * pixels. */
INLINE vu8 slice_block(const u8 *source, i64 stride, vu8 taps, int factor, int size, int step,
                       Rules rules, vu8 *common) {
    const int parts = factor == 2 ? 2 : 4;
    vu32 sums[4];
    for (int part = 0; part < parts; part++) {
        const u8 *from = source + (ptrdiff_t)part * SLICES * step;
        vu32 sum = {0};
        for (int row = 0; row < factor; row++, from += stride) {
            __builtin_prefetch(from + PREFETCH_BYTES);
            const vu8 bytes = load_slices(from, step), pairs = pick_in_slices(bytes, taps);
            *common &= bytes;
            if (size == 1)
                sum += (vu32)dot_pairs_u8(pairs, (vi8){0} + 1);
            else
                sum += (((vu32)pairs & 65535) >> rules.shift) + ((vu32)pairs >> 16 >> rules.shift);
        }
        sums[part] = factor == 2 ? sum : (vu32)dot_pairs_i16((vi16)sum, (vi16){0} + 1);
    }
    if (size == 2)
        return (vu8)(narrow_u16((vi32)plain_mean(sums[0], 4, rules),
                                (vi32)plain_mean(sums[1], 4, rules))
                     << rules.shift);
    const int count = factor * factor;
    vu16 means[2];
    for (size_t part = 0; part < 2; part++) {
        const vu16 sum = factor == 2 ? (vu16)sums[part]
                                     : narrow_u16((vi32)sums[2 * part], (vi32)sums[2 * part + 1]);
        means[part] = multiply_high_u16(sum + (u16)((u32)count / 2 & rules.nearest),
                                        (vu16){0} + (u16)((65535 + count) / count));
    }
    return narrow_u8((vi16)means[0], (vi16)means[1]);
}

/* Scales from unit x on, as far as whole vectors can be read or up to a pixel that is not opaque.
 * Returns the first unit that is not done. */
INLINE int downscale_slices(const Row *row, int x, int factor, int size, bool rgb) {
    const ScaleArgs *args = row->args;
    const int step = slice_means(factor, size) * size * factor * (rgb ? 3 : 4) / 4;
    const int block = rgb ? VECTOR_BYTES * 3 / 4 : VECTOR_BYTES, unit = unit_bytes(args->layout);
    const int overread = VECTOR_BYTES - SLICES * step;
    const int last = (row->units * unit * factor - overread) / (unit * factor) * unit - block;
    const u8 *source = row->source;
    u8 *target = row->target;
    const i64 stride = args->source_stride;
    const vu8 taps = row->slice_taps, opacity = opacity_bytes(args);
    const Rules rules = rules_of(args);
    int done = x * unit;
    while (last >= 0 && done < last + block) {
        const int at = imin(done, last);
        vu8 common = ~(vu8){0};
        const vu8 means = slice_block(source + (ptrdiff_t)at * factor, stride, taps, factor, size,
                                      step, rules, &common);
        if (!rgb && any_bit(opacity & ~common))
            break;
        if (rgb)
            store_three_of_four(target + at, means, size);
        else
            vstore(target + at, means);
        done = at + block;
    }
    return done / unit;
}

static int downscale_any_slices(const Row *row, int x) {
    const ScaleLayout layout = row->args->layout;
    const bool rgb = layout.channels == 3;
#define SLICES_OF(factor, size)                                                                    \
    (rgb ? downscale_slices(row, x, factor, size, true)                                            \
         : downscale_slices(row, x, factor, size, false))
    if (row->args->factor == 2)
        return layout.sample_bytes == 1 ? SLICES_OF(2, 1) : SLICES_OF(2, 2);
    return row->args->factor == 3 ? SLICES_OF(3, 1) : SLICES_OF(4, 1);
#undef SLICES_OF
}

/* The last vector overlaps the one before it, so that it ends where the strip does. */
INLINE void sum_columns(const Row *row, const u8 *source, int count, int rows, Lane lane) {
    const i64 stride = row->args->source_stride;
    const Rules rules = rules_of(row->args);
    u32 *columns = row->columns;
    for (int next = 0; next < count; next += LANES32) {
        const ptrdiff_t at = imin(next, count - LANES32);
        const u8 *from = source + at * lane_bytes(lane);
        Sums sums = {0};
        for (int tap = 0; tap < rows; tap++, from += stride) {
            __builtin_prefetch(from + PREFETCH_BYTES);
            sums = add_sums(load_taps(from, lane, rules), 1, sums, lane);
        }
        for (ptrdiff_t plane = 0; plane < plane_count(lane); plane++)
            vstore(columns + plane * PLANE_STRIDE + at, sums.plane[plane]);
    }
}

/* Sums the run that starts at every column, and keeps those that start a block. */
INLINE vu32 sum_blocks(const u32 *columns, int factor, int distance, vu32 first_taps) {
    vu32 blocks = {0};
    for (u32 part = 0; part < (u32)factor; part++, columns += LANES32) {
        vu32 runs = {0};
        for (ptrdiff_t tap = 0; tap < factor; tap++)
            runs += (vu32)vload(columns + tap * distance);
        blocks = choose(first_taps / LANES32 == part, pick_words(runs, first_taps), blocks);
    }
    return blocks;
}

INLINE int lanes_in_unit(ScaleLayout layout, Lane lane) {
    return lane <= LANE_WORD ? layout.channels : 1;
}

/* Scales one strip from unit x on, and returns the first unit that is not done. */
INLINE int downscale_strip(const Row *row, int x, int factor, int rows, Lane lane) {
    const ScaleLayout layout = row->args->layout;
    const Rules rules = rules_of(row->args);
    const int unit = lanes_in_unit(layout, lane), used = LANES32 / unit * unit;
    const int count = imin(SCALE_COLUMNS / (factor * used) * used, (row->units - x) * unit);
    const ptrdiff_t start = (ptrdiff_t)x * unit_bytes(layout);
    sum_columns(row, row->source + start * factor, count * factor, rows, lane);

    const vu32 first_taps = row->first_taps;
    const vi32 is_luma = lane_numbers() % 2 == (u32)(layout.packing == PACKING_UYVY);
    const u32 *columns = row->columns;
    u8 *target = row->target + start;
    for (ptrdiff_t at = 0; at < count; at += used) {
        Sums sums = {0};
        for (ptrdiff_t plane = 0; plane < plane_count(lane); plane++)
            sums.plane[plane] =
                sum_blocks(columns + plane * PLANE_STRIDE + at * factor, factor, unit, first_taps);
        if (lane == LANE_BYTE && is_packed_422(layout))
            sums.plane[0] = choose(
                is_luma, sum_blocks(columns + at * factor, factor, 2, first_taps), sums.plane[0]);
        store_some_units(target + at * lane_bytes(lane),
                         resolve_sums(sums, (u32)(factor * rows), lane, rules), lane_bytes(lane),
                         count - (int)at);
    }
    return x + count / unit;
}

INLINE int downscale_strip_of(const Row *row, int x, Lane lane) {
    const int factor = row->args->factor;
    switch (row->source_rows == factor && lane != LANE_BYTE ? factor : 0) {
    case 2:
        return downscale_strip(row, x, 2, 2, lane);
    case 3:
        return downscale_strip(row, x, 3, 3, lane);
    case 4:
        return downscale_strip(row, x, 4, 4, lane);
    default:
        return downscale_strip(row, x, factor, row->source_rows, lane);
    }
}

static int downscale_any_strip(const Row *row, int x) {
    switch (lane_of(row->args)) {
    case LANE_BYTE:
        return downscale_strip_of(row, x, LANE_BYTE);
    case LANE_WORD:
        return downscale_strip_of(row, x, LANE_WORD);
    case LANE_RGBA:
        return downscale_strip_of(row, x, LANE_RGBA);
    case LANE_RGBA64:
        return downscale_strip_of(row, x, LANE_RGBA64);
    default:
        return downscale_strip_of(row, x, LANE_RGB210);
    }
}

static void scale_down(const KernelCall *call, int job) {
    const ScaleArgs *args = call->args;
    const ScaleLayout layout = args->layout;
    const int factor = args->factor, rows = scale_job_rows(factor);
    const Lane lane = lane_of(args);
    const bool has_slices =
        lane != LANE_RGB210 && factor >= 2 && factor <= (layout.sample_bytes == 1 ? 4 : 2);
    const bool is_copy = factor == 1 && args->alpha == ALPHA_PLAIN && !args->shift;
    Row row = {.args = args, .units = whole_units(args, layout, factor)};
    if (row.units * factor * lanes_in_unit(layout, lane) < LANES32)
        row.units = 0;
    row.columns = (u32 *)call->scratch + LANES32;
    if (has_slices)
        row.slice_taps = find_slice_taps(layout, factor);
    for (int index = 0; index < LANES32; index++)
        row.first_taps[index] =
            (u32)(lane <= LANE_WORD ? first_tap(layout, factor, index) : index * factor);

    for (int y = job * rows; y < imin((job + 1) * rows, args->target_height); y++) {
        row.source = call->buffers[0] + (i64)y * factor * args->source_stride;
        row.target = call->buffers[1] + (i64)y * args->target_stride;
        row.source_rows = imin(factor, args->source_height - y * factor);
        int x = is_copy ? row.units : 0;
        memcpy(row.target, row.source, (size_t)x * (size_t)unit_bytes(layout));
        while (x < row.units) {
            if (has_slices && row.source_rows == factor)
                x = downscale_any_slices(&row, x);
            if (x < row.units)
                x = downscale_any_strip(&row, x);
        }
        for (; x < unit_count(layout, args->target_width); x++)
            scale_unit(call->buffers[0], call->buffers[1], args, layout, x, y);
    }
}

void SIMD_NAME(scale)(const KernelCall *call, int job) {
    if (((const ScaleArgs *)call->args)->factor)
        scale_down(call, job);
    else
        SIMD_NAME(scale_up)(call, job);
}
