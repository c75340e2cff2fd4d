/* Builds little-endian TIFF directories, for a block of EXIF or for a TIFF file. */
#ifndef WEFT_MEDIA_STILLS_TIFF_BUILDER_H
#define WEFT_MEDIA_STILLS_TIFF_BUILDER_H

#include "base/util.h"
#include "media/stills/exif.h"

enum { MAX_FIELDS = 160 };

typedef struct Field {
    int tag, type;
    size_t count;
    Blob value;
} Field;

typedef struct Directory {
    Field fields[MAX_FIELDS];
    int count;
    uint64_t next; /* This is the offset of the next page's directory, or 0. */
} Directory;

typedef struct Builder {
    Directory main, photo, gps;
    Arena *arena;
    size_t copied_bytes;
} Builder;

/* These add a field in the order of tags, unless the directory has that tag already. A ratio is two
 * numbers. Text may be NULL, which adds nothing. */
void field_add(Directory *directory, Field field);
void builder_add_numbers(Builder *builder, Directory *directory, int tag, int type, size_t count,
                         const uint64_t *numbers);
void builder_add_number(Builder *builder, Directory *directory, int tag, int type, uint64_t number);
void builder_add_text(Builder *builder, Directory *directory, int tag, const char *text);
void builder_add_entry(Builder *builder, Directory *directory, TiffEntry entry);
void builder_add_resolution(Builder *builder);

/* Adds all but the layout of the pixels and the maker notes, as far as that fits a JPEG. */
void builder_copy_exif(Builder *builder, const Exif *exif);

/* Appends the directories to `bytes`, which lie at `base` in the file, and returns the offset of
 * the main one. `word` is as in a TiffDirectory. */
uint64_t builder_write(Builder *builder, GByteArray *bytes, uint64_t base, size_t word);

#endif
