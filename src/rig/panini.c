#include "rig/panini.h"

#include "base/vector.h"

/* libpano13 adds this to a divisor, so a slider at 100 is a compression of 0.99987. */
#define HUGIN_GUARD 0.0001
/* libpano13 lets no line from the point of projection be further than this from the axis. */
#define HUGIN_WIDEST RADIANS(80)

/* The cosine of the longitude at which the projection runs off to infinity, or folds back. */
static double last_cosine(double compression) {
    return compression > 1 ? -1 / compression : -compression;
}

bool panini_forward(double compression, const double ray[3], double point[2]) {
    const double horizontal = sqrt(ray[0] * ray[0] + ray[2] * ray[2]);
    const double scale = (compression + 1) / (compression * horizontal + ray[2]);
    point[0] = ray[0] * scale;
    point[1] = ray[1] * scale;
    return ray[2] > last_cosine(compression) * horizontal && scale > 0 && scale < INFINITY;
}

bool panini_inverse(double compression, double x, double y, double ray[3]) {
    const double u = x / (compression + 1), v = y / (compression + 1);
    const double squared = 1 + u * u * (1 - compression) * (1 + compression);
    if (!(squared >= 0))
        return false;
    const double root = sqrt(squared), depth = compression + root;
    vector_set(ray, u * depth, v * depth, root - compression * u * u);
    return vector_normalize(ray);
}

double panini_max_hfov(double compression) {
    if (compression == 1)
        return 359;
    const double last = exact_acos(last_cosine(compression));
    const double sine = compression * exact_sin(HUGIN_WIDEST);
    /* The margin keeps the canvas's very edge within the range. */
    return 2 * DEGREES(fmin(last - 1e-4, sine < 1 ? HUGIN_WIDEST + exact_asin(sine) : last));
}

double panini_from_hugin(double slider) {
    return 1.5 / ((150 - slider) / 50 + HUGIN_GUARD) - 1.5 / (3 + HUGIN_GUARD);
}

double panini_to_hugin(double compression) {
    return 150 - 50 * (1.5 / (compression + 1.5 / (3 + HUGIN_GUARD)) - HUGIN_GUARD);
}
