/* What the element learns from the frames themselves: a whole rig, or a fisheye's circle. */
#ifndef WEFT_GSTREAMER_CALIBRATION_H
#define WEFT_GSTREAMER_CALIBRATION_H

#include "inputs.h"
#include "settings.h"

#include <weft/rig.h>

/* All zeros is the state before the first try. Times are running times. */
typedef struct Calibration {
    GstClockTime next_try, last_try;
    WeftError cause; /* Why there is no rig yet. */
} Calibration;

/* Fails if this build cannot find a rig, or the hints contradict each other. */
WeftStatus calibration_check(const Setup *setup, WeftError *error);

/* Tries to find the rig from the mapped inputs. If later frames may do better, this succeeds and
 * leaves `*rig` NULL. */
WeftStatus calibration_try(Calibration *calibration, const Setup *setup, const Inputs *inputs,
                           GstClockTime now, WeftRig **rig, WeftError *error);

/* Saves a rig that was found, if the setup asks for that, and tells the bus. */
WeftStatus calibration_publish(const Setup *setup, GstElement *element, const WeftRig *rig,
                               GstClockTime now, WeftError *error);

/* Other tools' calibrations do not say where a fisheye's picture ends. This crops such a camera to
 * the circle in its frame. `*is_settled` stays false if the frame is blank. */
WeftStatus calibration_find_circle(const Setup *setup, WeftCamera *camera, const WeftImage *frame,
                                   bool *is_settled, WeftError *error);

#endif
