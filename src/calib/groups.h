/* Finds which pictures join each other, where they are not all of one panorama. */
#ifndef WEFT_CALIB_GROUPS_H
#define WEFT_CALIB_GROUPS_H

#include "calib/calibration.h"

/* Sets each picture's `group`. The solution's placed pictures are one group already. If there are
 * several, the pairs outside the largest are marked as foreign, and `are_several` is set. */
WeftStatus groups_find(Calibration *calib, const Solution *solution, bool *are_several);

#endif
