#include "calib/calibration.h"

#include "calib/pairs.h"

void calibration_destroy(Calibration *calib) {
    for (int i = 0; i < calib->count; i++)
        free(calib->pictures[i].corners);
    for (int i = 0; i < calib->pair_count; i++)
        free(calib->pairs[i].candidates.items);
    free(calib->pairs);
    solution_destroy(calib->flat_rival);
    pool_destroy(calib->pool);
    free(calib);
}

bool calibration_is_cancelled(Calibration *calib) {
    const WeftCalibrateParams *params = calib->params;
    if (!calib->cancelled && params->progress && pthread_equal(pthread_self(), calib->caller))
        calib->cancelled = !params->progress(params->user, calib->done);
    return calib->cancelled;
}

typedef struct Batch {
    Calibration *calib;
    PoolJob *run;
    void *context;
} Batch;

static void run_unless_cancelled(void *context, int job, int worker) {
    const Batch *batch = context;
    if (!calibration_is_cancelled(batch->calib))
        batch->run(batch->context, job, worker);
}

WeftStatus calibration_run(Calibration *calib, int count, PoolJob *run, void *context) {
    pool_run(calib->pool, count, run_unless_cancelled, &(Batch){calib, run, context});
    return calib->out_of_memory ? FAIL_MEMORY(calib->error)
                                : calibration_progress(calib, calib->done);
}

void *calibration_alloc(Calibration *calib, size_t count, size_t size) {
    void *memory = calloc(MAX(count, 1), size);
    if (!memory)
        calib->out_of_memory = true;
    return memory;
}

void *shrink_to_fit(void *items, size_t count, size_t size) {
    void *smaller = items ? realloc(items, MAX(count, 1) * size) : NULL;
    return smaller ? smaller : items;
}

WeftStatus calibration_progress(Calibration *calib, double done) {
    calib->done = done;
    if (calibration_is_cancelled(calib))
        return FAIL(calib->error, WEFT_ERROR_CANCELLED, "calibration was cancelled");
    return WEFT_OK;
}

WeftStatus calibration_list_pairs(Calibration *calib) {
    return calib->count <= FEW_PICTURES ? pairs_add(calib, NULL) : WEFT_OK;
}

static int compare_pairs(const void *first, const void *second) {
    const int *a = ((const Pair *)first)->pictures, *b = ((const Pair *)second)->pictures;
    return choice_index(a[0], a[1]) - choice_index(b[0], b[1]);
}

Pair *calibration_pair(const Calibration *calib, int a, int b) {
    return bsearch(&(Pair){.pictures = {a, b}}, calib->pairs, calib->pair_count,
                   sizeof *calib->pairs, compare_pairs);
}

void solution_destroy(Solution *solution) {
    if (!solution)
        return;
    for (int i = 0; i < solution->link_count; i++)
        free(solution->links[i].matches.items);
    free(solution->links);
    free(solution);
}

int solution_placed(const Calibration *calib, const Solution *solution) {
    int placed = 0;
    for (int i = 0; i < calib->count; i++)
        placed += solution->cameras[i].placed;
    return placed;
}

bool camera_transfer(const Camera *from, const Camera *to, const double at[2], double result[2]) {
    double ray[3];
    if (!lens_unproject(&from->lens, at, ray))
        return false;
    matrix_undo(&from->rotation, ray, ray);
    if (from->faces_plane) {
        const double distance = (1 - from->position[2]) / ray[2];
        for (int axis = 0; axis < 3; axis++)
            ray[axis] = from->position[axis] + distance * ray[axis] - to->position[axis];
        if (!(distance > 0) || !vector_normalize(ray))
            return false;
    }
    matrix_apply(&to->rotation, ray, ray);
    return lens_project(&to->lens, ray, result, NULL);
}

double match_error(const Solution *solution, const Link *link, const Match *match, int side) {
    double expected[2];
    if (!camera_transfer(&solution->cameras[link->pictures[!side]],
                         &solution->cameras[link->pictures[side]], match->at[!side], expected))
        return WEFT_MAX_SIDE;
    return distance_2d(expected, match->at[side]);
}
