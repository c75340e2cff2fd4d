#include "job/geometry.h"

#include "job/ground_points.h"
#include "job/job.h"
#include "job/known_masks.h"
#include "job/view.h"

#include <math.h>
#include <stdlib.h>

WeftStatus geometry_check(const WeftJobParams *params, WeftError *error) {
    const char *lens_file = params->lens_files ? params->lens_files[0] : NULL;
    const char *rig_name = params->project ? params->project : "the rig";
    if (has_rig(params) &&
        (params->fov || params->lens == WEFT_LENS_HINT_FLAT || (params->lens && !lens_file)))
        return FAIL(error, WEFT_ERROR_USAGE,
                    "%s: it has its lenses; hints about the lens are for calibrating without a rig",
                    rig_name);
    if (lens_file && params->lens >= WEFT_LENS_HINT_EQUIRECT && params->lens != WEFT_LENS_HINT_FLAT)
        return FAIL(error, WEFT_ERROR_USAGE, "%s: a finished sphere takes no lens file", lens_file);
    if (lens_file && params->fov)
        return FAIL(error, WEFT_ERROR_USAGE,
                    "%s: it gives the field of view, so that takes no hint", lens_file);
    if (params->ground_points && !has_rig(params) && !lens_file)
        return FAIL(
            error, WEFT_ERROR_USAGE,
            "%s: ground points give only the poses; give the lenses in a lens file or a rig",
            params->ground_points);
    if (params->refines_lenses && (!lens_file || has_rig(params) || params->ground_points))
        return FAIL(error, WEFT_ERROR_USAGE,
                    "lenses are refined only from a lens file, while the pictures' overlaps are "
                    "calibrated; a rig or ground points keep them as they are");
    return WEFT_OK;
}

WeftStatus geometry_make_rig(WeftJob *job, WeftError *error) {
    const Inputs *inputs = &job->inputs;
    TRY(weft_rig_create(&job->rig, error));
    for (int index = 0; index < inputs->count; index++) {
        WeftCamera camera;
        weft_camera_defaults(&camera, sizeof camera);
        TRY(known_lens_apply(job, index, inputs->count, inputs->infos[index], &camera, error));
        TRY(weft_rig_add_camera(job->rig, &camera, inputs->infos[index]->name, error));
    }
    return weft_rig_set_parallax(job->rig, WEFT_PARALLAX_FLOW, error);
}

static const WeftMediaInfo *input_of(const WeftJob *job, int camera) {
    return job->inputs.count ? job->inputs.infos[job->position.sources[camera]] : NULL;
}

static WeftStatus replace_lenses(WeftJob *job, WeftError *error) {
    const int count = weft_rig_camera_count(job->rig);
    for (int index = 0; index < count; index++) {
        WeftCamera camera;
        weft_rig_get_camera(job->rig, index, &camera, sizeof camera);
        TRY(known_lens_apply(job, index, count, input_of(job, index), &camera, error));
        TRY(weft_rig_set_camera(job->rig, index, &camera, error));
    }
    return WEFT_OK;
}

/* The rig's old view was made for its old poses, so a bird's-eye view replaces it. */
static WeftStatus solve_ground(WeftJob *job, WeftError *error) {
    const int count = weft_rig_camera_count(job->rig);
    WeftImage *frames = calloc((size_t)count, sizeof *frames);
    if (!frames)
        return FAIL_MEMORY(error);
    for (int index = 0; index < count && job->inputs.count; index++)
        frames[index] = input_of(job, index)->picture;
    const WeftStatus status = ground_points_apply(job, job->inputs.count ? frames : NULL, error);
    free(frames);
    TRY(status);
    WeftView view;
    weft_rig_get_view(job->rig, &view, sizeof view);
    if (view.projection != WEFT_PROJECTION_GROUND)
        view_of_ground(job->rig, &view);
    return weft_rig_set_view(job->rig, &view, error);
}

static WeftStatus set_distance(WeftJob *job, WeftError *error) {
    const double distance = job->settings.params.distance;
    bool has_positions = false;
    WeftCamera camera;
    for (int index = 0; weft_rig_get_camera(job->rig, index, &camera, sizeof camera); index++)
        has_positions |= camera.position[0] || camera.position[1] || camera.position[2];
    if (!has_positions && isfinite(distance))
        log_line(&job->log, WEFT_LOG_WARNING,
                 "%s: its cameras have no positions, so the distance has no effect",
                 job->info.name);
    const WeftStatus status = weft_rig_set_distance(job->rig, distance, error);
    return name_failure(job->info.name, status ? WEFT_ERROR_USAGE : WEFT_OK, error);
}

WeftStatus geometry_complete(WeftJob *job, WeftError *error) {
    const WeftJobParams *params = &job->settings.params;
    if (job->lenses.count && has_rig(params))
        TRY(replace_lenses(job, error));
    TRY(known_masks_apply(job, error));
    TRY(known_circles_find(job, error));
    if (params->ground_points)
        TRY(solve_ground(job, error));
    return params->distance ? set_distance(job, error) : WEFT_OK;
}
