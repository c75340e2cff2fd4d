/* Places pictures of plain sky, which have nothing to match, by the order they were taken in. */
#ifndef WEFT_CALIB_SKY_H
#define WEFT_CALIB_SKY_H

#include "calib/job.h"

/* The solution is level. The cameras that this places have no links. */
void sky_place(const Job *job, Solution *solution);

#endif
