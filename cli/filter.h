/* Commands that turn each frame of one input into a frame of one output. */
#ifndef WEFT_CLI_FILTER_H
#define WEFT_CLI_FILTER_H

#include "frame_loop.h"
#include "outputs.h"

/* Each is given the command's settings, and a run whose device is open. The input's name is put
 * before their messages. */
typedef struct Filter {
    /* `output` starts as the input's picture, and the options' params without a view. Change them
     * to what `apply` makes; the writer converts that to what the file stores. */
    WeftStatus (*describe)(Run *run, void *settings, const WeftMediaInfo *input, Output *output,
                           WeftError *error);
    WeftStatus (*apply)(Run *run, void *settings, const WeftImage *source, const WeftImage *target,
                        WeftError *error);
    /* With --dump: hands the last frame's intermediate pictures to dump_picture. May be NULL. */
    WeftStatus (*dump)(Run *run, void *settings, const WeftImage *source, WeftError *error);
    bool as_stored; /* as in WeftReaderParams */
} Filter;

WeftStatus filter_run(Run *run, const Filter *filter, void *settings, WeftError *error);

#endif
