/* Runs every stage between loading a tile and storing it, on every device. */
#ifndef WEFT_KERNELS_DEMOSAIC_STAGES_H
#define WEFT_KERNELS_DEMOSAIC_STAGES_H

#include "kernels/demosaic/ahd.h"
#include "kernels/demosaic/bilinear.h"
#include "kernels/demosaic/develop.h"
#include "kernels/demosaic/fine.h"
#include "kernels/demosaic/full_colour.h"
#include "kernels/demosaic/headroom.h"
#include "kernels/demosaic/median.h"

INLINE void run_stages(Tile tile, const DemosaicArgs *args, i32 method, bool has_headroom) {
    if (args->has_levels)
        EACH_SITE(tile, tile.halo, develop_levels(site, args))
    STAGE_DONE();
    if (method == METHOD_AHD) {
        ahd_stages(tile, args->passes, args->radius, args->view);
    } else if (method == METHOD_FINE) {
        fine_stages(tile, args->passes);
    } else if (method == METHOD_BILINEAR) {
        EACH_SITE(tile, args->passes, put_colour(site, bilinear(site)))
        STAGE_DONE();
    }
    median_stages(tile, args->passes);
    if (has_headroom)
        headroom_stages(tile, args, method);
    if (args->has_matrix)
        EACH_SITE_ROLLED(tile, 0, develop_matrix(site, args))
    for (i32 plane = PLANE_RED; args->has_curve && plane <= PLANE_BLUE; plane++)
        EACH_SITE_ROLLED(tile, 0, develop_curve(site, plane))
    STAGE_DONE();
}

#endif
