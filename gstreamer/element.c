/* The weftstitch element and its plugin: the GstVideoAggregator round a Stream. */
#include "bus.h"
#include "caps.h"
#include "formats.h"
#include "pad.h"
#include "stream.h"

#define GST_TYPE_WEFT_STITCH gst_weft_stitch_get_type()
G_DECLARE_FINAL_TYPE(GstWeftStitch, gst_weft_stitch, GST, WEFT_STITCH, GstVideoAggregator)

struct _GstWeftStitch {
    GstVideoAggregator parent;
    /* These two are under the object lock. */
    Settings settings;
    Angles shown;

    Stream stream;
    bool has_caps;         /* Downstream has agreed to the output that the base class describes. */
    bool has_found_rig;    /* That has just happened, so the same frames are to be stitched next. */
    GstFlowReturn failure; /* It stops the stream, and has been posted. */
};

/* Child proxying is what lets gst-launch-1.0 set a pad's properties, as in sink_1::offset=N. */
static void init_child_proxy(gpointer interface, gpointer data);

G_DEFINE_TYPE_WITH_CODE(GstWeftStitch, gst_weft_stitch, GST_TYPE_VIDEO_AGGREGATOR,
                        G_IMPLEMENT_INTERFACE(GST_TYPE_CHILD_PROXY, init_child_proxy))

#define PARENT(cast) cast(gst_weft_stitch_parent_class)

static GstFlowReturn fail(GstWeftStitch *self, const WeftError *error) {
    return self->failure = bus_fail(GST_ELEMENT(self), error);
}

static Settings read_settings(GstWeftStitch *self) {
    GST_OBJECT_LOCK(self);
    const Settings settings = self->settings;
    GST_OBJECT_UNLOCK(self);
    return settings;
}

static GstSegment output_segment(GstWeftStitch *self) {
    GST_OBJECT_LOCK(self);
    const GstSegment segment = GST_AGGREGATOR_PAD(GST_AGGREGATOR_SRC_PAD(self))->segment;
    GST_OBJECT_UNLOCK(self);
    return segment;
}

/* Returns the running time at which the next output starts. */
static GstClockTime output_time(GstWeftStitch *self) {
    const GstSegment segment = output_segment(self);
    const GstClockTime time =
        gst_segment_to_running_time(&segment, GST_FORMAT_TIME, segment.position);
    return GST_CLOCK_TIME_IS_VALID(time) ? time : segment.base;
}

/* Negotiation */

/* The base class chooses frames only once it has a description of the output, and calibration needs
 * frames before the output's size is known. So it gets a provisional one, of which only the rate
 * counts, and which downstream never sees. */
static void describe_provisionally(GstWeftStitch *self) {
    GstVideoInfo info;
    gst_video_info_set_format(&info, GST_VIDEO_FORMAT_GRAY8, 1, 1);
    caps_fastest_rate(&self->stream.inputs, &info.fps_n, &info.fps_d);
    GST_OBJECT_LOCK(self);
    /* The base class counts frames at this rate, so only a real negotiation may change it. */
    const bool is_first = GST_VIDEO_INFO_FORMAT(&self->parent.info) == GST_VIDEO_FORMAT_UNKNOWN;
    if (is_first)
        self->parent.info = info;
    GST_OBJECT_UNLOCK(self);
    const GstClockTime period = gst_util_uint64_scale_int(GST_SECOND, info.fps_d, info.fps_n);
    if (is_first)
        gst_aggregator_set_latency(GST_AGGREGATOR(self), period, period);
}

static void explain_refusal(GstWeftStitch *self) {
    GstCaps *taken = gst_pad_peer_query_caps(GST_AGGREGATOR_SRC_PAD(self), NULL);
    GST_ELEMENT_ERROR(
        self, CORE, NEGOTIATION,
        ("downstream takes none of the panorama's caps; put a videoconvert before it"),
        ("It takes %" GST_PTR_FORMAT, taken));
    gst_caps_unref(taken);
}

/* A failure is left for `aggregate` to return, which the base class may call in spite of one. */
static gboolean negotiate(GstAggregator *aggregator) {
    GstWeftStitch *self = GST_WEFT_STITCH(aggregator);
    Stream *stream = &self->stream;
    self->has_caps = false;
    if (stream_has_new_pad(stream))
        return TRUE;
    inputs_collect(&stream->inputs, output_time(self));
    if (!stream->rig.cameras || !inputs_first_described(&stream->inputs)) {
        describe_provisionally(self);
        return TRUE;
    }
    stream->settings.canvas = read_settings(self).canvas;
    self->has_caps = PARENT(GST_AGGREGATOR_CLASS)->negotiate(aggregator);
    if (self->has_caps || self->failure)
        return TRUE;
    if (!bus_is_streaming(self, 0)) {
        self->failure = GST_FLOW_FLUSHING;
    } else {
        explain_refusal(self);
        self->failure = GST_FLOW_NOT_NEGOTIATED;
    }
    return TRUE;
}

static GstFlowReturn update_src_caps(GstAggregator *aggregator, GstCaps *allowed, GstCaps **caps) {
    GstWeftStitch *self = GST_WEFT_STITCH(aggregator);
    const Stream *stream = &self->stream;
    WeftError error;
    if (caps_choose(allowed, &stream->inputs, stream->rig.cameras, &stream->settings.canvas, caps,
                    &error))
        return fail(self, &error);
    return GST_FLOW_OK;
}

/* A source that has a choice is led to the size for which the rig was made. */
static GstCaps *sink_caps(GstWeftStitch *self, GstPad *pad) {
    int width, height;
    GST_OBJECT_LOCK(self);
    const bool has_size = rig_frame_size(&self->stream.rig, (int)pad_number(pad),
                                         GST_ELEMENT(self)->numsinkpads, &width, &height);
    GST_OBJECT_UNLOCK(self);
    GstCaps *all = gst_pad_get_pad_template_caps(pad);
    if (!has_size)
        return all;
    GstCaps *caps = gst_caps_copy(all);
    gst_caps_set_simple(caps, "width", G_TYPE_INT, width, "height", G_TYPE_INT, height, NULL);
    gst_caps_append(caps, all);
    return caps;
}

/* The base class would tie each pad's caps to those of the output. */
static gboolean sink_query(GstAggregator *aggregator, GstAggregatorPad *pad, GstQuery *query) {
    if (GST_QUERY_TYPE(query) != GST_QUERY_CAPS && GST_QUERY_TYPE(query) != GST_QUERY_ACCEPT_CAPS)
        return PARENT(GST_AGGREGATOR_CLASS)->sink_query(aggregator, pad, query);
    GstCaps *caps = sink_caps(GST_WEFT_STITCH(aggregator), GST_PAD(pad)), *theirs;
    if (GST_QUERY_TYPE(query) == GST_QUERY_ACCEPT_CAPS) {
        gst_query_parse_accept_caps(query, &theirs);
        gst_query_set_accept_caps_result(query, gst_caps_can_intersect(theirs, caps));
    } else {
        gst_query_parse_caps(query, &theirs);
        GstCaps *common = theirs ? gst_caps_intersect_full(theirs, caps, GST_CAPS_INTERSECT_FIRST)
                                 : gst_caps_ref(caps);
        gst_query_set_caps_result(query, common);
        gst_caps_unref(common);
    }
    gst_caps_unref(caps);
    return TRUE;
}

/* The kernels' vectors are fastest on frames that start on a cache line. */
static void align_allocation(GstQuery *query) {
    enum { CACHE_LINE_MASK = 63 };
    GstAllocationParams params;
    gst_allocation_params_init(&params);
    if (!gst_query_get_n_allocation_params(query))
        gst_query_add_allocation_param(query, NULL, &params);
    GstAllocator *allocator;
    gst_query_parse_nth_allocation_param(query, 0, &allocator, &params);
    params.align |= CACHE_LINE_MASK;
    gst_query_set_nth_allocation_param(query, 0, allocator, &params);
    gst_clear_object(&allocator);
}

/* The base class would answer on the output's thread, and in GStreamer 1.22 a flush lets upstream
 * free the query meanwhile. The answer never changes, so it is given at once. */
static gboolean sink_query_pre_queue(GstAggregator *aggregator, GstAggregatorPad *pad,
                                     GstQuery *query) {
    if (GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION)
        return PARENT(GST_AGGREGATOR_CLASS)->sink_query_pre_queue(aggregator, pad, query);
    align_allocation(query);
    gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL);
    return TRUE;
}

static gboolean decide_allocation(GstAggregator *aggregator, GstQuery *query) {
    align_allocation(query);
    return PARENT(GST_AGGREGATOR_CLASS)->decide_allocation(aggregator, query);
}

static gboolean sink_event(GstAggregator *aggregator, GstAggregatorPad *pad, GstEvent *event) {
    GstWeftStitch *self = GST_WEFT_STITCH(aggregator);
    if (GST_EVENT_TYPE(event) == GST_EVENT_CAPS) {
        GstCaps *caps;
        gst_event_parse_caps(event, &caps);
        /* A frame that has been chosen already belongs to the old caps. */
        if (pad_get_info(GST_PAD(pad)))
            inputs_collect(&self->stream.inputs, output_time(self));
        pad_set_caps(GST_PAD(pad), caps);
    } else if (GST_EVENT_TYPE(event) == GST_EVENT_SEGMENT) {
        const GstSegment *segment;
        gst_event_parse_segment(event, &segment);
        /* The base class would abort the process. */
        if (segment->format != GST_FORMAT_TIME) {
            WeftError error;
            set_failure(&error, WEFT_ERROR_USAGE,
                        "%s: its stream is not timed; put a rawvideoparse before it, or give "
                        "an appsrc format=time",
                        GST_PAD_NAME(pad));
            fail(self, &error);
            gst_event_unref(event);
            return FALSE;
        }
    }
    return PARENT(GST_AGGREGATOR_CLASS)->sink_event(aggregator, pad, event);
}

/* Streaming */

/* This is the first call after the base class has chosen the frames. Without a buffer, it moves on
 * to the next moment; after GST_AGGREGATOR_FLOW_NEED_DATA, it stays at this one. */
static GstFlowReturn create_output_buffer(GstVideoAggregator *aggregator, GstBuffer **panorama) {
    GstWeftStitch *self = GST_WEFT_STITCH(aggregator);
    Stream *stream = &self->stream;
    const GstClockTime now = output_time(self);
    *panorama = NULL;
    inputs_collect(&stream->inputs, now);
    WeftError error;
    if (inputs_check_caps(&stream->inputs, &error))
        return fail(self, &error);
    stream->settings.on_loss = read_settings(self).on_loss;
    if (!inputs_check_losses(&stream->inputs, now, stream->settings.on_loss == ON_LOSS_EXCLUDE))
        return GST_FLOW_OK;
    if (self->has_caps)
        return PARENT(GST_VIDEO_AGGREGATOR_CLASS)->create_output_buffer(aggregator, panorama);
    if (!stream->rig.cameras && stream_calibrate(stream, now, &error))
        return fail(self, &error);
    if (!stream->rig.cameras && !stream_has_new_pad(stream))
        return GST_FLOW_OK;
    self->has_found_rig = stream->rig.cameras;
    gst_pad_mark_reconfigure(GST_AGGREGATOR_SRC_PAD(self));
    return GST_AGGREGATOR_FLOW_NEED_DATA;
}

static GstFlowReturn aggregate_frames(GstVideoAggregator *aggregator, GstBuffer *panorama) {
    GstWeftStitch *self = GST_WEFT_STITCH(aggregator);
    Stream *stream = &self->stream;
    const GstSegment segment = output_segment(self);
    const GstClockTime stream_time =
        gst_segment_to_stream_time(&segment, GST_FORMAT_TIME, GST_BUFFER_PTS(panorama));
    if (GST_CLOCK_TIME_IS_VALID(stream_time))
        gst_object_sync_values(GST_OBJECT(self), stream_time);
    const Settings settings = read_settings(self);
    stream->settings.angles = settings.angles;
    stream->settings.modes = settings.modes;
    WeftError error;
    if (stream_stitch(stream, output_time(self), &aggregator->info, panorama, &error))
        return fail(self, &error);
    const WeftView *view = &stream->stitching.view;
    GST_OBJECT_LOCK(self);
    self->shown = (Angles){view->yaw, view->pitch, view->roll, view->hfov};
    GST_OBJECT_UNLOCK(self);
    return GST_FLOW_OK;
}

/* The base class stops at a buffer without a timestamp, and does not say why. */
static gboolean check_timestamp(GstElement *element, GstPad *pad, gpointer error) {
    (void)element;
    GstBuffer *buffer = gst_aggregator_pad_peek_buffer(GST_AGGREGATOR_PAD(pad));
    if (buffer && !GST_BUFFER_PTS_IS_VALID(buffer))
        set_failure(error, WEFT_ERROR_DATA,
                    "%s: a frame has no timestamp; have its source set one, as by do-timestamp",
                    GST_PAD_NAME(pad));
    gst_clear_buffer(&buffer);
    return TRUE;
}

static GstFlowReturn aggregate(GstAggregator *aggregator, gboolean timeout) {
    GstWeftStitch *self = GST_WEFT_STITCH(aggregator);
    Stream *stream = &self->stream;
    WeftError error = {0};
    if (self->failure)
        return self->failure;
    if (stream_has_new_pad(stream)) {
        gst_pad_mark_reconfigure(GST_AGGREGATOR_SRC_PAD(self));
        return stream_count_inputs(stream, &error) ? fail(self, &error)
                                                   : GST_AGGREGATOR_FLOW_NEED_DATA;
    }
    GstFlowReturn flow = PARENT(GST_AGGREGATOR_CLASS)->aggregate(aggregator, timeout);
    if (flow == GST_FLOW_ERROR && !self->failure)
        gst_element_foreach_sink_pad(GST_ELEMENT(self), check_timestamp, &error);
    if (error.status)
        return fail(self, &error);
    /* The base class may have passed over frames without an output. The one that is held from
     * before must go back too, or a source with a small pool could never send the next. */
    if (flow == GST_FLOW_OK || flow == GST_AGGREGATOR_FLOW_NEED_DATA)
        inputs_collect(&stream->inputs, output_time(self));
    /* The base class would first wait for further frames, and might drop these for them. */
    if (self->has_found_rig) {
        self->has_found_rig = false;
        gst_aggregator_negotiate(aggregator);
        flow = self->failure ? self->failure
                             : PARENT(GST_AGGREGATOR_CLASS)->aggregate(aggregator, timeout);
    }
    if (flow == GST_FLOW_EOS && !stream->rig.cameras && stream->calibration.cause.status) {
        set_failure(&error, WEFT_ERROR_DATA, "the stream ended before a rig was found: %s",
                    stream->calibration.cause.message);
        return fail(self, &error);
    }
    return flow;
}

/* The output's thread is stopped during this. */
static GstFlowReturn flush(GstAggregator *aggregator) {
    GstWeftStitch *self = GST_WEFT_STITCH(aggregator);
    stream_reset(&self->stream);
    /* The flush may have kept caps from reaching downstream. */
    gst_pad_mark_reconfigure(GST_AGGREGATOR_SRC_PAD(self));
    self->failure = GST_FLOW_OK;
    return PARENT(GST_AGGREGATOR_CLASS)->flush(aggregator);
}

static gboolean forget_caps(GstElement *element, GstPad *pad, gpointer data) {
    (void)element, (void)data;
    pad_set_caps(pad, NULL);
    return TRUE;
}

/* The stream is not closed in the aggregator's `stop`, during which its thread may still run. */
static GstStateChangeReturn change_state(GstElement *element, GstStateChange transition) {
    GstWeftStitch *self = GST_WEFT_STITCH(element);
    const bool starts = transition == GST_STATE_CHANGE_READY_TO_PAUSED;
    GstStateChangeReturn result = GST_STATE_CHANGE_SUCCESS;
    if (starts) {
        const Settings settings = read_settings(self);
        WeftError error;
        self->has_caps = false;
        self->failure = GST_FLOW_OK;
        if (stream_open(&self->stream, element, &settings, &error)) {
            fail(self, &error);
            result = GST_STATE_CHANGE_FAILURE;
        }
    }
    if (result != GST_STATE_CHANGE_FAILURE)
        result = PARENT(GST_ELEMENT_CLASS)->change_state(element, transition);
    if (transition == GST_STATE_CHANGE_PAUSED_TO_READY ||
        (starts && result == GST_STATE_CHANGE_FAILURE)) {
        stream_close(&self->stream);
        gst_element_foreach_sink_pad(element, forget_caps, NULL);
    }
    return result;
}

/* Pads and properties */

static GstPad *request_new_pad(GstElement *element, GstPadTemplate *template, const gchar *name,
                               const GstCaps *caps) {
    GstPad *pad = PARENT(GST_ELEMENT_CLASS)->request_new_pad(element, template, name, caps);
    if (pad)
        gst_child_proxy_child_added(GST_CHILD_PROXY(element), G_OBJECT(pad), GST_PAD_NAME(pad));
    return pad;
}

static void release_pad(GstElement *element, GstPad *pad) {
    gst_child_proxy_child_removed(GST_CHILD_PROXY(element), G_OBJECT(pad), GST_PAD_NAME(pad));
    pad_retire(pad);
    PARENT(GST_ELEMENT_CLASS)->release_pad(element, pad);
}

static GObject *get_child_by_index(GstChildProxy *proxy, guint index) {
    GST_OBJECT_LOCK(proxy);
    GObject *pad = g_list_nth_data(GST_ELEMENT(proxy)->sinkpads, index);
    if (pad)
        gst_object_ref(pad);
    GST_OBJECT_UNLOCK(proxy);
    return pad;
}

static guint get_children_count(GstChildProxy *proxy) {
    GST_OBJECT_LOCK(proxy);
    const guint count = GST_ELEMENT(proxy)->numsinkpads;
    GST_OBJECT_UNLOCK(proxy);
    return count;
}

static void init_child_proxy(gpointer interface, gpointer data) {
    (void)data;
    GstChildProxyInterface *proxy = interface;
    proxy->get_child_by_index = get_child_by_index;
    proxy->get_children_count = get_children_count;
}

static void set_property(GObject *object, guint id, const GValue *value, GParamSpec *spec) {
    (void)spec;
    GST_OBJECT_LOCK(object);
    const bool renegotiates = settings_set(&GST_WEFT_STITCH(object)->settings, id, value);
    GST_OBJECT_UNLOCK(object);
    if (renegotiates)
        gst_pad_mark_reconfigure(GST_AGGREGATOR_SRC_PAD(object));
}

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *spec) {
    (void)spec;
    GstWeftStitch *self = GST_WEFT_STITCH(object);
    GST_OBJECT_LOCK(self);
    settings_get(&self->settings, &self->shown, id, value);
    GST_OBJECT_UNLOCK(self);
}

static void add_pad_templates(GstElementClass *class) {
    GstCaps *caps = format_caps();
    gst_element_class_add_pad_template(
        class, gst_pad_template_new_with_gtype("sink_%u", GST_PAD_SINK, GST_PAD_REQUEST, caps,
                                               GST_TYPE_WEFT_STITCH_PAD));
    /* The base class makes frames at a steady rate, which cannot be 0. */
    caps = gst_caps_make_writable(caps);
    gst_caps_set_simple(caps, "framerate", GST_TYPE_FRACTION_RANGE, 1, G_MAXINT, G_MAXINT, 1, NULL);
    gst_element_class_add_pad_template(
        class, gst_pad_template_new_with_gtype("src", GST_PAD_SRC, GST_PAD_ALWAYS, caps,
                                               GST_TYPE_AGGREGATOR_PAD));
    gst_caps_unref(caps);
}

static void gst_weft_stitch_class_init(GstWeftStitchClass *class) {
    GObjectClass *object = G_OBJECT_CLASS(class);
    object->set_property = set_property;
    object->get_property = get_property;
    settings_install(object);

    GstElementClass *element = GST_ELEMENT_CLASS(class);
    element->change_state = change_state;
    element->request_new_pad = request_new_pad;
    element->release_pad = release_pad;
    add_pad_templates(element);
    gst_element_class_set_static_metadata(
        element, "Panorama stitcher", "Filter/Editor/Video/Compositor",
        "Stitches several cameras into one seamless panorama", "The weft project");

    GstAggregatorClass *aggregator = GST_AGGREGATOR_CLASS(class);
    aggregator->negotiate = negotiate;
    aggregator->update_src_caps = update_src_caps;
    aggregator->sink_query = sink_query;
    aggregator->sink_query_pre_queue = sink_query_pre_queue;
    aggregator->decide_allocation = decide_allocation;
    aggregator->sink_event = sink_event;
    aggregator->aggregate = aggregate;
    aggregator->flush = flush;
    GST_VIDEO_AGGREGATOR_CLASS(class)->create_output_buffer = create_output_buffer;
    GST_VIDEO_AGGREGATOR_CLASS(class)->aggregate_frames = aggregate_frames;
}

static void gst_weft_stitch_init(GstWeftStitch *self) {
    settings_init(&self->settings);
}

static gboolean register_elements(GstPlugin *plugin) {
    return gst_element_register(plugin, "weftstitch", GST_RANK_NONE, GST_TYPE_WEFT_STITCH);
}

#define PACKAGE "weft"
GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, weft,
                  "Seamless panoramas from several cameras", register_elements, WEFT_VERSION,
                  "MIT/X11", PACKAGE, "The weft project")
