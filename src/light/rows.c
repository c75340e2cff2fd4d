#include "light/rows.h"

#include "base/image.h"
#include "base/util.h"

enum { BAND_ROWS = 16 };

static uint8_t *first_sample(const RowSpan *span, const WeftImage *image, const WeftComponent *at) {
    return image_row(image, at->plane, span->y) + at->offset + (size_t)span->x * at->step;
}

static void read_component(const RowSpan *span, const WeftImage *image, int index, float *values) {
    const WeftFormatInfo *info = weft_format_info(image->format);
    const uint8_t *from = first_sample(span, image, &info->components[index]);
    const int step = info->components[index].step, count = span->count;
    if (info->sample_bytes == 1)
        for (int x = 0; x < count; x++)
            values[x] = (float)from[x * step] * (1.0f / UINT8_MAX);
    else
        for (int x = 0; x < count; x++)
            values[x] = (float)*(const uint16_t *)(from + x * step) * (1.0f / UINT16_MAX);
}

void span_read(RowSpan *span, const WeftImage *image) {
    const int components = weft_format_info(image->format)->component_count;
    for (int color = 0; color < 3; color++)
        read_component(span, image, components == 1 ? 0 : color, span->colors[color]);
    if (components == 4)
        read_component(span, image, 3, span->alpha);
    else
        for (int x = 0; x < span->count; x++)
            span->alpha[x] = 1;
}

static void write_component(const RowSpan *span, const WeftImage *image, int index,
                            const float *values) {
    const WeftFormatInfo *info = weft_format_info(image->format);
    uint8_t *to = first_sample(span, image, &info->components[index]);
    const int step = info->components[index].step, count = span->count;
    const float most = info->sample_bytes == 1 ? UINT8_MAX : UINT16_MAX;
    int32_t samples[SPAN_PIXELS];
    for (int x = 0; x < count; x++)
        samples[x] = (int32_t)(CLAMP(values[x], 0.0f, 1.0f) * most + 0.5f);
    if (info->sample_bytes == 1)
        for (int x = 0; x < count; x++)
            to[x * step] = (uint8_t)samples[x];
    else
        for (int x = 0; x < count; x++)
            *(uint16_t *)(to + x * step) = (uint16_t)samples[x];
}

void span_write(const RowSpan *span, const WeftImage *image) {
    const int components = weft_format_info(image->format)->component_count;
    for (int index = 0; index < components; index++)
        write_component(span, image, index, index < 3 ? span->colors[index] : span->alpha);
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
