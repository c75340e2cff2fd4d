#include "calib/flat/priors.h"

/* These are the usual stretch of a scanner, and the usual tilt of a camera that looks down. */
#define USUAL_STRETCH 0.005
#define USUAL_TILT RADIANS(3)
#define SQUARED_TAIL_START 4.0 /* A prior pulls hardest at two standard deviations. */

/* Quarter turns do not count, as a scan may lie either way and a drone flies to and fro. */
static double deviation(int which, double value, double from) {
    return which == ANGLE ? remainder(value - from, EXACT_PI / 2) : value - from;
}

/* Neighbours are measured well even in a strip that has drifted, so they give the usual spread. */
static Prior usual_value(const Mosaic *mosaic, const Link *const *links, int count, int which,
                         double *scratch) {
    const Placement *placements = mosaic->placements;
    const double first = placements[links[0]->pictures[0]].values[which];
    for (int i = 0; i < count; i++)
        scratch[i] = deviation(which, placements[links[i]->pictures[i % 2]].values[which], first);
    const double mean = first + median(scratch, count);
    for (int i = 0; i < count; i++) {
        const int *ends = links[i]->pictures;
        scratch[i] = fabs(
            deviation(which, placements[ends[0]].values[which], placements[ends[1]].values[which]));
    }
    return (Prior){mean, median(scratch, count)};
}

Priors priors_find(const Mosaic *mosaic, const Link *const *links, int count, double noise,
                   double *scratch) {
    Priors priors;
    priors.scale = usual_value(mosaic, links, count, LOG_SCALE, scratch);
    priors.angle = usual_value(mosaic, links, count, ANGLE, scratch);
    priors.scale.sigma = fmax(priors.scale.sigma, noise);
    priors.angle.sigma = fmax(priors.angle.sigma, noise);
    return priors;
}

/* A prior on a position only keeps the mosaic from drifting as a whole. The values of a known lens
 * are changes. */
static Prior prior_of(const Priors *priors, const Picture *picture, const Estimate *estimate,
                      int slot) {
    const double hinted = picture->hinted_focal[0];
    switch (slot) {
    case AT_X:
    case AT_Y:
        return (Prior){estimate->start[slot], 10 * picture->diameter};
    case LOG_SCALE:
        return priors->scale;
    case ANGLE:
        return priors->angle;
    case STRETCH:
    case SHEAR:
        return (Prior){0, USUAL_STRETCH};
    case TILT_X:
    case TILT_Y:
        return (Prior){0, USUAL_TILT};
    case PLACEMENT_VALUES + LOG_FOCAL:
        return picture->input->info.lens ? (Prior){0, 0.02}
               : hinted                  ? (Prior){exact_log(hinted), 0.04}
                                         : (Prior){exact_log(picture->diameter), 0.4};
    case PLACEMENT_VALUES + DISTORTION_B:
        return (Prior){0, 0.01};
    default:
        return (Prior){0, 0.003};
    }
}

double priors_add(const Priors *priors, const Picture *picture, const Estimate *estimate, int slot,
                  double *diagonal, double *gradient) {
    const Prior prior = prior_of(priors, picture, estimate, slot);
    const double off = deviation(slot, estimate->values[slot], prior.mean);
    const double tail = 1 + square(off / prior.sigma) / SQUARED_TAIL_START;
    *diagonal += 1 / (square(prior.sigma) * tail);
    *gradient += off / (square(prior.sigma) * tail);
    return SQUARED_TAIL_START * exact_log(tail);
}
