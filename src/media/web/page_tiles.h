/* Writes a page's picture as JPEG tiles in data URLs. A page that is opened from disk may not give
 * other files to WebGL, and no device's textures are large enough for every panorama. */
#ifndef WEFT_MEDIA_WEB_PAGE_TILES_H
#define WEFT_MEDIA_WEB_PAGE_TILES_H

#include "media/sink.h"

/* Writes an `img` element for each tile, and holds only one row of tiles at a time. */
WeftStatus page_write_tiles(const Sink *sink, RowQueue *rows, OutputFile *file, WeftError *error);

#endif
