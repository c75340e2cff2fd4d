#include "base/image.h"

#include "base/error.h"
#include "base/util.h"

WeftColor image_color(const WeftImage *image) {
    WeftColor color = image->color;
    if (!color.matrix)
        color.matrix = WEFT_MATRIX_BT601;
    if (!color.siting)
        color.siting = WEFT_SITING_LEFT;
    if (weft_format_info(image->format)->model != WEFT_MODEL_YUV)
        color.range = WEFT_RANGE_FULL;
    else if (!color.range)
        color.range = WEFT_RANGE_LIMITED;
    return color;
}

WeftStatus image_check_description(const WeftImage *image, const char *role, WeftError *error) {
    if (!image)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "%s is NULL", role);
    if (!image->format)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "%s has no format", role);
    const WeftFormatInfo *info = weft_format_info(image->format);
    if (!info)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "%s has the unknown format %d", role,
                    (int)image->format);
    if (image->width < 1 || image->height < 1)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "%s is %dx%d; the least is 1x1", role, image->width,
                    image->height);
    if (image->width > WEFT_MAX_SIDE || image->height > WEFT_MAX_SIDE ||
        (int64_t)image->width * image->height > WEFT_MAX_PIXELS)
        return FAIL(error, WEFT_ERROR_LIMIT,
                    "%s is %dx%d; the limits are %d pixels a side and %lld in all", role,
                    image->width, image->height, WEFT_MAX_SIDE, (long long)WEFT_MAX_PIXELS);
    if (image->bits && (image->bits < 8 || image->bits > info->depth))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "%s claims %d bits; %s holds 8 to %d", role,
                    image->bits, info->name, info->depth);
    if ((unsigned)image->color.matrix > WEFT_MATRIX_BT2020 ||
        (unsigned)image->color.range > WEFT_RANGE_FULL ||
        (unsigned)image->color.siting > WEFT_SITING_TOP_LEFT)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "%s has an unknown matrix, range or siting", role);
    for (int index = 0; index < COUNT_OF(image->reserved); index++)
        if (image->reserved[index])
            return FAIL(error, WEFT_ERROR_ARGUMENT,
                        "%s has reserved fields that are not 0; start a WeftImage from zeros",
                        role);
    return WEFT_OK;
}

WeftStatus image_check(const WeftImage *image, const char *role, WeftError *error) {
    TRY(image_check_description(image, role, error));
    const WeftFormatInfo *info = weft_format_info(image->format);
    for (int index = 0; index < info->plane_count; index++) {
        const WeftPlane *plane = &image->planes[index];
        const size_t row_bytes = weft_image_row_bytes(image, index);
        if (!plane->data)
            return FAIL(error, WEFT_ERROR_ARGUMENT, "plane %d of %s is NULL", index, role);
        if (plane->stride < row_bytes || plane->stride > INT32_MAX)
            return FAIL(error, WEFT_ERROR_ARGUMENT,
                        "plane %d of %s has a stride of %zu bytes; expected %zu to %d", index, role,
                        plane->stride, row_bytes, INT32_MAX);
        if (((uintptr_t)plane->data | plane->offset | plane->stride) % (size_t)info->sample_bytes)
            return FAIL(error, WEFT_ERROR_ARGUMENT, "plane %d of %s is not aligned to %d bytes",
                        index, role, info->sample_bytes);
    }
    return WEFT_OK;
}

WeftStatus image_check_apart(const WeftImage *source, const WeftImage *target, WeftError *error) {
    if (source->planes[0].data == target->planes[0].data &&
        source->planes[0].offset == target->planes[0].offset)
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "the target starts where the source does; weft does not work in place");
    return WEFT_OK;
}
