/* Placing pictures from their links. Real photos tear a link only in sets of many hundreds. */
#include "unit.h"

#include "calib/assemble.h"
#include "calib/picture.h"

enum { PICTURES = 4, LINKS = PICTURES - 1, WIDTH = 640, HEIGHT = 480, FOCAL = 600, SIDE = 5 };

#define YAW_STEP 25.0

static WeftError error;
static const WeftCalibrateParams params;
static const Input input;
static Calibration calib = {.params = &params, .error = &error, .count = PICTURES, .moments = 1};
static Solution solution;
static Link links[LINKS];
static Match matches[LINKS][SIDE * SIDE];

/* Links two neighbours by exact matches in the right half of the first. */
static Link link_to_next(int index) {
    const Camera *first = &solution.cameras[index], *second = first + 1;
    for (int at = 0; at < SIDE * SIDE; at++) {
        const int column = at % SIDE, row = at / SIDE;
        Match *match = &matches[index][at];
        *match = (Match){.at = {{360 + 60 * column, 80 + 80 * row}}};
        assert_true(camera_transfer(first, second, match->at[0], match->at[1]));
    }
    return (Link){.pictures = {index, index + 1},
                  .matches = {matches[index], SIDE * SIDE},
                  .rotation = rotation_relative(&first->rotation, &second->rotation),
                  .strength = 1,
                  .used = true};
}

static void a_part_that_has_swung_away_is_joined_afresh(void **state) {
    (void)state;
    for (int index = 0; index < PICTURES; index++) {
        Picture *picture = &calib.pictures[index];
        *picture = (Picture){.input = &input, .zoom = 1};
        picture->width = WIDTH;
        picture->height = HEIGHT;
        picture->centre[0] = (WIDTH - 1) / 2.0;
        picture->centre[1] = (HEIGHT - 1) / 2.0;
        picture->diameter = length_2d(WIDTH, HEIGHT);
        solution.cameras[index] = (Camera){.rotation = matrix_from_pose(YAW_STEP * index, 0, 0),
                                           .lens = picture_lens(picture, false, FOCAL)};
    }
    for (int index = 0; index < LINKS; index++)
        links[index] = link_to_next(index);
    solution.links = links;
    solution.link_count = LINKS;
    /* The middle link's matches now lie behind the cameras, so no adjustment can close it. */
    for (int index = PICTURES / 2; index < PICTURES; index++)
        solution.cameras[index].rotation = matrix_from_pose(YAW_STEP * index + 150, 0, 0);

    assert_ok(pool_create(1, &calib.pool, &error));
    assert_ok(assemble(&calib, &solution));
    pool_destroy(calib.pool);
    assert_int_equal(solution_placed(&calib, &solution), PICTURES);
    for (const Camera *camera = solution.cameras; camera < solution.cameras + LINKS; camera++)
        assert_float_equal(DEGREES(rotation_difference(&camera[0].rotation, &camera[1].rotation)),
                           YAW_STEP, 0.1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_part_that_has_swung_away_is_joined_afresh),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
