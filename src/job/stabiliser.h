/* Gives the attitude of a job's rig in each frame.
 *
 * A recording whose gyro fits its pictures is steadied as a whole, ahead of the run. Anything else
 * is followed as it comes, by its pictures; a stream goes over to its gyro once that has proved to
 * fit. */
#ifndef WEFT_JOB_STABILISER_H
#define WEFT_JOB_STABILISER_H

#include "base/vector.h"

#include <weft/job.h>

typedef struct Stabiliser Stabiliser;

typedef struct Steadied {
    Matrix3 to_world; /* from the rig's axes to the level, steady world */
    bool rolls;       /* The shutter rolls, and its turns are these. */
    double shutter[6];
} Steadied;

/* The job's sensor has been chosen. Destroy the stabiliser even after a failure. */
WeftStatus stabiliser_create(WeftJob *job, bool locks, bool levels, Stabiliser **stabiliser,
                             WeftError *error);
void stabiliser_destroy(Stabiliser *stabiliser);

/* Takes the frame that the job has just moved to. */
WeftStatus stabiliser_step(Stabiliser *stabiliser, Steadied *steadied, WeftError *error);

/* After a seek, the heading starts afresh unless the frame is among those so far, or the next. NULL
 * is fine. */
void stabiliser_note_seek(Stabiliser *stabiliser);

/* Whether frames are followed as they come, so that each depends on all those before it. */
bool stabiliser_needs_past(const Stabiliser *stabiliser);

#endif
