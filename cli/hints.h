/* The libraries name a setting in plain words. The command tells its user which option that is. */
#ifndef WEFT_CLI_HINTS_H
#define WEFT_CLI_HINTS_H

#include <stddef.h>

/* If the message ends in advice that an option carries out, rewrites that advice to name the
 * option. `size` is that of the message's buffer. */
void hints_add(char *message, size_t size);

#endif
