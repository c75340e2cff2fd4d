/* Patches of a key frame are followed for as long as enough of them last, so that error adds up
 * only from one key frame to the next. The picture is divided into cells, each with at most one
 * patch, and each cell remembers whether what it shows is fixed to the rig. */
#include "motion/tracker.h"

#include "base/error.h"
#include "base/image.h"
#include "base/util.h"
#include "motion/block_search.h"
#include "motion/coverage.h"
#include "motion/egomotion.h"
#include "motion/patch.h"
#include "motion/rotation.h"

enum { VIEW_PIXELS = 640 * 320, CELL = 20, MIN_POINTS = 10, MAX_HIDDEN_FRAMES = 15 };

/* Nearer the poles, the view stretches patches too much. */
#define MAX_LATITUDE 70.0
#define MIN_CORRELATION 0.8
#define SURE_CORRELATION 0.95
/* A point that has kept within this many pixels of its place in the key frame is still. */
#define STILL 0.3
/* The weights of a new point, and of one that is surely fixed to the rig. */
#define FIRST_TRUST 0.2
#define LEAST_FREEDOM 0.01

typedef struct Point {
    Patch patch;
    Alignment seen; /* in this frame; its correlation is 0 if the point was not found */
    /* Where it was last, and how it moved in that frame, in the key frame's axes. */
    double place[3], velocity[3];
    double trust; /* It grows while the point moves with the scene. */
    int cell;     /* where it was last */
    bool is_still, is_member;
} Point;

typedef struct Cell {
    double freedom; /* 1, or less as the cell is found to show something that is fixed to the rig */
    double trust;   /* what a new point here inherits */
    int balance;    /* its points that have moved, less those that are still */
} Cell;

struct Tracker {
    Grid grid;
    Matrix3 from_rig;
    uint8_t *usable;
    int columns, rows;
    Cell *cells;
    GrayPyramid pyramids[2], *before, *now;

    Point *points, *spare_points;
    int point_count;
    Observations observations;
    int *observed; /* the point of each observation */

    bool has_begun;
    Matrix3 key_to_first, turn; /* The turn is the last from one frame to the one before. */
    Egomotion motion;
    int key_age, hidden_frames;
    double key_support; /* the most that the key frame's points have given */
};

WeftView tracker_choose_view(const WeftImage *seen) {
    WeftView view = coverage_view(seen, VIEW_PIXELS);
    /* All of a narrower view is kept, so it gets fewer pixels for the same cost. */
    if (view.height * view.hfov / view.width < 2 * MAX_LATITUDE)
        view = coverage_view(seen, VIEW_PIXELS * 3 / 4);
    view.height = MIN(view.height, (int)(view.width * MAX_LATITUDE / view.hfov) * 2);
    return view;
}

/* Clears the bytes of a line that are within PATCH_CLEARANCE of a clear one, or of an open end. */
static void erode_line(uint8_t *line, int length, ptrdiff_t step, bool wraps) {
    for (int pass = 0; pass < 2; pass++, line += (length - 1) * step, step = -step) {
        int run = 0;
        while (wraps && run < length && line[(length - 1 - run) * step])
            run++;
        for (int index = 0; index < length; index++) {
            run = line[index * step] ? run + 1 : 0;
            line[index * step] = run > PATCH_CLEARANCE;
        }
    }
}

static void find_usable(Tracker *tracker, const WeftImage *seen) {
    const Grid *grid = &tracker->grid;
    for (int y = 0; y < grid->height; y++) {
        uint8_t *row = tracker->usable + (ptrdiff_t)y * grid->width;
        memcpy(row, image_row(seen, 0, y), (size_t)grid->width);
        erode_line(row, grid->width, 1, grid->wraps);
    }
    for (int x = 0; x < grid->width; x++)
        erode_line(tracker->usable + x, grid->height, grid->width, false);
}

WeftStatus tracker_create(const WeftView *view, const WeftImage *seen, Tracker **created,
                          WeftError *error) {
    Tracker *tracker = *created = calloc(1, sizeof *tracker);
    if (!tracker)
        return FAIL_MEMORY(error);
    tracker->grid =
        (Grid){view->width, view->height, RADIANS(view->hfov) / view->width, view->hfov == 360};
    tracker->from_rig = matrix_from_pose(view->yaw, view->pitch, view->roll);
    tracker->columns = DIVIDE_UP(view->width, CELL);
    tracker->rows = DIVIDE_UP(view->height, CELL);
    const size_t cells = (size_t)tracker->columns * (size_t)tracker->rows;
    Observations *observations = &tracker->observations;
    if (!(tracker->usable = malloc((size_t)view->width * (size_t)view->height)) ||
        !(tracker->cells = calloc(cells, sizeof(Cell))) ||
        !(tracker->points = calloc(cells, sizeof(Point))) ||
        !(tracker->spare_points = calloc(cells, sizeof(Point))) ||
        !(tracker->observed = calloc(cells, sizeof(int))) ||
        !(observations->pairs = calloc(cells, sizeof(RayPair))) ||
        !(observations->whitenings = calloc(cells, sizeof *observations->whitenings)) ||
        !gray_pyramid_alloc(&tracker->pyramids[0], &tracker->grid) ||
        !gray_pyramid_alloc(&tracker->pyramids[1], &tracker->grid)) {
        tracker_destroy(tracker);
        *created = NULL;
        return FAIL_MEMORY(error);
    }
    find_usable(tracker, seen);
    tracker_reset(tracker);
    return WEFT_OK;
}

void tracker_destroy(Tracker *tracker) {
    if (!tracker)
        return;
    gray_pyramid_free(&tracker->pyramids[0]);
    gray_pyramid_free(&tracker->pyramids[1]);
    free(tracker->observations.pairs);
    free(tracker->observations.whitenings);
    free(tracker->observed);
    free(tracker->spare_points);
    free(tracker->points);
    free(tracker->cells);
    free(tracker->usable);
    free(tracker);
}

void tracker_reset(Tracker *tracker) {
    tracker->before = &tracker->pyramids[0];
    tracker->now = &tracker->pyramids[1];
    tracker->has_begun = false;
    tracker->point_count = tracker->hidden_frames = 0;
    tracker->key_to_first = tracker->turn = IDENTITY;
    tracker->motion = (Egomotion){.to_key = IDENTITY};
    for (int index = 0; index < tracker->columns * tracker->rows; index++)
        tracker->cells[index] = (Cell){.freedom = 1};
}

static int cell_of(const Tracker *tracker, const double ray[3]) {
    double position[2];
    grid_position(&tracker->grid, ray, position);
    return CLAMP((int)(position[1] + 0.75) / CELL, 0, tracker->rows - 1) * tracker->columns +
           CLAMP((int)(position[0] + 0.75) / CELL, 0, tracker->columns - 1);
}

static double pixels_apart(const Tracker *tracker, const double a[3], const double b[3]) {
    return sqrt(rays_apart(a, b)) / tracker->grid.pixel;
}

/* Makes this frame the key frame. Returns false, and keeps the old one, if it has too few corners.
 */
static bool take_key(Tracker *tracker) {
    const int cells = tracker->columns * tracker->rows;
    for (int index = 0; index < cells; index++)
        tracker->cells[index].trust = FIRST_TRUST;
    for (const Point *old = tracker->points; old < tracker->points + tracker->point_count; old++)
        if (old->is_member)
            tracker->cells[old->cell].trust = MAX(tracker->cells[old->cell].trust, old->trust);
    Point *points = tracker->spare_points;
    int count = 0;
    for (int index = 0; index < cells; index++) {
        Point *point = &points[count];
        if (!patch_choose(&point->patch, &tracker->grid, tracker->usable, &tracker->now->levels[0],
                          index % tracker->columns * CELL, index / tracker->columns * CELL, CELL))
            continue;
        memcpy(point->place, point->patch.ray, sizeof point->place);
        vector_set(point->velocity, 0, 0, 0);
        point->trust = tracker->cells[index].trust;
        point->cell = index;
        point->is_still = tracker->cells[index].freedom < 0.5;
        point->is_member = false;
        count++;
    }
    if (count < MIN_POINTS)
        return false;
    tracker->spare_points = tracker->points;
    tracker->points = points;
    tracker->point_count = count;
    tracker->key_age = 0;
    tracker->key_support = 0;
    Egomotion *motion = &tracker->motion;
    const Matrix3 to_first = matrix_product(&tracker->key_to_first, &motion->to_key);
    tracker->key_to_first = rotation_fit(&to_first);
    matrix_undo(&motion->to_key, motion->drift, motion->drift);
    motion->to_key = IDENTITY;
    return true;
}

/* The places where a point has been sought in this frame. */
typedef struct Attempts {
    double starts[MAX_TURNS + 3][3];
    int count;
} Attempts;

static void attempt(const Tracker *tracker, Point *point, const Matrix3 *to_key,
                    const double place[3], Attempts *attempts) {
    if (point->seen.correlation > SURE_CORRELATION)
        return;
    double *start = attempts->starts[attempts->count];
    matrix_undo(to_key, place, start);
    vector_normalize(start);
    for (int index = 0; index < attempts->count; index++)
        if (pixels_apart(tracker, start, attempts->starts[index]) < 1)
            return;
    attempts->count++;
    const Alignment alignment = patch_align(&point->patch, &tracker->grid, tracker->usable,
                                            &tracker->now->levels[0], to_key, start);
    if (alignment.correlation > MAX(MIN_CORRELATION, point->seen.correlation))
        point->seen = alignment;
}

static void expected_place(const Point *point, double place[3]) {
    for (int axis = 0; axis < 3; axis++)
        place[axis] = point->place[axis] + point->velocity[axis];
    vector_normalize(place);
}

/* Seeks each point where each of the turns would take it, and where it was if it has been still. */
static void follow_points(Tracker *tracker, const Turns *turns) {
    Matrix3 guesses[MAX_TURNS];
    const int count = MAX(turns->count, 1);
    for (int index = 0; index < count; index++)
        guesses[index] = matrix_product(&tracker->motion.to_key,
                                        turns->count ? &turns->turns[index] : &tracker->turn);
    for (Point *point = tracker->points; point < tracker->points + tracker->point_count; point++) {
        Attempts attempts = {.count = 0};
        double place[3];
        expected_place(point, place);
        point->seen.correlation = 0;
        if (point->is_still && tracker->cells[point->cell].freedom < 0.5)
            attempt(tracker, point, &IDENTITY, point->patch.ray, &attempts);
        for (int index = 0; index < count; index++)
            attempt(tracker, point, &guesses[index], place, &attempts);
        if (point->is_still || !tracker->key_age)
            attempt(tracker, point, &IDENTITY, point->patch.ray, &attempts);
        if (point->seen.correlation) {
            point->is_still = pixels_apart(tracker, point->seen.ray, point->patch.ray) < STILL;
            point->cell = cell_of(tracker, point->seen.ray);
        }
    }
}

/* Lists the points that were found, or only those of them that have moved. */
static void observe(Tracker *tracker, bool only_moved) {
    Observations *observations = &tracker->observations;
    observations->count = 0;
    for (int index = 0; index < tracker->point_count; index++) {
        const Point *point = &tracker->points[index];
        if (!point->seen.correlation || (only_moved && point->is_still))
            continue;
        RayPair *pair = &observations->pairs[observations->count];
        memcpy(pair->then, point->patch.ray, sizeof pair->then);
        memcpy(pair->now, point->seen.ray, sizeof pair->now);
        const double freedom = tracker->cells[point->cell].freedom;
        pair->weight = point->trust * (point->is_still ? freedom : MAX(freedom, 0.25));
        patch_whitening(&point->patch, &point->seen, observations->whitenings[observations->count]);
        tracker->observed[observations->count++] = index;
    }
}

/* Returns the rotation that best takes the observed points to where they were expected. It is not
 * misled by parallax that goes on as in the last frame. */
static Matrix3 expected_rotation(Tracker *tracker, const Matrix3 *guess) {
    const Observations *observations = &tracker->observations;
    for (int index = 0; index < observations->count; index++)
        expected_place(&tracker->points[tracker->observed[index]], observations->pairs[index].then);
    const Matrix3 rotation = consensus_rotation(observations->pairs, observations->count,
                                                0.5 * tracker->grid.pixel, guess);
    for (int index = 0; index < observations->count; index++)
        memcpy(observations->pairs[index].then, tracker->points[tracker->observed[index]].patch.ray,
               sizeof observations->pairs[index].then);
    return rotation;
}

static double pixels_turned(const Tracker *tracker, const Matrix3 *from, const Matrix3 *to) {
    double turn[3];
    rotation_between(from, to, turn);
    return sqrt(vector_dot(turn, turn)) / tracker->grid.pixel;
}

static Egomotion fit_observed(Tracker *tracker) {
    const Observations *observations = &tracker->observations;
    const Matrix3 expected = expected_rotation(tracker, &tracker->motion.to_key);
    const Egomotion motion = egomotion_fit(observations, &expected, tracker->motion.drift);
    const Matrix3 rigid = consensus_rotation(observations->pairs, observations->count,
                                             0.3 * tracker->grid.pixel, &motion.to_key);
    if (pixels_turned(tracker, &rigid, &motion.to_key) < 0.5)
        return motion;
    const Egomotion other = egomotion_fit(observations, &rigid, tracker->motion.drift);
    return egomotion_score(&other, observations) > 1.1 * egomotion_score(&motion, observations)
               ? other
               : motion;
}

/* The sums that say how widely some rays are spread. */
typedef struct Spread {
    double sum[3], count;
} Spread;

static void spread_add(Spread *spread, const double ray[3]) {
    for (int axis = 0; axis < 3; axis++)
        spread->sum[axis] += ray[axis];
    spread->count++;
}

static double spread_variance(const Spread *spread) {
    return 1 - vector_dot(spread->sum, spread->sum) / (spread->count * spread->count);
}

/* Returns whether most of the points in and around a cell have moved. */
static bool is_amid_motion(const Tracker *tracker, int cell) {
    const int column = cell % tracker->columns, row = cell / tracker->columns;
    int balance = 0;
    for (int y = MAX(row - 1, 0); y <= MIN(row + 1, tracker->rows - 1); y++)
        for (int x = MAX(column - 1, 0); x <= MIN(column + 1, tracker->columns - 1); x++)
            balance += tracker->cells[y * tracker->columns + x].balance;
    return balance > 1;
}

/* Some points are still, and the observed ones have moved. Returns whether those are the world as
 * seen from a vehicle, and not passers-by. The world turns as one, fills whole regions, and lies in
 * many directions. */
static bool is_world(Tracker *tracker, const Egomotion *motion) {
    const Observations *observations = &tracker->observations;
    Spread all = {0}, world = {0};
    for (int index = 0; index < tracker->columns * tracker->rows; index++)
        tracker->cells[index].balance = 0;
    for (const Point *point = tracker->points; point < tracker->points + tracker->point_count;
         point++)
        if (point->seen.correlation) {
            tracker->cells[point->cell].balance += point->is_still ? -1 : 1;
            spread_add(&all, point->seen.ray);
        }
    Egomotion strict = *motion;
    strict.noise = MIN(strict.noise, 3);
    for (int index = 0; index < observations->count; index++)
        if (egomotion_membership(&strict, observations, index) > 0.5 &&
            is_amid_motion(tracker, tracker->points[tracker->observed[index]].cell))
            spread_add(&world, observations->pairs[index].now);
    return world.count >= MAX(MIN_POINTS, 0.08 * all.count) &&
           world.count > 0.5 * observations->count &&
           spread_variance(&world) > 0.55 * spread_variance(&all) &&
           pixels_turned(tracker, &IDENTITY, &motion->to_key) > 2 * STILL;
}

/* Finds the motion since the key frame, and leaves all the points that were found observed. */
static Egomotion fit_motion(Tracker *tracker) {
    const Observations *observations = &tracker->observations;
    observe(tracker, false);
    double still = 0, total = 0;
    int moved = 0;
    for (int index = 0; index < observations->count; index++) {
        const bool is_still = tracker->points[tracker->observed[index]].is_still;
        total += observations->pairs[index].weight;
        still += is_still ? observations->pairs[index].weight : 0;
        moved += !is_still;
    }
    if (still < 0.15 * total)
        return fit_observed(tracker);
    if (moved >= MIN_POINTS) {
        observe(tracker, true);
        const Egomotion motion = fit_observed(tracker);
        const bool is_vehicle = is_world(tracker, &motion);
        observe(tracker, false);
        if (is_vehicle)
            return motion;
    }
    return egomotion_fit(observations, &IDENTITY, tracker->motion.drift);
}

/* Marks the points that move with the scene, and returns how many there are. */
static int mark_members(Tracker *tracker, const Egomotion *motion) {
    int count = 0;
    for (int index = 0; index < tracker->point_count; index++)
        tracker->points[index].is_member = false;
    for (int index = 0; index < tracker->observations.count; index++) {
        Point *point = &tracker->points[tracker->observed[index]];
        point->is_member = egomotion_membership(motion, &tracker->observations, index) > 0.5;
        count += point->is_member;
    }
    return count;
}

/* Updates what is known of a point and its cell, now that the frame's rotation is. */
static void learn(Tracker *tracker, Point *point) {
    if (!point->seen.correlation) {
        vector_set(point->velocity, 0, 0, 0);
        return;
    }
    Cell *cell = &tracker->cells[point->cell];
    double place[3];
    matrix_apply(&tracker->motion.to_key, point->seen.ray, place);
    if (point->is_still && pixels_apart(tracker, place, point->patch.ray) > 2 * STILL) {
        point->is_member = false;
        cell->freedom = MAX(0.4 * cell->freedom, LEAST_FREEDOM);
    } else if (point->is_member && pixels_apart(tracker, point->seen.ray, point->patch.ray) > 1) {
        cell->freedom += 0.2 * (1 - cell->freedom);
    }
    point->trust += point->is_member ? 0.1 * (1 - point->trust) : 0.3 * (0.05 - point->trust);
    for (int axis = 0; axis < 3; axis++) {
        point->velocity[axis] = point->is_member ? place[axis] - point->place[axis] : 0;
        point->place[axis] = place[axis];
    }
}

/* Returns whether so few of the key frame's points still serve that a new one is better. */
static bool is_key_spent(Tracker *tracker) {
    double support = 0;
    for (int index = 0; index < tracker->point_count; index++)
        if (tracker->points[index].is_member)
            support += tracker->cells[tracker->points[index].cell].freedom;
    tracker->key_support = MAX(tracker->key_support, support);
    tracker->key_age++;
    return support < 0.55 * tracker->key_support ||
           (tracker->key_age >= 10 && support < 4 * MIN_POINTS && tracker->key_age % 10 == 0);
}

static void advance(Tracker *tracker, const Egomotion *motion) {
    const Matrix3 back = matrix_transpose(&tracker->motion.to_key);
    const Matrix3 to_key = rotation_fit(&motion->to_key);
    tracker->turn = matrix_product(&back, &to_key);
    tracker->motion = *motion;
    tracker->motion.to_key = to_key;
}

/* Returns whether the frame's rotation was found. */
static bool track(Tracker *tracker) {
    const Turns turns = block_search(&tracker->grid, tracker->usable, tracker->before, tracker->now,
                                     &tracker->turn);
    follow_points(tracker, &turns);
    Egomotion motion = fit_motion(tracker);
    if (mark_members(tracker, &motion) >= MIN_POINTS) {
        /* What is left of a still rig's rotation is noise. */
        if (pixels_turned(tracker, &IDENTITY, &motion.to_key) < 0.02)
            motion.to_key = IDENTITY;
        advance(tracker, &motion);
        for (int index = 0; index < tracker->point_count; index++)
            learn(tracker, &tracker->points[index]);
        if (is_key_spent(tracker))
            take_key(tracker);
        return true;
    }
    /* Blur can spoil the patches and leave the blocks. */
    if (!turns.count || turns.shares[0] < 0.25)
        return false;
    motion = tracker->motion;
    motion.to_key = matrix_product(&motion.to_key, &turns.turns[0]);
    advance(tracker, &motion);
    take_key(tracker);
    return true;
}

Tracked tracker_add(Tracker *tracker, const WeftImage *picture) {
    gray_pyramid_build(tracker->now, &tracker->grid, picture);
    const bool is_found = tracker->has_begun && track(tracker);
    const bool is_first = !tracker->has_begun;
    tracker->has_begun = true;
    if (!is_found)
        tracker->turn = IDENTITY;
    /* A blank frame is passed over, so that the next is compared with the last that had detail. */
    const bool is_kept = is_found || take_key(tracker);
    if (is_kept) {
        GrayPyramid *spare = tracker->before;
        tracker->before = tracker->now;
        tracker->now = spare;
    }
    const Matrix3 to_rig = matrix_transpose(&tracker->from_rig);
    Matrix3 to_first = matrix_product(&tracker->motion.to_key, &tracker->from_rig);
    to_first = matrix_product(&tracker->key_to_first, &to_first);
    return (Tracked){matrix_product(&to_rig, &to_first), is_found || (is_first && is_kept)};
}
