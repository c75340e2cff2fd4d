/* Stacks and radiance through the library's calls, on every device. */
#include "unit.h"

#include "light/radiance.h"

#include <math.h>

enum { WIDTH = 96, HEIGHT = 64, SHOTS = 3, CAMERAS = 2 * SHOTS, BYTES = WIDTH * HEIGHT * 8 };

static const double EXPOSURE_VALUES[CAMERAS] = {8, 10, 12, 12, 10, 8};

static WeftError error;
static WeftDevice *device;
static uint16_t pixels[2 * CAMERAS + 4][BYTES / 2];

static WeftImage picture(int buffer, WeftFormat format, int transfer) {
    WeftImage image = {
        .format = format, .width = WIDTH, .height = HEIGHT, .color.transfer = transfer};
    weft_image_wrap(&image, memset(pixels[buffer], 0, BYTES));
    return image;
}

/* Waves of light, from 0.02 to 3 times `scale`. */
static WeftImage radiance(int buffer, double scale, double phase) {
    const WeftImage image = picture(buffer, WEFT_FORMAT_RGB48, WEFT_TRANSFER_RADIANCE);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < 3 * WIDTH; x++) {
            const double light = scale * exp2(3.6 * sin(x / 29.0 + phase) * cos(y / 7.0) - 2);
            pixels[buffer][3 * WIDTH * y + x] = (uint16_t)(code_of_light((float)light) + 0.5f);
        }
    return image;
}

static WeftImage shot(int buffer, int camera, double phase, WeftFormat format) {
    const WeftImage light = radiance(2 * CAMERAS, exp2(10 - EXPOSURE_VALUES[camera]), phase);
    for (int at = 0; at < 3 * WIDTH * HEIGHT; at++)
        pixels[2 * CAMERAS][at] = MIN(pixels[2 * CAMERAS][at], RADIANCE_ONE);
    const WeftImage image = picture(buffer, format, 0);
    assert_ok(weft_convert(device, &light, &image, &error));
    return image;
}

/* Each `together` cameras share a pose. */
static WeftStitcher *new_stitcher(const WeftImage *inputs, int count, int together,
                                  WeftStitchParams params, WeftView *view) {
    WeftRig *rig;
    WeftStitcher *stitcher;
    assert_ok(weft_rig_create(&rig, &error));
    for (int index = 0; index < count; index++) {
        WeftCamera camera;
        weft_camera_defaults(&camera, sizeof camera);
        camera.width = WIDTH;
        camera.height = HEIGHT;
        camera.yaw = index < together ? 0 : 20;
        assert_ok(weft_rig_add_camera(rig, &camera, NULL, &error));
    }
    weft_view_defaults(view, sizeof *view);
    view->width = WIDTH;
    view->height = HEIGHT;
    view->hfov = 90;
    params.size = sizeof params;
    params.view = view;
    assert_ok(weft_stitcher_create(device, rig, inputs, count, &params, &stitcher, &error));
    weft_rig_destroy(rig);
    return stitcher;
}

static WeftStitcher *for_brackets(WeftFormat format, WeftView *view) {
    WeftImage descriptions[CAMERAS];
    for (int camera = 0; camera < CAMERAS; camera++)
        descriptions[camera] = (WeftImage){.format = format, .width = WIDTH, .height = HEIGHT};
    return new_stitcher(descriptions, CAMERAS, SHOTS,
                        (WeftStitchParams){.still = true, .exposure_values = EXPOSURE_VALUES},
                        view);
}

static void test_frames_in_flight_device_memory_and_rendering_agree(void **state) {
    (void)state;
    for (int turn = 0; turn < 2; turn++) {
        const WeftFormat format = turn ? WEFT_FORMAT_NV12 : WEFT_FORMAT_BGRA;
        WeftImage inputs[2][CAMERAS], on_device[CAMERAS], outputs[3];
        WeftView view;
        WeftStitcher *stitcher = for_brackets(format, &view);
        assert_int_equal(weft_stitcher_output(stitcher, 0)->format, format);
        for (int index = 0; index < 2 * CAMERAS; index++)
            inputs[index / CAMERAS][index % CAMERAS] =
                shot(index, index % CAMERAS, index >= CAMERAS, format);
        for (int index = 0; index < 3; index++)
            outputs[index] = picture(2 * CAMERAS + 1 + index, format, 0);
        for (int frame = 0; frame < 2; frame++)
            assert_ok(weft_stitcher_submit(stitcher, inputs[frame], &outputs[frame], &error));
        for (int frame = 0; frame < 2; frame++)
            assert_ok(weft_stitcher_wait(stitcher, &error));
        assert_ok(weft_stitcher_render(stitcher, inputs[1], &view, &outputs[2], &error));
        assert_memory_equal(outputs[2].planes[0].data, outputs[1].planes[0].data, BYTES);
        assert_memory_not_equal(outputs[0].planes[0].data, outputs[1].planes[0].data, BYTES);
        for (int camera = 0; camera < CAMERAS; camera++) {
            on_device[camera] = inputs[0][camera];
            on_device[camera].memory = weft_device_info(device)->memory;
            assert_ok(weft_device_alloc_image(device, &on_device[camera], &error));
            assert_ok(
                weft_device_copy_image(device, &inputs[0][camera], &on_device[camera], &error));
        }
        assert_ok(weft_stitcher_run(stitcher, on_device, &outputs[2], &error));
        assert_memory_equal(outputs[2].planes[0].data, outputs[0].planes[0].data, BYTES);
        for (int camera = 0; camera < CAMERAS; camera++)
            weft_device_free_image(device, &on_device[camera]);
        weft_stitcher_destroy(stitcher);
    }
}

static int count_labels(WeftStitcher *stitcher, int camera) {
    const WeftSeamMap *map;
    int count = 0;
    assert_ok(weft_stitcher_seams(stitcher, false, &map, &error));
    for (int y = 0; y < map->labels.height; y++)
        for (int x = 0; x < map->labels.width; x++)
            count += ((const uint16_t *)((const char *)map->labels.planes[0].data +
                                         y * map->labels.planes[0].stride))[x] == camera;
    return count;
}

static void test_any_shot_names_its_stack_in_a_pin(void **state) {
    (void)state;
    WeftImage inputs[CAMERAS];
    WeftView view;
    WeftStitcher *stitcher = for_brackets(WEFT_FORMAT_RGB24, &view);
    for (int camera = 0; camera < CAMERAS; camera++) {
        inputs[camera] = shot(camera, camera, 0, WEFT_FORMAT_RGB24);
        assert_int_equal(weft_stitcher_stack_of(stitcher, camera), camera < SHOTS ? 1 : 4);
    }
    assert_int_equal(weft_stitcher_stack_of(stitcher, CAMERAS), -1);
    assert_int_equal(weft_stitcher_stack_of(NULL, 0), -1);
    const WeftImage output = picture(CAMERAS, WEFT_FORMAT_RGB24, 0);
    assert_ok(weft_stitcher_run(stitcher, inputs, &output, &error));
    assert_int_equal(count_labels(stitcher, 0), 0);
    int owned[2];
    for (int side = 0; side < 2; side++) {
        const WeftPin pins[] = {{{0, 5}, {side ? 0.38 : 0, 0, 1}}, {{0, 2}, {0, 0, 1}}};
        assert_ok(weft_stitcher_set_pins(stitcher, pins, 2, &error));
        owned[side] = count_labels(stitcher, 1);
    }
    assert_true(owned[1] > owned[0]);
    weft_stitcher_destroy(stitcher);
}

static void test_a_lamp_does_not_change_the_level_of_a_video(void **state) {
    (void)state;
    enum { WATCHED = 3 * (WIDTH * (HEIGHT / 2 + 8) + WIDTH / 2) };
    WeftView view;
    WeftImage input = radiance(0, 100, 0);
    WeftStitcher *stitcher =
        new_stitcher(&input, 1, 1, (WeftStitchParams){.format = WEFT_FORMAT_RGB24}, &view);
    const WeftImage output = picture(1, WEFT_FORMAT_RGB24, 0);
    const uint8_t *watched = (const uint8_t *)pixels[1] + WATCHED;
    int first = 0;
    for (int frame = 0; frame < 8; frame++) {
        input = radiance(0, 100, 0);
        for (int at = 0; frame % 2 && at < 3 * WIDTH * HEIGHT / 3; at++)
            pixels[0][at] = 3 * RADIANCE_ONE;
        assert_ok(weft_stitcher_run(stitcher, &input, &output, &error));
        first = frame ? first : *watched;
        assert_in_range(*watched, MAX(first - 1, 20), MIN(first + 1, 235));
    }
    weft_stitcher_destroy(stitcher);
}

static void test_an_ordinary_picture_survives_as_radiance(void **state) {
    (void)state;
    const WeftImage source = picture(0, WEFT_FORMAT_BGRA, 0),
                    back = picture(1, WEFT_FORMAT_BGRA, 0);
    const WeftImage light = picture(2, WEFT_FORMAT_RGBA64, WEFT_TRANSFER_RADIANCE);
    for (int at = 0; at < 2 * WIDTH * HEIGHT; at++)
        pixels[0][at] = (uint16_t)(at * 40503U);
    assert_ok(weft_convert(device, &source, &light, &error));
    assert_ok(weft_convert(device, &light, &back, &error));
    assert_memory_equal(pixels[0], pixels[1], BYTES);
    /* Light under transparent pixels does not count. */
    memcpy(pixels[2], (const uint16_t[]){UINT16_MAX, UINT16_MAX, UINT16_MAX, 0}, 8);
    assert_ok(weft_convert(device, &light, &back, &error));
    assert_memory_equal(pixels[0] + 2, pixels[1] + 2, BYTES - 4);
}

static void test_the_quick_functions_are_accurate(void **state) {
    (void)state;
    for (int step = -400; step <= 180; step++) {
        const float stops = (float)step / 10.01f, light = exp2f(stops);
        assert_true(fabsf(quick_log2(light) - stops) < 2e-4f);
        assert_true(fabsf(quick_exp2(stops) / light - 1) < 1e-4f);
        assert_true(fabs(code_of_light(light) - RADIANCE_ONE * exp2(stops / 6.0)) < 0.1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_frames_in_flight_device_memory_and_rendering_agree),
        cmocka_unit_test(test_any_shot_names_its_stack_in_a_pin),
        cmocka_unit_test(test_a_lamp_does_not_change_the_level_of_a_video),
        cmocka_unit_test(test_an_ordinary_picture_survives_as_radiance),
        cmocka_unit_test(test_the_quick_functions_are_accurate),
    };
    int failed = 0;
    RUN_ON_EACH_DEVICE(tests, device, failed);
    return failed;
}
