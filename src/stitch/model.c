#include "stitch/model.h"

#include "base/error.h"
#include "base/util.h"
#include "seam/trim.h"
#include "stitch/relight.h"
#include "stitch/roll_call.h"
#include "stitch/visibility.h"

#include <string.h>

/* A feathered seam's ramp reaches this fraction of the grid's size to each side. */
#define FEATHER_FRACTION (1.0 / 60)

/* This keeps noise and very small savings from moving a seam off the middle of its overlap. */
enum { FIRST_MOVE_PENALTY = 24 };

/* Gains within this factor of each other clip at much the same light. */
#define LIKE_GAINS 1.03

enum { H273_LINEAR = 8 };

/* The gain that moves the midtones by the stops that the caller asked for. */
static double level_of_ev(const Plan *plan, const ColorGain *gain) {
    const bool is_linear = plan->formats.output.color.transfer == H273_LINEAR ||
                           (plan->scene.is_rig && plan->scene.maps[0].photometry.output_linear &&
                            plan->params.exposure == WEFT_EXPOSURE_RIG);
    const double gamma = is_linear ? 1 : gain->pivot ? SRGB_POWER : CODING_GAMMA;
    return exact_exp2(plan->params.ev / (plan_has_radiance(plan) ? 6 : gamma) /
                      response_slope(gain->rolloff, MID_GREY));
}

static bool fits_range(const Plan *plan) {
    return !plan_has_radiance(plan) && plan->params.exposure == WEFT_EXPOSURE_AUTO;
}

static bool gains_are_unlike(const ColorGain *gains, int count) {
    double least = INFINITY, most = 0;
    for (const ColorGain *gain = gains; gain < gains + count; gain++) {
        least = fmin(least, gain->gains[1]);
        most = fmax(most, gain->gains[1] * gain->vignette[1][GAIN_STEPS]);
    }
    return most > LIKE_GAINS * least;
}

static void set_next_gains(RigModel *model, const Plan *plan) {
    const int count = plan->scene.count;
    for (int camera = 0; camera < count; camera++) {
        const bool by_rig = plan->params.exposure == WEFT_EXPOSURE_RIG && plan->scene.is_rig &&
                            !model->sources[camera].curves.handle;
        model->matching[camera] = by_rig ? color_gain_of_rig(&plan->scene.maps[camera])
                                         : exposure_gain(&model->exposure, camera);
        if (plan->params.exposure == WEFT_EXPOSURE_RIG && plan->scene.is_rig)
            shading_undo_saved(plan, camera, &model->matching[camera]);
    }
    const bool has_levels = model->levels.wanted && model->exposure.has_begun;
    if (has_levels)
        levels_choose(&model->levels, plan, &model->survey, model->matching);
    model->next_are_unlike = has_levels && gains_are_unlike(model->matching, count);
    for (int camera = 0; camera < count; camera++) {
        const ColorGain *gain = &model->matching[camera];
        Tone tone = {.level = level_of_ev(plan, gain), .white = 1};
        tone.dimming = fmin(tone.level, 1);
        if (has_levels)
            levels_apply(&model->levels, plan, &model->survey, camera, gain, &tone);
        else if (plan->params.ev && !plan_has_radiance(plan))
            tone.shoulder = levels_shoulder(tone.level - 1);
        color_gain_encode(plan, camera, gain, &tone, &model->next_gains[camera].color);
    }
}

/* Only one stage's part of the spool is in memory at a time. `start` is where that part began. */
static void end_stage(RigModel *model, const Arena *arena, size_t *start) {
    model->stage_bytes = MAX(model->stage_bytes, arena->spooled_bytes - *start);
    *start = arena->spooled_bytes;
    weft_spool_trim(arena->spool);
}

/* Exposure takes its samples from the whole overlaps first. In narrow ones, parallax along a single
 * edge such as the horizon would bias the gains. */
static WeftStatus trim_overlaps(RigModel *model, Plan *plan, Footprints *footprints,
                                WeftError *error) {
    Layout whole;
    Overlaps overlaps = {0};
    WeftStatus status = layout_init(&whole, &plan->grid.cells, footprints->layers,
                                    plan->scene.count, footprints->cells, error);
    footprints_release(footprints);
    if (!status && plan->params.exposure == WEFT_EXPOSURE_AUTO)
        status = overlaps_find(&overlaps, plan, &whole, error);
    if (!status)
        exposure_plan(&model->exposure, plan, &overlaps, &model->absence);
    free(overlaps.probes);
    if (!status)
        status = footprints_trim(footprints, &whole, device_pool(plan->device), error);
    layout_release(&whole);
    return status;
}

static WeftStatus plan_seams(RigModel *model, Plan *plan, Footprints *footprints,
                             WeftError *error) {
    const SeamGrid *grid = &plan->grid.cells;
    SeamFinderParams params = {.mode = plan->params.seam,
                               .still = plan->params.still,
                               .has_motion_cost = true,
                               .has_off_centre_cost = true,
                               .allows_absence = true,
                               .move_penalty = FIRST_MOVE_PENALTY,
                               .spool = plan->model_arena.spool};
    weft_seam_defaults(&params.costs, sizeof params.costs);
    if (plan->params.blend == WEFT_BLEND_FEATHER)
        params.feather = MAX((int)(sqrt(2.0 * grid->width * grid->height) * FEATHER_FRACTION), 1);
    TRY(visibility_find(footprints, plan, error));
    if ((model->is_trimmed = plan_trims_overlaps(plan)))
        TRY(trim_overlaps(model, plan, footprints, error));
    TRY(seam_finder_plan(&model->seam_finder, plan->device, grid, footprints->layers,
                         plan->scene.count, footprints->cells, &params, error));
    end_stage(model, &model->seam_finder.arena, &(size_t){0});
    return WEFT_OK;
}

static WeftStatus plan_overlaps(RigModel *model, Plan *plan, WeftError *error) {
    Overlaps overlaps;
    TRY(overlaps_find(&overlaps, plan, &model->seam_finder.layout, error));
    size_t start = plan->model_arena.spooled_bytes;
    parallax_plan(&model->flow, plan, &model->seam_finder);
    end_stage(model, &plan->model_arena, &start);
    if (!model->is_trimmed)
        exposure_plan(&model->exposure, plan, &overlaps, &model->absence);
    if (fits_range(plan) && model->exposure.pair_count)
        levels_plan(&model->levels, plan);
    if (model->levels.wanted)
        survey_plan(&model->survey, plan, model->absence.is_absent);
    bands_plan(&model->bands, plan, &overlaps, &model->seam_finder);
    end_stage(model, &plan->model_arena, &start);
    return WEFT_OK;
}

WeftStatus model_plan(RigModel *model, Plan *plan, const Source *sources, WeftError *error) {
    model->sources = sources;
    model->gains = arena_host(&plan->model_arena, plan->scene.count * sizeof *model->gains);
    model->next_gains = arena_host(&plan->model_arena, plan->scene.count * sizeof *model->gains);
    model->matching = arena_host(&plan->model_arena, plan->scene.count * sizeof *model->matching);
    model->absent = arena_host(&plan->model_arena, plan->scene.count * sizeof *model->absent);
    model->blank = arena_host(&plan->model_arena, roll_call_blank_bytes(plan));
    absence_plan(&model->absence, plan);
    Footprints footprints = {0};
    const WeftStatus status = plan_seams(model, plan, &footprints, error);
    footprints_release(&footprints);
    TRY(status);
    TRY(plan_overlaps(model, plan, error));
    TRY(arena_status(&plan->model_arena, error));
    set_next_gains(model, plan);
    return WEFT_OK;
}

void model_release(RigModel *model, WeftDevice *device) {
    fence_destroy(device, &model->exposure.measured);
    fence_destroy(device, &model->absence.uploaded);
    fence_destroy(device, &model->flow.strips.uploaded);
    seam_finder_release(&model->seam_finder);
}

WeftStatus model_plan_again(RigModel *model, Plan *plan, const Source *sources, WeftError *error) {
    model_update_gains(model, plan);
    const Exposure earlier = model->exposure;
    const Clipping *clipping = model->survey.clipping;
    Arena earlier_arena = plan->model_arena;
    model_release(model, plan->device);
    *model = (RigModel){0};
    plan->model_arena = (Arena){.device = plan->device, .spool = earlier_arena.spool};
    const WeftStatus status = model_plan(model, plan, sources, error);
    if (!status) {
        exposure_resume(&model->exposure, &earlier);
        if (clipping && model->survey.clipping)
            memcpy(model->survey.clipping, clipping, plan->scene.count * sizeof *clipping);
        set_next_gains(model, plan);
    }
    arena_release(&earlier_arena);
    return status;
}

void model_reset(RigModel *model, const Plan *plan) {
    seam_finder_reset(&model->seam_finder);
    model->flow.frames = 0;
    model->exposure.has_begun = model->exposure.is_pending = model->has_frame = false;
    set_next_gains(model, plan);
}

static bool starts_afresh(const RigModel *model, const Plan *plan) {
    return plan->params.still || !model->exposure.has_begun;
}

void model_update_gains(RigModel *model, const Plan *plan) {
    if (!model->exposure.is_pending)
        return;
    const bool afresh = starts_afresh(model, plan);
    exposure_update(&model->exposure, plan, afresh);
    survey_update(&model->survey, afresh);
    set_next_gains(model, plan);
}

void model_measure(RigModel *model, const Plan *plan, FrameSet *set, const bool *absent) {
    const DeviceRef frames = frame_set_base(set);
    model->is_blended_early = false;
    absence_measure(&model->absence, plan, absent);
    seam_finder_set_absent(&model->seam_finder, absent);
    flow_measure(&model->flow, frames, set->cameras, absent);
    weft_spool_trim(plan->model_arena.spool);
    device_branch(plan->device, BRANCH_SIDE);
    /* The exposure's wait for its own probes covers these too. */
    survey_measure(&model->survey, frames, set->cameras, starts_afresh(model, plan));
    if (model->exposure.pair_count)
        exposure_measure(&model->exposure, plan, &model->flow, frames, set->cameras);
    device_branch(plan->device, BRANCH_MAIN);
    /* A camera that is back may have another exposure, so its gain cannot lag by a frame. */
    if (model->exposure.pair_count && (starts_afresh(model, plan) || model->absence.any_back)) {
        model_update_gains(model, plan);
        frame_set_upload_cameras(set, plan, model->next_gains);
    }
    memcpy(model->gains, model->next_gains, plan->scene.count * sizeof *model->gains);
    model->are_unlike = model->next_are_unlike;
    /* Centre seams need no costs, but the caller may ask for them once the frames are gone. */
    if (model->bands.top || model->are_unlike || seam_finder_needs_cells(&model->seam_finder) ||
        plan->params.seam == WEFT_SEAM_CENTRE)
        bands_probe(&model->bands, plan, &model->flow, frames, set->cameras);
    weft_spool_trim(plan->model_arena.spool);
    seam_finder_measure(&model->seam_finder, model->bands.pictures);
    device_join(plan->device);
}

static void queue_blend(RigModel *model, const Plan *plan) {
    absence_blend(&model->absence, plan, model->absent);
    model->field = model->flow.field;
    model->weights_version += model->field.handle != NULL;
    bands_centre(&model->bands, plan, &model->absence, model->are_unlike);
    bands_blend(&model->bands, plan);
}

bool model_blend_early(RigModel *model, const Plan *plan) {
    model->is_blended_early = model->has_frame && !model->are_unlike && !plan->params.still;
    if (model->is_blended_early)
        queue_blend(model, plan);
    return model->is_blended_early;
}

WeftStatus model_blend(RigModel *model, const Plan *plan, WeftError *error) {
    bool changed = false;
    TRY(seam_finder_update(&model->seam_finder, &changed, error));
    weft_spool_trim(plan->model_arena.spool);
    model->weights_version += changed;
    model->has_frame = true;
    if (!model->is_blended_early)
        queue_blend(model, plan);
    else if (changed)
        bands_blend(&model->bands, plan);
    model->seam_finder.is_overwritten = model->are_unlike;
    return WEFT_OK;
}
