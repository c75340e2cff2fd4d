#include "stitch/exposure.h"

#include "base/util.h"
#include "stitch/light_samples.h"

#include <string.h>

enum {
    VIDEO_PAIRS = 1200,
    STILL_PAIRS = 12000,
    LEAST_PAIRS_A_CAMERA = 100,
    RING_PERIOD = 15, /* in frames */
};

/* The levels and casts move this fraction of the way to the solution in each frame. The shading and
 * the rolloff move more slowly, but still forget all but a twentieth in the usual lead-in. */
#define LEVEL_RATE 0.15
#define SHADING_RATE 0.05
/* Corrections smaller than these are dropped, and those under twice as large are faded in. */
#define GAIN_TOLERANCE 0.003
#define VIGNETTE_TOLERANCE 0.008
/* The same holds for the shading that the overlaps show, and for its ratio to their errors. */
#define SHADING_TOLERANCE 0.002
#define SHADING_SIGNIFICANCE 0.1
/* If the typical cell misses the model by more than this, the cameras see different things, as when
 * near objects or glare fill the overlaps. All colour then fades out, and is gone at twice this
 * error. The shading's brightness does so only if the plain cells miss the model too. */
#define CREDIBLE_SPREAD 0.3
/* A rim that is darker than this holds little but noise, and is not brightened further. */
#define DARKEST_SHADING 0.3
#define BRIGHTEST_SHADING 1.5

static void forget(Exposure *exposure) {
    light_model_forget(&exposure->model);
    memcpy(exposure->levels, exposure->model.values,
           exposure->model.count * sizeof *exposure->levels);
    exposure->shading_shares[0] = exposure->shading_shares[1] = 0;
    exposure->is_solved = false;
}

void exposure_plan(Exposure *exposure, Plan *plan, const Overlaps *overlaps,
                   const Absence *absence) {
    if (plan->params.exposure != WEFT_EXPOSURE_AUTO)
        return;
    Arena *arena = &plan->model_arena;
    LightProbes *probes = &exposure->probes;
    const int count = plan->scene.count;
    const int wanted =
        MAX(plan->params.still ? STILL_PAIRS : VIDEO_PAIRS, LEAST_PAIRS_A_CAMERA * count);
    light_probes_plan(probes, plan, PAIR_PROBES * wanted + MOST_RING_PROBES);
    probes->absent = absence->is_absent;
    exposure->absence = absence;
    exposure->levels = arena_host(arena, count * sizeof *exposure->levels);
    if (arena->failure.status)
        return;
    exposure->pair_count = light_probes_choose_pairs(probes, plan, overlaps, wanted);
    exposure->probe_count = light_model_plan(&exposure->model, plan, probes, exposure->pair_count);
    if (arena->failure.status)
        return;
    if (exposure->pair_count)
        light_probes_upload(probes, plan, overlaps, exposure->pair_count, exposure->probe_count);
    exposure->scene = &plan->scene;
    forget(exposure);
}

void exposure_resume(Exposure *exposure, const Exposure *earlier) {
    if (!exposure->pair_count || !earlier->has_begun)
        return;
    light_model_copy(&exposure->model, &earlier->model);
    memcpy(exposure->levels, earlier->levels, exposure->model.count * sizeof *exposure->levels);
    memcpy(exposure->shading_shares, earlier->shading_shares, sizeof exposure->shading_shares);
    exposure->is_solved = earlier->is_solved;
    exposure->has_begun = true;
}

void exposure_measure(Exposure *exposure, const Plan *plan, const Flow *flow, DeviceRef frames,
                      DeviceRef cameras) {
    exposure->has_rings = plan->params.still || !exposure->has_begun || !exposure->is_solved ||
                          !exposure->frames_to_rings;
    exposure->frames_to_rings = (exposure->has_rings ? RING_PERIOD : exposure->frames_to_rings) - 1;
    light_probes_queue(&exposure->probes, plan, flow,
                       exposure->has_rings ? exposure->probe_count
                                           : PAIR_PROBES * exposure->pair_count,
                       frames, cameras);
    fence_set(plan->device, &exposure->measured, QUEUE_WORK);
    exposure->is_pending = true;
}

static double correction_strength(double size, double tolerance) {
    return CLAMP(size / tolerance - 1, 0, 1);
}

static double credibility(const LightFit *fit, bool is_color) {
    return 1 - correction_strength(is_color ? fit->raw_spread : fit->usual_spread, CREDIBLE_SPREAD);
}

static void follow_levels(Exposure *exposure, double rate) {
    const LightModel *model = &exposure->model;
    const double believed = credibility(&model->fit, true), calm = light_fit_calm(&model->fit);
    for (int camera = 0; camera < model->count; camera++) {
        const double *goal = model->values[camera];
        double *level = exposure->levels[camera];
        level[BRIGHTNESS] += rate * (goal[BRIGHTNESS] - level[BRIGHTNESS]);
        for (int cast = RED_CAST; cast < CHANNELS; cast++)
            level[cast] += rate * calm * (believed * goal[cast] - level[cast]);
    }
}

/* The cameras that are back go all the way at once, to lag behind the solution just as far as those
 * that stayed. So they match those, which do not jump. */
static void match_returned(Exposure *exposure) {
    const LightModel *model = &exposure->model;
    const Absence *absence = exposure->absence;
    const double believed = credibility(&model->fit, true);
    for (int channel = 0; channel < CHANNELS; channel++) {
        const double share = channel == BRIGHTNESS ? 1 : believed;
        double lag = 0;
        int stayed = 0;
        for (int camera = 0; camera < model->count; camera++)
            if (model->is_known[camera] && !absence->is_absent[camera] &&
                !absence->is_back[camera]) {
                lag += exposure->levels[camera][channel] - share * model->values[camera][channel];
                stayed++;
            }
        for (int camera = 0; camera < model->count; camera++)
            if (absence->is_back[camera])
                exposure->levels[camera][channel] =
                    share * model->values[camera][channel] + lag / MAX(stayed, 1);
    }
}

/* Rings alone never make shading: it is applied only if the overlaps show some too. */
static void follow_shading(Exposure *exposure, double rate) {
    const LightFit *fit = &exposure->model.fit;
    const double tolerance = fmax(SHADING_TOLERANCE, SHADING_SIGNIFICANCE * fit->usual_spread);
    for (int kind = 0; kind < 2; kind++) {
        const double goal =
            credibility(fit, kind) * correction_strength(fit->shading[kind], tolerance);
        exposure->shading_shares[kind] += rate * (goal - exposure->shading_shares[kind]);
    }
}

void exposure_update(Exposure *exposure, const Plan *plan, bool afresh) {
    LightModel *model = &exposure->model;
    fence_wait(plan->device, &exposure->measured);
    exposure->has_begun = true;
    exposure->is_pending = false;
    if (afresh)
        forget(exposure);
    if (!light_samples_read(model, &exposure->probes))
        return;
    if (exposure->has_rings)
        rings_read(&model->rings, &exposure->probes);
    if (exposure->is_solved)
        light_model_follow(model, SHADING_RATE);
    else
        light_model_solve(model);
    exposure->is_solved = true;
    follow_levels(exposure, afresh ? 1 : LEVEL_RATE);
    if (exposure->absence->any_back && !afresh)
        match_returned(exposure);
    follow_shading(exposure, afresh ? 1 : SHADING_RATE);
}

/* Gives the shading that has been found beyond the saved one, at each knot. */
static void find_shading(const Exposure *exposure, int camera,
                         double knots[SHADING_KNOTS][CHANNELS]) {
    const LightModel *model = &exposure->model;
    double largest = 0;
    for (int knot = 0; knot < SHADING_KNOTS; knot++) {
        Term terms[SHADING_TERMS];
        const int count =
            shading_add_terms(&model->shading, camera, (double)knot / SHADING_STEPS, 1, terms, 0);
        terms_sum(terms, count, (const double(*)[CHANNELS])model->values, knots[knot]);
        for (int channel = 0; channel < CHANNELS; channel++) {
            knots[knot][channel] *= exposure->shading_shares[channel != BRIGHTNESS];
            largest = fmax(largest, fabs(knots[knot][channel]));
        }
    }
    const double strength = correction_strength(largest, VIGNETTE_TOLERANCE);
    for (int knot = 0; knot < SHADING_KNOTS; knot++)
        for (int channel = 0; channel < CHANNELS; channel++)
            knots[knot][channel] *= strength;
}

void exposure_falloff(const Exposure *exposure, int camera, double logs[SHADING_KNOTS][3]) {
    const double darkest = exact_log(DARKEST_SHADING), brightest = exact_log(BRIGHTEST_SHADING);
    const double slope = response_slope(exposure->model.fit.rolloff, MID_GREY);
    double found[SHADING_KNOTS][CHANNELS];
    find_shading(exposure, camera, found);
    for (int knot = 0; knot < SHADING_KNOTS; knot++) {
        double channels[CHANNELS];
        shading_saved(exposure->scene, camera, (double)knot / SHADING_STEPS, channels);
        for (int channel = 0; channel < CHANNELS; channel++)
            channels[channel] += slope * found[knot][channel];
        channels[BRIGHTNESS] = CLAMP(channels[BRIGHTNESS], darkest, brightest);
        logs_of_channels(channels, logs[knot]);
    }
}

static void set_gains(const Exposure *exposure, int camera, ColorGain *gain) {
    double logs[3];
    logs_of_channels(exposure->levels[camera], logs);
    const double strength = correction_strength(
        fmax(fabs(logs[1]), fmax(fabs(logs[0]), fabs(logs[2]))), GAIN_TOLERANCE);
    for (int color = 0; color < 3; color++)
        gain->gains[color] = exact_exp(-strength * logs[color] / exposure->model.log_scale);
}

static void set_vignette(const Exposure *exposure, int camera, ColorGain *gain) {
    enum { STRIDE = GAIN_STEPS / SHADING_STEPS };
    _Static_assert(STRIDE == 2, "one entry of the table lies between each two knots");
    double logs[SHADING_KNOTS][3];
    exposure_falloff(exposure, camera, logs);
    const double scale = response_slope(gain->rolloff, MID_GREY) * exposure->model.log_scale;
    for (int color = 0; color < 3; color++)
        for (int knot = 0, step = 0; knot < SHADING_KNOTS; knot++, step += STRIDE) {
            double *table = gain->vignette[color];
            table[step] = exact_exp(-logs[knot][color] / scale);
            if (knot)
                table[step - 1] = sqrt(table[step - STRIDE] * table[step]);
        }
}

ColorGain exposure_gain(const Exposure *exposure, int camera) {
    ColorGain gain = color_gain_none();
    if (!exposure->scene)
        return gain;
    gain.rolloff = exposure->model.fit.rolloff;
    set_gains(exposure, camera, &gain);
    set_vignette(exposure, camera, &gain);
    return gain;
}
