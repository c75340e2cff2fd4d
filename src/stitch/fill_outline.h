/* Samples along the outline of what the cameras see, from which gaps take their colours. They are
 * taken from a small picture of the whole scene, and so do not depend on the view. */
#ifndef WEFT_STITCH_FILL_OUTLINE_H
#define WEFT_STITCH_FILL_OUTLINE_H

#include "kernels/fill/smooth.h"
#include "stitch/fill_gaps.h"

typedef struct Outline {
    RenderView view; /* of the small picture */
    bool wraps;
    FillSurface surface;
    int group_count, most_groups;
    SampleGroup *groups;  /* pinned */
    OutlinePixel *pixels; /* pinned: the list to which the samples refer */
    int pixel_count;
    u8 *kinds, *scratch; /* Each has a byte for each pixel of the small picture. */
} Outline;

/* A failure is left in the plan's arena. */
void outline_plan(Outline *outline, Plan *plan);

/* Finds the samples, without their colours, for the cameras of the frame that was blended last.
 * There are none if those see everything, or nothing. This waits for the device. */
void fill_outline_trace(Outline *outline, GapFinder *finder, const Plan *plan,
                        const RigModel *model);

SampleLayout sample_layout(const WeftImage *image);

/* The image must be in host memory. */
Planes host_planes(const WeftImage *image);

#endif
