/* These functions read and write the tags for 360-degree players, in versions 1 and 2 of
 * Google's Spherical Video. */
#ifndef WEFT_MEDIA_VIDEO_SPHERICAL_H
#define WEFT_MEDIA_VIDEO_SPHERICAL_H

#include "media/sphere.h"
#include "media/video/mp4_boxes.h"

/* Reads a stream's tags as a view. Returns false if it is not tagged as a panorama that a view can
 * describe. */
bool spherical_read(const AVStream *stream, const WeftImage *picture, WeftView *view,
                    SphereBearings *bearings);

/* Tags a stream with the sink's view, if there are tags for its projection. */
int spherical_write(AVStream *stream, const Sink *sink, const AVOutputFormat *container);

/* Adds what FFmpeg leaves out of an index: version 1 always, and version 2 in all but an .mp4. */
void spherical_add_boxes(Moov *moov, const AVFormatContext *format, const Sink *sink);

#endif
