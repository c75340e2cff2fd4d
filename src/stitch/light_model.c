#include "stitch/light_model.h"

#include "base/util.h"
#include "stitch/color_gain.h"
#include "stitch/light_samples.h"

#include <string.h>

enum { ROUNDS = 14 };

#define FIRST_SPREAD 1.0
#define LEAST_SPREAD 0.002
#define FIRST_SHADING 0.1
#define LEAST_SHADING 0.002

/* Neighbouring cells err alike, through parallax or flare. So against a prior, a camera's samples
 * count as only this many, and their error as at least this large. */
#define INDEPENDENT_SAMPLES 100
#define LEAST_ERROR 0.01

/* A rolloff is dropped if it is under this, or under this many of its standard deviations. */
#define LEAST_ROLLOFF 0.05
#define ROLLOFF_SIGNIFICANCE 2.0
#define ROLLOFF_DEVIATION 0.5

/* The standard deviation of a level about its nominal one, if the samples bear those out or not. */
#define NOMINAL_DEVIATION 0.2
#define DOUBTED_DEVIATION 20.0
/* Nominal levels are doubted if they leave this share of the levels' squared differences
 * unexplained. Differences under the second number say little either way. */
#define UNEXPLAINED_SHARE 0.3
#define SMALL_DIFFERENCE 0.05

static void describe_sample(const LightModel *model, const Scene *scene, const Probe *probes,
                            int pair, LightSample *sample) {
    int count = 0;
    for (int side = 0; side < 2; side++) {
        const Probe *probe = &probes[pair_probe(pair, side)];
        const double sign = side ? -1 : 1, radius = probe->radius / 65535.0;
        double saved[CHANNELS];
        count = terms_add(sample->terms, count, probe->camera, sign);
        count =
            shading_add_terms(&model->shading, probe->camera, radius, sign, sample->terms, count);
        shading_saved(scene, probe->camera, radius, saved);
        for (int channel = 0; channel < CHANNELS; channel++)
            sample->saved[channel] += (float)(sign * saved[channel]);
    }
    sample->term_count = count;
}

/* Radiance has had its exposure values applied already. */
static void find_nominal_levels(LightModel *model, const Plan *plan) {
    double sum = 0;
    int known = 0;
    for (int camera = 0; camera < model->count; camera++) {
        const bool is_disabled = scene_is_disabled(&plan->scene, camera);
        const double stops =
            is_disabled || plan_has_radiance(plan) ? NAN : plan->exposure_values[camera];
        model->nominal[camera] = -stops * M_LN2 / CODING_GAMMA;
        if (!isnan(stops)) {
            sum += model->nominal[camera];
            known++;
        }
    }
    for (int camera = 0; known && camera < model->count; camera++)
        model->nominal[camera] -= sum / known;
}

int light_model_plan(LightModel *model, Plan *plan, LightProbes *probes, int pair_count) {
    Arena *arena = &plan->model_arena;
    const int count = plan->scene.count;
    *model = (LightModel){.count = count,
                          .anchor = plan->params.anchor - 1,
                          .most_rolloff = plan_has_radiance(plan) ? 0 : MOST_ROLLOFF,
                          .log_scale = probes->log_scale,
                          .sample_count = pair_count};
    shading_plan(&model->shading, plan, count);
    least_squares_plan(&model->system, arena, model->shading.end_unknown);
    light_samples_plan(model, plan);
    model->samples = arena_host(arena, (pair_count + 1) * sizeof *model->samples);
    model->values = arena_host(arena, model->system.size * sizeof *model->values);
    model->nominal = arena_host(arena, count * sizeof *model->nominal);
    model->is_known = arena_host(arena, count * sizeof *model->is_known);
    model->scratch = arena_host(arena, count * sizeof *model->scratch);
    if (arena->failure.status)
        return 0;
    find_nominal_levels(model, plan);
    for (int pair = 0; pair < pair_count; pair++)
        for (int side = 0; side < 2; side++)
            shading_reach(&model->shading, &probes->list[pair_probe(pair, side)]);
    for (int pair = 0; pair < pair_count; pair++)
        describe_sample(model, &plan->scene, probes->list, pair, &model->samples[pair]);
    return rings_plan(&model->rings, plan, &model->shading, probes, PAIR_PROBES * pair_count);
}

static double median_level(const LightModel *model, Channel channel) {
    double *sorted = model->scratch;
    int count = 0;
    for (int camera = 0; camera < model->count; camera++) {
        if (model->is_known[camera])
            insert_sorted(sorted, count++, model->values[camera][channel]);
    }
    return count ? (sorted[(count - 1) / 2] + sorted[count / 2]) / 2 : 0;
}

/* Without an anchor, subtracting the median matches one odd camera to the others, and they stay as
 * they are. */
static void centre_levels(LightModel *model) {
    const bool has_anchor = model->anchor != NO_INDEX && model->is_known[model->anchor];
    for (int channel = 0; channel < CHANNELS; channel++) {
        const double centre =
            has_anchor ? model->values[model->anchor][channel] : median_level(model, channel);
        for (int camera = 0; camera < model->count; camera++)
            if (model->is_known[camera])
                model->values[camera][channel] -= centre;
    }
}

void light_model_forget(LightModel *model) {
    memset(model->values, 0, model->system.size * sizeof *model->values);
    for (int camera = 0; camera < model->count; camera++) {
        model->is_known[camera] = !isnan(model->nominal[camera]);
        model->values[camera][BRIGHTNESS] = model->is_known[camera] ? model->nominal[camera] : 0;
    }
    centre_levels(model);
    model->fit =
        (LightFit){.spread = FIRST_SPREAD, .raw_spread = FIRST_SPREAD, .shading = {FIRST_SHADING}};
    rings_forget(&model->rings);
}

void light_model_copy(LightModel *model, const LightModel *source) {
    memcpy(model->values, source->values, model->system.size * sizeof *model->values);
    memcpy(model->is_known, source->is_known, model->count * sizeof *model->is_known);
    model->fit = source->fit;
}

/* Returns how much the levels differ for each unit by which the nominal ones do, or 0 if those do
 * not belong to these pictures. */
static double nominal_scale(const LightModel *model) {
    double nominals = 0, products = 0, levels = 0, small = SMALL_DIFFERENCE * SMALL_DIFFERENCE;
    for (const LightSample *sample = model->samples; sample < model->samples + model->sample_count;
         sample++) {
        const int a = sample->terms[0].unknown, b = sample->terms[1].unknown;
        const double nominal = model->nominal[a] - model->nominal[b];
        const double level = model->values[a][BRIGHTNESS] - model->values[b][BRIGHTNESS];
        if (isnan(nominal))
            continue;
        nominals += sample->confidence * nominal * nominal;
        products += sample->confidence * nominal * level;
        levels += sample->confidence * level * level;
        small += sample->confidence * SMALL_DIFFERENCE * SMALL_DIFFERENCE;
    }
    const double scale = (products + small) / (nominals + small);
    const double unexplained = levels - 2 * scale * products + scale * scale * nominals;
    return scale > 0.5 && scale < 3 && unexplained < UNEXPLAINED_SHARE * levels + small ? scale : 0;
}

/* These equations matter only for cameras that few samples, or none, tie to the others. */
static void add_nominal_levels(LightModel *model, double unit) {
    const double scale = nominal_scale(model);
    const double deviation = scale > 0 ? NOMINAL_DEVIATION : DOUBTED_DEVIATION;
    for (int camera = 0; camera < model->count; camera++) {
        const double *level = model->values[camera];
        if (!isnan(model->nominal[camera]))
            least_squares_add(&model->system, &(const Term){camera, 1}, 1,
                              unit / (deviation * deviation),
                              (const double[RIGHT_SIDES]){scale * model->nominal[camera] - level[0],
                                                          -level[1], -level[2]});
    }
}

/* The rolloff is one more unknown, of the brightness alone. It is eliminated last, by its Schur
 * complement. Returns the step to its best value, which is 0 unless the samples clearly show one.
 */
static double rolloff_step(const LightModel *model, const LightSums *sums, double unit) {
    const double *column = model->system.vectors[ROLLOFF_SIDE],
                 *errors = model->system.vectors[BRIGHTNESS];
    const double prior = unit / (ROLLOFF_DEVIATION * ROLLOFF_DEVIATION),
                 rolloff = model->fit.rolloff;
    double square = sums->rolloff_square, error = sums->rolloff_error - prior * rolloff;
    for (int unknown = 0; unknown < model->system.size; unknown++) {
        square -= column[unknown] * column[unknown];
        error -= column[unknown] * errors[unknown];
    }
    square = fmax(square, 0) + prior;
    const double best = rolloff + error / square;
    const double least = fmax(LEAST_ROLLOFF, ROLLOFF_SIGNIFICANCE * sqrt(unit / square));
    return fmin(best * CLAMP(best / least - 1, 0, 1), model->most_rolloff) - rolloff;
}

/* Back substitution finds the last unknowns first. So scaling their part of a vector scales their
 * steps, and the levels, which come before them, get the best steps to go with those. */
static void take_step(LightModel *model, double rolloff_step, double rate) {
    LeastSquares *system = &model->system;
    model->fit.rolloff += rate * rolloff_step;
    for (int unknown = 0; unknown < system->size; unknown++)
        system->vectors[BRIGHTNESS][unknown] -= (unknown < model->count ? rate : 1) * rolloff_step *
                                                system->vectors[ROLLOFF_SIDE][unknown];
    for (int channel = 0; channel < CHANNELS; channel++) {
        for (int unknown = model->count; unknown < system->size; unknown++)
            system->vectors[channel][unknown] *= rate;
        least_squares_backward(system, channel);
        for (int unknown = 0; unknown < system->size; unknown++)
            model->values[unknown][channel] += system->vectors[channel][unknown];
    }
}

/* How far a round goes. */
typedef struct Round {
    double rate; /* of the shading and the rolloff */
    bool is_afresh, is_rough;
} Round;

static void run_round(LightModel *model, Round round) {
    const double(*values)[CHANNELS] = (const double(*)[CHANNELS])model->values;
    LightFit *fit = &model->fit;
    const LightSums sums = light_samples_add(model);
    fit->spread = fmax(sums.limited_errors / sums.confidence, LEAST_SPREAD);
    if (round.is_afresh)
        fit->usual_spread = fit->spread;
    fit->raw_spread +=
        round.rate * (fmax(sums.raw_errors / sums.count, LEAST_SPREAD) - fit->raw_spread);
    const double rate = round.rate * light_fit_calm(fit);
    fit->usual_spread +=
        round.rate * (fmin(fit->spread, 2 * fit->usual_spread) - fit->usual_spread);
    for (int kind = 0; kind < 2 && !round.is_rough; kind++)
        fit->shading[kind] = sqrt(sums.shading[kind] / sums.weight);
    const double unit =
        (fit->usual_spread * fit->usual_spread + LEAST_ERROR * LEAST_ERROR) / INDEPENDENT_SAMPLES;
    shading_add_priors(&model->shading, &model->system, values,
                       fmax(fit->shading[0], fit->shading[1]) + LEAST_SHADING, unit);
    rings_add_equations(&model->rings, &model->shading, &model->system, values, fit->rolloff, unit);
    if (round.is_afresh)
        add_nominal_levels(model, unit);
    least_squares_forward(&model->system);
    take_step(model, round.is_rough ? 0 : rolloff_step(model, &sums, unit), rate);
}

void light_model_solve(LightModel *model) {
    enum { ROUGH_ROUNDS = 3 };
    for (int round = 0; round < ROUNDS; round++)
        run_round(model, (Round){.rate = 1, .is_afresh = true, .is_rough = round < ROUGH_ROUNDS});
    centre_levels(model);
}

void light_model_follow(LightModel *model, double rate) {
    run_round(model, (Round){.rate = rate});
    centre_levels(model);
}
