/* A microscope's camera often fills only the low bits of 16, which leaves the calibrator's 8-bit
 * copy nearly black. */
#ifndef WEFT_CALIB_FLAT_DIM_FRAME_H
#define WEFT_CALIB_FLAT_DIM_FRAME_H

#include "calib/input.h"

/* This is input_add_frame, except that such a frame is first stretched to the full range. */
WeftStatus dim_frame_add(Input *input, const WeftImage *frame, WeftDevice *device,
                         WeftError *error);

#endif
