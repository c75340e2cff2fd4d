#include "motion/points.h"

#include <string.h>

#include "base/image.h"
#include "base/util.h"

enum { CELL = 20 };

#define MIN_CORRELATION 0.8
#define SURE_CORRELATION 0.95
/* A point that is within this many pixels of its place in the key frame is still. So is one within
 * this many standard errors, up to a pixel. */
#define STILL 0.15
#define STILL_ERRORS 3
/* Whoever holds the rig sways in the picture, by up to this share of the scene's motion. */
#define SWAY 0.3
/* A still point is surely fixed to the rig once the scene has moved by this many pixels. */
#define SURELY_FIXED 3
/* The weights of a new point, of one that keeps straying, and of one that is fixed to the rig. */
#define FIRST_TRUST 0.2
#define LEAST_TRUST 0.05
#define LEAST_WEIGHT 0.005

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

bool points_alloc(Points *points, const Grid *grid, const WeftImage *seen) {
    *points = (Points){.grid = *grid,
                       .columns = DIVIDE_UP(grid->width, CELL),
                       .rows = DIVIDE_UP(grid->height, CELL)};
    const size_t cells = (size_t)points->columns * (size_t)points->rows;
    points->usable = calloc((size_t)grid->width, (size_t)grid->height);
    points->cells = calloc(cells, sizeof(Cell));
    points->list = calloc(cells, sizeof(Point));
    points->spare = calloc(cells, sizeof(Point));
    if (!points->usable || !points->cells || !points->list || !points->spare)
        return false;
    for (int y = 0; y < grid->height; y++) {
        uint8_t *row = points->usable + (ptrdiff_t)y * grid->width;
        memcpy(row, image_row(seen, 0, y), (size_t)grid->width);
        erode_line(row, grid->width, 1, grid->wraps);
    }
    for (int x = 0; x < grid->width; x++)
        erode_line(points->usable + x, grid->height, grid->width, false);
    return true;
}

void points_free(Points *points) {
    free(points->usable);
    free(points->cells);
    free(points->list);
    free(points->spare);
}

void points_reset(Points *points) {
    points->count = 0;
    for (int index = 0; index < points->columns * points->rows; index++)
        points->cells[index] = (Cell){.weight = 1};
}

static void choose_predecessors(Points *points) {
    for (int index = 0; index < points->columns * points->rows; index++) {
        points->cells[index].predecessor = NULL;
        points->cells[index].was_fixed = false;
    }
    for (const Point *old = points->list; old < points->list + points->count; old++) {
        Cell *cell = &points->cells[old->cell];
        cell->was_fixed |= old->is_fixed && old->is_found && old->is_still;
        if (old->is_inlier && (!cell->predecessor || old->trust > cell->predecessor->trust))
            cell->predecessor = old;
    }
}

bool points_renew(Points *points, const Level *level, const Matrix3 *to_key) {
    choose_predecessors(points);
    Point *list = points->spare;
    int count = 0;
    for (int index = 0; index < points->columns * points->rows; index++) {
        const Cell *cell = &points->cells[index];
        Point *point = &list[count];
        *point = (Point){
            .trust = FIRST_TRUST, .home = index, .cell = index, .is_still = cell->weight < 0.5};
        if (!patch_choose(&point->patch, &points->grid, points->usable, level,
                          index % points->columns * CELL, index / points->columns * CELL, CELL))
            continue;
        memcpy(point->place, point->patch.ray, sizeof point->place);
        point->is_fixed = cell->was_fixed;
        if (cell->predecessor) {
            point->trust = MAX(cell->predecessor->trust, FIRST_TRUST);
            matrix_undo(to_key, cell->predecessor->velocity, point->velocity);
        }
        count++;
    }
    if (count < MIN_POINTS)
        return false;
    points->spare = points->list;
    points->list = list;
    points->count = count;
    return true;
}

/* The search for one point in one frame. */
typedef struct Search {
    const Points *points;
    const Level *level;
    Point *point;
    double starts[MAX_TURNS + 2][3];
    int start_count;
    Alignment best;
} Search;

static void seek_from(Search *search, const Matrix3 *to_key, const double place[3]) {
    if (search->best.correlation > SURE_CORRELATION)
        return;
    const Points *points = search->points;
    double *start = search->starts[search->start_count];
    matrix_undo(to_key, place, start);
    for (int index = 0; index < search->start_count; index++)
        if (grid_distance(&points->grid, start, search->starts[index]) < 1)
            return;
    search->start_count++;
    const Alignment alignment = patch_align(&search->point->patch, &points->grid, points->usable,
                                            search->level, to_key, start);
    if (alignment.correlation > search->best.correlation)
        search->best = alignment;
}

void point_expected(const Point *point, double place[3]) {
    for (int axis = 0; axis < 3; axis++)
        place[axis] = point->place[axis] + point->velocity[axis];
    vector_normalize(place);
}

static int cell_of(const Points *points, const double position[2]) {
    /* A corner at a cell's edge lies half a pixel before its first pixel. */
    return CLAMP((int)(position[1] + 1) / CELL, 0, points->rows - 1) * points->columns +
           CLAMP((int)(position[0] + 1) / CELL, 0, points->columns - 1);
}

/* Returns how many standard errors a ray is from the point's place in the key frame. */
static double errors_away(const Point *point, const double ray[3]) {
    const double x = vector_dot(point->whitening[0], ray), y = vector_dot(point->whitening[1], ray);
    return sqrt(x * x + y * y);
}

/* Seeks a point where each rotation would take it, and where it was if it may be still. */
static void follow(const Points *points, const Level *level, const Matrix3 *guesses, int count,
                   Point *point) {
    Search search = {.points = points, .level = level, .point = point};
    double place[3];
    point_expected(point, place);
    if (point->is_still && points->cells[point->cell].weight < 0.5)
        seek_from(&search, &IDENTITY, point->patch.ray);
    for (int index = 0; index < count; index++)
        seek_from(&search, &guesses[index], place);
    if (point->is_still || !point->has_moved)
        seek_from(&search, &IDENTITY, point->patch.ray);
    point->is_inlier = false;
    point->is_found = search.best.correlation > MIN_CORRELATION;
    if (!point->is_found)
        return;
    point->seen = search.best;
    patch_whitening(&point->patch, &point->seen, point->whitening);
    const double distance = grid_distance(&points->grid, point->seen.ray, point->patch.ray);
    point->is_still =
        distance < STILL || (distance < 1 && errors_away(point, point->seen.ray) < STILL_ERRORS);
    point->has_moved |= !point->is_still;
    point->cell = cell_of(points, point->seen.position);
}

void points_follow(Points *points, const Level *level, const Matrix3 *to_key, const Turns *turns) {
    Matrix3 guesses[MAX_TURNS];
    for (int index = 0; index < turns->count; index++)
        guesses[index] = matrix_product(to_key, &turns->turns[index]);
    for (int index = 0; index < points->count; index++)
        follow(points, level, guesses, turns->count, &points->list[index]);
}

/* Finds whether a point has stayed with the rig while the scene turned. */
static void learn_cell(Points *points, Point *point, const double place[3]) {
    Cell *cell = &points->cells[point->cell];
    const double in_scene = errors_away(point, place);
    const double distance = grid_distance(&points->grid, place, point->patch.ray);
    if (point->is_inlier && !point->is_still) {
        const double moved = grid_distance(&points->grid, point->seen.ray, point->patch.ray);
        cell->weight += 0.2 * MIN(moved, 1) * (1 - cell->weight);
    } else if (point->is_inlier) {
        point->is_inlier = cell->weight > 0.5;
    } else if (distance > 2 * STILL && in_scene > 2 * STILL_ERRORS &&
               errors_away(point, point->seen.ray) < SWAY * in_scene) {
        cell->weight = MAX(0.3 * cell->weight, LEAST_WEIGHT);
        point->trust = LEAST_TRUST;
        point->is_fixed |= point->is_still && distance > SURELY_FIXED;
    }
}

static void learn(Points *points, Point *point, const Matrix3 *to_key) {
    double place[3];
    matrix_apply(to_key, point->seen.ray, place);
    learn_cell(points, point, place);
    point->trust +=
        point->is_inlier ? 0.1 * (1 - point->trust) : 0.3 * (LEAST_TRUST - point->trust);
    for (int axis = 0; axis < 3; axis++) {
        point->velocity[axis] = point->is_still ? 0 : place[axis] - point->place[axis];
        point->place[axis] = place[axis];
    }
}

void points_learn(Points *points, const Matrix3 *to_key) {
    for (Point *point = points->list; point < points->list + points->count; point++)
        if (point->is_found)
            learn(points, point, to_key);
        else
            vector_set(point->velocity, 0, 0, 0);
}

void points_forget(Points *points, double share) {
    for (int index = 0; index < points->columns * points->rows; index++)
        points->cells[index].weight += share * (1 - points->cells[index].weight);
}

void points_trust_still(Points *points) {
    points_forget(points, 1);
    for (Point *point = points->list; point < points->list + points->count; point++) {
        point->trust = point->is_still ? 1 : LEAST_TRUST;
        point->is_fixed = false;
    }
}
