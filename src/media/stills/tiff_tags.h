/* A TIFF's main directory is written last, after its pixels. */
#ifndef WEFT_MEDIA_STILLS_TIFF_TAGS_H
#define WEFT_MEDIA_STILLS_TIFF_TAGS_H

#include "base/util.h"
#include "media/stills/tags.h"

/* This is room for the header of a BigTIFF, so that the kind of file is chosen at the end. */
enum { TIFF_HEADER_BYTES = 16 };

typedef struct TiffLayout {
    int width, height, channels, bits, strip_rows;
    int sample_format, photometric, compression, predictor; /* These are TIFF's codes, or 0. */
    uint64_t *starts; /* These are each strip's offset, and then the end of the last one. */
} TiffLayout;

static inline int tiff_strip_count(const TiffLayout *layout) {
    return DIVIDE_UP(layout->height, layout->strip_rows);
}

/* Completes a file whose strips are written. It becomes a BigTIFF if it passes 4 GiB, or if its
 * pixels do once they are unpacked. */
WeftStatus tiff_write_tags(OutputFile *file, const TiffLayout *layout, const TagSet *tags,
                           const WeftPlacement *placement, WeftError *error);

/* Gives a TIFF from libvips a new main directory, which adds the tags and a layer's position. */
WeftStatus tiff_extend_tags(OutputFile *file, const TagSet *tags, const WeftPlacement *placement,
                            WeftError *error);

#endif
