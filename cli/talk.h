/* What goes to standard error, and the user's wish to stop. Any thread may call these. */
#ifndef WEFT_CLI_TALK_H
#define WEFT_CLI_TALK_H

#include <stdbool.h>
#include <stdint.h>

typedef enum Talk { TALK_ERROR, TALK_NORMAL, TALK_VERBOSE } Talk;

void talk_set_level(Talk level);

/* Prints "weft: MESSAGE", unless the user asked for less talk than `level`. */
void say(Talk level, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* A WeftWarn. */
void say_warning(void *user, const char *message);

/* On a terminal, once the work has taken a while. `total` is 0 if it is not known. */
void show_frame_progress(int64_t done, int64_t total, double seconds);

/* A WeftProgress whose `user` is a name for the work, such as "planning". It cancels on Ctrl-C. */
bool show_progress(void *user, double done);

void clear_progress(void);

/* From here on the first Ctrl-C or SIGTERM asks to stop, and the second ends the process. */
void catch_interrupts(void);

/* Asks to stop, as Ctrl-C does. */
void interrupt(void);

/* A WeftStop. */
bool is_interrupted(void *user);

double seconds_now(void);

#endif
