#include "calib/doubts.h"

#include "calib/bundle.h"
#include "calib/pair_fit.h"
#include "calib/picture.h"

enum { GRID = 24, LEAST_CANDIDATES = 24 };

/* Pictures for a panorama overlap by a quarter or a half. A hand that tries to keep still moves by
 * less than a tenth of the picture. */
#define WHOLE_OVERLAP 0.9
/* These are fractions of the diameter. Control points are chosen to fit, so a typical error of this
 * much shows in any seam. Features are matched without a model, and so measure the parallax of the
 * whole scene; a seam can avoid the near things only if most features fit within twice as much. */
#define LARGE_RESIDUAL 0.0075
#define LARGE_PARALLAX (2 * LARGE_RESIDUAL)

/* Returns the fraction of one picture that the other shows too. */
static double overlap_of(const Calibration *calib, const Solution *solution, int inner, int outer) {
    const Picture *picture = &calib->pictures[inner];
    int count = 0, shared = 0;
    for (int row = 0; row < GRID; row++)
        for (int column = 0; column < GRID; column++) {
            const double at[2] = {(column + 0.5) / GRID * picture->width,
                                  (row + 0.5) / GRID * picture->height};
            double there[2];
            if (picture_margin(picture, at) < 0)
                continue;
            count++;
            shared +=
                camera_transfer(&solution->cameras[inner], &solution->cameras[outer], at, there) &&
                picture_margin(&calib->pictures[outer], there) >= 0;
        }
    return (double)shared / MAX(count, 1);
}

static double scale_of(const Calibration *calib, const Solution *solution, int picture) {
    return solution->cameras[picture].lens.focal / calib->pictures[picture].diameter;
}

Redundancy doubts_find_redundancy(const Calibration *calib, const Solution *solution) {
    Redundancy found = {0};
    for (const Link *link = solution->links; link < solution->links + solution->link_count;
         link++) {
        if (!link->used)
            continue;
        const int *ends = link->pictures;
        const double overlaps[2] = {overlap_of(calib, solution, ends[0], ends[1]),
                                    overlap_of(calib, solution, ends[1], ends[0])};
        const int side = overlaps[1] >= overlaps[0];
        if (overlaps[side] < WHOLE_OVERLAP || found.pairs++)
            continue;
        found.inner = ends[side];
        found.outer = ends[!side];
        found.overlap = overlaps[side];
        found.zoom =
            scale_of(calib, solution, found.inner) / scale_of(calib, solution, found.outer);
    }
    return found;
}

/* Returns the median error of a link's features, as a fraction of the diameter, or 0 if they are
 * too few. A dual fisheye's say nothing, as many of them match the camera's own body. */
static double parallax_of(const Calibration *calib, const Solution *solution, const Link *link) {
    enum { SAMPLES = 256 };
    const Pair *pair = calibration_pair(calib, link->pictures[0], link->pictures[1]);
    const Matches *matches = pair ? &pair->candidates : &(Matches){0};
    if (calib->dual || matches->count < LEAST_CANDIDATES)
        return 0;
    double errors[SAMPLES];
    const int count = MIN(matches->count, SAMPLES);
    for (int i = 0; i < count; i++)
        errors[i] = match_error(solution, link, &matches->items[i * matches->count / count], 1);
    return median(errors, count) / calib->pictures[link->pictures[1]].diameter;
}

/* One link in many may have a passer-by or a false match, so a quarter of them must misfit. One
 * that is wide open is enough, since a part of the panorama may hang by it. */
const Link *doubts_find_misfit(const Calibration *calib, const Solution *solution, double *pixels) {
    const Link *worst = NULL;
    int links = 0, misfits = 0;
    bool is_torn = false;
    *pixels = 0;
    for (const Link *link = solution->links; link < solution->links + solution->link_count;
         link++) {
        if (!link->used)
            continue;
        links++;
        const double residual = link_error(calib, solution, link);
        const double parallax = parallax_of(calib, solution, link);
        if (residual < LARGE_RESIDUAL && parallax < LARGE_PARALLAX)
            continue;
        misfits++;
        is_torn |= residual > WIDE_GAP;
        const double error = MAX(residual, parallax) * calib->pictures[link->pictures[1]].diameter;
        if (error > *pixels) {
            *pixels = error;
            worst = link;
        }
    }
    return is_torn || 4 * misfits >= links ? worst : NULL;
}
