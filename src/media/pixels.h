/* These functions copy and rotate pixels in host memory, without changing their values. */
#ifndef WEFT_MEDIA_PIXELS_H
#define WEFT_MEDIA_PIXELS_H

#include "base/image.h"

/* Returns the image's format, size and colour, without its planes. */
WeftImage picture_of(const WeftImage *image);

bool pictures_match(const WeftImage *a, const WeftImage *b);

/* Tells whether the two differ in their format, or in how they code colour. */
bool picture_needs_conversion(const WeftImage *from, const WeftImage *to);

/* Returns the grey, RGB or RGBA format for 1, 3 or 4 channels. */
WeftFormat format_of_channels(int channels, bool deep);

/* Describes some rows of an image. With subsampled chroma, `top` must be a row that has its own. */
WeftImage pixels_rows(const WeftImage *image, int top, int count);

/* Copies an image. The target may have one more column or row, which then repeats the last. */
void pixels_copy(const WeftImage *source, const WeftImage *target);

/* Changes the byte order of 16-bit samples. */
void pixels_swap_bytes(uint8_t *samples, size_t bytes);

/* Describes a picture after an EXIF orientation has been applied to it. Its format must not have
 * packed chroma. For orientations 5 to 8, its chroma must be subsampled equally in both
 * directions. */
WeftImage picture_oriented(const WeftImage *picture, int orientation);
void pixels_orient(const WeftImage *source, const WeftImage *target, int orientation);

#endif
