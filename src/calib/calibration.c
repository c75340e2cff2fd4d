#include "calib/calibration.h"

void calibration_destroy(Calibration *calib) {
    for (int i = 0; i < calib->count; i++)
        free(calib->pictures[i].corners);
    for (int i = 0; i < calib->pair_count; i++)
        free(calib->pairs[i].candidates.items);
    free(calib->pairs);
    pool_destroy(calib->pool);
    free(calib);
}

WeftStatus calibration_run(Calibration *calib, int count, PoolJob *run, void *context) {
    pool_run(calib->pool, count, run, context);
    return calib->out_of_memory ? FAIL_MEMORY(calib->error) : WEFT_OK;
}

void *calibration_alloc(Calibration *calib, size_t count, size_t size) {
    void *memory = calloc(MAX(count, 1), size);
    if (!memory)
        calib->out_of_memory = true;
    return memory;
}

WeftStatus calibration_progress(Calibration *calib, double done) {
    calib->done = done;
    if (calib->params->progress && !calib->params->progress(calib->params->user, done))
        return FAIL(calib->error, WEFT_ERROR_CANCELLED, "calibration was cancelled");
    return WEFT_OK;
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
