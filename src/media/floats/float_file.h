/* Each type of file of floats implements this interface for float_source.c. */
#ifndef WEFT_MEDIA_FLOATS_FLOAT_FILE_H
#define WEFT_MEDIA_FLOATS_FLOAT_FILE_H

#include "base/h273.h"
#include "media/stills/stills.h"

/* What a file's header says. A field that does not apply is 0. */
typedef struct FloatHeader {
    int width, height;
    int colors;   /* 1 or 3. They come first in a pixel. */
    int samples;  /* The floats from one decoded pixel to the next. */
    int alpha_at; /* The place of alpha among those. */
    bool is_premultiplied;
    int orientation; /* as in EXIF */
    WeftPlacement placement;
    /* The colours are those of CIE XYZ, or of these primaries, or else sRGB's. */
    bool is_xyz;
    Primaries primaries;
} FloatHeader;

/* This turns decoded floats into a picture's 16-bit values. */
typedef struct FloatPacker FloatPacker;

/* Stores `count` pixels of a row, from `x` on. */
void float_pack(FloatPacker *packer, int x, int y, const float *pixels, int count);

typedef struct FloatReader {
    const char *file_type;
    /* The header is all zeros before the call. */
    WeftStatus (*describe)(const char *name, FloatHeader *header, WeftError *error);
    /* It passes every pixel to float_pack. It fails if `header` is no longer the file's. */
    WeftStatus (*decode)(const char *name, const FloatHeader *header, FloatPacker *packer,
                         WeftError *error);
} FloatReader;

extern const FloatReader exr_reader, pfm_reader, rgbe_reader, float_tiff_reader;

static inline bool float_layouts_match(const FloatHeader *a, const FloatHeader *b) {
    return a->width == b->width && a->height == b->height && a->samples == b->samples;
}

#define FAIL_CHANGED(error, name)                                                                  \
    FAIL(error, WEFT_ERROR_DATA, "%s: changed while it was being read", name)
#define FAIL_DAMAGED(error, name) FAIL(error, WEFT_ERROR_DATA, "%s: is damaged or cut off", name)

#endif
