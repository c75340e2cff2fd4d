#ifndef WEFT_BASE_IMAGE_H
#define WEFT_BASE_IMAGE_H

#include <weft/image.h>

/* `role` names the image in messages: "the source". */
WeftStatus image_check_description(const WeftImage *image, const char *role, WeftError *error);
WeftStatus image_check(const WeftImage *image, const char *role, WeftError *error);

/* Catches work in place. Other overlaps cannot be told cheaply from parts of one picture. */
WeftStatus image_check_apart(const WeftImage *source, const WeftImage *target, WeftError *error);

/* The image's colour with every default spelled out. */
WeftColor image_color(const WeftImage *image);

/* Lays the planes over `data` with strides that are multiples of `alignment`; returns the size. */
size_t image_lay_out(WeftImage *image, void *data, size_t alignment);

/* Whether every row of every plane starts at a multiple of `bytes`, a power of two up to 64. */
bool image_is_aligned(const WeftImage *image, size_t bytes);

/* A row of a plane in host memory. */
static inline uint8_t *image_row(const WeftImage *image, int plane, int y) {
    const WeftPlane *at = &image->planes[plane];
    return (uint8_t *)at->data + at->offset + (size_t)y * at->stride;
}

#endif
