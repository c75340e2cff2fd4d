/* Compresses a picture's strips or tiles on several threads, and stores them in order. libvips
 * would use one thread for that, and hold 256 rows or more, which is too much of a very wide
 * picture. */
#ifndef WEFT_MEDIA_STILLS_STRIPS_H
#define WEFT_MEDIA_STILLS_STRIPS_H

#include "base/util.h"
#include "media/stills/bytes.h"
#include "media/stills/stills.h"

typedef struct Strip {
    int index;
    uint8_t *pixels;    /* This has room for the codec's `bytes`. */
    GByteArray *packed; /* This is empty at first. */
    uint32_t checksum;
} Strip;

typedef struct StripCodec {
    int count;
    size_t bytes;
    /* Reads a strip's pixels, and packs them. It runs on several threads at once. */
    WeftStatus (*pack)(void *context, Strip *strip, WeftError *error);
    WeftStatus (*store)(void *context, const Strip *strip, WeftError *error);
    void *context;
} StripCodec;

/* Returns how many rows a strip should have. That does not depend on the threads. */
int strip_rows(size_t row_bytes);

/* A failure cancels the queue. */
WeftStatus strips_encode(const Sink *sink, RowQueue *queue, const StripCodec *codec,
                         WeftError *error);

#endif
