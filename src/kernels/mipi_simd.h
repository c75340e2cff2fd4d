/* Unpacks a run of MIPI-packed samples with vectors. */
#ifndef WEFT_KERNELS_MIPI_SIMD_H
#define WEFT_KERNELS_MIPI_SIMD_H

#include "base/mipi.h"
#include "kernels/shuffle.h"

/* Eight samples fill a slice. They are whole groups' worth, so every slice has the same shuffle,
 * and wherever they start in a group they come from no more than 15 bytes. */
INLINE int unpack_vectors(const u8 *row, int width, int bits, int first, int count, u16 *samples) {
    enum { SLICE_SAMPLES = SLICE_BYTES / 2 };
    const int phase = first & ((1 << mipi_group_shift(bits)) - 1);
    u16 picks[SLICE_SAMPLES], lifts[SLICE_SAMPLES];
    for (int lane = 0; lane < SLICE_SAMPLES; lane++) {
        const int x = phase + lane;
        picks[lane] = (u16)(mipi_high_byte(x, bits) << 8 | mipi_low_byte(x, bits));
        lifts[lane] = (u16)(1 << (16 - bits - mipi_low_shift(x, bits)));
    }
    const vu8 pick = repeat_slice((const u8 *)picks);
    const vu16 lift = (vu16)repeat_slice((const u8 *)lifts);
    const u8 *from = row + mipi_high_byte(first - phase, bits);
    const u8 *end = row + mipi_low_byte(width - 1, bits) + 1;
    int done = 0;
    for (; done + LANES16 <= count && end - from >= VECTOR_BYTES; done += LANES16) {
        const vu16 pairs = (vu16)pick_in_slices(load_slices(from, bits), pick);
        vstore(samples + done, ((pairs & 0xff00) | (pairs * lift & 255)) >> (16 - bits));
        from += SLICES * bits;
    }
    return done;
}

/* Unpacks `count` samples from column `first` on, which all lie in a row of `width`. */
INLINE void unpack_run(const u8 *row, int width, int bits, int first, int count, u16 *samples) {
    int done = bits == 10 ? unpack_vectors(row, width, 10, first, count, samples)
                          : unpack_vectors(row, width, 12, first, count, samples);
    for (; done < count; done++)
        samples[done] = (u16)mipi_sample(row, first + done, bits);
}

#endif
