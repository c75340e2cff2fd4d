/* Parameter structs that carry their own size, so that they can grow. */
#ifndef WEFT_BASE_PARAMS_H
#define WEFT_BASE_PARAMS_H

#include <weft/core.h>

/* Fills the caller's struct of `size` bytes from the library's, and records that size in it. */
void params_write(void *theirs, size_t size, const void *ours, size_t our_size);

/* Copies the caller's struct, which may be NULL or from an older release, over the library's, which
 * already holds the defaults. */
WeftStatus params_read(void *ours, size_t our_size, const void *theirs, WeftError *error);

#endif
