/* Choosing a pixel format that loses nothing of several pictures. */
#ifndef WEFT_BASE_RICHEST_H
#define WEFT_BASE_RICHEST_H

#include <weft/image.h>

/* Returns an RGB format for a Bayer mosaic, and any other format unchanged. */
WeftFormat format_developed(WeftFormat format);

/* Returns the grey, RGB or planar YUV format of this depth. `halvings` counts the axes along which
 * chroma is subsampled. */
WeftFormat format_plain(WeftModel model, int depth, int halvings);

/* Returns the pictures' own format if they share one, with mosaics counting as RGB. Otherwise it
 * returns a grey, RGB or planar YUV format that has the most depth, colour and alpha of any of
 * them. */
WeftFormat format_richest(const WeftImage *inputs, int count);

#endif
