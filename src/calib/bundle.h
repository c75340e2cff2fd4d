/* Bundle adjustment finds the rotations and lenses that minimise the matches' reprojection
 * error. */
#ifndef WEFT_CALIB_BUNDLE_H
#define WEFT_CALIB_BUNDLE_H

#include "calib/calibration.h"

/* The lens parameters to optimise, besides the rotations. Each level includes those before it. */
typedef enum FreeParams {
    FREE_NOTHING,
    FREE_FOCAL,
    FREE_BARREL,   /* Hugin's distortion term b, or a known lens's lowest radial term. */
    FREE_LENS,     /* Hugin's terms a and c, or the next term, and the lens's centre. */
    FREE_EACH_LENS /* A separate focal length and centre for each picture. */
} FreeParams;

/* Optimises the placed cameras on the used links. `loss_scale` is the scale of the Cauchy loss, as
 * a fraction of the diameter: larger errors count for less and less. It also sets the solution's
 * noise and each lens's origin. */
WeftStatus bundle_adjust(Calibration *calib, Solution *solution, FreeParams free_params,
                         double loss_scale);

/* Returns the median error of a link's matches, as a fraction of the diameter. */
double link_error(const Calibration *calib, const Solution *solution, const Link *link);

#endif
