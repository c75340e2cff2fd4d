/* A command's help, which is made of its description and its tables of options. */
#ifndef WEFT_CLI_HELP_H
#define WEFT_CLI_HELP_H

#include "command.h"

/* `topic` is "all", or the title of one of `groups`. If it is empty, only the command's common
 * options are explained, and the others are named. An unknown topic is WEFT_ERROR_USAGE. */
WeftStatus help_print(const Command *command, const OptionGroup *groups, const char *topic,
                      WeftError *error);

#endif
