/* One picture, from one format to another. Buffers: the planes that hold the source's four
 * components, then the target's; a component that is missing names the first plane. */
#ifndef WEFT_KERNELS_CONVERT_ARGS_H
#define WEFT_KERNELS_CONVERT_ARGS_H

#include "kernels/common.h"

enum { CONVERT_COMPONENTS = 4, CONVERT_ALPHA = 3, CONVERT_ROWS_PER_JOB = 16 };

typedef struct ConvertComponent {
    u32 stride;
    i32 offset, step;
} ConvertComponent;

typedef struct ConvertSide {
    ConvertComponent components[CONVERT_COMPONENTS];
    i32 component_count, plane_count;
    i32 sample_bytes; /* 4 for rgb210, which has four components here */
    i32 shift, maximum;
    i32 chroma_shift_x, chroma_shift_y;
} ConvertSide;

/* Target sample i takes three source samples, centred on (i << down) >> up and clamped to the
 * picture. Their weights are the low bytes of `even` or `odd`, as i is, and add up to 4. */
typedef struct ConvertAxis {
    i32 up, down;
    u32 even, odd;
} ConvertAxis;

typedef struct ConvertFilter {
    ConvertAxis x, y;
} ConvertFilter;

typedef struct ConvertArgs {
    ConvertSide source, target;
    i32 width, height;
    ConvertFilter filters[2][2]; /* [to component 1 or 2][from component 1 or 2] */
    /* Rows of three gains, for filtered samples that are 16 times too large, and an offset. Every
     * device rounds each product and sum of floats alike, so long as none is fused. */
    float matrix[3][4];
    float alpha_gain;
    i32 repack; /* no value changes */
} ConvertArgs;

/* A plain copy. Buffers: the source and the target, both on multiples of 16 bytes. */
typedef struct CopyArgs {
    i64 bytes;
} CopyArgs;

/* The SIMD path keeps this many rows of words, each with room for whole vectors at its ends. */
enum { CONVERT_SCRATCH_ROWS = 8 };

INLINE i32 convert_row_words(const ConvertArgs *args) {
    return (args->width / 16 + 5) * 16;
}

INLINE bool is_chroma(i32 component) {
    return component == 1 || component == 2;
}

INLINE i32 component_width(const ConvertSide *side, i32 component, i32 width) {
    return is_chroma(component) ? (width + side->chroma_shift_x) >> side->chroma_shift_x : width;
}

INLINE i32 component_height(const ConvertSide *side, i32 component, i32 height) {
    return is_chroma(component) ? (height + side->chroma_shift_y) >> side->chroma_shift_y : height;
}

INLINE bool is_packed_yuv(const ConvertSide *side) {
    return side->plane_count == 1 && side->chroma_shift_x;
}

#endif
