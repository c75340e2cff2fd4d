#include "calib/circle.h"

#include "calib/numeric.h"

enum { SPOKES = 720, TRIALS = 600, DARKEST_SURROUND = 64, STEEPEST_FALL = 48 };

#define EDGE_WIDTH 0.012 /* of the radius, either way */

/* Points on the rim, from the middle of the part and in units of half its shorter side. */
typedef struct Rim {
    double points[SPOKES][2];
    SinCos spokes[SPOKES];
    int count;
    int hidden; /* spokes that are still lit where they leave the part */
    double middle[2], half[2], unit, tolerance;
} Rim;

/* The grey of the corners: the second brightest, since one may hold flare or a caption. */
static double surround_level(const Gray *gray, const Rim *rim) {
    double corners[4];
    for (int corner = 0; corner < 4; corner++) {
        double values[25];
        for (int i = 0; i < 25; i++) {
            const int column = i % 5, row = i / 5;
            const double x = (0.99 - 0.015 * column) * rim->half[0] * (corner & 1 ? 1 : -1);
            const double y = (0.99 - 0.015 * row) * rim->half[1] * (corner & 2 ? 1 : -1);
            values[i] = gray_sample(gray, rim->middle[0] + x, rim->middle[1] + y);
        }
        corners[corner] = median(values, 25);
    }
    return median(corners, 4);
}

static double along(const Gray *gray, const Rim *rim, SinCos spoke, double radius) {
    return gray_sample(gray, rim->middle[0] + radius * spoke.cos,
                       rim->middle[1] + radius * spoke.sin);
}

/* Walks in along each spoke to the first light, and takes the place where that is half risen. */
static void trace(const Gray *gray, Rim *rim, double surround, double contrast) {
    const double rise = MAX(3, 0.012 * rim->unit);
    rim->count = rim->hidden = 0;
    for (int i = 0; i < SPOKES; i++) {
        const SinCos spoke = rim->spokes[i];
        const double edge = MIN(rim->half[0] / fabs(spoke.cos), rim->half[1] / fabs(spoke.sin)) - 1;
        double radius = edge;
        while (radius > rim->unit / 3 && along(gray, rim, spoke, radius) < surround + contrast)
            radius -= 0.5;
        rim->hidden += radius > edge - 1;
        if (radius > edge - 1 || radius <= rim->unit / 3)
            continue;
        const double halfway = (surround + along(gray, rim, spoke, radius - rise)) / 2;
        const double deepest = radius - rise;
        while (radius > deepest && along(gray, rim, spoke, radius) < halfway)
            radius -= 0.25;
        rim->points[rim->count][0] = radius * spoke.cos / rim->unit;
        rim->points[rim->count++][1] = radius * spoke.sin / rim->unit;
    }
}

/* Least squares of x^2 + y^2 = p0 + p1 x + p2 y, and for an ellipse + p3 y^2. */
static bool fit(const Rim *rim, const int *chosen, int count, int terms, Ellipse *ellipse) {
    double normal[16] = {0}, p[4] = {0};
    for (int i = 0; i < count; i++) {
        const double x = rim->points[chosen[i]][0], y = rim->points[chosen[i]][1];
        const double row[4] = {1, x, y, y * y};
        for (int j = 0; j < terms; j++) {
            p[j] += row[j] * (x * x + y * y);
            for (int k = 0; k <= j; k++)
                normal[j * terms + k] += row[j] * row[k];
        }
    }
    if (!cholesky_solve(normal, terms, p))
        return false;
    const double squeeze = 1 - p[3], x = p[1] / 2, y = p[2] / 2 / squeeze;
    const double radius = sqrt(p[0] + x * x + squeeze * y * y);
    *ellipse = (Ellipse){{x, y}, {radius, radius / sqrt(squeeze)}};
    return squeeze > 0.2 && squeeze < 5 && radius > 0.5 && length2(x, y) < 0.4 * radius;
}

/* Returns the points on the ellipse, less those outside it: a dark scene explains only the ones
 * inside. */
static int support(const Rim *rim, const Ellipse *ellipse, int *chosen, int *count) {
    int outside = 0;
    *count = 0;
    for (int i = 0; i < rim->count; i++) {
        const double miss = length2((rim->points[i][0] - ellipse->centre[0]) / ellipse->radius[0],
                                    (rim->points[i][1] - ellipse->centre[1]) / ellipse->radius[1]) -
                            1;
        if (fabs(miss) < rim->tolerance)
            chosen[(*count)++] = i;
        outside += miss > 3 * rim->tolerance;
    }
    return *count - outside / 2;
}

static int search(const Rim *rim, int terms, Ellipse *best) {
    uint64_t random = 1;
    int best_score = 0, chosen[SPOKES], count;
    for (int trial = 0; trial < TRIALS && rim->count > terms; trial++) {
        for (count = 0; count < terms; count++)
            chosen[count] = random_below(&random, rim->count);
        Ellipse ellipse;
        int score = 0;
        for (int round = 0; round < 4 && 3 * score >= 2 * best_score * (round > 0); round++)
            score = fit(rim, chosen, count, terms, &ellipse)
                        ? support(rim, &ellipse, chosen, &count)
                        : -1;
        if (score > best_score) {
            best_score = score;
            *best = ellipse;
        }
    }
    return best_score;
}

/* How much darker it is just outside the ellipse than just inside, over the spokes that stay in the
 * part. No single bright stretch may decide. */
static double fall(const Gray *gray, const Rim *rim, const Ellipse *ellipse, double width) {
    double sum = 0;
    int count = 0;
    for (int i = 0; i < SPOKES; i += 4) {
        const double x = ellipse->radius[0] * rim->spokes[i].cos;
        const double y = ellipse->radius[1] * rim->spokes[i].sin;
        double greys[2];
        int side = 0;
        for (; side < 2; side++) {
            const double reach = side ? 1 + width : 1 - width;
            const double across = (ellipse->centre[0] + reach * x) * rim->unit;
            const double down = (ellipse->centre[1] + reach * y) * rim->unit;
            if (fabs(across) > rim->half[0] || fabs(down) > rim->half[1])
                break;
            greys[side] = gray_sample(gray, rim->middle[0] + across, rim->middle[1] + down);
        }
        if (side == 2) {
            sum += CLAMP(greys[0] - greys[1], -STEEPEST_FALL, STEEPEST_FALL);
            count++;
        }
    }
    return sum / MAX(count, SPOKES / 12);
}

/* Tries `shifts` steps of the centre either way, and `sizes` of the radius, mostly inwards. */
static void seek_fall(const Gray *gray, const Rim *rim, double step, int shifts, int sizes,
                      Ellipse *best) {
    const Ellipse start = *best;
    const double width = MAX(1.5 * step, rim->tolerance);
    double steepest = fall(gray, rim, best, width);
    for (int size = -sizes; size <= MIN(sizes, shifts); size++)
        for (int y = -shifts; y <= shifts; y++)
            for (int x = -shifts; x <= shifts; x++) {
                const Ellipse trial = {
                    {start.centre[0] + x * step, start.centre[1] + y * step},
                    {start.radius[0] * (1 + size * step), start.radius[1] * (1 + size * step)}};
                const double steepness = fall(gray, rim, &trial, width);
                if (steepness > steepest) {
                    steepest = steepness;
                    *best = trial;
                }
            }
}

static void seek_shape(const Gray *gray, const Rim *rim, Ellipse *best) {
    const Ellipse start = *best;
    for (int step = -4; step <= 4; step++) {
        Ellipse trial = start;
        trial.radius[0] *= 1 + 0.006 * step;
        trial.radius[1] *= 1 - 0.006 * step;
        seek_fall(gray, rim, 0.008, 2, 2, &trial);
        if (fall(gray, rim, &trial, EDGE_WIDTH) > fall(gray, rim, best, EDGE_WIDTH))
            *best = trial;
    }
}

/* The outermost light may be the inside of the lens's barrel, which glows in a ring round the
 * picture. The picture's own rim then lies within, and is the steeper. Returns the steepness. */
static double pass_barrel(const Gray *gray, const Rim *rim, Ellipse *ellipse) {
    if (ellipse->radius[0] == 0)
        return 0;
    Ellipse inner = *ellipse;
    seek_fall(gray, rim, 0.012, 3, 18, &inner);
    if (inner.radius[0] != inner.radius[1])
        seek_shape(gray, rim, &inner);
    seek_fall(gray, rim, 0.003, 3, 3, &inner);
    /* Where the outermost light was the rim, it is the more exact. */
    const double steepness = fall(gray, rim, &inner, EDGE_WIDTH);
    if (distance2(inner.radius, ellipse->radius) > 0.02 ||
        distance2(inner.centre, ellipse->centre) > 0.01)
        *ellipse = inner;
    return steepness;
}

static Rim prepare(WeftRect part) {
    Rim rim = {.middle = {(part.left + part.right - 1) / 2.0, (part.top + part.bottom - 1) / 2.0},
               .half = {(part.right - part.left) / 2.0, (part.bottom - part.top) / 2.0}};
    rim.unit = MIN(rim.half[0], rim.half[1]);
    rim.tolerance = MAX(0.006, 1 / rim.unit);
    for (int i = 0; i < SPOKES; i++)
        rim.spokes[i] = exact_sincos_degrees((i + 0.5) * 360 / SPOKES);
    return rim;
}

static void to_pixels(const Rim *rim, Ellipse *ellipse) {
    for (int axis = 0; axis < 2; axis++) {
        ellipse->centre[axis] = rim->middle[axis] + ellipse->centre[axis] * rim->unit;
        ellipse->radius[axis] *= rim->unit;
    }
}

double circle_place(const Gray *gray, WeftRect part, Ellipse *ellipse) {
    const Rim rim = prepare(part);
    for (int axis = 0; axis < 2; axis++) {
        ellipse->centre[axis] = (ellipse->centre[axis] - rim.middle[axis]) / rim.unit;
        ellipse->radius[axis] /= rim.unit;
    }
    seek_fall(gray, &rim, 0.01, 4, 0, ellipse);
    seek_fall(gray, &rim, 0.003, 3, 2, ellipse);
    const double steepness = fall(gray, &rim, ellipse, EDGE_WIDTH);
    to_pixels(&rim, ellipse);
    return steepness;
}

void circle_darken_surround(const Gray *gray) {
    const Rim rim = prepare((WeftRect){0, 0, gray->width, gray->height});
    const int surround = (int)surround_level(gray, &rim);
    for (size_t i = 0; surround > DARKEST_SURROUND && i < (size_t)gray->width * gray->height; i++)
        gray->pixels[i] = (uint8_t)abs(gray->pixels[i] - surround);
}

bool circle_find(const Gray *gray, WeftRect part, Ellipse *ellipse) {
    Rim rim = prepare(part);
    const double surround = surround_level(gray, &rim);
    if (rim.unit < 32 || surround > DARKEST_SURROUND)
        return false;

    /* A dim scene needs a low threshold, and flare round the rim a high one. */
    enum { ROUND, SQUEEZED };
    Ellipse shapes[2] = {0};
    double shares[2] = {0};
    for (int contrast = 4; contrast <= 64; contrast *= 2) {
        trace(gray, &rim, surround, contrast);
        for (int shape = ROUND; shape <= SQUEEZED; shape++) {
            Ellipse found = {0};
            const double share =
                (double)search(&rim, 3 + shape, &found) / MAX(SPOKES - rim.hidden, SPOKES / 3);
            if (share > shares[shape]) {
                shares[shape] = share;
                shapes[shape] = found;
            }
        }
    }
    if (MAX(shares[ROUND], shares[SQUEEZED]) < 0.4)
        return false;
    /* An uneven glow can look like an ellipse, but has no steep edge. */
    const double round = pass_barrel(gray, &rim, &shapes[ROUND]);
    const Ellipse *oval = &shapes[SQUEEZED];
    const bool is_squeezed = fabs(oval->radius[0] - oval->radius[1]) > 0.04 * oval->radius[1] &&
                             pass_barrel(gray, &rim, &shapes[SQUEEZED]) > 1.1 * round;
    *ellipse = shapes[is_squeezed || shares[ROUND] == 0];
    to_pixels(&rim, ellipse);
    return true;
}
