/* The few times at which videos are looked at, to calibrate them or to judge what they are. */
#ifndef WEFT_JOB_MOMENTS_H
#define WEFT_JOB_MOMENTS_H

#include <weft/media.h>

enum { MOMENTS = 5 };

typedef struct Moments {
    double start, period; /* They lie a whole number of frames after the start. */
    double times[MOMENTS];
    bool is_bad[MOMENTS]; /* An input has no frame there. */
    int count;
} Moments;

/* Spreads at least one moment evenly from `start` to `end`. */
Moments moments_spread(double start, double end, double period);

/* Drops the bad moments. If all are bad, as when a file claims to be far longer than it is, new
 * ones are spread over the time before them. Returns false if there is no such time. */
bool moments_drop_bad(Moments *moments);

/* Reads a still, or the frame of a video that is nearest to `time`. It fails with WEFT_ERROR_DATA
 * if there is none, and then `ended`, which may be NULL, says whether the video was whole. */
WeftStatus moment_read(WeftReader *reader, double time, const WeftImage **frame, bool *ended,
                       WeftError *error);

#endif
