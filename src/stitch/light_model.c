#include "stitch/light_model.h"

#include "base/util.h"
#include "stitch/color_gain.h"

#include <string.h>

enum { ROUNDS = 14, ROLLOFF_SIDE = CHANNELS };

#define FIRST_SPREAD 1.0
#define LEAST_SPREAD 0.002
#define FIRST_SHADING 0.1
#define LEAST_SHADING 0.002

/* Parallax and misalignment spoil a cell that has an edge in it. So a cell counts half if it
 * differs this much from its neighbour, in both cameras together. */
#define PLAIN_CONTRAST 0.06f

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

static bool read_sample(const LightProbes *probes, int pair, LightSample *sample) {
    float darkest = 1, contrast = 0;
    sample->confidence = 0;
    for (int side = 0; side < 2; side++) {
        float *rgb = sample->colors[side];
        if (!light_probes_read(probes, pair_probe(pair, side), rgb))
            return false;
        for (int color = 0; color < 3; color++)
            darkest = MIN(darkest, rgb[color]);
        contrast +=
            light_probes_contrast(probes, pair_probe(pair, side) + 1, rgb[1]) / PLAIN_CONTRAST;
    }
    sample->confidence = darkest / (1 + contrast * contrast);
    return true;
}

int light_model_read(LightModel *model, const LightProbes *probes) {
    int readable = 0;
    for (int pair = 0; pair < model->sample_count; pair++) {
        LightSample *sample = &model->samples[pair];
        if (!read_sample(probes, pair, sample))
            continue;
        model->is_known[sample->terms[0].unknown] = model->is_known[sample->terms[1].unknown] =
            true;
        readable++;
    }
    return readable;
}

/* What a round learns of the samples beside their equations. */
typedef struct Sums {
    double count, raw_errors;
    double confidence, limited_errors;
    double weight, shading[2];
    double rolloff_square, rolloff_error; /* the rolloff's own normal equation */
} Sums;

/* Gives the first camera's light less the second's, beyond what the saved shading explains. */
static void measure(const LightModel *model, const LightSample *sample,
                    double differences[CHANNELS]) {
    const double rolloff = model->fit.rolloff, of_saved = 1 / response_slope(rolloff, MID_GREY);
    const float *a = sample->colors[0], *b = sample->colors[1];
    double logs[3];
    for (int color = 0; color < 3; color++)
        logs[color] = model->log_scale * log_ratio(a[color] * response_slope(rolloff, b[color]),
                                                   b[color] * response_slope(rolloff, a[color]));
    channels_of_logs(logs, differences);
    for (int channel = 0; channel < CHANNELS; channel++)
        differences[channel] -= of_saved * sample->saved[channel];
}

/* Returns the rolloff's factor in a sample's equation, which is the second camera's u less the
 * first's. It is found from the modelled difference of their logarithms: the measured one holds the
 * same noise as the error, and would bias the rolloff. */
static double rolloff_factor(const LightSample *sample, double rolloff, double difference) {
    const double a = sample->colors[0][1], b = sample->colors[1][1];
    const double middle = sqrt(a * b / (response_slope(rolloff, a) * response_slope(rolloff, b)));
    return -middle * difference * (1 + difference * difference / 24);
}

static void add_sample(LightModel *model, const LightSample *sample, double unit, Sums *sums) {
    const double(*values)[CHANNELS] = (const double(*)[CHANNELS])model->values;
    double errors[RIGHT_SIDES], levels[CHANNELS], shading[CHANNELS];
    measure(model, sample, errors);
    terms_sum(sample->terms, 2, values, levels);
    terms_sum(sample->terms + 2, sample->term_count - 2, values, shading);
    for (int channel = 0; channel < CHANNELS; channel++)
        errors[channel] -= levels[channel] + shading[channel];
    errors[ROLLOFF_SIDE] =
        rolloff_factor(sample, model->fit.rolloff,
                       levels[BRIGHTNESS] + shading[BRIGHTNESS] + sample->saved[BRIGHTNESS]);
    /* Errors are judged as they show in coded values. */
    const double slope =
        response_slope(model->fit.rolloff, (sample->colors[0][1] + sample->colors[1][1]) / 2);
    const double error =
        slope * (fabs(errors[BRIGHTNESS]) + (fabs(errors[RED_CAST]) + fabs(errors[BLUE_CAST])) / 2);
    /* With Cauchy's weight an object that blocks one camera hardly counts, yet the model still
     * follows a camera whose whole picture has changed. */
    const double square = model->fit.spread * model->fit.spread;
    const double weight =
        unit * sample->confidence * slope * slope * square / (square + error * error);
    least_squares_add(&model->system, sample->terms, sample->term_count, weight, errors);
    sums->count++;
    sums->raw_errors += MIN(error, 2 * model->fit.raw_spread);
    sums->confidence += sample->confidence;
    sums->limited_errors += sample->confidence * MIN(error, 2 * model->fit.spread);
    sums->weight += weight;
    sums->shading[0] += weight * shading[BRIGHTNESS] * shading[BRIGHTNESS];
    sums->shading[1] +=
        weight * (shading[RED_CAST] * shading[RED_CAST] + shading[BLUE_CAST] * shading[BLUE_CAST]);
    sums->rolloff_square += weight * errors[ROLLOFF_SIDE] * errors[ROLLOFF_SIDE];
    sums->rolloff_error += weight * errors[ROLLOFF_SIDE] * errors[BRIGHTNESS];
}

/* The weights of each camera's samples total about 1. */
static Sums add_samples(LightModel *model) {
    const LightSample *end = model->samples + model->sample_count;
    double confidence = 0;
    for (const LightSample *sample = model->samples; sample < end; sample++)
        confidence += sample->confidence;
    Sums sums = {0};
    for (const LightSample *sample = model->samples; sample < end; sample++)
        if (sample->confidence > 0)
            add_sample(model, sample, model->count / confidence, &sums);
    return sums;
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
static double rolloff_step(const LightModel *model, const Sums *sums, double unit) {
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
    least_squares_clear(&model->system);
    const Sums sums = add_samples(model);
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
