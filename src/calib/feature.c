#include "calib/feature.h"

#include "calib/picture.h"

enum { GRID = 12 };

/* The threshold is low enough for faint clouds. The budget then keeps only the best features of
 * each part of the picture. */
#define PEAK_THRESHOLD 0.35
#define WIDEST_VIEW 2.2 /* A reprojection reaches this many radians from the axis. */

/* The resampled copy of a picture on which SIFT runs. */
typedef struct SiftImage {
    const Picture *picture;
    const Lens *lens;
    int width, height;
    /* The size of its pixels: in the picture's pixels, or in focal lengths if there is a lens. */
    double step;
    double origin[2]; /* The position of its first pixel, in the same units. */
    double min_angle;
} SiftImage;

typedef struct RankedKeypoint {
    int index, cell, rank;
    float response;
} RankedKeypoint;

static inline bool image_to_picture(const SiftImage *image, double x, double y, double at[2]) {
    at[0] = image->origin[0] + x * image->step;
    at[1] = image->origin[1] + y * image->step;
    if (!image->lens)
        return true;
    const double quarter = (at[0] * at[0] + at[1] * at[1]) / 4, scale = 1 / (1 + quarter);
    const double ray[3] = {at[0] * scale, at[1] * scale, (1 - quarter) * scale};
    return lens_project(image->lens, ray, at, NULL);
}

/* A known lens may be off centre, cropped or masked, so the extent of its reprojection is that of a
 * grid of points in the picture. */
static void measure_known(const Picture *picture, const Lens *lens, double extent[2],
                          double middle[2]) {
    enum { STEPS = 64 };
    const double limit = 2 * exact_tan(WIDEST_VIEW / 2);
    double low[2] = {limit, limit}, high[2] = {-limit, -limit};
    for (int row = 0; row <= STEPS; row++)
        for (int column = 0; column <= STEPS; column++) {
            const double at[2] = {(picture->width - 1.0) * column / STEPS,
                                  (picture->height - 1.0) * row / STEPS};
            double ray[3], point[2];
            if (picture_margin(picture, at) < 0 || !lens_unproject(lens, at, ray) ||
                !projection_forward(PROJECTION_STEREOGRAPHIC, ray, point))
                continue;
            for (int axis = 0; axis < 2; axis++) {
                low[axis] = MIN(low[axis], MAX(point[axis], -limit));
                high[axis] = MAX(high[axis], MIN(point[axis], limit));
            }
        }
    for (int axis = 0; axis < 2; axis++) {
        extent[axis] = MAX(high[axis] - low[axis], 0);
        middle[axis] = (low[axis] + high[axis]) / 2;
    }
}

static SiftImage plan_image(const Picture *picture, const Lens *lens, double pixels) {
    double extent[2] = {picture->width, picture->height}, middle[2] = {0};
    const double finest = lens ? 0.5 / lens->focal : 0.5;
    if (lens && lens->known) {
        measure_known(picture, lens, extent, middle);
    } else if (lens) {
        const double corner = picture->diameter / 2;
        const double angle = lens_angle(lens, corner);
        const double reach = 2 * exact_tan((angle > 0 ? MIN(angle, WIDEST_VIEW) : WIDEST_VIEW) / 2);
        for (int axis = 0; axis < 2; axis++) {
            const double side = lens_angle(lens, extent[axis] / 2);
            const double to_side = side > 0 ? 2 * exact_tan(side / 2) : reach;
            extent[axis] = 2 * MIN(reach, MAX(to_side, reach * extent[axis] / 2 / corner));
        }
    }
    SiftImage image = {.picture = picture, .lens = lens};
    image.step = MAX(sqrt(extent[0] * extent[1] / pixels), finest);
    image.width = (int)(extent[0] / image.step);
    image.height = (int)(extent[1] / image.step);
    for (int axis = 0; axis < 2; axis++)
        image.origin[axis] = image.step / 2 - (lens ? extent[axis] / 2 - middle[axis] : 0.5);
    return image;
}

/* Outside a fisheye's circle the rim's value is repeated, so that the rim itself creates no
 * features. A pixel that the lens does not see is black. */
static void resample_span(const SiftImage *image, const PyramidLevel *level, int left, int y,
                          int count, float *pixels) {
    const Picture *picture = image->picture;
    const double rim = 0.99 * picture->radius;
    float xs[MOST_SAMPLES] = {0}, ys[MOST_SAMPLES] = {0};
    bool is_seen[MOST_SAMPLES];
    for (int i = 0; i < count; i++) {
        double at[2];
        if (!(is_seen[i] = image_to_picture(image, left + i, y, at)))
            continue;
        const double radius = rim ? distance_2d(at, picture->centre) : 0;
        for (int axis = 0; radius > rim && axis < 2; axis++)
            at[axis] += (picture->centre[axis] - at[axis]) * (1 - rim / radius);
        xs[i] = level_position(level, 0, at[0]);
        ys[i] = level_position(level, 1, at[1]);
    }
    gray_sample_many(level->gray, xs, ys, count, pixels);
    for (int i = 0; i < count; i++)
        pixels[i] *= is_seen[i];
}

static void resample(const SiftImage *image, int moment, float *pixels) {
    const PyramidLevel level =
        picture_level(image->picture, moment, image->step * (image->lens ? image->lens->focal : 1));
    for (int y = 0; y < image->height; y++, pixels += image->width)
        for (int x = 0; x < image->width; x += MOST_SAMPLES)
            resample_span(image, &level, x, y, MIN(image->width - x, MOST_SAMPLES), pixels + x);
}

static bool locate_feature(const SiftImage *image, const Keypoint *key, double angle,
                           Feature *feature) {
    const SinCos turn = exact_sincos(angle);
    if (!image_to_picture(image, key->x, key->y, feature->at) ||
        !image_to_picture(image, key->x + key->sigma * turn.cos, key->y + key->sigma * turn.sin,
                          feature->orientation))
        return false;
    feature->orientation[0] -= feature->at[0];
    feature->orientation[1] -= feature->at[1];
    return picture_margin(image->picture, feature->at) >
               2 * length_2d(feature->orientation[0], feature->orientation[1]) &&
           (!image->lens || image->min_angle == 0 ||
            lens_angle(image->lens, distance_2d(feature->at, image->picture->centre)) >=
                image->min_angle);
}

static int by_rank(const void *first, const void *second) {
    const RankedKeypoint *a = first, *b = second;
    if (a->rank != b->rank)
        return a->rank - b->rank;
    if (a->response != b->response)
        return a->response < b->response ? 1 : -1;
    return a->index - b->index;
}

/* Orders the octave's keypoints so that they spread evenly: the best of each cell of a grid, then
 * the second best of each, and so on. */
static int rank_keypoints(const SiftImage *image, const ScaleSpace *space, const Keypoints *keys,
                          RankedKeypoint *ranked) {
    int count = 0, taken[GRID * GRID] = {0};
    for (int i = 0; i < keys->count; i++) {
        const Keypoint *key = &keys->items[i];
        Feature feature;
        if (!locate_feature(image, key, 0, &feature))
            continue;
        ranked[count++] = (RankedKeypoint){.index = i,
                                           .cell = key->row * GRID / space->height * GRID +
                                                   key->column * GRID / space->width,
                                           .response = key->response};
    }
    qsort(ranked, count, sizeof *ranked, by_rank);
    for (int i = 0; i < count; i++)
        ranked[i].rank = taken[ranked[i].cell]++;
    qsort(ranked, count, sizeof *ranked, by_rank);
    return count;
}

static void describe(const ScaleSpace *space, const Keypoint *key, double angle, Feature *feature) {
    keypoint_describe(space, key, angle, feature->descriptor);
    int32_t sum = 0;
    for (int i = 0; i < DESCRIPTOR_SIZE; i++)
        sum += feature->descriptor[i] * feature->descriptor[i];
    feature->squared_norm = sum;
}

static void collect_octave(Calibration *calib, const SiftImage *image, const ScaleSpace *space,
                           int limit, Features *features) {
    Keypoints keys = {0};
    RankedKeypoint *ranked = NULL;
    if (keypoints_find(space, PEAK_THRESHOLD, &keys))
        ranked = calibration_alloc(calib, keys.count, sizeof *ranked);
    else
        calib->out_of_memory = true;
    const int count = ranked ? rank_keypoints(image, space, &keys, ranked) : 0;
    for (int i = 0; i < count && features->count < limit; i++) {
        if (i % 256 == 0 && calibration_is_cancelled(calib))
            break;
        const Keypoint *key = &keys.items[ranked[i].index];
        double angles[MAX_ORIENTATIONS];
        const int angle_count = keypoint_orientations(space, key, angles);
        for (int j = 0; j < angle_count && features->count < limit; j++)
            if (locate_feature(image, key, angles[j], &features->items[features->count]))
                describe(space, key, angles[j], &features->items[features->count++]);
    }
    free(ranked);
    free(keys.items);
}

/* There is a plane for each level of the octave. The keypoints take less than one more. */
double features_working_bytes(FeatureBudget budget) {
    return budget.pixels * sizeof(float) * (OCTAVE_LEVELS + 1);
}

Features features_find(Calibration *calib, const Picture *picture, int moment, const Lens *lens,
                       double min_angle, FeatureBudget budget) {
    SiftImage image = plan_image(picture, lens, budget.pixels);
    image.min_angle = min_angle;
    if (MIN(image.width, image.height) < SMALLEST_OCTAVE)
        return (Features){0};
    Features features = {.items = calibration_alloc(calib, budget.features, sizeof(Feature))};
    ScaleSpace space;
    if (!scale_space_create(&space, image.width, image.height))
        calib->out_of_memory = true;
    else if (features.items) {
        resample(&image, moment, space.image);
        /* Each octave may use two thirds of the remaining budget. */
        while (!calibration_is_cancelled(calib) && scale_space_next_octave(&space))
            collect_octave(calib, &image, &space, (features.count + 2 * budget.features) / 3,
                           &features);
    }
    scale_space_free(&space);
    features.items = shrink_to_fit(features.items, features.count, sizeof(Feature));
    return features;
}
