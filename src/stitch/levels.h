/* Matching the cameras can ask for more range than the output has. The local level then keeps each
 * part of the panorama near the exposure that its own camera chose. It changes only over about a
 * camera's field of view, so it draws no halos.
 *
 * A still's levels and shoulders follow a survey of its pictures. A video's follow the gains alone,
 * so that nothing that passes by can make them pump. */
#ifndef WEFT_STITCH_LEVELS_H
#define WEFT_STITCH_LEVELS_H

#include "stitch/survey.h"

typedef struct Levels {
    float (*rays)[LEVEL_STEPS + 1][LEVEL_STEPS + 1][3]; /* of each camera's map */
    double *wanted;    /* the logarithm of the level that suits each camera */
    double *urgencies; /* how much each camera counts beside its neighbours */
    bool is_uniform;
} Levels;

void levels_plan(Levels *levels, Plan *plan);

/* `gains` are the cameras' matching gains. */
void levels_choose(Levels *levels, const Plan *plan, const Survey *survey, const ColorGain *gains);

/* Completes a camera's tone for the levels that were chosen last. */
void levels_apply(const Levels *levels, const Plan *plan, const Survey *survey, int camera,
                  const ColorGain *gain, Tone *tone);

/* The shoulder's height for values that reach this far above white. */
double levels_shoulder(double excess);

#endif
