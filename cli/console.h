/* Messages and progress on standard error, and Ctrl-C. Any thread may call these. */
#ifndef WEFT_CLI_CONSOLE_H
#define WEFT_CLI_CONSOLE_H

#include <weft/job.h>

/* Messages that are more verbose than this level are not printed. */
void set_log_level(WeftLogLevel level);

/* Replaces control characters, so that a message stays on one line and text that it quotes from a
 * file cannot steer the terminal. */
void make_printable(char *message);

/* Prints "weft: MESSAGE", with the options that its advice refers to. */
void log_message(WeftLogLevel level, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Prints a warning from the library. It is the `warn` of its parameters. */
void print_warning(void *user, const char *message);

/* Shows a line that is updated in place. It appears only on a terminal, and only once the work has
 * taken a while. */
void show_progress(const WeftJobProgress *progress);
void clear_progress(void);

/* From here on the first Ctrl-C or SIGTERM asks to stop, and the second ends the process. SIGHUP
 * asks to stop too, unless it is ignored. */
void catch_interrupts(void);

/* Asks to stop, as Ctrl-C does. */
void interrupt(void);
bool is_interrupted(void);

/* Tells whether the request to stop came from a signal other than Ctrl-C. It is a WeftStop. */
bool was_terminated(void *user);

double seconds_now(void);

#endif
