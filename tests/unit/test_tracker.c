/* The tracker on generated films, whose rotations are known. */
#include "unit.h"

#include "base/image.h"
#include "base/rotation.h"
#include "motion/tracker.h"

#include <stdlib.h>

enum { FRAMES = 8, LATTICE = 32 };

typedef struct Film {
    bool is_flat;       /* The rig is one camera that looks down to the right. */
    double shake;       /* in degrees a frame */
    double speed;       /* in heights above the ground a frame */
    double skew;        /* the share of a frame in which the shutter rolls down the view */
    bool has_vehicle;   /* It hides all below the rig's equator. */
    bool has_passer_by; /* It is 70 degrees wide. */
    int black_frame;    /* if not 0 */
} Film;

static uint8_t lattice[LATTICE][LATTICE][LATTICE];

/* Value noise, which is smooth and has detail at about 1 / `frequency`. */
static double noise(const double point[3], double frequency) {
    int corner[3];
    double share[3], sum = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double place = point[axis] * frequency + 1000;
        corner[axis] = (int)place;
        share[axis] = place - corner[axis];
    }
    for (int index = 0; index < 8; index++) {
        const int x = index & 1, y = index >> 1 & 1, z = index >> 2;
        sum += (x ? share[0] : 1 - share[0]) * (y ? share[1] : 1 - share[1]) *
               (z ? share[2] : 1 - share[2]) *
               lattice[(corner[0] + x) & (LATTICE - 1)][(corner[1] + y) & (LATTICE - 1)]
                      [(corner[2] + z) & (LATTICE - 1)];
    }
    return sum;
}

static Matrix3 pose_at(const Film *film, double time) {
    const double angle = RADIANS(film->shake);
    const double turn[3] = {0.5 * angle * exact_sin(1.3 * time), angle * time,
                            0.4 * angle * exact_sin(2.1 * time)};
    return rotation_from_vector(turn);
}

static double brightness(const Film *film, int frame, const Matrix3 *pose, const double ray[3]) {
    if (film->has_vehicle && ray[1] > 0)
        return noise(ray, 23);
    double world[3];
    matrix_apply(pose, ray, world);
    const double across = world[0] / world[2] - 0.03 * frame, down = world[1] / world[2];
    if (film->has_passer_by && world[2] > 0 && fabs(across) < 0.7 && fabs(down) < 0.7)
        return noise((double[3]){across, down, 0}, 14);
    if (film->speed && world[1] > 0.3)
        return noise((double[3]){world[0] / world[1], 0, world[2] / world[1] + film->speed * frame},
                     6);
    /* The world has less contrast than what hides it. */
    return 64 + noise(world, film->is_flat ? 50 : 17) / 2;
}

static bool is_seen(const Film *film, const double ray[3]) {
    const Matrix3 to_camera = matrix_from_pose(70, -50, 0);
    double local[3];
    matrix_apply(&to_camera, ray, local);
    return !film->is_flat || (fabs(local[0]) < 0.8 * local[2] && fabs(local[1]) < 0.5 * local[2]);
}

/* Makes the picture of what the rig sees in a view, and returns each pixel's ray. */
static double *make_seen(const Film *film, const WeftView *view, WeftImage *seen) {
    WeftError error;
    *seen = (WeftImage){.format = WEFT_FORMAT_GRAY, .width = view->width, .height = view->height};
    assert_ok(weft_image_alloc(seen, &error));
    double *rays = calloc((size_t)view->width * (size_t)view->height, sizeof(double[3]));
    double *ray = rays;
    assert_non_null(rays);
    for (int y = 0; y < view->height; y++)
        for (int x = 0; x < view->width; x++, ray += 3)
            image_row(seen, 0, y)[x] =
                weft_view_to_direction(view, x, y, ray) && is_seen(film, ray);
    return rays;
}

/* Returns the tracker's view at half its size, which is quicker to draw. */
static WeftView choose_view(const Film *film) {
    WeftView view;
    WeftImage seen;
    weft_view_defaults(&view, sizeof view);
    view.width = 128;
    view.height = 64;
    free(make_seen(film, &view, &seen));
    view = tracker_choose_view(&seen);
    weft_image_free(&seen);
    view.width /= 2;
    view.height /= 2;
    return view;
}

static void draw(const Film *film, int frame, const double *rays, const WeftImage *seen,
                 const WeftImage *picture) {
    const double gain = frame && frame == film->black_frame ? 0 : frame % 3 ? 1 : 0.7;
    for (int y = 0; y < picture->height; y++) {
        const double height = (2.0 * y + 1) / picture->height - 1;
        const Matrix3 pose = pose_at(film, frame + film->skew * height / 2);
        for (int x = 0; x < picture->width; x++, rays += 3)
            image_row(picture, 0, y)[x] =
                image_row(seen, 0, y)[x] ? (uint8_t)(gain * brightness(film, frame, &pose, rays))
                                         : 0;
    }
}

/* Returns the largest error in degrees. */
static double track(Film film) {
    const WeftView view = choose_view(&film);
    WeftError error;
    WeftImage seen;
    double *rays = make_seen(&film, &view, &seen), worst = 0;
    WeftImage picture = {.format = WEFT_FORMAT_GRAY, .width = view.width, .height = view.height};
    assert_ok(weft_image_alloc(&picture, &error));
    Tracker *tracker;
    assert_ok(tracker_create(&view, &seen, &tracker, &error));
    for (int frame = 0; frame < FRAMES; frame++) {
        draw(&film, frame, rays, &seen, &picture);
        const Tracked tracked = tracker_add(tracker, &picture);
        const bool is_black = frame && frame == film.black_frame;
        assert_int_equal(tracked.is_found, !is_black);
        const Matrix3 truth = pose_at(&film, frame - is_black);
        double miss[3];
        rotation_between(&truth, &tracked.to_first, miss);
        worst = fmax(worst, DEGREES(sqrt(vector_dot(miss, miss))));
    }
    tracker_reset(tracker);
    const Tracked again = tracker_add(tracker, &picture);
    assert_true(again.is_found);
    for (int axis = 0; axis < 3; axis++)
        assert_true(fabs(again.to_first.rows[axis][axis] - 1) < 1e-12);
    tracker_destroy(tracker);
    weft_image_free(&picture);
    weft_image_free(&seen);
    free(rays);
    print_message("the largest error is %.4f degrees\n", worst);
    return worst;
}

static void a_fast_turn_is_followed_across_a_black_frame(void **state) {
    (void)state;
    assert_true(track((Film){.shake = 10, .black_frame = 4}) < 0.1);
}

static void a_vehicle_and_a_passer_by_do_not_mislead(void **state) {
    (void)state;
    assert_true(track((Film){.shake = 2, .has_vehicle = true, .has_passer_by = true}) < 0.1);
}

static void a_still_rig_does_not_move(void **state) {
    (void)state;
    assert_true(track((Film){.has_passer_by = true}) < 1e-9);
}

static void travel_is_not_taken_for_a_turn(void **state) {
    (void)state;
    assert_true(track((Film){.shake = 1, .speed = 0.02}) < 0.1);
}

static void a_flat_camera_with_a_rolling_shutter_is_followed(void **state) {
    (void)state;
    const Film film = {.is_flat = true, .shake = 1.5, .skew = 0.5};
    const WeftView view = choose_view(&film);
    assert_true(fabs(view.yaw - 70) < 2 && fabs(view.pitch + 50) < 2 && view.hfov < 90);
    /* The row that the rotation is for is not quite the middle one. Ignoring skew gives 0.9. */
    assert_true(track(film) < 0.25);
}

int main(void) {
    uint32_t seed = 1;
    for (size_t index = 0; index < sizeof lattice; index++) {
        seed = seed * 1664525U + 1013904223U;
        ((uint8_t *)lattice)[index] = (uint8_t)(seed >> 24);
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fast_turn_is_followed_across_a_black_frame),
        cmocka_unit_test(a_vehicle_and_a_passer_by_do_not_mislead),
        cmocka_unit_test(a_still_rig_does_not_move),
        cmocka_unit_test(travel_is_not_taken_for_a_turn),
        cmocka_unit_test(a_flat_camera_with_a_rolling_shutter_is_followed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
