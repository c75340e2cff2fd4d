/* A command's inputs, opened as its options say and read in step. */
#ifndef WEFT_CLI_INPUTS_H
#define WEFT_CLI_INPUTS_H

#include "command.h"

/* Start from zeros, and close it whatever fails. */
typedef struct Inputs {
    int count;
    WeftReader **readers;
    WeftImage *pictures; /* the format, size and colour of each */
    double *offsets;     /* as in WeftTimelineParams; 0 until the caller sets them */
    bool still;          /* all of them are */

    /* From inputs_start on. */
    WeftTimeline *timeline;
    const WeftImage *frames; /* of the current step; NULL after the last */
    WeftImage *previous;     /* of the step before, whose pixels are still valid */
} Inputs;

/* Reads only headers. Refuses an input that one of the run's outputs would replace. */
WeftStatus inputs_open(Run *run, const char *const *names, int count, bool as_stored,
                       Inputs *inputs, WeftError *error);

/* Fills a CommonOptions. */
extern const Option sync_options[];

/* Sets the offsets as --sync says, if that is given. */
WeftStatus inputs_sync(const Run *run, Inputs *inputs, WeftError *error);

/* Goes to --start, less up to `lead_in` steps, and reads a step; it fails if there is none. If the
 * run's output holds one picture, there is one step after the lead-in. Inputs that are started
 * already stay as they are. */
WeftStatus inputs_start(Run *run, Inputs *inputs, int lead_in, WeftError *error);

WeftStatus inputs_advance(Inputs *inputs, WeftError *error);

void inputs_close(Inputs *inputs);

static inline const WeftMediaInfo *inputs_info(const Inputs *inputs, int index) {
    return weft_reader_info(inputs->readers[index]);
}

#endif
