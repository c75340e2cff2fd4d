/* The fine method. Green is gradient-based and threshold-free (after Pekkucuksen and Altunbasak,
 * 2010): colour differences from four sides are mixed by how steady each side is. Red and blue then
 * take on as much of green's detail as they are seen to share, which is the idea of residual
 * interpolation (Kiku and others, 2014) and keeps saturated colours clean. */
#ifndef WEFT_KERNELS_DEMOSAIC_FINE_H
#define WEFT_KERNELS_DEMOSAIC_FINE_H

#include "kernels/demosaic/directions.h"

enum {
    PLANE_DIFFERENCES = PLANE_SPARE,         /* green less the other colour; one a direction */
    PLANE_GRADIENTS = PLANE_DIFFERENCES + 2, /* of those; one a direction */
    PLANE_UNREST = PLANE_GRADIENTS + 2,      /* their sums, in slots */
    /* These take the place of planes that are done with. */
    PLANE_RESIDUAL = PLANE_GRADIENTS, /* the final green less what was measured */
    PLANE_DETAIL = PLANE_DIFFERENCES, /* the curvature of red or blue */
    PLANE_MISFIT,                     /* that of the residual */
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
        gap(get(site, plane, -dx, -dy), get(site, plane, dx, dy)) >> 1);
}

INLINE Lanes sum_in_row(Site site, i32 plane, i32 dy) {
    return capped_sum(capped_sum(get(site, plane, -1, dy), get(site, plane, 0, dy)),
                      get(site, plane, 1, dy));
}

/* Never less than a trace of the signal, so that noise does not decide between calm sides. */
INLINE void fine_unrest(Site site, i32 direction) {
    const i32 plane = PLANE_GRADIENTS + direction;
    if (!is_green(site))
        put(slot_of(site, direction), PLANE_UNREST,
            capped_sum(
                capped_sum(sum_in_row(site, plane, -1), sum_in_row(site, plane, 0)),
                capped_sum(sum_in_row(site, plane, 1), (get(site, PLANE_MOSAIC, 0, 0) >> 7) + 1)));
}

/* Goes from a towards b by so many 256ths. */
INLINE Lanes between(Lanes a, Lanes b, Lanes part) {
    const Lanes fraction = (part << 8) - (part >> 8);
    return a - scaled(a, fraction) + scaled(b, fraction);
}

typedef struct Guess {
    Lanes value, weight;
} Guess;

INLINE Lanes unrest_towards(Site site, i32 dx, i32 dy) {
    return get(slot_of(beside(site, 2 * dx, 2 * dy), dy != 0), PLANE_UNREST, 0, 0);
}

/* The weight falls with the square of the side's unrest, from 8192 for the calmest. */
INLINE Guess guess_towards(Site site, i32 dx, i32 dy, Lanes calmest) {
    const i32 plane = PLANE_DIFFERENCES + (dy != 0);
    const Lanes near = mean(get(site, plane, 0, 0), get(site, plane, dx, dy));
    const Lanes far = mean(get(site, plane, 2 * dx, 2 * dy), get(site, plane, 3 * dx, 3 * dy));
    const Lanes calm = share(calmest, unrest_towards(site, dx, dy));
    const Guess guess = {mean(near, far), scaled(calm << 7, calm << 6)};
    return guess;
}

INLINE Guess joined(Guess a, Guess b) {
    const Lanes weight = a.weight + b.weight;
    const Guess both = {between(a.value, b.value, share(b.weight, weight)), weight};
    return both;
}

INLINE void fine_green(Site site) {
    if (is_green(site)) {
        put(site, PLANE_GREEN, get(site, PLANE_MOSAIC, 0, 0));
        return;
    }
    const Lanes calmest = least(least(unrest_towards(site, -1, 0), unrest_towards(site, 1, 0)),
                                least(unrest_towards(site, 0, -1), unrest_towards(site, 0, 1)));
    const Guess row =
        joined(guess_towards(site, -1, 0, calmest), guess_towards(site, 1, 0, calmest));
    const Guess column =
        joined(guess_towards(site, 0, -1, calmest), guess_towards(site, 0, 1, calmest));
    const Lanes residual = joined(row, column).value;
    put(site, PLANE_RESIDUAL, residual);
    /* Starting from an estimate keeps the last bit, which a half difference lacks. */
    put(site, PLANE_GREEN,
        moved_twice(estimate_along(site, 1, 0), residual, get(site, PLANE_DIFFERENCES, 0, 0)));
}

INLINE Lanes curvature(Site site, i32 plane) {
    return gap(get(site, plane, 0, 0),
               mean(mean_across(site, plane, 2, 0), mean_across(site, plane, 0, 2)));
}

INLINE void fine_curvatures(Site site) {
    if (is_green(site))
        return;
    put(site, PLANE_DETAIL, curvature(site, PLANE_MOSAIC) >> 1);
    put(site, PLANE_MISFIT, curvature(site, PLANE_RESIDUAL));
}

/* Over the nearest sites in that direction; with both dx and dy, over all four diagonal ones. */
INLINE Lanes mean_nearest(Site site, i32 plane, i32 dx, i32 dy) {
    return dx && dy ? mean_diagonal(site, plane) : mean_across(site, plane, dx, dy);
}

/* A colour follows green in full where that explains its detail, and less as the misfit grows
 * beyond a quarter of the two. */
INLINE Lanes colour_from(Site site, i32 dx, i32 dy) {
    const Lanes smooth = mean_nearest(site, PLANE_MOSAIC, dx, dy);
    const Lanes sharp =
        moved(smooth, get(site, PLANE_GREEN, 0, 0), mean_nearest(site, PLANE_GREEN, dx, dy));
    const Lanes misfit = mean_nearest(site, PLANE_MISFIT, dx, dy);
    const Lanes both =
        capped_sum(capped_sum(misfit, mean_nearest(site, PLANE_DETAIL, dx, dy)), lanes_of(64));
    const Lanes doubt = most(share(misfit, both), lanes_of(64)) - lanes_of(64);
    return between(sharp, smooth, doubt);
}

INLINE void fine_colours(Site site) {
    const bool green = is_green(site);
    const Lanes in_row = green ? colour_from(site, 1, 0) : get(site, PLANE_MOSAIC, 0, 0);
    const Lanes other = colour_from(site, !green, 1);
    put(site, site.y ? PLANE_BLUE : PLANE_RED, in_row);
    put(site, site.y ? PLANE_RED : PLANE_BLUE, other);
}

INLINE void fine_stages(Tile tile, i32 reach) {
    EACH_SITE(tile, reach + 7, fine_differences(site))
    STAGE_DONE();
    EACH_SITE(tile, reach + 6, (fine_gradient(site, ALONG_ROW), fine_gradient(site, ALONG_COLUMN)))
    STAGE_DONE();
    EACH_SITE(tile, reach + 5, (fine_unrest(site, ALONG_ROW), fine_unrest(site, ALONG_COLUMN)))
    STAGE_DONE();
    EACH_SITE(tile, reach + 3, fine_green(site))
    STAGE_DONE();
    EACH_SITE(tile, reach + 1, fine_curvatures(site))
    STAGE_DONE();
    EACH_SITE(tile, reach, fine_colours(site))
    STAGE_DONE();
}

#endif
