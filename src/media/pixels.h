/* Moving pixels about in host memory, with no change of value. */
#ifndef WEFT_MEDIA_PIXELS_H
#define WEFT_MEDIA_PIXELS_H

#include "base/image.h"

/* The format, size and colour alone. */
WeftImage picture_of(const WeftImage *image);

bool pictures_match(const WeftImage *a, const WeftImage *b);

/* Tells whether the two differ in their format, or in how they code colour. */
bool picture_needs_conversion(const WeftImage *from, const WeftImage *to);

/* Grey, RGB or RGBA, for 1, 3 or 4 channels. */
WeftFormat format_of_channels(int channels, bool deep);

/* The target may be larger by a column or a row, which then repeats the last. */
void pixels_copy(const WeftImage *source, const WeftImage *target);

/* What a picture is after an EXIF orientation is applied. Its format has no packed chroma, and from
 * 5 on, chroma that is halved both ways or not at all. */
WeftImage picture_oriented(const WeftImage *picture, int orientation);
void pixels_orient(const WeftImage *source, const WeftImage *target, int orientation);

#endif
