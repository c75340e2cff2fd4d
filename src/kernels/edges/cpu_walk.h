/* Runs one tile on the CPU. Each source row passes through all stages while it is in the cache.
 * This file has the order of the work and the border modes, and the file that includes it has the
 * arithmetic. */
#ifndef WEFT_KERNELS_EDGES_CPU_WALK_H
#define WEFT_KERNELS_EDGES_CPU_WALK_H

#include "kernels/edges/cpu_tile.h"
#include "kernels/edges/gray.h"
#include "kernels/kernel.h"

#include <string.h>

/* The part of the next source row that is still to be prefetched. The later stages do that, so that
 * the memory bus is never idle. */
typedef struct Prefetch {
    const u8 *next, *end;
} Prefetch;

/* Each of these computes `count` values. A filter's value i comes from its input's values i, i + 1
 * and so on. The including file may store the sums in `across` in any order. */
static void gray_row(const EdgesArgs *args, const u8 *source, u8 *gray, int count);
static void blur_across(const u8 *gray, u16 *across, int count, Prefetch *prefetch);
static void blur_down(const u16 *const across[BLUR_TAPS], u8 *blurred, int count,
                      Prefetch *prefetch);
static void sobel_row(const u8 *const smooth[3], u8 *edges, int count, Prefetch *prefetch);

typedef struct Walk {
    const EdgesArgs *args;
    const u8 *source;
    TileRows *rows;
    /* The columns that the Sobel filter reads or, without it, the tile's columns. */
    int left, count;
    int next_across; /* The first row that has not been blurred along x. */
    Prefetch prefetch;
} Walk;

/* Converts `count` columns from `left` on to grey. Any of them may lie outside the picture. */
static void bordered_gray(Walk *walk, int y, int left, int count, u8 *gray) {
    const EdgesArgs *args = walk->args;
    if (reads_zero(args, y, args->height)) {
        memset(gray, 0, (size_t)count);
        return;
    }
    const u8 *row = walk->source + (i64)iclamp(y, 0, args->height - 1) * args->source_stride;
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
    walk->prefetch = (Prefetch){row + first * bytes, row + end * bytes};
}

static u16 *across_row(const Walk *walk, int y) {
    return walk->rows->across[(y + BLUR_TAPS) % BLUR_TAPS];
}

/* Computes row y of the grey or blurred picture. Rows must be requested in order. */
static void smooth_row(Walk *walk, int y, u8 *smooth) {
    if (!walk->args->blur) {
        bordered_gray(walk, y, walk->left, walk->count, smooth);
        return;
    }
    for (; walk->next_across <= y + BLUR_RADIUS; walk->next_across++) {
        bordered_gray(walk, walk->next_across, walk->left - BLUR_RADIUS,
                      walk->count + 2 * BLUR_RADIUS, walk->rows->gray);
        blur_across(walk->rows->gray, across_row(walk, walk->next_across), walk->count,
                    &walk->prefetch);
    }
    const u16 *across[BLUR_TAPS];
    for (int tap = 0; tap < BLUR_TAPS; tap++)
        across[tap] = across_row(walk, y - BLUR_RADIUS + tap);
    blur_down(across, smooth, walk->count, &walk->prefetch);
}

/* The Sobel filter applies the border mode to its own input. Wrapped columns are already
 * correct. */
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
                 .next_across = imax(top - margin, 0) - BLUR_RADIUS};
    u8(*ring)[TILE_PITCH] = walk.rows->smooth;
    for (int y = top - 1; args->sobel && y <= top; y++)
        bordered_smooth(&walk, y, ring[(y + 3) % 3]);
    for (int y = top; y < bottom; y++) {
        u8 *target = call->buffers[1] + (i64)y * args->target_stride + left;
        if (args->sobel) {
            bordered_smooth(&walk, y + 1, ring[(y + 1) % 3]);
            const u8 *const smooth[3] = {ring[(y + 2) % 3], ring[y % 3], ring[(y + 1) % 3]};
            sobel_row(smooth, target, count, &walk.prefetch);
        } else {
            smooth_row(&walk, y, target);
        }
    }
}

#endif
