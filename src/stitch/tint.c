#include "stitch/tint.h"

#include "base/coding.h"
#include "base/util.h"
#include "stitch/relight.h"

/* Beyond this the kernels' sums would overflow. */
#define LARGEST_GAIN 4.0

Tint tint_none(void) {
    Tint tint = {.gains = {1, 1, 1}};
    for (int step = 0; step <= GAIN_STEPS; step++)
        tint.vignette[step] = 1;
    return tint;
}

Tint tint_of_rig(const Eye *eye) {
    const CameraPhotometry *photometry = &eye->map.photometry;
    /* But for its toe, the sRGB curve is a power about a pivot. */
    const double power = photometry->linear ? 1 : 1 / SRGB_POWER;
    Tint tint = {.pivot = photometry->linear ? 0 : SRGB_PIVOT};
    for (int color = 0; color < 3; color++)
        tint.gains[color] = exact_pow(photometry->gain[color], power);
    for (int step = 0; step <= GAIN_STEPS; step++)
        tint.vignette[step] = exact_pow(vignetting_gain(eye, (double)step / GAIN_STEPS), power);
    return tint;
}

static i32 rounded(double value) {
    return (i32)(value < 0 ? -floor(0.5 - value) : floor(value + 0.5));
}

/* The target's samples for the source's, both on the 16-bit scale, but for the vignette. */
static void apply(const Coding *from, const Coding *to, double unit, const Tint *tint,
                  const double gains[3], double samples[3]) {
    double rgb[3];
    for (int component = 0; component < 3; component++)
        samples[component] /= unit;
    coding_decode(from, samples, rgb);
    for (int color = 0; color < 3; color++)
        rgb[color] = gains[color] * (rgb[color] + tint->pivot) - tint->pivot;
    coding_encode(to, rgb, samples);
    for (int component = 0; component < 3; component++)
        samples[component] *= unit;
}

static void find_matrix(const Plan *plan, int index, const Tint *tint, const double gains[3],
                        WarpCamera *camera) {
    const WeftImage *source = &plan->sources[index], *target = &plan->formats.target;
    const Coding from = coding_of(source, source->color.matrix);
    const Coding to = coding_of(target, target->color.matrix);
    const double unit = 1 << (16 - weft_format_info(source->format)->depth);
    double probes[4][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}}, dark[3] = {0, 0, 0};
    for (int probe = 0; probe < 4; probe++)
        apply(&from, &to, unit, tint, gains, probes[probe]);
    apply(&from, &to, unit, tint, (const double[3]){0, 0, 0}, dark);
    for (int row = 0; row < plan->formats.layout.components; row++) {
        for (int column = 0; column < plan->formats.layout.components; column++)
            camera->matrix[row][column] =
                rounded((probes[column][row] - probes[3][row]) * (1 << TINT_BITS));
        /* Exact at the middle of the scale, so that the entries' rounding tints no grey. */
        double constant = (probes[3][row] - rounded(dark[row])) * (1 << TINT_BITS);
        for (int column = 0; column < plan->formats.layout.components; column++)
            constant += 32768 * ((probes[column][row] - probes[3][row]) * (1 << TINT_BITS) -
                                 camera->matrix[row][column]);
        camera->matrix[row][3] = rounded(constant) + (1 << (TINT_BITS - 1));
        camera->lift[row] = rounded(dark[row]);
    }
}

void tint_camera(const Plan *plan, int index, const Tint *tint, WarpCamera *camera) {
    const WeftImage *source = &plan->sources[index];
    const SourceLayout *layout = &plan->formats.layout;
    double gains[3], largest = 1;
    for (int color = 0; color < 3; color++) {
        gains[color] = fmin(tint->gains[color], LARGEST_GAIN);
        largest = fmax(largest, gains[color]);
    }
    *camera =
        (WarpCamera){.widths = {source->width, DIVIDE_UP(source->width, 1 << layout->shift_x)},
                     .heights = {source->height, DIVIDE_UP(source->height, 1 << layout->shift_y)},
                     .wraps = plan->scene.eyes[index].map.wraps};
    find_matrix(plan, index, tint, gains, camera);
    for (int step = 0; step < GAIN_STEPS + 2; step++) {
        const double gain = fmin(tint->vignette[MIN(step, GAIN_STEPS)], LARGEST_GAIN / largest);
        camera->gains[step] = (i16)rounded(gain * (1 << TINT_BITS));
    }
}
