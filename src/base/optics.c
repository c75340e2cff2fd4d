#include "base/optics.h"

#include "base/util.h"

#include <string.h>

static double cubic(const double terms[4], double x) {
    return lens_model(WEFT_LENS_MODEL_HUGIN)->factor(terms, x);
}

/* Returns the smallest positive root, or FAR_RADIUS if there is none. */
static double first_root(const double terms[4]) {
    /* Between its turning points a cubic crosses zero at most once. */
    const double a = 3 * terms[0], b = 2 * terms[1], c = terms[2];
    const double q = -(b + copysign(sqrt(b * b - 4 * a * c), b)) / 2;
    const double turns[2] = {q / a, c / q};
    const bool swap = turns[0] > turns[1];
    const double ends[3] = {turns[swap], turns[!swap], FAR_RADIUS};
    const bool starts_positive = terms[3] > 0;
    double low = 0;
    for (int piece = 0; piece < 3; piece++) {
        double high = ends[piece];
        if (!(high > low && high <= FAR_RADIUS))
            continue;
        if ((cubic(terms, high) > 0) != starts_positive) {
            for (int step = 0; step < 100; step++) {
                const double middle = (low + high) / 2;
                *((cubic(terms, middle) > 0) == starts_positive ? &low : &high) = middle;
            }
            return low;
        }
        low = high;
    }
    return FAR_RADIUS;
}

static void hugin_slope(const Optics *optics, double terms[4]) {
    for (int index = 0; index < 4; index++)
        terms[index] = (4 - index) * optics->terms[index];
}

void optics_of_hugin(Optics *optics, Projection projection, const double terms[4]) {
    *optics = (Optics){.projection = projection};
    memcpy(optics->terms, terms, 4 * sizeof *terms);
    double slope[4];
    hugin_slope(optics, slope);
    optics->max_radius = first_root(slope);
}

void optics_of_abc(Optics *optics, Projection projection, double focal, double unit,
                   const double abc[3]) {
    const double q = focal / unit;
    optics_of_hugin(optics, projection,
                    (const double[]){abc[0] * q * q * q, abc[1] * q * q, abc[2] * q,
                                     1 - abc[0] - abc[1] - abc[2]});
    optics->to_frame[0][0] = optics->to_frame[1][1] = focal;
}

void optics_of_camera(Optics *optics, const WeftCamera *camera) {
    if (camera->intrinsics.model != WEFT_LENS_MODEL_HUGIN) {
        optics_of_intrinsics(optics, &camera->intrinsics);
        return;
    }
    const Projection projection = lens_kind(camera->lens)->projection;
    const double size[2] = {camera->width, camera->height};
    double edge = projection_radius(projection, RADIANS(camera->hfov / 2));
    if (projection == PROJECTION_ORTHOGRAPHIC && camera->hfov > 180)
        edge = 2 - edge;
    const double focal = size[0] / 2 / edge;
    optics_of_abc(optics, projection, focal, MIN(size[0], size[1]) / 2, camera->distortion);
    for (int axis = 0; axis < 2; axis++) {
        const double shear = camera->shear[axis] / size[!axis];
        const double shift = camera->shift[axis] + shear * camera->shift[!axis];
        optics->to_frame[axis][!axis] = shear * focal;
        optics->to_frame[axis][2] = (size[axis] - 1) / 2 + shift;
    }
}

double optics_plane_radius(const Optics *optics, double angle) {
    if (!optics->xi)
        return projection_radius(optics->projection, angle);
    const SinCos of = exact_sincos(angle);
    return of.sin / (of.cos + optics->xi);
}

static bool unified_inverse(double xi, double x, double y, double ray[3]) {
    const double q = x * x + y * y, scale = (xi + sqrt(1 + (1 - xi * xi) * q)) / (1 + q);
    vector_set(ray, x * scale, y * scale, scale - xi);
    return scale > 0;
}

double optics_plane_angle(const Optics *optics, double radius) {
    double ray[3];
    if (!optics->xi)
        return projection_angle(optics->projection, radius);
    return unified_inverse(optics->xi, radius, 0, ray) ? exact_atan2(ray[0], ray[2]) : -1;
}

/* The least radius that a point at this radius is distorted to, whatever its direction. */
static double least_radius(const Optics *optics, double radius) {
    const double distorted = radius * optics_factor(optics, radius), q = radius * radius;
    if (!optics->has_tangential)
        return distorted;
    double inward[2];
    for (int axis = 0; axis < 2; axis++) {
        const double *terms = optics->tangential[axis];
        inward[axis] = 3 * (terms[TANGENTIAL] + q * terms[TANGENTIAL_BY_Q]) + terms[PRISM] +
                       q * terms[PRISM_BY_Q];
    }
    return distorted - q * sqrt(inward[0] * inward[0] + inward[1] * inward[1]);
}

static double least_radius_at(const Optics *optics, double angle) {
    return least_radius(optics, optics_plane_radius(optics, angle));
}

/* Returns the angle, up to `limit`, at which the picture first folds back in some direction. */
static double find_turning_angle(const Optics *optics, double limit) {
    enum { STEPS = 360 };
    int step = 1;
    for (double last = 0; step <= STEPS; step++) {
        const double radius = least_radius_at(optics, limit * step / STEPS);
        if (!(radius > last && radius < FAR_RADIUS))
            break;
        last = radius;
    }
    double low = limit * MAX(step - 2, 0) / STEPS, high = limit * MIN(step, STEPS) / STEPS;
    for (int round = 0; round < 40; round++) {
        const double middle = (low + high) / 2, before = middle - (high - low) / 1024;
        const double radius = least_radius_at(optics, middle);
        const bool grows = radius > least_radius_at(optics, before) &&
                           radius > least_radius_at(optics, low) && radius < FAR_RADIUS;
        *(grows ? &low : &high) = middle;
    }
    return low;
}

void optics_of_intrinsics(Optics *optics, const WeftIntrinsics *intrinsics) {
    const LensModel *model = lens_model(intrinsics->model);
    *optics = (Optics){.model = intrinsics->model,
                       .projection = model->projection,
                       .xi = model->is_unified ? intrinsics->terms[0] : 0};
    memcpy(optics->terms, intrinsics->terms, sizeof optics->terms);
    for (int axis = 0; axis < 2; axis++) {
        for (int term = 0; term < TANGENTIAL_TERMS; term++) {
            const int number = model->tangential[axis][term];
            optics->tangential[axis][term] = number ? optics->terms[number - 1] : 0;
            optics->has_tangential |= optics->tangential[axis][term] != 0;
        }
        optics->to_frame[axis][axis] = intrinsics->focal[axis];
        optics->to_frame[axis][!axis] = intrinsics->skew[axis];
        optics->to_frame[axis][2] = intrinsics->centre[axis];
    }
    /* The plane's radius may be infinite at the projection's very end. */
    double limit = model->projection == PROJECTION_RECTILINEAR
                       ? exact_acos(unified_least_cosine(optics->xi)) - 1e-5
                       : EXACT_PI;
    if (intrinsics->max_angle > 0)
        limit = fmin(limit, RADIANS(intrinsics->max_angle));
    optics->max_radius = optics_plane_radius(optics, find_turning_angle(optics, limit));
}

static double least_slope(const Optics *optics, double radius) {
    double terms[4];
    if (optics->model == WEFT_LENS_MODEL_HUGIN) {
        hugin_slope(optics, terms);
        return cubic(terms, radius);
    }
    const double step = 1e-5 * fmax(radius, 1), low = fmax(radius - step, 0);
    return (least_radius(optics, radius + step) - least_radius(optics, low)) /
           (radius + step - low);
}

double optics_slope(const Optics *optics, double radius) {
    if (!optics->has_tangential)
        return least_slope(optics, radius);
    Optics radial = *optics;
    radial.has_tangential = false;
    return least_slope(&radial, radius);
}

double optics_undistort(const Optics *optics, double distorted) {
    double low = 0, high = optics->max_radius;
    if (!(optics_factor(optics, 0) > 0 && distorted < least_radius(optics, high)))
        return -1;
    /* This is Newton's method, with bisection whenever a step leaves the bracket. */
    double radius = MIN(distorted, high / 2);
    for (int step = 0; step < 200; step++) {
        const double excess = least_radius(optics, radius) - distorted;
        if (fabs(excess) <= 1e-14 * distorted || high - low < 1e-16 * high)
            break;
        *(excess < 0 ? &low : &high) = radius;
        radius -= excess / least_slope(optics, radius);
        if (!(radius > low && radius < high))
            radius = (low + high) / 2;
    }
    return radius;
}

double optics_distorted_point(const Optics *optics, double x, double y, double point[2]) {
    const double(*m)[3] = optics->to_frame;
    const double inverse = 1 / (m[0][0] * m[1][1] - m[0][1] * m[1][0]);
    x -= m[0][2];
    y -= m[1][2];
    point[0] = (m[1][1] * x - m[0][1] * y) * inverse;
    point[1] = (m[0][0] * y - m[1][0] * x) * inverse;
    return sqrt(point[0] * point[0] + point[1] * point[1]);
}

/* Applies both the radial and the tangential distortion. */
static void distort(const Optics *optics, double x, double y, double result[2]) {
    const double point[2] = {x, y}, q = x * x + y * y, factor = optics_factor(optics, sqrt(q));
    double p[2];
    for (int axis = 0; axis < 2; axis++)
        p[axis] =
            optics->tangential[axis][TANGENTIAL] + q * optics->tangential[axis][TANGENTIAL_BY_Q];
    for (int axis = 0; axis < 2; axis++) {
        const double *terms = optics->tangential[axis];
        result[axis] = point[axis] * (factor + 2 * (p[0] * x + p[1] * y)) +
                       q * (p[axis] + terms[PRISM] + q * terms[PRISM_BY_Q]);
    }
}

bool optics_to_plane(const Optics *optics, const double ray[3], double point[2]) {
    if (!optics->xi)
        return projection_forward(optics->projection, ray, point);
    const double length = sqrt(vector_dot(ray, ray));
    for (int axis = 0; axis < 2; axis++)
        point[axis] = ray[axis] / (ray[2] + optics->xi * length);
    return ray[2] > unified_least_cosine(optics->xi) * length;
}

bool optics_project(const Optics *optics, const double ray[3], double position[2]) {
    double point[2];
    if (!optics_to_plane(optics, ray, point))
        return false;
    const double radius = sqrt(point[0] * point[0] + point[1] * point[1]);
    if (!(radius < optics->max_radius))
        return false;
    if (optics->has_tangential)
        distort(optics, point[0], point[1], point);
    const double factor = optics->has_tangential ? 1 : optics_factor(optics, radius);
    for (int axis = 0; axis < 2; axis++) {
        const double *row = optics->to_frame[axis];
        position[axis] = (row[0] * point[0] + row[1] * point[1]) * factor + row[2];
    }
    return true;
}

/* Moves `point` by Newton's method until it is distorted to `goal`, within the lens's range. */
static bool undo_tangential(const Optics *optics, const double goal[2], double point[2]) {
    const double step = 1e-7;
    for (int round = 0; round < 50; round++) {
        double at[2], by_x[2], by_y[2];
        distort(optics, point[0], point[1], at);
        const double dx = goal[0] - at[0], dy = goal[1] - at[1];
        if (fabs(dx) + fabs(dy) <= 1e-12 * (1 + fabs(goal[0]) + fabs(goal[1])))
            return true;
        distort(optics, point[0] + step, point[1], by_x);
        distort(optics, point[0], point[1] + step, by_y);
        const double a = by_x[0] - at[0], b = by_y[0] - at[0];
        const double c = by_x[1] - at[1], d = by_y[1] - at[1], scale = step / (a * d - b * c);
        const double x = point[0] + (d * dx - b * dy) * scale;
        const double y = point[1] + (a * dy - c * dx) * scale;
        const double halfway =
            (optics->max_radius + sqrt(point[0] * point[0] + point[1] * point[1])) / 2;
        const double kept = fmin(halfway / sqrt(x * x + y * y), 1);
        point[0] = x * kept;
        point[1] = y * kept;
    }
    return false;
}

bool optics_unproject(const Optics *optics, double x, double y, double ray[3]) {
    double goal[2];
    const double distorted = optics_distorted_point(optics, x, y, goal);
    double radius = optics_undistort(optics, distorted);
    if (radius < 0 && !optics->has_tangential)
        return false;
    radius = radius < 0 ? 0.9 * optics->max_radius : radius;
    const double factor = distorted > 0 ? radius / distorted : 0;
    double point[2] = {goal[0] * factor, goal[1] * factor};
    if (optics->has_tangential && !undo_tangential(optics, goal, point))
        return false;
    return optics->xi ? unified_inverse(optics->xi, point[0], point[1], ray)
                      : projection_inverse(optics->projection, point[0], point[1], ray);
}
