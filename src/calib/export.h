/* Converts a solution to a WeftRig. */
#ifndef WEFT_CALIB_EXPORT_H
#define WEFT_CALIB_EXPORT_H

#include "calib/shots.h"

WeftLens export_lens(const Picture *picture, const Lens *lens);

/* Returns the field of view in degrees across so many pixels, without distortion. */
double export_fov(const Lens *lens, int width);

/* A link's control points are a subset of its matches, spread over the overlap. */
int export_point_count(const Calibration *calib, const Link *link);
const Match *export_point(const Calibration *calib, const Link *link, int index);

/* Adds the cameras and control points to an empty rig. */
WeftStatus export_solution(const Calibration *calib, const Solution *solution, const Shots *shots,
                           WeftRig *rig);

#endif
