/* Telling the caller what lens shading has been found. */
#include "stitch/stitcher.h"

#include "base/error.h"
#include "base/util.h"

/* Losses are rounded to one part in this many, which keeps a project's lines short. */
#define PRECISION 10000

WeftStatus weft_stitcher_get_shading(WeftStitcher *stitcher, int camera,
                                     double shading[3][WEFT_SHADING_STEPS + 1], WeftError *error) {
    TRY(check_at_rest(stitcher, error));
    const Plan *plan = &stitcher->plan;
    if (!shading || camera < 0 || camera >= plan->scene.count)
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "a camera from 0 to %d and a place for its shading are needed",
                    plan->scene.count - 1);
    if (!plan->scene.is_rig || plan->params.exposure != WEFT_EXPOSURE_AUTO ||
        !stitcher->model.has_frame)
        return FAIL(
            error, WEFT_ERROR_ARGUMENT,
            "shading is found only for a rig, with automatic exposure, from a finished frame");
    model_update_gains(&stitcher->model, plan);
    double logs[SHADING_KNOTS][3];
    exposure_falloff(&stitcher->model.exposure, camera, logs);
    for (int color = 0; color < 3; color++)
        for (int knot = 0; knot < SHADING_KNOTS; knot++) {
            const double loss =
                CLAMP(1 - exact_exp(logs[knot][color]), LEAST_SHADING_LOSS, MOST_SHADING_LOSS);
            shading[color][knot] = floor(loss * PRECISION + 0.5) / PRECISION;
        }
    return WEFT_OK;
}
