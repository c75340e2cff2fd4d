/* Checks a gyro against the motion that the pictures show, and finds its axes, clock and bias. */
#ifndef WEFT_MOTION_GYRO_FIT_H
#define WEFT_MOTION_GYRO_FIT_H

#include "motion/gyro.h"

enum { MOST_FRAME_TURNS = 180 };

typedef enum GyroVerdict {
    GYRO_UNCHECKED, /* Too little moves, or can be followed, to tell. Only the bias is found. */
    GYRO_FITS,
    GYRO_MISFITS, /* The gyro is left as it was. */
} GyroVerdict;

/* `gyro` starts as the log claims to be, and stays near that unless something else fits far better.
 * There are at most MOST_FRAME_TURNS turns, in the order of time. */
WeftStatus gyro_fit(Gyro *gyro, const FrameTurn *turns, int count, bool keeps_clock,
                    GyroVerdict *verdict, WeftError *error);

#endif
