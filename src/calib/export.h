/* A solution as a rig. */
#ifndef WEFT_CALIB_EXPORT_H
#define WEFT_CALIB_EXPORT_H

#include "calib/job.h"

WeftLens export_lens(const Picture *picture, const Lens *lens);

/* The link's control points: a few of its matches, spread over the overlap. */
int export_point_count(const Job *job, const Link *link);
const Match *export_point(const Job *job, const Link *link, int index);

/* Adds the cameras and control points to an empty rig. */
WeftStatus export_solution(const Job *job, const Solution *solution, WeftRig *rig);

#endif
