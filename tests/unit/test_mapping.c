/* Points between the panorama and the frames, and what the renderer makes of each lens model. */
#include "unit.h"

#include "../hashes/lenses.h"
#include "../hashes/scene.h"
#include "base/vector.h"

#include <string.h>

enum { SIDE = 192, WIDTH = 384, HEIGHT = 192, PIXELS = WIDTH * HEIGHT, STRIDE = 7 };

static WeftError error;
static WeftDevice *device;
static float maps[2][PIXELS][2];
static uint8_t weights[2][PIXELS], panorama[PIXELS], pixels[2][SIDE][SIDE];

static WeftCamera new_camera(double yaw) {
    WeftCamera camera;
    weft_camera_defaults(&camera, sizeof camera);
    camera.width = camera.height = SIDE;
    camera.lens = WEFT_LENS_STEREOGRAPHIC;
    camera.hfov = 206.5;
    camera.yaw = yaw;
    return camera;
}

static WeftView new_view(WeftProjection projection) {
    WeftView view;
    weft_view_defaults(&view, sizeof view);
    view.projection = projection;
    view.width = WIDTH;
    view.height = HEIGHT;
    return view;
}

/* Stitches two frames of `pixels` without any change of colour, and gets every camera's maps. */
static WeftStitcher *stitch(const WeftRig *rig, WeftView view, WeftParallax parallax) {
    const int count = weft_rig_camera_count(rig);
    WeftImage frames[2], output = {.format = WEFT_FORMAT_GRAY, .width = WIDTH, .height = HEIGHT};
    weft_image_wrap(&output, panorama);
    for (int index = 0; index < count; index++) {
        frames[index] = (WeftImage){.format = WEFT_FORMAT_GRAY, .width = SIDE, .height = SIDE};
        weft_image_wrap(&frames[index], pixels[index]);
        scene_film(&(SceneCamera){true, 38, 2 * index, .gain = 256}, 3, &frames[index]);
    }
    WeftStitchParams params;
    weft_stitch_defaults(&params, sizeof params);
    params.view = &view;
    params.parallax = parallax;
    params.blend = WEFT_BLEND_FEATHER;
    params.exposure = WEFT_EXPOSURE_NONE;
    WeftStitcher *stitcher;
    assert_ok(weft_stitcher_create(device, rig, frames, count, &params, &stitcher, &error));
    assert_int_equal(weft_stitcher_maps(stitcher, 0, NULL, NULL, NULL), WEFT_ERROR_ARGUMENT);
    for (int frame = 0; frame < 2; frame++)
        assert_ok(weft_stitcher_run(stitcher, frames, &output, &error));
    for (int index = 0; index < count; index++)
        assert_ok(weft_stitcher_maps(stitcher, index, maps[index][0], weights[index], &error));
    return stitcher;
}

static double sample(int camera, const float at[2]) {
    const double x = fmin(fmax(at[0], 0), SIDE - 1.001), y = fmin(fmax(at[1], 0), SIDE - 1.001);
    const double right = x - floor(x), down = y - floor(y);
    const uint8_t *upper = &pixels[camera][(int)y][(int)x];
    const uint8_t *lower = &pixels[camera][(int)y + 1][(int)x];
    return (1 - down) * ((1 - right) * upper[0] + right * upper[1]) +
           down * ((1 - right) * lower[0] + right * lower[1]);
}

static WeftRig *dual_rig(void) {
    WeftRig *rig;
    assert_ok(weft_rig_create(&rig, &error));
    for (int index = 0; index < 2; index++) {
        const WeftCamera camera = new_camera(180 * index);
        assert_ok(weft_rig_add_camera(rig, &camera, NULL, &error));
    }
    return rig;
}

static void test_the_maps_remake_the_panorama(void **state) {
    (void)state;
    WeftRig *rig = dual_rig();
    const WeftView view = new_view(WEFT_PROJECTION_EQUIRECT);
    WeftStitcher *stitcher = stitch(rig, view, WEFT_PARALLAX_FLOW);
    int wrong = 0, bent = 0;
    for (int at = 0; at < PIXELS; at++) {
        assert_in_range(weights[0][at] + weights[1][at], 255, 256);
        const double value =
            (weights[0][at] * sample(0, maps[0][at]) + weights[1][at] * sample(1, maps[1][at])) /
            255;
        wrong += fabs(value - panorama[at]) > 4;
        double ray[3], x, y;
        const int row = at / WIDTH;
        if (weights[0][at] && weft_view_to_direction(&view, at % WIDTH, row, ray) &&
            weft_rig_from_direction(rig, 0, ray, &x, &y))
            bent += hypot(x - maps[0][at][0], y - maps[0][at][1]) > 1;
    }
    assert_true(wrong < PIXELS / 1000 && bent > 200);
    weft_stitcher_destroy(stitcher);
    weft_rig_destroy(rig);
}

static void test_points_go_there_and_back(void **state) {
    (void)state;
    enum { COUNT = PIXELS / STRIDE };
    static float points[COUNT][2], found[COUNT][2], back[2][COUNT][2];
    static int cameras[COUNT];
    WeftRig *rig = dual_rig();
    WeftStitcher *stitcher = stitch(rig, new_view(WEFT_PROJECTION_EQUIRECT), WEFT_PARALLAX_FLOW);
    for (int at = 0; at < COUNT; at++) {
        const int row = at * STRIDE / WIDTH;
        points[at][0] = (float)(at * STRIDE % WIDTH);
        points[at][1] = (float)row;
    }
    /* The way back must undo a rolling shutter's warp too. */
    static const double turns[6] = {0.02, -0.03, 0.01, -0.01, 0.04, 0};
    assert_ok(weft_stitcher_set_shutter(stitcher, WEFT_READOUT_DOWNWARDS, turns, &error));
    for (int index = 0; index < 2; index++)
        assert_ok(weft_stitcher_maps(stitcher, index, maps[index][0], weights[index], &error));
    points[0][0] = NAN;
    points[1][1] = HEIGHT;
    assert_ok(weft_stitcher_to_source(stitcher, points[0], COUNT, cameras, found[0], &error));
    for (int index = 0; index < 2; index++) {
        assert_ok(
            weft_stitcher_from_source(stitcher, index, found[0], COUNT, back[index][0], &error));
        assert_true(cameras[index] == -1 && found[index][0] == -1 && back[0][index][0] == -1);
    }
    int astray = 0;
    for (int at = 2; at < COUNT; at++) {
        const int camera = cameras[at], pixel = at * STRIDE;
        assert_true(camera >= 0 && weights[camera][pixel] >= 127);
        assert_memory_equal(found[at], maps[camera][pixel], sizeof found[at]);
        const double shrink = sin((points[at][1] + 0.5) * EXACT_PI / HEIGHT);
        astray += hypot((back[camera][at][0] - points[at][0]) * shrink,
                        back[camera][at][1] - points[at][1]) > 0.1;
    }
    assert_true(astray < COUNT / 500);
    weft_stitcher_destroy(stitcher);
    weft_rig_destroy(rig);
}

/* Asserts that the renderer reads the pixel that a rig gives for a direction, if it gives one. The
 * two may disagree only at the outline of what the camera sees. */
static int compare_with_rig(const WeftRig *rig, const double direction[3], const float found[2],
                            int *disputed) {
    double x, y;
    const bool is_seen = weft_rig_camera_sees(rig, 0, direction);
    *disputed += is_seen != (found[0] != -1);
    if (!is_seen || found[0] == -1)
        return 0;
    assert_true(weft_rig_from_direction(rig, 0, direction, &x, &y));
    assert_true(hypot(x - found[0], y - found[1]) < 0.1);
    return 1;
}

static void test_the_renderer_follows_each_model(void **state) {
    (void)state;
    const WeftView view = new_view(WEFT_PROJECTION_EQUIRECT);
    for (WeftLensModel model = 1; weft_lens_model_name(model); model++) {
        WeftRig *rig;
        WeftCamera camera = new_camera(20);
        camera.intrinsics = typical_lens(model, 55, SIDE, SIDE);
        vector_set(camera.position, 0.1, -0.2, 0.3);
        assert_ok(weft_rig_create(&rig, &error));
        assert_ok(weft_rig_add_camera(rig, &camera, NULL, &error));
        assert_ok(weft_rig_set_distance(rig, model % 2 ? INFINITY : 2, &error));
        weft_stitcher_destroy(stitch(rig, view, WEFT_PARALLAX_NONE));
        int seen = 0, disputed = 0;
        for (int at = 0; at < PIXELS; at += STRIDE) {
            double ray[3];
            const int row = at / WIDTH;
            assert_true(weft_view_to_direction(&view, at % WIDTH, row, ray));
            seen += compare_with_rig(rig, ray, maps[0][at], &disputed);
        }
        assert_true(seen > 1500 && disputed < 10);
        weft_rig_destroy(rig);
    }
}

static void test_a_birds_eye_view_is_true_to_scale(void **state) {
    (void)state;
    WeftRig *rig;
    WeftCamera camera = new_camera(20);
    camera.intrinsics = typical_lens(WEFT_LENS_MODEL_KANNALA_BRANDT, 55, SIDE, SIDE);
    camera.pitch = -35;
    vector_set(camera.position, 0.5, 0.2, -1);
    assert_ok(weft_rig_create(&rig, &error));
    assert_ok(weft_rig_add_camera(rig, &camera, NULL, &error));
    assert_ok(weft_rig_set_ground(rig, 1.2, &error));
    WeftView view = new_view(WEFT_PROJECTION_GROUND);
    WeftStitcher *stitcher = stitch(rig, view, WEFT_PARALLAX_NONE);
    for (int turn = 0; turn < 2; turn++) {
        int seen = 0, disputed = 0;
        for (int at = 0; at < PIXELS; at += STRIDE) {
            const int row = at / WIDTH;
            const double pitch = view.extent / WIDTH;
            const double from_lens[3] = {(at % WIDTH - (WIDTH - 1) / 2.0) * pitch - 0.5, 1,
                                         ((HEIGHT - 1) / 2.0 - row) * pitch + 1};
            seen += compare_with_rig(rig, from_lens, maps[0][at], &disputed);
        }
        assert_true(seen > 5000 && disputed < 10);
        view.extent = 6;
        assert_ok(weft_stitcher_set_view(stitcher, &view, &error));
        assert_ok(weft_stitcher_maps(stitcher, 0, maps[0][0], NULL, &error));
    }
    view = new_view(WEFT_PROJECTION_EQUIRECT);
    assert_int_equal(weft_stitcher_set_view(stitcher, &view, NULL), WEFT_ERROR_UNSUPPORTED);
    weft_stitcher_destroy(stitcher);
    weft_rig_destroy(rig);
}

int main(void) {
    const struct CMUnitTest with_flow[] = {cmocka_unit_test(test_the_maps_remake_the_panorama)};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_points_go_there_and_back),
        cmocka_unit_test(test_the_renderer_follows_each_model),
        cmocka_unit_test(test_a_birds_eye_view_is_true_to_scale),
    };
    int failed = 0;
    RUN_ON_EACH_DEVICE(with_flow, device, failed);
    device = open_device("cpu", 2);
    failed += cmocka_run_group_tests(tests, NULL, NULL);
    weft_device_close(device);
    return failed;
}
