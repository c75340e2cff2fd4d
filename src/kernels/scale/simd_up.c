/* Scaling up. Two source rows are copied into padded buffers, so that no loop has to handle an
 * edge. They give the two target rows that lie between them. */
#include "kernels/scale/simd_sums.h"

/* A target this large is written with non-temporal stores, since it would only evict the source
 * from the cache. */
enum { STREAMING_BYTES = 6 << 20 };

typedef struct RowPair {
    const ScaleArgs *args;
    u8 *source[2], *target[2];
    int target_bytes;
    bool streams;
    /* The shuffles that gather the near and far taps of a slice's first 8 target bytes, and of its
     * last 8. */
    vu8 slice_taps[2];
    /* The permutations that interleave a vector of even pixels with a vector of odd pixels. */
    vu32 zips[2];
} RowPair;

static void find_tables(RowPair *rows) {
    const ScaleLayout layout = rows->args->layout;
    for (int part = 0; part < 2; part++) {
        u8 slice[SLICE_BYTES];
        for (int at = 0; at < SLICE_BYTES; at++) {
            const int index = part * 8 + at / 2;
            const int tap = at % 2 ? far_tap(layout, index) : near_tap(layout, index);
            slice[at] = (u8)(tap + layout.channels);
        }
        rows->slice_taps[part] = repeat_slice(slice);
    }
    const int unit = lane_of(rows->args) == LANE_WORD ? layout.channels : 1;
    for (int part = 0; part < 2; part++)
        for (int lane = 0; lane < LANES32; lane++) {
            const int index = part * (LANES32 / unit * unit) + lane, pixel = index / unit;
            rows->zips[part][lane] = (u32)(pixel % 2 * LANES32 + pixel / 2 * unit + index % unit);
        }
}

static void pad_row(const ScaleArgs *args, const u8 *source, int y, u8 *padded) {
    const ScaleLayout layout = args->layout;
    const int unit = unit_bytes(layout), bytes = unit_count(layout, args->source_width) * unit;
    source += (i64)iclamp(y, 0, args->source_height - 1) * args->source_stride;
    memcpy(padded, source, (size_t)bytes);
    for (int at = -unit; at < 0; at++)
        padded[at] = source[byte_inside_row(args, layout, at)];
    for (int at = is_packed_422(layout) ? bytes - 2 : bytes; at < bytes + unit; at++)
        padded[at] = source[byte_inside_row(args, layout, at)];
}

INLINE void store_block(u8 *to, vu8 bytes, bool rgb, bool streams, int room) {
    u8 all[VECTOR_BYTES];
    const bool fits = room >= (rgb ? VECTOR_BYTES * 3 / 4 : VECTOR_BYTES);
    if (rgb)
        store_three_quarters(fits ? to : all, bytes);
    else if (streams && fits)
        store_streaming(to, bytes);
    else
        vstore(fits ? to : all, bytes);
    if (!fits)
        memcpy(to, all, (size_t)room);
}

/* Scales 8-bit samples from target byte `at` to the end, or up to a pixel that is not opaque.
 * Returns the first byte that is not done. */
INLINE int upscale_slices(const RowPair *pair, int at, bool rgb) {
    const RowPair rows = *pair;
    const int step = rgb ? 6 : 8, margin = rows.args->layout.channels;
    const vu8 opacity = opacity_bytes(rows.args);
    const vi8 weights = (vi8)((vu16){0} + 0x0103);
    const u16 bias = rows.args->nearest ? 8 : 0;
    for (; at < rows.target_bytes; at += 2 * SLICES * step) {
        const vu8 top = load_slices(rows.source[0] + at / 2 - margin, step);
        const vu8 bottom = load_slices(rows.source[1] + at / 2 - margin, step);
        if (!rgb && any_bit(opacity & ~(top & bottom)))
            break;
        vu16 upper[2], lower[2];
        for (int part = 0; part < 2; part++) {
            const vu8 taps = rows.slice_taps[part];
            const vu16 above = (vu16)dot_pairs_u8(pick_in_slices(top, taps), weights);
            const vu16 below = (vu16)dot_pairs_u8(pick_in_slices(bottom, taps), weights);
            const vu16 both = above + below + bias;
            upper[part] = (both + above + above) >> 4;
            lower[part] = (both + below + below) >> 4;
        }
        const int room = rows.target_bytes - at;
        store_block(rows.target[0] + at, narrow_in_slices(upper[0], upper[1]), rgb, rows.streams,
                    room);
        store_block(rows.target[1] + at, narrow_in_slices(lower[0], lower[1]), rgb, rows.streams,
                    room);
    }
    return at;
}

/* Scales from target byte `at` to `end` or a little past it, and returns the first byte that is not
 * done. */
INLINE int upscale_sums(const RowPair *pair, int at, int end, Lane lane) {
    const RowPair rows = *pair;
    const Rules rules = rules_of(rows.args);
    const int size = lane_bytes(lane), unit = unit_bytes(rows.args->layout);
    const int used = LANES32 * size / unit * unit;
    for (; at < imin(end, rows.target_bytes); at += 2 * used) {
        Sums across[2][2]; /* [top or bottom][even or odd] */
        for (int row = 0; row < 2; row++) {
            const u8 *from = rows.source[row] + at / 2;
            const Sums near = load_taps(from, lane, rules);
            across[row][0] = add_sums(near, 3, load_taps(from - unit, lane, rules), lane);
            across[row][1] = add_sums(near, 3, load_taps(from + unit, lane, rules), lane);
        }
#pragma GCC unroll 2
        for (int row = 0; row < 2; row++) {
            const Units even =
                resolve_sums(add_sums(across[row][0], 3, across[!row][0], lane), 16, lane, rules);
            const Units odd =
                resolve_sums(add_sums(across[row][1], 3, across[!row][1], lane), 16, lane, rules);
            for (int part = 0, to = at; part < 2 && to < rows.target_bytes; part++, to += used) {
                const Units both = {pick_words_of_two(even.low, odd.low, rows.zips[part]),
                                    pick_words_of_two(even.high, odd.high, rows.zips[part])};
                store_some_units(rows.target[row] + to, both, size,
                                 (rows.target_bytes - to) / size);
            }
        }
    }
    return at;
}

static void upscale_rows(const RowPair *rows) {
    enum { TRANSLUCENT_RUN = 512 };
    const ScaleLayout layout = rows->args->layout;
    const Lane lane = lane_of(rows->args);
    if (lane == LANE_WORD)
        upscale_sums(rows, 0, rows->target_bytes, LANE_WORD);
    else if (lane == LANE_RGBA64)
        upscale_sums(rows, 0, rows->target_bytes, LANE_RGBA64);
    else if (lane == LANE_RGB210)
        upscale_sums(rows, 0, rows->target_bytes, LANE_RGB210);
    else if (layout.channels == 3)
        upscale_slices(rows, 0, true);
    else
        for (int at = 0; (at = upscale_slices(rows, at, false)) < rows->target_bytes;)
            at = upscale_sums(rows, at, at + TRANSLUCENT_RUN, LANE_RGBA);
    if (is_packed_422(layout) && rows->args->target_width % 2)
        for (int row = 0; row < 2; row++) {
            u8 *luma =
                rows->target[row] + rows->target_bytes - 4 + (layout.packing == PACKING_UYVY);
            luma[2] = luma[0];
        }
}

/* Pair j is source rows j - 1 and j, and target rows 2j - 1 and 2j. At the top and the bottom, the
 * two rows of a pair are the same row. */
void SIMD_NAME(scale_up)(const KernelCall *call, int job) {
    const ScaleArgs *args = call->args;
    u8 *scratch = (u8 *)call->scratch + SCALE_MARGIN, *target = call->buffers[1];
    RowPair rows = {.args = args, .source = {scratch, scratch + padded_row_bytes(args)}};
    rows.target_bytes = unit_count(args->layout, args->target_width) * unit_bytes(args->layout);
    rows.streams = (i64)rows.target_bytes * args->target_height >= STREAMING_BYTES &&
                   ((size_t)target | args->target_stride) % VECTOR_BYTES == 0;
    find_tables(&rows);
    const int pairs = scale_job_rows(0) / 2, first = job * pairs;
    pad_row(args, call->buffers[0], first - 1, rows.source[1]);
    for (int j = first; j < first + pairs && j <= args->target_height / 2; j++) {
        u8 *spare = rows.source[0];
        rows.source[0] = rows.source[1];
        rows.source[1] = spare;
        pad_row(args, call->buffers[0], j, spare);
        for (int row = 0; row < 2; row++)
            rows.target[row] = target + (i64)iclamp(2 * j - 1 + row, 0, args->target_height - 1) *
                                            args->target_stride;
        upscale_rows(&rows);
    }
    finish_streaming();
}
