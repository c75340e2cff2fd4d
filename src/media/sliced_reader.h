/* A sliced reader fills large frames from a file, on several threads. One thread
 * cannot copy a frame out of the page cache as fast as it is stitched or reframed. */
#ifndef WEFT_MEDIA_SLICED_READER_H
#define WEFT_MEDIA_SLICED_READER_H

#include <weft/core.h>

typedef struct SlicedReader SlicedReader;

/* Makes a reader that uses at most `threads`. It leaves NULL if frames of this size are too small
 * to gain from one. */
WeftStatus sliced_reader_create(int descriptor, size_t frame_bytes, int threads,
                                SlicedReader **reader, WeftError *error);
void sliced_reader_destroy(SlicedReader *reader);

/* Reads the next frame into `data`, which must be aligned to 16 bytes. At the end of the file, or
 * on any error, it returns false and leaves the file's position alone, so that a plain read can
 * tell what is wrong. */
bool sliced_reader_read(SlicedReader *reader, uint8_t *data);

#endif
