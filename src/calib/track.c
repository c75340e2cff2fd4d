#include "calib/track.h"

#include "calib/picture.h"

enum {
    HALF = 7, /* of a patch */
    SIDE = 2 * HALF + 1,
    AREA = SIDE * SIDE,
    RADIUS = 10, /* of the search */
    PLACES = 2 * RADIUS + 1,
    WINDOW = SIDE + 2 * RADIUS,
    STEPS = 6
};

#define LEAST_CORRELATION 0.75
#define LEAST_LEAD 0.04 /* of the best place over any other peak */

/* A spot, and where and in what shape it is expected in the other picture. */
typedef struct Quest {
    const Picture *pictures[2];
    Match match;
    double axes[2][2]; /* what a step right and a step down become */
    double scale;
} Quest;

typedef enum Finding { MISSING, AMBIGUOUS, FOUND } Finding;

static void sample(const Quest *quest, int side, double step, int half, float *pixels) {
    static const double same[2][2] = {{1, 0}, {0, 1}};
    const double(*axes)[2] = side ? quest->axes : same, *at = quest->match.at[side];
    const Layer layer = picture_layer(quest->pictures[side], quest->match.moment,
                                      1.2 * step * (side ? quest->scale : 1));
    for (int y = -half; y <= half; y++)
        for (int x = -half; x <= half; x++)
            *pixels++ = layer_sample(&layer, at[0] + step * (x * axes[0][0] + y * axes[1][0]),
                                     at[1] + step * (x * axes[0][1] + y * axes[1][1]));
}

static void shift(Quest *quest, double x, double y) {
    for (int axis = 0; axis < 2; axis++)
        quest->match.at[1][axis] += x * quest->axes[0][axis] + y * quest->axes[1][axis];
}

/* To a mean of 0 and a norm of 1; returns the factor that it took. */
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

static void correlate(const float *patch, const float *window, float scores[PLACES][PLACES]) {
    for (int row = 0; row < PLACES; row++) {
        float products[PLACES] = {0}, sums[WINDOW] = {0}, squares[WINDOW] = {0};
        for (int y = 0; y < SIDE; y++) {
            const float *line = window + (row + y) * WINDOW;
            for (int x = 0; x < SIDE; x++)
                for (int column = 0; column < PLACES; column++)
                    products[column] += patch[y * SIDE + x] * line[column + x];
            for (int x = 0; x < WINDOW; x++) {
                sums[x] += line[x];
                squares[x] += line[x] * line[x];
            }
        }
        for (int column = 0; column < PLACES; column++) {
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

static bool is_peak(float scores[PLACES][PLACES], int row, int column) {
    for (int y = MAX(row - 1, 0); y <= MIN(row + 1, PLACES - 1); y++)
        for (int x = MAX(column - 1, 0); x <= MIN(column + 1, PLACES - 1); x++)
            if (scores[y][x] > scores[row][column])
                return false;
    return true;
}

static Finding search_round(Quest *quest, double step) {
    float patch[AREA], window[WINDOW * WINDOW], scores[PLACES][PLACES];
    sample(quest, 0, step, HALF, patch);
    normalise(patch);
    sample(quest, 1, step, HALF + RADIUS, window);
    correlate(patch, window, scores);
    float best = -1, second = -1;
    int x = 0, y = 0;
    for (int row = 0; row < PLACES; row++)
        for (int column = 0; column < PLACES; column++) {
            if (scores[row][column] <= second || !is_peak(scores, row, column))
                continue;
            second = MIN(best, scores[row][column]);
            if (scores[row][column] > best) {
                best = scores[row][column];
                x = column - RADIUS;
                y = row - RADIUS;
            }
        }
    if (best < LEAST_CORRELATION || abs(x) == RADIUS || abs(y) == RADIUS)
        return MISSING;
    shift(quest, x * step, y * step);
    return best - second < LEAST_LEAD ? AMBIGUOUS : FOUND;
}

/* Lucas and Kanade's steps, on patches of equal brightness and contrast. */
static bool settle(Quest *quest, double step) {
    enum { WIDE = SIDE + 2 };
    float wide[WIDE * WIDE], patch[AREA], slopes[2][AREA], seen[AREA];
    sample(quest, 0, step, HALF + 1, wide);
    for (int i = 0; i < AREA; i++) {
        const float *pixel = &wide[(i / SIDE + 1) * WIDE + i % SIDE + 1];
        patch[i] = *pixel;
        slopes[0][i] = (pixel[1] - pixel[-1]) / 2;
        slopes[1][i] = (pixel[WIDE] - pixel[-WIDE]) / 2;
    }
    const double gain = normalise(patch);
    double xx = 0, xy = 0, yy = 0, moved[2] = {0};
    for (int i = 0; i < AREA; i++) {
        xx += slopes[0][i] * slopes[0][i];
        xy += slopes[0][i] * slopes[1][i];
        yy += slopes[1][i] * slopes[1][i];
    }
    const double determinant = xx * yy - xy * xy;
    if (!(determinant > 0.02 * square(xx + yy)))
        return false; /* an edge, along which it could slide */
    Quest moving = *quest;
    double correlation = 0, length = 1;
    for (int round = 0; round < STEPS && length > 0.02; round++) {
        sample(&moving, 1, step, HALF, seen);
        normalise(seen);
        double along_x = 0, along_y = 0;
        correlation = 0;
        for (int i = 0; i < AREA; i++) {
            along_x += slopes[0][i] * (patch[i] - seen[i]);
            along_y += slopes[1][i] * (patch[i] - seen[i]);
            correlation += patch[i] * seen[i];
        }
        const double x = (yy * along_x - xy * along_y) / determinant / gain;
        const double y = (xx * along_y - xy * along_x) / determinant / gain;
        shift(&moving, x * step, y * step);
        moved[0] += x;
        moved[1] += y;
        length = length2(x, y);
    }
    if (correlation < LEAST_CORRELATION || length2(moved[0], moved[1]) > 2)
        return false;
    *quest = moving;
    return true;
}

/* Ever finer, for as long as the pictures have detail. */
static bool refine(Quest *quest, double step) {
    const double finest = quest->pictures[0]->input->frames[0].factor;
    if (!settle(quest, step))
        return false;
    while (step > 1.2 * finest && settle(quest, MAX(step / 2, finest)))
        step /= 2;
    const Picture *second = quest->pictures[1];
    return picture_margin(second, quest->match.at[1]) > SPOT_MARGIN / 2 * second->span;
}

static bool expect(Quest *quest, const Camera *first, const Camera *second, const Spot *spot) {
    quest->match = (Match){{{spot->at[0], spot->at[1]}}, spot->moment};
    double *expected = quest->match.at[1];
    if (!camera_transfer(first, second, spot->at, expected))
        return false;
    for (int axis = 0; axis < 2; axis++) {
        const double beside[2] = {spot->at[0] + (axis == 0), spot->at[1] + (axis == 1)};
        if (!camera_transfer(first, second, beside, quest->axes[axis]))
            return false;
        quest->axes[axis][0] -= expected[0];
        quest->axes[axis][1] -= expected[1];
    }
    quest->scale =
        sqrt(fabs(quest->axes[0][0] * quest->axes[1][1] - quest->axes[0][1] * quest->axes[1][0]));
    return true;
}

static double cone(const Picture *picture, const Camera *camera) {
    const double angle = lens_angle(&camera->lens, picture->span / 2);
    return angle < 0 ? EXACT_PI : angle;
}

static int list_overlap(const Quest *quest, const Camera *first, const Camera *second,
                        const Spot **shared) {
    const Picture *from = quest->pictures[0], *to = quest->pictures[1];
    if (vector_angle(first->rotation.rows[2], second->rotation.rows[2]) >
        cone(from, first) + cone(to, second))
        return 0;
    int count = 0;
    for (int i = 0; i < from->spot_count; i++) {
        double at[2];
        if (camera_transfer(first, second, from->spots[i].at, at) &&
            picture_margin(to, at) > SPOT_MARGIN * to->span)
            shared[count++] = &from->spots[i];
    }
    return count;
}

Agreement track(Job *job, const int pictures[2], const Camera *first, const Camera *second,
                Search search, Matches *found) {
    Quest quest = {.pictures = {&job->pictures[pictures[0]], &job->pictures[pictures[1]]}};
    Agreement agreement = {0};
    const Spot **shared = job_alloc(job, quest.pictures[0]->spot_count, sizeof *shared);
    const int count = shared ? list_overlap(&quest, first, second, shared) : 0;
    const int groups = MIN(count, search.spots);
    if (found && groups && !(found->items = job_alloc(job, groups, sizeof *found->items)))
        found = NULL;
    const double step = MAX(search.reach * quest.pictures[0]->span / RADIUS, 0.75);
    for (int group = 0; group < groups; group++) {
        const Spot *spot = shared[group * count / groups];
        for (int i = group * count / groups; i < (group + 1) * count / groups; i++)
            spot = shared[i]->strength > spot->strength ? shared[i] : spot;
        if (!expect(&quest, first, second, spot))
            continue;
        const Finding finding = search_round(&quest, step);
        agreement.tried += finding == FOUND || spot->strength > TEXTURED;
        agreement.found += finding == FOUND || (finding == AMBIGUOUS && spot->strength > TEXTURED);
        if (found && finding == FOUND && refine(&quest, step))
            found->items[found->count++] = quest.match;
    }
    free((void *)shared);
    return agreement;
}
