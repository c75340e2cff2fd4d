/* Automatic exposure finds colour gains that make the cameras agree, from a sample of their shared
 * cells. */
#ifndef WEFT_STITCH_EXPOSURE_H
#define WEFT_STITCH_EXPOSURE_H

#include "stitch/color_gain.h"
#include "stitch/light_model.h"
#include "stitch/overlaps.h"

typedef struct Exposure {
    int pair_count; /* 0 if there is nothing to match */
    Probe *pairs;
    DeviceRef probes, colors;
    i16 (*host_colors)[4];
    Fence measured;
    double (*to_rgb)[3][4]; /* Each camera's matrix from a probe's colour to RGB. */
    float *logarithms;
    LightSample *samples;
    /* The least squared radius of any pair. The model's radii start there: a lens that is seen only
     * at its rim may darken steeply there, and that says nothing of its middle. */
    double innermost;
    LightModel model;
    Light smoothed; /* This follows the model slowly, and is what gets applied. */
    bool has_begun;
    bool is_pending; /* A measurement has been queued, and not used yet. */
} Exposure;

void exposure_plan(Exposure *exposure, Plan *plan, const Overlaps *overlaps);

/* Carries on from the gains that were found for other overlaps of the same cameras. */
void exposure_resume(Exposure *exposure, const Exposure *earlier);

/* Queues the probes. They read only the frames' addresses from `cameras`, and not the gains. */
void exposure_measure(Exposure *exposure, const Plan *plan, DeviceRef frames, DeviceRef cameras);

/* Waits for the measurement, and moves the gains towards its solution. With `afresh`, earlier
 * frames are forgotten and the gains move all the way. */
void exposure_update(Exposure *exposure, const Plan *plan, bool afresh);

ColorGain exposure_gain(const Exposure *exposure, int camera);

#endif
