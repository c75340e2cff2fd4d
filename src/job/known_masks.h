/* What a job's cameras do not show: the masks that it is given, and the surround of a circle. */
#ifndef WEFT_JOB_KNOWN_MASKS_H
#define WEFT_JOB_KNOWN_MASKS_H

#include <weft/job.h>

int known_mask_count(const WeftJob *job);

/* Reads mask `index`, or the only one. The picture lasts until the reader is closed, which is
 * needed even after a failure. */
WeftStatus known_mask_read(WeftJob *job, int index, WeftReader **reader, const WeftImage **mask,
                           WeftError *error);

/* Gives the rig's cameras their masks. */
WeftStatus known_masks_apply(WeftJob *job, WeftError *error);

/* Crops each fisheye with intrinsics, and with no crop, to the circle in its frames, unless its
 * mask gives that. Inputs that cannot seek, and stills, are started for that. */
WeftStatus known_circles_find(WeftJob *job, WeftError *error);

/* Crops one camera to the circle that this input shows, if it shows one. */
WeftStatus known_circle_find(WeftJob *job, int input, WeftCamera *camera, WeftError *error);

#endif
