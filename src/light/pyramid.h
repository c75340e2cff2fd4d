/* Pyramids of two shots' green, made to look equally exposed, so that they can be aligned. */
#ifndef WEFT_LIGHT_PYRAMID_H
#define WEFT_LIGHT_PYRAMID_H

#include "light/shot.h"

enum { PYRAMID_MOST_LEVELS = 16 };

/* Level n has pixels of 2^n a side. */
typedef struct PyramidLevel {
    uint8_t *pixels;
    int width, height;
} PyramidLevel;

typedef struct Pyramid {
    PyramidLevel levels[PYRAMID_MOST_LEVELS];
    int count;
} Pyramid;

/* Both get the same number of levels. Release them after a failure too. */
WeftStatus pyramids_of_pair(const Shot *const shots[2], Pyramid pyramids[2], WeftError *error);
void pyramid_release(Pyramid *pyramid);

/* Interpolates a level at a position in the shot. Returns false if that is too near the edge. */
static inline bool pyramid_sample(const Pyramid *pyramid, int level, double x, double y,
                                  float *value) {
    const PyramidLevel *at = &pyramid->levels[level];
    const double scale = 1.0 / (1 << level);
    x = (x + 0.5) * scale - 0.5;
    y = (y + 0.5) * scale - 0.5;
    if (!(x >= 0 && y >= 0 && x < at->width - 1 && y < at->height - 1))
        return false;
    const uint8_t *above = at->pixels + (size_t)y * at->width + (int)x, *below = above + at->width;
    const float across = (float)(x - (int)x), down = (float)(y - (int)y);
    const float top = (float)above[0] + (float)(above[1] - above[0]) * across;
    *value = top + ((float)below[0] + (float)(below[1] - below[0]) * across - top) * down;
    return true;
}

#endif
