/* Finding the stacks among a stitcher's inputs: pictures of nearly one pose and unlike exposure. */
#ifndef WEFT_STITCH_STACKS_H
#define WEFT_STITCH_STACKS_H

#include "ops/demosaic.h"
#include "stitch/plan.h"

enum { MOST_SHOTS = 32 };

/* An input as the caller gives it. */
typedef struct StackInput {
    WeftImage description;
    DemosaicSettings demosaic; /* of a mosaic */
    double exposure_value;     /* or NAN */
    int reference;             /* the camera that stands for its stack; itself if it is alone */
    int rank;                  /* in its stack, counted from the darkest */
} StackInput;

/* Whether the input's values are proportional to light, and have headroom. */
bool stack_input_is_linear(const StackInput *input);

/* Sets each input's reference and rank. `images` may have planes, and `rig` is NULL for layers. */
WeftStatus stacks_find(const Plan *plan, const WeftRig *rig, const WeftImage *images,
                       StackInput *inputs, WeftError *error);

#endif
