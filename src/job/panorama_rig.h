/* A finished panorama as a rig, so that it can be drawn in any other view. */
#ifndef WEFT_JOB_PANORAMA_RIG_H
#define WEFT_JOB_PANORAMA_RIG_H

#include <weft/rig.h>

/* Makes the rig whose one source, called `name`, is the window of `view`. The rig's own view is the
 * same, with square pixels; for a cube map, which must look ahead, it is the whole sphere. Destroy
 * the rig even after a failure. */
WeftStatus panorama_rig_make(const WeftView *view, const char *name, WeftRig **rig,
                             WeftError *error);

#endif
