/* `weft view` is a program of its own, weft-view, so that weft needs neither SDL nor OpenGL. The
 * two share its options. */
#ifndef WEFT_CLI_VIEW_H
#define WEFT_CLI_VIEW_H

#include "command.h"

/* In weft itself, this only prints its help or says that the viewer is missing. */
extern const Command view_command;

/* Replaces the process with the weft-view in this program's folder; returns if there is none. */
void launch_viewer(int count, char **words);

#endif
