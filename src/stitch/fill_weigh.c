/* Deciding how far texture reaches into the gaps. A small gap is all texture. In a large one, so
 * much would have to be invented that texture only softens the outline. */
#include "base/util.h"
#include "stitch/fill_sketch.h"

#include <math.h>

/* These are depths, as parts of the side of a square that is as large as the sketch. */
#define SMALL_GAP 0.13
#define LARGE_GAP 0.2
#define REACH_IN_LARGE_GAP 0.05

/* A chamfer distance counts these for a step, and for a diagonal one. */
enum { STRAIGHT = 3, DIAGONAL = 4, FARTHEST = 60000 };

static void sweep(Sketch *sketch, int direction) {
    /* Where the sketch wraps, a second lap carries distances over the join. */
    const int steps = sketch->width << sketch->wraps;
    for (int row = 0; row < sketch->height; row++)
        for (int step = 0; step < steps; step++) {
            const int column = step < sketch->width ? step : step - sketch->width;
            const int x = direction > 0 ? column : sketch->width - 1 - column;
            const int y = direction > 0 ? row : sketch->height - 1 - row;
            u16 *depth = &sketch->depths[y * sketch->width + x];
            for (int near = 0; *depth && near < 4; near++) {
                const int at = sketch_index(sketch, x + (near % 3 - 1) * direction,
                                            y + (near / 3 - 1) * direction);
                if (at != NO_INDEX)
                    *depth =
                        (u16)MIN(*depth, sketch->depths[at] + (near % 2 ? STRAIGHT : DIAGONAL));
            }
        }
}

static void find_depths(Sketch *sketch) {
    const int count = sketch->width * sketch->height;
    for (int at = 0; at < count; at++)
        sketch->depths[at] = sketch->kinds[at] == PIXEL_SEEN ? 0 : FARTHEST;
    sweep(sketch, 1);
    sweep(sketch, -1);
    for (int at = 0; at < count; at++)
        sketch->depths[at] = DIVIDE_UP(sketch->depths[at], STRAIGHT);
}

/* Replaces each cell of a coarse copy of the sketch by the greatest or the mean value along one
 * axis. */
static void filter(const Sketch *cells, const float *from, int axis, int radius, bool is_greatest,
                   float *to) {
    for (int at = 0; at < cells->width * cells->height; at++) {
        float sum = 0, greatest = 0, count = 0;
        for (int step = -radius; step <= radius; step++) {
            const int near = sketch_index(cells, at % cells->width + step * !axis,
                                          at / cells->width + step * axis);
            if (near == NO_INDEX)
                continue;
            sum += from[near];
            greatest = MAX(greatest, from[near]);
            count++;
        }
        to[at] = is_greatest ? greatest : sum / count;
    }
}

static double smooth_step(double value, double low, double high) {
    const double phase = CLAMP((value - low) / (high - low), 0, 1);
    return phase * phase * (3 - 2 * phase);
}

/* A gap's size is its greatest depth nearby, but one that holds a pole is large.
 * `reaches` has room for two coarse copies. */
static void find_reaches(const Sketch *sketch, const Sketch *cells, double side,
                         const bool is_closed[4], float *reaches) {
    const int count = cells->width * cells->height;
    const int radius = (int)(LARGE_GAP * side / NODE_SPACING) + 1;
    for (int at = 0; at < count; at++) {
        const int pixel = (at / cells->width * sketch->width + at % cells->width) * NODE_SPACING;
        const bool is_pole = sketch->wraps && ((is_closed[2] && at < cells->width) ||
                                               (is_closed[3] && at >= count - cells->width));
        const float depth = is_pole ? (float)side : (float)sketch->depths[pixel];
        reaches[at] = sketch->kinds[pixel] == PIXEL_GAP ? depth : 0;
    }
    filter(cells, reaches, 0, radius, true, reaches + count);
    filter(cells, reaches + count, 1, radius, true, reaches);
    for (int at = 0; at < count; at++) {
        const double large = smooth_step(reaches[at] / side, SMALL_GAP, LARGE_GAP);
        reaches[at] = (float)(side * (LARGE_GAP + (REACH_IN_LARGE_GAP - LARGE_GAP) * large));
    }
    filter(cells, reaches, 0, radius / 2, false, reaches + count);
    filter(cells, reaches + count, 1, radius / 2, false, reaches);
}

bool sketch_weigh(Sketch *sketch, const bool is_closed[4]) {
    const Sketch cells = {sketch->width / NODE_SPACING, sketch->height / NODE_SPACING,
                          .wraps = sketch->wraps};
    float *reaches = calloc(2 * (size_t)cells.width * cells.height, sizeof *reaches);
    if (!reaches)
        return false;
    find_depths(sketch);
    const double side = sqrt((double)sketch->width * sketch->height);
    find_reaches(sketch, &cells, side, is_closed, reaches);
    for (int y = 0; y < sketch->height; y++)
        for (int x = 0; x < sketch->width; x++) {
            const int at = y * sketch->width + x, depth = sketch->depths[at];
            const int to_edges[4] = {x, sketch->width - 1 - x, y, sketch->height - 1 - y};
            const double reach = reaches[y / NODE_SPACING * cells.width + x / NODE_SPACING];
            /* In a large gap, the fading starts almost at once. */
            const double start = reach * reach / (LARGE_GAP * side) * 2 / 3;
            double texture =
                sketch->kinds[at] == PIXEL_GAP ? 1 - smooth_step(depth, start, reach + 2) : 0;
            for (int edge = 0; texture > 0 && edge < 4; edge++)
                if (is_closed[edge])
                    texture *= smooth_step(to_edges[edge], 0, 2 * depth);
            sketch->textures[at] = (u8)(texture * FULL_TEXTURE + 0.5);
        }
    free(reaches);
    return true;
}
