/* Some cameras log their orientation, and not what their gyro reads. This derives the one from the
 * other. */
#ifndef WEFT_MEDIA_TELEMETRY_ATTITUDE_H
#define WEFT_MEDIA_TELEMETRY_ATTITUDE_H

#include "media/telemetry/findings.h"

/* The quaternion is w, x, y and z, of any length, and takes the camera's axes to the world's. */
typedef struct Attitude {
    double time, quaternion[4];
} Attitude;

/* Takes a rotation's axis times its angle in radians. */
Attitude attitude_from_vector(double time, const double vector[3]);

/* Finds the world's y axis in the camera's axes. */
void attitude_down(const Attitude *attitude, double down[3]);

/* Adds the turning rate between the last attitude and the next, which then becomes the last. The
 * first time, `last` is all zeros. `axes` is as for findings_add. */
void attitude_add_rate(Findings *findings, const Matrix3 *axes, Attitude *last, Attitude next);

#endif
