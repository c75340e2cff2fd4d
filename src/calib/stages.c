#include "calib/stages.h"

#include "calib/body.h"
#include "calib/budget.h"
#include "calib/draw.h"
#include "calib/export.h"
#include "calib/framing.h"
#include "calib/kind.h"
#include "calib/level.h"
#include "calib/lone_stack.h"
#include "calib/loose_joins.h"
#include "calib/picture.h"
#include "calib/sky.h"
#include "calib/solve.h"
#include "calib/stored.h"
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

/* Turns the solution into a report and a rig. */
static WeftStatus conclude(Stages *stages) {
    Calibration *calib = stages->calib;
    const Stacks *stacks = &stages->stacks;
    Solution *solution = stages->solution;
    shots_find_turns(calib, solution, stacks, &stages->shots);
    const WeftStatus status = report_solution(calib, solution, stages->report);
    report_shots(calib, &stages->shots, stages->report);
    if (!status)
        TRY(report_panoramas(calib, &stages->shots, stages->report));
    TRY(loose_joins_report(calib, solution, &stages->shots, stages->report));
    TRY(status);
    TRY(calibration_progress(calib, calib->done));
    WeftView view;
    if (calib->is_stored)
        weft_rig_get_view(calib->params->stored, &view, sizeof view);
    else if (solution->is_flat)
        view = solution->view;
    else
        TRY(framing_choose(calib, solution, &view));
    TRY(export_solution(calib, solution, &stages->shots, stages->rig));
    TRY(crop(stages, view));
    return body_mask(calib, solution, &stages->shots, &stages->rig);
}

static void level(const Calibration *calib, Solution *solution) {
    WeftCamera first = {.roll = calib->params->roll};
    if (calib->params->stored)
        weft_rig_get_camera(calib->params->stored, 0, &first, sizeof first);
    if (!calib->dual || isnan(first.roll)) {
        level_solution(calib, solution);
        return;
    }
    const Matrix3 rotation = matrix_from_pose(first.yaw, first.pitch, first.roll);
    level_by_pose(calib, solution, &rotation);
}

static WeftStatus solve_panorama(Stages *stages) {
    Calibration *calib = stages->calib;
    const Stacks *stacks = &stages->stacks;
    if (!calib->knows_lenses)
        TRY(suitability_check(calib, stages->shown, stacks->count));
    TRY(pictures_prepare(calib, stages->shown, stacks->count));
    TRY(shots_list(calib, stacks, stacks->best, &stages->shots));
    TRY(solve(calib, &stages->solution));
    TRY(draw_matches(calib, stages->solution));
    if (!stages->solution->is_flat) {
        level(calib, stages->solution);
        TRY(sky_place(calib, stages->solution));
    }
    return conclude(stages);
}

/* Frames of another shape leave the rig with no cameras. */
static WeftStatus solve_stored(Stages *stages) {
    Calibration *calib = stages->calib;
    const Stacks *stacks = &stages->stacks;
    bool fits;
    TRY(stored_prepare(calib, stages->shown, stacks->count, &fits));
    stages->report->doubts_stored = !fits;
    if (!fits)
        return WEFT_OK;
    TRY(shots_list(calib, stacks, stacks->best, &stages->shots));
    TRY(stored_solve(calib, &stages->solution));
    TRY(draw_matches(calib, stages->solution));
    return conclude(stages);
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
    TRY(budget_create_pool(calib, inputs, count));
    TRY(stacks_of_inputs(calib, inputs, count, stacks));
    for (int stack = 0; stack < stacks->count; stack++)
        stages->shown[stack] = inputs[stacks->best[stack]];
    TRY(weft_rig_create(&stages->rig, calib->error));
    calib->is_stored = calib->is_stored && !calib->knows_lenses &&
                       stacks->count == weft_rig_source_count(calib->params->stored);
    TRY(calib->is_stored                  ? solve_stored(stages)
        : stacks->count == 1 && count > 1 ? solve_one_stack(stages)
                                          : solve_panorama(stages));
    return stages->report->doubts_stored ? WEFT_OK : calibration_progress(calib, 1);
}

static WeftStatus run_once(const WeftCalibrateParams *params, bool uses_stored, const Input *inputs,
                           int count, Report *report, WeftRig **rig, WeftError *error) {
    Stages *stages = calloc(1, sizeof *stages);
    if (!stages || !(stages->calib = calloc(1, sizeof *stages->calib))) {
        free(stages);
        return FAIL_MEMORY(error);
    }
    stages->calib->params = params;
    stages->calib->error = error;
    stages->calib->knows_lenses = inputs[0].info.lens != NULL;
    stages->calib->is_stored = uses_stored;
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

/* The stored rig gives way if it made no cameras, or if the pictures alone match in another way.
 * They may also match in its own way, where a hand or a vehicle fills most of the overlap. */
static WeftStatus try_pictures_alone(WeftCalibrateParams params, const Input *inputs, int count,
                                     Report *report, WeftRig **rig, WeftError *error) {
    Report *other = calloc(1, sizeof *other);
    if (!other)
        return FAIL_MEMORY(error);
    params.lens = WEFT_LENS_HINT_DUAL_FISHEYE;
    WeftRig *found = NULL;
    const WeftStatus status = run_once(&params, false, inputs, count, other, &found, error);
    const bool has_both = !status && report->camera_count;
    const bool is_confirmed = has_both && stored_explains(*rig, found);
    const bool is_kept = is_confirmed || (has_both && !other->cameras[0].matches);
    report_clear(is_kept ? other : report);
    weft_rig_destroy(is_kept ? found : *rig);
    if (!is_kept) {
        *report = *other;
        *rig = found;
    }
    free(other);
    TRY(status);
    return is_confirmed ? WEFT_OK
                        : report_contradiction(inputs[0].info.name, is_kept, report, error);
}

WeftStatus stages_run(const WeftCalibrateParams *params, const Input *inputs, int count,
                      Report *report, WeftRig **rig, WeftError *error) {
    TRY(run_once(params, params->stored, inputs, count, report, rig, error));
    if (!report->doubts_stored)
        return WEFT_OK;
    const WeftStatus status = try_pictures_alone(*params, inputs, count, report, rig, error);
    if (status) {
        weft_rig_destroy(*rig);
        *rig = NULL;
    }
    return status;
}
