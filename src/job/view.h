/* What a job's panorama shows. */
#ifndef WEFT_JOB_VIEW_H
#define WEFT_JOB_VIEW_H

#include <weft/job.h>

/* Changes a view of this rig as the job's parameters say, up to the crop and the width. */
WeftStatus view_aim(WeftView *view, const WeftRig *rig, const WeftJobParams *params,
                    WeftError *error);

/* Whether the field of view has any effect on this projection. */
bool view_has_hfov(const WeftView *view);

/* Whether the parameters change the view at all, whether they turn it, and whether they say how
 * much its canvas shows. */
bool view_is_adjusted(const WeftJobParams *params);
bool view_is_turned(const WeftJobParams *params);
bool view_has_given_canvas(const WeftJobParams *params);

/* Makes a bird's-eye view of the ground round the cameras, about as large as their frames. */
void view_of_ground(const WeftRig *rig, WeftView *view);

/* Returns whether a camera sees a point of the view. `likely` is tried first, and becomes the one.
 */
bool view_is_seen_at(const WeftRig *rig, const WeftView *view, double x, double y, int *likely);

#endif
