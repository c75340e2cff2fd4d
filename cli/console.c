#include "console.h"

#include "hints.h"

#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static const double progress_period = 0.25, progress_delay = 0.5;

static WeftLogLevel log_level = WEFT_LOG_INFO;
static atomic_bool interrupted, terminated;
/* These two are guarded by the lock of standard error. */
static bool progress_is_shown;
static double progress_due;

void set_log_level(WeftLogLevel level) {
    log_level = level;
}

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void clear_progress(void) {
    flockfile(stderr);
    if (progress_is_shown)
        fputs("\r\033[K", stderr);
    progress_is_shown = false;
    funlockfile(stderr);
}

void make_printable(char *message) {
    for (char *at = message; *at; at++) {
        const bool is_c1_control = at[0] == '\xc2' && (at[1] & 0xe0) == 0x80;
        if (is_c1_control)
            at[1] = '?';
        if (is_c1_control || (unsigned char)*at < ' ' || *at == '\x7f')
            *at = '?';
    }
}

void log_message(WeftLogLevel level, const char *format, ...) {
    if (level > log_level)
        return;
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    hints_add(message, sizeof message);
    make_printable(message);
    flockfile(stderr);
    clear_progress();
    fprintf(stderr, "weft: %s\n", message);
    funlockfile(stderr);
}

void print_warning(void *user, const char *message) {
    (void)user;
    log_message(WEFT_LOG_WARNING, "%s", message);
}

static void show_line(const char *line) {
    const double now = seconds_now();
    flockfile(stderr);
    if (progress_due == 0)
        progress_due = now + progress_delay;
    if (now >= progress_due) {
        progress_due = now + progress_period;
        progress_is_shown = log_level >= WEFT_LOG_INFO && isatty(STDERR_FILENO);
        if (progress_is_shown)
            fprintf(stderr, "\r%s\033[K", line);
    }
    funlockfile(stderr);
}

static void show_frames(int64_t done, int64_t total, double seconds) {
    const double rate = (double)done / seconds;
    char line[128];
    if (total >= done) {
        const long long left = (long long)((double)(total - done) / rate + 0.5);
        snprintf(line, sizeof line, "frame %lld of %lld, %.1f a second, %lld:%02lld:%02lld left",
                 (long long)done, (long long)total, rate, left / 3600, left / 60 % 60, left % 60);
    } else {
        snprintf(line, sizeof line, "frame %lld, %.1f a second", (long long)done, rate);
    }
    show_line(line);
}

static void show_stage(const char *stage, double done) {
    char line[128];
    snprintf(line, sizeof line, "%s: %.0f%%", stage, done * 100);
    show_line(line);
}

void show_progress(const WeftJobProgress *progress) {
    if (progress->stage == WEFT_JOB_STAGE_READING)
        show_stage("reading", progress->done);
    else if (progress->stage == WEFT_JOB_STAGE_CALIBRATING)
        show_stage("calibrating", progress->done);
    else if (progress->stage == WEFT_JOB_STAGE_PLANNING)
        show_stage("planning", progress->done);
    else if (progress->stage == WEFT_JOB_STAGE_DRAWING)
        show_stage("drawing", progress->done);
    else if (progress->stage == WEFT_JOB_STAGE_WRITING && progress->frame_count != 1)
        show_frames(progress->frames, progress->frame_count, progress->wall_seconds);
}

static void note_interrupt(int number) {
    if (number != SIGINT)
        terminated = true;
    interrupted = true;
}

void catch_interrupts(void) {
    struct sigaction action = {.sa_handler = note_interrupt, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /* A terminal that closes sends SIGHUP twice, once itself and once through its shell. */
    action.sa_flags = SA_RESTART;
    struct sigaction inherited;
    if (!sigaction(SIGHUP, NULL, &inherited) && inherited.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
}

bool was_terminated(void *user) {
    (void)user;
    return terminated;
}

void interrupt(void) {
    interrupted = true;
}

bool is_interrupted(void) {
    return interrupted;
}
