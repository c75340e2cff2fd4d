/* The curve through a path's keys, and its file. */
#include "unit.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>
#include <weft/path.h>

#define VIEW_AT(keys, time) view_at(keys, (int)(sizeof(keys) / sizeof *(keys)), time)

static WeftView view_at(const WeftKeyFrame *keys, int count, double time) {
    WeftView view;
    weft_view_defaults(&view, sizeof view);
    view.projection = WEFT_PROJECTION_RECTILINEAR;
    view.roll = 7;
    assert_true(weft_path_view(keys, count, time, &view));
    return view;
}

static void passes_smoothly_through_its_keys(void **state) {
    (void)state;
    const WeftKeyFrame keys[] = {{1, 0, 0, NAN, 90},      {1.5, 80, 0, NAN, 60},
                                 {6, 90, 0, NAN, 20},     {7, 90, 0, NAN, 20},
                                 {7.2, -30, 0, NAN, 179}, {9, -100, 0, NAN, 179}};
    const double tick = 1e-7;
    for (int key = 0; key < 6; key++) {
        const WeftView at = VIEW_AT(keys, keys[key].time);
        const WeftView before = VIEW_AT(keys, keys[key].time - tick);
        const WeftView after = VIEW_AT(keys, keys[key].time + tick);
        assert_true(at.yaw == keys[key].yaw && at.hfov == keys[key].hfov);
        assert_true(fabs(before.yaw + after.yaw - 2 * at.yaw) < 0.01 * tick);
        assert_true(fabs(before.hfov + after.hfov - 2 * at.hfov) < 0.01 * tick);
        for (int step = 1; key && step < 50; step++) {
            const WeftKeyFrame *from = &keys[key - 1], *to = &keys[key];
            const WeftView view = VIEW_AT(keys, from->time + (to->time - from->time) * step / 50);
            assert_true((view.yaw - from->yaw) * (to->yaw - view.yaw) >= 0);
            assert_true((view.hfov - from->hfov) * (to->hfov - view.hfov) >= 0);
            assert_true(view.pitch == 0 && view.roll == 7);
        }
    }
    assert_true(VIEW_AT(keys, 1.5 + tick).yaw > 80 + tick);
    assert_true(VIEW_AT(keys, -5).yaw == 0 && VIEW_AT(keys, 50).yaw == -100);
}

static void turns_and_zooms_as_expected(void **state) {
    (void)state;
    const double turns[][3] = {{170, -170, 180}, {10, 350, 0},  {0, 180, 90},
                               {0, 360, 180},    {0, 720, 360}, {152.3, 512.3, 332.3}};
    for (int turn = 0; turn < 6; turn++) {
        const WeftKeyFrame keys[] = {{0, turns[turn][0], NAN, NAN, 120},
                                     {0.5, NAN, 5, NAN, NAN},
                                     {2, turns[turn][1], NAN, NAN, 60}};
        const WeftView view = VIEW_AT(keys, 1);
        assert_true(fabs(view.yaw - turns[turn][2]) < 1e-9 && view.pitch == 5);
        /* The tangents of 60, 45 and 30 degrees fall by equal factors. */
        assert_true(fabs(view.hfov - 90) < 1e-9);
    }
}

static void loads_what_it_saved(void **state) {
    (void)state;
    char name[] = "/tmp/weft-path-XXXXXX";
    close(mkstemp(name));
    const WeftKeyFrame keys[] = {{0.1, 1.0 / 3, NAN, -2, 90}, {1001 / 30.0, NAN, 4, NAN, NAN}};
    assert_int_equal(weft_path_save(name, keys, 2, NULL), WEFT_OK);
    const WeftKeyFrame unsorted[] = {keys[1], keys[0]};
    assert_int_equal(weft_path_save(name, unsorted, 2, NULL), WEFT_ERROR_ARGUMENT);
    assert_int_equal(weft_path_save(name, keys, 0, NULL), WEFT_ERROR_ARGUMENT);
    assert_int_equal(weft_path_save(NULL, keys, 2, NULL), WEFT_ERROR_ARGUMENT);
    WeftKeyFrame *loaded;
    int count;
    assert_int_equal(weft_path_load(NULL, &loaded, &count, NULL), WEFT_ERROR_ARGUMENT);
    assert_int_equal(weft_path_load(name, &loaded, &count, NULL), WEFT_OK);
    unlink(name);
    assert_int_equal(count, 2);
    assert_memory_equal(loaded, keys, sizeof keys);
    assert_false(weft_path_view(loaded, count, 0, NULL));
    weft_free(loaded);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(passes_smoothly_through_its_keys),
        cmocka_unit_test(turns_and_zooms_as_expected),
        cmocka_unit_test(loads_what_it_saved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
