/* These functions read and write the tags for 360-degree players, in version 2 of Google's
 * Spherical Video. */
#ifndef WEFT_MEDIA_VIDEO_SPHERICAL_H
#define WEFT_MEDIA_VIDEO_SPHERICAL_H

#include "media/video/av.h"

/* Reads a stream's tags as a view. Returns false if it is not tagged as a panorama that a view can
 * describe. */
bool spherical_read(const AVStream *stream, const WeftImage *picture, WeftView *view);

/* Tags a stream with the sink's view, if there are tags for its projection. */
int spherical_write(AVStream *stream, const Sink *sink);

/* FFmpeg leaves the tags out of a MOV file. This adds them to such a file, whose index must come
 * last. */
WeftStatus spherical_patch_mov(const AVStream *stream, OutputFile *file, WeftError *error);

#endif
