/* EXIF is a TIFF's directories, and so are the tags of most camera raw files. This copies them from
 * one such place to another, which libvips does not. */
#ifndef WEFT_MEDIA_STILLS_EXIF_COPY_H
#define WEFT_MEDIA_STILLS_EXIF_COPY_H

#include "media/source.h"

enum { EXIF_MAX_BYTES = 60000, EXIF_MAX_MAIN_TAGS = 8 };

/* A tag of the main directory: a text, or else the offset of another directory. */
typedef struct ExifTag {
    uint32_t tag, offset;
    const char *text;
} ExifTag;

/* Little-endian directories with their values, the main one first. */
typedef struct ExifCopy {
    uint8_t data[EXIF_MAX_BYTES];
    uint32_t bytes, base;
    ExifTag tags[EXIF_MAX_MAIN_TAGS];
    int tag_count;
} ExifCopy;

/* For a copy that is to lie `base` bytes after a TIFF header. It leaves out what describes the
 * pixels' layout, and the maker's notes, which cannot be moved. To be freed; NULL if there is none.
 */
ExifCopy *exif_copy(const Source *source, uint32_t base);

#endif
