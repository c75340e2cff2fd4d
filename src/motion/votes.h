/* Lets a scene's segments vote on which axis is the vertical one. */
#ifndef WEFT_MOTION_VOTES_H
#define WEFT_MOTION_VOTES_H

#include "motion/segments.h"

typedef struct Vote {
    double axis[3]; /* a unit vector, whose sign does not matter */
    /* How many more segments point at the axis than point a little beside it, in standard
     * deviations of what chance gives. It is as high at the vanishing points of horizontal lines.
     */
    double upright;
    /* The mean log likelihood ratio of the segments as horizontal lines in any heading, which
     * foreshortening lays along the horizon. It is near 0 for a wrong axis, and up to 1 at sea. */
    double flat;
    /* How far the segments that point at the axis lie towards it, as the mean of a cosine. */
    double offset;
} Vote;

typedef struct Votes {
    Vote *items; /* Release them with free(). */
    int count;
} Votes;

/* Tries axes that are `step` radians apart, up to `radius` from the unit vector `centre`, which is
 * the first of them. There must be a segment. */
WeftStatus votes_count(const Segments *segments, const double centre[3], double radius, double step,
                       Votes *votes, WeftError *error);

#endif
