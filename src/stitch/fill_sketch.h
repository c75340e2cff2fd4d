/* A sketch is a small copy of a still, or of one face of a cube, on which its gaps are worked out.
 * The result says, for each of its pixels, which part of the full-size picture to copy there. */
#ifndef WEFT_STITCH_FILL_SKETCH_H
#define WEFT_STITCH_FILL_SKETCH_H

#include "kernels/fill/args.h"

enum {
    NODE_SPACING = 8,  /* A node's patch reaches this far to each side, and so to the next node. */
    SKETCH_LEVELS = 3, /* Patches are matched on the sketch, and on copies that each halve it. */
    SKETCH_MULTIPLE = NODE_SPACING << (SKETCH_LEVELS - 1),
    FULL_TEXTURE = 255,
};

typedef struct Sketch {
    int width, height; /* multiples of SKETCH_MULTIPLE */
    int components;
    bool is_rgb, wraps;
    u8 *kinds;      /* a PixelKind for each pixel */
    u16 *colors[3]; /* on the 16-bit scale; a gap holds the smooth fill */
    u16 *depths;    /* the distance to the nearest seen pixel */
    u8 *textures;   /* how much of a gap's colour is copied, up to FULL_TEXTURE */
} Sketch;

/* The patch that is copied to a node. Node (i, j) lies at the top left corner of the pixel
 * (i, j) * NODE_SPACING, and the patch's middle at that of the pixel (x, y). */
typedef struct NodePatch {
    int x, y;      /* Both are 0 if the node has no patch. */
    int biases[3]; /* what is added to its colours, on the 16-bit scale */
} NodePatch;

/* A pixel of the gap is the pixel that lies `offset` away, plus twice the correction. Without an
 * offset it is twice the correction alone. `texture` mixes that with the smooth fill. */
typedef struct SketchPixel {
    i16 offset[2], corrections[3];
    u16 texture;
} SketchPixel;

static inline int node_columns(const Sketch *sketch) {
    return sketch->width / NODE_SPACING + !sketch->wraps;
}

static inline int node_rows(const Sketch *sketch) {
    return sketch->height / NODE_SPACING + 1;
}

/* How much a patch counts at a pixel that lies (x, y) from its node. Four patches sum to 256. */
static inline int patch_weight(int x, int y) {
    return (2 * NODE_SPACING - iabs(2 * x + 1)) * (2 * NODE_SPACING - iabs(2 * y + 1));
}

/* Returns a pixel's index, or NO_INDEX if it lies outside. */
static inline int sketch_index(const Sketch *sketch, int x, int y) {
    if (sketch->wraps && (x < 0 || x >= sketch->width))
        x = (x % sketch->width + sketch->width) % sketch->width;
    return x < 0 || x >= sketch->width || y < 0 || y >= sketch->height ? NO_INDEX
                                                                       : y * sketch->width + x;
}

/* The three steps, in their order. Each returns false if there is no memory. */

/* Sets the depths and the textures. Texture ends before the edges that `is_closed` marks, since
 * another face or a pole lies there: the left, the right, the top and the bottom. */
bool sketch_weigh(Sketch *sketch, const bool is_closed[4]);

/* Finds a patch for each node that texture reaches. `patches` starts as zeros. */
bool sketch_match(const Sketch *sketch, NodePatch *patches);

/* Cuts the patches to fit each other, and matches their colours. `pixels` starts as zeros. */
bool sketch_join(const Sketch *sketch, const NodePatch *patches, SketchPixel *pixels);

#endif
