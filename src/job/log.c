#include "job/log.h"

#include <stdarg.h>
#include <string.h>
#include <time.h>

/* FFmpeg asks whether to stop before every read, which is too often for a binding's callback. */
#define ASKING_PERIOD 0.02

double monotonic_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void log_line(Log *log, WeftLogLevel level, const char *format, ...) {
    if (!log->write || log->mutes)
        return;
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    message_format(message, sizeof message, format, arguments);
    va_end(arguments);
    pthread_mutex_lock(&log->lock);
    log->write(log->user, level, message);
    pthread_mutex_unlock(&log->lock);
}

void log_warning(void *log, const char *message) {
    log_line(log, WEFT_LOG_WARNING, "%s", message);
}

/* The caller holds the lock. */
static void ask(Log *log, const WeftJobProgress *progress) {
    if (log->progress && !log->progress(log->user, progress))
        log->cancelled = true;
    log->last_asked = monotonic_seconds();
}

bool log_progress(Log *log, const WeftJobProgress *progress) {
    pthread_mutex_lock(&log->lock);
    ask(log, progress);
    pthread_mutex_unlock(&log->lock);
    return !log->cancelled;
}

bool log_stage(Log *log, WeftJobStage stage, double done) {
    return log_progress(log, &(WeftJobProgress){.stage = stage, .done = done});
}

WeftStatus log_check_cancelled(Log *log, WeftError *error) {
    if (log->cancelled || !log_stage(log, WEFT_JOB_STAGE_WAITING, 0))
        return FAIL(error, WEFT_ERROR_CANCELLED, "interrupted");
    return WEFT_OK;
}

bool log_is_aborted(Log *log, WeftStop is_aborted) {
    pthread_mutex_lock(&log->lock);
    const bool answer = is_aborted && is_aborted(log->user);
    pthread_mutex_unlock(&log->lock);
    return answer;
}

bool log_should_stop(void *user) {
    Log *log = user;
    /* A decoder does not wait for a callback that is running, since it will ask again. */
    if (!log->cancelled && !pthread_mutex_trylock(&log->lock)) {
        if (monotonic_seconds() >= log->last_asked + ASKING_PERIOD)
            ask(log, &(WeftJobProgress){.stage = WEFT_JOB_STAGE_WAITING});
        pthread_mutex_unlock(&log->lock);
    }
    return log->cancelled;
}

WeftStatus name_failure(const char *name, WeftStatus status, WeftError *error) {
    const size_t length = strlen(name);
    if (status && (strncmp(error->message, name, length) != 0 || error->message[length] != ':'))
        error_set(error, status, "%s: %s", name, error->message);
    return status;
}

WeftStatus return_failure(WeftStatus status, const WeftError *failure, WeftError *error) {
    if (status)
        error_set(error, status, "%s", failure->message);
    return status;
}
