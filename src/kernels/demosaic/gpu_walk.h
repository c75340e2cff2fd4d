/* The sliding-window kernel, for AHD's usual settings. A block walks down a band of a strip, a row
 * of quads at each step. A thread has one column of quads, keeps its past rows in registers, and
 * gets the adjacent columns from its neighbours.
 *
 * The stages are those of a tile. Each runs as soon as the rows below it are there, so it lies
 * above the stage before it in the window. */
#ifndef WEFT_KERNELS_DEMOSAIC_GPU_WALK_H
#define WEFT_KERNELS_DEMOSAIC_GPU_WALK_H

#include "kernels/demosaic/gpu_samples.h"
#include "kernels/demosaic/stages.h"

/* The first of the two rows of the window that each stage fills. */
enum { ROW_OUTPUT, ROW_CHOICE, ROW_COUNTS, ROW_LAB, ROW_GREENS, ROW_MOSAIC = WALK_HALO };

/* A slot of shared memory holds two rows of one plane. The mosaic and the greens are needed for
 * several steps, and would take too many registers, so each has a ring of slots. */
enum { RING_SLOTS = 4, SLOT_MOSAIC = 0, SLOT_GREENS = RING_SLOTS, SLOT_LAB = 2 * RING_SLOTS };
enum { SLOT_DIFFERENCES = SLOT_LAB, SLOT_COUNTS = SLOT_LAB + 6, SLOTS };
enum { SLOT_SIZE = 2 * WALK_THREADS };

typedef struct Walker {
    Lanes *window;
    LOCAL uint2 *slots;
    i32 threads[3]; /* The thread to the left, this one, and the one to the right. */
    i32 columns[2]; /* The quad's columns in the mosaic. */
    i32 loaded[4];  /* The next quad's samples. */
} Walker;

#define EACH_WINDOW_SITE(window, row, statement)                                                   \
    UNROLL for (i32 corner = 0; corner < 4; corner++) {                                            \
        const Site site = {0, corner & 1, (row) + (corner >> 1), window};                          \
        statement;                                                                                 \
    }

/* Moves some planes of the window up by a row of quads. */
INLINE void slide(Lanes *window, i32 first_plane, i32 planes) {
    UNROLL
    for (i32 plane = first_plane; plane < first_plane + planes; plane++) {
        UNROLL
        for (i32 at = 0; at < (WINDOW_HEIGHT - 2) * WINDOW_WIDTH; at++)
            window[plane * WINDOW_SIZE + at] = window[plane * WINDOW_SIZE + at + 2 * WINDOW_WIDTH];
    }
}

/* Fills two rows of a plane from a slot: the columns beside the thread's own, and those too if
 * `with_own`. The compiler drops the loads that no stage needs. */
INLINE void fetch_rows(const Walker *walker, i32 plane, i32 row, i32 slot, bool with_own) {
    UNROLL
    for (i32 x = -2; x < WINDOW_WIDTH - 2; x++) {
        if (x >> 1 == 0 && !with_own)
            continue;
        const uint2 column =
            walker
                ->slots[slot * SLOT_SIZE + (x & 1) * WALK_THREADS + walker->threads[1 + (x >> 1)]];
        walker->window[window_index(plane, x, row)] = (Lanes)column.x;
        walker->window[window_index(plane, x, row + 1)] = (Lanes)column.y;
    }
}

/* Trades two new rows of some planes with the neighbours. Another barrier must come before the
 * slots are written again. */
INLINE void exchange_rows(const Walker *walker, i32 plane, i32 planes, i32 row, i32 slot) {
    UNROLL
    for (i32 at = 0; at < 2 * planes; at++) {
        const Lanes *column = walker->window + window_index(plane + (at >> 1), at & 1, row);
        walker->slots[slot * SLOT_SIZE + at * WALK_THREADS + THREAD_X] =
            words2((u32)column[0], (u32)column[WINDOW_WIDTH]);
    }
    BARRIER();
    UNROLL
    for (i32 at = 0; at < planes; at++)
        fetch_rows(walker, plane + at, row, slot + at, false);
}

/* Returns the slot of a ring that holds rows y and y + 1 of the area. */
INLINE i32 ring_slot(i32 first, i32 y) {
    return first + (y >> 1 & (RING_SLOTS - 1));
}

/* Fills the pairs of rows that start at `first` to `last` from a plane's ring. */
INLINE void recall_rows(const Walker *walker, i32 plane, i32 first_slot, i32 y, i32 first,
                        i32 last) {
    UNROLL
    for (i32 row = first; row <= last; row += 2)
        fetch_rows(walker, plane, row, ring_slot(first_slot, y + row), true);
}

/* Turns the colours of two pixels into the target's samples. */
INLINE void develop_pixels(const DemosaicArgs *args, Lanes *samples) {
    if (args->has_matrix) {
        UNROLL
        for (i32 at = 0; at < 6; at += 3) {
            const Colour colour = {samples[at], samples[at + 1], samples[at + 2]};
            UNROLL
            for (i32 channel = 0; channel < 3; channel++)
                samples[at + channel] = apply_matrix_row(colour.red, colour.green, colour.blue,
                                                         args->matrix + 3 * channel);
        }
    }
    if (args->has_curve) {
        UNROLL
        for (i32 at = 0; at < 6; at++)
            samples[at] = srgb_encoded(samples[at]);
    }
    if (args->target_bits < 16) {
        UNROLL
        for (i32 at = 0; at < 6; at++)
            samples[at] = narrowed(samples[at], args->target_bits);
    }
}

/* Stores what lies within the area of pixels x and x + 1 of a row. */
INLINE void store_pixels(const DemosaicArgs *args, GLOBAL u8 *to, i32 x, const Lanes *samples) {
    const i32 bytes = args->target_bytes;
    if (x >= 0 && x + 1 < args->area_width && args->step_x == 3 * bytes &&
        is_aligned(to, 0, (u32)(2 * bytes))) {
        UNROLL
        for (i32 at = 0; at < 6; at += 2) {
            if (bytes == 1)
                *(GLOBAL u16 *)(to + at) = (u16)(samples[at] | samples[at + 1] << 8);
            else
                store4(to + 2 * at, pick_bytes((u32)samples[at], (u32)samples[at + 1], 0x5410));
        }
        return;
    }
    UNROLL
    for (i32 at = 0; at < 6; at++)
        if ((u32)(x + at / 3) < (u32)args->area_width)
            store_sample(args, to + at / 3 * args->step_x, at % 3, (u32)samples[at]);
}

INLINE void output_quad(const DemosaicArgs *args, GLOBAL u8 *target, const Lanes *window, i32 x,
                        i32 y) {
    UNROLL
    for (i32 row = 0; row < 2; row++) {
        Lanes samples[6];
        UNROLL
        for (i32 at = 0; at < 6; at++)
            samples[at] = window[window_index(PLANE_RED + at % 3, at / 3, ROW_OUTPUT + row)];
        develop_pixels(args, samples);
        if ((u32)(y + row) < (u32)args->area_height)
            store_pixels(args, target + (i64)(y + row) * args->step_y, x, samples);
    }
}

/* Starts to load the quad whose first row is row y of the area. */
INLINE void load_quad(Walker *walker, const DemosaicArgs *args, GLOBAL const u8 *source, i32 y) {
    GLOBAL const u8 *rows[2] = {mosaic_row(args, source, args->area_y + y),
                                mosaic_row(args, source, args->area_y + y + 1)};
    load_pairs(args, rows, 2, walker->columns, walker->loaded);
}

/* The first half of a step fills the rings. Row 0 of the window is row y of the area. */
INLINE void step_greens(Walker *walker, const DemosaicArgs *args, GLOBAL const u8 *source, i32 y) {
    Lanes *window = walker->window;
    EACH_WINDOW_SITE(window, ROW_MOSAIC,
                     put(site, PLANE_MOSAIC, widened(walker->loaded[corner], args->source_bits)))
    if (args->has_levels)
        EACH_WINDOW_SITE(
            window, ROW_MOSAIC,
            put(site, PLANE_MOSAIC, levelled(get(site, PLANE_MOSAIC, 0, 0), args->levels[corner])))
    /* The next step's samples arrive during this one. */
    load_quad(walker, args, source, y + ROW_MOSAIC + 2);
    exchange_rows(walker, PLANE_MOSAIC, 1, ROW_MOSAIC, ring_slot(SLOT_MOSAIC, y + ROW_MOSAIC));
    recall_rows(walker, PLANE_MOSAIC, SLOT_MOSAIC, y, ROW_MOSAIC - 4, ROW_MOSAIC - 2);
    EACH_WINDOW_SITE(window, ROW_GREENS, ahd_greens(site))
    exchange_rows(walker, PLANE_GREENS, 1, ROW_GREENS, ring_slot(SLOT_GREENS, y + ROW_GREENS));
}

/* The second half leaves the colours of the quad in row 0 of the window. */
INLINE void step_colours(const Walker *walker, const DemosaicArgs *args, i32 y) {
    Lanes *window = walker->window;
    slide(window, PLANE_LAB, 6); /* The colours and their differences share these planes. */
    slide(window, PLANE_COUNTS, 1);
    recall_rows(walker, PLANE_GREENS, SLOT_GREENS, y, ROW_GREENS - 2, ROW_GREENS - 2);
    EACH_WINDOW_SITE(window, ROW_LAB, ahd_lab(site))
    exchange_rows(walker, PLANE_LAB, 6, ROW_LAB, SLOT_LAB);
    EACH_WINDOW_SITE(window, ROW_COUNTS, ahd_count(site))
    exchange_rows(walker, PLANE_COUNTS, 1, ROW_COUNTS, SLOT_COUNTS);
    recall_rows(walker, PLANE_MOSAIC, SLOT_MOSAIC, y, ROW_CHOICE - 1, ROW_CHOICE + 1);
    recall_rows(walker, PLANE_GREENS, SLOT_GREENS, y, ROW_CHOICE - 1, ROW_CHOICE + 1);
    EACH_WINDOW_SITE(window, ROW_CHOICE, ahd_choose(site, VIEW_RESULT))
    EACH_WINDOW_SITE(window, ROW_CHOICE, median_differences(site))
    exchange_rows(walker, PLANE_RED_MINUS_GREEN, 2, ROW_CHOICE, SLOT_DIFFERENCES);
}

INLINE void walk_band(GLOBAL const u8 *source, GLOBAL u8 *target, const DemosaicArgs *args,
                      LOCAL uint2 *slots) {
    const i32 x = BLOCK_X * walk_strip_width(THREAD_COLUMNS) + 2 * THREAD_X - WALK_HALO -
                  red_phase(args->area_x, args->red_x);
    const i32 top = BLOCK_Y * walk_band_height(args) - red_phase(args->area_y, args->red_y);
    const i32 bottom = imin(top + walk_band_height(args), args->area_height);
    const bool has_output = THREAD_X >= WALK_HALO / 2 && THREAD_X < THREAD_COLUMNS - WALK_HALO / 2;
    target += args->origin + (i64)x * args->step_x;
    Lanes window[TILE_PLANES * WINDOW_SIZE] = {0};
    Walker walker = {
        window,
        slots,
        {imax(THREAD_X - 1, 0), THREAD_X, imin(THREAD_X + 1, THREAD_COLUMNS - 1)},
        {mirrored(args->area_x + x, args->width), mirrored(args->area_x + x + 1, args->width)}};
    load_quad(&walker, args, source, top - WALK_HALO);
    /* The band does not depend on the second half of the first steps. */
    NO_UNROLL
    for (i32 y = top - WALK_HALO - ROW_MOSAIC; y < top - 2 * ROW_LAB; y += 2)
        step_greens(&walker, args, source, y);
    NO_UNROLL
    for (i32 y = top - 2 * ROW_LAB; y < bottom; y += 2) {
        step_greens(&walker, args, source, y);
        step_colours(&walker, args, y);
        if (y >= top && has_output) {
            if (args->passes)
                EACH_WINDOW_SITE(window, ROW_OUTPUT, median_update(site))
            output_quad(args, target, window, x, y);
        }
    }
}

#endif
