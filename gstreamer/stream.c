#include "stream.h"

#include "bus.h"
#include "pad.h"

/* gst-launch-1.0 requests a pad only once the decodebin before it has found its stream, so missing
 * pads are waited for, in this many pauses. */
enum { PAD_WAITS = 200, PAD_PAUSE = 10 * GST_MSECOND };

static bool lacks_circle(const WeftRig *rig, int index, const WeftCamera *camera) {
    const WeftLensModel model = camera->intrinsics.model;
    return model > WEFT_LENS_MODEL_PINHOLE && model <= WEFT_LENS_MODEL_EXTENDED_MEI &&
           !camera->disabled && camera->crop.right <= camera->crop.left &&
           !weft_rig_has_mask(rig, index);
}

static void set_rig(Stream *stream, Rig rig) {
    GST_OBJECT_LOCK(stream->element);
    WeftRig *old = stream->rig.cameras;
    stream->rig = rig;
    GST_OBJECT_UNLOCK(stream->element);
    weft_rig_destroy(old);
}

WeftStatus stream_open(Stream *stream, GstElement *element, const Settings *settings,
                       WeftError *error) {
    stream->element = stream->inputs.element = element;
    stream->settings = *settings;
    Setup *setup = &stream->settings.setup;
    Rig rig;
    const WeftStatus status = rig_open(&rig, element, setup, error);
    set_rig(stream, rig);
    TRY(status);
    if (!rig.cameras)
        TRY(calibration_check(setup, error));
    WeftCamera camera;
    for (int index = 0; weft_rig_get_camera(rig.cameras, index, &camera, sizeof camera); index++)
        if (lacks_circle(rig.cameras, index, &camera))
            stream->circles = g_slist_append(stream->circles, GINT_TO_POINTER(index));
    return stitching_open(&stream->stitching, element, setup, error);
}

void stream_close(Stream *stream) {
    stitching_close(&stream->stitching);
    stream_reset(stream);
    inputs_free(&stream->inputs);
    set_rig(stream, (Rig){0});
    g_clear_pointer(&stream->circles, g_slist_free);
}

void stream_reset(Stream *stream) {
    inputs_reset(&stream->inputs);
    stream->calibration = (Calibration){0};
    stream->next_circle_search = 0;
    if (stream->stitching.stitcher)
        weft_stitcher_reset(stream->stitching.stitcher, NULL);
}

/* Returns how many inputs there are up to the highest pad, and counts the pads among them that have
 * never been seen. */
static int survey_pads(const Stream *stream, int *missing) {
    int count = stream->inputs.count, added = 0;
    GST_OBJECT_LOCK(stream->element);
    for (const GList *pad = stream->element->sinkpads; pad; pad = pad->next) {
        const int number = (int)MIN(pad_number(pad->data), WEFT_MAX_CAMERAS);
        count = MAX(count, number + 1);
        added += number >= stream->inputs.count;
    }
    GST_OBJECT_UNLOCK(stream->element);
    *missing = count - stream->inputs.count - added;
    return count;
}

bool stream_has_new_pad(const Stream *stream) {
    int missing;
    return survey_pads(stream, &missing) > stream->inputs.count;
}

static WeftStatus check_pads(const Stream *stream, int count, int missing, WeftError *error) {
    if (count > WEFT_MAX_CAMERAS)
        return FAIL(error, WEFT_ERROR_LIMIT, "the pads go up to sink_%d", WEFT_MAX_CAMERAS - 1);
    if (missing)
        return FAIL(error, WEFT_ERROR_USAGE,
                    "there is a sink_%d, but %d of the pads before it %s missing; number the "
                    "cameras from sink_0 on",
                    count - 1, missing, missing == 1 ? "is" : "are");
    return stream->rig.cameras ? rig_check_count(&stream->rig, count, error) : WEFT_OK;
}

/* This goes by the system clock, since a pipeline has none of its own until it plays. */
static void pause_for_pads(void) {
    GstClock *clock = gst_system_clock_obtain();
    GstClockID wait = gst_clock_new_single_shot_id(clock, gst_clock_get_time(clock) + PAD_PAUSE);
    gst_clock_id_wait(wait, NULL);
    gst_clock_id_unref(wait);
    gst_object_unref(clock);
}

WeftStatus stream_count_inputs(Stream *stream, WeftError *error) {
    const int most =
        stream->rig.cameras ? weft_rig_camera_count(stream->rig.cameras) : WEFT_MAX_CAMERAS;
    for (int waits = 0;; waits++) {
        int missing;
        const int count = survey_pads(stream, &missing);
        if (count == stream->inputs.count)
            return WEFT_OK;
        const WeftStatus status = check_pads(stream, count, missing, error);
        if (!status) {
            inputs_grow(&stream->inputs, count);
            stream->calibration = (Calibration){0};
            return WEFT_OK;
        }
        if (count > most)
            return status;
        if (waits == PAD_WAITS)
            return FAIL(error, status,
                        "%s; if a decodebin or an rtspsrc links its pad late, put a queue after it",
                        error->message);
        if (!bus_is_streaming(stream->element, 0))
            return FAIL(error, WEFT_ERROR_CANCELLED, "waiting for pads was cancelled");
        pause_for_pads();
    }
}

/* Returns the running time of a live pipeline, and otherwise GST_CLOCK_TIME_NONE. */
static GstClockTime live_time(const Stream *stream) {
    const GstClockTime latency = gst_aggregator_get_latency(GST_AGGREGATOR(stream->element));
    return GST_CLOCK_TIME_IS_VALID(latency) ? gst_element_get_current_running_time(stream->element)
                                            : GST_CLOCK_TIME_NONE;
}

WeftStatus stream_calibrate(Stream *stream, GstClockTime now, WeftError *error) {
    const Setup *setup = &stream->settings.setup;
    const GstClockTime start = live_time(stream);
    WeftRig *found = NULL;
    WeftStatus status = inputs_map(&stream->inputs, false, error);
    if (!status)
        status = calibration_try(&stream->calibration, setup, &stream->inputs, now, &found, error);
    inputs_unmap(&stream->inputs);
    inputs_excuse(&stream->inputs, start, live_time(stream));
    /* A pad that has come meanwhile belongs to the rig too. */
    if (status || !found || stream_has_new_pad(stream)) {
        weft_rig_destroy(found);
        return status;
    }
    set_rig(stream, (Rig){.cameras = found, .name = stream->rig.name});
    return calibration_publish(setup, stream->element, found, now, error);
}

static WeftStatus find_circle(Stream *stream, int index, bool *is_settled, WeftError *error) {
    WeftRig *rig = stream->rig.cameras;
    const Input *input = &stream->inputs.all[rig_input_of(rig, index, stream->inputs.count)];
    if (!input->image.planes[0].data)
        return WEFT_OK;
    WeftCamera camera;
    weft_rig_get_camera(rig, index, &camera, sizeof camera);
    if (stream->rig.lacks_sizes) {
        camera.width = input->info.width;
        camera.height = input->info.height;
    }
    TRY(calibration_find_circle(&stream->settings.setup, &camera, &input->image, is_settled,
                                error));
    if (camera.crop.right <= camera.crop.left)
        return WEFT_OK;
    stream->inputs.have_changed = true;
    GST_OBJECT_LOCK(stream->element);
    const WeftStatus status = weft_rig_set_camera(rig, index, &camera, error);
    GST_OBJECT_UNLOCK(stream->element);
    return status;
}

static WeftStatus find_circles(Stream *stream, GstClockTime now, WeftError *error) {
    if (now < stream->next_circle_search)
        return WEFT_OK;
    stream->next_circle_search = now + GST_SECOND;
    for (GSList *link = stream->circles, *next; link; link = next) {
        bool is_settled = false;
        next = link->next;
        TRY(find_circle(stream, GPOINTER_TO_INT(link->data), &is_settled, error));
        if (is_settled)
            stream->circles = g_slist_delete_link(stream->circles, link);
    }
    return WEFT_OK;
}

static WeftStatus stitch(Stream *stream, GstClockTime now, const GstVideoInfo *output,
                         GstBuffer *panorama, WeftError *error) {
    Inputs *inputs = &stream->inputs;
    TRY(inputs_map(inputs, stream->settings.on_loss == ON_LOSS_EXCLUDE, error));
    const GstClockTime start = live_time(stream);
    TRY(find_circles(stream, now, error));
    TRY(stitching_prepare(&stream->stitching, &stream->rig, inputs, &stream->settings, output,
                          error));
    inputs_excuse(inputs, start, live_time(stream));
    return stitching_run(&stream->stitching, &stream->rig, inputs, panorama, error);
}

WeftStatus stream_stitch(Stream *stream, GstClockTime now, const GstVideoInfo *output,
                         GstBuffer *panorama, WeftError *error) {
    const WeftStatus status = stitch(stream, now, output, panorama, error);
    inputs_unmap(&stream->inputs);
    return status;
}
