/* A motion sensor's log, as it bears on a rig and its video. Times are the video's, in seconds, and
 * vectors are in the rig's axes. */
#ifndef WEFT_MOTION_GYRO_H
#define WEFT_MOTION_GYRO_H

#include "base/readings.h"

/* How the pictures show the rig to turn from one frame to the next, in its own axes. */
typedef struct FrameTurn {
    double from, to, turn[3];
} FrameTurn;

typedef struct Gyro {
    const WeftTelemetry *log;
    Matrix3 to_rig;     /* It may include a mirror, for a log whose axes are left-handed. */
    bool negates_force; /* Its forces have the opposite of those axes. */
    double bias[3];
    /* At the video's time t, the log's clock shows offset + (1 + skew) t. */
    double offset, skew;
    /* These take the log's place during their times, which rise and do not overlap. */
    const FrameTurn *bridges;
    int bridge_count;
} Gyro;

/* The video's times of the first and last turning rates. The log has some. */
double gyro_start(const Gyro *gyro);
double gyro_end(const Gyro *gyro);

/* Returns whether the log has turning rates from `from` to `to`, with no gap. */
bool gyro_covers(const Gyro *gyro, double from, double to);

/* Returns the rotation from the rig's axes at `to` to its axes at `from`, which is not later. The
 * rig is taken to rest where neither the log nor a bridge tells. */
Matrix3 gyro_turn(const Gyro *gyro, double from, double to);

/* Gives the turns that weft_stitcher_set_shutter takes, for a frame at `time`. */
void gyro_shutter(const Gyro *gyro, double time, double turns[6]);

typedef struct Force {
    int count;      /* If this is 0, so is the rest. */
    double mean[3]; /* of the specific force, which points up at rest */
    double scatter; /* the RMS distance of a reading from the mean */
    double seconds; /* from the first reading to the last */
} Force;

/* Sums up the readings from `from` to just before `to`. */
Force gyro_force(const Gyro *gyro, double from, double to);

#endif
