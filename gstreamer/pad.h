/* The sink pads. The base class chooses each one's frame for the moment that is being output. */
#ifndef WEFT_GSTREAMER_PAD_H
#define WEFT_GSTREAMER_PAD_H

#include <gst/video/gstvideoaggregator.h>

#define GST_TYPE_WEFT_STITCH_PAD gst_weft_stitch_pad_get_type()
G_DECLARE_FINAL_TYPE(GstWeftStitchPad, gst_weft_stitch_pad, GST, WEFT_STITCH_PAD,
                     GstVideoAggregatorPad)

/* Returns the N of sink_N. */
guint pad_number(GstPad *pad);

/* Returns a new reference to the chosen frame, or NULL if there is none, or a gap. */
GstBuffer *pad_get_frame(GstPad *pad);

/* These keep the latest caps that the output's thread has come to. The base class's own description
 * can be that of caps from before a restart. NULL stands for none. */
void pad_set_caps(GstPad *pad, const GstCaps *caps);
const GstVideoInfo *pad_get_info(GstPad *pad);

/* Must be called before the base class releases the pad. From then on it has no frame. */
void pad_retire(GstPad *pad);

#endif
