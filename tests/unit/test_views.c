/* A stitcher's moving view, further views of one frame, and its reset, on every device. */
#include "unit.h"

#include "../hashes/scene.h"

#include <string.h>

enum { CAMERAS = 2, SIDE = 192, FRAMES = 6, WIDTH = 384, HEIGHT = 192 };

static WeftError error;
static WeftRig *rig;
static WeftImage frames[FRAMES][CAMERAS];
static WeftDevice *device;
static WeftParallax parallax;

static WeftImage new_image(WeftFormat format, int width, int height) {
    WeftImage image = {.format = format, .width = width, .height = height};
    assert_ok(weft_image_alloc(&image, &error));
    return image;
}

/* Subjects cross the seam and one camera brightens, so each frame depends on those before it. */
static void film(void) {
    assert_ok(weft_rig_create(&rig, &error));
    for (int index = 0; index < CAMERAS; index++) {
        WeftCamera camera;
        weft_camera_defaults(&camera, sizeof camera);
        camera.width = camera.height = SIDE;
        camera.lens = WEFT_LENS_STEREOGRAPHIC;
        camera.hfov = 206.5;
        camera.yaw = 180 * index;
        assert_ok(weft_rig_add_camera(rig, &camera, NULL, &error));
        for (int frame = 0; frame < FRAMES; frame++) {
            const SceneCamera filming = {true, 38, 2 * index, .gain = 200 + index * 9 * frame};
            frames[frame][index] = new_image(WEFT_FORMAT_NV12, SIDE, SIDE);
            scene_film(&filming, frame, &frames[frame][index]);
        }
    }
}

static WeftView turned_view(int step) {
    WeftView view;
    weft_view_defaults(&view, sizeof view);
    view.width = WIDTH;
    view.height = HEIGHT;
    view.yaw = 37 * step;
    view.pitch = 21 * step;
    view.roll = -13 * step;
    return view;
}

static WeftStitcher *new_stitcher(WeftView view) {
    WeftStitchParams params;
    weft_stitch_defaults(&params, sizeof params);
    params.view = &view;
    params.parallax = parallax;
    WeftStitcher *stitcher;
    assert_ok(weft_stitcher_create(device, rig, frames[0], CAMERAS, &params, &stitcher, &error));
    return stitcher;
}

/* The panorama of frame `last`, from a stitcher that has had this view since frame `first`. */
static WeftImage stitch_fixed(WeftView view, int first, int last) {
    WeftStitcher *stitcher = new_stitcher(view);
    const WeftImage panorama = new_image(WEFT_FORMAT_NV12, WIDTH, HEIGHT);
    for (int frame = first; frame <= last; frame++)
        assert_ok(weft_stitcher_run(stitcher, frames[frame], &panorama, &error));
    weft_stitcher_destroy(stitcher);
    return panorama;
}

/* Frees `expected`. */
static bool is_same(const WeftImage *made, WeftImage expected) {
    const bool same =
        !memcmp(made->planes[0].data, expected.planes[0].data, weft_image_packed_bytes(made));
    weft_image_free(&expected);
    return same;
}

static void test_a_moving_view_loses_no_seam_or_exposure(void **state) {
    (void)state;
    WeftStitcher *stitcher = new_stitcher(turned_view(0));
    WeftImage made[FRAMES];
    for (int frame = 0; frame < FRAMES; frame++) {
        if (frame >= WEFT_MAX_IN_FLIGHT)
            assert_ok(weft_stitcher_wait(stitcher, &error));
        const WeftView view = turned_view(frame);
        made[frame] = new_image(WEFT_FORMAT_NV12, WIDTH, HEIGHT);
        assert_ok(weft_stitcher_set_view(stitcher, &view, &error));
        assert_ok(weft_stitcher_submit(stitcher, frames[frame], &made[frame], &error));
    }
    for (int left = 0; left < WEFT_MAX_IN_FLIGHT; left++)
        assert_ok(weft_stitcher_wait(stitcher, &error));
    weft_stitcher_destroy(stitcher);
    const int last = FRAMES - 1;
    assert_false(is_same(&made[last], stitch_fixed(turned_view(last), last, last)));
    for (int frame = 0; frame < FRAMES; frame++) {
        assert_true(is_same(&made[frame], stitch_fixed(turned_view(frame), 0, frame)));
        weft_image_free(&made[frame]);
    }
}

static void test_further_views_show_the_same_frame_and_change_no_later_one(void **state) {
    (void)state;
    WeftStitcher *stitcher = new_stitcher(turned_view(0));
    WeftImage made = new_image(WEFT_FORMAT_NV12, WIDTH, HEIGHT);
    for (int frame = 0; frame < 3; frame++) {
        assert_ok(weft_stitcher_run(stitcher, frames[frame], &made, &error));
        assert_true(is_same(&made, stitch_fixed(turned_view(0), 0, frame)));
        const WeftView view = turned_view(frame + 1);
        assert_ok(weft_stitcher_render(stitcher, frames[frame], &view, &made, &error));
        assert_true(is_same(&made, stitch_fixed(view, 0, frame)));
    }
    weft_stitcher_destroy(stitcher);
    weft_image_free(&made);
}

static void assert_is_part(const WeftImage *part, const WeftImage *whole, WeftRect window) {
    for (int plane = 0; plane < 2; plane++)
        for (int row = 0; row < weft_image_rows(part, plane); row++)
            assert_memory_equal(image_row(part, plane, row),
                                image_row(whole, plane, (window.top >> plane) + row) + window.left,
                                weft_image_row_bytes(part, plane));
}

static void test_rectangles_add_up_to_the_whole(void **state) {
    (void)state;
    const WeftRect windows[] = {
        {0, 0, WIDTH, 64}, {0, 64, 160, HEIGHT}, {160, 64, WIDTH, HEIGHT}, {96, 32, 106, 38}};
    WeftView view = turned_view(1);
    WeftStitcher *stitcher = new_stitcher(view);
    WeftImage whole = new_image(WEFT_FORMAT_NV12, WIDTH, HEIGHT);
    assert_ok(weft_stitcher_run(stitcher, frames[2], &whole, &error));
    for (size_t index = 0; index < sizeof windows / sizeof *windows; index++) {
        const WeftRect window = view.window = windows[index];
        WeftImage part =
            new_image(WEFT_FORMAT_NV12, window.right - window.left, window.bottom - window.top);
        assert_ok(weft_stitcher_render(stitcher, frames[2], &view, &part, &error));
        assert_is_part(&part, &whole, window);
        weft_image_free(&part);
    }
    weft_stitcher_destroy(stitcher);
    weft_image_free(&whole);
}

static void test_a_reset_stitcher_is_as_a_new_one(void **state) {
    (void)state;
    const WeftView view = turned_view(2);
    WeftStitcher *stitcher = new_stitcher(turned_view(0));
    WeftImage made = new_image(WEFT_FORMAT_NV12, WIDTH, HEIGHT);
    assert_ok(weft_stitcher_set_view(stitcher, &view, &error));
    for (int frame = 0; frame < FRAMES; frame++)
        assert_ok(weft_stitcher_run(stitcher, frames[frame], &made, &error));
    assert_ok(weft_stitcher_reset(stitcher, &error));
    for (int frame = 1; frame < 4; frame++) {
        assert_ok(weft_stitcher_run(stitcher, frames[frame], &made, &error));
        assert_true(is_same(&made, stitch_fixed(view, 1, frame)));
    }
    weft_stitcher_destroy(stitcher);
    weft_image_free(&made);
}

static void test_flow_keeps_these_promises_and_can_be_switched(void **state) {
    const WeftView view = turned_view(0);
    WeftImage made = new_image(WEFT_FORMAT_NV12, WIDTH, HEIGHT);
    WeftStitcher *stitcher = new_stitcher(view);
    assert_int_equal(weft_stitcher_set_parallax(stitcher, (WeftParallax)3, &error),
                     WEFT_ERROR_ARGUMENT);
    for (int turn = 0; turn < 2; turn++) {
        parallax = turn ? WEFT_PARALLAX_NONE : WEFT_PARALLAX_FLOW;
        assert_ok(weft_stitcher_set_parallax(stitcher, parallax, &error));
        assert_ok(weft_stitcher_run(stitcher, frames[0], &made, &error));
        assert_ok(weft_stitcher_reset(stitcher, &error));
        assert_ok(weft_stitcher_run(stitcher, frames[3], &made, &error));
        assert_true(is_same(&made, stitch_fixed(view, 3, 3)));
    }
    parallax = WEFT_PARALLAX_FLOW;
    assert_false(is_same(&made, stitch_fixed(view, 3, 3)));
    weft_stitcher_destroy(stitcher);
    weft_image_free(&made);
    test_rectangles_add_up_to_the_whole(state);
    test_further_views_show_the_same_frame_and_change_no_later_one(state);
    parallax = WEFT_PARALLAX_DEFAULT;
}

static void assert_refused(WeftStatus status, const char *cause) {
    assert_int_not_equal(status, WEFT_OK);
    if (!strstr(error.message, cause))
        fail_msg("'%s' does not say '%s'", error.message, cause);
}

static void test_misuse_is_refused_and_changes_nothing(void **state) {
    (void)state;
    const WeftView good = turned_view(0);
    WeftView smaller = good, invalid = good, odd_cube = good;
    smaller.window = (WeftRect){0, 0, 100, 50};
    invalid.hfov = -1;
    odd_cube.projection = WEFT_PROJECTION_CUBEMAP;
    odd_cube.width = 99;
    odd_cube.height = 66;
    WeftStitcher *stitcher = new_stitcher(good);
    WeftImage made = new_image(WEFT_FORMAT_NV12, WIDTH, HEIGHT);
    assert_refused(weft_stitcher_set_view(NULL, &good, &error), "NULL");
    assert_refused(weft_stitcher_set_view(stitcher, NULL, &error), "NULL");
    assert_refused(weft_stitcher_set_view(stitcher, &smaller, &error), "100x50");
    assert_refused(weft_stitcher_set_view(stitcher, &invalid, &error), "field of view");
    assert_refused(weft_stitcher_render(stitcher, frames[0], &good, &made, &error), "finished");
    assert_refused(weft_stitcher_reset(NULL, &error), "NULL");
    assert_ok(weft_stitcher_submit(stitcher, frames[0], &made, &error));
    assert_refused(weft_stitcher_render(stitcher, frames[0], &good, &made, &error), "in flight");
    assert_refused(weft_stitcher_reset(stitcher, &error), "in flight");
    assert_ok(weft_stitcher_wait(stitcher, &error));
    assert_refused(weft_stitcher_render(stitcher, frames[0], &smaller, &made, &error), "100x50");
    assert_refused(weft_stitcher_render(stitcher, frames[0], &odd_cube, &made, &error), "chroma");
    assert_refused(weft_stitcher_render(stitcher, NULL, &good, &made, &error), "NULL");
    assert_refused(weft_stitcher_render(stitcher, frames[0], &good, NULL, &error), "NULL");
    assert_true(is_same(&made, stitch_fixed(good, 0, 0)));
    weft_stitcher_destroy(stitcher);
    weft_image_free(&made);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_moving_view_loses_no_seam_or_exposure),
        cmocka_unit_test(test_further_views_show_the_same_frame_and_change_no_later_one),
        cmocka_unit_test(test_rectangles_add_up_to_the_whole),
        cmocka_unit_test(test_a_reset_stitcher_is_as_a_new_one),
        cmocka_unit_test(test_flow_keeps_these_promises_and_can_be_switched),
        cmocka_unit_test(test_misuse_is_refused_and_changes_nothing),
    };
    film();
    int failed = 0;
    RUN_ON_EACH_DEVICE(tests, device, failed);
    for (int frame = 0; frame < FRAMES; frame++)
        for (int camera = 0; camera < CAMERAS; camera++)
            weft_image_free(&frames[frame][camera]);
    weft_rig_destroy(rig);
    return failed != 0;
}
