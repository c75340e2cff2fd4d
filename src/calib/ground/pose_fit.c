#include "calib/ground/pose_fit.h"

#include "base/error.h"
#include "base/util.h"
#include "calib/numeric.h"

#include <cminpack.h>

enum {
    UNKNOWNS = 6,
    SAMPLES = 64,      /* sets of four marks that are tried */
    MAX_DRAWS = 20000, /* to find them among marks that mostly lie on one line */
    REFITS = 3,
};

/* Poses that are turned further than this from each other are different answers. */
#define DISTINCT_ANGLE RADIANS(10)
/* Nobody marks a pixel's coordinate with less variance, whatever the residuals suggest. */
#define LEAST_VARIANCE 0.25
/* A pose is ruled out if its squared errors sum to this many variances more than the best one's. */
#define DECISIVE_VARIANCES 6

typedef struct Fit {
    const WeftRig *lens;
    const Mark *marks;
    int count;
    double tolerance;
    double pixels_per_radian;
    /* What is being minimised: the errors of the chosen marks, over steps away from `start`. */
    Mark *chosen;
    int chosen_count;
    PlanePose start;
    double *residuals, *work;
} Fit;

static int work_size(int marks) {
    return 2 * marks * (UNKNOWNS + 1) + 5 * UNKNOWNS;
}

static double mean_pixels_per_radian(const Mark *marks, int count) {
    double pixels = 0, radians = 0;
    for (int index = 1; index < count; index++) {
        pixels += distance_2d(marks[index].pixel, marks[index - 1].pixel);
        radians += vector_angle(marks[index].ray, marks[index - 1].ray);
    }
    return pixels / radians;
}

static void reproject(const Fit *fit, const PlanePose *pose, const Mark *mark, double residual[2]) {
    double seen[3], x, y;
    plane_pose_apply(pose, mark->point, seen);
    if (weft_rig_from_direction(fit->lens, 0, seen, &x, &y)) {
        residual[0] = x - mark->pixel[0];
        residual[1] = y - mark->pixel[1];
    } else {
        /* There is no pixel beyond the lens's range, so the angle leads the fit back into it. */
        residual[0] = vector_angle(seen, mark->ray) * fit->pixels_per_radian;
        residual[1] = 0;
    }
}

static double mark_error(const Fit *fit, const PlanePose *pose, const Mark *mark) {
    double residual[2];
    reproject(fit, pose, mark, residual);
    return length_2d(residual[0], residual[1]);
}

/* Sums the squared errors, each of which counts as `limit` at most. */
static double cost(const Fit *fit, const PlanePose *pose, const Mark *marks, int count,
                   double limit) {
    double sum = 0;
    for (int index = 0; index < count; index++)
        sum += square(fmin(mark_error(fit, pose, &marks[index]), limit));
    return sum;
}

/* The unknowns start at 1, since lmdif's differences are in proportion to them. A step of 1 turns
 * the camera by a radian, or moves it by its distance from a mark. */
static PlanePose stepped_pose(const Fit *fit, const double unknowns[UNKNOWNS]) {
    PlanePose pose = fit->start;
    double turn[3], seen[3];
    plane_pose_apply(&pose, fit->chosen[0].point, seen);
    for (int axis = 0; axis < 3; axis++) {
        turn[axis] = unknowns[axis] - 1;
        pose.position[axis] += (unknowns[3 + axis] - 1) * sqrt(vector_dot(seen, seen));
    }
    const Matrix3 rotation = rotation_from_vector(turn);
    pose.rotation = matrix_product(&rotation, &pose.rotation);
    return pose;
}

static int lmdif_callback(void *context, int rows, int size, const double *unknowns,
                          double *residuals, int request) {
    (void)size, (void)request;
    const Fit *fit = context;
    const PlanePose pose = stepped_pose(fit, unknowns);
    for (int row = 0; row < rows; row += 2)
        reproject(fit, &pose, &fit->chosen[row / 2], &residuals[row]);
    return 0;
}

static PlanePose minimise(Fit *fit, PlanePose start) {
    double unknowns[UNKNOWNS] = {1, 1, 1, 1, 1, 1};
    int pivots[UNKNOWNS];
    fit->start = start;
    /* Whatever its status, lmdif1 leaves the best unknowns that it found. */
    lmdif1(lmdif_callback, fit, 2 * fit->chosen_count, UNKNOWNS, unknowns, fit->residuals, 1e-8,
           pivots, fit->work, work_size(fit->chosen_count));
    return stepped_pose(fit, unknowns);
}

static PlanePose fitted_twin(Fit *fit, const PlanePose *pose) {
    double middle[3] = {0};
    for (int index = 0; index < fit->chosen_count; index++)
        for (int axis = 0; axis < 2; axis++)
            middle[axis] += fit->chosen[index].point[axis] / fit->chosen_count;
    return minimise(fit, plane_pose_twin(pose, middle));
}

/* Finds the pose of four marks that suits the most others, by random sample consensus. */
static bool find_consensus(Fit *fit, PlanePose *best) {
    uint64_t state = 1;
    double least = INFINITY;
    fit->chosen_count = MINIMAL_MARKS;
    for (int draw = 0, samples = 0; draw < MAX_DRAWS && samples < SAMPLES; draw++) {
        for (int index = 0; index < MINIMAL_MARKS; index++)
            fit->chosen[index] = fit->marks[random_below(&state, fit->count)];
        PlanePose poses[2];
        if (!plane_pose_from_marks(fit->chosen, &poses[0]))
            continue;
        samples++;
        poses[0] = minimise(fit, poses[0]);
        poses[1] = fitted_twin(fit, &poses[0]);
        for (int index = 0; index < COUNT_OF(poses); index++) {
            const double sum = cost(fit, &poses[index], fit->marks, fit->count, fit->tolerance);
            if (sum < least) {
                least = sum;
                *best = poses[index];
            }
        }
    }
    return isfinite(least);
}

static void choose_within(Fit *fit, const PlanePose *pose, double limit) {
    fit->chosen_count = 0;
    for (int index = 0; index < fit->count; index++)
        if (!(mark_error(fit, pose, &fit->marks[index]) > limit))
            fit->chosen[fit->chosen_count++] = fit->marks[index];
}

/* Fits the marks that agree with the pose, or all if too few do for the rest to be mistakes. Four
 * marks predict the others only roughly, so the limit starts wide. */
static void fit_agreeing(Fit *fit, PlanePose *pose) {
    for (int round = REFITS; round >= 0; round--) {
        choose_within(fit, pose, MAX(round, 1) * fit->tolerance);
        if (fit->chosen_count < MINIMAL_MARKS || 3 * fit->chosen_count < 2 * fit->count)
            choose_within(fit, pose, INFINITY);
        *pose = minimise(fit, *pose);
    }
}

/* Takes the better of the pose and its twin. Returns false if the marks cannot tell them apart. */
static bool settle_twins(Fit *fit, PlanePose *pose) {
    const PlanePose twin = fitted_twin(fit, pose);
    const double own = cost(fit, pose, fit->chosen, fit->chosen_count, INFINITY);
    const double other = cost(fit, &twin, fit->chosen, fit->chosen_count, INFINITY);
    const double variance = fmin(own, other) / (2 * fit->chosen_count - UNKNOWNS);
    const bool is_distinct = rotation_difference(&pose->rotation, &twin.rotation) > DISTINCT_ANGLE;
    if (other < own)
        *pose = twin;
    return !is_distinct || fabs(own - other) > DECISIVE_VARIANCES * fmax(variance, LEAST_VARIANCE);
}

static WeftStatus find_pose(Fit *fit, PlanePose *pose, WeftError *error) {
    if (!find_consensus(fit, pose))
        return FAIL(error, WEFT_ERROR_DATA,
                    "its points lie near one line, or all but one do; it needs four of which no "
                    "three are in line");
    fit_agreeing(fit, pose);
    if (!settle_twins(fit, pose))
        return FAIL(error, WEFT_ERROR_DATA,
                    "two different poses fit its points about as well; check them, and spread "
                    "more of them over the picture");
    return WEFT_OK;
}

WeftStatus pose_fit(const WeftRig *lens, const Mark *marks, int count, double tolerance,
                    PlanePose *pose, double *errors, WeftError *error) {
    Fit fit = {.lens = lens,
               .marks = marks,
               .count = count,
               .tolerance = tolerance,
               .pixels_per_radian = mean_pixels_per_radian(marks, count),
               .chosen = calloc(count, sizeof(Mark)),
               .residuals = calloc(count, 2 * sizeof(double)),
               .work = calloc(work_size(count), sizeof(double))};
    const WeftStatus status =
        fit.chosen && fit.residuals && fit.work ? find_pose(&fit, pose, error) : FAIL_MEMORY(error);
    for (int index = 0; !status && index < count; index++)
        errors[index] = mark_error(&fit, pose, &marks[index]);
    free(fit.chosen);
    free(fit.residuals);
    free(fit.work);
    return status;
}
