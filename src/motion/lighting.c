#include "motion/lighting.h"

#include "base/error.h"
#include "base/image.h"
#include "base/util.h"

enum { CELL = 16 };

typedef enum Sign { BRIGHT, PLAIN, LAMP, SIGNS } Sign;

/* No sign is sure: a floor may be brighter or plainer than the ceiling. */
static const double TRUST[SIGNS] = {[BRIGHT] = 0.5, [PLAIN] = 0.6, [LAMP] = 1};

/* Glare from a single place counts for this at most. */
#define MOST_FOR_ONE_LAMP 0.3

typedef struct Cell {
    double ray[3], area, signs[SIGNS];
} Cell;

/* Returns false if the rig does not see all of the cell. */
static bool measure_cell(const WeftImage *picture, const WeftImage *seen, int left, int top,
                         Cell *cell) {
    int sum = 0, detail = 0, is_seen = true;
    int64_t glare = 0;
    for (int y = top; y < top + CELL; y += 2) {
        const uint8_t *row = image_row(picture, 0, y), *next = image_row(picture, 0, y + 1);
        for (int x = left; x < left + CELL; x += 2) {
            const int64_t squared = (int64_t)row[x] * row[x];
            is_seen &= image_row(seen, 0, y)[x] && image_row(seen, 0, y + 1)[x + 1];
            sum += row[x];
            detail += abs(row[x + 1] - row[x]) + abs(next[x] - row[x]);
            glare += squared * squared * squared;
        }
    }
    const int samples = CELL * CELL / 4;
    cell->signs[BRIGHT] = sqrt((double)sum / samples);
    cell->signs[PLAIN] = 1 / (1 + 20.0 * detail / (sum + 10 * samples));
    cell->signs[LAMP] = (double)glare;
    return is_seen;
}

static int measure_cells(const WeftView *view, const WeftImage *picture, const WeftImage *seen,
                         Cell *cells) {
    int count = 0;
    for (int top = 0; top + CELL <= picture->height; top += CELL) {
        const double y = top + (CELL - 1) / 2.0;
        const double latitude = (y + 0.5 - view->height / 2.0) * view->hfov / view->width;
        const double area = exact_sincos_degrees(latitude).cos;
        for (int left = 0; left + CELL <= picture->width; left += CELL) {
            Cell *cell = &cells[count];
            cell->area = area;
            count += area > 0 && measure_cell(picture, seen, left, top, cell) &&
                     weft_view_to_direction(view, left + (CELL - 1) / 2.0, y, cell->ray);
        }
    }
    return count;
}

/* Adds the covariance of a sign with the rays. The areas add up to 1. */
static void add_sign(const Cell *cells, int count, Sign sign, double sum[3]) {
    double mean = 0, variance = 0, moment[3] = {0};
    for (int index = 0; index < count; index++)
        mean += cells[index].area * cells[index].signs[sign];
    for (const Cell *cell = cells; cell < cells + count; cell++) {
        const double excess = cell->signs[sign] - mean;
        variance += cell->area * excess * excess;
        vector_add(moment, cell->area * excess, cell->ray);
    }
    if (mean <= 0)
        return;
    /* Lamps give their centroid, unless the glare is so widespread that it could be snow. The other
     * signs give a correlation, unless they hardly vary. */
    const double spread = mean * mean / (variance + mean * mean);
    const double scale =
        sign == LAMP ? MAX(1 - 2 * spread, 0) / mean : sqrt(3 / (variance + 0.001 * mean * mean));
    vector_add(sum, TRUST[sign] * scale, moment);
}

WeftStatus lighting_measure(const WeftView *view, const WeftImage *picture, const WeftImage *seen,
                            Lighting *lighting, WeftError *error) {
    *lighting = (Lighting){0};
    Cell *cells =
        calloc((size_t)(picture->width / CELL) * (picture->height / CELL) + 1, sizeof *cells);
    if (!cells)
        return FAIL_MEMORY(error);
    const int count = measure_cells(view, picture, seen, cells);
    double area = 0;
    for (int index = 0; index < count; index++)
        area += cells[index].area;
    for (Cell *cell = cells; cell < cells + count; cell++) {
        cell->area /= area;
        for (int row = 0; row < 3; row++)
            for (int column = 0; column < 3; column++)
                lighting->seen.rows[row][column] += cell->area * cell->ray[row] * cell->ray[column];
    }
    for (Sign sign = 0; sign < SIGNS; sign++)
        add_sign(cells, count, sign, sign == LAMP ? lighting->lamps : lighting->sky);
    free(cells);
    return WEFT_OK;
}

double lighting_suits(const Lighting *lighting, const double down[3]) {
    /* One lamp may as well be a window or a low sun. Several have a shorter centroid, and say more.
     */
    const double most = MOST_FOR_ONE_LAMP + 1 - sqrt(vector_dot(lighting->lamps, lighting->lamps));
    const double lamps = -2 * vector_dot(down, lighting->lamps);
    return CLAMP(lamps, -most, most) - vector_dot(down, lighting->sky);
}
