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

static WeftStatus check_plane(const WeftImage *image, int index, const char *role,
                              WeftError *error) {
    const WeftPlane *plane = &image->planes[index];
    const int sample_bytes = weft_format_info(image->format)->sample_bytes;
    const size_t row_bytes = weft_image_row_bytes(image, index);
    const bool is_bottom_up = plane_is_bottom_up(image, index);
    const size_t pitch = is_bottom_up ? -plane->stride : plane->stride;
    if (!plane->data)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "plane %d of %s is NULL", index, role);
    if (pitch < row_bytes || pitch > INT32_MAX)
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "plane %d of %s has a stride of %td bytes; expected %zu to %d, of either sign",
                    index, role, (ptrdiff_t)plane->stride, row_bytes, INT32_MAX);
    if (((uintptr_t)plane->data | plane->offset | plane->stride) % (size_t)sample_bytes)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "plane %d of %s is not aligned to %d bytes", index,
                    role, sample_bytes);
    const size_t other_rows = pitch * (size_t)(weft_image_rows(image, index) - 1);
    if (is_bottom_up && image->memory == WEFT_MEMORY_OPENCL && plane->offset < other_rows)
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "plane %d of %s is bottom-up, and would begin before its buffer; its offset "
                    "is that of the top row, at least %zu",
                    index, role, other_rows);
    return WEFT_OK;
}

WeftStatus image_check(const WeftImage *image, const char *role, WeftError *error) {
    TRY(image_check_description(image, role, error));
    for (int index = 0; weft_image_rows(image, index); index++)
        TRY(check_plane(image, index, role, error));
    return WEFT_OK;
}

static bool has_addresses(const WeftImage *image) {
    return image->memory == WEFT_MEMORY_HOST || image->memory == WEFT_MEMORY_CUDA;
}

static uintptr_t row_start(const WeftImage *image, bool at_bottom) {
    const WeftPlane *plane = image->planes;
    return (uintptr_t)plane->data + plane->offset +
           (at_bottom ? ((size_t)image->height - 1) * plane->stride : 0);
}

WeftStatus image_check_apart(const WeftImage *source, const WeftImage *target, WeftError *error) {
    if (source->planes[0].data != target->planes[0].data &&
        !(has_addresses(source) && has_addresses(target)))
        return WEFT_OK;
    for (int ends = 0; ends < 4; ends++)
        if (row_start(source, ends & 1) == row_start(target, ends & 2))
            return FAIL(error, WEFT_ERROR_ARGUMENT,
                        "the target shares memory with the source; weft does not work in place");
    return WEFT_OK;
}
