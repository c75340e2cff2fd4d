#include "calib/track.h"

#include "base/cpu_level.h"
#include "calib/floats.h"
#include "calib/picture.h"

enum {
    PATCH_RADIUS = 7,
    SIDE = 2 * PATCH_RADIUS + 1,
    AREA = SIDE * SIDE,
    SEARCH_RADIUS = 10,
    OFFSETS = 2 * SEARCH_RADIUS + 1,
    WINDOW = SIDE + 2 * SEARCH_RADIUS,
    SPAN = 3 * FLOAT_LANES, /* This many offsets of a row are correlated at once. */
    MAX_ITERATIONS = 6
};

#define MIN_CORRELATION 0.75
#define MIN_PEAK_LEAD 0.04 /* The best peak must exceed every other peak by this much. */

/* A corner that is being tracked, with its predicted position and affine warp in the other
 * picture. */
typedef struct Track {
    const Picture *pictures[2];
    Match match;
    double axes[2][2]; /* The images in the other picture of a step right and a step down. */
    double scale;
} Track;

typedef enum SearchResult { MISSING, AMBIGUOUS, FOUND } SearchResult;

WIDE_LOOPS static void sample(const Track *point, int side, double step, int half, float *pixels) {
    static const double same[2][2] = {{1, 0}, {0, 1}};
    const double(*axes)[2] = side ? point->axes : same, *at = point->match.at[side];
    const PyramidLevel level = picture_level(point->pictures[side], point->match.moment,
                                             1.2 * step * (side ? point->scale : 1));
    const int width = 2 * half + 1;
    float xs[MOST_SAMPLES] = {0}, ys[MOST_SAMPLES] = {0};
    int count = 0;
    for (int y = -half; y <= half; y++) {
        for (int i = 0; i < width; i++) {
            const int x = i - half;
            xs[count + i] =
                level_position(&level, 0, at[0] + step * (x * axes[0][0] + y * axes[1][0]));
            ys[count + i] =
                level_position(&level, 1, at[1] + step * (x * axes[0][1] + y * axes[1][1]));
        }
        count += width;
        if (y < half && count + width <= MOST_SAMPLES)
            continue;
        gray_sample_many(level.gray, xs, ys, count, pixels);
        pixels += count;
        count = 0;
    }
}

static void shift(Track *point, double x, double y) {
    for (int axis = 0; axis < 2; axis++)
        point->match.at[1][axis] += x * point->axes[0][axis] + y * point->axes[1][axis];
}

/* Normalises a patch to a mean of 0 and a norm of 1, and returns the factor that it applied. */
static float normalise(float patch[AREA]) {
    float mean = 0, energy = 1e-3F;
    for (int i = 0; i < AREA; i++)
        mean += patch[i] / AREA;
    for (int i = 0; i < AREA; i++) {
        patch[i] -= mean;
        energy += patch[i] * patch[i];
    }
    const float factor = 1 / sqrtf(energy);
    for (int i = 0; i < AREA; i++)
        patch[i] *= factor;
    return factor;
}

/* Multiplies the patch with the window at SPAN offsets along a row. */
static inline void sum_products(const float *patch, const float *window, Floats products[3]) {
    Floats first = {0}, second = {0}, third = {0};
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            const Floats *line = (const Floats *)(window + y * WINDOW + x);
            const float value = patch[y * SIDE + x];
            first += value * line[0];
            second += value * line[1];
            third += value * line[2];
        }
    products[0] = first;
    products[1] = second;
    products[2] = third;
}

/* Sums the window's values, and their squares, down each column for the height of a patch. */
static inline void sum_columns(const float *window, float *sums, float *squares) {
    for (int x = 0; x < WINDOW; x += FLOAT_LANES) {
        Floats sum = {0}, energy = {0};
        for (int y = 0; y < SIDE; y++) {
            const Floats values = *(const Floats *)(window + y * WINDOW + x);
            sum += values;
            energy += values * values;
        }
        *(Floats *)(sums + x) = sum;
        *(Floats *)(squares + x) = energy;
    }
}

/* The window must be followed by a spare vector. */
WIDE_LOOPS static void correlate(const float *patch, const float *window,
                                 float scores[OFFSETS][OFFSETS]) {
    for (int row = 0; row < OFFSETS; row++) {
        float products[ROUND_UP(OFFSETS, SPAN)], sums[WINDOW + FLOAT_LANES],
            squares[WINDOW + FLOAT_LANES];
        for (int left = 0; left < OFFSETS; left += SPAN)
            sum_products(patch, window + row * WINDOW + left, (Floats *)(products + left));
        sum_columns(window + row * WINDOW, sums, squares);
        for (int column = 0; column < OFFSETS; column++) {
            double sum = 0, energy = 0;
            for (int x = 0; x < SIDE; x++) {
                sum += sums[column + x];
                energy += squares[column + x];
            }
            scores[row][column] =
                products[column] / sqrt(MAX(energy - sum * sum / AREA, AREA / 4.0));
        }
    }
}

static bool is_peak(float scores[OFFSETS][OFFSETS], int row, int column) {
    for (int y = MAX(row - 1, 0); y <= MIN(row + 1, OFFSETS - 1); y++)
        for (int x = MAX(column - 1, 0); x <= MIN(column + 1, OFFSETS - 1); x++)
            if (scores[y][x] > scores[row][column])
                return false;
    return true;
}

static SearchResult search_window(Track *point, double step) {
    float patch[AREA], window[WINDOW * WINDOW + FLOAT_LANES] = {0}, scores[OFFSETS][OFFSETS];
    sample(point, 0, step, PATCH_RADIUS, patch);
    normalise(patch);
    sample(point, 1, step, PATCH_RADIUS + SEARCH_RADIUS, window);
    correlate(patch, window, scores);
    float best = -1, second = -1;
    int x = 0, y = 0;
    for (int row = 0; row < OFFSETS; row++)
        for (int column = 0; column < OFFSETS; column++) {
            if (scores[row][column] <= second || !is_peak(scores, row, column))
                continue;
            second = MIN(best, scores[row][column]);
            if (scores[row][column] > best) {
                best = scores[row][column];
                x = column - SEARCH_RADIUS;
                y = row - SEARCH_RADIUS;
            }
        }
    if (best < MIN_CORRELATION || abs(x) == SEARCH_RADIUS || abs(y) == SEARCH_RADIUS)
        return MISSING;
    shift(point, x * step, y * step);
    return best - second < MIN_PEAK_LEAD ? AMBIGUOUS : FOUND;
}

/* Refines the match by Lucas-Kanade iterations, on patches normalised for brightness and
 * contrast. */
static bool lucas_kanade(Track *point, double step) {
    enum { WIDE = SIDE + 2 };
    float wide[WIDE * WIDE], patch[AREA], gradients[2][AREA], seen[AREA];
    sample(point, 0, step, PATCH_RADIUS + 1, wide);
    for (int i = 0; i < AREA; i++) {
        const float *pixel = &wide[(i / SIDE + 1) * WIDE + i % SIDE + 1];
        patch[i] = *pixel;
        gradients[0][i] = (pixel[1] - pixel[-1]) / 2;
        gradients[1][i] = (pixel[WIDE] - pixel[-WIDE]) / 2;
    }
    const double gain = normalise(patch);
    double xx = 0, xy = 0, yy = 0, moved[2] = {0};
    for (int i = 0; i < AREA; i++) {
        xx += gradients[0][i] * gradients[0][i];
        xy += gradients[0][i] * gradients[1][i];
        yy += gradients[1][i] * gradients[1][i];
    }
    const double determinant = xx * yy - xy * xy;
    if (!(determinant > 0.02 * square(xx + yy)))
        return false; /* The patch is an edge, along which the match could slide. */
    Track moving = *point;
    double correlation = 0, length = 1;
    for (int round = 0; round < MAX_ITERATIONS && length > 0.02; round++) {
        sample(&moving, 1, step, PATCH_RADIUS, seen);
        normalise(seen);
        double along_x = 0, along_y = 0;
        correlation = 0;
        for (int i = 0; i < AREA; i++) {
            along_x += gradients[0][i] * (patch[i] - seen[i]);
            along_y += gradients[1][i] * (patch[i] - seen[i]);
            correlation += patch[i] * seen[i];
        }
        const double x = (yy * along_x - xy * along_y) / determinant / gain;
        const double y = (xx * along_y - xy * along_x) / determinant / gain;
        shift(&moving, x * step, y * step);
        moved[0] += x;
        moved[1] += y;
        length = length_2d(x, y);
    }
    if (correlation < MIN_CORRELATION || length_2d(moved[0], moved[1]) > 2)
        return false;
    *point = moving;
    return true;
}

/* Refines the match from coarse to fine, for as long as the pictures have detail. */
static bool refine(Track *point, double step) {
    const double finest = point->pictures[0]->input->frames[0].factor;
    if (!lucas_kanade(point, step))
        return false;
    while (step > 1.2 * finest && lucas_kanade(point, MAX(step / 2, finest)))
        step /= 2;
    const Picture *second = point->pictures[1];
    return picture_margin(second, point->match.at[1]) > CORNER_MARGIN / 2 * second->diameter;
}

static bool predict(Track *point, const Camera *first, const Camera *second, const Corner *corner) {
    point->match = (Match){{{corner->at[0], corner->at[1]}}, corner->moment};
    double *expected = point->match.at[1];
    if (!camera_transfer(first, second, corner->at, expected))
        return false;
    for (int axis = 0; axis < 2; axis++) {
        const double beside[2] = {corner->at[0] + (axis == 0), corner->at[1] + (axis == 1)};
        if (!camera_transfer(first, second, beside, point->axes[axis]))
            return false;
        point->axes[axis][0] -= expected[0];
        point->axes[axis][1] -= expected[1];
    }
    point->scale =
        sqrt(fabs(point->axes[0][0] * point->axes[1][1] - point->axes[0][1] * point->axes[1][0]));
    return true;
}

double camera_cone_angle(const Picture *picture, const Camera *camera) {
    const double angle = lens_angle(&camera->lens, picture->diameter / 2);
    return angle < 0 ? EXACT_PI : angle;
}

static int list_overlap(const Track *point, const Camera *first, const Camera *second,
                        const Corner **shared) {
    const Picture *from = point->pictures[0], *to = point->pictures[1];
    if (vector_angle(first->rotation.rows[2], second->rotation.rows[2]) >
        camera_cone_angle(from, first) + camera_cone_angle(to, second))
        return 0;
    int count = 0;
    for (int i = 0; i < from->corner_count; i++) {
        double at[2];
        if (camera_transfer(first, second, from->corners[i].at, at) &&
            picture_margin(to, at) > CORNER_MARGIN * to->diameter)
            shared[count++] = &from->corners[i];
    }
    return count;
}

TrackCounts track(Calibration *calib, const int pictures[2], const Camera *first,
                  const Camera *second, TrackParams search, Matches *found) {
    Track point = {.pictures = {&calib->pictures[pictures[0]], &calib->pictures[pictures[1]]}};
    TrackCounts counts = {0};
    const Corner **shared =
        calibration_alloc(calib, point.pictures[0]->corner_count, sizeof *shared);
    const int count = shared ? list_overlap(&point, first, second, shared) : 0;
    const int groups = MIN(count, search.corners);
    if (found && groups && !(found->items = calibration_alloc(calib, groups, sizeof *found->items)))
        found = NULL;
    const double step = MAX(search.reach * point.pictures[0]->diameter / SEARCH_RADIUS, 0.75);
    for (int group = 0; group < groups; group++) {
        const Corner *corner = shared[group * count / groups];
        for (int i = group * count / groups; i < (group + 1) * count / groups; i++)
            corner = shared[i]->strength > corner->strength ? shared[i] : corner;
        if (!predict(&point, first, second, corner))
            continue;
        const SearchResult result = search_window(&point, step);
        counts.tried += result == FOUND || corner->strength > TEXTURED;
        counts.found += result == FOUND || (result == AMBIGUOUS && corner->strength > TEXTURED);
        if (found && result == FOUND && refine(&point, step))
            found->items[found->count++] = point.match;
    }
    free((void *)shared);
    return counts;
}
