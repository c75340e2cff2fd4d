/* The fine method. Green is gradient-based and threshold-free (GBTF, after Pekkucuksen and
 * Altunbasak, 2010): colour differences from four sides are averaged, with weights that fall as
 * their gradients grow. Red and blue then copy as much of green's detail as they are seen to share.
 * That is the idea of residual interpolation (Kiku and others, 2014), and keeps saturated colours
 * clean. */
#ifndef WEFT_KERNELS_DEMOSAIC_FINE_H
#define WEFT_KERNELS_DEMOSAIC_FINE_H

#include "kernels/demosaic/directions.h"

enum {
    /* Green minus the other colour, with a plane for each direction. */
    PLANE_DIFFERENCES = PLANE_SPARE,
    /* The gradients of those, with a plane for each direction. */
    PLANE_GRADIENTS = PLANE_DIFFERENCES + 2,
    PLANE_GRADIENT_SUMS = PLANE_GRADIENTS + 2, /* Their 3x3 sums, placed by slot_of. */
    /* These reuse planes that are no longer needed. */
    PLANE_RESIDUAL = PLANE_GRADIENTS,    /* The final green minus the measured colour. */
    PLANE_LAPLACIAN = PLANE_DIFFERENCES, /* The Laplacian of red or blue. */
    PLANE_RESIDUAL_LAPLACIAN,            /* The Laplacian of the residual. */
};

INLINE Lanes difference_along(Site site, i32 dx, i32 dy) {
    const Lanes own = get(site, PLANE_MOSAIC, 0, 0), other = estimate_along(site, dx, dy);
    return is_green(site) ? half_difference(own, other) : half_difference(other, own);
}

INLINE void fine_differences(Site site) {
    put(site, PLANE_DIFFERENCES + ALONG_ROW, difference_along(site, 1, 0));
    put(site, PLANE_DIFFERENCES + ALONG_COLUMN, difference_along(site, 0, 1));
}

INLINE void fine_gradient(Site site, i32 direction) {
    const i32 plane = PLANE_DIFFERENCES + direction, dx = 1 - direction, dy = direction;
    put(site, PLANE_GRADIENTS + direction,
        lanes_abs_diff(get(site, plane, -dx, -dy), get(site, plane, dx, dy)) >> 1);
}

INLINE Lanes sum_in_row(Site site, i32 plane, i32 dy) {
    return lanes_add_sat(lanes_add_sat(get(site, plane, -1, dy), get(site, plane, 0, dy)),
                         get(site, plane, 1, dy));
}

/* A small fraction of the signal is added, so that noise does not decide between flat sides. */
INLINE void fine_gradient_sum(Site site, i32 direction) {
    const i32 plane = PLANE_GRADIENTS + direction;
    if (!is_green(site))
        put(slot_of(site, direction), PLANE_GRADIENT_SUMS,
            lanes_add_sat(lanes_add_sat(sum_in_row(site, plane, -1), sum_in_row(site, plane, 0)),
                          lanes_add_sat(sum_in_row(site, plane, 1),
                                        (get(site, PLANE_MOSAIC, 0, 0) >> 7) + 1)));
}

/* Interpolates from a to b by `part` 256ths. */
INLINE Lanes interpolate(Lanes a, Lanes b, Lanes part) {
    const Lanes fraction = (part << 8) - (part >> 8);
    return a - lanes_mul_high(a, fraction) + lanes_mul_high(b, fraction);
}

typedef struct Estimate {
    Lanes value, weight;
} Estimate;

INLINE Lanes gradient_towards(Site site, i32 dx, i32 dy) {
    return get(slot_of(site_offset(site, 2 * dx, 2 * dy), dy != 0), PLANE_GRADIENT_SUMS, 0, 0);
}

/* The weight is inversely proportional to the square of the side's gradient, and is 8192 for the
 * smoothest side. */
INLINE Estimate estimate_towards(Site site, i32 dx, i32 dy, Lanes min_gradient) {
    const i32 plane = PLANE_DIFFERENCES + (dy != 0);
    const Lanes near = mean(get(site, plane, 0, 0), get(site, plane, dx, dy));
    const Lanes far = mean(get(site, plane, 2 * dx, 2 * dy), get(site, plane, 3 * dx, 3 * dy));
    const Lanes ratio = ratio256(min_gradient, gradient_towards(site, dx, dy));
    const Estimate estimate = {mean(near, far), lanes_mul_high(ratio << 7, ratio << 6)};
    return estimate;
}

INLINE Estimate weighted_mean(Estimate a, Estimate b) {
    const Lanes weight = a.weight + b.weight;
    const Estimate both = {interpolate(a.value, b.value, ratio256(b.weight, weight)), weight};
    return both;
}

INLINE void fine_green(Site site) {
    if (is_green(site)) {
        put(site, PLANE_GREEN, get(site, PLANE_MOSAIC, 0, 0));
        return;
    }
    const Lanes min_gradient =
        lanes_min(lanes_min(gradient_towards(site, -1, 0), gradient_towards(site, 1, 0)),
                  lanes_min(gradient_towards(site, 0, -1), gradient_towards(site, 0, 1)));
    const Estimate row = weighted_mean(estimate_towards(site, -1, 0, min_gradient),
                                       estimate_towards(site, 1, 0, min_gradient));
    const Estimate column = weighted_mean(estimate_towards(site, 0, -1, min_gradient),
                                          estimate_towards(site, 0, 1, min_gradient));
    const Lanes residual = weighted_mean(row, column).value;
    put(site, PLANE_RESIDUAL, residual);
    /* A half difference lacks the lowest bit, so green is built on an estimate that has it. */
    put(site, PLANE_GREEN,
        add_double_difference(estimate_along(site, 1, 0), residual,
                              get(site, PLANE_DIFFERENCES, 0, 0)));
}

INLINE Lanes laplacian(Site site, i32 plane) {
    return lanes_abs_diff(get(site, plane, 0, 0),
                          mean(mean_across(site, plane, 2, 0), mean_across(site, plane, 0, 2)));
}

INLINE void fine_laplacians(Site site) {
    if (is_green(site))
        return;
    put(site, PLANE_LAPLACIAN, laplacian(site, PLANE_MOSAIC) >> 1);
    put(site, PLANE_RESIDUAL_LAPLACIAN, laplacian(site, PLANE_RESIDUAL));
}

/* Returns the mean of the two nearest sites in that direction or, if both dx and dy are set, of the
 * four diagonal ones. */
INLINE Lanes mean_nearest(Site site, i32 plane, i32 dx, i32 dy) {
    return dx && dy ? mean_diagonal(site, plane) : mean_across(site, plane, dx, dy);
}

/* A colour copies green's detail fully where that explains its own detail. It copies less as the
 * residual's Laplacian grows beyond a quarter of the sum of both Laplacians. */
INLINE Lanes colour_from(Site site, i32 dx, i32 dy) {
    const Lanes smooth = mean_nearest(site, PLANE_MOSAIC, dx, dy);
    const Lanes sharp = add_difference(smooth, get(site, PLANE_GREEN, 0, 0),
                                       mean_nearest(site, PLANE_GREEN, dx, dy));
    const Lanes residual = mean_nearest(site, PLANE_RESIDUAL_LAPLACIAN, dx, dy);
    const Lanes both = lanes_add_sat(
        lanes_add_sat(residual, mean_nearest(site, PLANE_LAPLACIAN, dx, dy)), lanes_of(64));
    const Lanes smoothing = lanes_max(ratio256(residual, both), lanes_of(64)) - lanes_of(64);
    return interpolate(sharp, smooth, smoothing);
}

INLINE void fine_colours(Site site) {
    const bool green = is_green(site);
    const Lanes in_row = green ? colour_from(site, 1, 0) : get(site, PLANE_MOSAIC, 0, 0);
    const Lanes other = colour_from(site, !green, 1);
    put(site, site.y ? PLANE_BLUE : PLANE_RED, in_row);
    put(site, site.y ? PLANE_RED : PLANE_BLUE, other);
}

INLINE void fine_stages(Tile tile, i32 margin) {
    EACH_SITE(tile, margin + 7, fine_differences(site))
    STAGE_DONE();
    EACH_SITE(tile, margin + 6, (fine_gradient(site, ALONG_ROW), fine_gradient(site, ALONG_COLUMN)))
    STAGE_DONE();
    EACH_SITE(tile, margin + 5,
              (fine_gradient_sum(site, ALONG_ROW), fine_gradient_sum(site, ALONG_COLUMN)))
    STAGE_DONE();
    EACH_SITE(tile, margin + 3, fine_green(site))
    STAGE_DONE();
    EACH_SITE(tile, margin + 1, fine_laplacians(site))
    STAGE_DONE();
    EACH_SITE(tile, margin, fine_colours(site))
    STAGE_DONE();
}

#endif
