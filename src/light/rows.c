#include "light/rows.h"

#include "base/image.h"
#include "base/richest.h"
#include "base/util.h"
#include "kernels/common.h"

enum { BAND_ROWS = 16 };

INLINE float read_sample(const uint8_t *samples, size_t index, int bytes, const float *table) {
    if (bytes == 2)
        return (float)((const uint16_t *)samples)[index] * (1.0f / UINT16_MAX);
    return table ? table[samples[index]] : (float)samples[index] * (1.0f / UINT8_MAX);
}

/* With constant layouts, the loops become vector code. `table` serves samples of 8 bits. */
INLINE void read_pixels(RowSpan *span, const WeftImage *image, int components, int bytes,
                        const float *table) {
    const uint8_t *from = image_row(image, 0, span->y) + (size_t)span->x * components * bytes;
    const bool is_swapped = format_is_swapped(image->format);
    float *restrict first = span->colors[is_swapped ? 2 : 0], *restrict green = span->colors[1];
    float *restrict last = span->colors[is_swapped ? 0 : 2], *restrict alpha = span->alpha;
    const int next = components > 1;
    for (size_t x = 0, count = span->count; x < count; x++) {
        first[x] = read_sample(from, x * components, bytes, table);
        green[x] = read_sample(from, x * components + next, bytes, table);
        last[x] = read_sample(from, x * components + next + next, bytes, table);
    }
    for (size_t x = 0, count = span->count; x < count; x++)
        alpha[x] = components == 4 ? read_sample(from, x * components + 3, bytes, NULL) : 1;
}

void span_read(RowSpan *span, const WeftImage *image) {
    const WeftFormatInfo *info = weft_format_info(image->format);
    if (image->format == WEFT_FORMAT_RGB48)
        read_pixels(span, image, 3, 2, NULL);
    else if (info->sample_bytes == 2)
        read_pixels(span, image, info->component_count, 2, NULL);
    else
        read_pixels(span, image, info->component_count, 1, NULL);
}

void span_look_up(RowSpan *span, const WeftImage *image, const float table[256]) {
    read_pixels(span, image, weft_format_info(image->format)->component_count, 1, table);
}

INLINE void write_pixels(const RowSpan *span, const WeftImage *image, int components, int bytes) {
    uint8_t *to = image_row(image, 0, span->y) + (size_t)span->x * components * bytes;
    const float most = bytes == 1 ? UINT8_MAX : UINT16_MAX;
    const size_t count = span->count;
    int32_t samples[4][SPAN_PIXELS];
    for (int index = 0; index < components; index++) {
        const float *values = index < 3 ? span->colors[index] : span->alpha;
        for (size_t x = 0; x < count; x++)
            samples[index][x] = (int32_t)(CLAMP(values[x], 0.0f, 1.0f) * most + 0.5f);
    }
    for (size_t x = 0; x < count; x++)
        for (int index = 0; index < components; index++)
            if (bytes == 1)
                to[x * components + index] = (uint8_t)samples[index][x];
            else
                ((uint16_t *)to)[x * components + index] = (uint16_t)samples[index][x];
}

void span_write(const RowSpan *span, const WeftImage *image) {
    const WeftFormatInfo *info = weft_format_info(image->format);
    if (image->format == WEFT_FORMAT_RGB24)
        write_pixels(span, image, 3, 1);
    else if (image->format == WEFT_FORMAT_RGB48)
        write_pixels(span, image, 3, 2);
    else
        write_pixels(span, image, info->component_count, info->sample_bytes);
}

typedef struct Bands {
    const WeftImage *image;
    SpanJob *run;
    void *context;
} Bands;

static void run_band(void *context, int band, int worker) {
    const Bands *bands = context;
    const int width = bands->image->width, end = MIN((band + 1) * BAND_ROWS, bands->image->height);
    RowSpan span;
    for (span.y = band * BAND_ROWS; span.y < end; span.y++)
        for (span.x = 0; span.x < width; span.x += SPAN_PIXELS) {
            span.count = MIN(SPAN_PIXELS, width - span.x);
            bands->run(bands->context, &span, worker);
        }
}

void spans_run(Pool *pool, const WeftImage *image, SpanJob *run, void *context) {
    pool_run(pool, DIVIDE_UP(image->height, BAND_ROWS), run_band, &(Bands){image, run, context});
}
