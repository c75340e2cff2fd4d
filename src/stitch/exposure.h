/* Automatic exposure finds colour gains that make the cameras agree, from a sample of their shared
 * cells. */
#ifndef WEFT_STITCH_EXPOSURE_H
#define WEFT_STITCH_EXPOSURE_H

#include "stitch/absence.h"
#include "stitch/color_gain.h"
#include "stitch/light_model.h"

typedef struct Exposure {
    int pair_count;  /* 0 if there is nothing to measure */
    int probe_count; /* of the pairs, and then of the rings */
    LightProbes probes;
    Fence measured;
    const Scene *scene; /* NULL unless exposure is automatic */
    const Absence *absence;
    LightModel model;
    /* These follow the model slowly, and are what gets applied: each camera's level and casts, and
     * the share of the shading's brightness and of its colour that can be believed. */
    double (*levels)[CHANNELS];
    double shading_shares[2];
    int frames_to_rings; /* The rings are read again when this has counted down to 0. */
    bool has_begun;
    bool is_solved;  /* Some frame has had cells that could be read. */
    bool is_pending; /* A measurement has been queued, and not used yet. */
    bool has_rings;  /* That measurement includes the rings. */
} Exposure;

void exposure_plan(Exposure *exposure, Plan *plan, const Overlaps *overlaps,
                   const Absence *absence);

/* Carries on from the gains that were found for other overlaps of the same cameras. */
void exposure_resume(Exposure *exposure, const Exposure *earlier);

/* Queues the probes. They read only the frames' addresses from `cameras`, and not the gains. */
void exposure_measure(Exposure *exposure, const Plan *plan, const Flow *flow, DeviceRef frames,
                      DeviceRef cameras);

/* Waits for the measurement, and moves the gains towards its solution. With `afresh`, earlier
 * frames are forgotten and the gains move all the way. */
void exposure_update(Exposure *exposure, const Plan *plan, bool afresh);

ColorGain exposure_gain(const Exposure *exposure, int camera);

/* Gives the logarithm of the fraction of a mid-grey's red, green and blue that the camera's lens
 * leaves at each knot: what the rig had saved, and what has been found beyond that. Exposure must
 * be automatic. */
void exposure_falloff(const Exposure *exposure, int camera, double logs[SHADING_KNOTS][3]);

#endif
