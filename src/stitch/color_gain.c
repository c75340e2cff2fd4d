#include "stitch/color_gain.h"

#include "base/coding.h"
#include "base/util.h"
#include "stitch/relight.h"

/* A larger gain would overflow the kernels' sums. */
#define LARGEST_GAIN 4.0

ColorGain color_gain_none(void) {
    ColorGain gain = {.gains = {1, 1, 1}};
    for (int color = 0; color < 3; color++)
        for (int step = 0; step <= GAIN_STEPS; step++)
            gain.vignette[color][step] = 1;
    return gain;
}

ColorGain color_gain_of_rig(const CameraMap *map) {
    const CameraPhotometry *photometry = &map->photometry;
    /* Apart from its linear part near black, the sRGB curve is a power about a pivot. */
    const double power = photometry->linear ? 1 : 1 / SRGB_POWER;
    ColorGain gain = {.pivot = photometry->linear ? 0 : SRGB_PIVOT};
    for (int color = 0; color < 3; color++)
        gain.gains[color] = exact_pow(photometry->gain[color], power);
    for (int step = 0; step <= GAIN_STEPS; step++)
        gain.vignette[0][step] = gain.vignette[1][step] = gain.vignette[2][step] =
            exact_pow(vignetting_gain(map, (double)step / GAIN_STEPS), power);
    return gain;
}

static i32 rounded(double value) {
    return (i32)(value < 0 ? -floor(0.5 - value) : floor(value + 0.5));
}

/* Turns the source's samples into the target's, both on the 16-bit scale, without the vignette. */
static void apply(const Coding *from, const Coding *to, double unit, const ColorGain *gain,
                  const double gains[3], double samples[3]) {
    double rgb[3];
    for (int component = 0; component < 3; component++)
        samples[component] /= unit;
    coding_decode(from, samples, rgb);
    for (int color = 0; color < 3; color++)
        rgb[color] = gains[color] * (rgb[color] + gain->pivot) - gain->pivot;
    coding_encode(to, rgb, samples);
    for (int component = 0; component < 3; component++)
        samples[component] *= unit;
}

static void find_matrix(const Plan *plan, int index, const ColorGain *gain, const double gains[3],
                        WarpCamera *camera) {
    const WeftImage *source = &plan->sources[index], *target = &plan->formats.target;
    const Coding from = coding_of(source, source->color.matrix);
    const Coding to = coding_of(target, target->color.matrix);
    const double unit = 1 << (16 - weft_format_info(source->format)->depth);
    double probes[4][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}}, dark[3] = {0, 0, 0};
    for (int probe = 0; probe < 4; probe++)
        apply(&from, &to, unit, gain, gains, probes[probe]);
    apply(&from, &to, unit, gain, (const double[3]){0, 0, 0}, dark);
    for (int row = 0; row < plan->formats.layout.components; row++) {
        for (int column = 0; column < plan->formats.layout.components; column++)
            camera->matrix[row][column] =
                rounded((probes[column][row] - probes[3][row]) * (1 << COLOR_BITS));
        /* The constant is exact in the middle of the scale, so that rounding leaves grey neutral.
         */
        double constant = (probes[3][row] - rounded(dark[row])) * (1 << COLOR_BITS);
        for (int column = 0; column < plan->formats.layout.components; column++)
            constant += 32768 * ((probes[column][row] - probes[3][row]) * (1 << COLOR_BITS) -
                                 camera->matrix[row][column]);
        camera->matrix[row][3] = rounded(constant) + (1 << (COLOR_BITS - 1));
        camera->lift[row] = rounded(dark[row]);
    }
}

void color_gain_encode(const Plan *plan, int index, const ColorGain *gain, WarpCamera *camera) {
    double gains[3], largest = 1;
    for (int color = 0; color < 3; color++) {
        gains[color] = fmin(gain->gains[color], LARGEST_GAIN);
        largest = fmax(largest, gains[color]);
    }
    *camera = (WarpCamera){0};
    find_matrix(plan, index, gain, gains, camera);
    for (int step = 0; step < GAIN_STEPS + 2; step++) {
        const double vignette =
            fmin(gain->vignette[1][MIN(step, GAIN_STEPS)], LARGEST_GAIN / largest);
        camera->gains[step] = (i16)rounded(vignette * (1 << COLOR_BITS));
    }
}
