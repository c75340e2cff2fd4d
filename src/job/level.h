/* Finds which way is up for a job's rig: by gravity, and by the scene's verticals. */
#ifndef WEFT_JOB_LEVEL_H
#define WEFT_JOB_LEVEL_H

#include "job/moments.h"
#include "job/proxy.h"

/* A direction of up in the rig's axes, and its standard error in degrees. If nothing tells, that is
 * infinite, and the direction is the rig's own up. */
typedef struct Up {
    double direction[3], error;
} Up;

#define UNKNOWN_UP ((Up){{0, -1, 0}, INFINITY})

/* Returns what the sensor's readings between these times of the video say. */
Up level_by_gravity(const WeftJob *job, double from, double to);

/* Refines `up` by the verticals in the frames, unless it is already better than they could be. The
 * proxy is one that starts as zeros, and serves these calls alone. */
WeftStatus level_by_verticals(const WeftJob *job, Proxy *proxy, const WeftImage *frames, Up *up,
                              WeftError *error);

/* What the verticals say at a few moments, as far as they are clear. */
typedef struct Sightings {
    WeftReading ups[MOMENTS];
    double errors[MOMENTS];
    int count;
} Sightings;

/* Looks at moments from all over the recording, each time starting from `guess`. */
WeftStatus level_sight(WeftJob *job, Up guess, Sightings *sightings, WeftError *error);

/* Finds up at a recording's start by the verticals. If its first frame does not settle that, the
 * next two seconds may, and the pictures' motion leads back from them. */
WeftStatus level_sight_start(WeftJob *job, Up *up, WeftError *error);

/* Warns and drops the sensor's gravity if the scene's verticals are clear and lie far from it. If
 * motion has confirmed the sensor's axes, it is doubted only if the rig is far from upright by it.
 */
WeftStatus level_check_gravity(WeftJob *job, bool is_confirmed, WeftError *error);

void level_warn_unsettled(WeftJob *job);

/* Turns the job's rig so that it is level, taking it to stand still. */
WeftStatus level_rig(WeftJob *job, WeftError *error);

#endif
