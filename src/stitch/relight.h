/* A rig's photometry, applied to a frame of grey or RGB in linear light, as Hugin does. */
#ifndef WEFT_STITCH_RELIGHT_H
#define WEFT_STITCH_RELIGHT_H

#include "stitch/plan.h"

#define SRGB_POWER 2.4
#define SRGB_PIVOT 0.055

/* Returns the gain that undoes the vignetting, at a fraction of the largest squared radius that the
 * camera sees. */
double vignetting_gain(const CameraMap *map, double fraction);

/* Returns the kernel's curves, or nothing if the camera's frames are not to be relit. */
DeviceRef relight_plan(Plan *plan, int camera);

void relight_queue(const Plan *plan, int camera, DeviceRef curves, const WeftImage *source,
                   const WeftImage *target);

#endif
