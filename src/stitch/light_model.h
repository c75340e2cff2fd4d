/* The photometric model says how bright each camera shows the scene. It is solved from cells that
 * two cameras see.
 *
 * Everything is in logarithms of coded values. To a cell's brightness, a camera adds its level and
 * its vignetting, which is (shared slope + own slope) r + shared curvature r^2 at squared radius r.
 * To the cell's ratios of red and of blue to green, it adds its colour casts. */
#ifndef WEFT_STITCH_LIGHT_MODEL_H
#define WEFT_STITCH_LIGHT_MODEL_H

#include "ops/arena.h"

typedef enum Term { TERM_LEVEL, TERM_SLOPE, TERM_RED, TERM_BLUE, TERMS } Term;

typedef struct Light {
    double (*cameras)[TERMS];
    double slope, curvature;
} Light;

/* One cell as two cameras see it. The brightness and the casts are the first camera's less the
 * second's. */
typedef struct LightSample {
    int cameras[2];
    double radii[2];
    double brightness, casts[2];
    double confidence;
} LightSample;

typedef struct LightModel {
    int count;
    Light light;
    double spread; /* This is the samples' mean error, with outliers clamped. */
    bool *is_seen; /* Whether each camera has had a sample. */
    double *matrix, *vectors[2], *scratch;
    int *starts; /* The first nonzero column of each row of the matrix. */
} LightModel;

void light_model_plan(LightModel *model, Arena *arena, int count);

void light_model_forget(LightModel *model);

/* Both copy what has been learnt, between the same number of cameras. */
void light_copy(Light *light, const Light *source, int count);
void light_model_copy(LightModel *model, const LightModel *source);

/* Runs rounds of iteratively reweighted least squares, starting from the model as it is. Afterwards
 * the median camera's level and casts are 0. */
void light_model_refine(LightModel *model, const LightSample *samples, int count, int rounds);

#endif
