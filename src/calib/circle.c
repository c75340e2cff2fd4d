#include "calib/circle.h"

#include "base/cholesky.h"
#include "calib/numeric.h"

enum { SPOKES = 720, MAX_DARK_SURROUND = 64, MAX_GREY_SURROUND = 96, MAX_EDGE_CONTRAST = 48 };
enum { ROUND, SQUEEZED };

/* How closely a rim is searched for. */
typedef struct Effort {
    int spokes, trials;
    double step;   /* Along a spoke, in pixels. */
    double enough; /* The search ends once a rim holds more than this fraction of the spokes. */
} Effort;

static const Effort EXACT = {SPOKES, 600, 0.5, INFINITY}, ROUGH = {SPOKES / 6, 100, 1.5, 0.6};

/* The contrast of an edge is measured this fraction of the radius inside and outside it. */
#define EDGE_WIDTH 0.012
#define SOFT_EDGE_WIDTH 0.025 /* This also spans a rim that fades, or is a little off centre. */

/* Candidate points on the rim, at most one on each spoke (a radial line from the middle of the
 * part). They are measured from that middle, in units of half the part's shorter side. */
typedef struct Rim {
    double points[SPOKES][2];
    SinCos spokes[SPOKES];
    Effort effort;
    int count;
    int hidden; /* The number of spokes that are still bright where they leave the part. */
    double middle[2], half[2], unit, tolerance;
} Rim;

/* Returns the grey level of the second brightest corner of the part, since one corner may hold
 * flare or a caption. */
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

static double sample_spoke(const Gray *gray, const Rim *rim, SinCos spoke, double radius) {
    return gray_sample(gray, rim->middle[0] + radius * spoke.cos,
                       rim->middle[1] + radius * spoke.sin);
}

/* Walks inwards along each spoke to the first bright pixel, and records where the brightness is
 * halfway up that edge. */
static void find_rim_points(const Gray *gray, Rim *rim, double surround, double contrast) {
    const double rise = MAX(3, 0.012 * rim->unit);
    rim->count = rim->hidden = 0;
    for (int i = 0; i < rim->effort.spokes; i++) {
        const SinCos spoke = rim->spokes[i];
        const double edge = MIN(rim->half[0] / fabs(spoke.cos), rim->half[1] / fabs(spoke.sin)) - 1;
        double radius = edge;
        while (radius > rim->unit / 3 &&
               sample_spoke(gray, rim, spoke, radius) < surround + contrast)
            radius -= rim->effort.step;
        rim->hidden += radius > edge - 1;
        if (radius > edge - 1 || radius <= rim->unit / 3)
            continue;
        const double halfway = (surround + sample_spoke(gray, rim, spoke, radius - rise)) / 2;
        const double deepest = radius - rise;
        while (radius > deepest && sample_spoke(gray, rim, spoke, radius) < halfway)
            radius -= 0.25;
        rim->points[rim->count][0] = radius * spoke.cos / rim->unit;
        rim->points[rim->count++][1] = radius * spoke.sin / rim->unit;
    }
}

/* Fits x^2 + y^2 = p0 + p1 x + p2 y by least squares. For an ellipse, the term p3 y^2 is added. */
static bool fit_ellipse(const Rim *rim, const int *inliers, int count, int terms,
                        Ellipse *ellipse) {
    /* All four terms are summed for a circle too, so that the loops unroll. */
    double sums[4][4] = {0}, right[4] = {0}, normal[16] = {0}, p[4] = {0};
    for (int i = 0; i < count; i++) {
        const double x = rim->points[inliers[i]][0], y = rim->points[inliers[i]][1];
        const double row[4] = {1, x, y, y * y};
        for (int j = 0; j < 4; j++) {
            right[j] += row[j] * (x * x + y * y);
            for (int k = 0; k <= j; k++)
                sums[j][k] += row[j] * row[k];
        }
    }
    for (int j = 0; j < terms; j++) {
        p[j] = right[j];
        for (int k = 0; k <= j; k++)
            normal[j * terms + k] = sums[j][k];
    }
    if (!cholesky_solve(normal, terms, p))
        return false;
    const double squeeze = 1 - p[3], x = p[1] / 2, y = p[2] / 2 / squeeze;
    const double radius = sqrt(p[0] + x * x + squeeze * y * y);
    *ellipse = (Ellipse){{x, y}, {radius, radius / sqrt(squeeze)}};
    return squeeze > 0.2 && squeeze < 5 && radius > 0.5 && length_2d(x, y) < 0.4 * radius;
}

/* Lists the points that lie on the ellipse. The score that it returns is their number, less a
 * penalty for points outside. Points inside are not penalised, since a dark scene can cause
 * them. */
static int find_inliers(const Rim *rim, const Ellipse *ellipse, int *inliers, int *count) {
    const int points = rim->count;
    const double tolerance = rim->tolerance;
    const double across = 1 / ellipse->radius[0], down = 1 / ellipse->radius[1];
    /* Squares are compared, since roots would take most of the time. */
    const double inner = square(MAX(1 - tolerance, 0)), outer = square(1 + tolerance);
    const double far = square(1 + 3 * tolerance);
    int outside = 0, found = 0;
    for (int i = 0; i < points; i++) {
        const double squared = square((rim->points[i][0] - ellipse->centre[0]) * across) +
                               square((rim->points[i][1] - ellipse->centre[1]) * down);
        inliers[found] = i;
        found += (squared > inner) & (squared < outer);
        outside += squared > far;
    }
    *count = found;
    return found - outside / 2;
}

static int ransac(const Rim *rim, int terms, Ellipse *best) {
    uint64_t random = 1;
    int best_score = 0, inliers[SPOKES], count;
    /* No trial can beat an ellipse that holds every point. */
    for (int trial = 0; trial < rim->effort.trials && rim->count > MAX(terms, best_score);
         trial++) {
        for (count = 0; count < terms; count++)
            inliers[count] = random_below(&random, rim->count);
        Ellipse ellipse;
        int score = 0;
        for (int round = 0; round < 4 && 3 * score >= 2 * best_score * (round > 0); round++)
            score = fit_ellipse(rim, inliers, count, terms, &ellipse)
                        ? find_inliers(rim, &ellipse, inliers, &count)
                        : -1;
        if (score > best_score) {
            best_score = score;
            *best = ellipse;
        }
    }
    return best_score;
}

/* Returns the grey level on a spoke at `reach` times the ellipse's size, or -1 outside the part. */
static inline double sample_ellipse(const Gray *gray, const Rim *rim, const Ellipse *ellipse,
                                    int spoke, double reach) {
    const double x = ellipse->radius[0] * rim->spokes[spoke].cos;
    const double y = ellipse->radius[1] * rim->spokes[spoke].sin;
    const double across = (ellipse->centre[0] + reach * x) * rim->unit;
    const double down = (ellipse->centre[1] + reach * y) * rim->unit;
    if (fabs(across) > rim->half[0] || fabs(down) > rim->half[1])
        return -1;
    return gray_sample(gray, rim->middle[0] + across, rim->middle[1] + down);
}

/* Returns how much darker the picture is just outside the ellipse than just inside, averaged over
 * the spokes that stay in the part. Each difference is clamped, so that no single bright stretch
 * decides. */
static double edge_contrast(const Gray *gray, const Rim *rim, const Ellipse *ellipse,
                            double width) {
    double sum = 0;
    int count = 0;
    for (int i = 0; i < rim->effort.spokes; i += 4) {
        const double outer = sample_ellipse(gray, rim, ellipse, i, 1 + width);
        const double inner = outer < 0 ? -1 : sample_ellipse(gray, rim, ellipse, i, 1 - width);
        if (inner >= 0) {
            sum += CLAMP(inner - outer, -MAX_EDGE_CONTRAST, MAX_EDGE_CONTRAST);
            count++;
        }
    }
    return sum / MAX(count, rim->effort.spokes / 12);
}

/* Searches a grid of centres, up to `shifts` steps each way, and of radii, up to `sizes` steps
 * inwards. */
static void maximise_contrast(const Gray *gray, const Rim *rim, double step, int shifts, int sizes,
                              Ellipse *best) {
    const Ellipse start = *best;
    const double width = MAX(1.5 * step, rim->tolerance);
    double sharpest = edge_contrast(gray, rim, best, width);
    for (int size = -sizes; size <= MIN(sizes, shifts); size++)
        for (int y = -shifts; y <= shifts; y++)
            for (int x = -shifts; x <= shifts; x++) {
                const Ellipse trial = {
                    {start.centre[0] + x * step, start.centre[1] + y * step},
                    {start.radius[0] * (1 + size * step), start.radius[1] * (1 + size * step)}};
                const double sharpness = edge_contrast(gray, rim, &trial, width);
                if (sharpness > sharpest) {
                    sharpest = sharpness;
                    *best = trial;
                }
            }
}

static void optimise_aspect(const Gray *gray, const Rim *rim, Ellipse *best) {
    const Ellipse start = *best;
    for (int step = -4; step <= 4; step++) {
        Ellipse trial = start;
        trial.radius[0] *= 1 + 0.006 * step;
        trial.radius[1] *= 1 - 0.006 * step;
        maximise_contrast(gray, rim, 0.008, 2, 2, &trial);
        if (edge_contrast(gray, rim, &trial, EDGE_WIDTH) >
            edge_contrast(gray, rim, best, EDGE_WIDTH))
            *best = trial;
    }
}

/* The outermost bright edge may be the inside of the lens barrel, which glows in a ring round the
 * picture. The true rim then lies further in and has more contrast, so this moves the ellipse
 * there. Returns that contrast. */
static double skip_barrel_glow(const Gray *gray, const Rim *rim, Ellipse *ellipse) {
    if (ellipse->radius[0] == 0)
        return 0;
    Ellipse inner = *ellipse;
    maximise_contrast(gray, rim, 0.012, 3, 18, &inner);
    if (inner.radius[0] != inner.radius[1])
        optimise_aspect(gray, rim, &inner);
    maximise_contrast(gray, rim, 0.003, 3, 3, &inner);
    /* If the search ends near its start, the fitted ellipse was the rim and is the more exact. */
    const double sharpness = edge_contrast(gray, rim, &inner, EDGE_WIDTH);
    if (distance_2d(inner.radius, ellipse->radius) > 0.02 ||
        distance_2d(inner.centre, ellipse->centre) > 0.01)
        *ellipse = inner;
    return sharpness;
}

WeftRect circle_part(int width, int height, int part, int parts) {
    if (width >= height)
        return (WeftRect){width * part / parts, 0, width * (part + 1) / parts, height};
    return (WeftRect){0, height * part / parts, width, height * (part + 1) / parts};
}

static Rim rim_init(WeftRect part, Effort effort) {
    Rim rim = {.effort = effort,
               .middle = {(part.left + part.right - 1) / 2.0, (part.top + part.bottom - 1) / 2.0},
               .half = {(part.right - part.left) / 2.0, (part.bottom - part.top) / 2.0}};
    rim.unit = MIN(rim.half[0], rim.half[1]);
    rim.tolerance = MAX(0.006, 1 / rim.unit);
    for (int i = 0; i < effort.spokes; i++)
        rim.spokes[i] = exact_sincos_degrees((i + 0.5) * 360 / effort.spokes);
    return rim;
}

static void to_pixels(const Rim *rim, Ellipse *ellipse) {
    for (int axis = 0; axis < 2; axis++) {
        ellipse->centre[axis] = rim->middle[axis] + ellipse->centre[axis] * rim->unit;
        ellipse->radius[axis] *= rim->unit;
    }
}

double circle_place(const Gray *gray, WeftRect part, Ellipse *ellipse) {
    const Rim rim = rim_init(part, EXACT);
    for (int axis = 0; axis < 2; axis++) {
        ellipse->centre[axis] = (ellipse->centre[axis] - rim.middle[axis]) / rim.unit;
        ellipse->radius[axis] /= rim.unit;
    }
    maximise_contrast(gray, &rim, 0.01, 4, 0, ellipse);
    maximise_contrast(gray, &rim, 0.003, 3, 2, ellipse);
    const double sharpness = edge_contrast(gray, &rim, ellipse, EDGE_WIDTH);
    to_pixels(&rim, ellipse);
    return sharpness;
}

double circle_surround_level(const Gray *gray) {
    const Rim rim = rim_init((WeftRect){0, 0, gray->width, gray->height}, ROUGH);
    return surround_level(gray, &rim);
}

void circle_darken_surround(const Gray *gray) {
    const int surround = (int)circle_surround_level(gray);
    for (size_t i = 0; surround > MAX_DARK_SURROUND && i < (size_t)gray->width * gray->height; i++)
        gray->pixels[i] = (uint8_t)abs(gray->pixels[i] - surround);
}

/* Fits a circle and an ellipse, and returns the fraction of the spokes that the better one holds.
 */
static double fit_shapes(const Gray *gray, Rim *rim, Ellipse shapes[2], double inlier_ratios[2]) {
    const double surround = surround_level(gray, rim);
    if (rim->unit < 32 || surround > MAX_DARK_SURROUND)
        return 0;
    const Effort effort = rim->effort;
    /* A dim scene needs a low threshold, and flare round the rim a high one. */
    for (int contrast = 4; contrast <= 64; contrast *= 2) {
        find_rim_points(gray, rim, surround, contrast);
        const int visible = MAX(effort.spokes - rim->hidden, effort.spokes / 3);
        for (int shape = ROUND; shape <= SQUEEZED; shape++) {
            Ellipse found = {0};
            const double inlier_ratio = (double)ransac(rim, 3 + shape, &found) / visible;
            if (inlier_ratio > inlier_ratios[shape]) {
                inlier_ratios[shape] = inlier_ratio;
                shapes[shape] = found;
            }
            if (inlier_ratio > effort.enough)
                return inlier_ratio;
        }
    }
    return MAX(inlier_ratios[ROUND], inlier_ratios[SQUEEZED]);
}

double circle_find_roughly(const Gray *gray, WeftRect part, Ellipse *ellipse) {
    Rim rim = rim_init(part, ROUGH);
    Ellipse shapes[2] = {0};
    double inlier_ratios[2] = {0};
    const double inlier_ratio = fit_shapes(gray, &rim, shapes, inlier_ratios);
    *ellipse = shapes[inlier_ratios[SQUEEZED] > inlier_ratios[ROUND]];
    to_pixels(&rim, ellipse);
    return inlier_ratio;
}

bool circle_find(const Gray *gray, WeftRect part, Ellipse *ellipse) {
    Rim rim = rim_init(part, EXACT);
    Ellipse shapes[2] = {0};
    double inlier_ratios[2] = {0};
    if (fit_shapes(gray, &rim, shapes, inlier_ratios) < LEAST_RIM)
        return false;
    /* An uneven glow can look like an ellipse, but has no sharp edge. */
    const double round = skip_barrel_glow(gray, &rim, &shapes[ROUND]);
    const Ellipse *oval = &shapes[SQUEEZED];
    const bool is_squeezed = fabs(oval->radius[0] - oval->radius[1]) > 0.04 * oval->radius[1] &&
                             skip_barrel_glow(gray, &rim, &shapes[SQUEEZED]) > 1.1 * round;
    *ellipse = shapes[is_squeezed || inlier_ratios[ROUND] == 0];
    to_pixels(&rim, ellipse);
    return true;
}

/* Returns the median grey level along an ellipse, or 0 if it lies outside the part. */
static double ring_level(const Gray *gray, const Rim *rim, const Ellipse *ellipse) {
    double greys[SPOKES];
    int count = 0;
    for (int i = 0; i < rim->effort.spokes; i += 4)
        count += (greys[count] = sample_ellipse(gray, rim, ellipse, i, 1)) >= 0;
    return median(greys, count);
}

/* Shrinks the ellipse from the corners inwards, for as long as the surround lasts, and leaves it
 * where its edge was sharpest. Returns whether there was an edge. */
static bool choose_size(const Gray *gray, const Rim *rim, double surround, Ellipse *ellipse) {
    const double step = 0.99, smallest = 0.5, glow = 32;
    const int steps_past_surround = 4;
    double sharpest = 0;
    Ellipse trial = *ellipse;
    for (int bright = 0; bright <= steps_past_surround && trial.radius[0] > smallest;) {
        trial.radius[0] *= step;
        trial.radius[1] *= step;
        bright += ring_level(gray, rim, &trial) > surround + glow;
        const double sharpness = edge_contrast(gray, rim, &trial, SOFT_EDGE_WIDTH);
        if (sharpness > sharpest) {
            sharpest = sharpness;
            *ellipse = trial;
        }
    }
    return sharpest > 0;
}

/* A rim is a step up from a plain surround, on opposite sides of the picture. Vignetting is a slope
 * that goes on outside, and a dark part of the scene has detail or lies on one side. */
static bool is_rim(const Gray *gray, const Rim *rim, const Ellipse *ellipse) {
    const double least_step = 2.5;
    int visible = 0, seen[4] = {0};
    for (int i = 0; i < rim->effort.spokes; i++) {
        const double inner = sample_ellipse(gray, rim, ellipse, i, 1 - SOFT_EDGE_WIDTH);
        const double outer = sample_ellipse(gray, rim, ellipse, i, 1 + SOFT_EDGE_WIDTH);
        const double beyond = sample_ellipse(gray, rim, ellipse, i, 1 + 3 * SOFT_EDGE_WIDTH);
        if (MIN(inner, outer) < 0)
            continue;
        visible++;
        const double unevenness = beyond < 0 ? outer / 4 : fabs(outer - beyond);
        seen[4 * i / rim->effort.spokes] +=
            outer <= MAX_GREY_SURROUND && inner - outer > least_step + 1.5 * unevenness;
    }
    const int total = seen[0] + seen[1] + seen[2] + seen[3];
    const int opposite = MAX(MIN(seen[0], seen[2]), MIN(seen[1], seen[3]));
    return 2 * total > visible && 16 * opposite > total;
}

bool circle_find_about(const Gray *gray, const double centre[2], double aspect, Ellipse *ellipse) {
    const Rim rim = rim_init((WeftRect){0, 0, gray->width, gray->height}, EXACT);
    const double surround = surround_level(gray, &rim);
    const double x = (centre[0] - rim.middle[0]) / rim.unit;
    const double y = (centre[1] - rim.middle[1]) / rim.unit;
    const double corner =
        length_2d(rim.half[0] / rim.unit + fabs(x), (rim.half[1] / rim.unit + fabs(y)) * aspect);
    *ellipse = (Ellipse){{x, y}, {corner, corner / aspect}};
    if (rim.unit < 16 || surround > MAX_GREY_SURROUND || !isfinite(corner) ||
        !choose_size(gray, &rim, surround, ellipse))
        return false;
    /* A lens's barrel is not exactly centred on its axis. */
    maximise_contrast(gray, &rim, 0.012, 3, 3, ellipse);
    maximise_contrast(gray, &rim, 0.004, 2, 2, ellipse);
    const bool is_found = is_rim(gray, &rim, ellipse);
    to_pixels(&rim, ellipse);
    return is_found;
}
