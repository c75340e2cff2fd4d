/* The sliding-window kernel: one warp walks down a band of a strip, a row at a time. Each lane has
 * eight columns, keeps their past rows in registers, and gets the adjacent columns from its
 * neighbours. */
#ifndef WEFT_KERNELS_EDGES_GPU_WALK_H
#define WEFT_KERNELS_EDGES_GPU_WALK_H

#include "kernels/edges/gpu_packed.h"

enum { MAX_LANE_WORDS = 16, MAX_ROWS_AHEAD = 4, EXCHANGE_WORDS = 4 * WALK_LANES };

/* These are compile-time constants of one kernel. The tuning ladder in bench/ varies them. */
typedef struct WalkStyle {
    i32 pixel;
    i32 rows_ahead; /* How many rows are loaded in advance: 1, 2 or 4. */
    /* Odd bands walk upwards, so that two bands read the rows that they share at the same time. */
    bool alternate;
} WalkStyle;

typedef struct Lane {
    i32 x;        /* The lane's first column, which may lie outside the picture. */
    i32 source_x; /* That column after the border mode is applied. */
    bool whole;   /* The lane's source pixels can be loaded as aligned words. */
    bool stores, stores_whole;
    /* Selectors that repeat the edge columns, and masks that clear what reads as zero. */
    u32 gray_picks[2], window_picks[4], keep[2];
} Lane;

/* Returns the selector that picks four columns from `first` on, out of eight that start at
 * `base`. */
INLINE u32 column_picks(const EdgesArgs *args, i32 first, i32 base) {
    u32 picks = 0;
    UNROLLED for (i32 index = 0; index < 4; index++) {
        const i32 x = first + index;
        const i32 column = args->border == BORDER_CLAMP ? iclamp(x, 0, args->width - 1) : x;
        picks |= (u32)((column - base) & 7) << 4 * index;
    }
    return picks;
}

INLINE Lane lane_make(const EdgesArgs *args, i32 pixel, GLOBAL const u8 *source,
                      GLOBAL const u8 *target) {
    Lane lane;
    const i32 x = lane.x = BLOCK_X * STRIP_PIXELS + (THREAD_X - 1) * LANE_PIXELS;
    const bool needed = x < args->width + BLUR_RADIUS + 1;
    lane.source_x = needed ? border_column(args, x) : 0;
    if (args->border != BORDER_WRAP)
        lane.source_x &= -LANE_PIXELS;
    lane.whole = lane.source_x % LANE_PIXELS == 0 && lane.source_x + LANE_PIXELS <= args->width &&
                 is_aligned(source, args->source_stride, pixel_bytes(pixel) % 2 ? 8 : 16);
    lane.stores = THREAD_X > 0 && THREAD_X < WALK_LANES - 1 && x < args->width;
    lane.stores_whole =
        x + LANE_PIXELS <= args->width && is_aligned(target, args->target_stride, 8);
    UNROLLED for (i32 word = 0; word < 2; word++) {
        lane.gray_picks[word] = column_picks(args, x + 4 * word, x);
        lane.keep[word] = 0;
        UNROLLED for (i32 index = 0; index < 4; index++) {
            if (!reads_zero(args, x + 4 * word + index, args->width))
                lane.keep[word] |= 255u << 8 * index;
        }
    }
    UNROLLED for (i32 window = 0; window < 4; window++) {
        lane.window_picks[window] =
            column_picks(args, x + 2 * window - 1, x + (window == 0 ? -4 : (window == 3 ? 4 : 0)));
    }
    return lane;
}

INLINE GLOBAL const u8 *source_row(const EdgesArgs *args, GLOBAL const u8 *source, i32 y) {
    return source + (i64)iclamp(y, 0, args->height - 1) * args->source_stride;
}

INLINE void lane_load(const Lane *lane, i32 pixel, GLOBAL const u8 *row, u32 *words) {
    const i32 bytes = pixel_bytes(pixel);
    GLOBAL const u8 *from = row + (u32)(lane->source_x * bytes);
    UNROLLED for (i32 word = 0; word < 2 * bytes; word += bytes % 2 ? 2 : 4) {
        if (bytes % 2) {
            const uint2 two = load8(from + 4 * word);
            words[word] = two.x, words[word + 1] = two.y;
        } else {
            const uint4 four = load16(from + 4 * word);
            words[word] = four.x, words[word + 1] = four.y;
            words[word + 2] = four.z, words[word + 3] = four.w;
        }
    }
}

/* Converts the lane's columns to grey a pixel at a time, if they cannot be loaded as aligned
 * words. */
INLINE void lane_gather(const EdgesArgs *args, const Lane *lane, i32 pixel, GLOBAL const u8 *row,
                        u32 gray[2]) {
    const i32 after_last = args->border == BORDER_WRAP ? 0 : args->width - 1;
    i32 x = lane->source_x;
    gray[0] = gray[1] = 0;
    UNROLLED for (i32 index = 0; index < LANE_PIXELS; index++) {
        gray[index / 4] |= gray_at(args, pixel, row, x) << index % 4 * 8;
        x = x + 1 < args->width ? x + 1 : after_last;
    }
}

/* Fills words 0 and 3 with the nearest words of the neighbouring lanes. Without warp shuffles they
 * pass through the shared memory `exchange`, which needs a barrier before it is used again. */
INLINE void exchange_halo(u32 words[4], LOCAL u32 *exchange) {
#ifdef HAVE_PTX
    asm volatile("shfl.sync.up.b32 %0, %1, 1, 0, -1;" : "=r"(words[0]) : "r"(words[2]));
    asm volatile("shfl.sync.down.b32 %0, %1, 1, 31, -1;" : "=r"(words[3]) : "r"(words[1]));
#else
    exchange[2 * THREAD_X] = words[1];
    exchange[2 * THREAD_X + 1] = words[2];
    BARRIER();
    words[0] = exchange[imax(2 * THREAD_X - 1, 0)];
    words[3] = exchange[imin(2 * THREAD_X + 2, 2 * WALK_LANES - 1)];
#endif
}

INLINE void lane_store(const EdgesArgs *args, const Lane *lane, GLOBAL u8 *to, u32 low, u32 high) {
    if (lane->stores_whole) {
        store8(to, words2(low, high));
        return;
    }
    UNROLLED for (i32 index = 0; index < LANE_PIXELS; index++) {
        if (lane->x + index < args->width)
            to[index] = (u8)((index < 4 ? low : high) >> index % 4 * 8);
    }
}

/* What a lane keeps from earlier rows. */
typedef struct RowHistory {
    BlurHistory blur[4];
    u32 above[4], level[4]; /* The Sobel filter's windows of the last two rows. */
} RowHistory;

/* Takes row y of the Sobel filter's input, and leaves the edges of the row before it in words 1
 * and 2. The filter is the same upside down. */
INLINE void sobel_step(const EdgesArgs *args, const Lane *lane, RowHistory *history, u32 words[4],
                       i32 y, i32 direction) {
    const bool inside = (u32)y < (u32)args->height;
    u32 below[4];
    UNROLLED for (i32 window = 0; window < 4; window++) {
        const i32 first = (window + 1) / 2;
        below[window] = pick_bytes(words[first], words[first + 1], lane->window_picks[window]);
    }
    if (!inside || (u32)(y - direction) >= (u32)args->height) {
        const u32 keep = args->border == BORDER_ZERO ? 0 : ~0u;
        UNROLLED for (i32 window = 0; window < 4; window++) {
            if (inside)
                history->level[window] = below[window] & keep;
            else
                below[window] = history->level[window] & keep;
        }
    }
    words[1] = sobel_four(history->above, history->level, below);
    words[2] = sobel_four(history->above + 2, history->level + 2, below + 2);
    UNROLLED for (i32 window = 0; window < 4; window++) {
        history->above[window] = history->level[window];
        history->level[window] = below[window];
    }
}

/* Takes grey row y in words 1 and 2, and leaves the result of an earlier row there. */
INLINE void filter_step(const EdgesArgs *args, const Lane *lane, RowHistory *history, u32 words[4],
                        i32 y, i32 direction, i32 parity, LOCAL u32 *exchange) {
    exchange_halo(words, exchange);
    if (args->blur) {
        u32 sums[4];
        blur_four_across(words[0], words[1], words[2], sums);
        blur_four_across(words[1], words[2], words[3], sums + 2);
        words[1] = blur_four_down(history->blur, sums, parity) & lane->keep[0];
        words[2] = blur_four_down(history->blur + 2, sums + 2, parity) & lane->keep[1];
        y -= BLUR_RADIUS * direction;
    }
    exchange_halo(words, exchange + EXCHANGE_WORDS / 2);
    if (args->sobel)
        sobel_step(args, lane, history, words, y, direction);
}

INLINE void walk_band(GLOBAL const u8 *source, GLOBAL u8 *target, const EdgesArgs *args,
                      const WalkStyle style, i32 band_rows, LOCAL u32 *exchange) {
    const Lane lane = lane_make(args, style.pixel, source, target);
    const i32 top = BLOCK_Y * band_rows, rows = imin(band_rows, args->height - top);
    const i32 direction = style.alternate && BLOCK_Y % 2 ? -1 : 1;
    const i32 lag = BLUR_RADIUS * args->blur + args->sobel, steps = rows + 2 * lag;
    const i32 start = direction > 0 ? top - lag : top + rows - 1 + lag;
    RowHistory history = {0};
    u32 loaded[MAX_ROWS_AHEAD][MAX_LANE_WORDS] = {0};
    UNROLLED for (i32 step = 0; step < style.rows_ahead; step++) {
        if (lane.whole)
            lane_load(&lane, style.pixel, source_row(args, source, start + step * direction),
                      loaded[step]);
    }
    /* The loop is unrolled far enough for every array index to be a constant. */
    const i32 unroll = imax(style.rows_ahead, 2);
    for (i32 first = 0; first < steps; first += unroll) {
        UNROLLED for (i32 index = 0; index < unroll; index++) {
            const i32 step = first + index, y = start + step * direction;
            u32 *raw = loaded[index % style.rows_ahead];
            u32 gray[2] = {gray_four(args, style.pixel, raw),
                           gray_four(args, style.pixel, raw + pixel_bytes(style.pixel))};
            if (lane.whole && step + style.rows_ahead < steps)
                lane_load(&lane, style.pixel,
                          source_row(args, source, y + style.rows_ahead * direction), raw);
            if (!lane.whole)
                lane_gather(args, &lane, style.pixel, source_row(args, source, y), gray);
            const u32 keep = reads_zero(args, y, args->height) ? 0 : ~0u;
            u32 words[4] = {0};
            UNROLLED for (i32 word = 0; word < 2; word++) {
                words[word + 1] =
                    pick_bytes(gray[0], gray[1], lane.gray_picks[word]) & lane.keep[word] & keep;
            }
            filter_step(args, &lane, &history, words, y, direction, index % 2, exchange);
            if (lane.stores && (u32)(step - 2 * lag) < (u32)rows)
                lane_store(args, &lane,
                           target + (i64)(y - lag * direction) * args->target_stride + lane.x,
                           words[1], words[2]);
        }
    }
}

#endif
