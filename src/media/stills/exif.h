/* EXIF is stored as TIFF directories. A block that is carried on is changed only in place, so its
 * text and its maker notes, whose offsets cannot be known, stay as they are. */
#ifndef WEFT_MEDIA_STILLS_EXIF_H
#define WEFT_MEDIA_STILLS_EXIF_H

#include "media/stills/tags.h"
#include "media/tiff_directory.h"

#include <tiff.h>

enum { EXIFTAG_INTEROPERABILITY = 0xa005, EXIF_SRGB = 1, EXIF_UNCALIBRATED = 0xffff };

typedef struct Exif {
    TiffDirectory main, photo, gps;
} Exif;

/* `block` starts with a TIFF header. It may be a whole TIFF or camera raw file. */
Exif exif_open(Blob block);

/* Fills in the focal length, the sensor's width and the exposure value. `width` and `height` are
 * as stored. */
void exif_describe(const Exif *exif, int width, int height, WeftMediaInfo *info);

/* Tells whether the picture is Adobe RGB by the rule of cameras, which embed no profile. */
bool exif_says_adobe_rgb(const Exif *exif);

WeftStatus exif_list(const Exif *exif, Metadata *metadata, WeftError *error);

/* Adds the date of the last change, for a file that gives no other. */
WeftStatus exif_list_last_change(const Exif *exif, Metadata *metadata, WeftError *error);

/* These make a new block, which is empty if there is nothing to say. A copy leaves out the layout
 * of the pixels and the maker notes, and fits a JPEG. `date` may be NULL. */
Blob exif_copy(const Exif *exif, Arena *arena);
Blob exif_from_list(const Metadata *metadata, const Date *date, Arena *arena);

/* Returns a copy of a camera raw file's EXIF with the tags that the standard requires of a photo,
 * for exif_update to fill in. */
Blob exif_of_developed(const Exif *exif, bool is_jpeg, Arena *arena);

/* Returns a block that describes an upright picture of this size and has no thumbnail. It gets the
 * colour space unless that is 0. */
Blob exif_update(Blob block, int width, int height, int color_space, Arena *arena);

#endif
