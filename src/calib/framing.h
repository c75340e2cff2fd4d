/* Chooses the default view: its projection, size and crop. */
#ifndef WEFT_CALIB_FRAMING_H
#define WEFT_CALIB_FRAMING_H

#include "calib/calibration.h"

/* Rotates a level solution so that the pictures are centred, and returns a view that shows them
 * all. */
WeftStatus framing_choose(const Calibration *calib, Solution *solution, WeftView *view);

/* Sets the rig's view to `view`, cropped to the largest covered rectangle unless that loses too
 * much. */
WeftStatus framing_crop(const Calibration *calib, WeftRig *rig, WeftView view);

#endif
