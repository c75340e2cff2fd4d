#include "stitch/light_model.h"

#include "base/cholesky.h"
#include "base/util.h"

#include <math.h>
#include <string.h>

/* These priors draw the vignetting terms towards 0. They are relative to one camera's samples,
 * whose weights total about 1. Levels and casts have only the damping, which keeps them from
 * drifting. */
#define OWN_SLOPE_PRIOR 4e-3
#define SHARED_PRIOR 5e-5
#define DAMPING 1e-9

#define FIRST_SPREAD 0.2
#define LEAST_SPREAD 0.002

/* A term of one equation. */
typedef struct Entry {
    int unknown;
    double factor;
} Entry;

void light_model_plan(LightModel *model, Arena *arena, int count) {
    const size_t size = 2 * (size_t)count + 2;
    *model = (LightModel){.count = count};
    model->light.cameras = arena_host(arena, count * sizeof *model->light.cameras);
    model->is_seen = arena_host(arena, count * sizeof *model->is_seen);
    model->matrix = arena_host(arena, size * size * sizeof(double));
    model->vectors[0] = arena_host(arena, size * sizeof(double));
    model->vectors[1] = arena_host(arena, size * sizeof(double));
    model->scratch = arena_host(arena, count * sizeof(double));
    model->starts = arena_host(arena, size * sizeof(int));
}

void light_model_forget(LightModel *model) {
    memset(model->light.cameras, 0, model->count * sizeof *model->light.cameras);
    memset(model->is_seen, 0, model->count * sizeof *model->is_seen);
    model->light.slope = model->light.curvature = 0;
    model->spread = FIRST_SPREAD;
}

void light_copy(Light *light, const Light *source, int count) {
    memcpy(light->cameras, source->cameras, count * sizeof *light->cameras);
    light->slope = source->slope;
    light->curvature = source->curvature;
}

void light_model_copy(LightModel *model, const LightModel *source) {
    light_copy(&model->light, &source->light, model->count);
    memcpy(model->is_seen, source->is_seen, model->count * sizeof *model->is_seen);
    model->spread = source->spread;
}

static void clear_system(LightModel *model, int size) {
    for (int row = 0; row < size; row++) {
        double *line = model->matrix + (size_t)row * size;
        memset(line, 0, row * sizeof *line);
        line[row] = DAMPING;
        model->vectors[0][row] = model->vectors[1][row] = 0;
        model->starts[row] = row;
    }
}

/* The entries are in rising order. */
static inline void add_equation(LightModel *model, int size, const Entry *entries, int count,
                                double weight, const double errors[2]) {
    for (int row = 0; row < count; row++) {
        const int unknown = entries[row].unknown;
        const double weighted = weight * entries[row].factor;
        double *line = model->matrix + (size_t)unknown * size;
        for (int column = 0; column <= row; column++)
            line[entries[column].unknown] += weighted * entries[column].factor;
        model->vectors[0][unknown] += weighted * errors[0];
        model->vectors[1][unknown] += weighted * errors[1];
        model->starts[unknown] = MIN(model->starts[unknown], entries[0].unknown);
    }
}

/* Replaces the vectors by the solutions. The floor on pivots means that factoring cannot fail. */
static void solve_system(LightModel *model, int size) {
    cholesky_factor(model->matrix, size, model->starts, DAMPING);
    for (int side = 0; side < 2; side++) {
        cholesky_forward(model->matrix, size, model->starts, model->vectors[side]);
        cholesky_backward(model->matrix, size, model->starts, model->vectors[side]);
    }
}

/* Sets the sample's residuals, for the brightness and then the two casts. Returns their combined
 * size. */
static double sample_errors(const Light *light, const LightSample *sample, double errors[3]) {
    const double *a = light->cameras[sample->cameras[0]], *b = light->cameras[sample->cameras[1]];
    const double ra = sample->radii[0], rb = sample->radii[1];
    errors[0] = sample->brightness -
                (a[TERM_LEVEL] + ra * (light->slope + a[TERM_SLOPE] + ra * light->curvature)) +
                (b[TERM_LEVEL] + rb * (light->slope + b[TERM_SLOPE] + rb * light->curvature));
    errors[1] = sample->casts[0] - a[TERM_RED] + b[TERM_RED];
    errors[2] = sample->casts[1] - a[TERM_BLUE] + b[TERM_BLUE];
    return fabs(errors[0]) + (fabs(errors[1]) + fabs(errors[2])) / 2;
}

/* Returns Cauchy's weight. With it an object that blocks one camera hardly counts, yet the model
 * still follows a camera whose whole picture has changed. */
static double robust_weight(const LightModel *model, const LightSample *sample, double size) {
    const double square = model->spread * model->spread;
    return sample->confidence * square / (square + size * size);
}

static void refine_brightness(LightModel *model, const LightSample *samples, int count,
                              double unit) {
    const int shared = 2 * model->count, size = shared + 2;
    Light *light = &model->light;
    double limited = 0;
    clear_system(model, size);
    for (const LightSample *sample = samples; sample < samples + count; sample++) {
        double errors[3];
        const double error = sample_errors(light, sample, errors);
        const double ra = sample->radii[0], rb = sample->radii[1];
        const int a = 2 * sample->cameras[0], b = 2 * sample->cameras[1];
        const Entry entries[] = {{a, 1},       {a + 1, ra},       {b, -1},
                                 {b + 1, -rb}, {shared, ra - rb}, {shared + 1, ra * ra - rb * rb}};
        add_equation(model, size, entries, COUNT_OF(entries),
                     unit * robust_weight(model, sample, error), (const double[2]){errors[0], 0});
        limited += fmin(error, 2 * model->spread);
    }
    for (int camera = 0; camera < model->count; camera++)
        add_equation(model, size, &(const Entry){2 * camera + 1, 1}, 1, OWN_SLOPE_PRIOR,
                     (const double[2]){-light->cameras[camera][TERM_SLOPE], 0});
    for (int term = 0; term < 2; term++)
        add_equation(model, size, &(const Entry){shared + term, 1}, 1, SHARED_PRIOR * model->count,
                     (const double[2]){term ? -light->curvature : -light->slope, 0});
    solve_system(model, size);
    for (int unknown = 0; unknown < shared; unknown++)
        light->cameras[unknown / 2][unknown % 2 ? TERM_SLOPE : TERM_LEVEL] +=
            model->vectors[0][unknown];
    light->slope += model->vectors[0][shared];
    light->curvature += model->vectors[0][shared + 1];
    model->spread = fmax(limited / count, LEAST_SPREAD);
}

static void refine_casts(LightModel *model, const LightSample *samples, int count, double unit) {
    clear_system(model, model->count);
    for (const LightSample *sample = samples; sample < samples + count; sample++) {
        double errors[3];
        const double error = sample_errors(&model->light, sample, errors);
        const Entry entries[] = {{sample->cameras[0], 1}, {sample->cameras[1], -1}};
        add_equation(model, model->count, entries, COUNT_OF(entries),
                     unit * robust_weight(model, sample, error), errors + 1);
    }
    solve_system(model, model->count);
    for (int camera = 0; camera < model->count; camera++) {
        model->light.cameras[camera][TERM_RED] += model->vectors[0][camera];
        model->light.cameras[camera][TERM_BLUE] += model->vectors[1][camera];
    }
}

/* Subtracts the median over the cameras, so that one odd camera is matched to the others and they
 * stay as they are. */
static void centre_term(LightModel *model, Term term) {
    double *sorted = model->scratch;
    int count = 0;
    for (int camera = 0; camera < model->count; camera++) {
        if (!model->is_seen[camera])
            continue;
        int at = count++;
        for (; at > 0 && sorted[at - 1] > model->light.cameras[camera][term]; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = model->light.cameras[camera][term];
    }
    const double median = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
    for (int camera = 0; camera < model->count; camera++)
        if (model->is_seen[camera])
            model->light.cameras[camera][term] -= median;
}

void light_model_refine(LightModel *model, const LightSample *samples, int count, int rounds) {
    if (!count)
        return;
    double confidence = 0;
    for (int index = 0; index < count; index++) {
        confidence += samples[index].confidence;
        model->is_seen[samples[index].cameras[0]] = model->is_seen[samples[index].cameras[1]] =
            true;
    }
    for (int round = 0; round < rounds; round++) {
        refine_brightness(model, samples, count, model->count / confidence);
        refine_casts(model, samples, count, model->count / confidence);
    }
    centre_term(model, TERM_LEVEL);
    centre_term(model, TERM_RED);
    centre_term(model, TERM_BLUE);
}
