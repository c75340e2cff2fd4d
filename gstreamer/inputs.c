#include "inputs.h"

#include "bus.h"
#include "formats.h"
#include "pad.h"

/* A camera is lost once its next frame is this much overdue, as in the command. Until then its last
 * frame is shown, so that jitter does not make it come and go. */
#define PATIENCE (250 * GST_MSECOND)

void inputs_grow(Inputs *inputs, int count) {
    inputs->all = g_renew(Input, inputs->all, count);
    for (; inputs->count < count; inputs->count++) {
        Input *input = &inputs->all[inputs->count];
        *input = (Input){0};
        g_snprintf(input->name, sizeof input->name, "sink_%d", inputs->count);
        gst_video_info_init(&input->info);
    }
    inputs->have_changed = true;
}

void inputs_reset(Inputs *inputs) {
    for (int index = 0; index < inputs->count; index++) {
        gst_clear_buffer(&inputs->all[index].frame);
        inputs->all[index].is_lost = false;
    }
    inputs->have_begun = false;
    inputs->busy_until = 0;
}

void inputs_free(Inputs *inputs) {
    inputs_reset(inputs);
    g_free(inputs->all);
    *inputs = (Inputs){.element = inputs->element};
}

/* A frame without a duration lasts as long as its caps' rate says. */
static GstClockTime end_of(GstPad *pad, const Input *input, GstClockTime now) {
    GstClockTime duration = GST_BUFFER_DURATION(input->frame);
    if (!GST_CLOCK_TIME_IS_VALID(duration))
        duration = input->info.fps_n > 0
                       ? gst_util_uint64_scale_int(GST_SECOND, input->info.fps_d, input->info.fps_n)
                       : 0;
    GST_OBJECT_LOCK(pad);
    const GstSegment segment = GST_AGGREGATOR_PAD(pad)->segment;
    GST_OBJECT_UNLOCK(pad);
    const GstClockTime last = GST_BUFFER_PTS(input->frame) + (segment.rate < 0 ? 0 : duration);
    const GstClockTime end = segment.format == GST_FORMAT_TIME
                                 ? gst_segment_to_running_time(&segment, GST_FORMAT_TIME, last)
                                 : GST_CLOCK_TIME_NONE;
    return GST_CLOCK_TIME_IS_VALID(end) ? end : now + duration;
}

static void describe(Inputs *inputs, Input *input, GstPad *pad) {
    const GstVideoInfo *info = pad_get_info(pad);
    if (!info || gst_video_info_is_equal(info, &input->info))
        return;
    input->info = *info;
    inputs->have_changed = true;
    format_check_color(inputs->element, input->name, info);
}

static void collect(Inputs *inputs, Input *input, GstPad *pad, GstClockTime now) {
    GstBuffer *frame = pad_get_frame(pad);
    const bool is_new = frame && frame != input->frame;
    input->state =
        !frame && gst_aggregator_pad_is_eos(GST_AGGREGATOR_PAD(pad)) ? PAD_ENDED : PAD_OPEN;
    /* A frame that is held keeps its own description, whatever caps have come since. */
    if (is_new || !input->frame)
        describe(inputs, input, pad);
    if (is_new) {
        gst_buffer_replace(&input->frame, frame);
        input->is_detached = false;
        input->due = end_of(pad, input, now);
        if (!inputs->have_begun)
            inputs->began = now;
        inputs->have_begun = true;
    }
    gst_clear_buffer(&frame);
}

/* A source such as a V4L2 camera cannot be opened again while one of its buffers is held. */
static void detach(Input *input) {
    GstBuffer *copy = gst_buffer_copy_deep(input->frame);
    gst_buffer_unref(input->frame);
    input->frame = copy;
    input->is_detached = true;
}

void inputs_collect(Inputs *inputs, GstClockTime now) {
    for (Input *input = inputs->all; input < inputs->all + inputs->count; input++) {
        GstPad *pad = gst_element_get_static_pad(inputs->element, input->name);
        input->state = PAD_RELEASED;
        if (pad)
            collect(inputs, input, pad, now);
        gst_clear_object(&pad);
        if (input->state != PAD_OPEN && input->frame && !input->is_detached)
            detach(input);
    }
}

WeftStatus inputs_check_caps(const Inputs *inputs, WeftError *error) {
    for (const Input *input = inputs->all; input < inputs->all + inputs->count; input++)
        if (input->frame && !input->info.width)
            return FAIL(error, WEFT_ERROR_DATA,
                        "%s: a frame has come without caps; have its source describe the frames",
                        input->name);
    return WEFT_OK;
}

static void report_loss(const Inputs *inputs, const Input *input, GstClockTime now, bool excludes) {
    static const struct {
        const char *name, *text;
    } reasons[] = {[PAD_RELEASED] = {"released", "the pad was released"},
                   [PAD_ENDED] = {"ended", "its stream has ended"},
                   [PAD_OPEN] = {"late", "its frames are late or missing"}};
    const bool holds = input->frame && !excludes;
    const bool is_live =
        GST_CLOCK_TIME_IS_VALID(gst_aggregator_get_latency(GST_AGGREGATOR(inputs->element)));
    bus_tell(inputs->element,
             gst_structure_new("weft-camera-lost", "pad", G_TYPE_STRING, input->name, "reason",
                               G_TYPE_STRING, reasons[input->state].name, "action", G_TYPE_STRING,
                               holds ? "hold" : "exclude", "running-time", G_TYPE_UINT64, now,
                               NULL));
    bus_warn(inputs->element, "%s: %s at %.2f s, so %s%s", input->name, reasons[input->state].text,
             (double)now / GST_SECOND, holds ? "its last frame is held" : "the camera is left out",
             input->state == PAD_OPEN && is_live
                 ? "; if it is only slow, raise the latency property"
                 : "");
}

static bool is_overdue(const Inputs *inputs, const Input *input, GstClockTime now) {
    return now >= (input->frame ? input->due : inputs->began) + PATIENCE;
}

bool inputs_check_losses(Inputs *inputs, GstClockTime now, bool excludes) {
    if (!inputs->have_begun)
        return false;
    const Input *end = inputs->all + inputs->count;
    /* The frames that a live source dropped while it was kept waiting are no fault of the camera.
     */
    for (const Input *input = inputs->all; input < end && now < inputs->busy_until; input++)
        if (input->state == PAD_OPEN && input->frame && !input->is_lost &&
            is_overdue(inputs, input, now))
            return false;
    for (Input *input = inputs->all; input < end; input++) {
        /* A pad that is requested again has not brought its camera back until it has a frame. */
        const bool is_lost = input->state != PAD_OPEN || is_overdue(inputs, input, now) ||
                             (input->is_lost && (input->is_detached || !input->frame));
        if (is_lost && !input->is_lost)
            report_loss(inputs, input, now, excludes);
        else if (!is_lost && input->is_lost)
            bus_tell(inputs->element,
                     gst_structure_new("weft-camera-back", "pad", G_TYPE_STRING, input->name,
                                       "running-time", G_TYPE_UINT64, now, NULL));
        input->is_lost = is_lost;
    }
    return true;
}

void inputs_excuse(Inputs *inputs, GstClockTime from, GstClockTime until) {
    if (GST_CLOCK_TIME_IS_VALID(from) && GST_CLOCK_TIME_IS_VALID(until) &&
        until > from + PATIENCE / 2)
        inputs->busy_until = until + PATIENCE;
}

const Input *inputs_first_described(const Inputs *inputs) {
    for (int index = 0; index < inputs->count; index++)
        if (inputs->all[index].info.width)
            return &inputs->all[index];
    return NULL;
}

WeftStatus inputs_map(Inputs *inputs, bool excludes, WeftError *error) {
    for (Input *input = inputs->all; input < inputs->all + inputs->count; input++)
        if (input->frame && !(input->is_lost && excludes))
            TRY(format_map(input->name, &input->info, input->frame, GST_MAP_READ, &input->mapped,
                           &input->image, error));
    return WEFT_OK;
}

void inputs_unmap(Inputs *inputs) {
    for (Input *input = inputs->all; input < inputs->all + inputs->count; input++) {
        if (input->mapped.buffer)
            gst_video_frame_unmap(&input->mapped);
        input->mapped = (GstVideoFrame){0};
        input->image = (WeftImage){0};
    }
}
