/* Tells from a rig whether its photos are one panorama, a burst, or the same sweep taken twice. */
#ifndef WEFT_JOB_BATCH_SPREAD_H
#define WEFT_JOB_BATCH_SPREAD_H

#include <weft/rig.h>

/* Both take some of the rig's cameras, in the order of shooting. */

/* Returns whether every two of them show nearly the same, or one a part of the other. */
bool spread_is_burst(const WeftRig *rig, const int *cameras, int count);

/* Returns how many of them make a first sweep that the others repeat, or 0 if they do not. */
int spread_find_retake(const WeftRig *rig, const int *cameras, int count);

/* Returns the first camera of the stack that this one is in. */
int spread_stack_of(const WeftRig *rig, int camera);

#endif
