/* All that the element has between its start and its stop. Only the output's thread uses it, except
 * that other threads may read the rig under the element's object lock. Times are running times. */
#ifndef WEFT_GSTREAMER_STREAM_H
#define WEFT_GSTREAMER_STREAM_H

#include "calibration.h"
#include "stitching.h"

typedef struct Stream {
    GstElement *element;
    Settings settings; /* A snapshot of the properties. */
    Inputs inputs;
    Rig rig;
    Calibration calibration;
    Stitching stitching;
    /* The cameras whose circles have yet to be looked for, and when that is next tried. */
    GSList *circles;
    GstClockTime next_circle_search;
} Stream;

/* Close the stream even after a failure. */
WeftStatus stream_open(Stream *stream, GstElement *element, const Settings *settings,
                       WeftError *error);
void stream_close(Stream *stream);

/* Forgets the frames so far, as after a flush. The rig stays. */
void stream_reset(Stream *stream);

/* Gives each pad its input, and fails unless those suit the rig. */
WeftStatus stream_count_inputs(Stream *stream, WeftError *error);

/* Whether a pad has been requested since then. */
bool stream_has_new_pad(const Stream *stream);

/* Tries to find the rig from the inputs' frames. It may still be missing after a success. */
WeftStatus stream_calibrate(Stream *stream, GstClockTime now, WeftError *error);

WeftStatus stream_stitch(Stream *stream, GstClockTime now, const GstVideoInfo *output,
                         GstBuffer *panorama, WeftError *error);

#endif
