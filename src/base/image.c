#include "base/image.h"

#include "base/error.h"
#include "base/util.h"

#include <string.h>

static int subsampled(int length, int shift) {
    return (int)(((int64_t)length + (1 << shift) - 1) >> shift);
}

size_t weft_image_row_bytes(const WeftImage *image, int plane) {
    const WeftFormatInfo *info = image ? weft_format_info(image->format) : NULL;
    if (info && info->group_samples && !plane && image->width > 0)
        return DIVIDE_UP((size_t)image->width, info->group_samples) * (info->group_samples + 1);
    size_t bytes = 0;
    for (int index = 0; info && image->width > 0 && index < info->component_count; index++) {
        const int samples = subsampled(image->width, index ? info->chroma_shift_x : 0);
        if (info->components[index].plane == plane)
            bytes = MAX(bytes, (size_t)samples * (size_t)info->components[index].step);
    }
    return bytes;
}

int weft_image_rows(const WeftImage *image, int plane) {
    const WeftFormatInfo *info = image ? weft_format_info(image->format) : NULL;
    if (!info || plane < 0 || plane >= info->plane_count || image->height < 1)
        return 0;
    return subsampled(image->height, plane ? info->chroma_shift_y : 0);
}

size_t image_lay_out(WeftImage *image, void *data, size_t alignment) {
    size_t bytes = 0;
    memset(image->planes, 0, sizeof image->planes);
    for (int plane = 0; weft_image_rows(image, plane); plane++) {
        const size_t stride = ROUND_UP(weft_image_row_bytes(image, plane), alignment);
        image->planes[plane] = (WeftPlane){data, bytes, stride};
        bytes += stride * (size_t)weft_image_rows(image, plane);
    }
    return bytes;
}

size_t weft_image_packed_bytes(const WeftImage *image) {
    WeftImage packed = image ? *image : (WeftImage){0};
    return image_lay_out(&packed, NULL, 1);
}

void weft_image_wrap(WeftImage *image, void *data) {
    if (image)
        image_lay_out(image, data, 1);
}

WeftStatus weft_image_alloc(WeftImage *image, WeftError *error) {
    TRY(image_check_description(image, "the picture", error));
    void *data = alloc_aligned(weft_image_packed_bytes(image));
    if (!data)
        return FAIL(error, WEFT_ERROR_MEMORY, "out of memory for a picture of %dx%d", image->width,
                    image->height);
    image->memory = WEFT_MEMORY_HOST;
    weft_image_wrap(image, data);
    return WEFT_OK;
}

void weft_image_free(WeftImage *image) {
    if (!image)
        return;
    free(image->planes[0].data);
    memset(image->planes, 0, sizeof image->planes);
}

void image_match_direction(WeftImage *image, const WeftImage *model) {
    for (int index = 0; weft_image_rows(image, index); index++) {
        WeftPlane *plane = &image->planes[index];
        if (plane_is_bottom_up(image, index) == plane_is_bottom_up(model, index))
            continue;
        plane->offset += (size_t)(weft_image_rows(image, index) - 1) * plane->stride;
        plane->stride = -plane->stride;
    }
}

bool image_directions_differ(const WeftImage *a, const WeftImage *b) {
    for (int index = 0; weft_image_rows(a, index); index++)
        if (plane_is_bottom_up(a, index) != plane_is_bottom_up(b, index))
            return true;
    return false;
}

bool image_is_aligned(const WeftImage *image, size_t bytes) {
    size_t bits = 0;
    for (int index = 0; weft_image_rows(image, index); index++) {
        const WeftPlane *plane = &image->planes[index];
        /* An OpenCL buffer is opaque, and starts at a multiple of 64 or more. */
        const uintptr_t base = image->memory == WEFT_MEMORY_OPENCL ? 0 : (uintptr_t)plane->data;
        bits |= (base + plane->offset) | plane->stride;
    }
    return bits % bytes == 0;
}
