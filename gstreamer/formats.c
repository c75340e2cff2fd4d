#include "formats.h"

#include "bus.h"

/* RGBx and BGRx pass for formats with alpha, which the stitcher is then told not to read. */
static const struct {
    GstVideoFormat theirs;
    WeftFormat ours;
} formats[] = {
    {GST_VIDEO_FORMAT_I420, WEFT_FORMAT_YUV420P},
    {GST_VIDEO_FORMAT_NV12, WEFT_FORMAT_NV12},
    {GST_VIDEO_FORMAT_YV12, WEFT_FORMAT_YV12},
    {GST_VIDEO_FORMAT_Y42B, WEFT_FORMAT_YUV422P},
    {GST_VIDEO_FORMAT_YUY2, WEFT_FORMAT_YUYV422},
    {GST_VIDEO_FORMAT_UYVY, WEFT_FORMAT_UYVY422},
    {GST_VIDEO_FORMAT_Y444, WEFT_FORMAT_YUV444P},
    {GST_VIDEO_FORMAT_I420_10LE, WEFT_FORMAT_YUV420P10},
    {GST_VIDEO_FORMAT_P010_10LE, WEFT_FORMAT_P010},
    {GST_VIDEO_FORMAT_I422_10LE, WEFT_FORMAT_YUV422P10},
    {GST_VIDEO_FORMAT_Y444_10LE, WEFT_FORMAT_YUV444P10},
    {GST_VIDEO_FORMAT_Y444_16LE, WEFT_FORMAT_YUV444P16},
    {GST_VIDEO_FORMAT_RGB, WEFT_FORMAT_RGB24},
    {GST_VIDEO_FORMAT_BGR, WEFT_FORMAT_BGR24},
    {GST_VIDEO_FORMAT_RGBx, WEFT_FORMAT_RGBA},
    {GST_VIDEO_FORMAT_BGRx, WEFT_FORMAT_BGRA},
    {GST_VIDEO_FORMAT_RGBA, WEFT_FORMAT_RGBA},
    {GST_VIDEO_FORMAT_BGRA, WEFT_FORMAT_BGRA},
    {GST_VIDEO_FORMAT_RGBA64_LE, WEFT_FORMAT_RGBA64},
    {GST_VIDEO_FORMAT_GRAY8, WEFT_FORMAT_GRAY},
    {GST_VIDEO_FORMAT_GRAY16_LE, WEFT_FORMAT_GRAY16},
};

GstVideoFormat format_at(guint index) {
    return index < G_N_ELEMENTS(formats) ? formats[index].theirs : GST_VIDEO_FORMAT_UNKNOWN;
}

GstCaps *format_caps(void) {
    GstVideoFormat all[G_N_ELEMENTS(formats)];
    for (guint index = 0; index < G_N_ELEMENTS(formats); index++)
        all[index] = formats[index].theirs;
    GstCaps *caps = gst_video_make_raw_caps(all, G_N_ELEMENTS(formats));
    gst_caps_set_simple(caps, "width", GST_TYPE_INT_RANGE, 1, WEFT_MAX_SIDE, "height",
                        GST_TYPE_INT_RANGE, 1, WEFT_MAX_SIDE, "interlace-mode", G_TYPE_STRING,
                        "progressive", NULL);
    return caps;
}

static WeftMatrix matrix_of(GstVideoColorMatrix matrix) {
    switch (matrix) {
    case GST_VIDEO_COLOR_MATRIX_BT601:
    case GST_VIDEO_COLOR_MATRIX_FCC:
        return WEFT_MATRIX_BT601;
    case GST_VIDEO_COLOR_MATRIX_BT709:
    case GST_VIDEO_COLOR_MATRIX_SMPTE240M:
        return WEFT_MATRIX_BT709;
    case GST_VIDEO_COLOR_MATRIX_BT2020:
        return WEFT_MATRIX_BT2020;
    default:
        return WEFT_MATRIX_DEFAULT;
    }
}

static WeftSiting siting_of(GstVideoChromaSite site) {
    if (site == GST_VIDEO_CHROMA_SITE_UNKNOWN)
        return WEFT_SITING_DEFAULT;
    if (!(site & GST_VIDEO_CHROMA_SITE_H_COSITED))
        return WEFT_SITING_CENTRE;
    return site & GST_VIDEO_CHROMA_SITE_V_COSITED ? WEFT_SITING_TOP_LEFT : WEFT_SITING_LEFT;
}

WeftImage format_describe(const GstVideoInfo *info) {
    const GstVideoColorimetry *color = &info->colorimetry;
    WeftImage image = {.width = info->width, .height = info->height};
    for (guint index = 0; index < G_N_ELEMENTS(formats); index++)
        if (formats[index].theirs == GST_VIDEO_INFO_FORMAT(info))
            image.format = formats[index].ours;
    if (GST_VIDEO_INFO_IS_YUV(info)) {
        image.color.matrix = matrix_of(color->matrix);
        image.color.range =
            color->range == GST_VIDEO_COLOR_RANGE_0_255 ? WEFT_RANGE_FULL : WEFT_RANGE_LIMITED;
        image.color.siting = siting_of(info->chroma_site);
    }
    if (color->transfer != GST_VIDEO_TRANSFER_UNKNOWN)
        image.color.transfer = (int)gst_video_transfer_function_to_iso(color->transfer);
    if (color->primaries != GST_VIDEO_COLOR_PRIMARIES_UNKNOWN)
        image.color.primaries = (int)gst_video_color_primaries_to_iso(color->primaries);
    return image;
}

void format_check_color(GstElement *element, const char *pad, const GstVideoInfo *info) {
    const GstVideoColorMatrix matrix = info->colorimetry.matrix;
    const bool is_yuv = GST_VIDEO_INFO_IS_YUV(info);
    if (is_yuv &&
        (matrix == GST_VIDEO_COLOR_MATRIX_FCC || matrix == GST_VIDEO_COLOR_MATRIX_SMPTE240M))
        bus_warn(element,
                 "%s: its colour matrix is taken for %s; for exact colours, use videoconvert", pad,
                 matrix == GST_VIDEO_COLOR_MATRIX_FCC ? "BT.601" : "BT.709");
    if (!is_yuv && info->colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235)
        bus_warn(element,
                 "%s: its limited range is taken for full, as it is not YUV; use videoconvert",
                 pad);
}

WeftStatus format_map(const char *pad, const GstVideoInfo *info, GstBuffer *buffer,
                      GstMapFlags flags, GstVideoFrame *frame, WeftImage *image, WeftError *error) {
    /* Without a further reference, a buffer that is being written stays writable. */
    if (!gst_video_frame_map(frame, info, buffer, flags | GST_VIDEO_FRAME_MAP_FLAG_NO_REF)) {
        *frame = (GstVideoFrame){0};
        return FAIL(error, WEFT_ERROR_DATA,
                    "%s: a buffer of %zu bytes cannot be mapped as a %dx%d frame of %s; check that "
                    "the caps describe the buffers",
                    pad, gst_buffer_get_size(buffer), info->width, info->height,
                    GST_VIDEO_INFO_NAME(info));
    }
    *image = format_describe(info);
    for (guint plane = 0; plane < GST_VIDEO_FRAME_N_PLANES(frame); plane++)
        image->planes[plane] =
            (WeftPlane){.data = GST_VIDEO_FRAME_PLANE_DATA(frame, plane),
                        .stride = (size_t)GST_VIDEO_FRAME_PLANE_STRIDE(frame, plane)};
    return WEFT_OK;
}
