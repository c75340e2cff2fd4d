#include "light/histogram.h"

#include "base/error.h"
#include "base/exact_math.h"
#include "light/radiance.h"
#include "light/rows.h"

enum { KEY_QUANTILES = 16 };

typedef struct Counting {
    const WeftImage *image;
    int step;
    Histogram *parts; /* one for each worker */
} Counting;

static void count_span(void *context, RowSpan *span, int worker) {
    const Counting *counting = context;
    Histogram *part = &counting->parts[worker];
    if (span->y % counting->step)
        return;
    span_read(span, counting->image);
    for (int x = 0; x < span->count; x++) {
        const float most = MAX(span->colors[0][x], MAX(span->colors[1][x], span->colors[2][x]));
        const int code = span->alpha[x] > 0 ? (int)(most * RADIANCE_MOST + 0.5f) : 0;
        part->counts[code >> HISTOGRAM_SHIFT]++;
        part->peak = MAX(part->peak, code);
    }
}

WeftStatus histogram_add(Histogram *histogram, Pool *pool, const WeftImage *radiance, int step,
                         WeftError *error) {
    Histogram *parts = calloc(pool_threads(pool), sizeof *parts);
    if (!parts)
        return FAIL_MEMORY(error);
    spans_run(pool, radiance, count_span, &(Counting){radiance, step, parts});
    for (const Histogram *part = parts; part < parts + pool_threads(pool); part++) {
        for (int bin = 1; bin < HISTOGRAM_BINS; bin++)
            histogram->counts[bin] += part->counts[bin];
        histogram->peak = MAX(histogram->peak, part->peak);
    }
    free(parts);
    return WEFT_OK;
}

double histogram_quantile(const Histogram *histogram, double share) {
    uint64_t total = 0;
    for (int bin = 0; bin < HISTOGRAM_BINS; bin++)
        total += histogram->counts[bin];
    int bin = 0;
    for (uint64_t below = 0; (double)below < share * (double)total; bin++)
        below += histogram->counts[bin];
    return light_of_code((float)MAX(MIN(bin << HISTOGRAM_SHIFT, histogram->peak), 1));
}

double histogram_key(const Histogram *histogram) {
    double sum = 0;
    for (int index = 0; index < KEY_QUANTILES; index++)
        sum += exact_log(histogram_quantile(histogram, 0.1 + 0.85 * index / (KEY_QUANTILES - 1)));
    return exact_exp(sum / KEY_QUANTILES);
}
