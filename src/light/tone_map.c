#include "light/tone_map.h"

#include "base/error.h"
#include "base/exact_math.h"
#include "light/local_contrast.h"
#include "light/radiance.h"

#include <math.h>

/* The tables reach from black to white, evenly in codes of radiance. */
enum { TABLE_STEPS = 4096 };

/* The share of its saturation that a colour keeps in the shoulder. */
#define KEPT_SATURATION 0.6f
/* Over this last part of the coded range, colours fade to what a camera would show. */
#define FADE 0.12f

typedef struct Mapping {
    const WeftImage *source, *target;
    LocalContrast local;
    float scale; /* from a sample to its place in the tables */
    float plain[TABLE_STEPS + 2], curved[TABLE_STEPS + 2];
} Mapping;

/* Interpolates a table at each place. */
static void look_up(const float *restrict table, const float *restrict places, int count,
                    float *restrict values) {
    for (int x = 0; x < count; x++) {
        const int step = (int)places[x];
        values[x] = table[step] + (table[step + 1] - table[step]) * (places[x] - (float)step);
    }
}

/* The curve sets the brightest and the darkest colour. The third keeps its place between them, and
 * with that the pixel keeps its hue. */
static void map_colors(const Mapping *mapping, RowSpan *span) {
    float(*places)[SPAN_PIXELS] = span->colors;
    float plain[3][SPAN_PIXELS], ends[2][SPAN_PIXELS], curved[2][SPAN_PIXELS];
    const int count = span->count;
    for (int x = 0; x < count; x++) {
        ends[0][x] = MIN(places[0][x], MIN(places[1][x], places[2][x]));
        ends[1][x] = MAX(places[0][x], MAX(places[1][x], places[2][x]));
    }
    for (int color = 0; color < 3; color++)
        look_up(mapping->plain, places[color], count, plain[color]);
    for (int end = 0; end < 2; end++)
        look_up(mapping->curved, ends[end], count, curved[end]);
    for (int x = 0; x < count; x++) {
        const float most = MAX(plain[0][x], MAX(plain[1][x], plain[2][x]));
        const float least = MIN(plain[0][x], MIN(plain[1][x], plain[2][x]));
        const float faded = curved[0][x], high = curved[1][x];
        const float kept = KEPT_SATURATION * MIN((1 - high) * (1 / FADE), 1.0f);
        const float low = faded + kept * (high * least / (most + 1e-12f) - faded);
        const float slope = (high - low) / (most - least + 1e-12f);
        for (int color = 0; color < 3; color++)
            span->colors[color][x] = low + (plain[color][x] - least) * slope;
    }
}

WIDE_LOOPS static void map_span(void *context, RowSpan *span, int worker) {
    (void)worker;
    const Mapping *mapping = context;
    const float scale = mapping->scale;
    float gains[SPAN_PIXELS];
    span_read(span, mapping->source);
    local_contrast_gains(&mapping->local, span, gains);
    for (int color = 0; color < 3; color++)
        for (int x = 0; x < span->count; x++)
            span->colors[color][x] =
                MIN(span->colors[color][x] * scale * gains[x], (float)TABLE_STEPS);
    map_colors(mapping, span);
    span_write(span, mapping->target);
}

static void fill_tables(Mapping *mapping, const ToneCurve *curve) {
    const ToneParams *tone = &curve->tone;
    mapping->scale = (float)(exact_pow(tone->gain / tone->white, 1.0 / RADIANCE_POWER) *
                             TABLE_STEPS * RADIANCE_MOST / RADIANCE_ONE);
    for (int step = 1; step < TABLE_STEPS + 2; step++) {
        const double stops =
            curve->white + RADIANCE_POWER * M_LOG2E * exact_log((double)step / TABLE_STEPS);
        mapping->plain[step] = (float)response_value(curve->response, exact_exp2(stops));
        mapping->curved[step] = (float)tone_curve_value(curve, stops);
    }
}

WeftStatus tone_map(Pool *pool, const WeftImage *radiance, const ToneParams *tone,
                    const Response *response, const WeftImage *target, WeftError *error) {
    Mapping *mapping = calloc(1, sizeof *mapping);
    if (!mapping)
        return FAIL_MEMORY(error);
    const ToneCurve curve = tone_curve_of(tone, response);
    mapping->source = radiance;
    mapping->target = target;
    fill_tables(mapping, &curve);
    const WeftStatus status = local_contrast_plan(&mapping->local, pool, radiance, &curve, error);
    if (!status)
        spans_run(pool, radiance, map_span, mapping);
    local_contrast_release(&mapping->local);
    free(mapping);
    return status;
}
