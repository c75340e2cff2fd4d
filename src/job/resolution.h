/* Calibration keeps its view small enough to be held whole. A still that is written in strips need
 * not be, and gets the pictures' own resolution back. */
#ifndef WEFT_JOB_RESOLUTION_H
#define WEFT_JOB_RESOLUTION_H

#include <weft/job.h>

/* Call it on the rig's own view, before that is aimed and cropped. `fraction` becomes the part of
 * the pictures' resolution that the view then has, or 0 if calibration did not lower it. */
WeftStatus resolution_restore(WeftJob *job, double *fraction, WeftError *error);

/* Call it on the finished view. It makes that fit the outputs' types, and says what is lost. */
WeftStatus resolution_fit(WeftJob *job, double fraction, WeftError *error);

#endif
