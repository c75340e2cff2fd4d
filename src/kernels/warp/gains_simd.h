/* Looking up a camera's gains for a batch of places, which then become vectors. */
#ifndef WEFT_KERNELS_WARP_GAINS_SIMD_H
#define WEFT_KERNELS_WARP_GAINS_SIMD_H

#include "kernels/bands/quad.h"
#include "kernels/warp/cpu.h"

/* Four words for each place, in two pairs. That is half the work of keeping each word apart. */
typedef struct WordBatch {
    i32 pairs[2][POINT_BATCH];
} WordBatch;

typedef struct GainBatch {
    WordBatch radial;
    i32 levels[POINT_BATCH];
} GainBatch;

/* The compiler would clear these with a string instruction, which is slow to start. */
INLINE void clear_batch(i32 batch[POINT_BATCH]) {
    vi32 zeros = {0};
    __asm__("" : "+m"(zeros));
    for (i32 first = 0; first < POINT_BATCH; first += LANES32)
        vstore(batch + first, zeros);
}

INLINE void clear_words(WordBatch *batch) {
    clear_batch(batch->pairs[0]);
    clear_batch(batch->pairs[1]);
}

INLINE void clear_gains(GainBatch *batch) {
    clear_words(&batch->radial);
    for (i32 at = 0; at < POINT_BATCH; at++)
        batch->levels[at] = 1 << COLOR_BITS;
}

INLINE void store_words(WordBatch *batch, i32 at, Quad quad) {
    i16 words[4];
    quad_store(words, quad);
    memcpy(&batch->pairs[0][at], words, sizeof(i32));
    memcpy(&batch->pairs[1][at], words + 2, sizeof(i32));
}

INLINE vi32 load_words(const WordBatch *batch, i32 word, i32 first) {
    const vu32 pairs = (vu32)vload(batch->pairs[word / 2] + first);
    return (vi32)(word % 2 ? pairs : pairs << 16) >> 16;
}

INLINE void look_up_radial(const CameraColor *camera, i32 radius, i32 at, GainBatch *batch) {
    const i32 phase = radius & (RADIUS_STEP - 1);
    const Quad sum =
        quad_mix(camera->radial[radius >> RADIUS_BITS], (RADIUS_STEP - phase) | phase << 16);
    store_words(&batch->radial, at, (sum + RADIUS_STEP / 2) >> RADIUS_BITS);
}

INLINE TableGains load_gains(const GainBatch *batch, i32 first) {
    return (TableGains){{load_words(&batch->radial, 0, first), load_words(&batch->radial, 1, first),
                         load_words(&batch->radial, 2, first)},
                        (vi32)vload(batch->levels + first)};
}

/* Whether the camera's gains are the same all over its frame. */
INLINE bool has_even_gains(const CameraColor *camera) {
    const i16 *table = camera->radial[0];
    i16 differs = 0;
    for (i32 at = 0; at < 4 * GAIN_STEPS; at++)
        differs |= table[at] ^ table[at + 4];
    return !differs && !camera->has_levels;
}

/* These two set every field but the bands. */
INLINE void find_even_gains(const CameraColor *camera, float found[FIELDS][POINT_BATCH]) {
    const vi32 none = {0};
    const i16 *radial = camera->radial[0];
    const TableGains table = {{none + radial[0], none + radial[1], none + radial[2]},
                              none + (1 << COLOR_BITS)};
    Fields fields;
    find_gain_fields(camera, table, &fields);
    for (i32 field = FIELD_GAIN; field < FIELDS; field++)
        for (i32 first = 0; first < POINT_BATCH; first += LANES32)
            vstore(found[field] + first, fields.of[field]);
}

INLINE void find_batch_gains(const CameraColor *restrict camera, const GainBatch *restrict gains,
                             float found[restrict FIELDS][POINT_BATCH]) {
#pragma GCC unroll 4
    for (i32 first = 0; first < POINT_BATCH; first += LANES32) {
        Fields fields;
        find_gain_fields(camera, load_gains(gains, first), &fields);
        for (i32 field = FIELD_GAIN; field < FIELDS; field++)
            vstore(found[field] + first, fields.of[field]);
    }
}

#endif
