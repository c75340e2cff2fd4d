/* SIFT, on blobs that are drawn here at known positions, sizes and angles, and the search for the
 * nearest descriptors. */
#include "unit.h"

#include "base/util.h"
#include "calib/nearest.h"
#include "calib/numeric.h"
#include "calib/sift/descriptor.h"
#include "calib/sift/gradients.h"

enum { SIDE = 161, BLOBS = 700, MOST_POINTS = 1000 };

#define THRESHOLD 0.35
#define MIDDLE ((SIDE - 1) / 2.0)

typedef struct Point {
    Keypoint key;
    double angle;
    uint8_t descriptor[DESCRIPTOR_SIZE];
} Point;

typedef struct Points {
    Point items[MOST_POINTS];
    int count;
} Points;

/* How a picture shows the scene: turned and scaled about its middle, with another contrast. */
typedef struct Pose {
    double angle, scale, gain;
} Pose;

static const Pose PLAIN = {0, 1, 1};
static Points found, others;

static ScaleSpace create(int width, int height, float grey) {
    ScaleSpace space;
    assert_true(scale_space_create(&space, width, height));
    for (int i = 0; i < width * height; i++)
        space.image[i] = grey;
    return space;
}

static void add_blob(const ScaleSpace *space, const double at[2], double sigma, double height) {
    const int reach = (int)(4 * sigma) + 1, column = (int)at[0], row = (int)at[1];
    for (int y = MAX(row - reach, 0); y <= MIN(row + reach, space->height - 1); y++)
        for (int x = MAX(column - reach, 0); x <= MIN(column + reach, space->width - 1); x++)
            space->image[y * space->width + x] +=
                height * exp(-(square(x - at[0]) + square(y - at[1])) / (2 * sigma * sigma));
}

static void place(Pose pose, double x, double y, double at[2]) {
    const SinCos turn = exact_sincos(pose.angle);
    at[0] = MIDDLE + pose.scale * (turn.cos * (x - MIDDLE) - turn.sin * (y - MIDDLE));
    at[1] = MIDDLE + pose.scale * (turn.sin * (x - MIDDLE) + turn.cos * (y - MIDDLE));
}

static ScaleSpace draw_scene(int width, int height, Pose pose) {
    const ScaleSpace space = create(width, height, 128);
    uint64_t seed = 1;
    for (int blob = 0; blob < BLOBS; blob++) {
        const double x = random_below(&seed, 10 * SIDE) / 10.0;
        const double y = random_below(&seed, 10 * SIDE) / 10.0;
        const double sigma = 1.5 + random_below(&seed, 30) / 10.0;
        double at[2];
        place(pose, x, y, at);
        add_blob(&space, at, pose.scale * sigma, pose.gain * (random_below(&seed, 81) - 40));
    }
    return space;
}

/* It frees the scale space, and returns the number of octaves. */
static int find_points(ScaleSpace space, Points *points) {
    Keypoints keys = {0};
    int octaves = 0;
    points->count = 0;
    for (; scale_space_next_octave(&space); octaves++) {
        assert_true(keypoints_find(&space, THRESHOLD, &keys));
        for (int i = 0; i < keys.count; i++) {
            double angles[MAX_ORIENTATIONS];
            const int count = keypoint_orientations(&space, &keys.items[i], angles);
            for (int j = 0; j < count; j++) {
                assert_true(points->count < MOST_POINTS);
                Point *point = &points->items[points->count++];
                *point = (Point){.key = keys.items[i], .angle = angles[j]};
                keypoint_describe(&space, &point->key, point->angle, point->descriptor);
            }
        }
    }
    free(keys.items);
    scale_space_free(&space);
    return octaves;
}

static double distance_to(const Point *point, const double at[2]) {
    return length_2d(point->key.x - at[0], point->key.y - at[1]);
}

static double descriptor_distance(const uint8_t *a, const uint8_t *b) {
    int sum = 0;
    for (int bin = 0; bin < DESCRIPTOR_SIZE; bin++)
        sum += (a[bin] - b[bin]) * (a[bin] - b[bin]);
    return sqrt(sum);
}

static const Point *most_alike(const Points *points, const Point *point) {
    const Point *best = NULL;
    double least = INFINITY;
    for (int i = 0; i < points->count; i++) {
        const double distance = descriptor_distance(points->items[i].descriptor, point->descriptor);
        best = distance < least ? &points->items[i] : best;
        least = MIN(least, distance);
    }
    return best;
}

/* A difference of Gaussians is named by the lesser sigma of its two, which is half a step less than
 * that of the blob that it answers best. */
static void test_a_blob_is_found_at_its_position_and_size(void **state) {
    (void)state;
    static const double sigmas[] = {2.5, 3.3, 5, 8, 12}, at[2] = {77.3, 83.6};
    for (int i = 0; i < COUNT_OF(sigmas); i++) {
        const ScaleSpace space = create(SIDE, SIDE, 128);
        add_blob(&space, at, sigmas[i], i % 2 ? 20 : -20);
        find_points(space, &found);
        assert_in_range(found.count, 1, MAX_ORIENTATIONS);
        assert_true(distance_to(found.items, at) < 0.02 * sigmas[i]);
        assert_float_equal(found.items[0].key.sigma * exp2(0.5 / OCTAVE_STEPS) / sigmas[i], 1,
                           0.04);
    }
}

/* The difference of Gaussians of a blob peaks at (k - 1) / (k + 1) of its height, where k is the
 * ratio of the two sigmas. */
static void test_a_blob_counts_only_above_the_threshold(void **state) {
    (void)state;
    const double k = exp2(1.0 / OCTAVE_STEPS), height = THRESHOLD * (k + 1) / (k - 1);
    for (int is_over = 0; is_over < 2; is_over++) {
        const ScaleSpace space = create(48, 48, 128);
        add_blob(&space, (double[]){23.3, 24.2}, 3, height * (is_over ? 1.1 : 0.9));
        find_points(space, &found);
        assert_int_equal(found.count > 0, is_over);
    }
}

static void test_a_long_ridge_is_no_keypoint(void **state) {
    (void)state;
    const ScaleSpace space = create(SIDE, 48, 50);
    for (int x = -10; x < SIDE + 10; x++)
        add_blob(&space, (double[]){x, 24.2}, 3, 10 + sin(x / 8.0));
    find_points(space, &found);
    assert_int_equal(found.count, 0);
}

static void test_a_ramp_has_the_direction_of_its_slope(void **state) {
    (void)state;
    enum { SMALL = 64 };
    const Keypoint key = {.x = 31.4F, .y = 32.7F, .sigma = 2, .level = 1};
    for (int degrees = 3; degrees < 360; degrees += 17) {
        const SinCos slope = exact_sincos_degrees(degrees);
        ScaleSpace space = create(SMALL, SMALL, 0);
        for (int y = 0; y < SMALL; y++)
            for (int x = 0; x < SMALL; x++)
                space.image[y * SMALL + x] = x * slope.cos + y * slope.sin;
        assert_true(scale_space_next_octave(&space));
        Gradients gradients;
        gradients_sample(&space, &key, RADIANS(2), 10, 5, &gradients);
        assert_float_equal(360 * gradients.directions[0], degrees - 2, 0.02);
        double angles[MAX_ORIENTATIONS];
        assert_int_equal(keypoint_orientations(&space, &key, angles), 1);
        assert_float_equal(remainder(DEGREES(angles[0]) - degrees, 360), 0, 0.5);
        scale_space_free(&space);
    }
}

/* A point counts if its nearest descriptor has the position, the size and the angle that the pose
 * predicts. Points near the border, or too small for the other picture, are not tried. */
static void test_points_match_under_rotation_scale_and_contrast(void **state) {
    (void)state;
    static const Pose poses[] = {{0, 1, 0.5}, {EXACT_PI / 2, 1, 1}, {0.6, 1, 1},
                                 {0, 1.5, 1}, {4, 1.25, 1.5},       {2.4, 0.75, 0.7}};
    find_points(draw_scene(SIDE, SIDE, PLAIN), &found);
    for (const Pose *pose = poses; pose < poses + COUNT_OF(poses); pose++) {
        find_points(draw_scene(SIDE, SIDE, *pose), &others);
        int tried = 0, right = 0;
        for (const Point *point = found.items; point < found.items + found.count; point++) {
            const double sigma = pose->scale * point->key.sigma;
            const double radius = distance_to(point, (double[]){MIDDLE, MIDDLE});
            if (sigma < 2 || (radius + 4 * point->key.sigma) * MAX(pose->scale, 1) > MIDDLE)
                continue;
            double at[2];
            place(*pose, point->key.x, point->key.y, at);
            const Point *match = most_alike(&others, point);
            const double turned = match->angle - point->angle - pose->angle;
            tried++;
            right += distance_to(match, at) < 0.2 * sigma &&
                     fabs(match->key.sigma / sigma - 1) < 0.1 &&
                     fabs(remainder(turned, 2 * EXACT_PI)) < RADIANS(5);
        }
        if (tried < 30 || right < 0.8 * tried)
            fail_msg("pose %d: %d of %d points match", (int)(pose - poses), right, tried);
    }
}

static void test_flat_pictures_have_no_keypoints_and_no_orientation(void **state) {
    (void)state;
    static const float greys[] = {0, 77.7F, 255};
    for (int i = 0; i < COUNT_OF(greys); i++) {
        assert_int_equal(find_points(create(70, 65, greys[i]), &found), 3);
        assert_int_equal(found.count, 0);
        ScaleSpace space = create(20, 20, greys[i]);
        assert_true(scale_space_next_octave(&space));
        const Keypoint key = {.x = 9, .y = 9, .sigma = 2, .level = 1};
        double angles[MAX_ORIENTATIONS];
        assert_int_equal(keypoint_orientations(&space, &key, angles), 0);
        scale_space_free(&space);
    }
}

/* Here every keypoint's grid reaches beyond the picture, and rows end anywhere in a block. */
static void test_tiny_pictures_give_whole_descriptors(void **state) {
    (void)state;
    static const int sizes[][3] = {{16, 16, 1}, {17, 31, 1},   {32, 33, 2},
                                   {63, 35, 2}, {SIDE, 16, 1}, {16, SIDE, 1}};
    static const uint8_t zeros[DESCRIPTOR_SIZE];
    for (int i = 0; i < COUNT_OF(sizes); i++) {
        const int width = sizes[i][0], height = sizes[i][1];
        const ScaleSpace space = draw_scene(width, height, PLAIN);
        add_blob(&space, (double[]){7.6, 8.3}, 2.5, 200);
        assert_int_equal(find_points(space, &found), sizes[i][2]);
        assert_true(found.count > 0);
        for (const Point *point = found.items; point < found.items + found.count; point++) {
            assert_true(point->key.x >= 0 && point->key.x <= width - 1);
            assert_true(point->key.y >= 0 && point->key.y <= height - 1);
            assert_float_equal(descriptor_distance(point->descriptor, zeros), DESCRIPTOR_LENGTH, 4);
        }
    }
}

/* There are more of them than the list first has room for. */
static void test_every_spot_of_a_lattice_is_found(void **state) {
    (void)state;
    enum { SPACING = 7, SPOTS = 40, WIDE = SPACING * SPOTS };
    ScaleSpace space = create(WIDE, WIDE, 0);
    for (int y = 0; y < WIDE; y++)
        for (int x = 0; x < WIDE; x++)
            space.image[y * WIDE + x] =
                100 * sin((x + 0.3) * EXACT_PI / SPACING) * sin((y + 0.3) * EXACT_PI / SPACING);
    Keypoints keys = {0};
    assert_true(scale_space_next_octave(&space) && keypoints_find(&space, THRESHOLD, &keys));
    assert_in_range(keys.count, (SPOTS - 2) * (SPOTS - 2), SPOTS * SPOTS);
    free(keys.items);
    scale_space_free(&space);
}

static void assert_nearest(Features from, Features to, const Nearest *nearest) {
    for (int i = 0; i < from.count; i++) {
        Nearest expected = {-1, INT32_MAX, INT32_MAX};
        for (int j = 0; j < to.count; j++) {
            const int32_t distance = feature_distance(&from.items[i], &to.items[j]);
            expected.second = MIN(expected.second, MAX(expected.best, distance));
            expected.index = distance < expected.best ? j : expected.index;
            expected.best = MIN(expected.best, distance);
        }
        assert_memory_equal(&nearest[i], &expected, sizeof expected);
    }
}

/* The descriptors use the whole range of a byte, and repeat, so that there are ties. */
static void test_the_nearest_descriptors_are_those_of_a_plain_search(void **state) {
    (void)state;
    enum { MOST = 19, KINDS = 12 };
    Feature features[2 * MOST] = {0};
    uint64_t seed = 1;
    for (int i = 0; i < 2 * MOST; i++) {
        uint64_t kind = random_below(&seed, KINDS);
        for (int bin = 0; bin < DESCRIPTOR_SIZE; bin++) {
            features[i].descriptor[bin] = (uint8_t)random_below(&kind, 256);
            features[i].squared_norm += features[i].descriptor[bin] * features[i].descriptor[bin];
        }
    }
    for (int first = 0; first <= MOST; first++)
        for (int second = 0; second <= MOST; second++) {
            const Features a = {features, first}, b = {features + MOST, second};
            Nearest of_a[MOST], of_b[MOST];
            nearest_find(a, b, of_a, of_b);
            assert_nearest(a, b, of_a);
            assert_nearest(b, a, of_b);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_blob_is_found_at_its_position_and_size),
        cmocka_unit_test(test_a_blob_counts_only_above_the_threshold),
        cmocka_unit_test(test_a_long_ridge_is_no_keypoint),
        cmocka_unit_test(test_a_ramp_has_the_direction_of_its_slope),
        cmocka_unit_test(test_points_match_under_rotation_scale_and_contrast),
        cmocka_unit_test(test_flat_pictures_have_no_keypoints_and_no_orientation),
        cmocka_unit_test(test_tiny_pictures_give_whole_descriptors),
        cmocka_unit_test(test_every_spot_of_a_lattice_is_found),
        cmocka_unit_test(test_the_nearest_descriptors_are_those_of_a_plain_search)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
