/* A rig's attitude through a whole recording, from its gyro. Level and heading are smoothed both
 * ways in time, so nothing lags, and a frame's attitude does not depend on where a run starts. */
#ifndef WEFT_MOTION_ATTITUDE_H
#define WEFT_MOTION_ATTITUDE_H

#include "motion/gyro.h"

/* What tells which way is up. */
typedef enum UpSource {
    UP_BY_GRAVITY,
    UP_BY_READINGS,
    UP_OF_RIG,         /* the rig's own top, smoothed as the heading is */
    UP_OF_RIG_AT_LARGE /* the same, over many seconds */
} UpSource;

typedef struct AttitudeParams {
    double start, end; /* The times of the first frame and the last. */
    bool locks;        /* The heading stays that of the first frame. */
    UpSource up;
    const WeftReading *readings; /* directions of up, in the rig's axes at the video's times */
    int reading_count;
} AttitudeParams;

typedef struct Attitude {
    Gyro gyro;
    double start; /* The knots lie at even steps from this time on. */
    int count;
    Matrix3 *knots; /* Release it with free(), also after a failure. */
} Attitude;

WeftStatus attitude_find(Attitude *attitude, const Gyro *gyro, const AttitudeParams *params,
                         WeftError *error);

/* Returns the rotation from the rig's axes to the level, steady world. */
Matrix3 attitude_at(const Attitude *attitude, double time);

#endif
