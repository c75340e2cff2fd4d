/* Converts a sensor's description to the kernel's arguments for levels and colour. */
#include "ops/demosaic.h"

#include "base/util.h"

#include <math.h>

/* A colour begins to count as clipped at the first share of its range, and wholly at the second.
 * Sites differ a little in where they clip, and a sudden change would show as an edge. */
static const double CLIP_BEGINS = 0.9, CLIP_ENDS = 0.98;

/* Sites are numbered as in the sensor, and colours are red, green and blue. */
static int kernel_site(const DemosaicArgs *args, int site) {
    return site ^ (2 * args->red_y + args->red_x);
}

static int colour_of(const DemosaicArgs *args, int site) {
    return (kernel_site(args, site) + 1) / 2;
}

/* Finds the level at which each colour clips, after the white balance. */
static void find_ceilings(const WeftSensor *sensor, const DemosaicArgs *args, double ceilings[3]) {
    const double white = sensor->white ? sensor->white : (1 << args->source_bits) - 1;
    ceilings[0] = ceilings[1] = ceilings[2] = INFINITY;
    for (int site = 0; site < 4; site++) {
        double *ceiling = &ceilings[colour_of(args, site)];
        *ceiling = MIN(*ceiling, (white - sensor->black[site]) * sensor->gains[site]);
    }
}

/* The four Bayer sites share one scale, or grey would be tinted. It takes `top` to 65535. */
static void plan_levels(const WeftSensor *sensor, double top, DemosaicArgs *args) {
    for (int site = 0; site < 4; site++) {
        const double full = 65535.0 * (1 << GAIN_BITS);
        const double gain = ceil(MIN(full * sensor->gains[site] / top, full));
        args->levels[kernel_site(args, site)] =
            (SiteLevels){(i32)lround(sensor->black[site]), (i32)ceil(full / gain), (i32)gain};
    }
    args->has_levels = true;
    args->source_bits = 16;
}

/* Rounding the running sums makes a row that adds up to 1 preserve grey exactly. */
static void plan_matrix(const WeftSensor *sensor, DemosaicArgs *args) {
    for (int row = 0; row < 3; row++) {
        double sum = 0;
        for (int column = 0; column < 3; column++) {
            const long before = lround(sum);
            sum += sensor->matrix[row][column] * (1 << MATRIX_BITS);
            const i32 weight = args->matrix[3 * row + column] = (i32)(lround(sum) - before);
            args->has_matrix |= weight != (row == column) << MATRIX_BITS;
        }
    }
}

static ClipRamp ramp_below(double ceiling) {
    const i32 slope = (i32)ceil(65535 / MAX((CLIP_ENDS - CLIP_BEGINS) * ceiling, 1));
    const i32 width = 65535 / slope;
    return (ClipRamp){MAX((i32)(CLIP_ENDS * ceiling) - width, 0), width, slope};
}

/* `white` and `top` are the lowest and the highest of the ceilings. */
static void plan_headroom(const WeftSensor *sensor, const double ceilings[3], double white,
                          double top, DemosaicArgs *args) {
    for (int site = 0; site < 4; site++) {
        SiteLevels *levels = &args->levels[kernel_site(args, site)];
        const double span = ceil(ceilings[colour_of(args, site)] / sensor->gains[site]);
        levels->span = (i32)MIN(levels->span, span);
    }
    for (int colour = 0; colour < 3; colour++) {
        int rank = 0;
        for (int other = 0; other < 3; other++)
            rank += ceilings[other] < ceilings[colour] ||
                    (ceilings[other] == ceilings[colour] && other < colour);
        args->clip_order[rank] = colour;
        args->ramps[colour] = ramp_below(65535 * ceilings[colour] / top);
    }
    for (int at = 0; at < 9; at++)
        args->to_light[at] = (float)(sensor->matrix[at / 3][at % 3] * top / white / 65535);
    args->has_headroom = true;
}

void demosaic_plan_development(const WeftDemosaicParams *params, bool gives_radiance,
                               DemosaicArgs *args) {
    const WeftSensor *sensor = params->sensor;
    double ceilings[3];
    find_ceilings(sensor, args, ceilings);
    const double white = MIN(ceilings[0], MIN(ceilings[1], ceilings[2]));
    const double top = MAX(ceilings[0], MAX(ceilings[1], ceilings[2]));
    plan_levels(sensor, gives_radiance ? top : white, args);
    if (gives_radiance) {
        plan_headroom(sensor, ceilings, white, top, args);
    } else {
        plan_matrix(sensor, args);
        args->has_curve = !params->linear;
    }
}
