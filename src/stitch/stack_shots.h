/* A stack's shots in one frame: brought to the host, compared, and merged. */
#ifndef WEFT_STITCH_STACK_SHOTS_H
#define WEFT_STITCH_STACK_SHOTS_H

#include "stitch/fusion.h"

/* Start it from zeros but for the first three fields, and release it after a failure too. */
typedef struct StackShots {
    const Plan *plan;
    Stack *stack;
    const Response *response; /* of coded shots */
    Shot shots[MOST_SHOTS];
    /* The memory of the shots that had to be converted or resampled. */
    WeftImage copies[MOST_SHOTS];
    u32 *masks[MOST_SHOTS];
} StackShots;

WeftStatus stack_shots_load(StackShots *loaded, const WeftImage *images, WeftError *error);

/* Aligns each shot with its neighbour towards the reference, and compares their values. */
WeftStatus stack_shots_compare(StackShots *loaded, WeftError *error);

/* The comparisons must have their ratios. It resamples the shots, and sets the stack's range. */
WeftStatus stack_shots_merge(StackShots *loaded, double gain, const WeftImage *target,
                             WeftError *error);

void stack_shots_release(StackShots *loaded);

#endif
