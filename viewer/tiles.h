/* Draws a picture of any size and format with OpenGL. Only the tiles in sight become textures, and
 * in no more detail than the window shows, so the work follows the window's size. */
#ifndef WEFT_VIEWER_TILES_H
#define WEFT_VIEWER_TILES_H

#include "viewport.h"

/* Start from zeros. It serves pictures of one size. */
typedef struct Tiles {
    struct Tile *list;
    int count;
    int factor; /* how many times smaller than the picture the textures are */
    uint8_t *shrunk, *converted;
} Tiles;

/* The picture is stretched to the size of the viewport's picture. `version` must change whenever
 * its pixels do. `device` is a CPU device that only the caller uses. */
WeftStatus tiles_draw(Tiles *tiles, WeftDevice *device, const WeftImage *picture, uint64_t version,
                      const Viewport *viewport, WeftError *error);

void tiles_release(Tiles *tiles);

#endif
