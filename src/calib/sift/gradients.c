#include "calib/sift/gradients.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/cpu_level.h"
#include "base/exact_math.h"
#include "base/util.h"

/* Each gradient comes from the four samples at the corners of its square. */
enum { SIDE = GRADIENTS_SIDE, STRIDE = GRADIENTS_STRIDE, SAMPLES = (SIDE + 1) * STRIDE };

/* The last sample is read only for the padding of the last row. */
typedef struct Patch {
    float samples[SAMPLES + 1];
    float inside[SAMPLES + 1]; /* This is 1 for a sample within the image, and otherwise 0. */
} Patch;

/* Samples the keypoint's level bilinearly. `step` leads from one sample of a row to the next. The
 * reading is a loop of its own, so that the two round it become vector code. */
WIDE_LOOPS static void sample_patch(const ScaleSpace *space, const Keypoint *key,
                                    const float step[2], Patch *restrict patch) {
    const int width = space->width, height = space->height;
    const float centre_x = key->x / space->pixel_size, centre_y = key->y / space->pixel_size;
    float across[SAMPLES], down[SAMPLES], above[SAMPLES][2], below[SAMPLES][2];
    int offsets[SAMPLES];
    for (int row = 0; row <= SIDE; row++)
        for (int column = 0; column < STRIDE; column++) {
            const int i = row * STRIDE + column;
            const float u = column - SIDE / 2.0F, v = row - SIDE / 2.0F;
            const float x = centre_x - v * step[1] + u * step[0];
            const float y = centre_y + v * step[0] + u * step[1];
            const int left = CLAMP((int)x, 0, width - 2), top = CLAMP((int)y, 0, height - 2);
            offsets[i] = top * width + left;
            across[i] = x - left;
            down[i] = y - top;
        }
    const float *upper = space->levels[key->level], *lower = upper + width;
    for (int i = 0; i < SAMPLES; i++) {
        memcpy(above[i], upper + offsets[i], sizeof above[i]);
        memcpy(below[i], lower + offsets[i], sizeof below[i]);
    }
    for (int i = 0; i < SAMPLES; i++) {
        const float top = above[i][0] + across[i] * (above[i][1] - above[i][0]);
        const float bottom = below[i][0] + across[i] * (below[i][1] - below[i][0]);
        patch->samples[i] = top + down[i] * (bottom - top);
        patch->inside[i] = (fabsf(across[i] - 0.5F) <= 0.5F) & (fabsf(down[i] - 0.5F) <= 0.5F);
    }
    patch->samples[SAMPLES] = patch->inside[SAMPLES] = 0;
}

/* Returns a vector's direction in turns, from 0 to 1. The polynomial is a fit of the arctangent
 * over the first eighth of a turn, and is right to 0.01 degree. */
static inline float direction_of(float x, float y) {
    const float wide = fabsf(x), tall = fabsf(y);
    const float ratio = MIN(wide, tall) / (MAX(wide, tall) + FLT_MIN), squared = ratio * ratio;
    const float eighth =
        ratio * (0.159030F + squared * (-0.051116F + squared * (0.023279F - 0.006205F * squared)));
    const float quarter = tall > wide ? 0.25F - eighth : eighth;
    const float half = x < 0 ? 0.5F - quarter : quarter;
    return y < 0 ? 1 - half : half;
}

WIDE_LOOPS static void differentiate(const Patch *patch, const float window[STRIDE],
                                     Gradients *restrict gradients) {
    const float *samples = patch->samples, *inside = patch->inside;
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < STRIDE; column++) {
            const int i = row * STRIDE + column, under = i + STRIDE;
            const float falling = samples[under + 1] - samples[i];
            const float rising = samples[i + 1] - samples[under];
            const float x = falling + rising, y = falling - rising;
            const float weight = window[row] * window[column] * inside[i] * inside[i + 1] *
                                 inside[under] * inside[under + 1];
            gradients->magnitudes[i] = weight * sqrtf(x * x + y * y);
            gradients->directions[i] = direction_of(x, y);
        }
}

/* From the middle outwards, the ratio of a Gaussian's neighbouring values shrinks by a constant
 * factor, so one exponential gives them all. `sigma` is in samples. */
static void fill_window(double sigma, float window[STRIDE]) {
    const double factor = exact_exp(-1 / (sigma * sigma));
    double weight = 1, ratio = 1;
    for (int i = 0; i < SIDE / 2; i++) {
        window[SIDE / 2 + i] = window[SIDE / 2 - 1 - i] = (float)weight;
        ratio *= factor;
        weight *= ratio;
    }
}

void gradients_sample(const ScaleSpace *space, const Keypoint *key, double angle, double width,
                      double window, Gradients *gradients) {
    const double spacing = width / SIDE * key->sigma / space->pixel_size;
    const SinCos turn = exact_sincos(angle);
    const float step[2] = {(float)(spacing * turn.cos), (float)(spacing * turn.sin)};
    Patch patch;
    float weights[STRIDE] = {0};
    sample_patch(space, key, step, &patch);
    fill_window(window / width * SIDE, weights);
    differentiate(&patch, weights, gradients);
}
