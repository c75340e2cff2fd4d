/* The light model's samples: reading their colours, and turning them into equations. */
#ifndef WEFT_STITCH_LIGHT_SAMPLES_H
#define WEFT_STITCH_LIGHT_SAMPLES_H

#include "stitch/light_model.h"

/* The system's right sides are the channels' errors, and then the rolloff's factors. */
enum { ROLLOFF_SIDE = CHANNELS };

/* What a round learns of the samples beside their equations. */
typedef struct LightSums {
    double count, raw_errors;
    double confidence, limited_errors;
    double weight, shading[2];
    double rolloff_square, rolloff_error; /* the rolloff's own normal equation */
} LightSums;

/* The model's system must have been planned. */
void light_samples_plan(LightModel *model, Plan *plan);

/* Reads the pairs' colours into the samples, and returns how many could be read. */
int light_samples_read(LightModel *model, const LightProbes *probes);

/* Clears the model's system, and adds an equation for each sample that was read. */
LightSums light_samples_add(LightModel *model);

#endif
