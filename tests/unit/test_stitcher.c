/* What a stitcher makes of its inputs' formats, settings and alpha, on every device. */
#include "unit.h"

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
    };
    assert_ok(weft_rig_parse(project, sizeof project - 1, NULL, &rig, &error));
    assert_ok(weft_rig_add_pin(rig, &(WeftPin){{0, 1}, {-0.97, 0, 0.24}}, &error));
    int failed = 0;
    RUN_ON_EACH_DEVICE(tests, device, failed);
    weft_rig_destroy(rig);
    return failed != 0;
}
