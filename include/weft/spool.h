/* A spool keeps pictures in a temporary file, which is mapped into memory. They are ordinary images
 * in host memory, but only the parts that have been read since the last trim take any of it.
 *
 * The file has no name, so it is gone with the spool or the process, however that ends. Several
 * threads may use a spool at once. */
#ifndef WEFT_SPOOL_H
#define WEFT_SPOOL_H

#include <weft/image.h>

typedef struct WeftSpool WeftSpool;

/* The file lies in the folder that TMPDIR names, or else in /var/tmp. The call fails with
 * WEFT_ERROR_IO if that has fewer than `bytes` free. */
WEFT_API WeftStatus weft_spool_create(uint64_t bytes, WeftSpool **spool, WeftError *error);

/* The spool lives on until its pictures have been removed, and its stitchers destroyed. NULL is
 * fine. */
WEFT_API void weft_spool_close(WeftSpool *spool);

/* Copies a picture in host memory into the spool, and describes the copy. If the picture has no
 * planes, the copy is left for the caller to write. */
WEFT_API WeftStatus weft_spool_add(WeftSpool *spool, const WeftImage *picture, WeftImage *copy,
                                   WeftError *error);
WEFT_API void weft_spool_remove(WeftSpool *spool, const WeftImage *copy);

/* Gives back the memory that its pictures take. They stay valid, even for a thread that is reading
 * them. NULL is fine. */
WEFT_API void weft_spool_trim(WeftSpool *spool);

#endif
