#include "stitch/transparency.h"

#include "base/image.h"
#include "base/util.h"

#include <stdatomic.h>
#include <string.h>

enum { WORD_BITS = 32, ROWS_A_JOB = 32 };

typedef struct Reading {
    const WeftImage *frame;
    u32 *bits;
    atomic_bool has_changed;
} Reading;

bool transparency_is_readable(const WeftImage *frame) {
    return weft_format_info(frame->format)->component_count == 4 &&
           frame->memory == WEFT_MEMORY_HOST && frame->planes[0].data;
}

/* Returns the bits of up to a word's pixels. In every format the top bit of a pixel's alpha is the
 * top bit of its last byte. */
INLINE u32 read_word(const u8 *pixels, int count, size_t pixel_bytes) {
    /* Nearly every run of pixels is wholly opaque or wholly transparent, which is quick to tell. */
    if (count >= WORD_BITS) {
        const u64 tops = pixel_bytes == 4 ? 1UL << 63 | 1UL << 31 : 1UL << 63;
        u64 all = tops, any = 0;
        VECTORIZE
        for (size_t at = 0; at < WORD_BITS * pixel_bytes; at += sizeof(u64)) {
            u64 bytes;
            memcpy(&bytes, pixels + at, sizeof bytes);
            all &= bytes;
            any |= bytes;
        }
        if (all == tops || !(any & tops))
            return all == tops ? 0 : ~0U;
    }
    u32 word = 0;
    for (int x = 0; x < MIN(count, WORD_BITS); x++)
        word |= (u32)(pixels[(x + 1) * pixel_bytes - 1] < 128) << x;
    return word;
}

static u32 word_at(const WeftImage *frame, const u8 *row, int x) {
    return frame->format == WEFT_FORMAT_RGBA64 || frame->format == WEFT_FORMAT_BGRA64
               ? read_word(row + 8 * (size_t)x, frame->width - x, 8)
               : read_word(row + 4 * (size_t)x, frame->width - x, 4);
}

bool transparency_exists(const WeftImage *frame) {
    for (int y = 0; y < frame->height && transparency_is_readable(frame); y++)
        for (int x = 0; x < frame->width; x += WORD_BITS)
            if (word_at(frame, image_row(frame, 0, y), x))
                return true;
    return false;
}

static void read_rows(void *context, int job, int worker) {
    (void)worker;
    Reading *reading = context;
    const WeftImage *frame = reading->frame;
    u32 *stored = reading->bits + (size_t)job * ROWS_A_JOB * DIVIDE_UP(frame->width, WORD_BITS);
    u32 differences = 0;
    for (int y = job * ROWS_A_JOB; y < MIN((job + 1) * ROWS_A_JOB, frame->height); y++)
        for (int x = 0; x < frame->width; x += WORD_BITS, stored++) {
            const u32 word = word_at(frame, image_row(frame, 0, y), x);
            differences |= *stored ^ word;
            *stored = word;
        }
    if (differences)
        reading->has_changed = true;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the jobs write through it.
bool transparency_read(const WeftImage *frame, Pool *pool, u32 *bits) {
    Reading reading = {frame, bits, false};
    pool_run(pool, DIVIDE_UP(frame->height, ROWS_A_JOB), read_rows, &reading);
    return reading.has_changed;
}
