/* Choosing a pixel format that loses nothing of several pictures. */
#ifndef WEFT_BASE_RICHEST_H
#define WEFT_BASE_RICHEST_H

#include <weft/image.h>

/* RGB for a mosaic, and any other format itself. */
WeftFormat format_developed(WeftFormat format);

/* The grey, RGB or planar YUV format of this depth. `halvings` counts the axes along which chroma
 * is halved. */
WeftFormat format_plain(WeftModel model, int depth, int halvings);

/* The pictures' own format if they share one, with mosaics counting as RGB. Otherwise a plain one
 * that has the most depth, colour and alpha of any. */
WeftFormat format_richest(const WeftImage *inputs, int count);

#endif
