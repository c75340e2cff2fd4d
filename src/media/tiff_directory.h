/* Reads TIFF's directories of tags. EXIF and most camera raw files are made of them too. */
#ifndef WEFT_MEDIA_TIFF_DIRECTORY_H
#define WEFT_MEDIA_TIFF_DIRECTORY_H

#include "media/chunks.h"

enum { TYPE_BYTE = 1, TYPE_ASCII = 2, TYPE_SHORT = 3, TYPE_LONG = 4, TYPE_RATIONAL = 5 };

/* A directory that is missing or cut off has no entries. */
typedef struct TiffDirectory {
    Blob file; /* Offsets count from the start of this, where the TIFF header is. */
    bool is_big_endian;
    size_t word; /* The bytes in an offset: 4, or 8 in a BigTIFF. */
    Blob entries;
    int count;
} TiffDirectory;

/* An entry that is missing, or whose value lies outside the file, has a count of 0. */
typedef struct TiffEntry {
    int tag, type;
    size_t count;
    Blob whole, value;
    bool is_big_endian;
} TiffEntry;

TiffDirectory tiff_first_directory(Blob file);
TiffDirectory tiff_next_directory(const TiffDirectory *directory);

/* Returns the directory at this offset in the file of another. */
TiffDirectory tiff_directory_at(const TiffDirectory *other, uint64_t at);

/* Returns a directory that a tag points to. */
TiffDirectory tiff_child(const TiffDirectory *directory, int tag, size_t index);

TiffEntry tiff_entry(const TiffDirectory *directory, int index);
TiffEntry tiff_find(const TiffDirectory *directory, int tag);

/* Returns the bytes in one number of this type. A ratio is two such numbers. */
size_t tiff_number_bytes(int type);

/* Returns one of an entry's unsigned numbers or ratios, or 0 if there is no such value. */
double tiff_value(TiffEntry entry, size_t index);

/* Returns one of an entry's signed ratios, or NAN if there is no such value. */
double tiff_signed_ratio(TiffEntry entry, size_t index);

static inline double tiff_number(const TiffDirectory *directory, int tag) {
    return tiff_value(tiff_find(directory, tag), 0);
}

#endif
