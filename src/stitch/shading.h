/* Lens shading as unknowns of the light model.
 *
 * Lenses that are alike share a curve: the logarithm of their falloff at evenly spaced knots of the
 * squared radius, with straight lines between. Each camera adds two terms of its own: a slope, and
 * a bend at the rim. */
#ifndef WEFT_STITCH_SHADING_H
#define WEFT_STITCH_SHADING_H

#include "stitch/color_gain.h"
#include "stitch/least_squares.h"
#include "stitch/light_probes.h"

enum {
    SHADING_STEPS = WEFT_SHADING_STEPS,
    SHADING_KNOTS = SHADING_STEPS + 1,
    MOST_CURVES = 6,
    SHADING_TERMS = 4, /* the most that one place in one camera involves */
};

/* A rig saves its shading as it is at this coded value, so that it holds under any rolloff. */
#define MID_GREY 0.5

/* Returns the share of a small gain in brightness that reaches a coded value; see ColorGain. */
static inline double response_slope(double rolloff, double value) {
    return 1 - rolloff * value;
}

typedef struct Curve {
    int camera; /* the first that has it */
    /* The overlaps show its lenses only between these squared radii. */
    double innermost, outermost;
} Curve;

typedef struct Shading {
    int camera_count, curve_count, own_terms;
    int first_unknown, end_unknown;
    int *curve_of; /* for each camera, or NO_INDEX */
    Curve curves[MOST_CURVES];
} Shading;

/* Gives each camera its curve, and numbers the unknowns from `first_unknown`. Neither depends on
 * the overlaps, so what has been learnt stays valid when they change. */
void shading_plan(Shading *shading, Plan *plan, int first_unknown);

/* Notes that the overlaps reach this probe's radius. */
void shading_reach(Shading *shading, const Probe *probe);

/* Adds to an equation `factor` times the camera's shading at a squared radius from 0 to 1. Returns
 * how many terms it has then. */
int shading_add_terms(const Shading *shading, int camera, double radius, double factor, Term *terms,
                      int count);

/* Adds the equations that keep the curves smooth and the own terms small. `size` is how much
 * shading the overlaps show, and `unit` is the weight of an equation whose deviation is 1. */
void shading_add_priors(const Shading *shading, LeastSquares *system,
                        const double (*values)[CHANNELS], double size, double unit);

/* Gives the falloff that the rig has saved for the camera, at a squared radius from 0 to 1. */
void shading_saved(const Scene *scene, int camera, double radius, double channels[CHANNELS]);

/* Makes a gain undo the camera's saved shading too, unless the rig has Hugin's vignetting for it.
 */
void shading_undo_saved(const Plan *plan, int camera, ColorGain *gain);

/* Gives the value of an equation's terms. */
static inline void terms_sum(const Term *terms, int count, const double (*values)[CHANNELS],
                             double sums[CHANNELS]) {
    double total[CHANNELS] = {0};
    for (const Term *term = terms; term < terms + count; term++)
        for (int channel = 0; channel < CHANNELS; channel++)
            total[channel] += term->factor * values[term->unknown][channel];
    for (int channel = 0; channel < CHANNELS; channel++)
        sums[channel] = total[channel];
}

#endif
