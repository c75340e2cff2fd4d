/* Steadies a job's frames as they come, by their pictures. A stream that has a gyro goes over to it
 * once that has proved to fit. */
#ifndef WEFT_JOB_FOLLOWING_H
#define WEFT_JOB_FOLLOWING_H

#include "job/level.h"
#include "job/stabiliser.h"
#include "job/tracking.h"
#include "motion/follower.h"

typedef struct Following {
    WeftJob *job;
    bool locks, levels;
    bool has_frame, has_warned_of_level, has_warned_of_loss;
    bool has_start; /* The level of the job's first frame has been sought ahead. */
    int64_t start_index;
    Up start;
    GyroVerdict verdict;
    double time, sighting_time, check_time;
    bool has_lost_level; /* The pictures have jumped since the last look at the verticals. */
    Tracking tracking;
    Proxy sighting;
    Follower follower;
} Following;

/* Close it even after a failure. Zeros may be closed too. */
WeftStatus following_open(Following *following, WeftJob *job, bool locks, bool levels,
                          WeftError *error);
void following_close(Following *following);

/* Takes the frame that the job has just moved to. `time` is as inputs_time gives it. */
WeftStatus following_step(Following *following, double time, Steadied *steadied, WeftError *error);

/* The next frame starts afresh, with a new heading. */
void following_restart(Following *following);

#endif
