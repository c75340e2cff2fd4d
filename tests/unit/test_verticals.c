/* Finding down in scenes that are drawn here, whose down is y. */
#include "unit.h"

#include "base/util.h"
#include "motion/grid.h"
#include "motion/verticals.h"

enum { WIDTH = 512, HEIGHT = WIDTH / 2 };

typedef double (*Scene)(const double ray[3]);

static const double UPRIGHT[3] = {0, 1, 0};

/* This is 0 or 1 in turn along a surface, with ramps between against aliasing. */
static double stripes(double position) {
    return CLAMP(0.5 + 4 * exact_sin(position), 0, 1);
}

/* A box with panels on its walls, a tiled floor, and a plain ceiling with lamps. */
static double room(const double ray[3]) {
    const double to_side = 3 / fabs(ray[0]), to_end = 4 / fabs(ray[2]);
    const double to_level = (ray[1] > 0 ? 1.4 : 1.8) / fabs(ray[1]);
    const double distance = MIN(MIN(to_side, to_end), to_level);
    const double x = ray[0] * distance, y = ray[1] * distance, z = ray[2] * distance;
    if (distance < to_level)
        return 70 + 50 * stripes(6 * (to_side < to_end ? z : x)) * stripes(4 * y);
    if (y > 0)
        return 30 + 25 * stripes(5 * x) * stripes(5 * z);
    return 150 + 105 * stripes(3 * x) * stripes(3 * z);
}

static double sea(const double ray[3]) {
    const double waves = 20 * exact_sin(25 * ray[0] / (ray[1] + 0.3)) * exact_sin(31 * ray[2]);
    return 200 + CLAMP(0.5 + 50 * ray[1], 0, 1) * (ray[1] > 0.1 ? waves - 120 : -120);
}

/* Blotches that run in no particular direction. */
static double blotches(const double ray[3]) {
    double sum = 128;
    for (int wave = 1; wave <= 12; wave++) {
        const double z = (wave - 0.5) / 12, across = sqrt(1 - z * z);
        const SinCos turn = exact_sincos(2.4 * wave);
        const double along[3] = {across * turn.cos, across * turn.sin, z};
        sum += 10 * exact_sin(30 * vector_dot(ray, along) + wave * wave);
    }
    return sum;
}

static double black(const double ray[3]) {
    return 0 * ray[0];
}

/* Six cameras in a ring see a fog, and each has its own exposure. */
static int ring_camera(const double ray[3]) {
    return (int)((exact_atan2(ray[0], ray[2]) / EXACT_PI + 1.1) * 3) % 6;
}

static double fog_in_a_ring(const double ray[3]) {
    return 100 + 30 * (ring_camera(ray) % 2);
}

/* Films a scene with a rig in this pose, and looks for down near the rig's own. `miss` is how many
 * degrees the answer is out. */
static Verticals find(Scene scene, double pitch, double roll, double reach, double *miss) {
    static uint8_t pixels[HEIGHT][WIDTH], cameras[HEIGHT][WIDTH];
    const Grid grid = {WIDTH, HEIGHT, 2 * EXACT_PI / WIDTH, true};
    const Matrix3 to_rig = matrix_from_pose(20, pitch, roll);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            double ray[3];
            grid_ray(&grid, x, y, ray);
            matrix_undo(&to_rig, ray, ray);
            pixels[y][x] = (uint8_t)scene(ray);
            cameras[y][x] = scene == fog_in_a_ring ? 1 + ring_camera(ray) : 1;
        }
    WeftImage picture = {.format = WEFT_FORMAT_GRAY, .width = WIDTH, .height = HEIGHT};
    WeftImage seen = picture;
    weft_image_wrap(&picture, pixels);
    weft_image_wrap(&seen, cameras);
    WeftError error;
    WeftView view = verticals_choose_view(&seen);
    assert_ok(weft_view_resize(&view, WIDTH, HEIGHT, &error));
    Verticals found;
    assert_ok(verticals_find(&view, &picture, &seen, UPRIGHT, reach, &found, &error));
    double down[3];
    matrix_apply(&to_rig, UPRIGHT, down);
    *miss = DEGREES(vector_angle(found.down, down));
    return found;
}

static void a_room_is_levelled_any_way_up(void **state) {
    (void)state;
    const double poses[][2] = {{0, 0}, {35, -10}, {8, 92}, {-80, 30}, {12, 170}};
    for (int index = 0; index < COUNT_OF(poses); index++) {
        double miss;
        const Verticals found = find(room, poses[index][0], poses[index][1], 180, &miss);
        if (!found.is_clear || miss > 0.3 || found.error > 1)
            fail_msg("pose %d: clear %d, %g degrees out, error %g", index, found.is_clear, miss,
                     found.error);
    }
}

static void down_is_sought_only_within_reach(void **state) {
    (void)state;
    double miss;
    assert_true(find(room, 6, -6, 15, &miss).is_clear);
    assert_true(miss < 0.3);
    assert_false(find(room, 20, 0, 15, &miss).is_clear);
}

static void the_sea_is_levelled_by_its_horizon(void **state) {
    (void)state;
    double miss;
    assert_true(find(sea, -15, 20, 180, &miss).is_clear);
    assert_true(miss < 0.3);
}

static void a_scene_without_verticals_is_not_clear(void **state) {
    (void)state;
    const Scene scenes[] = {blotches, black, fog_in_a_ring};
    for (int index = 0; index < COUNT_OF(scenes); index++) {
        double miss;
        assert_false(find(scenes[index], 0, 0, 180, &miss).is_clear);
        assert_false(find(scenes[index], 0, 0, 15, &miss).is_clear);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_room_is_levelled_any_way_up),
        cmocka_unit_test(down_is_sought_only_within_reach),
        cmocka_unit_test(the_sea_is_levelled_by_its_horizon),
        cmocka_unit_test(a_scene_without_verticals_is_not_clear),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
