/* What patches are compared by: the strength of the texture, brightness, and two colour
 * differences, each in a byte. As in Newson et al. (2014), the strength keeps smooth patches from
 * winning everywhere, and is carried down to the coarser levels. */
#ifndef WEFT_STITCH_FILL_FEATURES_H
#define WEFT_STITCH_FILL_FEATURES_H

#include "stitch/fill_sketch.h"

enum { FEATURE_STRENGTH, FEATURE_LUMA, FEATURE_BLUE, FEATURE_RED, FEATURE_COUNT };

/* A window is compared this far round a node, which is beyond its patch. */
enum { WINDOW_REACH = 12, WINDOW_SIDE = 2 * WINDOW_REACH, WINDOW_AREA = WINDOW_SIDE * WINDOW_SIDE };

/* One level of a sketch's pyramid. */
typedef struct Features {
    Sketch sketch; /* The colours of a coarser level are not set. */
    int count;     /* of the planes that are used */
    u8 *planes[FEATURE_COUNT];
    u8 *is_source; /* The window round this pixel's top left corner is all seen. */
    void *memory;  /* The caller frees it. */
} Features;

/* These return false if there is no memory. */
bool features_of_sketch(Features *features, const Sketch *sketch);
bool features_halved(Features *features, const Features *finer);

/* Turns differences in the three colour features into those of a sketch's colours, in place. */
void features_to_colors(const Sketch *sketch, int differences[3]);

#endif
