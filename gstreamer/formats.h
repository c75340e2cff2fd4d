/* GStreamer's pixel formats, colorimetry and frames, in weft's terms. */
#ifndef WEFT_GSTREAMER_FORMATS_H
#define WEFT_GSTREAMER_FORMATS_H

#include <gst/video/video.h>
#include <weft/image.h>

/* Returns the formats that weft takes one by one, and then GST_VIDEO_FORMAT_UNKNOWN. */
GstVideoFormat format_at(guint index);

/* Returns new caps with all of them, for the pads' templates. */
GstCaps *format_caps(void);

/* The description has no planes. */
WeftImage format_describe(const GstVideoInfo *info);

/* Warns of colorimetry that the description cannot express. */
void format_check_color(GstElement *element, const char *pad, const GstVideoInfo *info);

/* Maps the buffer, and points the image at its planes. The caller unmaps the frame. */
WeftStatus format_map(const char *pad, const GstVideoInfo *info, GstBuffer *buffer,
                      GstMapFlags flags, GstVideoFrame *frame, WeftImage *image, WeftError *error);

#endif
