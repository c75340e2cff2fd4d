/* These encoders read a still's rows from a queue, and never hold the whole picture. */
#ifndef WEFT_MEDIA_STILLS_ENCODERS_H
#define WEFT_MEDIA_STILLS_ENCODERS_H

#include "media/stills/tags.h"

typedef struct Encoding {
    const Sink *sink;
    RowQueue *rows;
    TagSet tags;
} Encoding;

/* As in libvips, a JPEG keeps all of its chroma from this quality on. */
enum { FULL_CHROMA_QUALITY = 90 };

WeftStatus jpeg_encode(const Encoding *encoding, OutputFile *file, WeftError *error);
WeftStatus png_encode(const Encoding *encoding, OutputFile *file, WeftError *error);

/* This is a FileEncoder, whose context is an Encoding. */
WeftStatus tiff_encode(void *encoding, OutputFile *file, WeftError *error);

/* Returns the tags that the sink's picture gets in a file of this type. */
TagSet output_tags(const Sink *sink, FileType type, Arena *arena);

#endif
