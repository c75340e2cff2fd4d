/* Validating images, and laying out their planes. */
#ifndef WEFT_BASE_IMAGE_H
#define WEFT_BASE_IMAGE_H

#include "base/mipi.h"

#include <weft/image.h>

/* The first checks only the format, size and colour; the second checks the planes too. `role` names
 * the image in messages, for example "the source". */
WeftStatus image_check_description(const WeftImage *image, const char *role, WeftError *error);
WeftStatus image_check(const WeftImage *image, const char *role, WeftError *error);

/* Fails if the top or bottom row of one image starts where that of the other does, as in a picture
 * and its flipped view. Other overlaps are not detected, since they cannot cheaply be told from
 * disjoint parts of one picture. */
WeftStatus image_check_apart(const WeftImage *source, const WeftImage *target, WeftError *error);

/* Returns the image's colour description with its defaults resolved. */
WeftColor image_color(const WeftImage *image);

/* Places the planes in `data`, with strides that are multiples of `alignment`, and returns their
 * total size. */
size_t image_lay_out(WeftImage *image, void *data, size_t alignment);

/* Returns whether every row of every plane starts at a multiple of `bytes`, which is a power of two
 * up to 64. */
bool image_is_aligned(const WeftImage *image, size_t bytes);

static inline bool plane_is_bottom_up(const WeftImage *image, int plane) {
    return (ptrdiff_t)image->planes[plane].stride < 0;
}

/* Returns whether some plane is bottom-up in only one of two images that have the same format. */
bool image_directions_differ(const WeftImage *a, const WeftImage *b);

/* Makes each plane bottom-up or top-down, as that of `model` is, within the same memory. No pixel
 * is moved, so it is for an image that has yet to be written. */
void image_match_direction(WeftImage *image, const WeftImage *model);

/* Returns a row of a plane in host memory. */
static inline uint8_t *image_row(const WeftImage *image, int plane, int y) {
    const WeftPlane *at = &image->planes[plane];
    return (uint8_t *)at->data + (ptrdiff_t)(at->offset + (size_t)y * at->stride);
}

/* Describes a rectangle of an image. Its corner must not lie within a sample of chroma. */
static inline WeftImage image_part(const WeftImage *image, int x, int y, int width, int height) {
    WeftImage part = *image, before = *image;
    part.width = width;
    part.height = height;
    before.width = x;
    before.height = y;
    for (int plane = 0; plane < weft_format_info(image->format)->plane_count; plane++)
        part.planes[plane].offset += weft_image_row_bytes(&before, plane) +
                                     weft_image_rows(&before, plane) * image->planes[plane].stride;
    return part;
}

/* Returns the value of one sample in host memory. It is slow, and does not read rgb210. */
static inline int image_sample(const WeftImage *image, int component, int x, int y) {
    const WeftFormatInfo *info = weft_format_info(image->format);
    const WeftComponent *layout = &info->components[component];
    const uint8_t *row = image_row(image, layout->plane, y);
    if (info->group_samples)
        return mipi_sample(row, x, info->depth);
    const uint8_t *at = row + layout->offset + (size_t)x * layout->step;
    return info->sample_bytes == 1 ? *at : *(const uint16_t *)at >> info->shift;
}

/* Returns the significant bits of a mosaic's samples. */
static inline int image_bits(const WeftImage *image) {
    return image->bits ? image->bits : weft_format_info(image->format)->depth;
}

static inline bool image_is_mipi(const WeftImage *image) {
    return weft_format_info(image->format)->group_samples;
}

/* Describes a MIPI-packed mosaic as it is once unpacked, without planes. */
static inline WeftImage image_unpacked(const WeftImage *packed) {
    const int pattern = (int)(packed->format - WEFT_FORMAT_BAYER_RGGB10P) % 4;
    return (WeftImage){.format = (WeftFormat)(WEFT_FORMAT_BAYER_RGGB16 + pattern),
                       .width = packed->width,
                       .height = packed->height,
                       .bits = image_bits(packed),
                       .color = packed->color};
}

#endif
