#include "light/merge.h"

#include "base/error.h"
#include "light/highlight_fill.h"

/* Under this share of a shot's range, read noise exceeds photon noise. */
#define READ_NOISE 0.003f
/* The darkest shot keeps this share of its weight where it is clipped, having no better. */
#define LAST_RESORT 0.02f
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
    /* What the reference shows, with a guess for its clipped colours, and how much it is needed. */
    float guess[3][SPAN_PIXELS], need[SPAN_PIXELS];
    float clipped[3][SPAN_PIXELS]; /* of the reference's colours, from 0 to 1 */
} Sums;

static float ramp(float value, float begin, float end) {
    return CLAMP((value - begin) / (end - begin), 0.0f, 1.0f);
}

/* The weight is the inverse of the light's variance. It fades before any colour clips. */
static void find_weights(const Shot *shot, const RowSpan *span, float (*light)[SPAN_PIXELS],
                         float floor, float *weights) {
    const float ceiling = shot_ceiling(shot), exposure = shot->exposure;
    for (int x = 0; x < span->count; x++) {
        const float most = MAX(span->colors[0][x], MAX(span->colors[1][x], span->colors[2][x]));
        const float share = (light[0][x] + light[1][x] + light[2][x]) / (3 * ceiling);
        const float fade = ramp(most, CLIP_ENDS, CLIP_BEGINS);
        weights[x] = span->alpha[x] * MAX(fade * fade, floor) * exposure * exposure * READ_NOISE /
                     (share + READ_NOISE);
    }
}

static void start_guess(const Merging *merging, const RowSpan *span, float (*light)[SPAN_PIXELS],
                        Sums *sums) {
    for (int x = 0; x < span->count; x++)
        sums->need[x] = 0;
    for (int color = 0; color < 3; color++) {
        float fill[SPAN_PIXELS];
        cells_sample(&merging->cells, merging->fill + color * cells_count(&merging->cells), span,
                     fill);
        for (int x = 0; x < span->count; x++) {
            const float clipped =
                ramp(span->colors[color][x], CLIP_ENDS - 0.04f, CLIP_ENDS + 0.01f);
            sums->clipped[color][x] = clipped;
            sums->guess[color][x] =
                light[color][x] + clipped * MAX(fill[x] - light[color][x], 0.0f);
            sums->need[x] = span->alpha[x];
        }
    }
}

/* Even in a ghost, a darker shot's pixel that is as bright as the reference says is the best guess
 * for that. */
static void improve_guess(const RowSpan *span, float (*light)[SPAN_PIXELS], const float *trust,
                          Sums *sums) {
    for (int color = 0; color < 3; color++)
        for (int x = 0; x < span->count; x++)
            sums->guess[color][x] += span->alpha[x] * sums->clipped[color][x] *
                                     MAX(light[color][x] - sums->guess[color][x], 0.0f);
    for (int x = 0; x < span->count; x++)
        sums->need[x] = MIN(sums->need[x], 1 - trust[x] * span->alpha[x]);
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
    find_weights(shot, span, light, index ? LAST_RESORT * 1e-3f * square * square : LAST_RESORT,
                 weights);
    if (index == bracket->reference)
        start_guess(merging, span, light, sums);
    else if (index < bracket->reference)
        improve_guess(span, light, trust, sums);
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
