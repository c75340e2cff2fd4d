/* The times that --stats reports, in memory that does not grow with the number of frames. */
#ifndef WEFT_CLI_STATS_H
#define WEFT_CLI_STATS_H

#include <weft/core.h>

/* Each bin is 1% wider than the one before: from a microsecond to several minutes. */
enum { STATS_BINS = 2048 };

typedef struct Stats {
    double setup_seconds; /* opening the device, calibrating and planning */
    double frame_seconds, longest_frame;
    double
        wall_seconds; /* from the first frame's start to the last one's end; 0 if none is written */
    int64_t frames, bins[STATS_BINS];
} Stats;

void stats_add_frame(Stats *stats, double seconds);

/* "-" is standard output. */
WeftStatus stats_write(const Stats *stats, const char *device, const char *path, WeftError *error);

#endif
