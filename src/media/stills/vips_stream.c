#include "media/stills/vips_stream.h"

void image_describe_picture(VipsImage *image, const WeftImage *picture) {
    const WeftFormatInfo *format = weft_format_info(picture->format);
    const bool is_gray = format->model == WEFT_MODEL_GRAY;
    const bool is_deep = format->sample_bytes == 2;
    const VipsBandFormat samples = is_deep ? VIPS_FORMAT_USHORT : VIPS_FORMAT_UCHAR;
    const VipsInterpretation meaning =
        is_gray ? (is_deep ? VIPS_INTERPRETATION_GREY16 : VIPS_INTERPRETATION_B_W)
                : (is_deep ? VIPS_INTERPRETATION_RGB16 : VIPS_INTERPRETATION_sRGB);
    vips_image_init_fields(image, picture->width, picture->height, format->component_count, samples,
                           VIPS_CODING_NONE, meaning, PIXELS_AN_INCH / 25.4, PIXELS_AN_INCH / 25.4);
}

/* libvips holds two buffers of 128 rows for every seven threads of its process-wide count, whatever
 * an image's own count is. Lowering that count is safe for pipelines that are already running. */
static void keep_buffers_small(void) {
    enum { THREADS_A_BUFFER = 7 };
    if (vips_concurrency_get() > THREADS_A_BUFFER)
        vips_concurrency_set(THREADS_A_BUFFER);
}

void stream_open(VipsStream *stream, const Sink *sink) {
    keep_buffers_small();
    stream->image = vips_image_new();
    image_describe_picture(stream->image, &sink->picture);
    vips_image_set_int(stream->image, "concurrency", sink_threads(sink));
}

/* With thin strips, libvips's threads ask for whole rows, each once, and take them in order. */
static int generate(VipsRegion *region, void *sequence, void *context, void *unused,
                    gboolean *stop) {
    (void)sequence, (void)unused, (void)stop;
    const VipsStream *stream = context;
    const VipsRect *area = &region->valid;
    WeftError failure = {0};
    if (area->width != region->im->Xsize)
        error_set(&failure, WEFT_ERROR_UNSUPPORTED, "libvips asks for a part of a row");
    for (int y = area->top; y < area->top + area->height && !failure.status; y++)
        stream->read(stream->context, y, VIPS_REGION_ADDR(region, 0, y), &failure);
    if (failure.status)
        vips_error("weft", "%s", failure.message);
    return failure.status ? -1 : 0;
}

static gint64 write_bytes(VipsTargetCustom *target, const void *data, gint64 bytes,
                          VipsStream *stream) {
    (void)target;
    return output_file_write(stream->file, data, (size_t)bytes, &stream->write_failure) ? -1
                                                                                        : bytes;
}

bool stream_start(VipsStream *stream, OutputFile *file) {
    stream->file = file;
    if (file) {
        stream->target = VIPS_TARGET(vips_target_custom_new());
        g_signal_connect(stream->target, "write", G_CALLBACK(write_bytes), stream);
    }
    return !vips_image_pipelinev(stream->image, VIPS_DEMAND_STYLE_THINSTRIP, NULL) &&
           !vips_image_generate(stream->image, NULL, generate, NULL, stream, NULL);
}

WeftStatus stream_close(VipsStream *stream, bool is_saved, const char *name, WeftError *error) {
    /* This removes the operations that point to the stream from libvips's cache. */
    vips_image_invalidate_all(stream->image);
    VIPS_UNREF(stream->image);
    VIPS_UNREF(stream->target);
    const WeftStatus status =
        is_saved ? WEFT_OK : stills_fail(error, WEFT_ERROR_IO, name, "cannot write it");
    return stream->write_failure.status ? report_stored(&stream->write_failure, error) : status;
}
