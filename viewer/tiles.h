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

/* The picture is stretched over the viewport's. Its `version` changes with its pixels. `device` is
 * the caller's own, and works on the host. */
WeftStatus tiles_draw(Tiles *tiles, WeftDevice *device, const WeftImage *picture, uint64_t version,
                      const Viewport *viewport, WeftError *error);

void tiles_release(Tiles *tiles);

#endif
