#include "talk.h"

#include "hints.h"

#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static const double progress_period = 0.25, progress_delay = 0.5;

static Talk wanted = TALK_NORMAL;
static atomic_bool interrupted;
/* These two are guarded by the lock of standard error. */
static bool progress_is_shown;
static double progress_due;

void talk_set_level(Talk level) {
    wanted = level;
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

void say(Talk level, const char *format, ...) {
    if (level > wanted)
        return;
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    hints_add(message, sizeof message);
    /* A message is one line, and what it quotes from a file must not steer the terminal. */
    for (char *at = message; *at; at++)
        if ((unsigned char)*at < ' ')
            *at = '?';
    flockfile(stderr);
    clear_progress();
    fprintf(stderr, "weft: %s\n", message);
    funlockfile(stderr);
}

void say_warning(void *user, const char *message) {
    (void)user;
    say(TALK_NORMAL, "%s", message);
}

static void show_line(const char *line) {
    const double now = seconds_now();
    flockfile(stderr);
    if (progress_due == 0)
        progress_due = now + progress_delay;
    if (now >= progress_due) {
        progress_due = now + progress_period;
        progress_is_shown = wanted >= TALK_NORMAL && isatty(STDERR_FILENO);
        if (progress_is_shown)
            fprintf(stderr, "\r%s\033[K", line);
    }
    funlockfile(stderr);
}

void show_frame_progress(int64_t done, int64_t total, double seconds) {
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

bool show_progress(void *user, double done) {
    char line[128];
    snprintf(line, sizeof line, "%s: %.0f%%", (const char *)user, done * 100);
    show_line(line);
    return !interrupted;
}

static void note_interrupt(int number) {
    (void)number;
    interrupted = true;
}

void catch_interrupts(void) {
    const struct sigaction action = {.sa_handler = note_interrupt,
                                     .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

void interrupt(void) {
    interrupted = true;
}

bool is_interrupted(void *user) {
    (void)user;
    return interrupted;
}
