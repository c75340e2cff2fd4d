/* Reading which pixels of a frame are transparent, which are those with an alpha under a half. */
#ifndef WEFT_STITCH_TRANSPARENCY_H
#define WEFT_STITCH_TRANSPARENCY_H

#include "base/pool.h"
#include "kernels/common.h"

#include <weft/image.h>

/* Returns whether the frame has alpha, and planes in host memory. */
bool transparency_is_readable(const WeftImage *frame);

/* Returns whether the frame is readable and has a transparent pixel. */
bool transparency_exists(const WeftImage *frame);

/* Stores a bit for each pixel of a readable frame, which is 1 if it is transparent. Each row starts
 * a word. Returns whether that changed `bits`. */
bool transparency_read(const WeftImage *frame, Pool *pool, u32 *bits);

#endif
