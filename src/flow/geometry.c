#include "flow/geometry.h"

#include "base/exact_math.h"
#include "base/util.h"

#include <math.h>

/* The reach is this fraction of a lens's diagonal field of view, up to a limit. */
#define REACH_FRACTION 0.15
#define LONGEST_REACH RADIANS(12)
#define WIDE_REACHES 2.5
/* The search covers disparities of at least this fraction of the reach, to either side. */
#define SEARCHED_FRACTION 0.7

enum { MOST_FIELD_CELLS = 400000, LEAST_PIXELS_A_REACH = 32 };

FlowScale flow_scale(const Lens *lenses, int count, GridGeometry grid, bool still) {
    double view = 0, density = 0;
    int enabled = 0;
    bool has_positions = false;
    for (const Lens *lens = lenses; lens < lenses + count; lens++) {
        if (lens->cone < 0)
            continue;
        view += 4 * exact_asin(lens->cone / 2);
        density = fmax(density, lens->pixels_per_radian);
        has_positions |= flow_knows_baseline(lens, lenses);
        enabled++;
    }
    const Level cells = grid.level;
    FlowScale scale = {.field_level = 1 + (cells.width / 2 * (cells.height / 2) > MOST_FIELD_CELLS),
                       .reach = fmin(REACH_FRACTION * view / MAX(enabled, 1), LONGEST_REACH)};
    const int cell = 1 << scale.field_level;
    scale.field =
        (BendGeometry){{cells.width / cell, cells.height / cell, cells.wraps}, 1.0f / (float)cell};
    scale.wide_reach = still ? WIDE_REACHES * scale.reach : scale.reach;
    /* On known epipolar lines small patches seldom match by chance, so a still can afford them. */
    const int least_pixels = LEAST_PIXELS_A_REACH << (still && has_positions);
    /* A node is no larger than a cell of the field, but a strip is no finer than the frames. */
    scale.pitch = fmax(fmin(cell / (double)grid.scale[1] / NODE, scale.reach / least_pixels),
                       1 / fmax(density, 1));
    while (scale.search_level < MOST_FLOW_LEVEL &&
           scale.pitch * (DISPARITIES / 2 << scale.search_level) < SEARCHED_FRACTION * scale.reach)
        scale.search_level++;
    return scale;
}

/* On the ground, errors of the calibration outweigh the parallax. */
bool flow_knows_baseline(const Lens *first, const Lens *second) {
    const float *from = first->position, *to = second->position;
    return !(first->front[1] > 0) && (from[0] != to[0] || from[1] != to[1] || from[2] != to[2]);
}

int flow_mip_level(const FlowScale *scale, const Lens *lens) {
    int level = 0;
    while (level < lens->top_level && scale->pitch * lens->pixels_per_radian > 1.5 * (1 << level))
        level++;
    return level;
}

void flow_field_rays(const FlowRig *rig, int left, int y, int count, Points *rays) {
    const GridGeometry *grid = &rig->grid;
    const float cell = (float)(1 << rig->scale.field_level);
    EACH_POINT {
        set_point(rays, at, grid->origin[0] + ((float)(left + at) + 0.5f) * cell / grid->scale[0],
                  grid->origin[1] + ((float)y + 0.5f) * cell / grid->scale[1], 0);
        rays->valid[at] = true;
    }
    unproject_by_longitude(VIEW_EQUIRECT, count, rays);
}
