/* What the methods that interpolate along rows and along columns have in common. */
#ifndef WEFT_KERNELS_DEMOSAIC_DIRECTIONS_H
#define WEFT_KERNELS_DEMOSAIC_DIRECTIONS_H

#include "kernels/demosaic/tile.h"

enum { ALONG_ROW, ALONG_COLUMN };

/* The line's other colour: the mean of its neighbours, bent as this site's colour is (Hamilton and
 * Adams). */
INLINE Lanes estimate_along(Site site, i32 dx, i32 dy) {
    return moved_half(mean_across(site, PLANE_MOSAIC, dx, dy), get(site, PLANE_MOSAIC, 0, 0),
                      mean_across(site, PLANE_MOSAIC, 2 * dx, 2 * dy));
}

/* One plane holds a value for both directions of each red and blue site: the column's lies at the
 * green site in that row of the quad. */
INLINE Site slot_of(Site site, i32 direction) {
    return beside(site, (site.x ^ direction) - site.x, 0);
}

#endif
