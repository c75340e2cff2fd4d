/* What needs an optional library. A build without it links without_*.c instead. */
#ifndef WEFT_MEDIA_BACKENDS_H
#define WEFT_MEDIA_BACKENDS_H

#include "media/sink.h"
#include "media/source.h"

/* ---- libvips ---- */

void still_set_verbose(bool verbose);
WeftStatus still_open(Source *source, WeftError *error);

/* `image` has the sink's format. */
WeftStatus still_encode(const Sink *sink, const WeftImage *image, OutputFile *file,
                        WeftError *error);

/* ---- FFmpeg ---- */

void ffmpeg_set_verbose(bool verbose);

/* Also opens the stills that libvips does not. For one that it does, under a name that does not
 * say so, this succeeds with `read` left NULL. */
WeftStatus video_open(Source *source, WeftError *error);

WeftStatus video_choose_format(const char *name, const WeftWriterParams *params, WeftImage *picture,
                               WeftError *error);

/* `given` describes the frames as they are before any conversion. */
WeftStatus video_sink_open(Sink *sink, const WeftImage *given, WeftError *error);

#endif
