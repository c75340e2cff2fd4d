/* Deep Zoom keeps the tiles of NAME.dzi in the folder NAME_files, with a folder for each level. */
#ifndef WEFT_MEDIA_STILLS_TILE_FOLDER_H
#define WEFT_MEDIA_STILLS_TILE_FOLDER_H

#include <weft/core.h>

/* libvips lists the picture's fields in a file of this name, among the levels. */
#define VIPS_PROPERTIES "vips-properties.xml"

/* Returns the folder's name, for g_free. */
char *tile_folder_of(const char *name);

enum { DEEP_ZOOM_TILE_SIDE = 254 };

/* Tells whether the folder has every tile of a picture, each up to its last bytes. `extension` is
 * "jpg" or "png". */
bool tile_folder_is_complete(const char *folder, int width, int height, const char *extension);

/* Removes a folder with all that it holds. It follows no links. */
void folder_remove(const char *path);

#endif
