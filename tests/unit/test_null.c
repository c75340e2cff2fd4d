/* Every public call of the core, of import and of calibration, with NULL for each pointer in turn.
 * tests/test_api.py checks that none is missing here. */
#include "unit.h"

#include <math.h>
#include <string.h>
#include <weft/import.h>
#if WITH_CALIBRATION
#include <weft/calibrate.h>
#include <weft/ground.h>
#endif

enum { SIDE = 64 };

static WeftDevice *device;
static WeftRig *rig;
static WeftView view;
static WeftImage frames[2], panorama, gray;
static WeftCanvas canvas;

/* How many of the call's pointers have been passed, and which of them is to be NULL. */
static int passed, victim;

static void *or_null(const void *pointer) {
    return passed++ == victim ? NULL : (void *)pointer;
}

#define N(...) or_null(__VA_ARGS__)

/* Runs the statement once for each N in it. */
#define EACH_NULL(...)                                                                             \
    for (victim = 0, passed = 1; victim < passed; victim++) {                                      \
        passed = 0;                                                                                \
        __VA_ARGS__;                                                                               \
    }

#define REFUSES(...) EACH_NULL(assert_int_equal(__VA_ARGS__, WEFT_ERROR_ARGUMENT))
#define GIVES_NOTHING(...) EACH_NULL(assert_false(__VA_ARGS__))

static WeftImage new_image(WeftFormat format, int width, int height) {
    WeftImage image = {.format = format, .width = width, .height = height};
    assert_int_equal(weft_image_alloc(&image, NULL), WEFT_OK);
    memset(image.planes[0].data, 200, weft_image_packed_bytes(&image));
    return image;
}

static int set_up(void **state) {
    (void)state;
    static const char text[] = "p f2 w128 h64 v360\ni w64 h64 f3 v200 y0\ni w64 h64 f3 v200 y180\n";
    device = open_device("cpu", 1);
    for (int index = 0; index < 2; index++)
        frames[index] = new_image(WEFT_FORMAT_RGB24, SIDE, SIDE);
    panorama = new_image(WEFT_FORMAT_RGB24, 2 * SIDE, SIDE);
    gray = new_image(WEFT_FORMAT_GRAY, 2 * SIDE, SIDE);
    static const int positions[] = {0, 0, SIDE / 2, 0};
    canvas = (WeftCanvas){sizeof canvas, 2 * SIDE, SIDE, false, positions};
    const WeftStatus status = weft_rig_parse(text, sizeof text - 1, NULL, &rig, NULL);
    weft_rig_get_view(rig, &view, sizeof view);
    return status;
}

static int tear_down(void **state) {
    (void)state;
    weft_image_free(&frames[0]);
    weft_image_free(&frames[1]);
    weft_image_free(&panorama);
    weft_image_free(&gray);
    weft_rig_destroy(rig);
    weft_device_close(device);
    return 0;
}

static void test_devices_and_images(void **state) {
    (void)state;
    WeftImage image = gray;
    weft_free(NULL);
    weft_device_defaults(NULL, sizeof(WeftDeviceParams));
    weft_device_close(NULL);
    weft_image_free(NULL);
    weft_image_wrap(NULL, &image);
    assert_int_equal(weft_device_list(NULL, 4), weft_device_list(NULL, 0));
    REFUSES(weft_device_open(NULL, NULL, NULL))
    REFUSES(weft_device_finish(NULL, NULL))
    GIVES_NOTHING(weft_device_retain(NULL) || weft_device_info(NULL))
    GIVES_NOTHING(weft_device_queue(NULL) || weft_device_context(NULL))
    REFUSES(weft_device_alloc_image(N(device), N(&image), NULL))
    EACH_NULL(weft_device_free_image(N(device), N(&image)))
    REFUSES(weft_device_copy_image(N(device), N(&frames[0]), N(&frames[1]), NULL))
    REFUSES(weft_image_alloc(NULL, NULL))
    GIVES_NOTHING(weft_format_find(NULL) || weft_image_packed_bytes(NULL))
    GIVES_NOTHING(weft_image_row_bytes(NULL, 0) || weft_image_rows(NULL, 0))
}

static void test_filters(void **state) {
    (void)state;
    WeftImage mosaic = gray, described;
    mosaic.format = WEFT_FORMAT_BAYER_RGGB8;
    WeftImage large = new_image(WEFT_FORMAT_RGB24, 2 * SIDE, 2 * SIDE);
    weft_sensor_defaults(NULL, sizeof(WeftSensor));
    weft_demosaic_defaults(NULL, sizeof(WeftDemosaicParams));
    weft_edges_defaults(NULL, sizeof(WeftEdgesParams));
    weft_scale_defaults(NULL, sizeof(WeftScaleParams));
    REFUSES(weft_convert(N(device), N(&panorama), N(&gray), NULL))
    REFUSES(weft_demosaic_describe(N(&mosaic), NULL, N(&described), NULL))
    REFUSES(weft_demosaic(N(device), N(&mosaic), N(&panorama), NULL, NULL))
    REFUSES(weft_edges(N(device), N(&panorama), N(&gray), NULL, NULL))
    REFUSES(weft_scale_down(N(device), N(&large), N(frames), 2, NULL, NULL))
    REFUSES(weft_scale_up(N(device), N(frames), N(&large), NULL, NULL))
    weft_image_free(&large);
}

static void test_views(void **state) {
    (void)state;
    double direction[3] = {0, 0, 1}, x, y;
    weft_view_defaults(NULL, sizeof view);
    REFUSES(weft_view_check(NULL, NULL))
    REFUSES(weft_view_set_projection(NULL, view.projection, NULL))
    REFUSES(weft_view_resize(NULL, SIDE, 0, NULL))
    GIVES_NOTHING(weft_view_window(NULL).right)
    GIVES_NOTHING(weft_view_to_direction(N(&view), 9, 9, N(direction)))
    GIVES_NOTHING(weft_view_from_direction(N(&view), N(direction), N(&x), N(&y)))
}

static void test_rigs(void **state) {
    (void)state;
    WeftRig *made;
    WeftCamera camera;
    WeftView other = view;
    char *text;
    double direction[3] = {0, 0, 1}, x, y;
    int count;
    const WeftControlPoint point = {{0, 1}, {1, 2}, {3, 4}, 0};
    const WeftPin pin = {{0, 1}, {1, 0, 0}};
    assert_true(weft_rig_get_camera(rig, 0, &camera, sizeof camera));
    assert_int_equal(weft_rig_add_pin(rig, &pin, NULL), WEFT_OK);
    weft_rig_destroy(NULL);
    weft_camera_defaults(NULL, sizeof camera);
    REFUSES(weft_rig_create(NULL, NULL))
    REFUSES(weft_rig_create_for_panorama(N(&view), NULL, N(&made), NULL))
    REFUSES(weft_rig_load(N("none.pto"), N(&made), NULL))
    weft_import_defaults(NULL, sizeof(WeftImportParams));
    REFUSES(weft_import(N("none.pto"), NULL, N(&made), NULL, NULL))
    REFUSES(weft_rig_parse(N("i w8 h8"), 7, NULL, N(&made), NULL))
    REFUSES(weft_rig_copy(N(rig), N(&made), NULL))
    REFUSES(weft_rig_save(N(rig), N("none.pto"), NULL))
    REFUSES(weft_rig_format(N(rig), NULL, N(&text), NULL))
    REFUSES(weft_rig_add_camera(N(rig), N(&camera), NULL, NULL))
    REFUSES(weft_rig_set_camera(N(rig), 0, N(&camera), NULL))
    REFUSES(weft_rig_set_view(N(rig), N(&view), NULL))
    REFUSES(weft_rig_set_parallax(NULL, WEFT_PARALLAX_FLOW, NULL))
    REFUSES(weft_rig_set_exposure(NULL, 0, NULL))
    REFUSES(weft_rig_crop_view(N(rig), N(&other), NULL))
    REFUSES(weft_rig_bound_view(N(rig), N(&other), true, NULL))
    REFUSES(weft_rig_add_control_point(N(rig), N(&point), NULL))
    REFUSES(weft_rig_add_pin(N(rig), N(&pin), NULL))
    REFUSES(weft_rig_set_pin(N(rig), 0, N(&pin), NULL))
    REFUSES(weft_rig_remove_pin(NULL, 0, NULL))
    double pose[12] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0};
    const char *paths[2] = {NULL, NULL};
    REFUSES(weft_camera_set_pose(N(&camera), N(pose), NULL))
    REFUSES(weft_rig_set_camera_paths(N(rig), N(paths), NULL))
    REFUSES(weft_rig_set_mask(NULL, 0, NULL, NULL))
    REFUSES(weft_rig_set_distance(NULL, 1, NULL))
    REFUSES(weft_rig_rotate(NULL, 1, 2, 3, NULL))
    REFUSES(weft_rig_set_ground(NULL, 1, NULL))
    GIVES_NOTHING(weft_camera_get_pose(N(&camera), N(pose)))
    GIVES_NOTHING(weft_rig_has_mask(NULL, 0) || weft_rig_get_distance(NULL))
    assert_true(isnan(weft_rig_get_ground(NULL)));
    GIVES_NOTHING(weft_rig_camera_count(NULL) || weft_rig_source_count(NULL))
    GIVES_NOTHING(weft_rig_get_parallax(NULL))
    GIVES_NOTHING(weft_rig_camera_path(NULL, 0) || weft_rig_camera_source(NULL, 0) > 0)
    GIVES_NOTHING(weft_rig_get_camera(N(rig), 0, N(&camera), sizeof camera))
    GIVES_NOTHING(weft_rig_to_direction(N(rig), 0, 32, 32, N(direction)))
    GIVES_NOTHING(weft_rig_from_direction(N(rig), 0, N(direction), N(&x), N(&y)))
    GIVES_NOTHING(weft_rig_camera_sees(N(rig), 0, N(direction)))
    GIVES_NOTHING(weft_rig_control_points(NULL, &count) || weft_rig_pins(NULL, &count) || count)
    assert_null(weft_rig_control_points(rig, NULL));
    weft_rig_pins(rig, NULL);
    EACH_NULL(weft_rig_get_view(N(rig), N(&other), sizeof other))
}

static void test_seams(void **state) {
    (void)state;
    WeftSeams *seams, *made;
    WeftSeamLine line;
    const WeftSeamPin pin = {{0, 1}, {48, 9}};
    WeftImage labels = new_image(WEFT_FORMAT_GRAY16, 2 * SIDE, SIDE);
    WeftImage costs = new_image(WEFT_FORMAT_GRAY16, 2 * SIDE + 1, SIDE + 1);
    assert_int_equal(weft_seams_create(device, &canvas, frames, 2, NULL, &seams, NULL), WEFT_OK);
    weft_canvas_defaults(NULL, sizeof canvas);
    weft_seam_defaults(NULL, sizeof(WeftSeamParams));
    weft_seams_destroy(NULL);
    REFUSES(weft_seams_create(N(device), N(&canvas), N(frames), 2, NULL, N(&made), NULL))
    REFUSES(weft_seams_refine(NULL, NULL))
    REFUSES(weft_seams_set_pins(N(seams), N(&pin), 1, NULL))
    GIVES_NOTHING(weft_seams_line(N(seams), 0, N(&line)))
    REFUSES(weft_seams_find_path(N(seams), 0, 1, pin.at, (WeftCorner){48, 20}, N(&line), NULL))
    REFUSES(weft_seams_costs(N(seams), 0, 1, N(&costs), N(&costs), NULL))
    REFUSES(weft_seams_coverage(N(seams), 0, N(&gray), NULL))
    REFUSES(weft_seams_border(N(seams), 0, 4, N(&gray), NULL))
    REFUSES(weft_seams_labels(N(seams), N(&labels), NULL))
    REFUSES(weft_seams_feather(N(seams), 0, 2, N(&gray), NULL))
    REFUSES(weft_seams_composite(N(seams), N(frames), N(&panorama), NULL))
    weft_seams_destroy(seams);
    weft_image_free(&costs);
    weft_image_free(&labels);
}

static void refuse_dump(void *user, const char *name, const WeftImage *picture) {
    (void)user, (void)picture;
    fail_msg("%s was dumped", name);
}

static void test_stitchers(void **state) {
    (void)state;
    WeftStitcher *stitcher, *made;
    const WeftSeamMap *map;
    const WeftPin pin = {{0, 1}, {1, 0, 0}};
    assert_int_equal(weft_stitcher_create(device, rig, frames, 2, NULL, &stitcher, NULL), WEFT_OK);
    assert_int_equal(weft_stitcher_run(stitcher, frames, &panorama, NULL), WEFT_OK);
    weft_stitch_defaults(NULL, sizeof(WeftStitchParams));
    double shading[3][WEFT_SHADING_STEPS + 1];
    weft_stitcher_destroy(NULL);
    REFUSES(weft_stitcher_create(N(device), N(rig), N(frames), 2, NULL, N(&made), NULL))
    REFUSES(
        weft_stitcher_create_for_layers(N(device), N(&canvas), N(frames), 2, NULL, N(&made), NULL))
    GIVES_NOTHING(weft_stitcher_output(NULL, 0))
    assert_int_equal(weft_stitcher_stack_of(NULL, 0), -1);
    REFUSES(weft_stitcher_run(N(stitcher), N(frames), N(&panorama), NULL))
    REFUSES(weft_stitcher_submit(N(stitcher), N(frames), N(&panorama), NULL))
    REFUSES(weft_stitcher_wait(NULL, NULL))
    REFUSES(weft_stitcher_set_view(N(stitcher), N(&view), NULL))
    REFUSES(weft_stitcher_set_shutter(NULL, WEFT_READOUT_DOWNWARDS, NULL, NULL))
    REFUSES(weft_stitcher_set_nadir(NULL, NULL, 40, NULL))
    static const double identity[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
    REFUSES(weft_stitcher_aim_nadir(N(stitcher), N(identity), NULL))
    REFUSES(weft_stitcher_render(N(stitcher), N(frames), N(&view), N(&panorama), NULL))
    REFUSES(weft_stitcher_get_shading(N(stitcher), 0, N(shading), NULL))
    REFUSES(weft_stitcher_set_parallax(NULL, WEFT_PARALLAX_FLOW, NULL))
    REFUSES(weft_stitcher_set_nadir(NULL, NULL, 40, NULL))
    const double upright[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
    REFUSES(weft_stitcher_aim_nadir(N(stitcher), N(upright), NULL))
    float points[2] = {0, 0}, pixels[2];
    int owner;
    REFUSES(weft_stitcher_to_source(N(stitcher), N(points), 1, N(&owner), N(pixels), NULL))
    REFUSES(weft_stitcher_from_source(N(stitcher), 0, N(points), 1, N(pixels), NULL))
    REFUSES(weft_stitcher_maps(NULL, 0, NULL, NULL, NULL))
    REFUSES(weft_stitcher_reset(NULL, NULL))
    REFUSES(weft_stitcher_seams(N(stitcher), true, N(&map), NULL))
    REFUSES(weft_stitcher_set_pins(N(stitcher), N(&pin), 1, NULL))
    REFUSES(weft_stitcher_dump(N(stitcher), N(frames), refuse_dump, NULL, NULL))
    REFUSES(weft_stitcher_dump(stitcher, frames, NULL, NULL, NULL))
    weft_stitcher_destroy(stitcher);
}

static void test_spools_and_strips(void **state) {
    (void)state;
    WeftSpool *spool;
    WeftImage copy;
    REFUSES(weft_spool_create(0, NULL, NULL))
    assert_int_equal(weft_spool_create(0, &spool, NULL), WEFT_OK);
    REFUSES(weft_spool_add(N(spool), N(frames), N(&copy), NULL))
    weft_spool_remove(NULL, frames);
    weft_spool_remove(spool, NULL);
    weft_spool_trim(NULL);
    weft_spool_close(NULL);
    weft_spool_close(spool);
    WeftStitcher *stitcher;
    const WeftStitchParams params = {sizeof params, .still = true, .in_strips = true};
    assert_int_equal(weft_stitcher_create(device, rig, frames, 2, &params, &stitcher, NULL),
                     WEFT_OK);
    REFUSES(weft_stitcher_analyse(N(stitcher), N(frames), NULL))
    assert_int_equal(weft_stitcher_analyse(stitcher, frames, NULL), WEFT_OK);
    REFUSES(weft_stitcher_draw_rows(N(stitcher), 0, N(&panorama), NULL))
    weft_stitcher_destroy(stitcher);
}

static void test_calibration(void **state) {
    (void)state;
#if WITH_CALIBRATION
    WeftCalibrator *calibrator;
    WeftCalibrateInput input;
    WeftRig *made;
    WeftImage result;
    weft_calibrate_input_defaults(&input, sizeof input);
    weft_calibrate_input_defaults(NULL, sizeof input);
    weft_calibrate_defaults(NULL, sizeof(WeftCalibrateParams));
    weft_panorama_defaults(NULL, sizeof(WeftPanoramaParams));
    weft_calibrator_destroy(NULL);
    REFUSES(weft_calibrator_create(NULL, NULL, NULL))
    assert_int_equal(weft_calibrator_create(NULL, &calibrator, NULL), WEFT_OK);
    REFUSES(weft_calibrator_add_input(NULL, &input, NULL))
    assert_int_equal(weft_calibrator_add_input(calibrator, NULL, NULL), WEFT_OK);
    REFUSES(weft_calibrator_add_frame(N(calibrator), 0, N(frames), NULL))
    REFUSES(weft_calibrator_solve(N(calibrator), N(&made), NULL))
    GIVES_NOTHING(weft_calibrator_report(NULL, 0) || weft_calibrator_warning(NULL, 0))
    REFUSES(weft_stitch_pictures(N(frames), 2, NULL, N(&result), NULL))
    WeftPictureKind kind;
    REFUSES(weft_calibrator_input_kind(N(calibrator), 0, N(&kind), NULL))
    weft_calibrator_destroy(calibrator);
    WeftCamera camera;
    const WeftGroundPoint point = {0};
    weft_rig_get_camera(rig, 0, &camera, sizeof camera);
    REFUSES(weft_camera_find_circle(N(&camera), N(frames), NULL))
    REFUSES(weft_rig_solve_ground(N(rig), N(&point), 1, NULL, NULL))
#else
    skip();
#endif
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_devices_and_images),
                                       cmocka_unit_test(test_filters),
                                       cmocka_unit_test(test_views),
                                       cmocka_unit_test(test_rigs),
                                       cmocka_unit_test(test_seams),
                                       cmocka_unit_test(test_stitchers),
                                       cmocka_unit_test(test_spools_and_strips),
                                       cmocka_unit_test(test_calibration)};
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
