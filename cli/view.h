/* `weft view` is a program of its own, weft-view, so that weft needs neither SDL nor OpenGL. The
 * two share its options. */
#ifndef WEFT_CLI_VIEW_H
#define WEFT_CLI_VIEW_H

#include "stitch_job.h"

typedef struct ViewSettings {
    StitchOptions stitch;
    Size window; /* 0 if it was not given */
    bool flat, paused;
} ViewSettings;

/* As it stands it can only print its help, or say that the viewer is missing. */
extern const Command view_command;

/* Replaces the process with the weft-view in this program's folder; returns if there is none. */
void launch_viewer(int count, char **words);

#endif
