#include "motion/skyline.h"

#include "base/image.h"
#include "base/rotation.h"
#include "base/util.h"
#include "motion/vanishing.h"

/* A short edge is no skyline, however little the rig sees, so FEWEST_SEEN is the least divisor. */
enum { HEADINGS = 180, FEWEST_SEEN = HEADINGS / 4 };

/* How far an edge may lie from the horizon. It may slope by three times that. */
#define TOLERANCE RADIANS(0.5)
/* The first rounds of the fit allow more. */
static const double WIDENINGS[] = {4, 4, 3, 3, 2, 2, 1.4, 1.4, 1};

/* Returns whether a segment runs level at a small angle above the horizon. */
static bool is_along(const Segment *segment, const double down[3], double elevation,
                     double tolerance) {
    const double cosine = vector_dot(segment->normal, down),
                 depth = vector_dot(segment->middle, down);
    return fabs(depth + elevation) < tolerance &&
           1 - cosine * cosine - depth * depth < 9 * tolerance * tolerance;
}

/* Minimises the squared height over the horizon of every point of the segments along it. */
static void fit_once(const Segments *segments, double tolerance, double down[3]) {
    const Matrix3 frame = rotation_aligning(down, (double[3]){0, 0, 1});
    Symmetric weights = {0};
    double step[2] = {0};
    for (int index = 0; index < segments->count; index++) {
        const Segment *segment = &segments->items[index];
        if (!is_along(segment, down, 0, tolerance))
            continue;
        double along[3];
        vector_cross(segment->normal, segment->middle, along);
        /* The two points of Gauss's quadrature stand for the whole segment. */
        for (int sign = -1; sign <= 1; sign += 2) {
            double ray[3] = {segment->middle[0], segment->middle[1], segment->middle[2]};
            vector_add(ray, sign * segment->length / sqrt(12), along);
            matrix_apply(&frame, ray, ray);
            symmetric_add(&weights, segment->length, ray[0], ray[1]);
            step[0] -= segment->length * ray[0] * ray[2];
            step[1] -= segment->length * ray[1] * ray[2];
        }
    }
    if (!symmetric_solve(weights, step))
        return;
    matrix_undo(&frame, (double[3]){step[0], step[1], 1}, down);
    vector_normalize(down);
}

static int count_edged(const Segments *segments, const Matrix3 *frame, double elevation) {
    const double scale = HEADINGS / (2 * EXACT_PI);
    bool has_edge[HEADINGS] = {0};
    int count = 0;
    for (int index = 0; index < segments->count; index++) {
        const Segment *segment = &segments->items[index];
        if (!is_along(segment, frame->rows[2], elevation, TOLERANCE))
            continue;
        double middle[3];
        matrix_apply(frame, segment->middle, middle);
        const double heading = exact_atan2(middle[1], middle[0]) + 4 * EXACT_PI;
        const int last = (int)((heading + segment->length / 2) * scale);
        for (int at = (int)((heading - segment->length / 2) * scale) + 1; at <= last; at++) {
            count += !has_edge[at % HEADINGS];
            has_edge[at % HEADINGS] = true;
        }
    }
    return count;
}

static int count_seen(const WeftView *view, const WeftImage *seen, const Matrix3 *frame) {
    int count = 0;
    for (int at = 0; at < HEADINGS; at++) {
        const SinCos heading = exact_sincos_degrees(at * 360.0 / HEADINGS);
        double ray[3], x, y;
        matrix_undo(frame, (double[3]){heading.cos, heading.sin, 0}, ray);
        count += weft_view_from_direction(view, ray, &x, &y) && x >= 0 && y >= 0 &&
                 x < seen->width && y < seen->height && image_row(seen, 0, (int)y)[(int)x];
    }
    return count;
}

double skyline_fit(const Segments *segments, const WeftView *view, const WeftImage *seen,
                   double down[3]) {
    for (int round = 0; round < COUNT_OF(WIDENINGS); round++)
        fit_once(segments, TOLERANCE * WIDENINGS[round], down);
    const Matrix3 frame = rotation_aligning(down, (double[3]){0, 0, 1});
    const int headings = count_seen(view, seen, &frame);
    /* In stripes or dense texture, as many edges run along any other line. */
    const double chance = (count_edged(segments, &frame, RADIANS(3.0)) +
                           count_edged(segments, &frame, RADIANS(5.0))) /
                          2.0;
    return (count_edged(segments, &frame, 0) - chance) / MAX(headings, FEWEST_SEEN);
}
