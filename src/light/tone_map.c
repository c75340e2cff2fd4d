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

static float look_up(const float *table, float place) {
    const float *at = &table[(int)place];
    return at[0] + (at[1] - at[0]) * (place - (float)(int)place);
}

/* The curve sets the brightest and the darkest colour. The third keeps its place between them, and
 * with that the pixel keeps its hue. */
static void map_pixel(const Mapping *mapping, RowSpan *span, int x, float scale) {
    float places[3], plain[3];
    for (int color = 0; color < 3; color++) {
        places[color] = MIN(span->colors[color][x] * scale, (float)TABLE_STEPS);
        plain[color] = look_up(mapping->plain, places[color]);
    }
    const float most = MAX(plain[0], MAX(plain[1], plain[2]));
    const float least = MIN(plain[0], MIN(plain[1], plain[2]));
    const float high = look_up(mapping->curved, MAX(places[0], MAX(places[1], places[2])));
    const float faded = look_up(mapping->curved, MIN(places[0], MIN(places[1], places[2])));
    const float kept = KEPT_SATURATION * MIN((1 - high) * (1 / FADE), 1.0f);
    const float low = faded + kept * (high * least / (most + 1e-12f) - faded);
    const float slope = (high - low) / (most - least + 1e-12f);
    for (int color = 0; color < 3; color++)
        span->colors[color][x] = low + (plain[color] - least) * slope;
}

static void map_span(void *context, RowSpan *span, int worker) {
    (void)worker;
    const Mapping *mapping = context;
    float gains[SPAN_PIXELS];
    span_read(span, mapping->source);
    local_contrast_gains(&mapping->local, span, gains);
    for (int x = 0; x < span->count; x++)
        map_pixel(mapping, span, x, mapping->scale * gains[x]);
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
