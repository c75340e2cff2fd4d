#include "light/radiance.h"

#include "base/exact_math.h"
#include "light/rows.h"

typedef struct Scaling {
    const WeftImage *source, *target;
    const Response *response;
    float gain; /* of the codes */
} Scaling;

WIDE_LOOPS static void scale_span(void *context, RowSpan *span, int worker) {
    (void)worker;
    const Scaling *scaling = context;
    span_read(span, scaling->source);
    for (int color = 0; color < 3; color++) {
        float *values = span->colors[color];
        if (scaling->response) {
            response_linearize(scaling->response, values, span->count);
            for (int x = 0; x < span->count; x++)
                values[x] = code_of_light(values[x]) * (1.0f / RADIANCE_MOST);
        }
        for (int x = 0; x < span->count; x++)
            values[x] *= scaling->gain;
    }
    span_write(span, scaling->target);
}

void radiance_from(Pool *pool, const WeftImage *source, const Response *response, double gain,
                   const WeftImage *target) {
    Scaling scaling = {source, target, response, (float)exact_pow(gain, 1.0 / RADIANCE_POWER)};
    spans_run(pool, source, scale_span, &scaling);
}
