#include "calib/sift/descriptor.h"

#include <math.h>
#include <string.h>

#include "base/cpu_level.h"
#include "base/exact_math.h"
#include "base/util.h"
#include "calib/sift/gradients.h"

enum { ORIENTATION_BINS = 36, SMOOTHING_PASSES = 6 };

/* A descriptor is a square of CELLS by CELLS histograms. A gradient is shared between the cells
 * whose middles are nearest, so the grid reaches half a cell beyond that square. */
enum { CELLS = 4, CELL_BINS = 8, CELL_SIDE = GRADIENTS_SIDE / (CELLS + 1) };

/* These two are multiples of the keypoint's sigma. */
#define ORIENTATION_WINDOW 1.5
#define CELL_WIDTH 3.0

#define PEAK_SHARE 0.8F /* An orientation needs this share of the strongest one's height. */
/* No bin may exceed this share of the descriptor's length, since a change of lighting alters the
 * size of large gradients more than their direction. */
#define BIN_LIMIT 0.2F

/* The histograms here have a spare bin at each end, for the neighbours round the circle. */
static void wrap(float *bins) {
    bins[-1] = bins[ORIENTATION_BINS - 1];
    bins[ORIENTATION_BINS] = bins[0];
}

static void count_orientations(const Gradients *gradients, float *bins) {
    /* A direction of a whole turn reaches two bins past the last. */
    float sums[ORIENTATION_BINS + 2] = {0};
    for (int column = 0; column < GRADIENTS_SIDE; column++)
        for (int row = 0; row < GRADIENTS_SIDE; row++) {
            const int i = row * GRADIENTS_STRIDE + column;
            const float position = gradients->directions[i] * ORIENTATION_BINS;
            const int bin = (int)position;
            const float upper = (position - bin) * gradients->magnitudes[i];
            sums[bin] += gradients->magnitudes[i] - upper;
            sums[bin + 1] += upper;
        }
    sums[0] += sums[ORIENTATION_BINS];
    sums[1] += sums[ORIENTATION_BINS + 1];
    memcpy(bins, sums, ORIENTATION_BINS * sizeof *bins);
    wrap(bins);
}

static void smooth(float *bins) {
    float smoothed[ORIENTATION_BINS];
    for (int bin = 0; bin < ORIENTATION_BINS; bin++)
        smoothed[bin] = bins[bin - 1] + bins[bin] + bins[bin + 1];
    memcpy(bins, smoothed, sizeof smoothed);
    wrap(bins);
}

/* Returns the highest peak that is over `least`, other than `skipped`, or -1 if there is none. */
static int highest_peak(const float *bins, float least, int skipped) {
    int peak = -1;
    for (int bin = 0; bin < ORIENTATION_BINS; bin++)
        if (bins[bin] > least && bins[bin] > bins[bin - 1] && bins[bin] >= bins[bin + 1] &&
            bin != skipped) {
            least = bins[bin];
            peak = bin;
        }
    return peak;
}

/* A parabola through the peak and its neighbours places it between the bins. */
static double peak_angle(const float *bins, int peak) {
    const double rise = (double)bins[peak] - bins[peak - 1];
    const double fall = (double)bins[peak] - bins[peak + 1];
    return (peak + (rise - fall) / (2 * (rise + fall))) * (2 * EXACT_PI / ORIENTATION_BINS);
}

int keypoint_orientations(const ScaleSpace *space, const Keypoint *key,
                          double angles[MAX_ORIENTATIONS]) {
    Gradients gradients;
    gradients_sample(space, key, 0, 6 * ORIENTATION_WINDOW, ORIENTATION_WINDOW, &gradients);
    float histogram[ORIENTATION_BINS + 2], *bins = histogram + 1;
    count_orientations(&gradients, bins);
    for (int pass = 0; pass < SMOOTHING_PASSES; pass++)
        smooth(bins);
    const int first = highest_peak(bins, 0, -1);
    if (first < 0)
        return 0;
    angles[0] = peak_angle(bins, first);
    const int second = highest_peak(bins, PEAK_SHARE * bins[first], first);
    if (second < 0)
        return 1;
    angles[1] = peak_angle(bins, second);
    return 2;
}

/* Returns the share that a cell takes of the `index`th of the rows or columns that reach it. */
static inline float cell_share(int index) {
    return 1 - fabsf(index + 0.5F - CELL_SIDE) / CELL_SIDE;
}

/* The interpolation between the cells is separable. Each column is first summed into the rows of
 * cells, and those sums then into the cells. */
WIDE_LOOPS static void count_cells(const Gradients *gradients, float *restrict bins) {
    /* There is a spare row of cells on each side. */
    float columns[CELLS + 2][GRADIENTS_SIDE][CELL_BINS] = {0};
    for (int row = 0; row < GRADIENTS_SIDE; row++) {
        const int cell = row / CELL_SIDE;
        const float later = cell_share(row % CELL_SIDE), earlier = 1 - later;
        for (int column = 0; column < GRADIENTS_SIDE; column++) {
            const int i = row * GRADIENTS_STRIDE + column;
            const float position = gradients->directions[i] * CELL_BINS;
            const unsigned bin = (int)position, lower = bin % CELL_BINS;
            const unsigned upper = (bin + 1) % CELL_BINS;
            const float above = (position - (int)bin) * gradients->magnitudes[i];
            const float below = gradients->magnitudes[i] - above;
            columns[cell][column][lower] += earlier * below;
            columns[cell][column][upper] += earlier * above;
            columns[cell + 1][column][lower] += later * below;
            columns[cell + 1][column][upper] += later * above;
        }
    }
    for (int y = 0; y < CELLS; y++)
        for (int x = 0; x < CELLS; x++, bins += CELL_BINS)
            for (int i = 0; i < 2 * CELL_SIDE; i++)
                for (int bin = 0; bin < CELL_BINS; bin++)
                    bins[bin] += cell_share(i) * columns[y + 1][x * CELL_SIDE + i][bin];
}

/* This is RootSIFT: square roots of the normalised histogram match better than the histogram
 * itself. */
WIDE_LOOPS static void normalise(float *bins, uint8_t *restrict descriptor) {
    float energy = 0, sum = 1e-9F;
    for (int i = 0; i < DESCRIPTOR_SIZE; i++)
        energy += bins[i] * bins[i];
    const float limit = BIN_LIMIT * sqrtf(energy);
    for (int i = 0; i < DESCRIPTOR_SIZE; i++) {
        bins[i] = MIN(bins[i], limit);
        sum += bins[i];
    }
    for (int i = 0; i < DESCRIPTOR_SIZE; i++) {
        const int value = (int)(DESCRIPTOR_LENGTH * sqrtf(bins[i] / sum) + 0.5F);
        descriptor[i] = (uint8_t)MIN(value, UINT8_MAX);
    }
}

void keypoint_describe(const ScaleSpace *space, const Keypoint *key, double angle,
                       uint8_t descriptor[DESCRIPTOR_SIZE]) {
    Gradients gradients;
    gradients_sample(space, key, angle, (CELLS + 1) * CELL_WIDTH, CELLS * CELL_WIDTH / 2,
                     &gradients);
    float bins[DESCRIPTOR_SIZE] = {0};
    count_cells(&gradients, bins);
    normalise(bins, descriptor);
}
