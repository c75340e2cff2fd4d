/* The options that most commands share. Each table fills an Options. */
#ifndef WEFT_CLI_COMMON_OPTIONS_H
#define WEFT_CLI_COMMON_OPTIONS_H

#include "command.h"

extern const Option output_options[], input_options[], sync_options[], work_options[],
    log_options[], mosaic_options[], balance_options[], raw_exposure_options[];

/* Gives the options their defaults, and points the job's parameters at the others. */
void options_init(Options *options);

#endif
