/* Median passes: colour differences change slowly, so their outliers are fringes. */
#ifndef WEFT_KERNELS_DEMOSAIC_MEDIAN_H
#define WEFT_KERNELS_DEMOSAIC_MEDIAN_H

#include "kernels/demosaic/tile.h"

enum { PLANE_RED_LESS_GREEN = PLANE_SPARE, PLANE_BLUE_LESS_GREEN, MEDIAN_PLANES };

INLINE void median_differences(Site site) {
    const Lanes green = get(site, PLANE_GREEN, 0, 0);
    put(site, PLANE_RED_LESS_GREEN, half_difference(get(site, PLANE_RED, 0, 0), green));
    put(site, PLANE_BLUE_LESS_GREEN, half_difference(get(site, PLANE_BLUE, 0, 0), green));
}

INLINE Lanes middle_of(Lanes a, Lanes b, Lanes c) {
    return most(least(a, b), least(most(a, b), c));
}

typedef struct Sorted {
    Lanes low, middle, high;
} Sorted;

INLINE Sorted sorted_row(Site site, i32 plane, i32 dy) {
    /* First the two that the quad's other column has as well, so that it can share the work. */
    const Lanes a = get(site, plane, -site.x, dy), b = get(site, plane, 1 - site.x, dy);
    const Lanes c = get(site, plane, site.x ? 1 : -1, dy);
    const Sorted sorted = {least(least(a, b), c), middle_of(a, b, c), most(most(a, b), c)};
    return sorted;
}

INLINE Lanes median_around(Site site, i32 plane) {
    const Sorted a = sorted_row(site, plane, -site.y), b = sorted_row(site, plane, 1 - site.y);
    const Sorted c = sorted_row(site, plane, site.y ? 1 : -1);
    return middle_of(most(most(a.low, b.low), c.low), middle_of(a.middle, b.middle, c.middle),
                     least(least(a.high, b.high), c.high));
}

/* Moves a colour until its difference from green is the median one. */
INLINE void follow_median(Site site, i32 plane, i32 differences) {
    put(site, plane,
        moved_twice(get(site, plane, 0, 0), median_around(site, differences),
                    get(site, differences, 0, 0)));
}

/* Where red or blue was measured and must stay, green goes half of the way instead. */
INLINE void green_follows_median(Site site, i32 differences) {
    put(site, PLANE_GREEN,
        moved(get(site, PLANE_GREEN, 0, 0), get(site, differences, 0, 0),
              median_around(site, differences)));
}

INLINE void median_update(Site site) {
    if (site.x || site.y)
        follow_median(site, PLANE_RED, PLANE_RED_LESS_GREEN);
    else
        green_follows_median(site, PLANE_RED_LESS_GREEN);
    if (!site.x || !site.y)
        follow_median(site, PLANE_BLUE, PLANE_BLUE_LESS_GREEN);
    else
        green_follows_median(site, PLANE_BLUE_LESS_GREEN);
}

INLINE void median_stages(Tile tile, i32 passes) {
    for (i32 reach = passes; reach > 0; reach--) {
        EACH_SITE(tile, reach, median_differences(site))
        STAGE_DONE();
        EACH_SITE(tile, reach - 1, median_update(site))
        STAGE_DONE();
    }
}

#endif
