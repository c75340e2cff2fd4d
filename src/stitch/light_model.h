/* How bright each camera shows the scene, solved from spots that two cameras see.
 *
 * All is in logarithms of values. A camera adds to a spot's brightness its level, and
 * (shared slope + own slope) r + shared bend r^2 at squared radius r. To the spot's red and blue,
 * each over green, it adds a cast. */
#ifndef WEFT_STITCH_LIGHT_MODEL_H
#define WEFT_STITCH_LIGHT_MODEL_H

#include "ops/arena.h"

typedef enum Term { TERM_LEVEL, TERM_SLOPE, TERM_RED, TERM_BLUE, TERMS } Term;

typedef struct Light {
    double (*cameras)[TERMS];
    double slope, bend;
} Light;

/* Differences are the first camera's less the second's. */
typedef struct LightSample {
    int cameras[2];
    double radii[2];
    double brightness, casts[2];
    double trust;
} LightSample;

typedef struct LightModel {
    int count;
    Light light;
    double spread; /* of the samples about the model, but for outliers */
    bool *is_seen; /* the camera had a sample */
    double *matrix, *vectors[2], *scratch;
    int *starts; /* of each row of the matrix: the first column that is not 0 */
} LightModel;

void light_model_plan(LightModel *model, Arena *arena, int count);

void light_model_forget(LightModel *model);

/* Improves the model from where it stands. The middle camera's level and casts are 0. */
void light_model_refine(LightModel *model, const LightSample *samples, int count, int rounds);

#endif
