#include "calib/bundle.h"

#include <string.h>

#include "calib/least_squares.h"
#include "calib/link_order.h"
#include "calib/picture.h"

enum {
    ROTATION_SLOTS = 3,
    SLOTS = ROTATION_SLOTS + LENS_VALUES,
    FIXED = -1,
    MAX_MATCHES = 256,
    LINKS_AT_ONCE = 128
};

/* Errors in one overlap have common causes, such as parallax, so many matches there are worth only
 * this many independent ones. */
#define INDEPENDENT_MATCHES 12.0
#define MIN_NOISE 2e-5

/* A Gaussian prior on one parameter. */
typedef struct Prior {
    double mean, sigma;
} Prior;

/* What the errors in one picture of a link add to the normal equations. The parameters of the other
 * picture come first. */
typedef struct LinkTerms {
    double cost, normal[2 * SLOTS][2 * SLOTS], gradient[2 * SLOTS];
} LinkTerms;

typedef struct Bundle {
    Calibration *calib;
    Solution *solution;
    Camera start[MAX_PICTURES];
    /* For each parameter of each camera, the index of its unknown, or FIXED. */
    int slots[MAX_PICTURES][SLOTS];
    int size;
    double loss_scale;
    Prior priors[MAX_PICTURES * SLOTS]; /* Like the unknowns, they are relative to the start. */
    /* For each unknown, its row in the normal equations. For each row, its first nonzero column. */
    int rows[MAX_PICTURES * SLOTS], starts[MAX_PICTURES * SLOTS];
    /* Threads work out some links' terms at once, which are then added in order. */
    const Link *links[LINKS_AT_ONCE];
    LinkTerms terms[2 * LINKS_AT_ONCE];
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

static int row_of(const Bundle *bundle, int camera, int slot) {
    const int unknown = bundle->slots[camera][slot];
    return unknown == FIXED ? FIXED : bundle->rows[unknown];
}

/* An unknown that cameras share comes with the last of them, so that only its own row is long. */
static void order_rows(Bundle *bundle, const int *order) {
    int next = bundle->size;
    for (int unknown = 0; unknown < bundle->size; unknown++) {
        bundle->rows[unknown] = FIXED;
        bundle->starts[unknown] = unknown;
    }
    for (int place = bundle->calib->count - 1; place >= 0; place--)
        for (int slot = SLOTS - 1; slot >= 0 && bundle->start[order[place]].placed; slot--) {
            const int unknown = bundle->slots[order[place]][slot];
            if (unknown != FIXED && bundle->rows[unknown] == FIXED)
                bundle->rows[unknown] = --next;
        }
}

static void list_rows(const Bundle *bundle, const Link *link, int side, int rows[2 * SLOTS]) {
    for (int slot = 0; slot < 2 * SLOTS; slot++)
        rows[slot] = row_of(bundle, link->pictures[slot < SLOTS ? !side : side], slot % SLOTS);
}

static void widen_envelope(Bundle *bundle, const Link *link) {
    int rows[2 * SLOTS], first = bundle->size;
    list_rows(bundle, link, 0, rows);
    for (int slot = 0; slot < 2 * SLOTS; slot++)
        first = rows[slot] == FIXED ? first : MIN(first, rows[slot]);
    for (int slot = 0; slot < 2 * SLOTS; slot++)
        if (rows[slot] != FIXED)
            bundle->starts[rows[slot]] = MIN(bundle->starts[rows[slot]], first);
}

static void apply_unknowns(const Bundle *bundle, const double *unknowns) {
    for (int i = 0; i < bundle->calib->count; i++) {
        const Camera *start = &bundle->start[i];
        Camera *camera = &bundle->solution->cameras[i];
        double steps[SLOTS];
        if (!start->placed)
            continue;
        for (int slot = 0; slot < SLOTS; slot++)
            steps[slot] = row_of(bundle, i, slot) == FIXED ? 0 : unknowns[row_of(bundle, i, slot)];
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

static void find_terms(void *context, int index, int worker) {
    (void)worker;
    Bundle *bundle = context;
    const Link *link = bundle->links[index / 2];
    const int side = index % 2;
    const int from = link->pictures[!side], to = link->pictures[side];
    const Camera *cameras = bundle->solution->cameras;
    const int count = MIN(link->matches.count, MAX_MATCHES);
    const double diameter = bundle->calib->pictures[to].diameter,
                 squared_scale = square(bundle->loss_scale * diameter);
    const double weight =
        0.5 / (1 + count / INDEPENDENT_MATCHES) / square(bundle->solution->noise * diameter);
    LinkTerms terms = {0};
    for (int i = 0; i < count; i++) {
        const Match *match = &link->matches.items[i * link->matches.count / count];
        double error[2], rows[2][2 * SLOTS];
        const bool is_visible =
            linearise(&cameras[from], &cameras[to], match->at[!side], match->at[side], error, rows);
        /* This is the Cauchy loss. */
        const double excess =
            1 + (is_visible ? square(error[0]) + square(error[1]) : diameter * diameter) /
                    squared_scale;
        terms.cost += weight * squared_scale * exact_log(excess);
        for (int axis = 0; is_visible && axis < 2; axis++)
            for (int j = 0; j < 2 * SLOTS; j++) {
                const double weighted = weight / excess * rows[axis][j];
                terms.gradient[j] += weighted * error[axis];
                for (int k = 0; k < 2 * SLOTS; k++)
                    terms.normal[j][k] += weighted * rows[axis][k];
            }
    }
    bundle->terms[index] = terms;
}

/* Returns the cost of the first `count` of the bundle's links. */
static double add_links(Bundle *bundle, int count, const Envelope *normal, double *gradient) {
    pool_run(bundle->calib->pool, 2 * count, find_terms, bundle);
    double cost = 0;
    for (int index = 0; index < 2 * count; index++) {
        const LinkTerms *terms = &bundle->terms[index];
        int rows[2 * SLOTS];
        list_rows(bundle, bundle->links[index / 2], index % 2, rows);
        cost += terms->cost;
        for (int j = 0; j < 2 * SLOTS; j++) {
            if (rows[j] == FIXED)
                continue;
            gradient[rows[j]] += terms->gradient[j];
            for (int k = 0; k < 2 * SLOTS; k++)
                if (rows[k] != FIXED && rows[k] <= rows[j])
                    envelope_row(normal, rows[j])[rows[k]] += terms->normal[j][k];
        }
    }
    return cost;
}

static double evaluate(void *context, const double *unknowns, const Envelope *normal,
                       double *gradient) {
    Bundle *bundle = context;
    if (calibration_is_cancelled(bundle->calib))
        return NAN;
    apply_unknowns(bundle, unknowns);
    double cost = 0;
    for (int i = 0; i < bundle->size; i++) {
        const int row = bundle->rows[i];
        const double weight = 1 / square(bundle->priors[i].sigma);
        envelope_row(normal, row)[row] = weight;
        gradient[row] = weight * (unknowns[row] - bundle->priors[i].mean);
        cost += weight * square(unknowns[row] - bundle->priors[i].mean);
    }
    int count = 0;
    for (int i = 0; i < bundle->solution->link_count; i++) {
        if (bundle->solution->links[i].used)
            bundle->links[count++] = &bundle->solution->links[i];
        if (count == LINKS_AT_ONCE) {
            cost += add_links(bundle, count, normal, gradient);
            count = 0;
        }
    }
    cost += add_links(bundle, count, normal, gradient);
    /* A step that takes a lens beyond all reason is only a bad step. */
    return isnan(cost) ? INFINITY : cost;
}

/* A focal length counts as measured if its posterior standard deviation is at most half that of its
 * prior, and under 10%. */
static void set_lens_origins(const Bundle *bundle, const LeastSquares *search) {
    Camera *cameras = bundle->solution->cameras;
    double deviations[MAX_PICTURES] = {0};
    for (int i = 0; i < bundle->calib->count; i++) {
        if (!cameras[i].placed || bundle->calib->knows_lenses)
            continue;
        const int unknown = bundle->slots[i][ROTATION_SLOTS + LOG_FOCAL];
        deviations[i] = cameras[i].shares_with < i
                            ? deviations[cameras[i].shares_with]
                            : sqrt(least_squares_variance(search, bundle->rows[unknown]));
        cameras[i].origin =
            is_hinted(bundle, i) ? WEFT_LENS_ORIGIN_HINTED : WEFT_LENS_ORIGIN_ASSUMED;
        if (deviations[i] < MIN(bundle->priors[unknown].sigma / 2, 0.1))
            cameras[i].origin = WEFT_LENS_ORIGIN_MEASURED;
    }
}

static WeftStatus minimise(Bundle *bundle) {
    const Solution *solution = bundle->solution;
    int order[MAX_PICTURES];
    if (!link_order_find(bundle->calib, solution, order))
        return FAIL_MEMORY(bundle->calib->error);
    order_rows(bundle, order);
    for (int i = 0; i < solution->link_count; i++)
        if (solution->links[i].used)
            widen_envelope(bundle, &solution->links[i]);
    LeastSquares search;
    const bool has_memory =
        least_squares_solve(&search, bundle->size, bundle->starts, evaluate, bundle);
    if (has_memory)
        apply_unknowns(bundle, search.unknowns);
    if (search.has_factor)
        set_lens_origins(bundle, &search);
    least_squares_free(&search);
    return has_memory ? WEFT_OK : FAIL_MEMORY(bundle->calib->error);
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
    if (!bundle)
        return FAIL_MEMORY(calib->error);
    bundle->calib = calib;
    bundle->solution = solution;
    bundle->loss_scale = loss_scale;
    memcpy(bundle->start, solution->cameras, calib->count * sizeof *bundle->start);
    choose_unknowns(bundle, free_params);
    solution->noise = MIN(measure_noise(calib, solution), loss_scale);
    const WeftStatus status = minimise(bundle);
    solution->noise = measure_noise(calib, solution);
    free(bundle);
    TRY(status);
    return calibration_progress(calib, calib->done);
}
