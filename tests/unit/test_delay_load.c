/* A stub of cli/delay_load.h passes on every argument, in registers and on the stack. This needs no
 * cmocka, so that CI can also run it for aarch64. */
#include "delay_load.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* stdio.h would let a fortified build call another function. */
int asprintf(char **text, const char *format, ...);

DELAYED_CALL("libc.so.6", asprintf);

static int prints_rightly(void) {
    char *text = NULL;
    errno = EDOM;
    asprintf(&text, "%d%d%d%d%d%d%d%d %g %g %g %g %g %g %g %g %g", 1, 2, 3, 4, 5, 6, 7, 8, 0.5, 1.5,
             2.5, 3.5, 4.5, 5.5, 6.5, 7.5, 8.5);
    const int is_right =
        errno == EDOM && text && !strcmp(text, "12345678 0.5 1.5 2.5 3.5 4.5 5.5 6.5 7.5 8.5");
    free(text);
    return is_right;
}

int main(void) {
    return !(delayed_asprintf.target == delay_load_trampoline && prints_rightly() &&
             delayed_asprintf.target != delay_load_trampoline && prints_rightly());
}
