/* The lens models, poses, positions and masks of a rig, and how a project keeps them. */
#include "unit.h"

#include "../hashes/lenses.h"
#include "base/vector.h"

#include <stdlib.h>
#include <string.h>

enum { WIDTH = 1280, HEIGHT = 960 };

#define EACH_MODEL for (WeftLensModel model = 1; weft_lens_model_name(model); model++)

static WeftError error;
static unsigned short seed[3] = {1, 2, 3};

static double any_number(double low, double high) {
    return low + (high - low) * erand48(seed);
}

static WeftCamera camera_with(WeftIntrinsics lens) {
    WeftCamera camera;
    weft_camera_defaults(&camera, sizeof camera);
    camera.width = WIDTH;
    camera.height = HEIGHT;
    camera.intrinsics = lens;
    return camera;
}

static WeftRig *rig_of(WeftCamera camera) {
    WeftRig *rig;
    assert_ok(weft_rig_create(&rig, &error));
    assert_ok(weft_rig_add_camera(rig, &camera, NULL, &error));
    return rig;
}

static WeftIntrinsics with_vector_size(WeftIntrinsics lens) {
    lens.focal[0] = lens.focal[1] = 400;
    lens.centre[0] = 640;
    lens.centre[1] = 480;
    return lens;
}

static bool sees_angle(const WeftRig *rig, double degrees, double position[2]) {
    const double ray[3] = {sin(RADIANS(degrees)), 0, cos(RADIANS(degrees))};
    return weft_rig_from_direction(rig, 0, ray, &position[0], &position[1]);
}

/* The first three are OpenCV's results, and the others were computed from the papers' formulas. */
static void test_vectors(void **state) {
    (void)state;
    static const struct {
        WeftIntrinsics lens;
        double x, y;
    } vectors[] = {
        {{WEFT_LENS_MODEL_PINHOLE, .terms = {-0.2, 0.05, 0.001, -0.002}}, 942.7286, 237.4712},
        {{WEFT_LENS_MODEL_KANNALA_BRANDT, .terms = {-0.01, 0.04, -0.04, 0.008}}, 913.8675, 260.906},
        {{WEFT_LENS_MODEL_MEI, .terms = {2, -0.2, 0.05, 0.001, -0.002}}, 729.218, 408.6052},
        {{WEFT_LENS_MODEL_DOUBLE_SPHERE, .terms = {-0.2, 0.6}}, 979.3365, 208.5308},
        {{WEFT_LENS_MODEL_EUCM, .terms = {0.6, 1.1}}, 914.7699, 260.1841},
        /* This model has p1 and p2 the other way round. */
        {{WEFT_LENS_MODEL_EXTENDED_MEI, .terms = {2, -0.2, 0.05, 0, 0, 0, -0.002, 0.001}},
         729.218,
         408.6052},
    };
    for (size_t at = 0; at < sizeof vectors / sizeof *vectors; at++) {
        WeftRig *rig = rig_of(camera_with(with_vector_size(vectors[at].lens)));
        double x, y;
        assert_true(weft_rig_from_direction(rig, 0, (double[]){0.6, -0.48, 0.64}, &x, &y));
        assert_true(hypot(x - vectors[at].x, y - vectors[at].y) < 1e-4);
        weft_rig_destroy(rig);
    }
}

static void test_a_lens_ends_where_it_folds_back(void **state) {
    (void)state;
    static const struct {
        WeftIntrinsics lens;
        double end;
    } ends[] = {
        {{WEFT_LENS_MODEL_DOUBLE_SPHERE, .terms = {-0.2, 0.6}}, 123.24},
        {{WEFT_LENS_MODEL_EUCM, .terms = {0.6, 1.1}}, 133.17},
        {{WEFT_LENS_MODEL_EUCM, .terms = {0.4, 1}}, 131.81},
        {{WEFT_LENS_MODEL_MEI, .terms = {2}}, 120},
        {{WEFT_LENS_MODEL_MEI, .terms = {0.5}}, 120},
        {{WEFT_LENS_MODEL_PINHOLE, .terms = {-1.0 / 3}}, 45},
        {{WEFT_LENS_MODEL_PINHOLE, .terms = {0, 0, 0, -1.0 / 60}}, 84.29},
        {{WEFT_LENS_MODEL_KANNALA_BRANDT, .terms = {-1.0 / 12}}, 114.59},
        {{WEFT_LENS_MODEL_POLYNOMIAL, .terms = {1}, .max_angle = 100}, 100},
    };
    for (size_t at = 0; at < sizeof ends / sizeof *ends; at++) {
        WeftRig *rig = rig_of(camera_with(with_vector_size(ends[at].lens)));
        double position[2];
        assert_true(sees_angle(rig, ends[at].end - 0.02, position));
        for (int step = 0; ends[at].end + step < 180; step++)
            assert_false(sees_angle(rig, ends[at].end + step + 0.02, position));
        weft_rig_destroy(rig);
    }
}

static WeftCamera any_camera(WeftLensModel model) {
    WeftCamera camera = camera_with(typical_lens(model, any_number(200, 600), WIDTH, HEIGHT));
    for (int term = 0; model != WEFT_LENS_MODEL_OCAMCALIB && term < WEFT_MAX_LENS_TERMS; term++)
        camera.intrinsics.terms[term] *= any_number(0.4, 1.6);
    camera.yaw = any_number(-180, 180);
    camera.pitch = any_number(-90, 90);
    camera.roll = any_number(-180, 180);
    for (int axis = 0; axis < 3; axis++)
        camera.position[axis] = any_number(-0.5, 0.5);
    return camera;
}

static void test_rays_go_there_and_back(void **state) {
    (void)state;
    EACH_MODEL {
        int seen = 0;
        for (int round = 0; round < 20; round++) {
            WeftRig *rig = rig_of(any_camera(model));
            assert_ok(weft_rig_set_distance(rig, round % 2 ? INFINITY : 1.5, &error));
            for (int at = 0; at < 100; at++) {
                double ray[3] = {any_number(-1, 1), any_number(-1, 1), any_number(-1, 1)};
                double x, y, back[3];
                if (!weft_rig_camera_sees(rig, 0, ray))
                    continue;
                assert_true(weft_rig_from_direction(rig, 0, ray, &x, &y));
                assert_true(weft_rig_to_direction(rig, 0, x, y, back));
                assert_true(vector_angle(ray, back) < 1e-7);
                seen++;
            }
            weft_rig_destroy(rig);
        }
        assert_true(seen > 300);
    }
}

static void test_a_pose_takes_points_to_the_rig(void **state) {
    (void)state;
    for (int round = 0; round < 20; round++) {
        WeftCamera camera = any_camera(WEFT_LENS_MODEL_EUCM), copy = camera_with(camera.intrinsics);
        camera.pitch = round < 2 ? 180 * round - 90 : camera.pitch;
        double pose[12], again[12], point[3], x, y;
        assert_true(weft_camera_get_pose(&camera, pose));
        assert_ok(weft_camera_set_pose(&copy, pose, &error));
        assert_true(weft_camera_get_pose(&copy, again));
        for (int entry = 0; entry < 12; entry++)
            assert_true(fabs(pose[entry] - again[entry]) < 1e-12);
        for (int axis = 0; axis < 3; axis++)
            point[axis] = 2 * pose[4 * axis + 2] + pose[4 * axis + 3];
        WeftRig *rig = rig_of(copy);
        assert_ok(weft_rig_set_distance(rig, sqrt(vector_dot(point, point)), &error));
        assert_true(weft_rig_from_direction(rig, 0, point, &x, &y));
        assert_true(hypot(x - (WIDTH - 1) / 2.0, y - (HEIGHT - 1) / 2.0) < 1e-6);
        assert_int_equal(weft_rig_set_distance(rig, 1e-3, NULL), WEFT_ERROR_ARGUMENT);
        weft_rig_destroy(rig);
    }
    WeftCamera camera = any_camera(WEFT_LENS_MODEL_EUCM);
    const double mirror[12] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, -1, 0};
    assert_int_equal(weft_camera_set_pose(&camera, mirror, NULL), WEFT_ERROR_ARGUMENT);
}

/* Destroys the rig, and returns the one that its text gives. */
static WeftRig *reloaded(WeftRig *rig, const char *expected) {
    char *text, *again;
    assert_ok(weft_rig_format(rig, NULL, &text, &error));
    assert_non_null(strstr(text, expected));
    weft_rig_destroy(rig);
    assert_ok(weft_rig_parse(text, strlen(text), NULL, &rig, &error));
    assert_ok(weft_rig_format(rig, NULL, &again, &error));
    assert_string_equal(text, again);
    free(text);
    free(again);
    return rig;
}

static void test_a_project_keeps_each_model_and_the_nearest_of_hugins(void **state) {
    (void)state;
    EACH_MODEL {
        WeftCamera camera = any_camera(model), read;
        WeftRig *rig = reloaded(rig_of(camera), "#weft format version2\n");
        assert_true(weft_rig_get_camera(rig, 0, &read, sizeof read));
        assert_int_equal(read.intrinsics.model, model);
        assert_memory_equal(read.intrinsics.focal, camera.intrinsics.focal,
                            sizeof camera.intrinsics - offsetof(WeftIntrinsics, focal));
        assert_memory_equal(read.position, camera.position, sizeof camera.position);
        weft_rig_destroy(rig);

        camera = camera_with(typical_lens(model, 600, WIDTH, HEIGHT));
        camera.intrinsics.focal[1] = camera.intrinsics.focal[0];
        rig = rig_of(camera);
        weft_rig_get_camera(rig, 0, &camera, sizeof camera);
        camera.intrinsics.model = WEFT_LENS_MODEL_HUGIN;
        WeftRig *nearest = reloaded(rig_of(camera), "#weft format version1\n");
        /* An equi-angular face is not radial, so none of Hugin's lenses is near to it. */
        for (int degrees = 0; model != WEFT_LENS_MODEL_EAC_FACE && degrees < 50; degrees += 7) {
            double exact[2] = {0}, near[2] = {0};
            assert_true(sees_angle(rig, degrees, exact) && sees_angle(nearest, degrees, near));
            assert_true(fabs(exact[0] - near[0]) < (model == WEFT_LENS_MODEL_PINHOLE ? 6 : 1.5));
        }
        weft_rig_destroy(nearest);
        weft_rig_destroy(rig);
    }
}

static void test_only_what_changes_the_picture_raises_the_version(void **state) {
    (void)state;
    WeftCamera camera = camera_with((WeftIntrinsics){0});
    camera.position[0] = 0.1;
    WeftRig *rig = rig_of(camera);
    assert_ok(weft_rig_set_ground(rig, 1.25, &error));
    rig = reloaded(rig, "version1\n");
    assert_ok(weft_rig_set_distance(rig, 2, &error));
    rig = reloaded(rig, "version2\n");
    assert_true(weft_rig_get_distance(rig) == 2 && weft_rig_get_ground(rig) == 1.25);
    WeftView view;
    weft_rig_get_view(rig, &view, sizeof view);
    assert_ok(weft_view_set_projection(&view, WEFT_PROJECTION_GROUND, &error));
    view.extent = 7;
    assert_ok(weft_rig_set_view(rig, &view, &error));
    assert_ok(weft_rig_set_distance(rig, INFINITY, &error));
    rig = reloaded(rig, "projection\"ground\" extent7\n");
    assert_true(isinf(weft_rig_get_distance(rig)));
    weft_rig_destroy(rig);
}

static void test_a_mask_is_stretched_over_the_picture_and_saved(void **state) {
    (void)state;
    uint8_t pixels[3][4] = {{0, 200, 200, 90}, {200, 110, 0, 200}, {200, 200, 200, 0}};
    WeftImage mask = {.format = WEFT_FORMAT_GRAY, .width = 4, .height = 3};
    weft_image_wrap(&mask, pixels);
    WeftRig *rig = rig_of(camera_with((WeftIntrinsics){0})), *copy;
    assert_ok(weft_rig_set_mask(rig, 0, &mask, &error));
    assert_ok(weft_rig_copy(rig, &copy, &error));
    weft_rig_destroy(rig);
    rig = reloaded(copy, "mask\"4 3 0 1 2 1 2 1 4 1\"");
    for (int at = 0; at < 200; at++) {
        const double x = any_number(0, WIDTH - 1), y = any_number(0, HEIGHT - 1);
        double ray[3];
        assert_true(weft_rig_to_direction(rig, 0, x, y, ray));
        assert_int_equal(weft_rig_camera_sees(rig, 0, ray),
                         pixels[(int)((y + 0.5) / 320)][(int)((x + 0.5) / 320)] > 100);
    }
    memset(pixels, 0, sizeof pixels);
    assert_int_equal(weft_rig_set_mask(rig, 0, &mask, NULL), WEFT_ERROR_DATA);
    assert_true(weft_rig_has_mask(rig, 0));
    assert_ok(weft_rig_set_mask(rig, 0, NULL, &error));
    rig = reloaded(rig, "i0\n");
    assert_false(weft_rig_has_mask(rig, 0));
    weft_rig_destroy(rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_vectors),
        cmocka_unit_test(test_a_lens_ends_where_it_folds_back),
        cmocka_unit_test(test_rays_go_there_and_back),
        cmocka_unit_test(test_a_pose_takes_points_to_the_rig),
        cmocka_unit_test(test_a_project_keeps_each_model_and_the_nearest_of_hugins),
        cmocka_unit_test(test_only_what_changes_the_picture_raises_the_version),
        cmocka_unit_test(test_a_mask_is_stretched_over_the_picture_and_saved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
