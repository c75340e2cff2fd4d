/* Converts one picture from one format to another. The buffers are the planes that hold the
 * source's four components, and then the target's. For a missing component, the first plane is
 * passed. */
#ifndef WEFT_KERNELS_CONVERT_ARGS_H
#define WEFT_KERNELS_CONVERT_ARGS_H

#include "kernels/common.h"

enum { CONVERT_COMPONENTS = 4, CONVERT_ALPHA = 3, CONVERT_ROWS_PER_JOB = 16 };

typedef struct ConvertComponent {
    i32 stride, offset, step;
} ConvertComponent;

typedef struct ConvertSide {
    ConvertComponent components[CONVERT_COMPONENTS];
    i32 component_count, plane_count;
    i32 sample_bytes; /* It is 4 for rgb210, which counts as four components here. */
    i32 shift, maximum;
    i32 chroma_shift_x, chroma_shift_y;
} ConvertSide;

/* Target sample i is a weighted sum of three source samples, centred on (i << down) >> up and
 * clamped to the picture. The weights add up to 4. They are the low bytes of `even` or of `odd`, by
 * the parity of i. */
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
    ConvertFilter filters[2][2]; /* Indexed by [target is chroma][source is chroma]. */
    /* Each row has three gains and an offset. The gains apply to filtered samples, which are 16
     * times too large. Every device rounds float products and sums alike, as long as none is
     * fused. */
    float matrix[3][4];
    float alpha_gain;
    i32 repack; /* Only the layout changes, and no value. */
} ConvertArgs;

/* The arguments of a plain copy. The buffers are the source and the target, both aligned to 16
 * bytes. */
typedef struct CopyArgs {
    i64 bytes;
} CopyArgs;

/* The arguments of unpacking MIPI's samples into words. The buffers are the source and the
 * target. */
typedef struct UnpackArgs {
    i32 width, height, bits;
    i32 source_stride, target_stride;
} UnpackArgs;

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
