#include "calib/sift/scale_space.h"

#include <math.h>

#include "base/cpu_level.h"
#include "base/exact_math.h"
#include "base/util.h"
#include "calib/floats.h"

#define FIRST_SIGMA 1.6
#define IMAGE_SIGMA 0.5 /* Any image is taken to be this blurred already. */
#define KERNEL_SIGMAS 4 /* A kernel ends this far from its middle. */

/* MAX_RADIUS holds the widest kernel, which is the last level's. Rows are filtered in whole blocks,
 * so every buffer ends with a spare one. */
enum { MAX_RADIUS = 13, BLOCK = 4 * FLOAT_LANES };

typedef struct Gaussian {
    int radius;
    float weights[MAX_RADIUS + 1]; /* They run from the middle outwards. */
} Gaussian;

double scale_space_sigma(double level) {
    return FIRST_SIGMA * exact_exp2(level / OCTAVE_STEPS);
}

/* Returns the kernel that raises the blur from one sigma to another. */
static Gaussian gaussian_between(double from, double to) {
    const double variance = to * to - from * from;
    Gaussian kernel = {.radius = MIN((int)ceil(KERNEL_SIGMAS * sqrt(variance)), MAX_RADIUS)};
    double weights[MAX_RADIUS + 1] = {0}, sum = 0;
    for (int tap = 0; tap <= kernel.radius; tap++) {
        weights[tap] = exact_exp(-tap * tap / (2 * variance));
        sum += tap ? 2 * weights[tap] : weights[tap];
    }
    for (int tap = 0; tap <= kernel.radius; tap++)
        kernel.weights[tap] = (float)(weights[tap] / sum);
    return kernel;
}

/* Sums the rows from `rows[-radius]` to `rows[radius]` with the kernel's weights. Four sums run at
 * once, since each addition has to wait for the one before it. */
WIDE_LOOPS static void weigh_rows(const Gaussian *kernel, const float *const *rows, int width,
                                  float *result) {
    for (int x = 0; x < width; x += BLOCK) {
        const Floats *middle = (const Floats *)(rows[0] + x);
        float weight = kernel->weights[0];
        Floats first = weight * middle[0], second = weight * middle[1];
        Floats third = weight * middle[2], fourth = weight * middle[3];
        for (int tap = 1; tap <= kernel->radius; tap++) {
            const Floats *before = (const Floats *)(rows[-tap] + x);
            const Floats *after = (const Floats *)(rows[tap] + x);
            weight = kernel->weights[tap];
            first += weight * (before[0] + after[0]);
            second += weight * (before[1] + after[1]);
            third += weight * (before[2] + after[2]);
            fourth += weight * (before[3] + after[3]);
        }
        Floats *sums = (Floats *)(result + x);
        sums[0] = first;
        sums[1] = second;
        sums[2] = third;
        sums[3] = fourth;
    }
}

/* The edge's pixels are repeated beyond it. A row's last block may spill into the next row, which
 * is written afterwards. */
static void blur(const ScaleSpace *space, const float *source, Gaussian kernel, float *target) {
    const int width = space->width, radius = kernel.radius;
    float *line = space->line + MAX_RADIUS;
    const float *down[2 * MAX_RADIUS + 1], *across[2 * MAX_RADIUS + 1];
    for (int tap = -MAX_RADIUS; tap <= MAX_RADIUS; tap++)
        across[MAX_RADIUS + tap] = line + tap;
    for (int y = 0; y < space->height; y++) {
        for (int tap = -radius; tap <= radius; tap++)
            down[MAX_RADIUS + tap] = source + (size_t)CLAMP(y + tap, 0, space->height - 1) * width;
        weigh_rows(&kernel, down + MAX_RADIUS, width, line);
        for (int tap = 1; tap <= radius; tap++) {
            line[-tap] = line[0];
            line[width - 1 + tap] = line[width - 1];
        }
        weigh_rows(&kernel, across + MAX_RADIUS, width, target + (size_t)y * width);
    }
}

/* The level with twice the first one's blur, at every second pixel, starts the next octave. */
static void halve(ScaleSpace *space) {
    const size_t stride = space->width;
    space->width /= 2;
    space->height /= 2;
    space->pixel_size *= 2;
    for (size_t y = 0; y < (size_t)space->height; y++) {
        const float *source = space->levels[OCTAVE_STEPS] + 2 * y * stride;
        float *target = space->levels[0] + y * space->width;
        for (size_t x = 0; x < (size_t)space->width; x++)
            target[x] = source[2 * x];
    }
}

bool scale_space_next_octave(ScaleSpace *space) {
    if (!space->pixel_size) {
        space->pixel_size = 1;
        blur(space, space->image, gaussian_between(IMAGE_SIGMA, FIRST_SIGMA), space->levels[0]);
    } else if (MIN(space->width, space->height) / 2 >= SMALLEST_OCTAVE) {
        halve(space);
    } else {
        return false;
    }
    for (int level = 1; level < OCTAVE_LEVELS; level++)
        blur(space, space->levels[level - 1],
             gaussian_between(scale_space_sigma(level - 1), scale_space_sigma(level)),
             space->levels[level]);
    return true;
}

bool scale_space_create(ScaleSpace *space, int width, int height) {
    const size_t plane = (size_t)width * height + BLOCK, line = width + 2 * MAX_RADIUS + BLOCK;
    float *memory = calloc(OCTAVE_LEVELS * plane + line, sizeof *memory);
    *space = (ScaleSpace){.width = width, .height = height};
    if (!memory)
        return false;
    for (int level = 0; level < OCTAVE_LEVELS; level++)
        space->levels[level] = memory + level * plane;
    space->image = space->levels[1];
    space->line = memory + OCTAVE_LEVELS * plane;
    return true;
}

void scale_space_free(ScaleSpace *space) {
    free(space->levels[0]);
    *space = (ScaleSpace){0};
}
