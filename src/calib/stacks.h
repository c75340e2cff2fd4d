/* Finds the stacks among the inputs: bracketed shots of nearly one pose and unlike exposure. The
 * rest of calibration then sees one shot of each. */
#ifndef WEFT_CALIB_STACKS_H
#define WEFT_CALIB_STACKS_H

#include "calib/calibration.h"

/* Two inputs of one stack. The matches are in their own pixels, and there may be none. */
typedef struct ShotPair {
    int inputs[2];
    Matches matches;
} ShotPair;

/* An input that is in no bracket is a stack by itself. Stacks are numbered by their first input. */
typedef struct Stacks {
    const Input *inputs;
    int input_count, count;
    int of[MAX_PICTURES]; /* The stack of each input. */
    /* For each stack, the input with the most detail, and the one with the middle exposure. */
    int best[MAX_PICTURES], middle[MAX_PICTURES];
    ShotPair pairs[MAX_PICTURES]; /* They form a tree in each stack. */
    int pair_count;
} Stacks;

/* `calib` only lends its threads and its parameters. `stacks` starts as zeros; release it even
 * after a failure. */
WeftStatus stacks_of_inputs(const Calibration *calib, const Input *inputs, int count,
                            Stacks *stacks);
void stacks_release(Stacks *stacks);

#endif
