/* One plane, scaled down or up. Buffers: the source, the target. */
#ifndef WEFT_KERNELS_SCALE_ARGS_H
#define WEFT_KERNELS_SCALE_ARGS_H

#include "kernels/common.h"

/* A row is a run of units: pixels, or in packed 4:2:2 the groups of two pixels. */
enum { PACKING_PIXELS, PACKING_YUYV, PACKING_UYVY, PACKING_DETAIL };

/* In the order of WeftAlphaRule. */
enum { ALPHA_WEIGHTED, ALPHA_PLAIN, ALPHA_MASK, ALPHA_STRICT };

enum { ALPHA_CHANNEL = 3 };

typedef struct ScaleLayout {
    i32 packing;
    i32 channels;     /* samples in a unit; rgb210 has four, in a unit of four bytes */
    i32 sample_bytes; /* 1 for rgb210 */
} ScaleLayout;

typedef struct ScaleArgs {
    ScaleLayout layout;
    i32 shift;                       /* unused bits below a value */
    i32 source_width, source_height; /* in this plane's pixels */
    i32 target_width, target_height;
    u32 source_stride, target_stride;
    i32 factor; /* 0 for up by two */
    i32 alpha;  /* ALPHA_PLAIN if there is none */
    i32 nearest, wrap;
    i32 aligned; /* every row of both planes starts at a multiple of 16 bytes */
} ScaleArgs;

INLINE bool is_packed_422(ScaleLayout layout) {
    return layout.packing == PACKING_YUYV || layout.packing == PACKING_UYVY;
}

INLINE bool is_packed_luma(ScaleLayout layout, i32 channel) {
    return is_packed_422(layout) && (channel & 1) == (layout.packing == PACKING_UYVY);
}

INLINE i32 unit_bytes(ScaleLayout layout) {
    return layout.channels * layout.sample_bytes;
}

INLINE i32 unit_count(ScaleLayout layout, i32 width) {
    return is_packed_422(layout) ? (width + 1) / 2 : width;
}

/* Scaling down: the target units of a row that have all their taps. */
INLINE i32 whole_units(const ScaleArgs *args, ScaleLayout layout, i32 factor) {
    return args->source_width / factor >> is_packed_422(layout);
}

/* Scaling down: the first sample of a row that target sample `index` takes, and the distance from
 * there to the next. */
INLINE i32 first_tap(ScaleLayout layout, i32 factor, i32 index) {
    const i32 channel = index % layout.channels, start = (index - channel) * factor;
    return start + (is_packed_luma(layout, channel) ? (channel & 2) * factor + index % 2 : channel);
}

INLINE i32 tap_distance(ScaleLayout layout, i32 index) {
    return is_packed_luma(layout, index & 3) ? 2 : layout.channels;
}

/* Scaling up: the samples of a row that weigh 3 and 1 in target sample `index`. */
INLINE i32 near_tap(ScaleLayout layout, i32 index) {
    const i32 distance = tap_distance(layout, index);
    return index / distance / 2 * distance + index % distance;
}

INLINE i32 far_tap(ScaleLayout layout, i32 index) {
    const i32 distance = tap_distance(layout, index);
    return near_tap(layout, index) + (index / distance & 1 ? distance : -distance);
}

/* The byte of a source row that stands for byte `at`, which may lie up to a unit outside it. */
INLINE i32 byte_inside_row(const ScaleArgs *args, ScaleLayout layout, i32 at) {
    const bool luma = is_packed_luma(layout, at & 3);
    const i32 step = luma ? 2 : unit_bytes(layout);
    const i32 length = luma ? args->source_width : unit_count(layout, args->source_width);
    const i32 within = (at + 8 * step) % step;
    if (at >= 0 && at < length * step)
        return at;
    return (at < 0) == (args->wrap != 0) ? (length - 1) * step + within : within;
}

/* The layouts that have GPU kernels of their own, for up by 2, down by 2, 3 and 4, and the rest. */
/* clang-format off */
#define SCALE_FAST_LAYOUTS(ROW) \
    ROW(bytes1, PACKING_PIXELS, 1, 1) ROW(words1, PACKING_PIXELS, 1, 2) \
    ROW(bytes2, PACKING_PIXELS, 2, 1) ROW(words2, PACKING_PIXELS, 2, 2) \
    ROW(bytes3, PACKING_PIXELS, 3, 1) ROW(words3, PACKING_PIXELS, 3, 2) \
    ROW(bytes4, PACKING_PIXELS, 4, 1) ROW(words4, PACKING_PIXELS, 4, 2) \
    ROW(yuyv, PACKING_YUYV, 4, 1) ROW(uyvy, PACKING_UYVY, 4, 1)
/* clang-format on */

/* How much of a target row one thread of those makes. */
INLINE i32 scale_group_bytes(ScaleLayout layout, i32 factor) {
    return layout.channels == 3 ? 24 : factor > 2 ? 8 : 16;
}

enum { SCALE_MOST_PAIRS = 4 };

/* And scaling up, how many pairs of rows. Small pixels need several, to keep loads in flight. */
INLINE i32 scale_group_pairs(ScaleLayout layout) {
    return layout.channels <= 2 ? SCALE_MOST_PAIRS : 1;
}

/* On the CPU, a job is this many target rows. */
INLINE i32 scale_job_rows(i32 factor) {
    return factor ? imax(64 / factor, 1) : 64;
}

/* The CPU's scratch space: sums of columns, or two source rows with a margin on each side. */
enum { SCALE_COLUMNS = 1024, SCALE_SUM_PLANES = 7, SCALE_MARGIN = 256 };

INLINE i32 padded_row_bytes(const ScaleArgs *args) {
    const i32 bytes = unit_count(args->layout, args->source_width) * unit_bytes(args->layout);
    return (bytes / SCALE_MARGIN + 3) * SCALE_MARGIN;
}

#endif
