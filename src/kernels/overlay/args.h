/* Lays a flat picture with alpha over one component of a view.
 *
 * A texel holds the component, premultiplied and on the 16-bit scale, in its low half, and alpha in
 * its high half. */
#ifndef WEFT_KERNELS_OVERLAY_ARGS_H
#define WEFT_KERNELS_OVERLAY_ARGS_H

#include "kernels/tiles/args.h"

enum { OPAQUE_BITS = 15, OPAQUE = 1 << OPAQUE_BITS, MOST_OVERLAY_LEVELS = 32 };

/* The texture starts with a table of its levels, each smaller than the one before by the square
 * root of 2. A level has a plane for each component, with a transparent border of one texel. */
typedef struct OverlayLevel {
    i32 width, height; /* without the border */
    i32 first;         /* in words, from the start of the texture */
} OverlayLevel;

/* The layer has the texel of each sample in the box, so that a view that stays is warped once. */
enum { LAYER_NONE, LAYER_WRITE, LAYER_READ };

enum { OVERLAY_TEXTURE, OVERLAY_LAYER, OVERLAY_TARGET, OVERLAY_BUFFERS };

typedef struct OverlayArgs {
    /* It takes samples to rays that look at the picture along z. The picture's edges lie where
     * x / z and y / z are -0.5 and 0.5, once they are multiplied by `scale`. */
    ViewGeometry view;
    float scale[2];
    Box box; /* in samples */
    i32 component, level_count, layer_use;
    i32 stride, step, offset, depth, value_shift;
    /* In a colour of a target with alpha, the bytes from a sample to its alpha; otherwise 0. */
    i32 to_alpha;
} OverlayArgs;

#endif
