#ifndef WEFT_KERNELS_DEMOSAIC_BILINEAR_H
#define WEFT_KERNELS_DEMOSAIC_BILINEAR_H

#include "kernels/demosaic/tile.h"

INLINE Colour bilinear(Site site) {
    const Lanes own = get(site, PLANE_MOSAIC, 0, 0);
    const Lanes in_row = mean_across(site, PLANE_MOSAIC, 1, 0);
    const Lanes in_column = mean_across(site, PLANE_MOSAIC, 0, 1);
    if (is_green(site))
        return colour_at(site, in_row, own, in_column);
    return colour_at(site, own, mean(in_row, in_column), mean_diagonal(site, PLANE_MOSAIC));
}

#endif
