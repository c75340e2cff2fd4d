/* MIPI CSI-2's packing of samples that have 10 or 12 bits; see WeftFormatInfo. GPU kernels include
 * this file too, after kernels/common.h. */
#ifndef WEFT_BASE_MIPI_H
#define WEFT_BASE_MIPI_H

#ifdef WEFT_KERNELS_GPU_H
#define MIPI_INLINE INLINE
#define MIPI_MEMORY GLOBAL
#else
#define MIPI_INLINE static inline
#define MIPI_MEMORY
#endif

/* A group holds 1 << mipi_group_shift samples, and has one byte more than that. */
MIPI_INLINE int mipi_group_shift(int bits) {
    return bits == 10 ? 2 : 1;
}

/* Returns where the top eight bits of sample x lie in its row. */
MIPI_INLINE int mipi_high_byte(int x, int bits) {
    return x + (x >> mipi_group_shift(bits));
}

/* Returns where its other bits lie, which is the last byte of its group. */
MIPI_INLINE int mipi_low_byte(int x, int bits) {
    return mipi_high_byte(x | ((1 << mipi_group_shift(bits)) - 1), bits) + 1;
}

/* Returns how many bits of that byte lie below them. */
MIPI_INLINE int mipi_low_shift(int x, int bits) {
    return x * (bits - 8) & 7;
}

MIPI_INLINE int mipi_sample(MIPI_MEMORY const unsigned char *row, int x, int bits) {
    const int low = row[mipi_low_byte(x, bits)] >> mipi_low_shift(x, bits);
    return row[mipi_high_byte(x, bits)] << (bits - 8) | (low & ((1 << (bits - 8)) - 1));
}

#endif
