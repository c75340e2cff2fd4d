#include "caps.h"

#include "bus.h"
#include "formats.h"
#include "view.h"

#include <stdlib.h>

enum { USUAL_RATE = 25 };

void caps_fastest_rate(const Inputs *inputs, int *frames, int *seconds) {
    *frames = 0;
    *seconds = 1;
    for (int index = 0; index < inputs->count; index++) {
        const GstVideoInfo *info = &inputs->all[index].info;
        if (info->fps_d &&
            gst_util_fraction_compare(info->fps_n, info->fps_d, *frames, *seconds) > 0) {
            *frames = info->fps_n;
            *seconds = info->fps_d;
        }
    }
    if (!*frames)
        *frames = USUAL_RATE;
}

/* Narrows the caps to the wanted ones, if they allow them, and frees those. */
static bool narrow(GstCaps **caps, GstCaps *wanted) {
    GstCaps *common = gst_caps_intersect_full(*caps, wanted, GST_CAPS_INTERSECT_FIRST);
    const bool is_allowed = !gst_caps_is_empty(common);
    if (is_allowed)
        gst_caps_replace(caps, common);
    gst_caps_unref(common);
    gst_caps_unref(wanted);
    return is_allowed;
}

/* Narrows the caps to these fields, if they allow them. The list ends with NULL. */
static bool prefer(GstCaps **caps, const char *field, ...) {
    GstCaps *wanted = gst_caps_new_empty_simple("video/x-raw");
    va_list fields;
    va_start(fields, field);
    gst_caps_set_simple_valist(wanted, field, fields);
    va_end(fields);
    return narrow(caps, wanted);
}

static bool prefer_format(GstCaps **caps, GstVideoFormat format) {
    return prefer(caps, "format", G_TYPE_STRING, gst_video_format_to_string(format), NULL);
}

/* What a conversion loses costs far more than the room that it wastes. */
static gint64 conversion_cost(const GstVideoFormatInfo *from, const GstVideoFormatInfo *to) {
    enum { LOSS = 1 << 16 };
    const GstVideoFormatFlags models = GST_VIDEO_FORMAT_FLAG_YUV | GST_VIDEO_FORMAT_FLAG_RGB;
    const bool is_gray = GST_VIDEO_FORMAT_INFO_IS_GRAY(from);
    const int shortfalls[] = {
        16 * (GST_VIDEO_FORMAT_INFO_IS_GRAY(to) - is_gray),
        4 * (GST_VIDEO_FORMAT_INFO_HAS_ALPHA(from) - GST_VIDEO_FORMAT_INFO_HAS_ALPHA(to)),
        (int)from->depth[0] - (int)to->depth[0],
        is_gray ? 0 : (int)(to->w_sub[1] + to->h_sub[1]) - (int)(from->w_sub[1] + from->h_sub[1]),
        GST_VIDEO_FORMAT_INFO_IS_RGB(from) && GST_VIDEO_FORMAT_INFO_IS_YUV(to)};
    gint64 cost = (from->flags & models) != (to->flags & models) ? 8 : 0;
    for (guint index = 0; index < G_N_ELEMENTS(shortfalls); index++)
        cost += shortfalls[index] > 0 ? LOSS * shortfalls[index] : -2 * shortfalls[index];
    return cost;
}

/* Among formats that hold as much, that of the earliest input wins. */
static gint64 format_cost(const Inputs *inputs, GstVideoFormat format) {
    gint64 cost = 0;
    int earliest = inputs->count;
    for (int index = inputs->count - 1; index >= 0; index--) {
        const GstVideoInfo *info = &inputs->all[index].info;
        if (info->width)
            cost += conversion_cost(info->finfo, gst_video_format_get_info(format));
        if (GST_VIDEO_INFO_FORMAT(info) == format)
            earliest = index;
    }
    return cost * (inputs->count + 1) + earliest;
}

static GstVideoFormat choose_format(GstCaps **caps, const Inputs *inputs) {
    GstVideoFormat best = GST_VIDEO_FORMAT_UNKNOWN, format;
    for (guint index = 0; (format = format_at(index)); index++) {
        GstCaps *trial = gst_caps_ref(*caps);
        if ((!best || format_cost(inputs, format) < format_cost(inputs, best)) &&
            prefer_format(&trial, format))
            best = format;
        gst_caps_unref(trial);
    }
    prefer_format(caps, best);
    return best;
}

static void choose_color(GstCaps **caps, const Inputs *inputs, GstVideoFormat format) {
    GstVideoInfo output;
    const GstVideoInfo *first = &inputs_first_described(inputs)->info;
    gst_video_info_set_format(&output, format, first->width, first->height);
    for (int index = inputs->count - 1; index >= 0; index--) {
        const GstVideoInfo *info = &inputs->all[index].info;
        if (GST_VIDEO_INFO_IS_YUV(info) && GST_VIDEO_INFO_IS_YUV(&output)) {
            output.colorimetry = info->colorimetry;
            output.chroma_site = info->chroma_site ? info->chroma_site : output.chroma_site;
        }
    }
    if (!GST_VIDEO_INFO_IS_GRAY(first)) {
        output.colorimetry.transfer = first->colorimetry.transfer;
        output.colorimetry.primaries = first->colorimetry.primaries;
    }
    char *colorimetry = gst_video_colorimetry_to_string(&output.colorimetry);
    char *site = gst_video_chroma_site_to_string(output.chroma_site);
    if (colorimetry)
        prefer(caps, "colorimetry", G_TYPE_STRING, colorimetry, NULL);
    if (site && output.finfo->w_sub[1])
        prefer(caps, "chroma-site", G_TYPE_STRING, site, NULL);
    g_free(colorimetry);
    g_free(site);
}

/* Returns the value that downstream allows and that is nearest to the wanted one. */
static int choose_side(GstCaps **caps, const char *side, int wanted) {
    int best = 0;
    for (guint index = 0; index < gst_caps_get_size(*caps); index++) {
        GstStructure *structure = gst_structure_copy(gst_caps_get_structure(*caps, index));
        int value = 0;
        gst_structure_fixate_field_nearest_int(structure, side, wanted);
        if (gst_structure_get_int(structure, side, &value) &&
            (!best || abs(value - wanted) < abs(best - wanted)))
            best = value;
        gst_structure_free(structure);
    }
    prefer(caps, side, G_TYPE_INT, best, NULL);
    return best;
}

/* Gives the width and the height that follow from the one that is not 0, or from the canvas. */
static WeftStatus size_for(const WeftRig *rig, const Canvas *canvas, int width, int height,
                           int size[2], WeftError *error) {
    WeftView view;
    TRY(view_make(rig, canvas, &angles_of_rig, width, height, &view, error));
    const WeftRect window = weft_view_window(&view);
    size[0] = window.right - window.left;
    size[1] = window.bottom - window.top;
    return WEFT_OK;
}

static WeftStatus insist_on_side(GstCaps **caps, const char *side, int value, WeftError *error) {
    if (!value || prefer(caps, side, G_TYPE_INT, value, NULL))
        return WEFT_OK;
    return FAIL(error, WEFT_ERROR_USAGE,
                "%s=%d: downstream takes %d instead; leave the property at 0, or change the caps",
                side, value, choose_side(caps, side, value));
}

/* A converter takes any format, but first names those of the element after it. */
static bool names_formats(const GstCaps *caps) {
    bool takes_all = true;
    GstVideoFormat format;
    for (guint index = 0; takes_all && (format = format_at(index)); index++) {
        GstCaps *first = gst_caps_copy_nth(caps, 0);
        takes_all = prefer_format(&first, format);
        gst_caps_unref(first);
    }
    return !takes_all;
}

/* Encoders such as x264enc fail on half a chroma sample, though their caps allow any size. A sink
 * that takes whatever comes gets the size that the command would write. */
static void prefer_even_sides(GstCaps **caps, const Inputs *inputs) {
    GstCaps *trial = gst_caps_ref(*caps);
    const GstVideoFormatInfo *format = gst_video_format_get_info(choose_format(&trial, inputs));
    gst_caps_unref(trial);
    if (!names_formats(*caps))
        return;
    const char *const sides[] = {format->w_sub[1] ? "width" : NULL,
                                 format->h_sub[1] ? "height" : NULL};
    GValue even = G_VALUE_INIT;
    gst_value_set_int_range_step(g_value_init(&even, GST_TYPE_INT_RANGE), 2, G_MAXINT - 1, 2);
    for (guint index = 0; index < G_N_ELEMENTS(sides) && sides[index]; index++) {
        GstCaps *wanted = gst_caps_new_empty_simple("video/x-raw");
        gst_caps_set_value(wanted, sides[index], &even);
        narrow(caps, wanted);
    }
    g_value_unset(&even);
}

/* The panorama keeps its shape as far as downstream lets it. */
static WeftStatus choose_size(GstCaps **caps, const Inputs *inputs, const WeftRig *rig,
                              const Canvas *canvas, WeftError *error) {
    TRY(insist_on_side(caps, "width", canvas->width, error));
    TRY(insist_on_side(caps, "height", canvas->height, error));
    prefer_even_sides(caps, inputs);
    int size[2];
    TRY(size_for(rig, canvas, 0, 0, size, error));
    if (prefer(caps, "width", G_TYPE_INT, size[0], "height", G_TYPE_INT, size[1], NULL))
        return WEFT_OK;
    GstCaps *trial = gst_caps_ref(*caps);
    const int height = choose_side(&trial, "height", size[1]);
    gst_caps_unref(trial);
    if (abs(height - size[1]) > 1)
        TRY(size_for(rig, canvas, 0, height, size, error));
    const int width = choose_side(caps, "width", size[0]);
    if (width != size[0])
        TRY(size_for(rig, canvas, width, 0, size, error));
    choose_side(caps, "height", size[1]);
    return WEFT_OK;
}

static GstCaps *fixate(GstCaps *caps, const Inputs *inputs) {
    int frames, seconds;
    caps_fastest_rate(inputs, &frames, &seconds);
    prefer(&caps, "framerate", GST_TYPE_FRACTION, frames, seconds, NULL);
    prefer(&caps, "pixel-aspect-ratio", GST_TYPE_FRACTION, 1, 1, NULL);
    caps = gst_caps_make_writable(gst_caps_truncate(caps));
    GstStructure *structure = gst_caps_get_structure(caps, 0);
    gst_structure_fixate_field_nearest_fraction(structure, "framerate", frames, seconds);
    gst_structure_fixate_field_nearest_fraction(structure, "pixel-aspect-ratio", 1, 1);
    return gst_caps_fixate(caps);
}

WeftStatus caps_choose(GstCaps *allowed, const Inputs *inputs, const WeftRig *rig,
                       const Canvas *canvas, GstCaps **chosen, WeftError *error) {
    GstCaps *caps = gst_caps_ref(allowed);
    const WeftStatus status = choose_size(&caps, inputs, rig, canvas, error);
    if (status) {
        gst_caps_unref(caps);
        return status;
    }
    choose_color(&caps, inputs, choose_format(&caps, inputs));
    *chosen = fixate(caps, inputs);
    return WEFT_OK;
}

/* The curves of standard dynamic range are near enough to pass for each other, and so are its
 * primaries. */
static bool is_alike(const GstVideoColorimetry *one, const GstVideoColorimetry *other) {
    const GstVideoTransferFunction distinct[] = {
        GST_VIDEO_TRANSFER_SMPTE2084, GST_VIDEO_TRANSFER_ARIB_STD_B67, GST_VIDEO_TRANSFER_GAMMA10};
    for (guint index = 0; index < G_N_ELEMENTS(distinct); index++)
        if ((one->transfer == distinct[index]) != (other->transfer == distinct[index]))
            return false;
    return (one->primaries == GST_VIDEO_COLOR_PRIMARIES_BT2020) ==
           (other->primaries == GST_VIDEO_COLOR_PRIMARIES_BT2020);
}

void caps_check_color(const Inputs *inputs, const GstVideoInfo *output) {
    format_check_color(inputs->element, "src", output);
    for (const Input *input = inputs->all; input < inputs->all + inputs->count; input++)
        if (input->info.width && !GST_VIDEO_INFO_IS_GRAY(&input->info) &&
            !GST_VIDEO_INFO_IS_GRAY(output) &&
            !is_alike(&input->info.colorimetry, &output->colorimetry))
            bus_warn(inputs->element,
                     "%s: its transfer function or primaries are not the panorama's, and are not "
                     "converted; use videoconvert with gamma-mode=remap and primaries-mode=fast",
                     input->name);
}
