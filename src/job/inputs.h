/* A job's inputs, opened as its settings say and read in step. */
#ifndef WEFT_JOB_INPUTS_H
#define WEFT_JOB_INPUTS_H

#include <weft/job.h>

/* Initialise it to zeros, and close it even after a failure. */
typedef struct Inputs {
    int count;
    WeftReader **readers;
    const WeftMediaInfo **infos;
    WeftImage *pictures;  /* the format, size and colour of each, as a software decoder gives it */
    double *offsets;      /* as in WeftTimelineParams */
    bool still, seekable; /* Whether every input is a still, and whether every input can seek. */

    /* These are set by inputs_start. Steps are counted from time 0. */
    WeftTimeline *timeline;
    int64_t first;       /* the step at the start; those before it are the lead-in */
    int64_t frame_count; /* an estimate of the steps from `first` on; 0 if unknown */
    int64_t next;        /* the step that comes next, unless a live timeline leaves it out */
    /* The frames of the step that has been read and not yet taken, or NULL. A lost input has the
     * last that it gave, so that there is always a picture to calibrate on or to judge. */
    const WeftImage *frames;
    WeftImage *latest; /* what that points to */
} Inputs;

/* Reads only headers. Refuses an input that one of the job's outputs would replace. */
WeftStatus inputs_open(WeftJob *job, const char *const *names, int count, WeftError *error);

/* Opens stills again, with the settings as they are now, and repeats no message. */
WeftStatus inputs_reopen(WeftJob *job, WeftError *error);

/* As inputs_open, except that a lone video with a stream for each of two lenses becomes two inputs.
 */
WeftStatus inputs_open_lenses(WeftJob *job, const char *const *names, int count, WeftError *error);

/* Returns the job's parameters for a reader, without a device. */
WeftReaderParams inputs_reader_params(WeftJob *job);

/* Sets the offsets, unless the settings leave them as they are. */
WeftStatus inputs_sync(WeftJob *job, WeftError *error);

/* Goes to `start`, less up to `lead_in` steps, and reads a step. It fails if there is none. */
WeftStatus inputs_start(WeftJob *job, double start, int lead_in, WeftError *error);

/* Makes stills that have been started last from `start` to the end of the job's path, if it has
 * one. inputs_start does so itself if the path has been read by then. */
WeftStatus inputs_time_stills(WeftJob *job, double start, WeftError *error);

/* Undoes inputs_start. Only inputs that can seek may be started again. */
void inputs_stop(Inputs *inputs);

/* Reads the next step, unless it has been read. `frames` stays NULL if there is none. */
WeftStatus inputs_peek(Inputs *inputs, WeftError *error);

/* Moves past the step that has been read, and returns its number. */
int64_t inputs_take(Inputs *inputs);

/* Returns how many steps have been taken since the start or the last seek. */
int64_t inputs_passed(const Inputs *inputs);

/* Seconds from one step to the next. The inputs have been started. */
double inputs_period(const Inputs *inputs);

/* The part that every video has, on the clock that the offsets count from. The job's time 0 is
 * `start`, which is `origin` on the first input's own clock. */
typedef struct Span {
    double start, end, origin;
    double period; /* of the first video's frames; 0 if there are only stills */
} Span;

Span inputs_span(const Inputs *inputs);

/* Returns when the frames that a timeline of these inputs gave last were taken, on the first
 * input's own clock. */
double inputs_time(const Inputs *inputs, const WeftTimeline *timeline);

void inputs_close(Inputs *inputs);

#endif
