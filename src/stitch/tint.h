/* A camera's colours on their way to the panorama's. */
#ifndef WEFT_STITCH_TINT_H
#define WEFT_STITCH_TINT_H

#include "stitch/plan.h"

/* A value v of red, green or blue, from 0 to 1, becomes gain * vignette * (v + pivot) - pivot. */
typedef struct Tint {
    double gains[3], pivot;
    double vignette[GAIN_STEPS + 1]; /* by squared radius */
} Tint;

Tint tint_none(void);

/* The rig's photometry, as near as a tint comes to it. */
Tint tint_of_rig(const Eye *eye);

/* Fills in all of the camera but where its frames lie. */
void tint_camera(const Plan *plan, int index, const Tint *tint, WarpCamera *camera);

#endif
