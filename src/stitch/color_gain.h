/* A colour gain takes a camera's colours to the panorama's. */
#ifndef WEFT_STITCH_COLOR_GAIN_H
#define WEFT_STITCH_COLOR_GAIN_H

#include "stitch/plan.h"

/* A value v of red, green or blue, from 0 to 1, becomes gain * vignette * (v + pivot) - pivot. */
typedef struct ColorGain {
    double gains[3], pivot;
    double vignette[GAIN_STEPS + 1]; /* by squared radius */
} ColorGain;

ColorGain color_gain_none(void);

/* The rig's photometry, as nearly as a colour gain can express it. */
ColorGain color_gain_of_rig(const CameraMap *map);

/* Sets the camera's matrix, lift and gains, in the kernels' integers. */
void color_gain_encode(const Plan *plan, int index, const ColorGain *gain, WarpCamera *camera);

#endif
