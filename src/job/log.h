/* What a job tells its caller: messages, progress and failures. Any thread may call these. */
#ifndef WEFT_JOB_LOG_H
#define WEFT_JOB_LOG_H

#include "base/error.h"

#include <pthread.h>
#include <stdatomic.h>
#include <weft/job.h>

typedef struct Log {
    WeftLog write;
    WeftJobCallback progress;
    void *user;
    pthread_mutex_t lock; /* held while either callback runs */
    double last_asked;    /* when the progress callback ran last */
    atomic_bool cancelled;
    int mutes; /* While it is positive, work is being repeated, and nothing is reported again. */
} Log;

void log_line(Log *log, WeftLogLevel level, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Both return false if the job has been cancelled, now or earlier. */
bool log_progress(Log *log, const WeftJobProgress *progress);
bool log_stage(Log *log, WeftJobStage stage, double done);

/* Asks the caller whether to go on, and fails with WEFT_ERROR_CANCELLED if not. */
WeftStatus log_check_cancelled(Log *log, WeftError *error);

/* Asks the caller, through a callback that may be NULL, whether a cancellation is a failure. */
bool log_is_aborted(Log *log, WeftStop is_aborted);

/* A WeftWarn and a WeftStop whose `user` is the Log. */
void log_warning(void *log, const char *message);
bool log_should_stop(void *log);

/* Puts "NAME: " before the message of a call that failed, and returns its status. */
WeftStatus name_failure(const char *name, WeftStatus status, WeftError *error);

/* Hands a failure to a public call's `error`, which may be NULL, and returns its status. */
WeftStatus return_failure(WeftStatus status, const WeftError *failure, WeftError *error);

double monotonic_seconds(void);

#endif
