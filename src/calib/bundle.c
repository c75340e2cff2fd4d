/* MINPACK's Levenberg-Marquardt takes a dense Jacobian, and ours has a row for each coordinate of
 * each match, nearly all zeros. So it is handed an equivalent square one: the Cholesky factor of
 * the normal equations, with residuals that have the same gradient and the same norm. */
#include "calib/bundle.h"

#include <cminpack.h>
#include <string.h>

#include "calib/picture.h"

enum { TURNS = 3, SLOTS = TURNS + LENS_VALUES, FIXED = -1, MOST_MATCHES = 256, MOST_STEPS = 40 };

/* Errors in one overlap have common causes, such as parallax, so many matches there are worth only
 * this many independent ones. */
#define INDEPENDENT_MATCHES 12.0
#define LEAST_NOISE 2e-5

/* What is believed of a value before any match is seen. */
typedef struct Prior {
    double mean, spread;
} Prior;

typedef struct Bundle {
    Job *job;
    Solution *solution;
    Camera start[MAX_PICTURES];
    int slots[MAX_PICTURES][SLOTS]; /* the unknown that each of a camera's values moves by */
    int size;
    double reach;
    Prior *priors; /* relative to the start, as the unknowns are */
    double *normal, *gradient;
} Bundle;

static int add_unknown(Bundle *bundle, Prior prior) {
    bundle->priors[bundle->size] = prior;
    return bundle->size++;
}

/* Any pose will do, but a dual fisheye's second lens faces nearly straight back. */
static Prior turn_prior(const Bundle *bundle, int axis) {
    if (!bundle->job->dual || axis == 2)
        return (Prior){0, 10};
    double first[3], turn[3];
    matrix_apply(&bundle->start[1].rotation, bundle->start[0].rotation.rows[2], first);
    vector_cross(first, (const double[]){0, 0, -1}, turn);
    return (Prior){turn[axis], RADIANS(1.5)};
}

static bool is_hinted(const Bundle *bundle, int index) {
    return bundle->solution->hinted &&
           bundle->job->pictures[index].hinted_focal[bundle->start[index].lens.fisheye];
}

static Prior lens_prior(const Bundle *bundle, int index, int which, bool own) {
    const Picture *picture = &bundle->job->pictures[index];
    const Lens *lens = &bundle->start[index].lens;
    switch (which) {
    case LOG_FOCAL:
        if (is_hinted(bundle, index))
            return (Prior){exact_log(picture->hinted_focal[lens->fisheye]), 0.04};
        if (own)
            return (Prior){lens->values[LOG_FOCAL], 0.05};
        if (bundle->job->dual)
            return (Prior){exact_log(picture->span / RADIANS(USUAL_DUAL_FOV)), 0.05};
        return (Prior){exact_log(picture->span * usual_focal(lens->fisheye)), 0.4};
    case DISTORTION_B:
        return (Prior){0, lens->fisheye ? 0.03 : 0.01};
    case CENTRE_X:
    case CENTRE_Y:
        return (Prior){picture->centre[which - CENTRE_X],
                       picture->span * (picture->radius ? 0.002 : 0.01)};
    default:
        return (Prior){0, 0.003};
    }
}

static bool is_free(const Bundle *bundle, int index, int which, Freedom freedom) {
    if (which == LOG_FOCAL)
        return true;
    if (which >= CENTRE_X)
        return freedom >= (bundle->job->pictures[index].radius ? FREE_BARREL : FREE_LENS);
    /* Lenses that meet only at their rims say nothing of what lies within. */
    return !bundle->job->dual && freedom >= (which == DISTORTION_B ? FREE_BARREL : FREE_LENS);
}

static bool shares_value(const Bundle *bundle, int a, int b, int which, Freedom freedom) {
    const Picture *first = &bundle->job->pictures[a], *second = &bundle->job->pictures[b];
    if (!bundle->start[a].placed || first->lens != second->lens)
        return false;
    if (which == LOG_FOCAL)
        return freedom < FREE_EACH_LENS;
    if (which >= CENTRE_X)
        return freedom < FREE_EACH_LENS && !first->radius && first->width == second->width;
    return true;
}

static void choose_unknowns(Bundle *bundle, Freedom freedom) {
    bool anchored = false;
    for (int i = 0; i < bundle->job->count; i++) {
        int *slots = bundle->slots[i];
        if (!bundle->start[i].placed)
            continue;
        for (int axis = 0; axis < TURNS; axis++)
            slots[axis] = anchored ? add_unknown(bundle, turn_prior(bundle, axis)) : FIXED;
        anchored = true;
        for (int which = 0; which < LENS_VALUES; which++) {
            int owner = 0;
            while (owner < i && !shares_value(bundle, owner, i, which, freedom))
                owner++;
            if (which == LOG_FOCAL)
                bundle->solution->cameras[i].shares_with = owner;
            Prior prior = lens_prior(bundle, i, which, freedom == FREE_EACH_LENS);
            prior.mean -= bundle->start[i].lens.values[which];
            if (owner < i)
                slots[TURNS + which] = bundle->slots[owner][TURNS + which];
            else if (is_free(bundle, i, which, freedom))
                slots[TURNS + which] = add_unknown(bundle, prior);
            else
                slots[TURNS + which] = FIXED;
        }
    }
}

static void move_cameras(const Bundle *bundle, const double *unknowns) {
    for (int i = 0; i < bundle->job->count; i++) {
        const Camera *start = &bundle->start[i];
        Camera *camera = &bundle->solution->cameras[i];
        double steps[SLOTS];
        if (!start->placed)
            continue;
        for (int slot = 0; slot < SLOTS; slot++)
            steps[slot] = bundle->slots[i][slot] == FIXED ? 0 : unknowns[bundle->slots[i][slot]];
        const Matrix3 turn = rotation_about(steps);
        camera->rotation = matrix_product(&turn, &start->rotation);
        for (int which = 0; which < LENS_VALUES; which++)
            lens_set(&camera->lens, which, start->lens.values[which] + steps[TURNS + which]);
    }
}

/* The error of a match in the picture of `to`, and its slopes: first by `from`, then by `to`. */
static bool linearise(const Camera *from, const Camera *to, const double at[2],
                      const double seen[2], double error[2], double rows[2][2 * SLOTS]) {
    double source[3], target[3], position[2];
    LensSlopes back, forth;
    if (!lens_unproject(&from->lens, at, source) ||
        !lens_project(&from->lens, source, position, &back))
        return false;
    matrix_undo(&from->rotation, source, target);
    matrix_apply(&to->rotation, target, target);
    if (!lens_project(&to->lens, target, position, &forth))
        return false;
    /* How the source ray moves for a step along each axis of its picture. */
    double moves[2][3];
    vector_cross(back.ray[1], source, moves[0]);
    vector_cross(source, back.ray[0], moves[1]);
    const double volume = vector_dot(back.ray[0], moves[0]);
    for (int axis = 0; axis < 2; axis++) {
        error[axis] = position[axis] - seen[axis];
        double by_source[3], *row = rows[axis];
        matrix_undo(&to->rotation, forth.ray[axis], by_source);
        matrix_apply(&from->rotation, by_source, by_source);
        vector_cross(by_source, source, row);
        vector_cross(target, forth.ray[axis], row + SLOTS);
        const double by_x = vector_dot(by_source, moves[0]) / volume;
        const double by_y = vector_dot(by_source, moves[1]) / volume;
        for (int which = 0; which < LENS_VALUES; which++) {
            row[TURNS + which] = -by_x * back.values[0][which] - by_y * back.values[1][which];
            row[SLOTS + TURNS + which] = forth.values[axis][which];
        }
    }
    return true;
}

/* Adds the errors in one of the link's pictures to the normal equations; returns their cost. */
static double add_link(const Bundle *bundle, const Link *link, int side) {
    const int from = link->pictures[!side], to = link->pictures[side];
    const Camera *cameras = bundle->solution->cameras;
    const int count = MIN(link->matches.count, MOST_MATCHES);
    const double span = bundle->job->pictures[to].span, reach = square(bundle->reach * span);
    const double worth =
        0.5 / (1 + count / INDEPENDENT_MATCHES) / square(bundle->solution->noise * span);
    double cost = 0, normal[2 * SLOTS][2 * SLOTS] = {{0}}, gradient[2 * SLOTS] = {0};
    for (int i = 0; i < count; i++) {
        const Match *match = &link->matches.items[i * link->matches.count / count];
        double error[2], rows[2][2 * SLOTS];
        const bool lands =
            linearise(&cameras[from], &cameras[to], match->at[!side], match->at[side], error, rows);
        /* Cauchy's loss. */
        const double excess =
            1 + (lands ? square(error[0]) + square(error[1]) : span * span) / reach;
        cost += worth * reach * exact_log(excess);
        for (int axis = 0; lands && axis < 2; axis++)
            for (int j = 0; j < 2 * SLOTS; j++) {
                const double weighted = worth / excess * rows[axis][j];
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

/* Leaves the factor in `normal`. */
static bool evaluate(const Bundle *bundle, const double *unknowns, double *residuals) {
    const int size = bundle->size;
    move_cameras(bundle, unknowns);
    memset(bundle->normal, 0, (size_t)size * size * sizeof(double));
    double cost = 0;
    for (int i = 0; i < size; i++) {
        const double weight = 1 / square(bundle->priors[i].spread);
        bundle->normal[i * size + i] = weight;
        bundle->gradient[i] = weight * (unknowns[i] - bundle->priors[i].mean);
        cost += weight * square(unknowns[i] - bundle->priors[i].mean);
    }
    for (int i = 0; i < bundle->solution->link_count; i++) {
        const Link *link = &bundle->solution->links[i];
        if (link->used)
            cost += add_link(bundle, link, 0) + add_link(bundle, link, 1);
    }
    if (!cholesky_factor(bundle->normal, size))
        return false;
    memcpy(residuals, bundle->gradient, size * sizeof(double));
    cholesky_forward(bundle->normal, size, residuals);
    for (int i = 0; i < size; i++)
        cost -= square(residuals[i]);
    residuals[size] = sqrt(MAX(cost, 0));
    return true;
}

/* lmder asks for a Jacobian only at the point that it evaluated last. */
static int answer_minpack(void *context, int rows, int size, const double *unknowns,
                          double *residuals, double *jacobian, int stride, int request) {
    const Bundle *bundle = context;
    if (request == 1)
        return evaluate(bundle, unknowns, residuals) ? 0 : -1;
    for (int column = 0; request == 2 && column < size; column++)
        for (int row = 0; row < rows; row++)
            jacobian[column * stride + row] =
                row <= column ? bundle->normal[column * size + row] : 0;
    return 0;
}

/* A focal length counts as measured if the matches have at least halved the doubt about it. */
static void judge_lenses(const Bundle *bundle, double *scratch) {
    for (int i = 0; i < bundle->job->count; i++) {
        if (!bundle->start[i].placed)
            continue;
        const int slot = bundle->slots[i][TURNS + LOG_FOCAL];
        memset(scratch, 0, bundle->size * sizeof *scratch);
        scratch[slot] = 1;
        cholesky_forward(bundle->normal, bundle->size, scratch);
        double variance = 0;
        for (int j = 0; j < bundle->size; j++)
            variance += square(scratch[j]);
        WeftLensOrigin origin =
            is_hinted(bundle, i) ? WEFT_LENS_ORIGIN_HINTED : WEFT_LENS_ORIGIN_ASSUMED;
        if (sqrt(variance) < MIN(bundle->priors[slot].spread / 2, 0.1))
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
        /* However it ends, the unknowns are the best that it saw. */
        lmder(answer_minpack, bundle, rows, size, v[UNKNOWNS], v[RESIDUALS], jacobian, rows, 1e-4,
              1e-8, 0, MOST_STEPS, v[SCALES], 1, 1e6, 0, &evaluations, &jacobians, pivots, v[QTF],
              v[WORK], v[WORK + 1], v[WORK + 2], v[WORK + 3]);
        if (evaluate(bundle, v[UNKNOWNS], v[RESIDUALS]))
            judge_lenses(bundle, v[WORK]);
    }
    const WeftStatus status = memory && pivots ? WEFT_OK : FAIL_MEMORY(bundle->job->error);
    free(memory);
    free(pivots);
    return status;
}

double link_error(const Job *job, const Solution *solution, const Link *link) {
    double errors[MOST_MATCHES];
    const int count = MIN(link->matches.count, MOST_MATCHES);
    for (int i = 0; i < count; i++)
        errors[i] = match_error(solution, link,
                                &link->matches.items[i * link->matches.count / count], i % 2) /
                    job->pictures[link->pictures[i % 2]].span;
    return median(errors, count);
}

static double measure_noise(const Job *job, const Solution *solution) {
    double sum = 0, weight = 1e-9;
    for (int i = 0; i < solution->link_count; i++) {
        const Link *link = &solution->links[i];
        if (link->used) {
            const int count = MIN(link->matches.count, MOST_MATCHES);
            sum += count * link_error(job, solution, link);
            weight += count;
        }
    }
    return MAX(sum / weight, LEAST_NOISE);
}

WeftStatus bundle_adjust(Job *job, Solution *solution, Freedom freedom, double reach) {
    TRY(job_progress(job, job->done)); /* a large set spends long here, and may be cancelled */
    Bundle *bundle = calloc(1, sizeof *bundle);
    Prior *priors = calloc((size_t)job->count * SLOTS, sizeof *priors);
    WeftStatus status = bundle && priors ? WEFT_OK : FAIL_MEMORY(job->error);
    if (status == WEFT_OK) {
        *bundle = (Bundle){.job = job, .solution = solution, .reach = reach, .priors = priors};
        memcpy(bundle->start, solution->cameras, sizeof bundle->start);
        choose_unknowns(bundle, freedom);
        solution->noise = MIN(measure_noise(job, solution), reach);
        status = minimise(bundle);
        solution->noise = measure_noise(job, solution);
    }
    free(bundle);
    free(priors);
    return status;
}
