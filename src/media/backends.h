/* These functions need an optional library. A build that lacks it links without_*.c instead. */
#ifndef WEFT_MEDIA_BACKENDS_H
#define WEFT_MEDIA_BACKENDS_H

#include "media/sink.h"
#include "media/source.h"

/* ---- libvips ---- */

void still_set_verbose(bool verbose);
WeftStatus still_open(Source *source, WeftError *error);

/* Encodes a still into the file. `image` must have the sink's format. */
WeftStatus still_encode(const Sink *sink, const WeftImage *image, OutputFile *file,
                        WeftError *error);

/* ---- FFmpeg ---- */

void ffmpeg_set_verbose(bool verbose);

/* Opens a video, a stream, or a still that libvips cannot read. If the file is a still that libvips
 * can read, under another extension, this succeeds and leaves `read` NULL. */
WeftStatus video_open(Source *source, WeftError *error);

WeftStatus video_choose_format(const char *name, const WeftWriterParams *params, WeftImage *picture,
                               WeftError *error);

/* Does the part of weft_writer_check that is particular to video, with a stand-in picture. */
WeftStatus video_check(const char *name, const WeftWriterParams *params, const WeftImage *picture,
                       WeftError *error);

/* `given` describes the frames as they are before any conversion. */
WeftStatus video_sink_open(Sink *sink, const WeftImage *given, WeftError *error);

#endif
