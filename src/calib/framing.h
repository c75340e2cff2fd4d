/* The default picture: projection, size and crop. */
#ifndef WEFT_CALIB_FRAMING_H
#define WEFT_CALIB_FRAMING_H

#include "calib/job.h"

/* Turns a level solution so that what it shows lies in the middle, and gives a view of all that. */
WeftStatus framing_choose(const Job *job, Solution *solution, WeftView *view);

/* Sets the rig's view to this one, cropped if that does not cost too much. */
WeftStatus framing_crop(const Job *job, WeftRig *rig, WeftView view);

#endif
