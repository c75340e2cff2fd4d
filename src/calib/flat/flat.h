/* Calibrates pictures of a flat subject, such as scans, a microscope's tiles or a drone's strip.
 * The result is a solution whose cameras have moved over a plane, as in Hugin's mosaic mode. */
#ifndef WEFT_CALIB_FLAT_FLAT_H
#define WEFT_CALIB_FLAT_FLAT_H

#include "calib/calibration.h"

/* Replaces the solution by one from the pairs' candidate matches. It is upright and has a view. */
WeftStatus flat_solve(Calibration *calib, Solution **solution);

/* Without a hint, this solves the pictures as a flat subject unless the candidates rule that out.
 * If nothing else could fit as well, that replaces the solution. Otherwise it is kept as the
 * calibration's `flat_rival`. */
WeftStatus flat_consider(Calibration *calib, Solution **solution);

/* Replaces a turning camera's finished solution by the rival, if that fits better. */
WeftStatus flat_choose(Calibration *calib, Solution **solution);

/* Sets the pose and the field of view. They are not rounded, as the lens may be very long. */
void flat_export_camera(const Camera *solved, const Matrix3 *rotation, WeftCamera *camera);

#endif
