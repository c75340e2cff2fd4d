/* Compares two inputs at a small size, in a way that does not depend on their exposure. */
#ifndef WEFT_CALIB_LIKENESS_H
#define WEFT_CALIB_LIKENESS_H

#include "calib/calibration.h"

enum { THUMBNAIL_SIDE = 48, THUMBNAIL_AREA = THUMBNAIL_SIDE * THUMBNAIL_SIDE };

enum { SKETCH_SIDE = 12, SKETCH_AREA = SKETCH_SIDE * SKETCH_SIDE };

/* Grey levels up to the first, and from the second on, show no detail. */
enum { CLIPPED_BLACK = 3, CLIPPED_WHITE = 250 };

/* A thumbnail is square, whatever the shape of its picture. */
typedef struct Thumbnail {
    const Input *input;
    uint8_t pixels[THUMBNAIL_AREA];
    int below[UINT8_MAX + 2];    /* For each level, the number of pixels that are darker. */
    int16_t sketch[SKETCH_AREA]; /* The mean ranks of blocks of pixels, scaled to one contrast. */
} Thumbnail;

void thumbnail_make(const Picture *picture, Thumbnail *thumbnail);

/* Returns the level that this share of the pixels does not exceed. */
int thumbnail_quantile(const Thumbnail *thumbnail, double share);

double thumbnail_mean(const Thumbnail *thumbnail);

/* Returns whether most of it is white, or nearly black. */
bool thumbnail_is_clipped(const Thumbnail *thumbnail);

/* Returns the stops by which the second got more light, if both show the same scene. */
double likeness_stops(const Thumbnail *first, const Thumbnail *second);

/* Correlates their sketches, which is rough but quick enough for every two of many pictures. */
float likeness_of_sketches(const Thumbnail *first, const Thumbnail *second);

/* Correlates the order of the pixels' brightness, where neither picture is clipped. */
double likeness_of_shading(const Thumbnail *first, const Thumbnail *second);

/* Returns the best correlation of their edges, over shifts of up to a tenth of the picture. `shift`
 * leads from the first to the second, in fractions of the width and the height. */
double likeness_of_edges(const Thumbnail *first, const Thumbnail *second, double shift[2]);

#endif
