/* Shading from single pictures. Two opposite fisheyes overlap only at their rims, which shows the
 * ratio of their falloffs and not the part that they share. But a scene has no rings round a lens's
 * axis, so a change from one ring to the next that is the same all round belongs to the lens. */
#ifndef WEFT_STITCH_RINGS_H
#define WEFT_STITCH_RINGS_H

#include "stitch/shading.h"

enum {
    FIRST_RING = 10, /* Rings lie at the knots of the shading curve, from this one outwards. */
    RING_STEPS = SHADING_STEPS - 1 - FIRST_RING,
    MOST_RING_CAMERAS = 4,
    MOST_SPOKES = 128,
    MOST_RING_PROBES = MOST_RING_CAMERAS * (RING_STEPS + 1) * MOST_SPOKES,
};

/* The typical change of a picture from one ring to the next. */
typedef struct RingStep {
    double slope[CHANNELS]; /* of the logarithms of coded values */
    double variance;        /* of the slope; 0 if it has not been measured */
    double value;           /* the coded value at which it was measured */
} RingStep;

typedef struct RingCamera {
    int camera;
    int probes[RING_STEPS + 1][MOST_SPOKES]; /* NO_INDEX where the camera sees nothing */
    RingStep steps[RING_STEPS];
    double saved[RING_STEPS][CHANNELS]; /* the slopes of the shading that the rig has saved */
    double scene_slope; /* the standard deviation of the slope that the scene itself has */
} RingCamera;

typedef struct Rings {
    int count, spokes;
    RingCamera *cameras;
} Rings;

/* Chooses the cameras that need rings, and lists their probes after the first `count`. Returns how
 * many probes there are then. */
int rings_plan(Rings *rings, Plan *plan, const Shading *shading, LightProbes *probes, int count);

void rings_forget(Rings *rings);

/* Reads the probes, and averages their slopes with those that were read before. */
void rings_read(Rings *rings, const LightProbes *probes);

/* `unit` is the weight of an equation whose deviation is 1. */
void rings_add_equations(const Rings *rings, const Shading *shading, LeastSquares *system,
                         const double (*values)[CHANNELS], double rolloff, double unit);

#endif
