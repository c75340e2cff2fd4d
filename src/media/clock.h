/* These helpers deal with frame rates and the monotonic clock. All times are in seconds. */
#ifndef WEFT_MEDIA_CLOCK_H
#define WEFT_MEDIA_CLOCK_H

#include <time.h>
#include <weft/media.h>

/* A wait checks this often whether it should stop. */
#define POLL_SECONDS 0.05

/* A wait that delays the start of a live run looks at its input this often. */
#define LIVE_POLL_SECONDS 0.001

/* Two times that differ by less than this are the same moment, rounded differently. */
#define TIME_EPSILON 1e-6

/* This is longer than any recording, and short enough that no count of frames or ticks
 * overflows. */
#define MAX_SECONDS 1e8

enum { MAX_FRAME_RATE = 100000 };

static inline double clock_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static inline void clock_sleep(double seconds) {
    const time_t whole = (time_t)seconds;
    if (seconds > 0)
        nanosleep(&(struct timespec){whole, (long)((seconds - (double)whole) * 1e9)}, NULL);
}

static inline double rate_seconds(WeftRate rate, int64_t frames) {
    return (double)frames * rate.seconds / rate.frames;
}

static inline bool rate_is_valid(WeftRate rate) {
    return rate.frames > 0 && rate.seconds > 0 && rate.frames / rate.seconds <= MAX_FRAME_RATE;
}

#endif
