#include "stitching.h"

#include "bus.h"
#include "caps.h"
#include "formats.h"
#include "view.h"

#include <math.h>
#include <string.h>

WeftStatus stitching_open(Stitching *stitching, GstElement *element, const Setup *setup,
                          WeftError *error) {
    WeftDeviceParams params;
    weft_device_defaults(&params, sizeof params);
    params.name = setup->device;
    params.threads = setup->threads;
    params.warn = bus_forward_warning;
    params.user = element;
    return weft_device_open(&params, &stitching->device, error);
}

void stitching_close(Stitching *stitching) {
    weft_stitcher_destroy(stitching->stitcher);
    weft_device_close(stitching->device);
    g_free(stitching->frames);
    *stitching = (Stitching){0};
}

/* A camera that has sent no caps yet is planned for as if it had another's format. */
static void describe_frames(WeftImage *frames, const WeftRig *rig, const Inputs *inputs) {
    WeftCamera camera;
    for (int index = 0; weft_rig_get_camera(rig, index, &camera, sizeof camera); index++) {
        const GstVideoInfo *info = &inputs->all[rig_input_of(rig, index, inputs->count)].info;
        frames[index] = format_describe(info->width ? info : &inputs_first_described(inputs)->info);
        if (!info->width) {
            frames[index].width = camera.width;
            frames[index].height = camera.height;
        }
    }
}

/* The stitcher reads the alpha of all inputs or of none, and would take padding for alpha. */
static WeftStatus choose_alpha(const Inputs *inputs, bool *follows_alpha, WeftError *error) {
    const Input *padded = NULL, *transparent = NULL;
    for (const Input *input = inputs->all; input < inputs->all + inputs->count; input++) {
        const GstVideoFormat format = GST_VIDEO_INFO_FORMAT(&input->info);
        if (format == GST_VIDEO_FORMAT_RGBx || format == GST_VIDEO_FORMAT_BGRx)
            padded = input;
        if (GST_VIDEO_INFO_HAS_ALPHA(&input->info))
            transparent = input;
    }
    *follows_alpha = transparent;
    if (padded && transparent)
        return FAIL(
            error, WEFT_ERROR_UNSUPPORTED,
            "%s: %s cannot be mixed with the alpha of %s; convert it to a format with alpha",
            padded->name, GST_VIDEO_INFO_NAME(&padded->info), transparent->name);
    return WEFT_OK;
}

static WeftStatus make_view(const Stitching *stitching, const WeftRig *rig, const Angles *angles,
                            WeftView *view, WeftError *error) {
    return view_make(rig, &stitching->canvas, angles, stitching->output.width,
                     stitching->output.height, view, error);
}

static WeftStatus create(Stitching *stitching, const WeftRig *rig, const Inputs *inputs,
                         const Angles *angles, WeftError *error) {
    const Modes *modes = &stitching->modes;
    const WeftImage output = format_describe(&stitching->output);
    WeftStitchParams params;
    weft_stitch_defaults(&params, sizeof params);
    params.view = &stitching->view;
    params.format = output.format;
    params.color = output.color;
    params.interp = modes->interp;
    params.seam = modes->seam;
    params.blend = modes->blend;
    params.exposure = modes->exposure;
    params.parallax = modes->parallax ? (WeftParallax)modes->parallax : weft_rig_get_parallax(rig);
    params.progress = bus_is_streaming;
    params.user = inputs->element;
    TRY(choose_alpha(inputs, &params.follows_alpha, error));
    TRY(make_view(stitching, rig, angles, &stitching->view, error));
    stitching->angles = *angles;
    const int count = weft_rig_camera_count(rig);
    stitching->frames = g_renew(WeftImage, stitching->frames, count);
    describe_frames(stitching->frames, rig, inputs);
    return weft_stitcher_create(stitching->device, rig, stitching->frames, count, &params,
                                &stitching->stitcher, error);
}

static WeftStatus plan(Stitching *stitching, const Rig *rig, const Inputs *inputs,
                       const Angles *angles, WeftError *error) {
    WeftRig *fitted = NULL;
    WeftStatus status = rig_fit(rig, inputs, &fitted, error);
    if (!status)
        status = create(stitching, fitted, inputs, angles, error);
    /* Planning needs a valid view that some camera sees, and one that moves may be neither just
     * now. */
    if (fitted && status && status != WEFT_ERROR_CANCELLED)
        status = create(stitching, fitted, inputs, &angles_of_rig, error);
    weft_rig_destroy(fitted);
    if (status)
        return FAIL(error, status, "%s: %s%s", rig->name, error->message,
                    strstr(error->message, "input aspect")
                        ? ", through pixel-aspect-ratio in the camera's caps"
                        : "");
    caps_check_color(inputs, &stitching->output);
    return WEFT_OK;
}

static bool is_same_angle(double one, double other) {
    return one == other || (isnan(one) && isnan(other));
}

/* Angles that cannot be shown do not stop the stream, since a controller may only pass through
 * them. */
static void aim(Stitching *stitching, const Rig *rig, GstElement *element, const Angles *angles) {
    const Angles *old = &stitching->angles;
    WeftView view = stitching->view;
    WeftError error = {0};
    const bool has_moved = !is_same_angle(angles->yaw, old->yaw) ||
                           !is_same_angle(angles->pitch, old->pitch) ||
                           !is_same_angle(angles->roll, old->roll) || angles->hfov != old->hfov;
    if (has_moved) {
        stitching->angles = *angles;
        if (make_view(stitching, rig->cameras, angles, &view, &error)) {
            /* Only the field of view has limits, so the view can still turn. */
            Angles turned = *angles;
            turned.hfov = stitching->view.hfov;
            make_view(stitching, rig->cameras, &turned, &view, &error);
        }
        if (!weft_stitcher_set_view(stitching->stitcher, &view, &error))
            stitching->view = view;
    }
    if (angles->hfov && !view_has_hfov(&view))
        set_failure(&error, WEFT_ERROR_USAGE, "the %s projection has no field of view",
                    weft_projection_name(view.projection));
    if (error.status && !stitching->has_warned)
        bus_warn(element, "hfov=%g is not applied: %s", angles->hfov, error.message);
    if (error.status || has_moved)
        stitching->has_warned = error.status;
}

static bool is_planned_for(const Stitching *stitching, const Settings *settings,
                           const GstVideoInfo *output) {
    const Canvas *old = &stitching->canvas, *canvas = &settings->canvas;
    return stitching->stitcher && gst_video_info_is_equal(output, &stitching->output) &&
           !memcmp(&settings->modes, &stitching->modes, sizeof(Modes)) &&
           canvas->width == old->width && canvas->height == old->height &&
           canvas->projection == old->projection && canvas->extent == old->extent;
}

WeftStatus stitching_prepare(Stitching *stitching, const Rig *rig, Inputs *inputs,
                             const Settings *settings, const GstVideoInfo *output,
                             WeftError *error) {
    if (inputs->have_changed || !is_planned_for(stitching, settings, output)) {
        g_clear_pointer(&stitching->stitcher, weft_stitcher_destroy);
        inputs->have_changed = false;
        stitching->canvas = settings->canvas;
        stitching->modes = settings->modes;
        stitching->output = *output;
        TRY(plan(stitching, rig, inputs, &settings->angles, error));
    }
    aim(stitching, rig, inputs->element, &settings->angles);
    return WEFT_OK;
}

WeftStatus stitching_run(Stitching *stitching, const Rig *rig, const Inputs *inputs,
                         GstBuffer *panorama, WeftError *error) {
    for (int camera = 0; camera < weft_rig_camera_count(rig->cameras); camera++)
        stitching->frames[camera] =
            inputs->all[rig_input_of(rig->cameras, camera, inputs->count)].image;
    GstVideoFrame frame;
    WeftImage output;
    TRY(format_map("src", &stitching->output, panorama, GST_MAP_WRITE, &frame, &output, error));
    const WeftStatus status =
        weft_stitcher_run(stitching->stitcher, stitching->frames, &output, error);
    gst_video_frame_unmap(&frame);
    return status;
}
