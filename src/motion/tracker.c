/* The points of a key frame are followed for as long as enough of them last, so that error adds up
 * only from one key frame to the next. All rotations here are in the view's axes. */
#include "motion/tracker.h"

#include "base/error.h"
#include "base/rotation.h"
#include "base/util.h"
#include "motion/coverage.h"
#include "motion/world.h"

enum { VIEW_PIXELS = 640 * 320, FEW_POINTS = 4 * MIN_POINTS, RETRY_FRAMES = 10 };

/* Nearer the poles, the view stretches patches too much. */
#define MAX_LATITUDE 70.0
/* A key frame is replaced once it has less than this share of the points that it had. */
#define SPENT 0.55
/* A smaller rotation than this, in pixels, is the noise of a rig that stands still. */
#define AT_REST 0.03
/* This share of a revision is left after each frame. */
#define LAG_KEPT 0.85

typedef struct Key {
    Matrix3 to_first;
    double speed; /* the angle that the rig turned in that frame */
    int age, most_inliers, most_moving;
} Key;

struct Tracker {
    Matrix3 from_rig;
    GrayPyramid pyramids[2], *before, *now;
    Points points;
    World world;
    bool has_begun;
    Key key;
    Egomotion motion;
    Matrix3 turn; /* from the last frame to the one before it */
    /* The part of a revision that is yet to be given out. All at once, it would be a jolt. */
    double lag[3];
};

WeftView tracker_choose_view(const WeftImage *seen) {
    WeftView view = coverage_view(seen, VIEW_PIXELS);
    /* Nothing is cut from a lower view, so it gets fewer pixels for the same cost. */
    if (view.height * view.hfov / view.width < 2 * MAX_LATITUDE)
        view = coverage_view(seen, VIEW_PIXELS * 3 / 4);
    view.height = MIN(view.height, (int)(view.width * MAX_LATITUDE / view.hfov) * 2);
    return view;
}

WeftStatus tracker_create(const WeftView *view, const WeftImage *seen, Tracker **tracker,
                          WeftError *error) {
    const Grid grid = {view->width, view->height, RADIANS(view->hfov) / view->width,
                       view->hfov == 360};
    Tracker *made = calloc(1, sizeof *made);
    *tracker = NULL;
    if (!made || !points_alloc(&made->points, &grid, seen) ||
        !world_alloc(&made->world, &made->points) ||
        !gray_pyramid_alloc(&made->pyramids[0], &grid) ||
        !gray_pyramid_alloc(&made->pyramids[1], &grid)) {
        tracker_destroy(made);
        return FAIL_MEMORY(error);
    }
    made->from_rig = matrix_from_pose(view->yaw, view->pitch, view->roll);
    tracker_reset(made);
    *tracker = made;
    return WEFT_OK;
}

void tracker_destroy(Tracker *tracker) {
    if (!tracker)
        return;
    gray_pyramid_free(&tracker->pyramids[0]);
    gray_pyramid_free(&tracker->pyramids[1]);
    world_free(&tracker->world);
    points_free(&tracker->points);
    free(tracker);
}

void tracker_reset(Tracker *tracker) {
    tracker->before = &tracker->pyramids[0];
    tracker->now = &tracker->pyramids[1];
    points_reset(&tracker->points);
    tracker->world.hints = tracker->world.pause = 0;
    tracker->has_begun = false;
    tracker->key = (Key){.to_first = IDENTITY};
    tracker->motion = (Egomotion){.to_key = IDENTITY};
    tracker->turn = IDENTITY;
    vector_set(tracker->lag, 0, 0, 0);
}

/* Makes this frame the key frame. Returns false, and keeps the old one, if it is too plain. */
static bool take_key(Tracker *tracker) {
    Egomotion *motion = &tracker->motion;
    if (!points_renew(&tracker->points, &tracker->now->levels[0], &motion->to_key))
        return false;
    const Matrix3 to_first = matrix_product(&tracker->key.to_first, &motion->to_key);
    tracker->key = (Key){.to_first = rotation_fit(&to_first),
                         .speed = rotation_difference(&IDENTITY, &tracker->turn)};
    matrix_undo(&motion->to_key, motion->epipole, motion->epipole);
    motion->to_key = IDENTITY;
    return true;
}

static bool is_key_spent(Key *key, const Points *points) {
    /* Moving points are counted apart, since a vehicle that is not yet known never wears out. */
    int inliers = 0, moving = 0;
    for (const Point *point = points->list; point < points->list + points->count; point++) {
        inliers += point->is_inlier;
        moving += point->is_found && point->has_moved;
    }
    /* In a key frame's first successor, an unknown vehicle's points may pass for inliers. */
    key->most_inliers = MAX(key->most_inliers, key->age ? inliers : MIN(inliers, moving));
    key->most_moving = MAX(key->most_moving, moving);
    key->age++;
    return inliers < SPENT * key->most_inliers ||
           (moving < SPENT * key->most_moving && key->most_moving >= FEW_POINTS) ||
           (inliers < FEW_POINTS && key->age >= RETRY_FRAMES);
}

static void advance(Tracker *tracker, const Egomotion *motion) {
    const Matrix3 back = matrix_transpose(&tracker->motion.to_key);
    tracker->motion = *motion;
    tracker->motion.to_key = rotation_fit(&motion->to_key);
    tracker->turn = matrix_product(&back, &tracker->motion.to_key);
}

/* Returns false if too few of the key frame's points move as one. */
static bool track_points(Tracker *tracker, Turns turns) {
    Points *points = &tracker->points;
    if (!turns.count)
        turns = (Turns){.count = 1, .turns = {tracker->turn}};
    points_follow(points, &tracker->now->levels[0], &tracker->motion.to_key, &turns);
    WorldFit fit = world_fit(&tracker->world, points, &tracker->motion, tracker->key.speed);
    if (fit.inliers < MIN_POINTS)
        return false;
    if (rotation_difference(&IDENTITY, &fit.motion.to_key) < AT_REST * points->grid.pixel)
        fit.motion.to_key = IDENTITY;
    if (fit.is_revised) {
        const Matrix3 shown = rotation_turned(&tracker->motion.to_key, tracker->lag);
        rotation_between(&fit.motion.to_key, &shown, tracker->lag);
    }
    advance(tracker, &fit.motion);
    points_learn(points, &tracker->motion.to_key);
    if (is_key_spent(&tracker->key, points))
        take_key(tracker);
    return true;
}

/* Returns whether the frame's rotation was found. */
static bool track(Tracker *tracker) {
    const Turns turns = block_search(&tracker->points.grid, tracker->points.usable, tracker->before,
                                     tracker->now, &tracker->turn);
    if (track_points(tracker, turns))
        return true;
    /* Blur can spoil the points and leave the blocks. */
    if (!turns.count || turns.shares[0] < 0.25)
        return false;
    Egomotion motion = tracker->motion;
    motion.to_key = matrix_product(&motion.to_key, &turns.turns[0]);
    advance(tracker, &motion);
    take_key(tracker);
    return true;
}

static Matrix3 rig_to_first(const Tracker *tracker) {
    const Matrix3 to_rig = matrix_transpose(&tracker->from_rig);
    Matrix3 rotation = rotation_turned(&tracker->motion.to_key, tracker->lag);
    rotation = matrix_product(&rotation, &tracker->from_rig);
    rotation = matrix_product(&tracker->key.to_first, &rotation);
    return matrix_product(&to_rig, &rotation);
}

Tracked tracker_add(Tracker *tracker, const WeftImage *picture) {
    gray_pyramid_build(tracker->now, &tracker->points.grid, picture);
    const bool is_first = !tracker->has_begun, is_found = !is_first && track(tracker);
    tracker->has_begun = true;
    if (is_found)
        for (int axis = 0; axis < 3; axis++)
            tracker->lag[axis] =
                fabs(tracker->lag[axis]) > 1e-9 ? LAG_KEPT * tracker->lag[axis] : 0;
    else
        tracker->turn = IDENTITY;
    /* A blank frame is passed over, so that the next is compared with the last that had detail. */
    const bool has_detail = is_found || take_key(tracker);
    if (has_detail) {
        GrayPyramid *spare = tracker->before;
        tracker->before = tracker->now;
        tracker->now = spare;
    }
    return (Tracked){rig_to_first(tracker), is_first ? has_detail : is_found};
}
