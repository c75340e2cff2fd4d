/* A still that is drawn in strips has the bytes of one that is drawn whole, on every device. */
#include "unit.h"

#include "base/image.h"
#include "stitch/stitcher.h"

#include <math.h>

enum { POSES = 8, SHOTS = 2, MOST = POSES * SHOTS, WIDTH = 160, HEIGHT = 120 };

static WeftError error;
static WeftDevice *device;
static WeftRig *rig;
static WeftImage inputs[MOST];
static int camera_count;

static WeftImage new_image(WeftFormat format, int width, int height) {
    WeftImage image = {.format = format, .width = width, .height = height};
    assert_ok(weft_image_alloc(&image, &error));
    return image;
}

static void film(int camera, int scale, double gain) {
    inputs[camera] = new_image(WEFT_FORMAT_RGB24, scale * WIDTH, scale * HEIGHT);
    for (int y = 0; y < scale * HEIGHT; y++)
        for (int x = 0; x < scale * WIDTH; x++) {
            double ray[3];
            assert_true(weft_rig_to_direction(rig, camera, x + camera % 3, y, ray));
            for (int color = 0; color < 3; color++) {
                const double wave = sin(37 * ray[0] + color) * cos(23 * ray[1] + 41 * ray[2]);
                image_row(&inputs[camera], 0, y)[3 * x + color] =
                    (uint8_t)(gain * (110 + 90 * wave));
            }
        }
}

static void make_rig(int shots, int scale) {
    camera_count = POSES * shots;
    assert_ok(weft_rig_create(&rig, &error));
    for (int index = 0; index < camera_count; index++) {
        const int pose = index / shots;
        WeftCamera camera;
        weft_camera_defaults(&camera, sizeof camera);
        camera.width = scale * WIDTH;
        camera.height = scale * HEIGHT;
        camera.hfov = 76;
        camera.yaw = 45 * pose;
        camera.pitch = pose % 2 ? 20 : -45;
        camera.exposure = shots > 1 ? 2 * (index % shots) : 0.1 * pose;
        assert_ok(weft_rig_add_camera(rig, &camera, NULL, &error));
        film(index, scale, index % shots ? 0.5 : 1 + 0.02 * pose);
    }
}

static int release_rig(void **state) {
    (void)state;
    weft_rig_destroy(rig);
    while (camera_count)
        weft_image_free(&inputs[--camera_count]);
    return 0;
}

static WeftView view_of(WeftProjection projection, int width, int height) {
    return (WeftView){sizeof(WeftView), projection,   width,      height,
                      .hfov = 360,      .stretch = 1, .extent = 1};
}

static WeftStitcher *new_stitcher(WeftStitchParams params) {
    WeftStitcher *stitcher;
    params.size = sizeof params;
    params.still = true;
    assert_ok(weft_stitcher_create(device, rig, inputs, camera_count, &params, &stitcher, &error));
    assert_ok(weft_stitcher_set_nadir(stitcher, inputs, 50, &error));
    return stitcher;
}

/* `cameras` is how many a GPU has room for. The strips go upwards, and cut through tiles. */
static void check_strips(WeftStitchParams params, int cameras) {
    WeftStitcher *stitcher = new_stitcher(params);
    const WeftImage *shape = weft_stitcher_output(stitcher, 0);
    WeftImage whole = new_image(shape->format, shape->width, shape->height);
    WeftImage joined = new_image(shape->format, shape->width, shape->height);
    assert_ok(weft_stitcher_run(stitcher, inputs, &whole, &error));
    weft_stitcher_destroy(stitcher);

    WeftImage spooled[MOST];
    params.in_strips = true;
    assert_ok(weft_spool_create(0, &params.spool, &error));
    for (int index = 0; index < camera_count; index++)
        assert_ok(weft_spool_add(params.spool, &inputs[index], &spooled[index], &error));
    stitcher = new_stitcher(params);
    weft_spool_close(params.spool);
    stitcher->windows.width = 4 * TILE;
    if (weft_device_info(device)->memory != WEFT_MEMORY_HOST)
        stitcher->windows.room =
            cameras * source_bytes(stitcher->sources, &stitcher->plan, &stitcher->view, 0).made;
    assert_ok(weft_stitcher_analyse(stitcher, spooled, &error));
    for (int bottom = whole.height; bottom > 0; bottom -= 53) {
        const int top = MAX(bottom - 53, 0);
        const WeftImage rows = image_part(&joined, 0, top, whole.width, bottom - top);
        assert_ok(weft_stitcher_draw_rows(stitcher, top, &rows, &error));
    }
    assert_memory_equal(whole.planes[0].data, joined.planes[0].data,
                        weft_image_packed_bytes(&whole));
    weft_stitcher_destroy(stitcher);
    for (int index = 0; index < camera_count; index++)
        weft_spool_remove(params.spool, &spooled[index]);
    weft_image_free(&whole);
    weft_image_free(&joined);
}

static void test_a_sphere_with_flow(void **state) {
    (void)state;
    make_rig(1, 1);
    const WeftView view = view_of(WEFT_PROJECTION_EQUIRECT, 446, 223);
    check_strips((WeftStitchParams){.view = &view, .parallax = WEFT_PARALLAX_FLOW}, 6);
}

static void test_a_small_cube_that_is_converted_and_relit(void **state) {
    (void)state;
    make_rig(1, 3);
    const WeftView view = view_of(WEFT_PROJECTION_CUBEMAP, 393, 262);
    check_strips(
        (WeftStitchParams){.view = &view, WEFT_FORMAT_RGBA64, .exposure = WEFT_EXPOSURE_RIG}, 7);
}

static void test_brackets(void **state) {
    (void)state;
    make_rig(SHOTS, 1);
    const WeftView view = view_of(WEFT_PROJECTION_EQUIRECT, 320, 160);
    check_strips((WeftStitchParams){.view = &view, WEFT_FORMAT_GRAY}, 7);
}

static void test_limits(void **state) {
    (void)state;
    make_rig(1, 1);
    const WeftView view = view_of(WEFT_PROJECTION_EQUIRECT, 1 << 16, 1 << 15);
    WeftStitchParams params = {sizeof params, &view, .still = true, .seam = WEFT_SEAM_CENTRE};
    WeftStitcher *stitcher;
    assert_int_equal(
        weft_stitcher_create(device, rig, inputs, camera_count, &params, &stitcher, &error),
        WEFT_ERROR_LIMIT);
    params.memory_limit = 1 << 20;
    assert_int_equal(
        weft_stitcher_create(device, rig, inputs, camera_count, &params, &stitcher, &error),
        WEFT_ERROR_ARGUMENT);
    params.in_strips = true;
    assert_int_equal(
        weft_stitcher_create(device, rig, inputs, camera_count, &params, &stitcher, &error),
        WEFT_ERROR_LIMIT);
    assert_non_null(strstr(error.message, "the limit is 1 MB"));
}

static void test_rows_need_a_frame_and_must_fit(void **state) {
    (void)state;
    make_rig(1, 1);
    const WeftView view = view_of(WEFT_PROJECTION_EQUIRECT, WIDTH, 80);
    WeftStitcher *stitcher = new_stitcher((WeftStitchParams){.view = &view, .in_strips = true});
    WeftImage rows = new_image(WEFT_FORMAT_RGB24, WIDTH, 8);
    assert_int_equal(weft_stitcher_draw_rows(stitcher, 0, &rows, NULL), WEFT_ERROR_ARGUMENT);
    assert_ok(weft_stitcher_analyse(stitcher, inputs, &error));
    assert_int_equal(weft_stitcher_draw_rows(stitcher, -1, &rows, NULL), WEFT_ERROR_ARGUMENT);
    assert_int_equal(weft_stitcher_draw_rows(stitcher, 73, &rows, NULL), WEFT_ERROR_ARGUMENT);
    assert_ok(weft_stitcher_draw_rows(stitcher, 72, &rows, &error));
    weft_stitcher_destroy(stitcher);
    weft_image_free(&rows);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(test_a_sphere_with_flow, release_rig),
        cmocka_unit_test_teardown(test_a_small_cube_that_is_converted_and_relit, release_rig),
        cmocka_unit_test_teardown(test_brackets, release_rig),
        cmocka_unit_test_teardown(test_limits, release_rig),
        cmocka_unit_test_teardown(test_rows_need_a_frame_and_must_fit, release_rig),
    };
    int failed = 0;
    RUN_ON_EACH_DEVICE(tests, device, failed);
    return failed;
}
