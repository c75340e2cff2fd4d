#include "light/merge.h"

#include "base/error.h"
#include "light/highlight_fill.h"

#include <math.h>

/* Under this share of a shot's range, read noise exceeds photon noise. */
#define READ_NOISE 0.003f
/* The darkest shot keeps this share of its weight where it is clipped, having no better. */
#define LAST_RESORT 0.02f
/* From this value on, the reference's colours may be replaced by a guess. */
#define GUESS_BEGINS 0.93f
/* Light within the first factor of the reference's fits it, and light beyond the second does not.
 */
#define FIT 1.2f
#define MISFIT 1.6f
/* A pixel's weight is halved if it misses by this share of the range plus this share of its value.
 */
#define PIXEL_NOISE 0.015f
#define PIXEL_SPREAD 0.02f
#define TINY 1e-7f

typedef struct Merging {
    const Bracket *bracket;
    Cells cells;
    const float *trust, *fill;
    float gain;
    const WeftImage *target;
} Merging;

typedef struct Sums {
    float light[3][SPAN_PIXELS], weight[SPAN_PIXELS];
    /* The reference's light, that of its brightest colour, and how clipped each colour is. */
    float seen[3][SPAN_PIXELS], expected[SPAN_PIXELS], clipped[3][SPAN_PIXELS];
    float sure[SPAN_PIXELS];        /* 0 where it is masked or clipped, and otherwise 1 */
    float least_trust[SPAN_PIXELS]; /* Where it is masked, even a ghost is better. */
    bool has_guess;
    /* The same light with a guess for clipped colours. It is needed where no darker shot counts. */
    float guess[3][SPAN_PIXELS], need[SPAN_PIXELS];
} Sums;

static float ramp(float value, float begin, float end) {
    return CLAMP((value - begin) * (1 / (end - begin)), 0.0f, 1.0f);
}

/* The weight is the inverse of the light's variance. It fades before any colour clips. Resampling
 * hides small clipped spots, so a brighter shot also fades where the reference says that it clips.
 */
static void find_weights(const Shot *shot, const RowSpan *span, const float *expected, float floor,
                         float *restrict weights) {
    const float to_share = 1 / (3 * shot_ceiling(shot));
    const float scale = shot->exposure * shot->exposure * READ_NOISE;
    const float clipped = shot_light(shot, CLIP_ENDS), sound = shot_light(shot, CLIP_BEGINS);
    const float(*light)[SPAN_PIXELS] = span->colors;
    for (int x = 0; x < span->count; x++) {
        const float most = MAX(MAX(light[0][x], light[1][x]), MAX(light[2][x], expected[x]));
        const float share = (light[0][x] + light[1][x] + light[2][x]) * to_share;
        const float fade = ramp(most, clipped, sound);
        weights[x] = span->alpha[x] * MAX(fade * fade, floor) * scale / (share + READ_NOISE);
    }
}

/* Ghosts are found by cells. This lowers the weight of single pixels that the reference
 * contradicts, as at sharp edges of a resampled shot. Light is compared by its square root. */
static void doubt_outliers(const Shot *shot, const Shot *reference, const RowSpan *span,
                           const Sums *sums, float *restrict weights) {
    const float noise = PIXEL_NOISE * sqrtf(MAX(shot_ceiling(shot), shot_ceiling(reference)));
    const float(*light)[SPAN_PIXELS] = span->colors;
    for (int x = 0; x < span->count; x++) {
        const float own = sqrtf(MAX(light[0][x], MAX(light[1][x], light[2][x])));
        const float expected = sqrtf(sums->expected[x]), spread = noise + PIXEL_SPREAD * expected;
        const float miss = sums->sure[x] * (own - expected);
        weights[x] *= spread * spread / (spread * spread + miss * miss);
    }
}

/* Takes the reference's clipped colours from other light, in pixels where that light could be what
 * the reference saw: it is as bright in those colours, and alike in the others. */
static void improve_guess(Sums *sums, float (*light)[SPAN_PIXELS], const float *alpha, int count) {
    float fits[SPAN_PIXELS];
    memcpy(fits, alpha, count * sizeof *fits);
    for (int color = 0; color < 3; color++)
        for (int x = 0; x < count; x++) {
            const float ratio = (light[color][x] + TINY) / (sums->seen[color][x] + TINY);
            const float error = MAX(1 / (ratio * ratio), ratio * (1 - sums->clipped[color][x]));
            fits[x] = MIN(fits[x], ramp(error, MISFIT, FIT));
        }
    for (int color = 0; color < 3; color++)
        for (int x = 0; x < count; x++)
            sums->guess[color][x] +=
                fits[x] * sums->clipped[color][x] *
                (MAX(light[color][x], sums->seen[color][x]) - sums->guess[color][x]);
}

static void read_trust(const Merging *merging, int index, const RowSpan *span, float *trust) {
    cells_sample(&merging->cells, merging->trust + index * cells_count(&merging->cells), span,
                 trust);
}

/* Returns whether the next darker shot counts in all of a span, which then needs no guess. */
static bool is_covered(const Merging *merging, const RowSpan *span) {
    float trust[SPAN_PIXELS];
    int doubts = 0;
    read_trust(merging, MAX(merging->bracket->reference - 1, 0), span, trust);
    for (int x = 0; x < span->count; x++)
        doubts |= trust[x] < 1;
    return !doubts;
}

static void start_guess(const Merging *merging, const RowSpan *span, Sums *sums) {
    const Shot *shot = &merging->bracket->shots[merging->bracket->reference];
    const float begin = shot_light(shot, GUESS_BEGINS), end = shot_light(shot, CLIP_ENDS);
    const float(*light)[SPAN_PIXELS] = span->colors;
    memcpy(sums->seen, light, sizeof sums->seen);
    memcpy(sums->guess, light, sizeof sums->guess);
    memcpy(sums->need, span->alpha, sizeof sums->need);
    int clipped = 0;
    for (int x = 0; x < span->count; x++) {
        sums->expected[x] = span->alpha[x] * MAX(light[0][x], MAX(light[1][x], light[2][x]));
        sums->sure[x] = span->alpha[x] * ramp(sums->expected[x], end, begin);
        sums->least_trust[x] = LAST_RESORT * (1 - span->alpha[x]);
        clipped |= sums->expected[x] > begin;
    }
    sums->has_guess = clipped && !is_covered(merging, span);
    if (!sums->has_guess)
        return;
    float fill[3][SPAN_PIXELS];
    for (int color = 0; color < 3; color++) {
        cells_sample(&merging->cells, merging->fill + color * cells_count(&merging->cells), span,
                     fill[color]);
        for (int x = 0; x < span->count; x++)
            sums->clipped[color][x] = ramp(light[color][x], begin, end);
    }
    improve_guess(sums, fill, span->alpha, span->count);
}

static void add_shot(const Merging *merging, int index, RowSpan *span, Sums *restrict sums) {
    const Bracket *bracket = merging->bracket;
    const Shot *shot = &bracket->shots[index];
    float weights[SPAN_PIXELS], trust[SPAN_PIXELS];
    shot_read_light(shot, span);
    read_trust(merging, index, span, trust);
    if (index == bracket->reference)
        start_guess(merging, span, sums);
    if (index < bracket->reference && sums->has_guess)
        improve_guess(sums, span->colors, span->alpha, span->count);
    for (int x = 0; index < bracket->reference && x < span->count; x++)
        sums->need[x] = MIN(sums->need[x], 1 - trust[x] * span->alpha[x]);
    /* If every shot that counts is clipped, the darkest of them prevails. */
    const float dimmest = bracket->shots[0].exposure / shot->exposure, square = dimmest * dimmest;
    find_weights(shot, span, sums->expected,
                 index ? LAST_RESORT * 1e-3f * square * square : LAST_RESORT, weights);
    if (index != bracket->reference)
        doubt_outliers(shot, &bracket->shots[bracket->reference], span, sums, weights);
    for (int x = 0; x < span->count; x++) {
        const float weight = weights[x] * MAX(trust[x], sums->least_trust[x]);
        sums->weight[x] += weight;
        for (int color = 0; color < 3; color++)
            sums->light[color][x] += weight * span->colors[color][x];
    }
}

static void merge_span(void *context, RowSpan *span, int worker) {
    (void)worker;
    const Merging *merging = context;
    const Bracket *bracket = merging->bracket;
    Sums sums;
    memset(sums.light, 0, sizeof sums.light);
    memset(sums.weight, 0, sizeof sums.weight);
    for (int index = bracket->reference; index >= 0; index--)
        add_shot(merging, index, span, &sums);
    for (int index = bracket->reference + 1; index < bracket->count; index++)
        add_shot(merging, index, span, &sums);
    /* The guess weighs as much as the darker shot that it stands in for. */
    const float darker = bracket->shots[MAX(bracket->reference - 1, 0)].exposure;
    const float stand_in = darker * darker * READ_NOISE;
    for (int color = 0; color < 3; color++)
        for (int x = 0; x < span->count; x++) {
            const float weight = (sums.need[x] + TINY) * stand_in;
            const float light =
                (sums.light[color][x] + weight * sums.guess[color][x]) / (sums.weight[x] + weight);
            span->colors[color][x] = code_of_light(light * merging->gain) * (1.0f / RADIANCE_MOST);
        }
    span_write(span, merging->target);
}

WeftStatus bracket_merge(Pool *pool, const Bracket *bracket, double gain, const WeftImage *target,
                         WeftError *error) {
    const Cells cells = cells_of(target);
    float *trust = malloc((bracket->count + 3) * cells_count(&cells) * sizeof *trust);
    if (!trust)
        return FAIL_MEMORY(error);
    float *fill = trust + bracket->count * cells_count(&cells);
    WeftStatus status = ghosts_find(pool, bracket, &cells, trust, error);
    if (!status)
        status = highlight_fill(pool, bracket, &cells, trust, fill, error);
    if (!status)
        spans_run(pool, target, merge_span,
                  &(Merging){bracket, cells, trust, fill, (float)gain, target});
    free(trust);
    return status;
}
