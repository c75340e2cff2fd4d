/* A video from many cameras, whose rig model keeps only the surroundings of the centre seams. */
#include "unit.h"

#include "stitch/stitcher.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The cameras stand in a ring, and each direction is seen by five. A pixel of theirs is one of the
 * panorama's. */
enum { CAMERAS = 12, TURN = 576, SPACING = TURN / CAMERAS, WIDTH = 5 * SPACING, HEIGHT = 48 };

static WeftError error;
static WeftDevice *device;
static uint8_t pixels[CAMERAS][HEIGHT][WIDTH], panoramas[2][HEIGHT][TURN];
static WeftImage frames[CAMERAS];

static double scene_at(int x, int y) {
    const double angle = x * 2 * M_PI / TURN;
    return 120 + 20 * sin(23 * angle + y * 0.3) + 15 * sin(9 * angle - y * 0.7);
}

static WeftStitcher *open_ring(bool still) {
    char project[1024] = "p f2 w576 h48 v360\n";
    for (int camera = 0; camera < CAMERAS; camera++) {
        const size_t length = strlen(project);
        snprintf(project + length, sizeof project - length, "i w240 h48 f4 v150 y%d\n",
                 30 * camera);
        for (int y = 0; y < HEIGHT; y++)
            for (int x = 0; x < WIDTH; x++)
                pixels[camera][y][x] = (uint8_t)((camera == 3 ? 1.2 : 1) *
                                                 scene_at(camera * SPACING + x - WIDTH / 2, y));
        frames[camera] = (WeftImage){.format = WEFT_FORMAT_GRAY, .width = WIDTH, .height = HEIGHT};
        weft_image_wrap(&frames[camera], pixels[camera]);
    }
    WeftRig *rig;
    WeftStitcher *stitcher;
    const WeftStitchParams params = {.size = sizeof params, .still = still};
    assert_ok(weft_rig_parse(project, strlen(project), NULL, &rig, &error));
    assert_ok(weft_stitcher_create(device, rig, frames, CAMERAS, &params, &stitcher, &error));
    weft_rig_destroy(rig);
    return stitcher;
}

/* Stitches a frame, which must show the scene and give every cell on the horizon to a camera.
 * `lost` has a bit for each camera. */
static void stitch(WeftStitcher *stitcher, unsigned lost, int buffer) {
    WeftImage given[CAMERAS], output = *weft_stitcher_output(stitcher, 0);
    for (int camera = 0; camera < CAMERAS; camera++)
        given[camera] = lost >> camera & 1 ? (WeftImage){0} : frames[camera];
    weft_image_wrap(&output, panoramas[buffer]);
    assert_ok(weft_stitcher_run(stitcher, given, &output, &error));
    for (int y = 2; y < HEIGHT - 2; y++)
        for (int x = 0; x < TURN; x++)
            assert_float_equal(panoramas[buffer][y][x], scene_at(x - TURN / 2, y), 4);
    const WeftSeamMap *map;
    assert_ok(weft_stitcher_seams(stitcher, false, &map, &error));
    const uint16_t *labels = map->labels.planes[0].data;
    for (int x = 0; x < map->labels.width; x++) {
        const int label = labels[map->labels.height / 2 * map->labels.width + x];
        assert_true(label < CAMERAS && !(lost >> label & 1));
    }
}

static void test_video_probes_far_less_than_a_still(void **state) {
    (void)state;
    WeftStitcher *video = open_ring(false), *still = open_ring(true);
    stitch(video, 0, 0);
    stitch(still, 0, 1);
    assert_in_range(video->model.bands.probe_count, 1, still->model.bands.probe_count / 2);
    weft_stitcher_destroy(video);
    weft_stitcher_destroy(still);
}

static void test_far_cameras_stand_in_until_a_reset(void **state) {
    (void)state;
    WeftStitcher *stitcher = open_ring(false);
    const int probe_count = stitcher->model.bands.probe_count;
    stitch(stitcher, 0, 0);
    stitch(stitcher, 7 << 6, 1);
    stitch(stitcher, 0, 1);
    assert_ok(weft_stitcher_reset(stitcher, &error));
    stitch(stitcher, 0, 1);
    assert_int_equal(stitcher->model.bands.probe_count, probe_count);
    assert_memory_equal(panoramas[0], panoramas[1], sizeof *panoramas);
    weft_stitcher_destroy(stitcher);
}

/* The centre seam between the first two cameras lies at 15 degrees. */
static void test_a_pin_reaches_beyond_the_margin(void **state) {
    (void)state;
    WeftStitcher *stitcher = open_ring(false);
    const int probe_count = stitcher->model.bands.probe_count;
    const WeftPin pin = {{0, 1}, {sin(38 * M_PI / 180), 0, cos(38 * M_PI / 180)}};
    stitch(stitcher, 0, 0);
    assert_ok(weft_stitcher_set_pins(stitcher, &pin, 1, &error));
    stitch(stitcher, 0, 0);
    assert_true(stitcher->model.bands.probe_count > 2 * probe_count);
    const WeftSeamMap *map;
    assert_ok(weft_stitcher_seams(stitcher, false, &map, &error));
    const int width = map->labels.width, x = (int)((180 + 34 - map->view->yaw) * width / 360);
    const uint16_t *labels = map->labels.planes[0].data;
    assert_int_equal(labels[map->labels.height / 2 * width + x], 0);
    weft_stitcher_destroy(stitcher);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_video_probes_far_less_than_a_still),
        cmocka_unit_test(test_far_cameras_stand_in_until_a_reset),
        cmocka_unit_test(test_a_pin_reaches_beyond_the_margin),
    };
    device = open_device("cpu", 2);
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    weft_device_close(device);
    return failed != 0;
}
