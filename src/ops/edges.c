#include "ops/edges.h"

#include "base/error.h"
#include "base/image.h"
#include "base/params.h"
#include "kernels/edges/args.h"
#include "kernels/table.h"
#include "ops/staging.h"

static int pixel_kind(const WeftFormatInfo *info) {
    const bool deep = info->sample_bytes == 2;
    if (info->model == WEFT_MODEL_DETAIL)
        return PIXEL_RGB210;
    if (info->model != WEFT_MODEL_RGB)
        return info->components[0].step == 1 ? PIXEL_LUMA8 : PIXEL_LUMA16;
    if (info->component_count == 3)
        return deep ? PIXEL_RGB48 : PIXEL_RGB24;
    return deep ? PIXEL_RGBA64 : PIXEL_RGBA;
}

void edges_queue(WeftDevice *device, const WeftImage *source, const WeftImage *target, bool blur,
                 bool sobel, WeftBorder border) {
    const WeftFormatInfo *info = weft_format_info(source->format);
    const int offset = info->components[0].offset;
    const EdgesArgs args = {.width = source->width,
                            .height = source->height,
                            .source_stride = (i32)source->planes[0].stride,
                            .target_stride = (i32)target->planes[0].stride,
                            .pixel = pixel_kind(info),
                            .shift = 8 * offset + info->shift + info->depth - 8,
                            .blue_first = offset != 0,
                            .blur = blur,
                            .sobel = sobel,
                            .aligned = image_is_aligned(source, 16) && image_is_aligned(target, 16),
                            .border = (int)border};
    const DeviceRef buffers[] = {plane_ref(source, 0), plane_ref(target, 0)};
    device_launch(device, &kernel_edges, buffers, &args);
}

void weft_edges_defaults(WeftEdgesParams *params, size_t size) {
    static const WeftEdgesParams defaults = {.blur = true};
    params_write(params, size, &defaults, sizeof defaults);
}

static WeftStatus read_params(const WeftEdgesParams *given, WeftEdgesParams *params,
                              WeftError *error) {
    weft_edges_defaults(params, sizeof *params);
    TRY(params_read(params, sizeof *params, given, error));
    if ((unsigned)params->stage > WEFT_EDGES_STAGE_GRAY)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the stage is %d; expected 0 to %d",
                    (int)params->stage, WEFT_EDGES_STAGE_GRAY);
    if ((unsigned)params->border > WEFT_BORDER_WRAP)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the border rule is %d; expected 0 to %d",
                    (int)params->border, WEFT_BORDER_WRAP);
    if (params->stage == WEFT_EDGES_STAGE_BLUR && !params->blur)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the last stage is the blur, which is turned off");
    return WEFT_OK;
}

static WeftStatus check_pair(const WeftImage *source, const WeftImage *target, WeftError *error) {
    const WeftFormatInfo *info = weft_format_info(source->format);
    if (info->model == WEFT_MODEL_BAYER)
        return FAIL(error, WEFT_ERROR_UNSUPPORTED, "%s has no grey; demosaic it first", info->name);
    if (target->format != WEFT_FORMAT_GRAY || target->width != source->width ||
        target->height != source->height)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the target is %s %dx%d; expected gray %dx%d",
                    weft_format_info(target->format)->name, target->width, target->height,
                    source->width, source->height);
    return WEFT_OK;
}

/* Chroma planes are never read, so they need not be uploaded to a GPU. */
static WeftImage without_chroma(const WeftImage *image) {
    const WeftFormatInfo *info = weft_format_info(image->format);
    WeftImage luma = *image;
    if (info->plane_count > 1)
        luma.format = info->sample_bytes == 1 ? WEFT_FORMAT_GRAY : WEFT_FORMAT_GRAY16;
    return luma;
}

static WeftStatus run(WeftDevice *device, const WeftImage *source, const WeftImage *target,
                      const WeftEdgesParams *params, WeftEdgesStage stage, WeftError *error) {
    const WeftImage needed = without_chroma(source);
    Staging staging = {.device = device};
    WeftImage from, to;
    staging_input(&staging, &needed, &from);
    staging_output(&staging, target, &to);
    from.format = source->format;
    if (!staging.failure.status)
        edges_queue(device, &from, &to, params->blur && stage != WEFT_EDGES_STAGE_GRAY,
                    stage == WEFT_EDGES_STAGE_EDGES, params->border);
    return staging_finish(&staging, error);
}

static WeftStatus dump_stages(WeftDevice *device, const WeftImage *source,
                              const WeftEdgesParams *params, WeftError *error) {
    static const char *const names[] = {"edges", "blur", "gray"};
    WeftImage gray = {.format = WEFT_FORMAT_GRAY, .width = source->width, .height = source->height};
    WeftStatus status = weft_image_alloc(&gray, error);
    for (int stage = WEFT_EDGES_STAGE_GRAY; !status && stage >= (int)params->stage; stage--) {
        if (stage == WEFT_EDGES_STAGE_BLUR && !params->blur)
            continue;
        status = run(device, source, &gray, params, (WeftEdgesStage)stage, error);
        if (!status)
            params->dump(params->user, names[stage], &gray);
    }
    weft_image_free(&gray);
    return status;
}

WeftStatus weft_edges(WeftDevice *device, const WeftImage *source, const WeftImage *target,
                      const WeftEdgesParams *given, WeftError *error) {
    WeftEdgesParams params;
    TRY(read_params(given, &params, error));
    TRY(device_check_image(device, source, "the source", error));
    TRY(device_check_image(device, target, "the target", error));
    TRY(check_pair(source, target, error));
    TRY(image_check_apart(source, target, error));
    if (params.dump)
        TRY(dump_stages(device, source, &params, error));
    return run(device, source, target, &params, params.stage, error);
}
