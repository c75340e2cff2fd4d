/* The photometric model says how bright each camera shows the scene. It is solved from cells that
 * two cameras see.
 *
 * A change of exposure multiplies u = v / (1 - rolloff v), where v is a coded value; see ColorGain.
 * To each channel of the logarithm of u in a cell, a camera adds its level and its lens's shading.
 */
#ifndef WEFT_STITCH_LIGHT_MODEL_H
#define WEFT_STITCH_LIGHT_MODEL_H

#include "stitch/rings.h"

/* One cell as two cameras see it. Its equation gives the first camera's light less the second's,
 * and starts with their levels. */
typedef struct LightSample {
    Term terms[2 + 2 * SHADING_TERMS];
    int term_count;
    float saved[CHANNELS]; /* the part that the rig's saved shading explains */
    float colors[2][3];
    float confidence; /* 0 if the cell could not be read */
} LightSample;

/* How well the model fits, and what it has found beside its unknowns. */
typedef struct LightFit {
    double rolloff;
    double spread;       /* This is the samples' mean error, with outliers clamped. */
    double usual_spread; /* This follows the spread slowly. */
    double raw_spread;   /* So does this, but dark cells and those with edges count fully in it. */
    /* The root mean square of the shading that the samples show, in brightness and in the casts. */
    double shading[2];
} LightFit;

/* The spread leaps when something passes close by, or a camera's exposure changes. This then falls
 * from 1 towards 0, and slows whatever should not follow. */
static inline double light_fit_calm(const LightFit *fit) {
    const double ratio = fmin(fit->usual_spread / fit->spread, 1);
    return ratio * ratio;
}

typedef struct LightPart LightPart;

typedef struct LightModel {
    int count, anchor; /* The anchor is NO_INDEX if the median camera keeps its level. */
    double most_rolloff, log_scale;
    Shading shading;
    Rings rings;
    LightSample *samples;
    LightPart *parts;
    int sample_count, part_count;
    double confidence; /* the total of the samples' */
    Pool *pool;
    double (*values)[CHANNELS]; /* The cameras' levels and casts come first, then the shading. */
    LightFit fit;
    double *nominal; /* the level that each camera's exposure value stands for, or NAN */
    bool *is_known;  /* Whether each camera has had a sample, or has a nominal level. */
    LeastSquares system;
    double *scratch;
} LightModel;

/* The first probes are these many pairs. Those of the rings are listed after them, and the count of
 * all is returned. */
int light_model_plan(LightModel *model, Plan *plan, LightProbes *probes, int pair_count);

/* Leaves only what the exposure values say. */
void light_model_forget(LightModel *model);

/* Copies what has been learnt from other overlaps of the same cameras. */
void light_model_copy(LightModel *model, const LightModel *source);

/* Solves the model afresh, by iteratively reweighted least squares. After this call and the next,
 * the level and casts of the anchor, or else of the median camera, are 0. */
void light_model_solve(LightModel *model);

/* Runs one round, in which the levels and casts move all the way, and the shading and the rolloff
 * only this fraction of it. */
void light_model_follow(LightModel *model, double rate);

#endif
