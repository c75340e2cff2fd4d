/* weft_stitch_pictures, on pictures of a generated scene. */
#include "unit.h"

#include <weft/calibrate.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { WIDTH = 200, HEIGHT = 150, FOCAL = 200, COUNT = 3, BLANK = COUNT };

static WeftError error;
static uint8_t pixels[COUNT + 1][HEIGHT][WIDTH][3];
/* Three pictures of a pan, and a blank one that joins none of them. */
static WeftImage pictures[COUNT + 1];

static double lattice(int x, int y) {
    uint32_t hash = (uint32_t)x * 0x9e3779b1U ^ (uint32_t)y * 0x85ebca77U;
    hash = (hash ^ hash >> 15) * 0xc2b2ae3dU;
    return (hash ^ hash >> 13) % 256;
}

static double value_noise(double x, double y) {
    const int column = (int)floor(x), row = (int)floor(y);
    const double across = x - column, down = y - row;
    return (1 - down) * ((1 - across) * lattice(column, row) + across * lattice(column + 1, row)) +
           down * ((1 - across) * lattice(column, row + 1) + across * lattice(column + 1, row + 1));
}

static int set_up(void **state) {
    (void)state;
    for (int index = 0; index <= BLANK; index++) {
        pictures[index] =
            (WeftImage){.format = WEFT_FORMAT_RGB24, .width = WIDTH, .height = HEIGHT};
        weft_image_wrap(&pictures[index], pixels[index]);
    }
    for (int index = 0; index < COUNT; index++)
        for (int y = 0; y < HEIGHT; y++)
            for (int x = 0; x < WIDTH; x++) {
                const double right = x - WIDTH / 2.0, down = y - HEIGHT / 2.0;
                const double longitude = 0.5 * index + atan2(right, FOCAL);
                const double latitude = atan2(down, hypot(right, FOCAL));
                const double grey = 0.5 * value_noise(12 * longitude, 12 * latitude) +
                                    0.5 * value_noise(37 * longitude + 99, 37 * latitude);
                for (int channel = 0; channel < 3; channel++)
                    pixels[index][y][x][channel] = (uint8_t)(grey * (1 - 0.2 * channel));
            }
    return 0;
}

static WeftPanoramaParams default_params(void) {
    WeftPanoramaParams params;
    weft_panorama_defaults(&params, sizeof params);
    return params;
}

static WeftImage stitch_the_long_way(void) {
    WeftCalibrator *calibrator;
    WeftRig *rig;
    assert_ok(weft_calibrator_create(NULL, &calibrator, &error));
    for (int index = 0; index < COUNT; index++)
        assert_ok(weft_calibrator_add_input(calibrator, NULL, &error));
    for (int index = 0; index < COUNT; index++)
        assert_ok(weft_calibrator_add_frame(calibrator, index, &pictures[index], &error));
    assert_ok(weft_calibrator_solve(calibrator, &rig, &error));
    WeftDevice *device = open_device("cpu", 1);
    WeftStitchParams params;
    weft_stitch_defaults(&params, sizeof params);
    params.still = true;
    WeftStitcher *stitcher;
    assert_ok(weft_stitcher_create(device, rig, pictures, COUNT, &params, &stitcher, &error));
    WeftImage panorama = *weft_stitcher_output(stitcher, 0);
    assert_ok(weft_image_alloc(&panorama, &error));
    assert_ok(weft_stitcher_run(stitcher, pictures, &panorama, &error));
    weft_stitcher_destroy(stitcher);
    weft_device_close(device);
    weft_rig_destroy(rig);
    weft_calibrator_destroy(calibrator);
    return panorama;
}

static void test_it_gives_what_the_long_way_gives(void **state) {
    (void)state;
    WeftImage expected = stitch_the_long_way(), panorama;
    assert_ok(weft_stitch_pictures(pictures, COUNT, NULL, &panorama, &error));
    assert_int_equal(panorama.format, WEFT_FORMAT_RGB24);
    assert_true(panorama.width > 3 * WIDTH / 2);
    assert_true(panorama.width == expected.width && panorama.height == expected.height);
    assert_memory_equal(panorama.planes[0].data, expected.planes[0].data,
                        weft_image_packed_bytes(&expected));
    weft_image_free(&expected);
    weft_image_free(&panorama);
}

static void keep_warning(void *user, const char *message) {
    snprintf(user, sizeof error.message, "%s", message);
}

static void test_a_picture_is_never_left_out_in_silence(void **state) {
    (void)state;
    WeftImage panorama;
    assert_int_equal(weft_stitch_pictures(pictures, COUNT + 1, NULL, &panorama, &error),
                     WEFT_ERROR_DATA);
    assert_non_null(strstr(error.message, "input 3: it does not join"));

    char warning[sizeof error.message] = "";
    WeftPanoramaParams params = default_params();
    params.warn = keep_warning;
    params.user = warning;
    params.width = 120;
    params.device = open_device("cpu:scalar", 1);
    assert_ok(weft_stitch_pictures(pictures, COUNT + 1, &params, &panorama, &error));
    assert_non_null(strstr(warning, "input 3: left out"));
    assert_int_equal(panorama.width, 120);
    weft_image_free(&panorama);
    weft_device_close(params.device);
}

/* A blank picture gets the nominal rig, in which each half of it fills a hemisphere. */
static void test_one_picture_serves_both_lenses_of_a_dual_fisheye(void **state) {
    (void)state;
    static uint8_t grey[64][128];
    WeftImage picture = {.format = WEFT_FORMAT_GRAY, .width = 128, .height = 64}, panorama;
    weft_image_wrap(&picture, memset(grey, 90, sizeof grey));
    WeftPanoramaParams params = default_params();
    params.lens = WEFT_LENS_HINT_DUAL_FISHEYE;
    assert_ok(weft_stitch_pictures(&picture, 1, &params, &panorama, &error));
    assert_true(panorama.width == 128 && panorama.height == 64);
    assert_memory_equal(panorama.planes[0].data, grey, sizeof grey);
    weft_image_free(&panorama);
}

static void test_one_bracket_is_fused_at_its_own_size(void **state) {
    (void)state;
    static uint8_t darker[HEIGHT][WIDTH][3];
    for (size_t at = 0; at < sizeof darker; at++)
        ((uint8_t *)darker)[at] = ((const uint8_t *)pixels[0])[at] / 2;
    WeftImage bracket[2] = {pictures[0], pictures[0]}, fused;
    weft_image_wrap(&bracket[1], darker);
    assert_ok(weft_stitch_pictures(bracket, 2, NULL, &fused, &error));
    assert_true(fused.width == WIDTH && fused.height == HEIGHT);
    weft_image_free(&fused);
}

typedef struct Progress {
    double last, cancel_at;
    bool has_cancelled;
} Progress;

static bool follow(void *user, double done) {
    Progress *progress = user;
    assert_true(!progress->has_cancelled && done >= progress->last && done <= 1);
    progress->last = done;
    progress->has_cancelled = done >= progress->cancel_at;
    return !progress->has_cancelled;
}

static void test_progress_rises_and_every_stage_can_be_cancelled(void **state) {
    (void)state;
    static const double moments[] = {0, 0.2, 0.71, 1};
    for (size_t index = 0; index < sizeof moments / sizeof *moments; index++) {
        Progress progress = {.cancel_at = moments[index]};
        WeftPanoramaParams params = default_params();
        params.progress = follow;
        params.user = &progress;
        WeftImage panorama = pictures[0];
        assert_int_equal(weft_stitch_pictures(pictures, 2, &params, &panorama, &error),
                         WEFT_ERROR_CANCELLED);
        assert_null(panorama.planes[0].data);
    }
}

static void assert_refused(const WeftImage *given, int count, const WeftPanoramaParams *params,
                           WeftStatus status, const char *words) {
    WeftImage panorama = pictures[0];
    assert_int_equal(weft_stitch_pictures(given, count, params, &panorama, &error), status);
    if (!strstr(error.message, words))
        fail_msg("\"%s\"; expected \"%s\"", error.message, words);
    assert_null(panorama.planes[0].data);
}

static void test_bad_arguments(void **state) {
    (void)state;
    static WeftImage many[WEFT_MAX_CALIBRATION_INPUTS + 1];
    assert_int_equal(weft_stitch_pictures(pictures, COUNT, NULL, NULL, NULL), WEFT_ERROR_ARGUMENT);
    assert_int_equal(weft_stitch_pictures(pictures, COUNT, NULL, &pictures[1], NULL),
                     WEFT_ERROR_ARGUMENT);
    assert_non_null(pictures[1].planes[0].data);
    assert_refused(NULL, COUNT, NULL, WEFT_ERROR_ARGUMENT, "at least one");
    assert_refused(pictures, 0, NULL, WEFT_ERROR_ARGUMENT, "at least one");
    assert_refused(pictures, 1, NULL, WEFT_ERROR_DATA, "one picture is not enough");
    assert_refused(many, WEFT_MAX_CALIBRATION_INPUTS + 1, NULL, WEFT_ERROR_LIMIT, "too many");
    many[0] = pictures[0];
    assert_refused(many, 2, NULL, WEFT_ERROR_ARGUMENT, "input 1");
    WeftPanoramaParams params = default_params();
    params.width = -1;
    assert_refused(pictures, COUNT, &params, WEFT_ERROR_ARGUMENT, "width");
    params = default_params();
    params.fov = NAN;
    assert_refused(pictures, COUNT, &params, WEFT_ERROR_ARGUMENT, "field of view");
    params = default_params();
    params.threads = -1;
    assert_refused(pictures, COUNT, &params, WEFT_ERROR_ARGUMENT, "threads");
    assert_refused(pictures, COUNT, &(WeftPanoramaParams){0}, WEFT_ERROR_ARGUMENT, "size");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_it_gives_what_the_long_way_gives),
        cmocka_unit_test(test_a_picture_is_never_left_out_in_silence),
        cmocka_unit_test(test_one_picture_serves_both_lenses_of_a_dual_fisheye),
        cmocka_unit_test(test_one_bracket_is_fused_at_its_own_size),
        cmocka_unit_test(test_progress_rises_and_every_stage_can_be_cancelled),
        cmocka_unit_test(test_bad_arguments)};
    return cmocka_run_group_tests(tests, set_up, NULL);
}
