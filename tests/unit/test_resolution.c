/* The size of a large panorama whose rig weft has found. Its photos would be too slow to film. */
#include "unit.h"

#include "job/job.h"
#include "job/resolution.h"

#include <stdio.h>

/* The cameras have 11196 pixels a radian, which is 70348 round the sphere. */
enum { CAMERAS = 3, WIDTH = 6000, HEIGHT = 4000, CALIBRATED = 28288, FULL = 70348 };

static WeftError error;
static char said[sizeof error.message];

static void keep(void *user, WeftLogLevel level, const char *message) {
    (void)user, (void)level;
    snprintf(said, sizeof said, "%s", message);
}

static int width_for(const char *output, const char *project) {
    WeftImage pictures[CAMERAS];
    WeftJob job = {.log = {.write = keep, .lock = PTHREAD_MUTEX_INITIALIZER},
                   .inputs = {.count = CAMERAS, .pictures = pictures, .still = true}};
    WeftJobParams params;
    weft_job_defaults(&params, sizeof params);
    params.outputs[0] = output;
    params.project = project;
    assert_ok(settings_read(&job.settings, &params, &error));
    assert_ok(weft_rig_create(&job.rig, &error));
    for (int index = 0; index < CAMERAS; index++) {
        WeftCamera camera;
        weft_camera_defaults(&camera, sizeof camera);
        pictures[index] = (WeftImage){.format = WEFT_FORMAT_RGB24};
        camera.width = WIDTH;
        camera.height = HEIGHT;
        camera.hfov = 30;
        assert_ok(weft_rig_add_camera(job.rig, &camera, NULL, &error));
    }
    weft_view_defaults(&job.view, sizeof job.view);
    job.view.width = CALIBRATED;
    job.view.height = CALIBRATED / 2;
    job.view.window = (WeftRect){0, 6000, CALIBRATED, 8000};
    double share;
    *said = 0;
    assert_ok(resolution_restore(&job, &share, &error));
    assert_ok(resolution_fit(&job, share, &error));
    weft_rig_destroy(job.rig);
    settings_release(&job.settings);
    return job.view.window.right;
}

static void a_tiff_gets_all_of_it(void **state) {
    (void)state;
    assert_in_range(width_for("pano.tif", NULL), FULL - 2, FULL);
    assert_string_equal(said, "");
}

static void a_jpeg_gets_what_it_can_hold(void **state) {
    (void)state;
    assert_in_range(width_for("pano.jpg", NULL), 65000, 65500);
    assert_non_null(strstr(said, "93% of the pictures' resolution; all of it is a width of 7034"));
}

static void what_is_held_whole_stays_and_says_so(void **state) {
    (void)state;
    assert_int_equal(width_for("pano.raw", NULL), CALIBRATED);
    assert_non_null(strstr(said, "40% of the pictures' resolution"));
}

static void a_project_keeps_its_own(void **state) {
    (void)state;
    assert_int_equal(width_for("pano.tif", "rig.pto"), CALIBRATED);
    assert_string_equal(said, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_tiff_gets_all_of_it),
                                       cmocka_unit_test(a_jpeg_gets_what_it_can_hold),
                                       cmocka_unit_test(what_is_held_whole_stays_and_says_so),
                                       cmocka_unit_test(a_project_keeps_its_own)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
