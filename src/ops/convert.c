#include "ops/convert.h"

#include "base/coding.h"
#include "base/error.h"
#include "base/image.h"
#include "kernels/convert/args.h"
#include "kernels/table.h"
#include "light/radiance.h"
#include "light/tone_map.h"
#include "ops/staging.h"

#include <math.h>

/* Rounding errors are flushed to 0, since the kernels skip gains of exactly 0. */
static float flush_to_zero(double value) {
    return fabs(value) < 1e-9 ? 0 : (float)value;
}

static void find_matrix(const WeftImage *source, const WeftImage *target, float matrix[3][4]) {
    const bool keeps_luma = weft_format_info(source->format)->model == WEFT_MODEL_YUV &&
                            weft_format_info(target->format)->model == WEFT_MODEL_GRAY;
    const Coding from = coding_of(source, image_color(source).matrix);
    const Coding to = coding_of(target, image_color(keeps_luma ? source : target).matrix);
    double basis[4][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}};
    for (int index = 0; index < 4; index++) {
        double rgb[3];
        coding_decode(&from, basis[index], rgb);
        coding_encode(&to, rgb, basis[index]);
    }
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++)
            matrix[row][column] = flush_to_zero(basis[column][row] - basis[3][row]) / 16;
        matrix[row][3] = flush_to_zero(basis[3][row]);
    }
}

/* Where a component's samples lie along one axis: at every pixel, at the even pixels, or between
 * pairs of pixels. */
typedef enum Sampling { SAMPLING_FULL, SAMPLING_COSITED, SAMPLING_CENTRED } Sampling;

static Sampling sampling_of(const WeftImage *image, bool chroma, bool vertical) {
    const WeftFormatInfo *info = weft_format_info(image->format);
    const WeftSiting siting = image_color(image).siting;
    if (!chroma || !(vertical ? info->chroma_shift_y : info->chroma_shift_x))
        return SAMPLING_FULL;
    const bool is_cosited =
        vertical ? siting == WEFT_SITING_TOP_LEFT : siting != WEFT_SITING_CENTRE;
    return is_cosited ? SAMPLING_COSITED : SAMPLING_CENTRED;
}

static ConvertAxis axis_between(Sampling from, Sampling to) {
#define TAPS(before, at, after) ((before) | (at) << 8 | (after) << 16)
    static const ConvertAxis axes[3][3] = {
        [SAMPLING_FULL][SAMPLING_COSITED] = {0, 1, TAPS(1, 2, 1), TAPS(1, 2, 1)},
        [SAMPLING_FULL][SAMPLING_CENTRED] = {0, 1, TAPS(0, 2, 2), TAPS(0, 2, 2)},
        [SAMPLING_COSITED][SAMPLING_FULL] = {1, 0, TAPS(0, 4, 0), TAPS(0, 2, 2)},
        [SAMPLING_COSITED][SAMPLING_CENTRED] = {0, 0, TAPS(0, 3, 1), TAPS(0, 3, 1)},
        [SAMPLING_CENTRED][SAMPLING_FULL] = {1, 0, TAPS(1, 3, 0), TAPS(0, 3, 1)},
        [SAMPLING_CENTRED][SAMPLING_COSITED] = {0, 0, TAPS(1, 3, 0), TAPS(1, 3, 0)},
    };
    return from == to ? (ConvertAxis){0, 0, TAPS(0, 4, 0), TAPS(0, 4, 0)} : axes[from][to];
#undef TAPS
}

static ConvertSide describe_side(const WeftImage *image, DeviceRef buffers[CONVERT_COMPONENTS]) {
    const WeftFormatInfo *info = weft_format_info(image->format);
    ConvertSide side = {.component_count =
                            info->model == WEFT_MODEL_DETAIL ? 4 : info->component_count,
                        .plane_count = info->plane_count,
                        .sample_bytes = info->sample_bytes,
                        .shift = info->shift,
                        .maximum = (1 << coding_depth(info)) - 1,
                        .chroma_shift_x = info->chroma_shift_x,
                        .chroma_shift_y = info->chroma_shift_y};
    for (int index = 0; index < CONVERT_COMPONENTS; index++) {
        const WeftComponent *at = &info->components[index < info->component_count ? index : 0];
        side.components[index] =
            (ConvertComponent){(i32)image->planes[at->plane].stride, at->offset, at->step};
        buffers[index] = plane_ref(image, at->plane);
    }
    return side;
}

static bool keeps_values(const WeftImage *source, const WeftImage *target) {
    const WeftFormatInfo *from = weft_format_info(source->format);
    const WeftFormatInfo *to = weft_format_info(target->format);
    if (from->model != to->model || from->depth != to->depth || from->model == WEFT_MODEL_DETAIL)
        return false;
    return from->model != WEFT_MODEL_YUV ||
           (image_color(source).matrix == image_color(target).matrix &&
            image_color(source).range == image_color(target).range &&
            sampling_of(source, true, false) == sampling_of(target, true, false) &&
            sampling_of(source, true, true) == sampling_of(target, true, true));
}

static void unpack_queue(WeftDevice *device, const WeftImage *source, const WeftImage *target) {
    const UnpackArgs args = {source->width, source->height, weft_format_info(source->format)->depth,
                             (i32)source->planes[0].stride, (i32)target->planes[0].stride};
    const DeviceRef buffers[] = {plane_ref(source, 0), plane_ref(target, 0)};
    device_launch(device, &kernel_unpack, buffers, &args);
}

void convert_queue(WeftDevice *device, const WeftImage *source, const WeftImage *target) {
    if (image_is_mipi(source)) {
        unpack_queue(device, source, target);
        return;
    }
    DeviceRef buffers[2 * CONVERT_COMPONENTS];
    ConvertArgs args = {.source = describe_side(source, buffers),
                        .target = describe_side(target, buffers + CONVERT_COMPONENTS),
                        .width = source->width,
                        .height = source->height,
                        .repack = keeps_values(source, target)};
    args.alpha_gain = (float)args.target.maximum / (float)args.source.maximum;
    find_matrix(source, target, args.matrix);
    for (int to = 0; to < 2; to++)
        for (int from = 0; from < 2; from++)
            args.filters[to][from] = (ConvertFilter){
                axis_between(sampling_of(source, from, false), sampling_of(target, to, false)),
                axis_between(sampling_of(source, from, true), sampling_of(target, to, true))};
    device_launch(device, &kernel_convert, buffers, &args);
}

static WeftStatus refuse_mosaic(const WeftImage *image, const char *role, WeftError *error) {
    const WeftFormatInfo *info = weft_format_info(image->format);
    if (info->model == WEFT_MODEL_BAYER)
        return FAIL(error, WEFT_ERROR_UNSUPPORTED, "%s is %s; a mosaic can only be demosaiced",
                    role, info->name);
    return WEFT_OK;
}

static WeftStatus check_formats(const WeftImage *source, const WeftImage *target,
                                WeftError *error) {
    if (!image_is_mipi(source)) {
        TRY(refuse_mosaic(source, "the source", error));
        return refuse_mosaic(target, "the target", error);
    }
    const WeftImage wanted = image_unpacked(source);
    if (target->format != wanted.format || target->bits != wanted.bits)
        return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                    "the source is %s; it can only be demosaiced, or unpacked to %s whose `bits` "
                    "are %d",
                    weft_format_info(source->format)->name, weft_format_info(wanted.format)->name,
                    wanted.bits);
    return WEFT_OK;
}

WeftStatus convert_values(WeftDevice *device, const WeftImage *source, const WeftImage *target,
                          WeftError *error) {
    Staging staging = {.device = device};
    WeftImage from, to;
    staging_input(&staging, source, &from);
    staging_output(&staging, target, &to);
    if (!staging.failure.status)
        convert_queue(device, &from, &to);
    return staging_finish(&staging, error);
}

static WeftStatus tone_map_alone(Pool *pool, const WeftImage *image, const Response *response,
                                 WeftError *error) {
    Histogram histogram = {0};
    TRY(histogram_add(&histogram, pool, image, 1, error));
    const ToneParams tone = tone_of_scene(&histogram);
    return tone_map(pool, image, &tone, response, image, error);
}

/* `between` is on the host, and has 16 bits. */
static WeftStatus convert_transfer(WeftDevice *device, const WeftImage *source,
                                   const WeftImage *between, const WeftImage *target,
                                   WeftError *error) {
    Response srgb;
    response_of_srgb(&srgb);
    TRY(convert_values(device, source, between, error));
    if (image_is_radiance(source))
        TRY(tone_map_alone(device_pool(device), between, &srgb, error));
    else
        radiance_from(device_pool(device), between, &srgb, 1, between);
    return convert_values(device, between, target, error);
}

WeftStatus weft_convert(WeftDevice *device, const WeftImage *source, const WeftImage *target,
                        WeftError *error) {
    TRY(device_check_image(device, source, "the source", error));
    TRY(device_check_image(device, target, "the target", error));
    TRY(check_formats(source, target, error));
    TRY(image_check_apart(source, target, error));
    if (target->width != source->width || target->height != source->height)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the target is %dx%d; expected %dx%d",
                    target->width, target->height, source->width, source->height);
    if (image_is_radiance(source) == image_is_radiance(target))
        return convert_values(device, source, target, error);
    WeftImage between = {.format = format_of_radiance(weft_format_info(source->format)),
                         .width = source->width,
                         .height = source->height};
    TRY(weft_image_alloc(&between, error));
    const WeftStatus status = convert_transfer(device, source, &between, target, error);
    weft_image_free(&between);
    return status;
}
