/* Runs every stage between loading a tile and storing it, on every device. */
#ifndef WEFT_KERNELS_DEMOSAIC_STAGES_H
#define WEFT_KERNELS_DEMOSAIC_STAGES_H

#include "kernels/demosaic/ahd.h"
#include "kernels/demosaic/develop.h"
#include "kernels/demosaic/fine.h"
#include "kernels/demosaic/headroom.h"
#include "kernels/demosaic/median.h"

INLINE void bilinear(Site site) {
    const Lanes own = get(site, PLANE_MOSAIC, 0, 0);
    const Lanes in_row = mean_across(site, PLANE_MOSAIC, 1, 0);
    const Lanes in_column = mean_across(site, PLANE_MOSAIC, 0, 1);
    if (is_green(site))
        put_colour(site, colour_at(site, in_row, own, in_column));
    else
        put_colour(
            site, colour_at(site, own, mean(in_row, in_column), mean_diagonal(site, PLANE_MOSAIC)));
}

INLINE void run_stages(Tile tile, const DemosaicArgs *args, i32 method) {
    if (args->has_levels)
        EACH_SITE(tile, tile.halo, develop_levels(site, args))
    STAGE_DONE();
    if (method == METHOD_AHD) {
        ahd_stages(tile, args->passes, args->radius, args->view);
    } else if (method == METHOD_FINE) {
        fine_stages(tile, args->passes);
    } else {
        EACH_SITE(tile, args->passes, bilinear(site))
        STAGE_DONE();
    }
    median_stages(tile, args->passes);
    if (args->has_headroom) {
        EACH_SITE(tile, 0, rebuild_clipped(site, args))
        EACH_SITE_ROLLED(tile, 0, develop_radiance(site, args))
    }
    if (args->has_matrix)
        EACH_SITE_ROLLED(tile, 0, develop_matrix(site, args))
    for (i32 plane = PLANE_RED; args->has_curve && plane <= PLANE_BLUE; plane++)
        EACH_SITE_ROLLED(tile, 0, develop_curve(site, plane))
    STAGE_DONE();
}

#endif
