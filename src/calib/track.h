/* Once two cameras are roughly known, finds spots of one picture in the other by correlation. This
 * is more exact than features, reaches thin and dull overlaps, and tests a solution. */
#ifndef WEFT_CALIB_TRACK_H
#define WEFT_CALIB_TRACK_H

#include "calib/job.h"

#define TEXTURED 2.0     /* the strength of a spot that noise cannot hide */
#define SPOT_MARGIN 0.01 /* of the span: how far inside a picture a spot must be */

typedef struct Search {
    double reach; /* how far to look, as a share of the span */
    int spots;    /* at most */
} Search;

/* Gives every picture its spots. */
WeftStatus spots_find(Job *job);

/* `found`, which may be NULL, gets new matches. Memory that runs out is noted in the job. */
Agreement track(Job *job, const int pictures[2], const Camera *first, const Camera *second,
                Search search, Matches *found);

#endif
