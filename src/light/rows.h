/* Reading and writing grey and RGB pictures on the host as floats, a span of a row at a time. */
#ifndef WEFT_LIGHT_ROWS_H
#define WEFT_LIGHT_ROWS_H

#include "base/cpu_level.h"
#include "base/pool.h"

#include <weft/image.h>

enum { SPAN_PIXELS = 256 };

/* Samples are from 0 to 1, whatever the depth. Grey counts as three equal colours. */
typedef struct RowSpan {
    int x, y, count;
    float colors[3][SPAN_PIXELS], alpha[SPAN_PIXELS];
} RowSpan;

/* These take the span's place from its x, y and count. Writing rounds and limits the samples,
 * and needs red to come first. */
void span_read(RowSpan *span, const WeftImage *image);
void span_write(const RowSpan *span, const WeftImage *image);

/* Reads a picture of 8 bits, and takes its colours through a table. */
void span_look_up(RowSpan *span, const WeftImage *image, const float table[256])
    __attribute__((nonnull));

typedef void SpanJob(void *context, RowSpan *span, int worker);

/* Calls `run` once for each span of a picture of this size, with only the span's place set. */
void spans_run(Pool *pool, const WeftImage *image, SpanJob *run, void *context);

#endif
