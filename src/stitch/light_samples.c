#include "stitch/light_samples.h"

#include "base/util.h"

#include <string.h>

/* The samples are cut into parts for threads to take, since a GPU would else wait for them in each
 * frame. A part needs a matrix of its own, so a system with many unknowns has only one. */
enum { MOST_PARTS = 4, MOST_UNKNOWNS_IN_PARTS = 256 };

/* Parallax and misalignment spoil a cell that has an edge in it. So a cell counts half if it
 * differs this much from its neighbour, in both cameras together. */
#define PLAIN_CONTRAST 0.06f

struct LightPart {
    int first, end, readable;
    double confidence;
    bool *is_known;
    LeastSquares system; /* The first part's is the model's own. */
    LightSums sums;
};

void light_samples_plan(LightModel *model, Plan *plan) {
    Arena *arena = &plan->model_arena;
    model->pool = device_pool(plan->device);
    model->part_count = model->system.size <= MOST_UNKNOWNS_IN_PARTS ? MOST_PARTS : 1;
    model->parts = arena_host(arena, model->part_count * sizeof *model->parts);
    for (int index = 0; model->parts && index < model->part_count; index++) {
        LightPart *part = &model->parts[index];
        part->first = model->sample_count * index / model->part_count;
        part->end = model->sample_count * (index + 1) / model->part_count;
        part->is_known = arena_host(arena, model->count * sizeof *part->is_known);
        part->system = model->system;
        if (index)
            least_squares_plan(&part->system, arena, model->system.size);
    }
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

typedef struct Reading {
    LightModel *model;
    const LightProbes *probes;
} Reading;

static void read_part(void *context, int job, int worker) {
    (void)worker;
    const Reading *reading = context;
    LightPart *part = &reading->model->parts[job];
    bool is_known[SEAM_MAX_LAYERS] = {0};
    double confidence = 0;
    int readable = 0;
    for (int pair = part->first; pair < part->end; pair++) {
        LightSample *sample = &reading->model->samples[pair];
        if (!read_sample(reading->probes, pair, sample))
            continue;
        is_known[sample->terms[0].unknown] = is_known[sample->terms[1].unknown] = true;
        confidence += sample->confidence;
        readable++;
    }
    memcpy(part->is_known, is_known, reading->model->count * sizeof *is_known);
    part->confidence = confidence;
    part->readable = readable;
}

int light_samples_read(LightModel *model, const LightProbes *probes) {
    int readable = 0;
    pool_run(model->pool, model->part_count, read_part, &(Reading){model, probes});
    model->confidence = 0;
    for (const LightPart *part = model->parts; part < model->parts + model->part_count; part++) {
        for (int camera = 0; camera < model->count; camera++)
            model->is_known[camera] |= part->is_known[camera];
        model->confidence += part->confidence;
        readable += part->readable;
    }
    return readable;
}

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

static void add_sample(const LightModel *model, const LightSample *sample, double unit,
                       LeastSquares *system, LightSums *sums) {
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
    least_squares_add(system, sample->terms, sample->term_count, weight, errors);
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
static void add_part(void *context, int job, int worker) {
    (void)worker;
    const LightModel *model = context;
    LightPart *part = &model->parts[job];
    const double unit = model->count / model->confidence;
    LightSums sums = {0};
    least_squares_clear(&part->system);
    for (int pair = part->first; pair < part->end; pair++)
        if (model->samples[pair].confidence > 0)
            add_sample(model, &model->samples[pair], unit, &part->system, &sums);
    part->sums = sums;
}

LightSums light_samples_add(LightModel *model) {
    pool_run(model->pool, model->part_count, add_part, model);
    LightSums sums = model->parts[0].sums;
    for (const LightPart *part = model->parts + 1; part < model->parts + model->part_count;
         part++) {
        least_squares_join(&model->system, &part->system);
        sums.count += part->sums.count;
        sums.raw_errors += part->sums.raw_errors;
        sums.confidence += part->sums.confidence;
        sums.limited_errors += part->sums.limited_errors;
        sums.weight += part->sums.weight;
        sums.shading[0] += part->sums.shading[0];
        sums.shading[1] += part->sums.shading[1];
        sums.rolloff_square += part->sums.rolloff_square;
        sums.rolloff_error += part->sums.rolloff_error;
    }
    return sums;
}
