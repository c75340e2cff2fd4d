/* Median filtering of the colour differences. Those change slowly in real scenes, so their outliers
 * are colour fringes. */
#ifndef WEFT_KERNELS_DEMOSAIC_MEDIAN_H
#define WEFT_KERNELS_DEMOSAIC_MEDIAN_H

#include "kernels/demosaic/tile.h"

enum { PLANE_RED_MINUS_GREEN = PLANE_SPARE, PLANE_BLUE_MINUS_GREEN, MEDIAN_PLANES };

INLINE void median_differences(Site site) {
    const Lanes green = get(site, PLANE_GREEN, 0, 0);
    put(site, PLANE_RED_MINUS_GREEN, half_difference(get(site, PLANE_RED, 0, 0), green));
    put(site, PLANE_BLUE_MINUS_GREEN, half_difference(get(site, PLANE_BLUE, 0, 0), green));
}

INLINE Lanes median_of_three(Lanes a, Lanes b, Lanes c) {
    return lanes_max(lanes_min(a, b), lanes_min(lanes_max(a, b), c));
}

typedef struct Sorted {
    Lanes low, middle, high;
} Sorted;

INLINE Sorted sorted_row(Site site, i32 plane, i32 dy) {
    /* a and b are the two samples that the quad's other column uses too, so the compiler can share
     * their comparison. */
    const Lanes a = get(site, plane, -site.x, dy), b = get(site, plane, 1 - site.x, dy);
    const Lanes c = get(site, plane, site.x ? 1 : -1, dy);
    const Sorted sorted = {lanes_min(lanes_min(a, b), c), median_of_three(a, b, c),
                           lanes_max(lanes_max(a, b), c)};
    return sorted;
}

INLINE Lanes median_around(Site site, i32 plane) {
    const Sorted a = sorted_row(site, plane, -site.y), b = sorted_row(site, plane, 1 - site.y);
    const Sorted c = sorted_row(site, plane, site.y ? 1 : -1);
    return median_of_three(lanes_max(lanes_max(a.low, b.low), c.low),
                           median_of_three(a.middle, b.middle, c.middle),
                           lanes_min(lanes_min(a.high, b.high), c.high));
}

/* Changes a colour so that its difference from green is the median one. */
INLINE void follow_median(Site site, i32 plane, i32 differences) {
    put(site, plane,
        add_double_difference(get(site, plane, 0, 0), median_around(site, differences),
                              get(site, differences, 0, 0)));
}

/* Where red or blue was measured and must not change, green makes half of the correction
 * instead. */
INLINE void green_follows_median(Site site, i32 differences) {
    put(site, PLANE_GREEN,
        add_difference(get(site, PLANE_GREEN, 0, 0), get(site, differences, 0, 0),
                       median_around(site, differences)));
}

INLINE void median_update(Site site) {
    if (site.x || site.y)
        follow_median(site, PLANE_RED, PLANE_RED_MINUS_GREEN);
    else
        green_follows_median(site, PLANE_RED_MINUS_GREEN);
    if (!site.x || !site.y)
        follow_median(site, PLANE_BLUE, PLANE_BLUE_MINUS_GREEN);
    else
        green_follows_median(site, PLANE_BLUE_MINUS_GREEN);
}

INLINE void median_stages(Tile tile, i32 passes) {
    for (i32 margin = passes; margin > 0; margin--) {
        EACH_SITE(tile, margin, median_differences(site))
        STAGE_DONE();
        EACH_SITE(tile, margin - 1, median_update(site))
        STAGE_DONE();
    }
}

#endif
