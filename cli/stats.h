/* The times and cameras that --stats reports, in memory that does not grow with the number of
 * frames. */
#ifndef WEFT_CLI_STATS_H
#define WEFT_CLI_STATS_H

#include <weft/job.h>

/* Each bin is 1% wider than the one before: from a microsecond to several minutes. */
enum { STATS_BINS = 2048 };

enum { STATS_SPANS = 4 * WEFT_MAX_CAMERAS };

/* Frames in which one camera is not used, or in which its timestamps lie on a straight line. */
typedef struct Span {
    int camera;
    int64_t frames[2]; /* the first and the last */
    double times[2];   /* at those; NAN if the camera is not used */
} Span;

/* A camera's last span, and the slopes of the lines that pass near all its timestamps. */
typedef struct OpenSpan {
    Span *span;
    double least_slope, most_slope;
} OpenSpan;

typedef struct Stats {
    double setup_seconds; /* opening the device, calibrating and planning */
    double frame_seconds, longest_frame;
    double
        wall_seconds; /* from the first frame's start to the last one's end; 0 if none is written */
    int64_t frames, bins[STATS_BINS];
    int camera_count, span_count;
    bool is_full; /* A frame found no room for its spans, and no later one is in them. */
    Span spans[STATS_SPANS];
    OpenSpan open[WEFT_MAX_CAMERAS];
} Stats;

void stats_add_frame(Stats *stats, double seconds);

/* Notes which cameras a written frame has used. */
void stats_add_cameras(Stats *stats, const WeftJobProgress *progress);

/* "-" is standard output. */
WeftStatus stats_write(const Stats *stats, const char *device, const char *path, WeftError *error);

#endif
