/* One tile on the CPU: each source row passes through all stages while it is in the cache.
 * This file has the order of the work and the border rules. Its includer has the arithmetic. */
#ifndef WEFT_KERNELS_EDGES_CPU_WALK_H
#define WEFT_KERNELS_EDGES_CPU_WALK_H

#include "kernels/edges/cpu_tile.h"
#include "kernels/edges/gray.h"
#include "kernels/kernel.h"

#include <string.h>

/* The source row that comes next. The later stages fetch it, so that memory is never idle. */
typedef struct Ahead {
    const u8 *next, *end;
} Ahead;

/* Each makes `count` values. Value i of a filter comes from its input's values i, i + 1 and on.
 * The order of the sums within `across` is the includer's own. */
static void gray_row(const EdgesArgs *args, const u8 *source, u8 *gray, int count);
static void blur_across(const u8 *gray, u16 *across, int count, Ahead *ahead);
static void blur_down(const u16 *const across[BLUR_TAPS], u8 *blurred, int count, Ahead *ahead);
static void sobel_row(const u8 *const smooth[3], u8 *edges, int count, Ahead *ahead);

typedef struct Walk {
    const EdgesArgs *args;
    const u8 *source;
    TileRows *rows;
    int left, count; /* the columns that the Sobel filter reads, or else the tile's */
    int next_across; /* the first row that has not been blurred along x */
    Ahead ahead;
} Walk;

/* Grey for `count` columns from `left`, any of which may lie outside. */
static void bordered_gray(Walk *walk, int y, int left, int count, u8 *gray) {
    const EdgesArgs *args = walk->args;
    if (reads_zero(args, y, args->height)) {
        memset(gray, 0, (size_t)count);
        return;
    }
    const u8 *row = walk->source + (size_t)iclamp(y, 0, args->height - 1) * args->source_stride;
    const int first = imax(left, 0), end = imin(left + count, args->width);
    const int bytes = pixel_bytes(args->pixel);
    gray_row(args, row + first * bytes, gray + first - left, end - first);
    for (int x = left; x < left + count; x++) {
        if (x == first)
            x = end - 1;
        else if (args->border == BORDER_ZERO)
            gray[x - left] = 0;
        else
            gray[x - left] = (u8)gray_at(args, args->pixel, row, border_column(args, x));
    }
    if (y + 1 < args->height)
        row += args->source_stride;
    walk->ahead = (Ahead){row + first * bytes, row + end * bytes};
}

static u16 *across_row(const Walk *walk, int y) {
    return walk->rows->across[(y + BLUR_TAPS) % BLUR_TAPS];
}

/* Row y of the grey or blurred picture. Rows are asked for in order. */
static void smooth_row(Walk *walk, int y, u8 *smooth) {
    if (!walk->args->blur) {
        bordered_gray(walk, y, walk->left, walk->count, smooth);
        return;
    }
    for (; walk->next_across <= y + BLUR_REACH; walk->next_across++) {
        bordered_gray(walk, walk->next_across, walk->left - BLUR_REACH,
                      walk->count + 2 * BLUR_REACH, walk->rows->gray);
        blur_across(walk->rows->gray, across_row(walk, walk->next_across), walk->count,
                    &walk->ahead);
    }
    const u16 *across[BLUR_TAPS];
    for (int tap = 0; tap < BLUR_TAPS; tap++)
        across[tap] = across_row(walk, y - BLUR_REACH + tap);
    blur_down(across, smooth, walk->count, &walk->ahead);
}

/* The Sobel filter applies the border rule to its own input. Wrapped columns are right already. */
static void bordered_smooth(Walk *walk, int y, u8 *smooth) {
    const EdgesArgs *args = walk->args;
    if (reads_zero(args, y, args->height)) {
        memset(smooth, 0, (size_t)walk->count);
        return;
    }
    smooth_row(walk, iclamp(y, 0, args->height - 1), smooth);
    if (args->border == BORDER_WRAP)
        return;
    const int last = walk->count - 1;
    if (walk->left < 0)
        smooth[0] = args->border == BORDER_ZERO ? 0 : smooth[1];
    if (walk->left + last == args->width)
        smooth[last] = args->border == BORDER_ZERO ? 0 : smooth[last - 1];
}

static void walk_tile(const KernelCall *call, int job) {
    const EdgesArgs *args = call->args;
    const int left = job % tiles_across(args) * TILE_COLUMNS;
    const int top = job / tiles_across(args) * tile_height(args);
    const int count = imin(TILE_COLUMNS, args->width - left);
    const int bottom = imin(top + tile_height(args), args->height);
    const int margin = args->sobel;
    Walk walk = {.args = args,
                 .source = call->buffers[0],
                 .rows = call->scratch,
                 .left = left - margin,
                 .count = count + 2 * margin,
                 .next_across = imax(top - margin, 0) - BLUR_REACH};
    u8(*ring)[TILE_PITCH] = walk.rows->smooth;
    for (int y = top - 1; args->sobel && y <= top; y++)
        bordered_smooth(&walk, y, ring[(y + 3) % 3]);
    for (int y = top; y < bottom; y++) {
        u8 *target = call->buffers[1] + (size_t)y * args->target_stride + left;
        if (args->sobel) {
            bordered_smooth(&walk, y + 1, ring[(y + 1) % 3]);
            const u8 *const smooth[3] = {ring[(y + 2) % 3], ring[y % 3], ring[(y + 1) % 3]};
            sobel_row(smooth, target, count, &walk.ahead);
        } else {
            smooth_row(&walk, y, target);
        }
    }
}

#endif
