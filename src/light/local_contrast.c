#include "light/local_contrast.h"

#include "base/error.h"
#include "base/exact_math.h"
#include "light/radiance.h"

#include <math.h>

enum {
    BINS = 40, /* The last one is white. */
    BINS_PER_STOP = 2,
    CELLS = 48, /* along the side of a square of the picture's area */
    LEAST_CELL = 8,
    SAMPLES_DOWN = 16, /* At least so many rows of a cell are counted. */
    BLUR_PASSES = 2,
};

/* Differences of up to about this many stops are detail, and far larger ones are edges. */
#define DETAIL_STOPS 1.0
/* With more than this, a cell's curve could fall where the light rises. */
#define MOST_BOOST 1.5

typedef struct Building {
    LocalContrast *local;
    const WeftImage *image;
    float detail[2 * BINS]; /* by the difference of two bins, plus BINS */
    float boosts[BINS];
} Building;

static float *cell_at(const LocalContrast *local, int column, int row) {
    return local->stops + ((size_t)row * local->columns + column) * BINS;
}

/* Brightness lies between the brightest colour, which the curve acts on, and the mean. */
static void find_bins(const LocalContrast *local, const RowSpan *span, float *bins) {
    for (int x = 0; x < span->count; x++) {
        const float red = span->colors[0][x], green = span->colors[1][x], blue = span->colors[2][x];
        const float sample = 0.5f * MAX(red, MAX(green, blue)) + 0.125f * (red + 2 * green + blue);
        const float bin =
            local->offset + RADIANCE_POWER * BINS_PER_STOP * quick_log2(sample + 1e-9f);
        bins[x] = CLAMP(bin, 0.0f, BINS - 1.001f);
    }
}

static void count_row_of_cells(void *context, int row, int worker) {
    (void)worker;
    const Building *building = context;
    const LocalContrast *local = building->local;
    const int width = building->image->width, step = MAX(local->cell / SAMPLES_DOWN, 1);
    const int end = MIN((row + 1) * local->cell, building->image->height);
    RowSpan span;
    float bins[SPAN_PIXELS];
    for (span.y = row * local->cell; span.y < end; span.y += step)
        for (span.x = 0; span.x < width; span.x += SPAN_PIXELS) {
            span.count = MIN(SPAN_PIXELS, width - span.x);
            span_read(&span, building->image);
            find_bins(local, &span, bins);
            for (int x = 0; x < span.count; x++) {
                float *counts = cell_at(local, (span.x + x) / local->cell, row) + (int)bins[x];
                const float upper = bins[x] - (float)(int)bins[x];
                counts[0] += span.alpha[x] * (1 - upper);
                counts[1] += span.alpha[x] * upper;
            }
        }
}

/* Blurs a line of cells, which lie `stride` floats apart, with the taps 1 2 1. */
static void blur_line(float *cells, int count, size_t stride) {
    float before[BINS] = {0};
    for (int index = 0; index < count; index++, cells += stride)
        for (int bin = 0; bin < BINS; bin++) {
            const float own = cells[bin];
            cells[bin] = before[bin] + 2 * own + (index + 1 < count ? cells[stride + bin] : 0);
            before[bin] = own;
        }
}

/* Replaces each cell's counts by its gains. A gain uses only part of the room that is left under
 * white, so nothing new is clipped and white stays white. */
static void solve_row_of_cells(void *context, int row, int worker) {
    (void)worker;
    const Building *building = context;
    for (int column = 0; column < building->local->columns; column++) {
        float *cell = cell_at(building->local, column, row), details[BINS] = {0}, total = 1e-6f;
        for (int other = 0; other < BINS; other++) {
            total += cell[other];
            for (int bin = 0; bin < BINS; bin++)
                details[bin] += cell[other] * building->detail[BINS + bin - other];
        }
        for (int bin = 0; bin < BINS; bin++) {
            const float gain = building->boosts[bin] * details[bin] / total;
            const float room = 0.7f * (float)(BINS - 1 - bin) / BINS_PER_STOP;
            cell[bin] = gain * room / (sqrtf(room * room + gain * gain) + 1e-9f);
        }
    }
}

/* Returns whether the curve compresses anything. */
static bool fill_tables(Building *building, const ToneCurve *curve) {
    bool compresses = false;
    for (int bin = 0; bin < BINS; bin++) {
        const double stops = curve->white - (double)(BINS - 1 - bin) / BINS_PER_STOP;
        const double boost =
            fmin(tone_curve_compression(curve, stops) * (1 + curve->tone.detail) - 1, MOST_BOOST);
        building->boosts[bin] = boost > 1e-3 ? (float)boost : 0;
        compresses |= boost > 1e-3;
    }
    for (int index = 0; index < 2 * BINS; index++) {
        const double stops = (double)(index - BINS) / BINS_PER_STOP;
        const double spread = 1 + stops * stops / (4 * DETAIL_STOPS * DETAIL_STOPS);
        building->detail[index] = (float)(stops / (spread * spread * spread));
    }
    return compresses;
}

WeftStatus local_contrast_plan(LocalContrast *local, Pool *pool, const WeftImage *radiance,
                               const ToneCurve *curve, WeftError *error) {
    const int cell =
        MAX((int)(sqrt((double)radiance->width * radiance->height) / CELLS), LEAST_CELL);
    const double top = curve->tone.gain * light_of_code(RADIANCE_MOST) / curve->tone.white;
    *local =
        (LocalContrast){cell, DIVIDE_UP(radiance->width, cell), DIVIDE_UP(radiance->height, cell),
                        (float)(BINS - 1 + BINS_PER_STOP * M_LOG2E * exact_log(top)), NULL};
    Building building = {.local = local, .image = radiance};
    if (!fill_tables(&building, curve))
        return WEFT_OK;
    local->stops = calloc((size_t)local->columns * local->rows * BINS, sizeof *local->stops);
    if (!local->stops)
        return FAIL_MEMORY(error);
    pool_run(pool, local->rows, count_row_of_cells, &building);
    for (int pass = 0; pass < BLUR_PASSES; pass++) {
        for (int row = 0; row < local->rows; row++)
            blur_line(cell_at(local, 0, row), local->columns, BINS);
        for (int column = 0; column < local->columns; column++)
            blur_line(cell_at(local, column, 0), local->rows, (size_t)local->columns * BINS);
    }
    pool_run(pool, local->rows, solve_row_of_cells, &building);
    return WEFT_OK;
}

void local_contrast_release(LocalContrast *local) {
    free(local->stops);
    local->stops = NULL;
}

/* Returns a pixel's place among the centres of `count` cells. */
static float place_of(int pixel, int cell, int count) {
    return CLAMP(((float)pixel + 0.5f) / (float)cell - 0.5f, 0.0f, (float)(count - 1));
}

/* Interpolates between two rows of cells, for one column. */
static void slice(const LocalContrast *local, int column, float down, float *stops) {
    const float *above = cell_at(local, column, (int)down);
    const float *below = cell_at(local, column, MIN((int)down + 1, local->rows - 1));
    for (int bin = 0; bin < BINS; bin++)
        stops[bin] = above[bin] + (below[bin] - above[bin]) * (down - (float)(int)down);
}

void local_contrast_gains(const LocalContrast *local, const RowSpan *span, float *gains) {
    if (!local->stops) {
        for (int x = 0; x < span->count; x++)
            gains[x] = 1;
        return;
    }
    const float down = place_of(span->y, local->cell, local->rows);
    float bins[SPAN_PIXELS], across[SPAN_PIXELS], left[BINS], right[BINS];
    find_bins(local, span, bins);
    for (int x = 0; x < span->count; x++)
        across[x] = place_of(span->x + x, local->cell, local->columns);
    for (int x = 0; x < span->count;) {
        const int column = (int)across[x];
        slice(local, column, down, left);
        slice(local, MIN(column + 1, local->columns - 1), down, right);
        for (; x < span->count && (int)across[x] == column; x++) {
            const int bin = (int)bins[x];
            const float upper = bins[x] - (float)bin;
            const float first = left[bin] + (left[bin + 1] - left[bin]) * upper;
            const float second = right[bin] + (right[bin + 1] - right[bin]) * upper;
            gains[x] = first + (second - first) * (across[x] - (float)column);
        }
    }
    for (int x = 0; x < span->count; x++)
        gains[x] = quick_exp2(gains[x] * (1.0f / RADIANCE_POWER));
}
