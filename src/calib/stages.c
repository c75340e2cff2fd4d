#include "calib/stages.h"

#include "base/cpu_level.h"
#include "calib/body.h"
#include "calib/draw.h"
#include "calib/export.h"
#include "calib/framing.h"
#include "calib/kind.h"
#include "calib/level.h"
#include "calib/lone_stack.h"
#include "calib/picture.h"
#include "calib/sky.h"
#include "calib/solve.h"
#include "calib/suitability.h"

/* What one run owns, so that each stage can simply return at its first failure. */
typedef struct Stages {
    Calibration *calib;
    Stacks stacks;
    Input shown[MAX_PICTURES]; /* One input of each stack. They borrow their frames. */
    Solution *solution;
    Shots shots;
    Report *report;
    WeftRig *rig, *middles;
} Stages;

/* A stack is fused in the frame of its middle exposure, so the other shots cover nothing more. */
static WeftStatus crop(Stages *stages, WeftView view) {
    WeftError *error = stages->calib->error;
    TRY(weft_rig_copy(stages->rig, &stages->middles, error));
    for (int index = 0; index < stages->shots.count; index++) {
        WeftCamera camera;
        weft_rig_get_camera(stages->rig, index, &camera, sizeof camera);
        camera.disabled |= !stages->shots.items[index].is_middle;
        TRY(weft_rig_set_camera(stages->middles, index, &camera, error));
    }
    TRY(framing_crop(stages->calib, stages->middles, view));
    weft_rig_get_view(stages->middles, &view, sizeof view);
    return weft_rig_set_view(stages->rig, &view, error);
}

static WeftStatus solve_panorama(Stages *stages) {
    Calibration *calib = stages->calib;
    const Stacks *stacks = &stages->stacks;
    if (!calib->knows_lenses)
        TRY(suitability_check(calib, stages->shown, stacks->count));
    TRY(pictures_prepare(calib, stages->shown, stacks->count));
    TRY(shots_list(calib, stacks, stacks->best, &stages->shots));
    TRY(solve(calib, &stages->solution));
    Solution *solution = stages->solution;
    TRY(draw_matches(calib, solution));
    level_solution(calib, solution);
    sky_place(calib, solution);
    shots_find_turns(calib, solution, stacks, &stages->shots);
    const WeftStatus status = report_solution(calib, solution, stages->report);
    report_shots(&stages->shots, stages->report);
    TRY(status);
    TRY(calibration_progress(calib, calib->done));
    WeftView view;
    TRY(framing_choose(calib, solution, &view));
    TRY(export_solution(calib, solution, &stages->shots, stages->rig));
    TRY(crop(stages, view));
    return body_mask(calib, solution, &stages->shots, &stages->rig);
}

/* A bracket of a dual fisheye is one stack of inputs too, but its lenses make a panorama. */
static WeftStatus solve_one_stack(Stages *stages) {
    Calibration *calib = stages->calib;
    const Stacks *stacks = &stages->stacks;
    Input *shown = stages->shown;
    TRY(kind_judge(shown, calib->error));
    const WeftPictureKind kind = shown->kind;
    if ((kind == WEFT_PICTURE_DUAL_FISHEYE && !calib->knows_lenses) ||
        calib->params->lens == WEFT_LENS_HINT_DUAL_FISHEYE)
        return solve_panorama(stages);
    *shown = stacks->inputs[stacks->middle[0]];
    shown->kind = kind;
    return lone_stack_solve(calib, stacks, shown, &stages->shots, stages->report, stages->rig);
}

static WeftStatus run(Stages *stages, const Input *inputs, int count) {
    Calibration *calib = stages->calib;
    Stacks *stacks = &stages->stacks;
    const int threads = calib->params->threads;
    TRY(pool_create(threads ? threads : cpu_core_count(), &calib->pool, calib->error));
    TRY(stacks_of_inputs(calib, inputs, count, stacks));
    for (int stack = 0; stack < stacks->count; stack++)
        stages->shown[stack] = inputs[stacks->best[stack]];
    TRY(weft_rig_create(&stages->rig, calib->error));
    TRY(stacks->count == 1 && count > 1 ? solve_one_stack(stages) : solve_panorama(stages));
    return calibration_progress(calib, 1);
}

WeftStatus stages_run(const WeftCalibrateParams *params, const Input *inputs, int count,
                      Report *report, WeftRig **rig, WeftError *error) {
    Stages *stages = calloc(1, sizeof *stages);
    if (!stages || !(stages->calib = calloc(1, sizeof *stages->calib))) {
        free(stages);
        return FAIL_MEMORY(error);
    }
    stages->calib->params = params;
    stages->calib->error = error;
    stages->calib->knows_lenses = inputs[0].info.lens != NULL;
    stages->calib->caller = pthread_self();
    stages->report = report;
    const WeftStatus status = run(stages, inputs, count);
    if (status)
        weft_rig_destroy(stages->rig);
    else
        *rig = stages->rig;
    weft_rig_destroy(stages->middles);
    solution_destroy(stages->solution);
    stacks_release(&stages->stacks);
    calibration_destroy(stages->calib);
    free(stages);
    return status;
}
