/* The options for the level, for steadiness and for a view that moves. */
#ifndef WEFT_CLI_MOTION_OPTIONS_H
#define WEFT_CLI_MOTION_OPTIONS_H

#include "command.h"

extern const Option level_options[], motion_options[];

#endif
