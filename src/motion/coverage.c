#include "motion/coverage.h"

#include "base/image.h"
#include "base/util.h"
#include "base/vector.h"

/* The coverage is read in at most this many rows, and twice as many columns. */
enum { MAX_ROWS = 180, MIN_SIDE = 32 };

/* Another pose replaces the rig's own only if it needs less than this share of the area. */
#define WORTH_TURNING 0.85

/* The coverage, read at every `step`th pixel. */
typedef struct Samples {
    const WeftImage *seen;
    int step;
} Samples;

/* A pose, and how many degrees a view from it must reach to each side and up and down. */
typedef struct Extent {
    double yaw, pitch, roll, across, down;
} Extent;

/* Returns false if the rig does not see the pixel. */
static bool seen_ray(const WeftImage *seen, int x, int y, double ray[3]) {
    if (!image_row(seen, 0, y)[x])
        return false;
    const SinCos longitude = exact_sincos_degrees((x + 0.5) * 360 / seen->width - 180);
    const SinCos latitude = exact_sincos_degrees((y + 0.5) * 180 / seen->height - 90);
    vector_set(ray, longitude.sin * latitude.cos, latitude.sin, longitude.cos * latitude.cos);
    return true;
}

/* Returns false if nothing is seen. */
static bool mean_direction(Samples samples, double mean[3]) {
    bool is_any = false;
    vector_set(mean, 0, 0, 0);
    for (int y = samples.step / 2; y < samples.seen->height; y += samples.step)
        for (int x = samples.step / 2; x < samples.seen->width; x += samples.step) {
            double ray[3];
            if (!seen_ray(samples.seen, x, y, ray))
                continue;
            const double area = sqrt(ray[0] * ray[0] + ray[2] * ray[2]);
            for (int axis = 0; axis < 3; axis++)
                mean[axis] += area * ray[axis];
            is_any = true;
        }
    return is_any;
}

static Extent measure(Samples samples, double yaw, double pitch, double roll) {
    const Matrix3 from_rig = matrix_from_pose(yaw, pitch, roll);
    double least_cosine = 1, most_sine = 0;
    for (int y = samples.step / 2; y < samples.seen->height; y += samples.step)
        for (int x = samples.step / 2; x < samples.seen->width; x += samples.step) {
            double ray[3];
            if (!seen_ray(samples.seen, x, y, ray))
                continue;
            matrix_apply(&from_rig, ray, ray);
            most_sine = MAX(most_sine, fabs(ray[1]));
            /* Seeing just past a pole is not worth taking in every longitude. */
            const double level = sqrt(ray[0] * ray[0] + ray[2] * ray[2]);
            if (level > 0.35)
                least_cosine = MIN(least_cosine, ray[2] / level);
        }
    const double margin = 180.0 * samples.step / samples.seen->height;
    const double across = DEGREES(exact_acos(least_cosine)) + margin;
    return (Extent){yaw, pitch, roll, across > 170 ? 180 : across,
                    MIN(DEGREES(exact_asin(most_sine)) + margin, 90)};
}

static Extent smallest_extent(const WeftImage *seen) {
    const Samples samples = {seen, DIVIDE_UP(seen->height, MAX_ROWS)};
    double mean[3];
    if (!mean_direction(samples, mean))
        return (Extent){0, 0, 0, 180, 90};
    const double yaw = DEGREES(exact_atan2(mean[0], mean[2]));
    const double pitch =
        DEGREES(exact_atan2(-mean[1], sqrt(mean[0] * mean[0] + mean[2] * mean[2])));
    /* The last two suit a ring of cameras that stands on its edge. */
    const double poses[][3] = {{yaw, 0, 0}, {yaw, pitch, 0}, {0, 0, 90}, {0, 90, 0}};
    Extent best = measure(samples, 0, 0, 0);
    for (int index = 0; index < COUNT_OF(poses); index++) {
        const Extent other = measure(samples, poses[index][0], poses[index][1], poses[index][2]);
        if (other.across * other.down < WORTH_TURNING * best.across * best.down)
            best = other;
    }
    return best;
}

WeftView coverage_view(const WeftImage *seen, int pixels) {
    const Extent extent = smallest_extent(seen);
    WeftView view;
    weft_view_defaults(&view, sizeof view);
    view.yaw = extent.yaw;
    view.pitch = extent.pitch;
    view.roll = extent.roll;
    view.hfov = 2 * extent.across;
    view.width = MAX((int)(sqrt(pixels * extent.across / extent.down) / 16 + 0.5) * 16, MIN_SIDE);
    view.height = MAX((int)(view.width * extent.down / extent.across / 2) * 2, 2);
    return view;
}
