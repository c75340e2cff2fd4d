#include "pad.h"

#include <string.h>

struct _GstWeftStitchPad {
    GstVideoAggregatorPad parent;
    /* When one pad is flushed or released, another thread drops its frame while the output's thread
     * runs on. The base class has no lock against that which a subclass could take. */
    GMutex lock;
    gboolean is_retired;
    GstVideoInfo info;
};

G_DEFINE_TYPE(GstWeftStitchPad, gst_weft_stitch_pad, GST_TYPE_VIDEO_AGGREGATOR_PAD)

guint pad_number(GstPad *pad) {
    return (guint)g_ascii_strtoull(GST_PAD_NAME(pad) + strlen("sink_"), NULL, 10);
}

GstBuffer *pad_get_frame(GstPad *pad) {
    GstWeftStitchPad *self = GST_WEFT_STITCH_PAD(pad);
    g_mutex_lock(&self->lock);
    GstBuffer *buffer =
        self->is_retired ? NULL : gst_video_aggregator_pad_get_current_buffer(&self->parent);
    if (buffer && GST_BUFFER_FLAG_IS_SET(buffer, GST_BUFFER_FLAG_GAP) &&
        !gst_buffer_get_size(buffer))
        buffer = NULL;
    if (buffer)
        gst_buffer_ref(buffer);
    g_mutex_unlock(&self->lock);
    return buffer;
}

void pad_set_caps(GstPad *pad, const GstCaps *caps) {
    GstVideoInfo *info = &GST_WEFT_STITCH_PAD(pad)->info;
    if (!caps || !gst_video_info_from_caps(info, caps))
        gst_video_info_init(info);
}

const GstVideoInfo *pad_get_info(GstPad *pad) {
    const GstVideoInfo *info = &GST_WEFT_STITCH_PAD(pad)->info;
    return info->width ? info : NULL;
}

void pad_retire(GstPad *pad) {
    GstWeftStitchPad *self = GST_WEFT_STITCH_PAD(pad);
    g_mutex_lock(&self->lock);
    self->is_retired = TRUE;
    g_mutex_unlock(&self->lock);
}

static GstFlowReturn flush(GstAggregatorPad *pad, GstAggregator *aggregator) {
    GstWeftStitchPad *self = GST_WEFT_STITCH_PAD(pad);
    g_mutex_lock(&self->lock);
    const GstFlowReturn flow =
        GST_AGGREGATOR_PAD_CLASS(gst_weft_stitch_pad_parent_class)->flush(pad, aggregator);
    g_mutex_unlock(&self->lock);
    return flow;
}

static void finalize(GObject *object) {
    g_mutex_clear(&GST_WEFT_STITCH_PAD(object)->lock);
    G_OBJECT_CLASS(gst_weft_stitch_pad_parent_class)->finalize(object);
}

static void gst_weft_stitch_pad_class_init(GstWeftStitchPadClass *class) {
    G_OBJECT_CLASS(class)->finalize = finalize;
    GST_AGGREGATOR_PAD_CLASS(class)->flush = flush;
    /* The element maps the frames itself, since it holds some that the base class has let go. */
    GST_VIDEO_AGGREGATOR_PAD_CLASS(class)->prepare_frame = NULL;
    GST_VIDEO_AGGREGATOR_PAD_CLASS(class)->clean_frame = NULL;
}

static void gst_weft_stitch_pad_init(GstWeftStitchPad *self) {
    g_mutex_init(&self->lock);
}
