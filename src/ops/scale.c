#include "ops/scale.h"

#include "base/error.h"
#include "base/image.h"
#include "base/params.h"
#include "base/util.h"
#include "kernels/scale/args.h"
#include "kernels/table.h"
#include "light/radiance.h"
#include "ops/scale_light.h"
#include "ops/staging.h"

static ScaleLayout plane_layout(WeftFormat format, int plane) {
    if (format == WEFT_FORMAT_RGB210)
        return (ScaleLayout){PACKING_RGB210, 4, 1};
    if (format == WEFT_FORMAT_YUYV422 || format == WEFT_FORMAT_UYVY422)
        return (ScaleLayout){format == WEFT_FORMAT_YUYV422 ? PACKING_YUYV : PACKING_UYVY, 4, 1};
    const WeftFormatInfo *info = weft_format_info(format);
    ScaleLayout layout = {PACKING_PIXELS, 0, info->sample_bytes};
    for (int index = 0; index < info->component_count; index++)
        layout.channels += info->components[index].plane == plane;
    return layout;
}

static ScaleArgs plane_args(const WeftImage *source, const WeftImage *target, int plane, int factor,
                            const WeftScaleParams *params) {
    const WeftFormatInfo *info = weft_format_info(source->format);
    const int columns = plane ? 1 << info->chroma_shift_x : 1;
    const int alpha = info->component_count == 4 ? (int)params->alpha : ALPHA_PLAIN;
    return (ScaleArgs){.layout = plane_layout(source->format, plane),
                       .shift = info->shift,
                       .source_width = DIVIDE_UP(source->width, columns),
                       .source_height = weft_image_rows(source, plane),
                       .target_width = DIVIDE_UP(target->width, columns),
                       .target_height = weft_image_rows(target, plane),
                       .source_stride = (i32)source->planes[plane].stride,
                       .target_stride = (i32)target->planes[plane].stride,
                       .factor = factor,
                       .alpha = info->model == WEFT_MODEL_DETAIL ? ALPHA_MASK : alpha,
                       .nearest = params->rounding == WEFT_ROUND_NEAREST,
                       .wrap = params->wrap,
                       .aligned = image_is_aligned(source, 16) && image_is_aligned(target, 16)};
}

/* A factor of 0 scales up. */
static void queue_plane(WeftDevice *device, const WeftImage *source, const WeftImage *target,
                        int plane, int factor, const WeftScaleParams *params) {
    const ScaleArgs args = plane_args(source, target, plane, factor, params);
    const DeviceRef buffers[] = {plane_ref(source, plane), plane_ref(target, plane)};
    device_launch(device, &kernel_scale, buffers, &args);
}

static void queue_planes(WeftDevice *device, const WeftImage *source, const WeftImage *target,
                         int factor, const WeftScaleParams *params) {
    for (int plane = 0; weft_image_rows(source, plane); plane++)
        queue_plane(device, source, target, plane, factor, params);
}

void scale_down_first_plane_queue(WeftDevice *device, const WeftImage *source,
                                  const WeftImage *target, int factor) {
    const WeftScaleParams params = {.rounding = WEFT_ROUND_NEAREST, .alpha = WEFT_ALPHA_PLAIN};
    queue_plane(device, source, target, 0, factor, &params);
}

void scale_down_queue(WeftDevice *device, const WeftImage *source, const WeftImage *target,
                      int factor, WeftRounding rounding, WeftAlphaRule alpha) {
    const WeftScaleParams params = {.rounding = rounding, .alpha = alpha};
    queue_planes(device, source, target, factor, &params);
}

void scale_up_queue(WeftDevice *device, const WeftImage *source, const WeftImage *target, bool wrap,
                    WeftRounding rounding, WeftAlphaRule alpha) {
    const WeftScaleParams params = {.rounding = rounding, .alpha = alpha, .wrap = wrap};
    queue_planes(device, source, target, 0, &params);
}

void weft_scale_defaults(WeftScaleParams *params, size_t size) {
    static const WeftScaleParams defaults;
    params_write(params, size, &defaults, sizeof defaults);
}

static WeftStatus read_params(const WeftScaleParams *given, WeftScaleParams *params,
                              WeftError *error) {
    weft_scale_defaults(params, sizeof *params);
    TRY(params_read(params, sizeof *params, given, error));
    if ((unsigned)params->rounding > WEFT_ROUND_DOWN)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the rounding is %d; expected 0 to %d",
                    (int)params->rounding, WEFT_ROUND_DOWN);
    if ((unsigned)params->alpha > WEFT_ALPHA_STRICT)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the alpha rule is %d; expected 0 to %d",
                    (int)params->alpha, WEFT_ALPHA_STRICT);
    return WEFT_OK;
}

static WeftStatus check_pair(const WeftImage *source, const WeftImage *target, int factor,
                             WeftError *error) {
    const WeftFormatInfo *info = weft_format_info(source->format);
    if (info->model == WEFT_MODEL_BAYER)
        return FAIL(error, WEFT_ERROR_UNSUPPORTED, "%s cannot be scaled; demosaic it first",
                    info->name);
    if (target->format != source->format)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the target is %s; expected %s, like the source",
                    weft_format_info(target->format)->name, info->name);
    if (factor) {
        const int width = DIVIDE_UP(source->width, factor);
        const int height = DIVIDE_UP(source->height, factor);
        if (target->width != width || target->height != height)
            return FAIL(error, WEFT_ERROR_ARGUMENT,
                        "the target is %dx%d; expected %dx%d, for %dx%d down by %d", target->width,
                        target->height, width, height, source->width, source->height, factor);
    } else if (DIVIDE_UP(target->width, 2) != source->width ||
               DIVIDE_UP(target->height, 2) != source->height) {
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "the target is %dx%d; expected %dx%d, or one column or row fewer",
                    target->width, target->height, 2 * source->width, 2 * source->height);
    }
    return WEFT_OK;
}

static WeftStatus scale(WeftDevice *device, const WeftImage *source, const WeftImage *target,
                        int factor, const WeftScaleParams *given, WeftError *error) {
    WeftScaleParams params;
    TRY(read_params(given, &params, error));
    TRY(device_check_image_or_surface(device, source, "the source", error));
    TRY(device_check_image_or_surface(device, target, "the target", error));
    TRY(check_pair(source, target, factor, error));
    TRY(image_check_apart(source, target, error));
    const bool has_alpha = source->format == WEFT_FORMAT_RGBA64;
    if (factor > 1 && image_is_radiance(source) &&
        (!has_alpha || params.alpha == WEFT_ALPHA_WEIGHTED))
        return scale_light_down(device, source, target, factor, error);
    Staging staging = {.device = device};
    WeftImage from, to;
    staging_input(&staging, source, &from);
    staging_output(&staging, target, &to);
    if (!staging.failure.status)
        queue_planes(device, &from, &to, factor, &params);
    return staging_finish(&staging, error);
}

WeftStatus weft_scale_down(WeftDevice *device, const WeftImage *source, const WeftImage *target,
                           int factor, const WeftScaleParams *params, WeftError *error) {
    if (factor < 1 || factor > WEFT_MAX_SCALE_FACTOR)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the factor is %d; expected 1 to %d", factor,
                    WEFT_MAX_SCALE_FACTOR);
    return scale(device, source, target, factor, params, error);
}

WeftStatus weft_scale_up(WeftDevice *device, const WeftImage *source, const WeftImage *target,
                         const WeftScaleParams *params, WeftError *error) {
    return scale(device, source, target, 0, params, error);
}
