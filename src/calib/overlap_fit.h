/* Adjusts a dual fisheye's stored calibration to the matches in its overlap. */
#ifndef WEFT_CALIB_OVERLAP_FIT_H
#define WEFT_CALIB_OVERLAP_FIT_H

#include "calib/calibration.h"

enum { MOST_OVERLAP_MATCHES = 256 };

/* Turns the second camera, moves both centres and scales both lenses alike. The cameras stay as
 * they are unless that fits the matches clearly better. */
void overlap_fit(const Matches *matches, Camera cameras[2]);

/* Drops the matches that no distance of the scene explains. */
void overlap_keep_inliers(const Camera cameras[2], Matches *matches);

#endif
