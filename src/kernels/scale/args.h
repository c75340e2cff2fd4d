/* Scales one plane down or up. The buffers are the source and the target. A tap is a source sample
 * that contributes to a target sample. */
#ifndef WEFT_KERNELS_SCALE_ARGS_H
#define WEFT_KERNELS_SCALE_ARGS_H

#include "kernels/common.h"

/* A row is a sequence of units. A unit is a pixel or, in packed 4:2:2, a group of two pixels. */
enum { PACKING_PIXELS, PACKING_YUYV, PACKING_UYVY, PACKING_RGB210 };

/* These are in the order of WeftAlphaRule. */
enum { ALPHA_WEIGHTED, ALPHA_PLAIN, ALPHA_MASK, ALPHA_STRICT };

enum { ALPHA_CHANNEL = 3 };

typedef struct ScaleLayout {
    i32 packing;
    i32 channels;     /* The samples in a unit. rgb210 has four, in a unit of four bytes. */
    i32 sample_bytes; /* It is 1 for rgb210. */
} ScaleLayout;

typedef struct ScaleArgs {
    ScaleLayout layout;
    i32 shift;                       /* The unused bits below a sample's value. */
    i32 source_width, source_height; /* Sizes are in this plane's pixels. */
    i32 target_width, target_height;
    i32 source_stride, target_stride;
    i32 factor; /* The factor to scale down by, or 0 to scale up by two. */
    i32 alpha;  /* It is ALPHA_PLAIN if the format has no alpha. */
    i32 nearest, wrap;
    i32 aligned; /* Every row of both planes starts at a multiple of 16 bytes. */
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

/* For scaling down, returns how many target units of a row have all their taps. */
INLINE i32 whole_units(const ScaleArgs *args, ScaleLayout layout, i32 factor) {
    return args->source_width / factor >> is_packed_422(layout);
}

/* For scaling down, these return the first tap in a row of target sample `index`, and the distance
 * between its taps. */
INLINE i32 first_tap(ScaleLayout layout, i32 factor, i32 index) {
    const i32 channel = index % layout.channels, start = (index - channel) * factor;
    return start + (is_packed_luma(layout, channel) ? (channel & 2) * factor + index % 2 : channel);
}

INLINE i32 tap_distance(ScaleLayout layout, i32 index) {
    return is_packed_luma(layout, index & 3) ? 2 : layout.channels;
}

/* For scaling up, these return the taps in a row that have the weights 3 and 1 in target sample
 * `index`. */
INLINE i32 near_tap(ScaleLayout layout, i32 index) {
    const i32 distance = tap_distance(layout, index);
    return index / distance / 2 * distance + index % distance;
}

INLINE i32 far_tap(ScaleLayout layout, i32 index) {
    const i32 distance = tap_distance(layout, index);
    return near_tap(layout, index) + (index / distance & 1 ? distance : -distance);
}

/* Clamps or wraps the byte offset `at`, which may lie up to one unit outside a source row. */
INLINE i32 byte_inside_row(const ScaleArgs *args, ScaleLayout layout, i32 at) {
    const bool luma = is_packed_luma(layout, at & 3);
    const i32 step = luma ? 2 : unit_bytes(layout);
    const i32 length = luma ? args->source_width : unit_count(layout, args->source_width);
    const i32 within = (at + 8 * step) % step;
    if (at >= 0 && at < length * step)
        return at;
    return (at < 0) == (args->wrap != 0) ? (length - 1) * step + within : within;
}

/* These layouts have specialised GPU kernels: up by 2, down by 2, 3 and 4, and down by any other
 * factor. */
/* clang-format off */
#define SCALE_FAST_LAYOUTS(ROW) \
    ROW(bytes1, PACKING_PIXELS, 1, 1) ROW(words1, PACKING_PIXELS, 1, 2) \
    ROW(bytes2, PACKING_PIXELS, 2, 1) ROW(words2, PACKING_PIXELS, 2, 2) \
    ROW(bytes3, PACKING_PIXELS, 3, 1) ROW(words3, PACKING_PIXELS, 3, 2) \
    ROW(bytes4, PACKING_PIXELS, 4, 1) ROW(words4, PACKING_PIXELS, 4, 2) \
    ROW(yuyv, PACKING_YUYV, 4, 1) ROW(uyvy, PACKING_UYVY, 4, 1)
/* clang-format on */

/* Returns how many bytes of a target row one thread of those kernels writes. */
INLINE i32 scale_group_bytes(ScaleLayout layout, i32 factor) {
    return layout.channels == 3 ? 24 : factor > 2 ? 8 : 16;
}

enum { SCALE_MAX_PAIRS = 4 };

/* Returns how many pairs of rows such a thread writes when scaling up. Small pixels need several,
 * to keep enough loads in flight. Two pairs of RGBA share the weighting of a source row. */
INLINE i32 scale_group_pairs(ScaleLayout layout) {
    if (layout.channels <= 2)
        return SCALE_MAX_PAIRS;
    return unit_bytes(layout) == 4 && !is_packed_422(layout) ? 2 : 1;
}

/* On the CPU, a job is this many target rows. */
INLINE i32 scale_job_rows(i32 factor) {
    return factor ? imax(64 / factor, 1) : 64;
}

/* The CPU's scratch space holds column sums or, for scaling up, two source rows with a margin on
 * each side. */
enum { SCALE_COLUMNS = 1024, SCALE_SUM_PLANES = 7, SCALE_MARGIN = 256 };

INLINE i32 padded_row_bytes(const ScaleArgs *args) {
    const i32 bytes = unit_count(args->layout, args->source_width) * unit_bytes(args->layout);
    return (bytes / SCALE_MARGIN + 3) * SCALE_MARGIN;
}

#endif
