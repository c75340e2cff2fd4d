#include "calib/budget.h"

#include <malloc.h>

#include "base/calibration_limits.h"
#include "base/cpu_level.h"
#include "calib/feature_index.h"

#define MB 0x1p20
#define DEFAULT_BYTES (160 * MB)
/* This holds a picture's corners, its matches, and its part of the normal equations. */
#define PICTURE_BYTES (0.3 * MB)
#define FIXED_BYTES (6 * MB)  /* This is for the solutions, and for finding the crop. */
#define THREAD_BYTES (8 * MB) /* The search for a circle takes the most, after SIFT. */

double budget_frame_bytes(const Input *inputs, int count, const Input *model) {
    double bytes = 0;
    for (int i = 0; i < count; i++) {
        const Input *input = inputs[i].frame_count || !model ? &inputs[i] : model;
        const Gray *finest = input->frames[0].levels;
        bytes += 4.0 / 3 * finest->width * finest->height * input->frame_count;
        bytes += (double)input->clearance.width * input->clearance.height;
        if (inputs[i].info.mask && !inputs[i].borrows_mask)
            bytes += (double)weft_image_packed_bytes(inputs[i].info.mask);
    }
    return bytes;
}

double budget_picture_bytes(int features) {
    return PICTURE_BYTES + (double)features * (sizeof(Feature) + INDEX_BYTES_A_FEATURE);
}

static double first_pass_bytes(const Input *inputs, int count) {
    int moments = 1;
    for (int i = 0; i < count; i++)
        moments = MAX(moments, inputs[i].frame_count);
    return MAX(count, 2) * moments * budget_picture_bytes(FIRST_BUDGET.features);
}

static WeftStatus check_demand(const WeftCalibrateParams *params, Demand demand, const char *name,
                               WeftError *error) {
    const double needed = FIXED_BYTES + demand.shared + demand.each_thread;
    if (!params->memory_limit || needed <= (double)params->memory_limit)
        return WEFT_OK;
    return FAIL(error, WEFT_ERROR_LIMIT, "%s: " CALIBRATION_NEEDS_MEMORY " %.0f MB", name,
                ceil(needed / MB));
}

/* A second pass has the hungriest threads. It may not be needed, but that shows too late. */
WeftStatus budget_check(const WeftCalibrateParams *params, const Input *inputs, int count,
                        const Input *model, WeftError *error) {
    const Demand demand = {budget_frame_bytes(inputs, count, model) +
                               first_pass_bytes(inputs, count),
                           features_working_bytes(FULL_BUDGET) +
                               MIN(count, 8) * budget_picture_bytes(FULL_BUDGET.features)};
    return check_demand(params, demand, inputs[0].info.name, error);
}

static int count_threads(const Calibration *calib, Demand demand, int most) {
    const double held = FIXED_BYTES + calib->frame_bytes + demand.shared;
    const double limit = calib->params->memory_limit ? (double)calib->params->memory_limit
                                                     : MAX(DEFAULT_BYTES, 2 * held);
    return (int)CLAMP((limit - held) / demand.each_thread, 1, most);
}

WeftStatus budget_create_pool(Calibration *calib, const Input *inputs, int count) {
    const int threads = cpu_thread_count(calib->params->threads);
    TRY(budget_check(calib->params, inputs, count, NULL, calib->error));
    calib->frame_bytes = budget_frame_bytes(inputs, count, NULL);
    const Demand demand = {first_pass_bytes(inputs, count), THREAD_BYTES};
    return pool_create(count_threads(calib, demand, threads), &calib->pool, calib->error);
}

WeftStatus budget_run(Calibration *calib, Demand demand, int count, PoolJob *run, void *context) {
    Demand whole = demand;
    whole.shared += calib->frame_bytes;
    TRY(check_demand(calib->params, whole, calib->pictures[0].input->info.name, calib->error));
    Pool *all = calib->pool, *few = NULL;
    TRY(pool_create(count_threads(calib, demand, pool_threads(all)), &few, calib->error));
    malloc_trim(0);
    calib->pool = few;
    const WeftStatus status = calibration_run(calib, count, run, context);
    calib->pool = all;
    pool_destroy(few);
    malloc_trim(0);
    return status;
}
