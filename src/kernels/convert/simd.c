/* Converts a row at a time. Each source component is resampled into floats, the matrix is applied,
 * and the results are packed into the target's planes. */
#include "kernels/convert/pixel.h"
#include "kernels/kernel.h"
#include "kernels/mipi_simd.h"
#include "kernels/shuffle.h"

DECLARE_CPU_KERNEL(convert);
DECLARE_CPU_KERNEL(unpack);

typedef struct Rows {
    const ConvertArgs *args;
    Planes source, target;
    i32 *sums; /* There is room for one element before the first. */
    float *resampled[3];
    i32 *codes[CONVERT_COMPONENTS];
} Rows;

INLINE void add_samples(const u8 *restrict from, i32 step, i32 size, const ConvertSide *side,
                        i32 weight, bool is_first, i32 count, i32 *restrict sums) {
    const i32 shift = side->shift, maximum = side->maximum;
    for (ptrdiff_t x = 0; x < count; x++) {
        const i32 sample =
            size == 1 ? from[x * step] : ((const u16 *)from)[x * (step / 2)] >> shift & maximum;
        sums[x] = (is_first ? 0 : sums[x]) + weight * sample;
    }
}

/* Constant steps let the compiler read whole vectors. */
static void add_row(const Rows *rows, i32 component, i32 y, i32 weight, bool is_first, i32 *sums) {
    const ConvertSide *side = &rows->args->source;
    const i32 count = component_width(side, component, rows->args->width);
    const u8 *from = sample_address(&rows->source, side, component, 0, y);
#define SAMPLES(step, size)                                                                        \
    case 16 * (size) + (step):                                                                     \
        is_first ? add_samples(from, step, size, side, weight, true, count, sums)                  \
                 : add_samples(from, step, size, side, weight, false, count, sums);                \
        break
    switch (16 * side->sample_bytes + side->components[component].step) {
        SAMPLES(1, 1);
        SAMPLES(2, 1);
        SAMPLES(3, 1);
        SAMPLES(4, 1);
        SAMPLES(2, 2);
        SAMPLES(4, 2);
        SAMPLES(6, 2);
        SAMPLES(8, 2);
    default:
        for (i32 x = 0; x < count; x++)
            sums[x] = (is_first ? 0 : sums[x]) +
                      weight * read_sample(&rows->source, side, component, x, y);
    }
#undef SAMPLES
}

/* The result is unsigned because lanes past a row's end hold stale values, whose sums may
 * overflow. */
INLINE vu32 load_taps(const i32 *sums, ConvertAxis axis) {
    const vu32 first = (vu32)vload(sums);
    if (axis.down)
        return pick_words_of_two(first, (vu32)vload(sums + LANES32), 2 * lane_numbers());
    return axis.up ? pick_words(first, lane_numbers() / 2) : first;
}

static void resample_row(const Rows *rows, i32 from, i32 to, i32 y) {
    const ConvertArgs *args = rows->args;
    const ConvertFilter filter = args->filters[is_chroma(to)][is_chroma(from)];
    const i32 height = component_height(&args->source, from, args->height);
    const i32 width = component_width(&args->source, from, args->width);
    i32 *sums = rows->sums;
    for (i32 tap = 0, added = 0; tap < 3; tap++)
        if (axis_weight(filter.y, y, tap))
            add_row(rows, from, axis_tap(filter.y, y, tap, height), axis_weight(filter.y, y, tap),
                    !added++, sums);
    sums[-1] = sums[0];
    sums[width] = sums[width - 1];
    const vu32 weights = choose(lane_numbers() % 2 == 0, filter.x.even, filter.x.odd);
    const bool is_plain = filter.x.even == 4 << 8 && filter.x.odd == 4 << 8;
    float *resampled = rows->resampled[from];
    for (i32 x = 0, count = component_width(&args->target, to, args->width); x < count;
         x += LANES32) {
        const i32 *middle = sums + (x << filter.x.down >> filter.x.up);
        vu32 sum = load_taps(middle, filter.x);
        sum = is_plain
                  ? sum << 2
                  : sum * (weights >> 8 & 255) + load_taps(middle - 1, filter.x) * (weights & 255) +
                        load_taps(middle + 1, filter.x) * (weights >> 16);
        vstore(resampled + x, __builtin_convertvector((vi32)sum, vf32));
    }
}

INLINE vi32 round_lanes(vf32 values) {
    return (vi32)((vu32)(values + ROUNDER) - ROUNDER_BITS);
}

static void mix_row(const Rows *rows, i32 to) {
    const ConvertSide *side = &rows->args->target;
    const float *given = rows->args->matrix[to];
    const float gains[4] = {given[0], given[1], given[2], given[3]};
    const float *const resampled[3] = {rows->resampled[0], rows->resampled[1], rows->resampled[2]};
    const bool is_rgb210 = side->sample_bytes == 4;
    const vi32 low = (vi32){0} + (is_rgb210 ? -512 : 0);
    const vi32 high = (vi32){0} + (is_rgb210 ? 511 : side->maximum);
    i32 *codes = rows->codes[to];
    for (i32 x = 0, count = component_width(side, to, rows->args->width); x < count; x += LANES32) {
        vf32 value = (vf32){0} + gains[3];
        for (i32 from = 0; from < 3; from++)
            if (gains[from] != 0)
                value += gains[from] * (vf32)vload(resampled[from] + x);
        vstore(codes + x, min_i32(max_i32(round_lanes(value), low), high));
    }
}

/* Computes the target's components `first` to `last`, which have the same resolution. */
static void make_components(const Rows *rows, i32 first, i32 last, i32 y) {
    for (i32 from = 0; from < 3; from++) {
        bool is_needed = false;
        for (i32 to = first; to <= last; to++)
            is_needed |= rows->args->matrix[to][from] != 0;
        if (is_needed)
            resample_row(rows, from, first, y);
    }
    for (i32 to = first; to <= last; to++)
        mix_row(rows, to);
}

static void make_alpha(const Rows *rows, i32 y) {
    const ConvertArgs *args = rows->args;
    const bool has_alpha = args->source.component_count > CONVERT_ALPHA;
    i32 *codes = rows->codes[CONVERT_ALPHA];
    if (has_alpha)
        add_row(rows, CONVERT_ALPHA, y, 1, true, codes);
    for (i32 x = 0; x < args->width; x += LANES32) {
        const vi32 high = (vi32){0} + args->target.maximum, alpha = (vi32)vload(codes + x);
        const vi32 scaled = round_lanes(__builtin_convertvector(alpha, vf32) * args->alpha_gain);
        vstore(codes + x, !has_alpha                       ? high
                          : args->target.sample_bytes == 4 ? alpha
                                                           : min_i32(scaled, high));
    }
}

/* Stores the plane that holds `count` components from `first` on, in units of `bytes`. */
INLINE void store_plane(const Rows *rows, i32 first, i32 count, i32 y, i32 bytes) {
    const ConvertSide side = rows->args->target;
    const i32 width = component_width(&side, first, rows->args->width);
    u8 *row = rows->target.of[first] + (i64)y * side.components[first].stride;
    for (i32 x = 0; x < width; x += LANES32) {
        Units units = {0};
        for (i32 to = first; to < first + count; to++) {
            const vu32 code = (vu32)vload(rows->codes[to] + x);
            const i32 bit = 8 * side.components[to].offset + side.shift;
            if (side.sample_bytes == 4)
                units.low |=
                    to == CONVERT_ALPHA ? (vu32)(code != 0) << 31 : (code & 1023) << 10 * to;
            else if (bit < 32)
                units.low |= code << bit;
            else
                units.high |= code << (bit - 32);
        }
        store_some_units(row + (ptrdiff_t)x * bytes, units, bytes, width - x);
    }
}

/* Stores the plane of component `first`, and returns how many components it holds. */
static i32 store_any_plane(const Rows *rows, i32 first, i32 y) {
    const ConvertSide *side = &rows->args->target;
    const i32 bytes = side->components[first].step;
    const i32 count = side->sample_bytes == 4 ? 4 : bytes / side->sample_bytes;
    switch (bytes) {
#define UNITS(size)                                                                                \
    case size:                                                                                     \
        store_plane(rows, first, count, y, size);                                                  \
        break
        UNITS(1);
        UNITS(2);
        UNITS(3);
        UNITS(4);
        UNITS(6);
#undef UNITS
    default:
        store_plane(rows, first, count, y, 8);
    }
    return count;
}

static void store_packed(const Rows *rows, i32 y) {
    const ConvertSide *side = &rows->args->target;
    const i32 width = rows->args->width, groups = (width + 1) / 2;
    const ConvertComponent *at = side->components;
    i32 *luma = rows->codes[0];
    u8 *row = rows->target.of[0] + (i64)y * at[0].stride;
    luma[width] = luma[width - 1];
    for (ptrdiff_t x = 0; x < groups; x += LANES32) {
        const vu32 first = (vu32)vload(luma + 2 * x), second = (vu32)vload(luma + 2 * x + LANES32);
        const vu32 pair = pick_words_of_two(first, second, 2 * lane_numbers()) |
                          pick_words_of_two(first, second, 2 * lane_numbers() + 1) << 16;
        const Units units = {.low = pair << 8 * at[0].offset |
                                    (vu32)vload(rows->codes[1] + x) << 8 * at[1].offset |
                                    (vu32)vload(rows->codes[2] + x) << 8 * at[2].offset};
        store_some_units(row + 4 * x, units, 4, groups - (i32)x);
    }
}

static void convert_row(const Rows *rows, i32 y) {
    const ConvertArgs *args = rows->args;
    const ConvertSide *side = &args->target;
    const i32 colors = imin(side->component_count, 3), chroma_y = y >> side->chroma_shift_y;
    const i32 count = y & side->chroma_shift_y ? 1 : side->component_count;
    for (i32 to = 0; to < imin(count, 3) && args->repack; to++)
        add_row(rows, to, to ? chroma_y : y, 1, true, rows->codes[to]);
    if (!args->repack)
        make_components(rows, 0, side->chroma_shift_x ? 0 : colors - 1, y);
    if (!args->repack && side->chroma_shift_x && count > 1)
        make_components(rows, 1, 2, chroma_y);
    if (count > CONVERT_ALPHA)
        make_alpha(rows, y);
    if (is_packed_yuv(side))
        store_packed(rows, y);
    else
        for (i32 first = 0; first < count;)
            first += store_any_plane(rows, first, first ? chroma_y : y);
}

void SIMD_NAME(convert)(const KernelCall *call, int job) {
    const ConvertArgs *args = call->args;
    u8 *const *buffers = call->buffers;
    Rows rows = {args,
                 {{buffers[0], buffers[1], buffers[2], buffers[3]}},
                 {{buffers[4], buffers[5], buffers[6], buffers[7]}},
                 .sums = (i32 *)call->scratch + LANES32};
    const ptrdiff_t words = convert_row_words(args);
    for (i32 index = 0; index < CONVERT_COMPONENTS; index++)
        rows.codes[index] = rows.sums + (1 + index) * words;
    for (i32 index = 0; index < 3; index++)
        rows.resampled[index] = (float *)rows.sums + (1 + CONVERT_COMPONENTS + index) * words;
    const int end = imin((job + 1) * CONVERT_ROWS_PER_JOB, args->height);
    for (int y = job * CONVERT_ROWS_PER_JOB; y < end; y++)
        convert_row(&rows, y);
}

void SIMD_NAME(unpack)(const KernelCall *call, int y) {
    const UnpackArgs *args = call->args;
    unpack_run(call->buffers[0] + (i64)y * args->source_stride, args->width, args->bits, 0,
               args->width, (u16 *)(call->buffers[1] + (i64)y * args->target_stride));
}
