/* A grey picture at several scales, prepared for tracking. */
#ifndef WEFT_MOTION_PYRAMID_H
#define WEFT_MOTION_PYRAMID_H

#include <stdint.h>
#include <weft/image.h>

#include "motion/grid.h"

enum { PYRAMID_LEVELS = 4, PYRAMID_MARGIN = 32 };

/* Pixel (x, y) is `pixels[y * stride + x]`. */
typedef struct Level {
    uint8_t *pixels;
    int width, height, stride;
} Level;

typedef struct GrayPyramid {
    /* The first is the picture, lightly blurred against noise and aliasing, and each is half the
     * size of the one before. Rows go on for PYRAMID_MARGIN pixels at both ends. */
    Level levels[PYRAMID_LEVELS];
    /* From level 1 on, each level less its local mean, which exposure hardly affects. */
    Level details[PYRAMID_LEVELS];
    uint8_t *memory;
    uint16_t *sums;
} GrayPyramid;

/* Returns false if there is no memory. The pyramid must be freed even then. */
bool gray_pyramid_alloc(GrayPyramid *pyramid, const Grid *grid);
void gray_pyramid_free(GrayPyramid *pyramid);

void gray_pyramid_build(GrayPyramid *pyramid, const Grid *grid, const WeftImage *picture);

/* Makes a row of `width` pixels from the means of squares of four. */
void gray_halve_row(const uint8_t *upper, const uint8_t *lower, int width, uint8_t *restrict half);

static inline uint8_t *level_row(const Level *level, int y) {
    return level->pixels + (ptrdiff_t)y * level->stride;
}

#endif
