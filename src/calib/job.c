#include "calib/job.h"

void job_destroy(Job *job) {
    for (int i = 0; i < job->count; i++)
        free(job->pictures[i].spots);
    for (int i = 0; i < job->pair_count; i++)
        free(job->pairs[i].candidates.items);
    free(job->pairs);
    pool_destroy(job->pool);
    free(job);
}

WeftStatus job_run(Job *job, int count, PoolJob *run, void *context) {
    pool_run(job->pool, count, run, context);
    return job->out_of_memory ? FAIL_MEMORY(job->error) : WEFT_OK;
}

void *job_alloc(Job *job, size_t count, size_t size) {
    void *memory = calloc(MAX(count, 1), size);
    if (!memory)
        job->out_of_memory = true;
    return memory;
}

WeftStatus job_progress(Job *job, double done) {
    job->done = done;
    if (job->params->progress && !job->params->progress(job->params->user, done))
        return FAIL(job->error, WEFT_ERROR_CANCELLED, "calibration was cancelled");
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

int solution_placed(const Job *job, const Solution *solution) {
    int placed = 0;
    for (int i = 0; i < job->count; i++)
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
    return distance2(expected, match->at[side]);
}
