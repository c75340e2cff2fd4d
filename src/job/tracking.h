/* Measures how a job's rig turns from each frame to the next, by its pictures. */
#ifndef WEFT_JOB_TRACKING_H
#define WEFT_JOB_TRACKING_H

#include "job/proxy.h"
#include "motion/gyro_fit.h"
#include "motion/tracker.h"

/* Initialise it to zeros, and close it even after a failure. */
typedef struct Tracking {
    Proxy proxy;
    Tracker *tracker;
    bool has_frame;
    double time; /* of the last frame */
    /* These are of the last frame that could be followed. */
    double found_time;
    Matrix3 to_first;
    /* The latest turns that were found, for checking a gyro. */
    FrameTurn turns[MOST_FRAME_TURNS];
    int turn_count;
} Tracking;

/* Takes the next frames, one for each camera. `gyro` undoes a rolling shutter, and may be NULL.
 * `turn` becomes the last of the turns, or NULL if the pictures do not tell. After such frames
 * it may span them all. */
WeftStatus tracking_add(Tracking *tracking, const WeftJob *job, const WeftImage *frames,
                        double time, const Gyro *gyro, const FrameTurn **turn, WeftError *error);

/* The next frame does not follow the last. */
void tracking_interrupt(Tracking *tracking);

void tracking_close(Tracking *tracking);

#endif
