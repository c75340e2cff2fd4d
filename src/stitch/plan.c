#include "stitch/plan.h"

#include "base/error.h"
#include "base/util.h"

enum { REPORTS = 16 };

typedef struct Batch {
    PoolJob *run;
    void *context;
    int first;
} Batch;

static void run_in_batch(void *context, int job, int worker) {
    const Batch *batch = context;
    batch->run(batch->context, batch->first + job, worker);
}

WeftStatus plan_run(const Plan *plan, int count, PoolJob *run, void *context, WeftError *error) {
    const WeftProgress progress = plan->params.progress;
    Pool *pool = device_pool(plan->device);
    const int size = progress ? MAX(count / REPORTS, 2 * pool_threads(pool)) : count;
    for (Batch batch = {run, context, 0}; batch.first < count; batch.first += size) {
        const int jobs = MIN(size, count - batch.first);
        pool_run(pool, jobs, run_in_batch, &batch);
        if (progress && !progress(plan->params.user, (double)(batch.first + jobs) / count))
            return FAIL(error, WEFT_ERROR_CANCELLED, "planning was cancelled");
    }
    return WEFT_OK;
}
