/* The core's own use of a spool. Each call takes NULL for no spool, and then uses the heap. */
#ifndef WEFT_BASE_SPOOL_H
#define WEFT_BASE_SPOOL_H

#include <weft/spool.h>

/* Takes a reference, which weft_spool_close gives up. */
WeftSpool *spool_retain(WeftSpool *spool);

/* The memory is aligned as by alloc_aligned. Only in a spool is it cleared. */
WeftStatus spool_alloc(WeftSpool *spool, size_t bytes, void **memory, WeftError *error);
void spool_free(WeftSpool *spool, void *memory);

/* Copies into the spool's memory, and trims it on the way. */
void spool_copy(WeftSpool *spool, void *target, const void *source, size_t bytes);

/* These do what weft_image_alloc and weft_image_free do. */
WeftStatus spool_alloc_image(WeftSpool *spool, WeftImage *image, WeftError *error);
void spool_free_image(WeftSpool *spool, WeftImage *image);

/* Moves an image from weft_image_alloc into the spool. After a failure it has been freed. */
WeftStatus spool_move_image(WeftSpool *spool, WeftImage *image, WeftError *error);

#endif
