/* The loop that takes every step of the inputs through a command's work to its outputs. */
#ifndef WEFT_CLI_FRAME_LOOP_H
#define WEFT_CLI_FRAME_LOOP_H

#include "inputs.h"

#include <weft/stitch.h>

enum { MAX_OUTPUTS = 1 + WEFT_MAX_COPIES };

typedef struct Output {
    const char *name;
    WeftImage picture; /* the format, size and colour of the frames that the work makes */
    WeftWriterParams params;
} Output;

typedef struct Work {
    void *state;
    /* From a frame of each input to a frame of each output, all in host memory. */
    WeftStatus (*process)(void *state, const WeftImage *frames, const WeftImage *results,
                          WeftError *error);
    /* With --dump, it is called once, for the last frames that were processed. May be NULL. */
    WeftStatus (*dump)(void *state, const WeftImage *frames, WeftError *error);
} Work;

/* The inputs are started. Opens, fills and finishes the outputs, and keeps the run's stats. */
WeftStatus frame_loop(Run *run, Inputs *inputs, const Work *work, const Output *outputs,
                      int output_count, WeftError *error);

#endif
