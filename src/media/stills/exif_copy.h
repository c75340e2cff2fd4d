/* EXIF is stored as TIFF directories, in JPEGs, TIFFs and most camera raw files alike. This copies
 * those directories from one file to another, which libvips cannot do. */
#ifndef WEFT_MEDIA_STILLS_EXIF_COPY_H
#define WEFT_MEDIA_STILLS_EXIF_COPY_H

#include "media/source.h"

enum { EXIF_MAX_BYTES = 60000, EXIF_MAX_MAIN_TAGS = 8 };

/* A tag of the main directory holds either a text or the offset of another directory. */
typedef struct ExifTag {
    uint32_t tag, offset;
    const char *text;
} ExifTag;

/* A copy holds little-endian directories with their values. The main directory comes first. */
typedef struct ExifCopy {
    uint8_t data[EXIF_MAX_BYTES];
    uint32_t bytes, base;
    ExifTag tags[EXIF_MAX_MAIN_TAGS];
    int tag_count;
} ExifCopy;

/* Copies a source's EXIF, to be stored `base` bytes after a TIFF header. It leaves out the tags of
 * the pixels' layout, and the maker notes, which cannot be moved. The caller frees the result,
 * which is NULL if there is no EXIF. */
ExifCopy *exif_copy(const Source *source, uint32_t base);

#endif
