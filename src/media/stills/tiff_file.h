/* A TIFF's pixels are written first, in blocks, which are strips or tiles. Its directories follow.
 */
#ifndef WEFT_MEDIA_STILLS_TIFF_FILE_H
#define WEFT_MEDIA_STILLS_TIFF_FILE_H

#include "base/util.h"
#include "media/floats/float_encode.h"
#include "media/stills/strips.h"
#include "media/stills/tags.h"

/* The first is room for the header of a BigTIFF, so that the kind of file is chosen at the end. A
 * pyramid halves WEFT_MAX_SIDE ten times before it fits a tile. */
enum { TIFF_HEADER_BYTES = 16, TIFF_TILE_SIDE = 256, TIFF_MAX_PAGES = 11 };

typedef struct TiffPage {
    int width, height;
    uint64_t *starts, *lengths; /* There is one of each for each block, row by row. */
} TiffPage;

typedef struct TiffFile {
    OutputFile *output;
    uint64_t end;
    int channels, bits, quality;
    int sample_format, photometric, compression, predictor; /* These are TIFF's codes, or 0. */
    bool is_tiled;
    int block_width, block_height;
    TiffPage pages[TIFF_MAX_PAGES];
    int page_count;
    RowQueue *rows;
    LinearPicture *light; /* This is set if the file stores floats. */
} TiffFile;

static inline size_t tiff_pixel_bytes(const TiffFile *tiff) {
    return (size_t)(tiff->channels * tiff->bits / 8);
}

static inline int tiff_block_count(const TiffFile *tiff, const TiffPage *page) {
    return DIVIDE_UP(page->width, tiff->block_width) * DIVIDE_UP(page->height, tiff->block_height);
}

/* Reads rows of the picture as the file stores them, tightly packed. */
WeftStatus tiff_read_rows(const TiffFile *tiff, int top, int count, uint8_t *pixels,
                          WeftError *error);

/* Packs a block of this many rows. Several threads may do so at once. */
WeftStatus tiff_compress(const TiffFile *tiff, Strip *block, int rows, WeftError *error);

WeftStatus tiff_store(TiffFile *tiff, const TiffPage *page, int index, const Strip *block,
                      WeftError *error);

/* Writes the tiles of all pages. Each page is half as wide and high as the one before it. */
WeftStatus tiff_write_pyramid(const Sink *sink, TiffFile *tiff, WeftError *error);

/* Completes a file whose blocks are written. It becomes a BigTIFF if it passes 4 GiB, or if its
 * picture does once that is unpacked. */
WeftStatus tiff_write_tags(const TiffFile *tiff, const TagSet *tags, const WeftPlacement *placement,
                           WeftError *error);

#endif
