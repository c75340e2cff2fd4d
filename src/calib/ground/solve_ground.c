/* From the ground points of all cameras to the poses of a rig. */
#include <weft/ground.h>

#include "base/error.h"
#include "base/util.h"
#include "calib/ground/pose_fit.h"
#include "calib/known_lens.h"
#include "calib/numeric.h"

/* No survey's coordinates are larger, and their squares are safe. */
#define LARGEST_COORDINATE 1e12

typedef struct Ground {
    const WeftRig *rig;
    const WeftGroundPoint *points;
    int count;
    PlanePose *poses; /* of each camera, over the points' x and y; all zeros if it is disabled */
    double *errors;   /* of each point */
    /* Of the camera that is being solved. Its marks are measured from `origin`, which lies among
     * them, so that a survey's large numbers cost no precision. */
    Mark *marks;
    double *mark_values;
    int mark_count;
    double origin[2];
} Ground;

static WeftStatus check_points(const WeftRig *rig, const WeftGroundPoint *points, int count,
                               WeftError *error) {
    if (!rig || !points || count < 0)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "a rig and its points are needed");
    if (count > WEFT_MAX_GROUND_POINTS)
        return FAIL(error, WEFT_ERROR_LIMIT, "there are %d points, and the limit is %d", count,
                    WEFT_MAX_GROUND_POINTS);
    for (int index = 0; index < count; index++)
        if (points[index].camera < 0 || points[index].camera >= weft_rig_camera_count(rig))
            return FAIL(error, WEFT_ERROR_ARGUMENT, "the rig has no camera %d",
                        points[index].camera);
    return WEFT_OK;
}

/* Makes a rig of the camera alone, whose directions are in the camera's own axes. */
static WeftStatus create_lens(const WeftCamera *camera, WeftRig **rig, WeftError *error) {
    WeftCamera lens;
    TRY(known_lens_read(camera, &lens, error));
    return known_lens_rig(&lens, NULL, rig, error);
}

/* Returns what is wrong with a point, or NULL once it has been added to the marks. */
static const char *add_mark(Ground *ground, const WeftRig *lens, const WeftCamera *camera,
                            const WeftGroundPoint *point) {
    Mark mark = {.point = {point->x, point->y}, .pixel = {point->u, point->v}};
    if (!(fabs(point->x) < LARGEST_COORDINATE && fabs(point->y) < LARGEST_COORDINATE))
        return "its x or y is out of range";
    if (!(point->u >= -1 && point->u <= camera->width && point->v >= -1 &&
          point->v <= camera->height))
        return "its pixel lies outside the picture";
    if (!weft_rig_to_direction(lens, 0, point->u, point->v, mark.ray))
        return "its pixel lies outside the range where the lens's calibration is valid";
    for (int index = 0; index < ground->mark_count; index++) {
        const Mark *earlier = &ground->marks[index];
        if (earlier->point[0] == point->x && earlier->point[1] == point->y)
            return "it repeats the x and y of an earlier point";
        if (earlier->pixel[0] == point->u && earlier->pixel[1] == point->v)
            return "it repeats the pixel of an earlier point";
    }
    ground->marks[ground->mark_count++] = mark;
    return NULL;
}

static void centre_marks(Ground *ground) {
    for (int axis = 0; axis < 2; axis++) {
        for (int index = 0; index < ground->mark_count; index++)
            ground->mark_values[index] = ground->marks[index].point[axis];
        ground->origin[axis] = median(ground->mark_values, ground->mark_count);
        for (int index = 0; index < ground->mark_count; index++)
            ground->marks[index].point[axis] -= ground->origin[axis];
    }
}

static WeftStatus solve_camera(Ground *ground, int index, const WeftRig *lens,
                               const WeftCamera *camera, WeftError *error) {
    ground->mark_count = 0;
    for (int at = 0; at < ground->count; at++) {
        const WeftGroundPoint *point = &ground->points[at];
        const char *fault = point->camera == index ? add_mark(ground, lens, camera, point) : NULL;
        if (fault)
            return FAIL(error, WEFT_ERROR_DATA, "point %d: %s", at, fault);
    }
    if (ground->mark_count < MINIMAL_MARKS)
        return FAIL(error, WEFT_ERROR_DATA, "it needs at least %d points, and has %d",
                    MINIMAL_MARKS, ground->mark_count);
    centre_marks(ground);
    PlanePose *pose = &ground->poses[index];
    const double tolerance = WEFT_GROUND_TOLERANCE * length_2d(camera->width, camera->height);
    TRY(pose_fit(lens, ground->marks, ground->mark_count, tolerance, pose, ground->mark_values,
                 error));
    for (int axis = 0; axis < 2; axis++)
        pose->position[axis] += ground->origin[axis];
    for (int at = 0, mark = 0; at < ground->count; at++)
        if (ground->points[at].camera == index)
            ground->errors[at] = ground->mark_values[mark++];
    return WEFT_OK;
}

static WeftStatus solve_cameras(Ground *ground, WeftError *error) {
    WeftCamera camera;
    for (int index = 0; weft_rig_get_camera(ground->rig, index, &camera, sizeof camera); index++) {
        if (camera.disabled)
            continue;
        WeftRig *lens = NULL;
        WeftError cause;
        WeftStatus status = create_lens(&camera, &lens, &cause);
        if (!status)
            status = solve_camera(ground, index, lens, &camera, &cause);
        weft_rig_destroy(lens);
        if (status)
            return FAIL(error, status, "camera %d: %s", index, cause.message);
    }
    return WEFT_OK;
}

/* Finds the cameras' mean z, where z is the cross product of the points' x and y. It is positive if
 * y runs up the bird's-eye view. */
static WeftStatus find_mean_z(const Ground *ground, double *mean, WeftError *error) {
    int counts[2] = {0}, last[2] = {0};
    double sum = 0;
    for (int index = 0; index < weft_rig_camera_count(ground->rig); index++) {
        const double z = ground->poses[index].position[2];
        if (z != 0) {
            counts[z > 0]++;
            last[z > 0] = index;
            sum += z;
        }
    }
    if (!counts[0] && !counts[1])
        return FAIL(error, WEFT_ERROR_DATA, "the rig has no enabled camera");
    if (counts[0] && counts[1])
        return FAIL(error, WEFT_ERROR_DATA,
                    "camera %d: it comes out on the other side of the ground from %d of the %d "
                    "cameras; its picture may be mirrored, or its x and y swapped, or one of them "
                    "negated",
                    last[counts[1] < counts[0]], MAX(counts[0], counts[1]), counts[0] + counts[1]);
    *mean = sum / (counts[0] + counts[1]);
    return WEFT_OK;
}

static WeftStatus place_camera(WeftCamera *camera, const PlanePose *pose, double mean_z,
                               WeftError *error) {
    const double up = mean_z > 0 ? 1 : -1;
    const Matrix3 to_rig = {{{1, 0, 0}, {0, 0, -up}, {0, up, 0}}};
    const Matrix3 rotation = rotation_relative(&pose->rotation, &to_rig);
    double position[3] = {pose->position[0], pose->position[1], pose->position[2] - mean_z};
    double matrix[12];
    matrix_apply(&to_rig, position, position);
    for (int row = 0; row < 3; row++) {
        memcpy(&matrix[4 * row], rotation.rows[row], sizeof rotation.rows[row]);
        matrix[4 * row + 3] = position[row];
    }
    vector_set(camera->translation, 0, 0, 0);
    return weft_camera_set_pose(camera, matrix, error);
}

static WeftStatus place_cameras(const Ground *ground, double mean_z, WeftRig *rig,
                                WeftError *error) {
    WeftCamera camera;
    for (int index = 0; weft_rig_get_camera(rig, index, &camera, sizeof camera); index++) {
        if (camera.disabled)
            continue;
        TRY(place_camera(&camera, &ground->poses[index], mean_z, error));
        TRY(weft_rig_set_camera(rig, index, &camera, error));
    }
    return weft_rig_set_ground(rig, fabs(mean_z), error);
}

static WeftStatus solve(Ground *ground, WeftRig *rig, WeftError *error) {
    for (int at = 0; at < ground->count; at++)
        ground->errors[at] = NAN;
    double mean_z;
    TRY(solve_cameras(ground, error));
    TRY(find_mean_z(ground, &mean_z, error));
    /* A copy is changed first, since the rig may refuse a position after it has taken others. */
    WeftRig *copy;
    TRY(weft_rig_copy(rig, &copy, error));
    const WeftStatus status = place_cameras(ground, mean_z, copy, error);
    weft_rig_destroy(copy);
    return status ? status : place_cameras(ground, mean_z, rig, error);
}

WeftStatus weft_rig_solve_ground(WeftRig *rig, const WeftGroundPoint *points, int count,
                                 double *errors, WeftError *error) {
    TRY(check_points(rig, points, count, error));
    Ground ground = {.rig = rig,
                     .points = points,
                     .count = count,
                     .poses = calloc(weft_rig_camera_count(rig) + 1, sizeof(PlanePose)),
                     .errors = calloc(count + 1, sizeof(double)),
                     .marks = calloc(count + 1, sizeof(Mark)),
                     .mark_values = calloc(count + 1, sizeof(double))};
    const WeftStatus status = ground.poses && ground.errors && ground.marks && ground.mark_values
                                  ? solve(&ground, rig, error)
                                  : FAIL_MEMORY(error);
    if (!status && errors)
        memcpy(errors, ground.errors, count * sizeof *errors);
    free(ground.poses);
    free(ground.errors);
    free(ground.marks);
    free(ground.mark_values);
    return status;
}
