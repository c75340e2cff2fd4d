/* The core's public calls, with the mistakes that a new user makes. */
#include "unit.h"

#include <limits.h>
#include <math.h>
#include <string.h>

#define assert_refused(call, words)                                                                \
    do {                                                                                           \
        error = (WeftError){0};                                                                    \
        const WeftStatus status = (call);                                                          \
        if (!status || status != error.status || !strstr(error.message, words))                    \
            fail_msg("status %d, \"%s\"; expected \"%s\"", status, error.message, words);          \
    } while (0)

enum { SIDE = 64 };

static WeftError error;
static WeftDevice *device;
static WeftRig *rig;
static uint32_t pixels[4][4 * SIDE * SIDE];

static WeftImage picture(int buffer, WeftFormat format, int width, int height) {
    WeftImage image = {.format = format, .width = width, .height = height};
    weft_image_wrap(&image, memset(pixels[buffer], 200, sizeof pixels[buffer]));
    return image;
}

static int set_up(void **state) {
    (void)state;
    static const char text[] = "p f2 w128 h64 v360\ni w64 h64 f3 v200 y0\ni w64 h64 f3 v200 y180\n";
    device = open_device("cpu", 1);
    return weft_rig_parse(text, sizeof text - 1, NULL, &rig, &error);
}

static int tear_down(void **state) {
    (void)state;
    weft_rig_destroy(rig);
    weft_device_close(device);
    return 0;
}

static void test_images(void **state) {
    (void)state;
    weft_image_wrap(NULL, pixels);
    weft_image_free(NULL);
    weft_device_free_image(NULL, &(WeftImage){0});
    assert_false(weft_image_row_bytes(NULL, 0) || weft_image_rows(NULL, 0) ||
                 weft_image_packed_bytes(NULL) || weft_format_find(NULL) || weft_format_info(99));
    assert_refused(weft_image_alloc(NULL, &error), "NULL");
    assert_refused(weft_image_alloc(&(WeftImage){.width = 1, .height = 1}, &error), "no format");
    assert_refused(weft_image_alloc(&(WeftImage){.format = WEFT_FORMAT_GRAY}, &error), "0x0");

    const WeftImage good = picture(0, WEFT_FORMAT_NV12, 8, 8);
    const WeftImage target = picture(1, WEFT_FORMAT_RGB24, 8, 8);
    WeftImage bad[4] = {good, good, good, good};
    bad[0].planes[1].data = NULL;
    bad[1].planes[0].stride = 7;
    bad[2].memory = WEFT_MEMORY_CUDA;
    bad[3].reserved[7] = 1;
    const char *const causes[] = {"plane 1", "stride", "kind of memory", "from zeros"};
    for (int index = 0; index < 4; index++)
        assert_refused(weft_convert(device, &bad[index], &target, &error), causes[index]);
    assert_refused(weft_convert(NULL, &good, &target, &error), "device is NULL");
    assert_int_equal(weft_convert(device, NULL, NULL, NULL), WEFT_ERROR_ARGUMENT);
}

static void test_filters(void **state) {
    (void)state;
    const WeftImage gray = picture(0, WEFT_FORMAT_GRAY, 8, 8);
    const WeftImage rgb = picture(1, WEFT_FORMAT_RGB24, 4, 4);
    const WeftImage mosaic = picture(2, WEFT_FORMAT_BAYER_RGGB8, 8, 8);
    assert_refused(weft_convert(device, &gray, &rgb, &error), "expected 8x8");
    assert_refused(weft_convert(device, &gray, &gray, &error), "in place");
    assert_refused(weft_edges(device, &gray, &gray, NULL, &error), "in place");
    assert_refused(weft_edges(device, &gray, &rgb, NULL, &error), "expected gray 8x8");
    assert_refused(weft_scale_down(device, &gray, &rgb, 2, NULL, &error), "expected gray");
    assert_refused(weft_scale_down(device, &gray, &gray, 0, NULL, &error), "factor is 0");
    assert_refused(weft_scale_up(device, &mosaic, &gray, NULL, &error), "demosaic it first");
    assert_refused(weft_demosaic(device, &gray, &rgb, NULL, &error), "no Bayer format");
    assert_refused(weft_demosaic(device, &mosaic, &rgb, NULL, &error), "expected 8x8");
    assert_refused(weft_demosaic_describe(&mosaic, NULL, NULL, &error), "NULL");
}

static void test_sizes_of_parameters(void **state) {
    (void)state;
    const WeftImage source = picture(0, WEFT_FORMAT_GRAY, 8, 8);
    const WeftImage target = picture(1, WEFT_FORMAT_GRAY, 8, 8);
    WeftEdgesParams params[2] = {0};
    assert_refused(weft_edges(device, &source, &target, params, &error), "defaults call");
    weft_edges_defaults(params, sizeof(void *));
    assert_refused(weft_edges(device, &source, &target, params, &error), "size of the struct");
    weft_edges_defaults(params, sizeof params);
    assert_refused(weft_edges(device, &source, &target, params, &error), "newer library");

    /* As from a release whose struct ended before `blur`, which is on by default. */
    params->blur = false;
    weft_edges_defaults(params, offsetof(WeftEdgesParams, blur));
    assert_false(params->blur);
    params->stage = WEFT_EDGES_STAGE_BLUR;
    assert_ok(weft_edges(device, &source, &target, params, &error));
}

static void test_a_copy_of_a_rig_stands_alone(void **state) {
    (void)state;
    static const char project[] = "# a comment\n"
                                  "p f2 w256 h128 v360 Unknown7\n"
                                  "i w160 h128 f4 v225 y-80 n\"a.png\"\n"
                                  "i w160 h128 f4 v=0 y0 n\"b.png\"\n"
                                  "k i1 t0 p\"60 40 100 40 80 90\"\n";
    WeftRig *original, *copy = rig;
    assert_refused(weft_rig_copy(NULL, &copy, &error), "a rig");
    assert_null(copy);
    assert_refused(weft_rig_copy(rig, NULL, &error), "a place");
    assert_ok(weft_rig_parse(project, sizeof project - 1, "shots/rig.pto", &original, &error));
    const WeftPin pin = {{0, 1}, {0.6, 0, 0.8}};
    for (int count = 0; count < 3; count++)
        assert_ok(weft_rig_add_pin(original, &pin, &error));
    assert_ok(weft_rig_copy(original, &copy, &error));

    /* Both get the same edit. The fourth pin needs the spare room that the array had. */
    char *texts[2];
    for (int which = 0; which < 2; which++) {
        WeftRig *edited = which ? copy : original;
        assert_ok(weft_rig_add_pin(edited, &pin, &error));
        assert_ok(weft_rig_format(edited, "elsewhere.pto", &texts[which], &error));
        assert_string_equal(weft_rig_camera_path(edited, 1), "shots/b.png");
        assert_false(weft_rig_camera_sees(edited, 1, (double[]){0, 0, 1}));
        assert_true(weft_rig_camera_sees(edited, 1, (double[]){1, 0, 0}));
        weft_rig_destroy(edited);
    }
    assert_string_equal(texts[0], texts[1]);
    assert_non_null(strstr(texts[1], "Unknown7"));
    weft_free(texts[0]);
    weft_free(texts[1]);
    weft_free(NULL);
}

static void test_rigs_and_views(void **state) {
    (void)state;
    WeftRig *made = rig;
    WeftCamera camera;
    WeftView view;
    char *text;
    double x, y;
    assert_refused(weft_rig_load(NULL, &made, &error), "a path");
    assert_null(made);
    assert_refused(weft_rig_parse(NULL, 3, NULL, &made, &error), "a text");
    assert_ok(weft_rig_create(&made, &error));
    assert_refused(weft_rig_format(made, NULL, &text, &error), "no cameras");
    weft_camera_defaults(&camera, sizeof camera);
    assert_refused(weft_rig_add_camera(made, &camera, NULL, &error), "0x0");
    camera.width = camera.height = SIDE;
    for (int index = 0; index < 2; index++)
        assert_ok(weft_rig_add_camera(made, &camera, NULL, &error));
    camera.yaw = NAN;
    assert_refused(weft_rig_set_camera(made, 0, &camera, &error), "nan");
    assert_refused(weft_rig_set_camera(made, 2, &camera, &error), "no camera 2");
    assert_refused(weft_rig_set_camera(made, 0, NULL, &error), "camera is NULL");
    assert_refused(weft_rig_set_camera(NULL, 0, &camera, &error), "rig is NULL");
    assert_refused(weft_rig_set_view(made, NULL, &error), "view is NULL");
    assert_refused(weft_rig_add_pin(made, &(WeftPin){{0, 1}, {0}}, &error), "no direction");
    const WeftControlPoint point = {{0, 1}, {1, 2}, {3, 4}, 0};
    assert_ok(weft_rig_add_control_point(made, &point, &error));
    assert_refused(weft_rig_add_control_point(made, &(WeftControlPoint){.cameras = {0, 2}}, &error),
                   "no camera 2");
    int count;
    assert_true(weft_rig_control_points(made, &count)->y[1] == 4 && count == 1);
    const WeftPin pin = {{0, 1}, {1, 0, 0}};
    for (int index = 0; index < WEFT_MAX_PINS; index++)
        assert_ok(weft_rig_add_pin(made, &pin, &error));
    assert_refused(weft_rig_add_pin(made, &pin, &error), "at most");
    assert_false(weft_rig_get_camera(made, 0, NULL, sizeof camera) ||
                 weft_rig_camera_path(made, -1) || weft_rig_camera_sees(made, 0, NULL) ||
                 weft_rig_from_direction(made, 0, (double[]){0, 0, 0}, &x, &y) ||
                 weft_rig_to_direction(made, 0, NAN, 0, (double[3]){0}));
    weft_rig_destroy(made);

    weft_view_defaults(&view, sizeof view);
    assert_refused(weft_view_check(NULL, &error), "view is NULL");
    assert_refused(weft_view_resize(NULL, 8, 0, &error), "view is NULL");
    assert_refused(weft_view_resize(&view, INT_MAX, 0, &error), "limit");
    assert_refused(weft_view_set_projection(&view, 99, &error), "no projection 99");
    assert_int_equal(view.width, 4096);
    assert_false(weft_view_to_direction(&view, NAN, 0, (double[3]){0}) ||
                 weft_view_to_direction(NULL, 0, 0, (double[3]){0}));
}

static void test_stitcher(void **state) {
    (void)state;
    WeftImage frames[2] = {picture(0, WEFT_FORMAT_RGB24, SIDE, SIDE),
                           picture(1, WEFT_FORMAT_RGB24, SIDE, SIDE)};
    const WeftImage panorama = picture(2, WEFT_FORMAT_RGB24, 2 * SIDE, SIDE);
    WeftStitcher *stitcher = (WeftStitcher *)pixels;
    const WeftSeamMap *map;
    assert_refused(weft_stitcher_create(device, rig, frames, 1, NULL, &stitcher, &error),
                   "2 cameras");
    assert_null(stitcher);
    assert_refused(weft_stitcher_create(NULL, rig, frames, 2, NULL, &stitcher, &error), "device");
    assert_refused(weft_stitcher_run(stitcher, frames, &panorama, &error), "NULL");
    assert_ok(weft_stitcher_create(device, rig, frames, 2, NULL, &stitcher, &error));
    assert_ok(weft_stitcher_seams(stitcher, true, &map, &error));
    assert_refused(weft_stitcher_wait(stitcher, &error), "no frame");
    assert_refused(weft_stitcher_run(stitcher, NULL, &panorama, &error), "inputs are NULL");
    assert_refused(weft_stitcher_run(stitcher, frames, frames, &error), "128x64");
    assert_refused(weft_stitcher_run(stitcher, frames, weft_stitcher_output(stitcher, 0), &error),
                   "plane 0 of output 0");
    assert_refused(weft_stitcher_set_pins(stitcher, &(WeftPin){{0, 2}, {1}}, 1, &error), "camera");
    for (int frame = 0; frame < WEFT_MAX_IN_FLIGHT; frame++)
        assert_ok(weft_stitcher_submit(stitcher, frames, &panorama, &error));
    assert_refused(weft_stitcher_submit(stitcher, frames, &panorama, &error), "wait for one");
    assert_refused(weft_stitcher_seams(stitcher, false, &map, &error), "in flight");
    for (int frame = 0; frame < WEFT_MAX_IN_FLIGHT; frame++)
        assert_ok(weft_stitcher_wait(stitcher, &error));
    frames[1].format = WEFT_FORMAT_BGR24;
    assert_refused(weft_stitcher_run(stitcher, frames, &panorama, &error), "input 1 is");
    weft_stitcher_destroy(stitcher);
}

static void test_layers(void **state) {
    (void)state;
    const WeftImage layers[2] = {picture(0, WEFT_FORMAT_RGBA, 40, 32),
                                 picture(1, WEFT_FORMAT_RGBA, 40, 32)};
    const WeftImage target = picture(2, WEFT_FORMAT_RGBA, SIDE, 32);
    WeftStitcher *stitcher;
    WeftSeams *seams;
    WeftSeamLine line;
    WeftCanvas canvas;
    weft_canvas_defaults(&canvas, sizeof canvas);
    assert_refused(weft_seams_create(device, &canvas, layers, 2, NULL, &seams, &error), "0x0");
    assert_refused(
        weft_stitcher_create_for_layers(device, &canvas, layers, 2, NULL, &stitcher, &error),
        "0x0");
    canvas.width = SIDE;
    canvas.height = 32;
    const int positions[][4] = {{INT_MIN, INT_MIN, 0, 0}, {0}, {0, 0, INT_MAX, INT_MAX}};
    for (int round = 0; round < 6; round++) {
        canvas.positions = positions[round / 2];
        canvas.wrap = round % 2;
        assert_ok(
            weft_stitcher_create_for_layers(device, &canvas, layers, 2, NULL, &stitcher, &error));
        assert_ok(weft_stitcher_run(stitcher, layers, &target, &error));
        weft_stitcher_destroy(stitcher);
        assert_ok(weft_seams_create(device, &canvas, layers, 2, NULL, &seams, &error));
        assert_ok(weft_seams_refine(seams, &error));
        assert_ok(weft_seams_composite(seams, layers, &target, &error));
        weft_seams_destroy(seams);
    }
    canvas.positions = (const int[]){0, 0, 24, 0};
    canvas.wrap = false;
    assert_ok(weft_seams_create(device, &canvas, layers, 2, NULL, &seams, &error));
    assert_refused(weft_seams_labels(seams, &target, &error), "expected gray16le");
    assert_refused(weft_seams_coverage(seams, 2, &target, &error), "no layer 2");
    assert_refused(weft_seams_costs(seams, 0, 0, NULL, NULL, &error), "no seam");
    assert_refused(weft_seams_composite(seams, NULL, &target, &error), "needs layers");
    assert_refused(weft_seams_set_pins(seams, &(WeftSeamPin){{0, 1}, {99, 0}}, 1, &error), "99");
    assert_refused(
        weft_seams_find_path(seams, 0, 1, (WeftCorner){0, 0}, (WeftCorner){30, 9}, &line, &error),
        "no path");
    assert_false(weft_seams_line(seams, -1, &line) || weft_seams_line(NULL, 0, &line));
    weft_seams_destroy(seams);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_images),
                                       cmocka_unit_test(test_filters),
                                       cmocka_unit_test(test_sizes_of_parameters),
                                       cmocka_unit_test(test_rigs_and_views),
                                       cmocka_unit_test(test_a_copy_of_a_rig_stands_alone),
                                       cmocka_unit_test(test_stitcher),
                                       cmocka_unit_test(test_layers)};
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
