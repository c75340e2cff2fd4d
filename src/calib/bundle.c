/* MINPACK's Levenberg-Marquardt takes a dense Jacobian, but ours has a row for each coordinate of
 * each match and is nearly all zeros. So MINPACK is given an equivalent square one: the Cholesky
 * factor of the normal equations, with residuals that have the same gradient and the same norm. */
#include "calib/bundle.h"

#include <cminpack.h>
#include <string.h>

#include "base/cholesky.h"
#include "calib/picture.h"

enum {
    ROTATION_SLOTS = 3,
    SLOTS = ROTATION_SLOTS + LENS_VALUES,
    FIXED = -1,
    MAX_MATCHES = 256,
    MAX_EVALUATIONS = 40
};

/* Errors in one overlap have common causes, such as parallax, so many matches there are worth only
 * this many independent ones. */
#define INDEPENDENT_MATCHES 12.0
#define MIN_NOISE 2e-5

/* A Gaussian prior on one parameter. */
typedef struct Prior {
    double mean, sigma;
} Prior;

typedef struct Bundle {
    Calibration *calib;
    Solution *solution;
    Camera start[MAX_PICTURES];
    /* For each parameter of each camera, the index of its unknown, or FIXED. */
    int slots[MAX_PICTURES][SLOTS];
    int size;
    double loss_scale;
    Prior *priors; /* Like the unknowns, these are relative to the starting values. */
    double *normal, *gradient;
} Bundle;

static int add_unknown(Bundle *bundle, Prior prior) {
    bundle->priors[bundle->size] = prior;
    return bundle->size++;
}

/* The prior on a rotation is nearly flat, except that a dual fisheye's second lens faces almost
 * straight back. */
static Prior rotation_prior(const Bundle *bundle, int axis) {
    if (!bundle->calib->dual || axis == 2)
        return (Prior){0, 10};
    double first[3], rotation[3];
    matrix_apply(&bundle->start[1].rotation, bundle->start[0].rotation.rows[2], first);
    vector_cross(first, (const double[]){0, 0, -1}, rotation);
    return (Prior){rotation[axis], RADIANS(1.5)};
}

static bool is_hinted(const Bundle *bundle, int index) {
    return bundle->solution->hinted &&
           bundle->calib->pictures[index].hinted_focal[bundle->start[index].lens.fisheye];
}

/* The values of a known lens are changes. A zoom or a focus that has crept, or another copy of the
 * same lens, differs by about this much. Another lens or mode differs by far more. */
static Prior known_lens_prior(const Bundle *bundle, const Picture *picture, int which) {
    const double sigma = which >= CENTRE_X       ? 0.005 * picture->diameter
                         : which == LOG_FOCAL    ? 0.02
                         : which == DISTORTION_B ? 0.01
                                                 : 0.003;
    return (Prior){0, bundle->solution->distrusts_lenses ? 20 * sigma : sigma};
}

static Prior lens_prior(const Bundle *bundle, int index, int which, bool own) {
    const Picture *picture = &bundle->calib->pictures[index];
    const Lens *lens = &bundle->start[index].lens;
    if (lens->known)
        return known_lens_prior(bundle, picture, which);
    switch (which) {
    case LOG_FOCAL:
        if (is_hinted(bundle, index))
            return (Prior){exact_log(picture->hinted_focal[lens->fisheye]), 0.04};
        if (own)
            return (Prior){lens->values[LOG_FOCAL], 0.05};
        if (bundle->calib->dual)
            return (Prior){exact_log(picture->diameter / RADIANS(USUAL_DUAL_FOV)), 0.05};
        return (Prior){exact_log(picture->diameter * usual_focal(lens->fisheye)), 0.4};
    case DISTORTION_B:
        return (Prior){0, lens->fisheye ? 0.03 : 0.01};
    case CENTRE_X:
    case CENTRE_Y:
        return (Prior){picture->centre[which - CENTRE_X],
                       picture->diameter * (picture->radius ? 0.002 : 0.01)};
    default:
        return (Prior){0, 0.003};
    }
}

static bool is_free(const Bundle *bundle, int index, int which, FreeParams free_params) {
    if (which == LOG_FOCAL)
        return free_params >= FREE_FOCAL;
    if (which == DISTORTION_A && bundle->calib->knows_lenses)
        return false;
    if (which >= CENTRE_X)
        return free_params >= (bundle->calib->pictures[index].radius ? FREE_BARREL : FREE_LENS);
    /* A dual fisheye's lenses overlap only at their rims, which does not constrain distortion. */
    return !bundle->calib->dual && free_params >= (which == DISTORTION_B ? FREE_BARREL : FREE_LENS);
}

static bool shares_value(const Bundle *bundle, int a, int b, int which, FreeParams free_params) {
    const Picture *first = &bundle->calib->pictures[a], *second = &bundle->calib->pictures[b];
    if (!bundle->start[a].placed || first->lens != second->lens)
        return false;
    if (which == LOG_FOCAL || bundle->calib->knows_lenses)
        return free_params < FREE_EACH_LENS;
    if (which >= CENTRE_X)
        return free_params < FREE_EACH_LENS && !first->radius && first->width == second->width;
    return true;
}

static void choose_unknowns(Bundle *bundle, FreeParams free_params) {
    bool has_reference = false;
    for (int i = 0; i < bundle->calib->count; i++) {
        int *slots = bundle->slots[i];
        if (!bundle->start[i].placed)
            continue;
        for (int axis = 0; axis < ROTATION_SLOTS; axis++)
            slots[axis] = has_reference ? add_unknown(bundle, rotation_prior(bundle, axis)) : FIXED;
        has_reference = true;
        for (int which = 0; which < LENS_VALUES; which++) {
            int owner = 0;
            while (owner < i && !shares_value(bundle, owner, i, which, free_params))
                owner++;
            if (which == LOG_FOCAL)
                bundle->solution->cameras[i].shares_with = owner;
            Prior prior = lens_prior(bundle, i, which, free_params == FREE_EACH_LENS);
            prior.mean -= bundle->start[i].lens.values[which];
            if (owner < i)
                slots[ROTATION_SLOTS + which] = bundle->slots[owner][ROTATION_SLOTS + which];
            else if (is_free(bundle, i, which, free_params))
                slots[ROTATION_SLOTS + which] = add_unknown(bundle, prior);
            else
                slots[ROTATION_SLOTS + which] = FIXED;
        }
    }
}

static void apply_unknowns(const Bundle *bundle, const double *unknowns) {
    for (int i = 0; i < bundle->calib->count; i++) {
        const Camera *start = &bundle->start[i];
        Camera *camera = &bundle->solution->cameras[i];
        double steps[SLOTS];
        if (!start->placed)
            continue;
        for (int slot = 0; slot < SLOTS; slot++)
            steps[slot] = bundle->slots[i][slot] == FIXED ? 0 : unknowns[bundle->slots[i][slot]];
        const Matrix3 rotation = rotation_from_vector(steps);
        camera->rotation = matrix_product(&rotation, &start->rotation);
        for (int which = 0; which < LENS_VALUES; which++)
            camera->lens.values[which] = start->lens.values[which] + steps[ROTATION_SLOTS + which];
        lens_update(&camera->lens);
    }
}

/* Computes a match's error in the picture of `to`, and its two rows of the Jacobian. A row has the
 * derivatives by the parameters of `from`, then by those of `to`. */
static bool linearise(const Camera *from, const Camera *to, const double at[2],
                      const double seen[2], double error[2], double rows[2][2 * SLOTS]) {
    double source[3], target[3], position[2];
    LensJacobian from_jacobian, to_jacobian;
    if (!lens_unproject(&from->lens, at, source) ||
        !lens_project(&from->lens, source, position, &from_jacobian))
        return false;
    matrix_undo(&from->rotation, source, target);
    matrix_apply(&to->rotation, target, target);
    if (!lens_project(&to->lens, target, position, &to_jacobian))
        return false;
    /* These say how the source ray moves for a step along each axis of its picture. */
    double moves[2][3];
    vector_cross(from_jacobian.ray[1], source, moves[0]);
    vector_cross(source, from_jacobian.ray[0], moves[1]);
    const double volume = vector_dot(from_jacobian.ray[0], moves[0]);
    for (int axis = 0; axis < 2; axis++) {
        error[axis] = position[axis] - seen[axis];
        double by_source[3], *row = rows[axis];
        matrix_undo(&to->rotation, to_jacobian.ray[axis], by_source);
        matrix_apply(&from->rotation, by_source, by_source);
        vector_cross(by_source, source, row);
        vector_cross(target, to_jacobian.ray[axis], row + SLOTS);
        const double by_x = vector_dot(by_source, moves[0]) / volume;
        const double by_y = vector_dot(by_source, moves[1]) / volume;
        for (int which = 0; which < LENS_VALUES; which++) {
            row[ROTATION_SLOTS + which] =
                -by_x * from_jacobian.values[0][which] - by_y * from_jacobian.values[1][which];
            row[SLOTS + ROTATION_SLOTS + which] = to_jacobian.values[axis][which];
        }
    }
    return true;
}

/* Adds the errors in one of the link's pictures to the normal equations; returns their cost. */
static double add_link(const Bundle *bundle, const Link *link, int side) {
    const int from = link->pictures[!side], to = link->pictures[side];
    const Camera *cameras = bundle->solution->cameras;
    const int count = MIN(link->matches.count, MAX_MATCHES);
    const double diameter = bundle->calib->pictures[to].diameter,
                 squared_scale = square(bundle->loss_scale * diameter);
    const double weight =
        0.5 / (1 + count / INDEPENDENT_MATCHES) / square(bundle->solution->noise * diameter);
    double cost = 0, normal[2 * SLOTS][2 * SLOTS] = {{0}}, gradient[2 * SLOTS] = {0};
    for (int i = 0; i < count; i++) {
        const Match *match = &link->matches.items[i * link->matches.count / count];
        double error[2], rows[2][2 * SLOTS];
        const bool is_visible =
            linearise(&cameras[from], &cameras[to], match->at[!side], match->at[side], error, rows);
        /* This is the Cauchy loss. */
        const double excess =
            1 + (is_visible ? square(error[0]) + square(error[1]) : diameter * diameter) /
                    squared_scale;
        cost += weight * squared_scale * exact_log(excess);
        for (int axis = 0; is_visible && axis < 2; axis++)
            for (int j = 0; j < 2 * SLOTS; j++) {
                const double weighted = weight / excess * rows[axis][j];
                gradient[j] += weighted * error[axis];
                for (int k = 0; k < 2 * SLOTS; k++)
                    normal[j][k] += weighted * rows[axis][k];
            }
    }
    int slots[2 * SLOTS];
    memcpy(slots, bundle->slots[from], sizeof bundle->slots[from]);
    memcpy(slots + SLOTS, bundle->slots[to], sizeof bundle->slots[to]);
    for (int j = 0; j < 2 * SLOTS; j++) {
        if (slots[j] == FIXED)
            continue;
        bundle->gradient[slots[j]] += gradient[j];
        for (int k = 0; k < 2 * SLOTS; k++)
            if (slots[k] != FIXED)
                bundle->normal[slots[j] * bundle->size + slots[k]] += normal[j][k];
    }
    return cost;
}

/* Computes the equivalent residuals, and leaves the Cholesky factor in `normal`. */
static bool evaluate(const Bundle *bundle, const double *unknowns, double *residuals) {
    const int size = bundle->size;
    apply_unknowns(bundle, unknowns);
    memset(bundle->normal, 0, (size_t)size * size * sizeof(double));
    double cost = 0;
    for (int i = 0; i < size; i++) {
        const double weight = 1 / square(bundle->priors[i].sigma);
        bundle->normal[i * size + i] = weight;
        bundle->gradient[i] = weight * (unknowns[i] - bundle->priors[i].mean);
        cost += weight * square(unknowns[i] - bundle->priors[i].mean);
    }
    for (int i = 0; i < bundle->solution->link_count; i++) {
        const Link *link = &bundle->solution->links[i];
        if (link->used)
            cost += add_link(bundle, link, 0) + add_link(bundle, link, 1);
    }
    if (!cholesky_factor(bundle->normal, size, NULL, 0))
        return false;
    memcpy(residuals, bundle->gradient, size * sizeof(double));
    cholesky_forward(bundle->normal, size, NULL, residuals);
    for (int i = 0; i < size; i++)
        cost -= square(residuals[i]);
    residuals[size] = sqrt(MAX(cost, 0));
    return true;
}

/* lmder asks for a Jacobian only at the point that it evaluated last. */
static int lmder_callback(void *context, int rows, int size, const double *unknowns,
                          double *residuals, double *jacobian, int stride, int request) {
    const Bundle *bundle = context;
    if (calibration_is_cancelled(bundle->calib))
        return -1;
    if (request == 1)
        return evaluate(bundle, unknowns, residuals) ? 0 : -1;
    for (int column = 0; request == 2 && column < size; column++)
        for (int row = 0; row < rows; row++)
            jacobian[column * stride + row] =
                row <= column ? bundle->normal[column * size + row] : 0;
    return 0;
}

/* A focal length counts as measured if its posterior standard deviation is at most half that of its
 * prior, and under 10%. */
static void set_lens_origins(const Bundle *bundle, double *scratch) {
    for (int i = 0; i < bundle->calib->count; i++) {
        if (!bundle->start[i].placed || bundle->calib->knows_lenses)
            continue;
        const int slot = bundle->slots[i][ROTATION_SLOTS + LOG_FOCAL];
        memset(scratch, 0, bundle->size * sizeof *scratch);
        scratch[slot] = 1;
        cholesky_forward(bundle->normal, bundle->size, NULL, scratch);
        double variance = 0;
        for (int j = 0; j < bundle->size; j++)
            variance += square(scratch[j]);
        WeftLensOrigin origin =
            is_hinted(bundle, i) ? WEFT_LENS_ORIGIN_HINTED : WEFT_LENS_ORIGIN_ASSUMED;
        if (sqrt(variance) < MIN(bundle->priors[slot].sigma / 2, 0.1))
            origin = WEFT_LENS_ORIGIN_MEASURED;
        bundle->solution->cameras[i].origin = origin;
    }
}

static WeftStatus minimise(Bundle *bundle) {
    const int size = bundle->size, rows = size + 1;
    enum { UNKNOWNS, RESIDUALS, SCALES, QTF, WORK, GRADIENT = WORK + 4, VECTORS };
    double *memory = calloc((size_t)rows * (VECTORS + 2 * size), sizeof *memory);
    int *pivots = calloc(rows, sizeof *pivots);
    if (memory && pivots) {
        double *v[VECTORS], *jacobian = memory + VECTORS * rows;
        for (int i = 0; i < VECTORS; i++)
            v[i] = memory + i * rows;
        bundle->gradient = v[GRADIENT];
        bundle->normal = jacobian + rows * size;
        int evaluations, jacobians;
        /* Whatever its status, lmder leaves the best unknowns that it found. */
        lmder(lmder_callback, bundle, rows, size, v[UNKNOWNS], v[RESIDUALS], jacobian, rows, 1e-4,
              1e-8, 0, MAX_EVALUATIONS, v[SCALES], 1, 1e6, 0, &evaluations, &jacobians, pivots,
              v[QTF], v[WORK], v[WORK + 1], v[WORK + 2], v[WORK + 3]);
        if (!bundle->calib->cancelled && evaluate(bundle, v[UNKNOWNS], v[RESIDUALS]))
            set_lens_origins(bundle, v[WORK]);
    }
    const WeftStatus status = memory && pivots ? WEFT_OK : FAIL_MEMORY(bundle->calib->error);
    free(memory);
    free(pivots);
    return status;
}

double link_error(const Calibration *calib, const Solution *solution, const Link *link) {
    double errors[MAX_MATCHES];
    const int count = MIN(link->matches.count, MAX_MATCHES);
    for (int i = 0; i < count; i++)
        errors[i] = match_error(solution, link,
                                &link->matches.items[i * link->matches.count / count], i % 2) /
                    calib->pictures[link->pictures[i % 2]].diameter;
    return median(errors, count);
}

static double measure_noise(const Calibration *calib, const Solution *solution) {
    double sum = 0, weight = 1e-9;
    for (int i = 0; i < solution->link_count; i++) {
        const Link *link = &solution->links[i];
        if (link->used) {
            const int count = MIN(link->matches.count, MAX_MATCHES);
            sum += count * link_error(calib, solution, link);
            weight += count;
        }
    }
    return MAX(sum / weight, MIN_NOISE);
}

WeftStatus bundle_adjust(Calibration *calib, Solution *solution, FreeParams free_params,
                         double loss_scale) {
    Bundle *bundle = calloc(1, sizeof *bundle);
    Prior *priors = calloc((size_t)calib->count * SLOTS, sizeof *priors);
    WeftStatus status = bundle && priors ? WEFT_OK : FAIL_MEMORY(calib->error);
    if (status == WEFT_OK) {
        *bundle = (Bundle){
            .calib = calib, .solution = solution, .loss_scale = loss_scale, .priors = priors};
        memcpy(bundle->start, solution->cameras, sizeof bundle->start);
        choose_unknowns(bundle, free_params);
        solution->noise = MIN(measure_noise(calib, solution), loss_scale);
        status = minimise(bundle);
        solution->noise = measure_noise(calib, solution);
    }
    free(bundle);
    free(priors);
    TRY(status);
    return calibration_progress(calib, calib->done);
}
