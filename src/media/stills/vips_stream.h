/* Connects libvips's savers to a queue of rows and to an output file. */
#ifndef WEFT_MEDIA_STILLS_VIPS_STREAM_H
#define WEFT_MEDIA_STILLS_VIPS_STREAM_H

#include "media/stills/stills.h"

/* Fills one row of an image. It runs on several threads at once. */
typedef WeftStatus RowReader(void *context, int y, void *row, WeftError *error);

/* Set `read` and `context`, and leave the rest 0. */
typedef struct VipsStream {
    RowReader *read;
    void *context;
    VipsImage *image;
    VipsTarget *target;
    OutputFile *file;
    WeftError write_failure;
} VipsStream;

/* Gives an image the size and the samples of a picture. */
void image_describe_picture(VipsImage *image, const WeftImage *picture);

/* Makes `image`, like the sink's picture. It can be saved once. Change its fields as needed, and
 * then start it. */
void stream_open(VipsStream *stream, const Sink *sink);

/* Makes `target` for the file, unless that is NULL. Returns false if libvips fails. */
bool stream_start(VipsStream *stream, OutputFile *file);

/* Frees what the stream holds, and gives the cause if the saver has failed. */
WeftStatus stream_close(VipsStream *stream, bool is_saved, const char *name, WeftError *error);

#endif
