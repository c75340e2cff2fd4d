/* The errors and warnings that the element posts on the bus. */
#ifndef WEFT_GSTREAMER_BUS_H
#define WEFT_GSTREAMER_BUS_H

#include "cli/fail.h"

#include <gst/gst.h>

/* Posts the error, unless it is a cancellation, and returns the flow that stops the stream. */
GstFlowReturn bus_fail(GstElement *element, const WeftError *error);

void bus_warn(GstElement *element, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Posts an element message, and takes the structure. */
void bus_tell(GstElement *element, GstStructure *structure);

/* These are a WeftWarn and a WeftProgress, whose `user` is the element. The second cancels its task
 * once the element is flushed or stopped. */
void bus_forward_warning(void *element, const char *message);
bool bus_is_streaming(void *element, double done);

#endif
