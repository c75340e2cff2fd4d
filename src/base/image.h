/* Validating images, and laying out their planes. */
#ifndef WEFT_BASE_IMAGE_H
#define WEFT_BASE_IMAGE_H

#include <weft/image.h>

/* The first checks only the format, size and colour; the second checks the planes too. `role` names
 * the image in messages, for example "the source". */
WeftStatus image_check_description(const WeftImage *image, const char *role, WeftError *error);
WeftStatus image_check(const WeftImage *image, const char *role, WeftError *error);

/* Fails if the two images start at the same address. Other overlaps are not detected, since they
 * cannot cheaply be told from disjoint parts of one picture. */
WeftStatus image_check_apart(const WeftImage *source, const WeftImage *target, WeftError *error);

/* Returns the image's colour description with its defaults resolved. */
WeftColor image_color(const WeftImage *image);

/* Places the planes in `data`, with strides that are multiples of `alignment`, and returns their
 * total size. */
size_t image_lay_out(WeftImage *image, void *data, size_t alignment);

/* Returns whether every row of every plane starts at a multiple of `bytes`, which is a power of two
 * up to 64. */
bool image_is_aligned(const WeftImage *image, size_t bytes);

/* Returns a row of a plane in host memory. */
static inline uint8_t *image_row(const WeftImage *image, int plane, int y) {
    const WeftPlane *at = &image->planes[plane];
    return (uint8_t *)at->data + at->offset + (size_t)y * at->stride;
}

#endif
