/* Choosing a pixel format that loses nothing of several pictures. */
#ifndef WEFT_BASE_RICHEST_H
#define WEFT_BASE_RICHEST_H

#include <weft/image.h>

/* Returns an RGB format for a Bayer mosaic, and any other format unchanged. */
WeftFormat format_developed(WeftFormat format);

/* Returns the grey, RGB or planar YUV format of this depth. `halvings` counts the axes along which
 * chroma is subsampled. */
WeftFormat format_plain(WeftModel model, int depth, int halvings);

/* Returns whether blue comes before red, or V before U. */
bool format_is_swapped(WeftFormat format);

/* Returns a format that has the most depth, colour and alpha of any of the pictures, with mosaics
 * counting as RGB. It is that of the first picture that has all this, or else a plain one. */
WeftFormat format_richest(const WeftImage *inputs, int count);

#endif
