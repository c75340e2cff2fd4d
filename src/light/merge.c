#include "light/merge.h"

#include "base/error.h"
#include "light/highlight_fill.h"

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
    bool has_clipped;
    /* The same light with a guess for clipped colours. It is needed where no darker shot counts. */
    float guess[3][SPAN_PIXELS], need[SPAN_PIXELS];
} Sums;

static float ramp(float value, float begin, float end) {
    return CLAMP((value - begin) / (end - begin), 0.0f, 1.0f);
}

/* The weight is the inverse of the light's variance. It fades before any colour clips. Resampling
 * hides small clipped spots, so a brighter shot also fades where the reference says that it clips.
 */
static void find_weights(const Shot *shot, const RowSpan *span, float (*light)[SPAN_PIXELS],
                         const float *expected, float floor, float *weights) {
    const float ceiling = shot_ceiling(shot), exposure = shot->exposure;
    float limits[2];
    shot_light(shot, (const float[]){CLIP_ENDS, CLIP_BEGINS}, 2, limits);
    for (int x = 0; x < span->count; x++) {
        const float most = MAX(MAX(light[0][x], light[1][x]), MAX(light[2][x], expected[x]));
        const float share = (light[0][x] + light[1][x] + light[2][x]) / (3 * ceiling);
        const float fade = ramp(most, limits[0], limits[1]);
        weights[x] = span->alpha[x] * MAX(fade * fade, floor) * exposure * exposure * READ_NOISE /
                     (share + READ_NOISE);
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
            const float error = MAX(1 / ratio, ratio * (1 - sums->clipped[color][x]));
            fits[x] = MIN(fits[x], ramp(error, MISFIT, FIT));
        }
    for (int color = 0; color < 3; color++)
        for (int x = 0; x < count; x++)
            sums->guess[color][x] +=
                fits[x] * sums->clipped[color][x] *
                (MAX(light[color][x], sums->seen[color][x]) - sums->guess[color][x]);
}

static void start_guess(const Merging *merging, const RowSpan *span, float (*light)[SPAN_PIXELS],
                        Sums *sums) {
    memcpy(sums->seen, light, sizeof sums->seen);
    memcpy(sums->guess, light, sizeof sums->guess);
    memcpy(sums->need, span->alpha, sizeof sums->need);
    int clipped = 0;
    for (int x = 0; x < span->count; x++) {
        sums->expected[x] = span->alpha[x] * MAX(light[0][x], MAX(light[1][x], light[2][x]));
        clipped |=
            MAX(span->colors[0][x], MAX(span->colors[1][x], span->colors[2][x])) > GUESS_BEGINS;
    }
    sums->has_clipped = clipped;
    if (!clipped)
        return;
    float fill[3][SPAN_PIXELS];
    for (int color = 0; color < 3; color++) {
        cells_sample(&merging->cells, merging->fill + color * cells_count(&merging->cells), span,
                     fill[color]);
        for (int x = 0; x < span->count; x++)
            sums->clipped[color][x] = ramp(span->colors[color][x], GUESS_BEGINS, CLIP_ENDS);
    }
    improve_guess(sums, fill, span->alpha, span->count);
}

static void add_shot(const Merging *merging, int index, RowSpan *span, Sums *sums) {
    const Bracket *bracket = merging->bracket;
    const Shot *shot = &bracket->shots[index];
    float light[3][SPAN_PIXELS], weights[SPAN_PIXELS], trust[SPAN_PIXELS];
    shot_read(shot, span);
    for (int color = 0; color < 3; color++)
        shot_light(shot, span->colors[color], span->count, light[color]);
    cells_sample(&merging->cells, merging->trust + index * cells_count(&merging->cells), span,
                 trust);
    /* If every shot that counts is clipped, the darkest of them prevails. */
    const float dimmest = bracket->shots[0].exposure / shot->exposure, square = dimmest * dimmest;
    if (index == bracket->reference)
        start_guess(merging, span, light, sums);
    if (index < bracket->reference && sums->has_clipped)
        improve_guess(sums, light, span->alpha, span->count);
    for (int x = 0; index < bracket->reference && x < span->count; x++)
        sums->need[x] = MIN(sums->need[x], 1 - trust[x] * span->alpha[x]);
    find_weights(shot, span, light, sums->expected,
                 index ? LAST_RESORT * 1e-3f * square * square : LAST_RESORT, weights);
    for (int x = 0; x < span->count; x++) {
        const float weight = weights[x] * trust[x];
        sums->weight[x] += weight;
        for (int color = 0; color < 3; color++)
            sums->light[color][x] += weight * light[color][x];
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
