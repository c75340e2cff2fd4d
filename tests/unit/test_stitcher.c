/* What a stitcher makes of its inputs' formats, settings and alpha, on every device. */
#include "unit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 72, WIDTH = 128, HEIGHT = 64, FRAMES = 7 };

static WeftError error;
static WeftDevice *device;
static WeftRig *rig;
static uint8_t pixels[FRAMES][2][SIDE * SIDE * 8], panoramas[FRAMES + 1][WIDTH * HEIGHT * 8];

/* Noise whose every byte is at least 128, so that it is opaque in any format. */
static WeftImage noise(int frame, int camera, WeftFormat format) {
    WeftImage image = {.format = format, .width = SIDE, .height = SIDE};
    uint32_t state = (uint32_t)(2 * frame + camera);
    for (size_t at = 0; at < sizeof pixels[0][0]; at++) {
        state = state * 1664525U + 1013904223U;
        pixels[frame][camera][at] = (uint8_t)(128 + (state >> (25 + camera)));
    }
    weft_image_wrap(&image, pixels[frame][camera]);
    return image;
}

static WeftStitcher *new_stitcher(const WeftImage *inputs, WeftStitchParams params) {
    WeftStitcher *stitcher;
    params.size = sizeof params;
    assert_ok(weft_stitcher_create(device, rig, inputs, 2, &params, &stitcher, &error));
    return stitcher;
}

static WeftImage output_in(const WeftStitcher *stitcher, int buffer) {
    WeftImage output = *weft_stitcher_output(stitcher, 0);
    weft_image_wrap(&output, memset(panoramas[buffer], 0, sizeof panoramas[buffer]));
    return output;
}

static void run(WeftStitcher *stitcher, const WeftImage *inputs, int buffer) {
    const WeftImage output = output_in(stitcher, buffer);
    assert_ok(weft_stitcher_run(stitcher, inputs, &output, &error));
}

static void stitch_once(const WeftImage *inputs, WeftStitchParams params, int buffer) {
    WeftStitcher *stitcher = new_stitcher(inputs, params);
    run(stitcher, inputs, buffer);
    weft_stitcher_destroy(stitcher);
}

static WeftImage describe(WeftImage one, WeftImage other, WeftStitchParams params) {
    one.width = one.height = other.width = other.height = SIDE;
    WeftStitcher *stitcher = new_stitcher((const WeftImage[]){one, other}, params);
    const WeftImage output = *weft_stitcher_output(stitcher, 0);
    weft_stitcher_destroy(stitcher);
    return output;
}

static void test_the_default_format_loses_and_swaps_nothing(void **state) {
    (void)state;
    static const char *const rows[][3] = {{"yuv420p10le", "yuv444p", "yuv444p10le"},
                                          {"yuv422p", "p010le", "yuv422p10le"},
                                          {"bgr24", "gray", "bgr24"},
                                          {"bgra", "gray", "bgra"},
                                          {"bgr24", "yuv420p", "bgr24"},
                                          {"bgr24", "bgra", "bgra"},
                                          {"yv12", "gray", "yv12"},
                                          {"uyvy422", "nv12", "uyvy422"},
                                          {"bgr24", "gray16le", "rgb48le"},
                                          {"rgba", "yuv420p10le", "rgba64le"}};
    for (size_t row = 0; row < sizeof rows / sizeof *rows; row++)
        for (int first = 0; first < 2; first++) {
            const WeftImage output = describe(
                (WeftImage){.format = weft_format_find(rows[row][first])},
                (WeftImage){.format = weft_format_find(rows[row][!first])}, (WeftStitchParams){0});
            assert_string_equal(weft_format_info(output.format)->name, rows[row][2]);
        }
}

static void test_untagged_inputs_give_an_untagged_output(void **state) {
    (void)state;
    const WeftImage plain = {.format = WEFT_FORMAT_NV12}, rgb = {.format = WEFT_FORMAT_RGB24};
    const WeftImage tagged = {.format = WEFT_FORMAT_NV12, .color.matrix = WEFT_MATRIX_BT709};
    WeftStitchParams params = {.format = WEFT_FORMAT_YUV420P};
    assert_int_equal(describe(plain, plain, params).color.matrix, WEFT_MATRIX_DEFAULT);
    assert_int_equal(describe(rgb, plain, params).color.matrix, WEFT_MATRIX_DEFAULT);
    assert_int_equal(describe(tagged, plain, params).color.matrix, WEFT_MATRIX_BT709);
    /* In these the stitcher itself converts to the matrix. */
    assert_int_equal(describe(plain, tagged, params).color.matrix, WEFT_MATRIX_BT601);
    assert_int_equal(describe(rgb, rgb, params).color.matrix, WEFT_MATRIX_BT601);
    params.color.matrix = WEFT_MATRIX_BT709;
    assert_int_equal(describe(plain, plain, params).color.matrix, WEFT_MATRIX_BT709);
}

static void test_cameras_that_share_a_mosaic_keep_their_own_settings(void **state) {
    (void)state;
    WeftImage inputs[2] = {noise(0, 0, WEFT_FORMAT_BAYER_RGGB8),
                           noise(0, 1, WEFT_FORMAT_BAYER_RGGB8)};
    memcpy(pixels[0][1], pixels[0][0], sizeof pixels[0][0]);
    WeftSensor sensors[2];
    WeftDemosaicParams settings[4];
    for (int index = 0; index < 4; index++) {
        weft_sensor_defaults(&sensors[index % 2], sizeof *sensors);
        weft_demosaic_defaults(&settings[index], sizeof *settings);
    }
    sensors[1].black[0] = 100;
    settings[1].method = WEFT_DEMOSAIC_BILINEAR;
    settings[2].sensor = &sensors[0];
    settings[3].sensor = &sensors[1];
    for (int index = 0; index < 3; index++) {
        const WeftDemosaicParams *const list[] = {&settings[index], &settings[index + 1]};
        const WeftStitchParams params = {.demosaic = list};
        stitch_once(inputs, params, 0);
        stitch_once((const WeftImage[]){inputs[0], inputs[0]}, params, 1);
        assert_memory_equal(panoramas[0], panoramas[1], sizeof *panoramas);
    }
}

/* Stitches the frame, and copies its cost map into the same buffer. */
static void measure(WeftStitcher *stitcher, int frame, int buffer) {
    const WeftSeamMap *map;
    run(stitcher,
        (const WeftImage[]){noise(frame, 0, WEFT_FORMAT_RGB24), noise(frame, 1, WEFT_FORMAT_RGB24)},
        buffer);
    assert_ok(weft_stitcher_seams(stitcher, true, &map, &error));
    memcpy(memset(panoramas[buffer], 0, sizeof *panoramas), map->cost.planes[0].data,
           weft_image_packed_bytes(&map->cost));
}

static void test_centre_seams_have_the_last_frames_costs_with_any_blend(void **state) {
    (void)state;
    const WeftImage inputs[] = {noise(0, 0, WEFT_FORMAT_RGB24), noise(0, 1, WEFT_FORMAT_RGB24)};
    WeftStitchParams params = {.seam = WEFT_SEAM_CENTRE, .exposure = WEFT_EXPOSURE_NONE};
    WeftStitcher *stitcher = new_stitcher(inputs, params);
    measure(stitcher, 1, 0);
    weft_stitcher_destroy(stitcher);
    for (; params.blend <= WEFT_BLEND_NONE; params.blend++) {
        stitcher = new_stitcher(inputs, params);
        measure(stitcher, 0, 1);
        assert_memory_not_equal(panoramas[0], panoramas[1], sizeof *panoramas);
        measure(stitcher, 1, 1);
        assert_memory_equal(panoramas[0], panoramas[1], sizeof *panoramas);
        weft_stitcher_destroy(stitcher);
    }
}

/* The first camera has a hole that appears, stays, moves and closes. In frame 4 nothing is seen. */
static void film_holes(WeftFormat format, WeftImage frames[FRAMES][2]) {
    static const int columns[FRAMES][2] = {{0, 0}, {0, 9}, {0, 9}, {30, 71}, {0, SIDE}, {0, 0}};
    const int step = weft_format_info(format)->components[3].step;
    for (int frame = 0; frame < FRAMES; frame++)
        for (int camera = 0; camera < 2; camera++) {
            frames[frame][camera] = noise(frame, camera, format);
            for (int at = 0; at < SIDE * SIDE && (!camera || frame == 4); at++)
                if (at % SIDE >= columns[frame][0] && at % SIDE < columns[frame][1])
                    pixels[frame][camera][(at + 1) * step - 1] = 127;
        }
}

static void stitch_in_flight(WeftImage frames[FRAMES][2], WeftStitchParams params) {
    WeftStitcher *stitcher = new_stitcher(frames[4], params);
    for (int frame = 0; frame < FRAMES + WEFT_MAX_IN_FLIGHT; frame++) {
        if (frame >= WEFT_MAX_IN_FLIGHT)
            assert_ok(weft_stitcher_wait(stitcher, &error));
        if (frame >= FRAMES)
            continue;
        const WeftImage output = output_in(stitcher, frame);
        assert_ok(weft_stitcher_submit(stitcher, frames[frame], &output, &error));
    }
    weft_stitcher_destroy(stitcher);
}

static void test_each_frame_has_its_own_alpha(void **state) {
    (void)state;
    WeftImage frames[FRAMES][2];
    for (int is_deep = 0; is_deep < 2; is_deep++) {
        film_holes(is_deep ? WEFT_FORMAT_RGBA64 : WEFT_FORMAT_BGRA, frames);
        stitch_in_flight(frames, (WeftStitchParams){.still = true, .follows_alpha = true});
        for (int frame = 0; frame < FRAMES; frame++) {
            if (frame == 4)
                memset(panoramas[FRAMES], 0, sizeof *panoramas);
            else
                stitch_once(frames[frame], (WeftStitchParams){.still = true}, FRAMES);
            assert_memory_equal(panoramas[frame], panoramas[FRAMES], sizeof *panoramas);
        }
    }
}

static void test_frames_in_flight_outlast_a_change_of_alpha(void **state) {
    (void)state;
    WeftImage frames[FRAMES][2];
    const WeftStitchParams params = {.follows_alpha = true};
    film_holes(WEFT_FORMAT_RGBA, frames);
    stitch_in_flight(frames, params);
    WeftStitcher *stitcher = new_stitcher(frames[0], params);
    for (int frame = 0; frame < FRAMES; frame++) {
        run(stitcher, frames[frame], FRAMES);
        assert_memory_equal(panoramas[frame], panoramas[FRAMES], sizeof *panoramas);
    }
    weft_stitcher_destroy(stitcher);
}

static void test_exposure_carries_on_over_a_change_of_alpha(void **state) {
    (void)state;
    const WeftImage even[] = {noise(0, 0, WEFT_FORMAT_RGBA), noise(0, 1, WEFT_FORMAT_RGBA)};
    const WeftImage uneven[] = {even[0], noise(1, 1, WEFT_FORMAT_RGBA)};
    for (size_t at = 0; at < sizeof pixels[1][1]; at++)
        pixels[1][1][at] = at % 4 == 3 ? 255 : pixels[1][1][at] / 2;
    pixels[1][1][3] = 0;
    WeftStitcher *stitcher =
        new_stitcher(even, (WeftStitchParams){.blend = WEFT_BLEND_NONE, .follows_alpha = true});
    run(stitcher, even, 0);
    run(stitcher, uneven, 1);
    weft_stitcher_destroy(stitcher);
    /* The first camera's gain lags, where a new solution would have darkened it by a third. */
    const size_t middle = 4 * (size_t)(HEIGHT / 2 * WIDTH + WIDTH / 2) + 1;
    assert_in_range(panoramas[1][middle], panoramas[0][middle] - 3, panoramas[0][middle] + 3);
}

static void test_shading_goes_through_a_project_and_a_stitcher_unchanged(void **state) {
    (void)state;
    WeftRig *shaded, *parsed;
    WeftCamera camera, read;
    char *text;
    assert_ok(weft_rig_copy(rig, &shaded, &error));
    weft_rig_get_camera(shaded, 1, &camera, sizeof camera);
    for (int knot = 0; knot <= WEFT_SHADING_STEPS; knot++)
        camera.shading[2][knot] = knot / 97.0;
    assert_ok(weft_rig_set_camera(shaded, 1, &camera, &error));
    assert_ok(weft_rig_format(shaded, NULL, &text, &error));
    assert_ok(weft_rig_parse(text, strlen(text), NULL, &parsed, &error));
    weft_rig_get_camera(parsed, 1, &read, sizeof read);
    assert_memory_equal(read.shading, camera.shading, sizeof read.shading);

    /* Black frames show nothing, so the stitcher has only what the rig gave it. */
    const WeftImage black = noise(0, 0, WEFT_FORMAT_RGB24), inputs[] = {black, black};
    memset(pixels[0][0], 0, sizeof pixels[0][0]);
    WeftStitcher *stitcher;
    assert_ok(weft_stitcher_create(device, parsed, inputs, 2, NULL, &stitcher, &error));
    assert_int_equal(weft_stitcher_get_shading(stitcher, 1, read.shading, NULL),
                     WEFT_ERROR_ARGUMENT);
    run(stitcher, inputs, 0);
    assert_int_equal(weft_stitcher_get_shading(stitcher, 2, read.shading, NULL),
                     WEFT_ERROR_ARGUMENT);
    assert_ok(weft_stitcher_get_shading(stitcher, 1, read.shading, &error));
    for (int knot = 0; knot <= WEFT_SHADING_STEPS; knot++)
        assert_float_equal(read.shading[2][knot], camera.shading[2][knot], 1e-4);
    weft_stitcher_destroy(stitcher);
    weft_free(text);
    weft_rig_destroy(parsed);
    weft_rig_destroy(shaded);
}

/* ---- Absent cameras ---- */

/* Six cameras in a ring each see 135 degrees, so a camera's neighbours meet over its part. A pixel
 * of theirs is one of the panorama's. */
enum {
    RING = 6,
    RING_WIDTH = 96,
    RING_HEIGHT = 24,
    TURN = 256,
    RING_BYTES = TURN * RING_HEIGHT * 4
};

typedef struct Ring {
    WeftStitcher *stitcher;
    WeftImage frames[RING];
    uint8_t pixels[RING][RING_HEIGHT][RING_WIDTH];
} Ring;

static void film_ring(Ring *ring, int camera, double gain, double shift) {
    for (int y = 0; y < RING_HEIGHT; y++)
        for (int x = 0; x < RING_WIDTH; x++) {
            const double angle =
                (x + shift + 0.5 - RING_WIDTH / 2.0 + camera * (double)TURN / RING) * 2 * M_PI /
                TURN;
            ring->pixels[camera][y][x] = (uint8_t)(gain * (120 + 20 * sin(23 * angle + y * 0.3) +
                                                           15 * sin(9 * angle - y * 0.7)));
        }
    ring->frames[camera] =
        (WeftImage){.format = WEFT_FORMAT_GRAY, .width = RING_WIDTH, .height = RING_HEIGHT};
    weft_image_wrap(&ring->frames[camera], ring->pixels[camera]);
}

static void open_ring(Ring *ring, WeftStitchParams params) {
    static const char project[] = "p f2 w256 h24 v360\n"
                                  "i w96 h24 f4 v135 y0\ni w96 h24 f4 v135 y60\n"
                                  "i w96 h24 f4 v135 y120\ni w96 h24 f4 v135 y180\n"
                                  "i w96 h24 f4 v135 y240\ni w96 h24 f4 v135 y300\n";
    WeftRig *six;
    assert_ok(weft_rig_parse(project, sizeof project - 1, NULL, &six, &error));
    assert_ok(weft_rig_add_pin(six, &(WeftPin){{0, 1}, {0.6, 0, 0.8}}, &error));
    for (int camera = 0; camera < RING; camera++)
        film_ring(ring, camera, camera == 1 ? 1.15 : 1, 0);
    params.size = sizeof params;
    params.format = WEFT_FORMAT_RGBA;
    assert_ok(
        weft_stitcher_create(device, six, ring->frames, RING, &params, &ring->stitcher, &error));
    weft_rig_destroy(six);
}

/* `lost` has a bit for each camera. The result lasts until the next call. */
static const WeftImage *without(const Ring *ring, unsigned lost) {
    static WeftImage frames[RING];
    for (int camera = 0; camera < RING; camera++)
        frames[camera] = lost >> camera & 1 ? (WeftImage){0} : ring->frames[camera];
    return frames;
}

/* The largest difference between two panoramas of the ring, away from its upper and lower edge. */
static int ring_difference(int one, int other) {
    int most = 0;
    for (int at = 2 * 4 * TURN; at < RING_BYTES - 2 * 4 * TURN; at++) {
        const int difference = abs(panoramas[one][at] - panoramas[other][at]);
        most = difference > most ? difference : most;
    }
    return most;
}

static const uint8_t *ring_pixel(int buffer, int yaw) {
    return &panoramas[buffer][4 * (RING_HEIGHT / 2 * TURN + (yaw + 180) * TURN / 360)];
}

static void test_neighbours_take_over_from_an_absent_camera(void **state) {
    (void)state;
    static const WeftStitchParams modes[] = {{.parallax = WEFT_PARALLAX_FLOW},
                                             {.seam = WEFT_SEAM_HOLD, .blend = WEFT_BLEND_FEATHER},
                                             {.seam = WEFT_SEAM_CENTRE, .blend = WEFT_BLEND_NONE},
                                             {.still = true}};
    for (size_t mode = 0; mode < sizeof modes / sizeof *modes; mode++) {
        Ring ring;
        open_ring(&ring, modes[mode]);
        run(ring.stitcher, without(&ring, 1), 1);
        run(ring.stitcher, ring.frames, 0);
        run(ring.stitcher, without(&ring, 2 | 16), 2);
        assert_in_range(ring_difference(0, 1), 0, 8);
        assert_in_range(ring_difference(0, 2), 0, 8);
        const WeftSeamMap *map;
        assert_ok(weft_stitcher_seams(ring.stitcher, true, &map, &error));
        const uint16_t *labels = map->labels.planes[0].data;
        for (int cell = 0; cell < map->labels.width * map->labels.height; cell++)
            assert_true(labels[cell] != 1 && labels[cell] != 4);

        run(ring.stitcher, without(&ring, 1 | 2), 3);
        assert_memory_equal(ring_pixel(3, 30), "\0\0\0", 4);
        assert_in_range(ring_pixel(3, 0)[1], ring_pixel(0, 0)[1] - 8, ring_pixel(0, 0)[1] + 8);
        run(ring.stitcher, without(&ring, ~0U), 3);
        for (int at = 0; at < RING_BYTES; at++)
            assert_int_equal(panoramas[3][at], 0);
        run(ring.stitcher, ring.frames, 3);
        assert_in_range(ring_difference(0, 3), 0, 4);
        weft_stitcher_destroy(ring.stitcher);
    }
}

static void test_an_absence_belongs_to_its_frame(void **state) {
    (void)state;
    static const unsigned lost[] = {0, 1, 4, 0, 1};
    enum { COUNT = sizeof lost / sizeof *lost };
    Ring ring;
    open_ring(&ring, (WeftStitchParams){.parallax = WEFT_PARALLAX_FLOW});
    film_ring(&ring, 2, 0.9, 1.5);
    for (int frame = 0; frame < COUNT + WEFT_MAX_IN_FLIGHT; frame++) {
        if (frame >= WEFT_MAX_IN_FLIGHT)
            assert_ok(weft_stitcher_wait(ring.stitcher, &error));
        if (frame >= COUNT)
            continue;
        const WeftImage output = output_in(ring.stitcher, frame);
        assert_ok(
            weft_stitcher_submit(ring.stitcher, without(&ring, lost[frame]), &output, &error));
    }
    assert_ok(weft_stitcher_reset(ring.stitcher, &error));
    for (int frame = 0; frame < COUNT; frame++) {
        run(ring.stitcher, without(&ring, lost[frame]), FRAMES);
        assert_memory_equal(panoramas[frame], panoramas[FRAMES], RING_BYTES);
    }

    WeftView view;
    weft_view_defaults(&view, sizeof view);
    view.width = TURN;
    view.height = RING_HEIGHT;
    const WeftImage output = output_in(ring.stitcher, 0);
    assert_ok(weft_stitcher_render(ring.stitcher, without(&ring, 1), &view, &output, &error));
    assert_memory_equal(panoramas[0], panoramas[FRAMES], RING_BYTES);
    assert_int_equal(weft_stitcher_render(ring.stitcher, without(&ring, 3), &view, &output, &error),
                     WEFT_ERROR_ARGUMENT);
    assert_non_null(strstr(error.message, "input 1 is absent"));
    weft_stitcher_destroy(ring.stitcher);
}

static void test_a_camera_that_is_back_with_another_exposure_does_not_flash(void **state) {
    (void)state;
    Ring ring;
    open_ring(&ring, (WeftStitchParams){.blend = WEFT_BLEND_NONE});
    run(ring.stitcher, ring.frames, 0);
    run(ring.stitcher, without(&ring, 8), 1);
    film_ring(&ring, 3, 0.8, 0);
    run(ring.stitcher, ring.frames, 1);
    assert_in_range(ring_difference(0, 1), 0, 4);
    weft_stitcher_destroy(ring.stitcher);
}

/* A picture of radiance is fused alone, and both lenses are given the same one. */
static void test_a_fused_camera_may_be_absent(void **state) {
    (void)state;
    WeftImage light = noise(0, 0, WEFT_FORMAT_RGB48);
    light.color.transfer = WEFT_TRANSFER_RADIANCE;
    const WeftImage both[] = {light, light}, none = {0};
    WeftStitcher *stitcher =
        new_stitcher(both, (WeftStitchParams){.format = WEFT_FORMAT_RGBA, .still = true});
    run(stitcher, (const WeftImage[]){none, none}, 0);
    run(stitcher, (const WeftImage[]){none, light}, 0);
    run(stitcher, both, 1);
    run(stitcher, (const WeftImage[]){none, light}, 2);
    weft_stitcher_destroy(stitcher);
    const int behind = 4 * WIDTH * HEIGHT / 2, ahead = behind + 4 * WIDTH / 2;
    assert_memory_equal(panoramas[0], panoramas[2], sizeof *panoramas);
    assert_int_equal(panoramas[0][ahead + 3], 0);
    assert_int_equal(panoramas[0][behind + 3], 255);
    assert_int_equal(panoramas[1][ahead + 3], 255);
}

int main(void) {
    static const char project[] = "p f2 w128 h64 v360\n"
                                  "i w72 h72 f3 v220 y0\n"
                                  "i w72 h72 f3 v220 y180\n"
                                  "k i0 t0 p\"50 2 70 2 70 20\"\n";
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_default_format_loses_and_swaps_nothing),
        cmocka_unit_test(test_untagged_inputs_give_an_untagged_output),
        cmocka_unit_test(test_cameras_that_share_a_mosaic_keep_their_own_settings),
        cmocka_unit_test(test_centre_seams_have_the_last_frames_costs_with_any_blend),
        cmocka_unit_test(test_each_frame_has_its_own_alpha),
        cmocka_unit_test(test_frames_in_flight_outlast_a_change_of_alpha),
        cmocka_unit_test(test_exposure_carries_on_over_a_change_of_alpha),
        cmocka_unit_test(test_shading_goes_through_a_project_and_a_stitcher_unchanged),
        cmocka_unit_test(test_neighbours_take_over_from_an_absent_camera),
        cmocka_unit_test(test_an_absence_belongs_to_its_frame),
        cmocka_unit_test(test_a_camera_that_is_back_with_another_exposure_does_not_flash),
        cmocka_unit_test(test_a_fused_camera_may_be_absent),
    };
    assert_ok(weft_rig_parse(project, sizeof project - 1, NULL, &rig, &error));
    assert_ok(weft_rig_add_pin(rig, &(WeftPin){{0, 1}, {-0.97, 0, 0.24}}, &error));
    int failed = 0;
    RUN_ON_EACH_DEVICE(tests, device, failed);
    weft_rig_destroy(rig);
    return failed != 0;
}
