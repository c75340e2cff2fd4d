/* A video's tags for 360-degree players: version 2 of Google's spherical video. */
#ifndef WEFT_MEDIA_VIDEO_SPHERICAL_H
#define WEFT_MEDIA_VIDEO_SPHERICAL_H

#include "media/video/av.h"

/* False if the stream is not tagged as a panorama that a view can describe. */
bool spherical_read(const AVStream *stream, const WeftImage *picture, WeftView *view);

/* Tags a stream with the sink's view, if that has such tags. */
int spherical_write(AVStream *stream, const Sink *sink);

/* FFmpeg leaves the tags out of a MOV file. This adds them to one whose index comes last. */
WeftStatus spherical_patch_mov(const AVStream *stream, OutputFile *file, WeftError *error);

#endif
