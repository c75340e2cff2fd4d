/* Helpers that AHD and the fine method share, since both interpolate along rows and along
 * columns. */
#ifndef WEFT_KERNELS_DEMOSAIC_DIRECTIONS_H
#define WEFT_KERNELS_DEMOSAIC_DIRECTIONS_H

#include "kernels/demosaic/tile.h"

enum { ALONG_ROW, ALONG_COLUMN };

/* Estimates the other colour of a row or column at this site: the mean of its neighbours, corrected
 * by the second derivative of the site's own colour (Hamilton and Adams). */
INLINE Lanes estimate_along(Site site, i32 dx, i32 dy) {
    return add_half_difference(mean_across(site, PLANE_MOSAIC, dx, dy),
                               get(site, PLANE_MOSAIC, 0, 0),
                               mean_across(site, PLANE_MOSAIC, 2 * dx, 2 * dy));
}

/* One plane can hold a value for both directions of each red and blue site, since the green sites
 * are unused. This returns the site, in the same row of the quad, that holds a direction's
 * value. */
INLINE Site slot_of(Site site, i32 direction) {
    return site_offset(site, (site.x ^ direction) - site.x, 0);
}

#endif
