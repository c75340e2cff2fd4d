/* Converts a sensor's description to the kernel's arguments for levels and colour. */
#include "ops/demosaic.h"

#include "base/exact_math.h"
#include "base/util.h"

#include <math.h>

/* A colour begins to count as clipped at the first share of its range, and wholly at the second.
 * Sites differ a little in where they clip, and a sudden change would show as an edge. */
static const double CLIP_BEGINS = 0.94, CLIP_ENDS = 0.99;

/* The second colour to clip begins earlier, since it has further to go to white. */
static const double PALING_BEGINS = 0.6;

/* Glare begins at this share of the brightest light that the sensor shows. */
static const double GLARE_BEGINS = 0.75;

/* A shoulder leaves light up to this level alone. */
static const double LOWEST_KNEE = 0.5;

/* Sites are numbered as in the sensor, and colours are red, green and blue. */
static int kernel_site(const DemosaicArgs *args, int site) {
    return site ^ (2 * args->red_y + args->red_x);
}

static int colour_of(const DemosaicArgs *args, int site) {
    return (kernel_site(args, site) + 1) / 2;
}

/* The levels, after the white balance, that the colours have when their samples are at one level.
 */
typedef struct Ceilings {
    double of[3], lowest, highest;
} Ceilings;

static Ceilings find_ceilings(const WeftSensor *sensor, const DemosaicArgs *args, double level) {
    Ceilings found = {.of = {INFINITY, INFINITY, INFINITY}};
    for (int site = 0; site < 4; site++) {
        double *ceiling = &found.of[colour_of(args, site)];
        *ceiling = MIN(*ceiling, (level - sensor->black[site]) * sensor->gains[site]);
    }
    found.lowest = MIN(found.of[0], MIN(found.of[1], found.of[2]));
    found.highest = MAX(found.of[0], MAX(found.of[1], found.of[2]));
    return found;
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

/* A colour that clips beyond the planes' range gets an empty ramp. */
static ClipRamp ramp_below(double ceiling, double begins) {
    const i32 slope = (i32)ceil(65535 / MAX((CLIP_ENDS - begins) * ceiling, 1));
    const i32 width = 65535 / slope;
    return (ClipRamp){(i32)MIN(MAX(CLIP_ENDS * ceiling - width, 0), 65535), width, slope};
}

static void plan_rebuilding(const WeftSensor *sensor, const Ceilings *clips, double top,
                            DemosaicArgs *args) {
    for (int site = 0; site < 4; site++) {
        SiteLevels *levels = &args->levels[kernel_site(args, site)];
        const double span = ceil(clips->of[colour_of(args, site)] / sensor->gains[site]);
        levels->span = (i32)MIN(levels->span, span);
    }
    for (int colour = 0; colour < 3; colour++) {
        int rank = 0;
        for (int other = 0; other < 3; other++)
            rank += clips->of[other] < clips->of[colour] ||
                    (clips->of[other] == clips->of[colour] && other < colour);
        args->clip_order[rank] = colour;
        args->ramps[rank] =
            ramp_below(65535 * clips->of[colour] / top, rank == 1 ? PALING_BEGINS : CLIP_BEGINS);
    }
    args->rebuilds = true;
}

/* `range` is the brightest light that the sensor shows. The shoulder takes in more of that as the
 * exposure moves away from 0, where there is none, so the picture changes smoothly. */
static Shoulder shoulder_for(double range, double ev) {
    const double white = MAX(MIN(range, exact_exp2(2 * fabs(ev))), 1.001);
    const double knee = MAX(1 / white, LOWEST_KNEE), reach = (white - knee) / (1 - knee);
    return (Shoulder){.knee = (float)knee,
                      .per_unit = (float)(1 / (1 - knee)),
                      .reach = (float)reach,
                      .per_reach_squared = (float)(1 / (reach * reach)),
                      .glare_start = (float)(GLARE_BEGINS * range),
                      .per_glare = (float)(1 / ((CLIP_ENDS - GLARE_BEGINS) * range)),
                      .glare_lift = (float)MAX(1 - range, 0)};
}

/* `white` is the level that becomes 1, before the exposure. */
static void plan_headroom(const WeftSensor *sensor, const Ceilings *clips, double white,
                          DemosaicArgs *args) {
    const double range = clips->highest / white * exact_exp2(sensor->ev);
    plan_levels(sensor, clips->highest, args);
    plan_rebuilding(sensor, clips, clips->highest, args);
    for (int at = 0; at < 9; at++)
        args->to_light[at] = (float)(sensor->matrix[at / 3][at % 3] * range / 65535);
    args->shoulder = shoulder_for(range, sensor->ev);
}

void demosaic_plan_development(const WeftDemosaicParams *params, bool gives_radiance,
                               DemosaicArgs *args) {
    const WeftSensor *sensor = params->sensor;
    const double white = sensor->white ? sensor->white : (1 << args->source_bits) - 1;
    const Ceilings whites = find_ceilings(sensor, args, white);
    /* Colours that all clip at one level stay neutral by themselves. */
    const bool clips_early = sensor->clip && whites.highest > whites.lowest;
    const Ceilings clips = clips_early ? find_ceilings(sensor, args, sensor->clip) : whites;
    args->has_curve = !gives_radiance && !params->linear;
    args->light = gives_radiance   ? LIGHT_RADIANCE
                  : !sensor->ev    ? LIGHT_NONE
                  : params->linear ? LIGHT_CLIPPED
                                   : LIGHT_ROLLED_OFF;
    if (args->light) {
        plan_headroom(sensor, &clips, whites.lowest, args);
        return;
    }
    plan_levels(sensor, whites.lowest, args);
    if (clips_early)
        plan_rebuilding(sensor, &clips, whites.lowest, args);
    plan_matrix(sensor, args);
}
