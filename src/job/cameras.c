#include "job/cameras.h"

#include "job/calibration.h"
#include "job/job.h"
#include "job/named_files.h"
#include "job/position.h"
#include "job/rig_fit.h"
#include "job/view.h"

WeftStatus cameras_calibrate(WeftJob *job, const char *const *names, int count, WeftError *error) {
    if (count > WEFT_MAX_CALIBRATION_INPUTS)
        return FAIL(error, WEFT_ERROR_USAGE,
                    "%s: too many inputs: there are %d, and calibration takes %d",
                    names[WEFT_MAX_CALIBRATION_INPUTS], count, WEFT_MAX_CALIBRATION_INPUTS);
    TRY(inputs_open_lenses(job, names, count, error));
    job->info.name = job->inputs.infos[0]->name;
    TRY(inputs_sync(job, error));
    const WeftStatus status = calibration_find_rig(job, error);
    if (!status)
        lens_shading_save(job);
    lens_shading_release(job);
    TRY(status);
    const WeftParallax given = job->settings.stitch.parallax;
    return weft_rig_set_parallax(job->rig, given ? given : WEFT_PARALLAX_FLOW, error);
}

static WeftStatus open_own_pictures(WeftJob *job, const char *rig_name, WeftError *error) {
    const char *paths[WEFT_MAX_CAMERAS] = {0};
    for (int camera = 0; camera < weft_rig_camera_count(job->rig); camera++) {
        const char *path = weft_rig_camera_path(job->rig, camera);
        if (!path)
            return FAIL(error, WEFT_ERROR_USAGE,
                        "%s: camera %d names no picture; name the inputs after it", rig_name,
                        camera);
        paths[weft_rig_camera_source(job->rig, camera)] = path;
    }
    for (int source = 0; source < weft_rig_source_count(job->rig); source++)
        TRY(named_files_check(paths[source], rig_name, &job->log, error));
    const WeftStatus status = inputs_open(job, paths, weft_rig_source_count(job->rig), error);
    if (status == WEFT_ERROR_IO)
        error_set(error, status, "%s; %s names it", error->message, rig_name);
    return status;
}

static WeftStatus open_inputs_of_rig(WeftJob *job, const char *rig_name, const char *const *names,
                                     int count, WeftError *error) {
    const int cameras = weft_rig_camera_count(job->rig), sources = weft_rig_source_count(job->rig);
    if (!cameras)
        return FAIL(error, WEFT_ERROR_DATA, "%s: it has no cameras", rig_name);
    if (!count)
        return open_own_pictures(job, rig_name, error);
    if (count == 1 && sources == 2) {
        TRY(inputs_open_lenses(job, names, count, error));
        if (job->inputs.count == sources)
            return WEFT_OK;
    }
    if (count == cameras || count == sources)
        return inputs_open(job, names, count, error);
    if (sources == cameras)
        return FAIL(error, WEFT_ERROR_USAGE, "%s: it takes %d inputs, one for each camera, not %d",
                    rig_name, cameras, count);
    return FAIL(error, WEFT_ERROR_USAGE,
                "%s: it takes %d inputs, or %d with one for each camera, not %d", rig_name, sources,
                cameras, count);
}

static WeftStatus open_given_rig(WeftJob *job, const char *const *names, int count,
                                 WeftError *error) {
    const WeftJobParams *params = &job->settings.params;
    const char *rig_name = params->project ? params->project : "the rig";
    if (params->lens || params->fov)
        return FAIL(error, WEFT_ERROR_USAGE,
                    "%s: it has its lenses; hints about the lens are for calibrating without a rig",
                    rig_name);
    TRY(params->project ? weft_rig_load(params->project, &job->rig, error)
                        : weft_rig_copy(params->rig, &job->rig, error));
    TRY(open_inputs_of_rig(job, rig_name, names, count, error));
    job->info.name = params->project ? params->project : job->inputs.infos[0]->name;
    return WEFT_OK;
}

/* Gives each camera its input, and each input its camera's time offset. */
static WeftStatus attach_cameras(WeftJob *job, WeftError *error) {
    const int cameras = weft_rig_camera_count(job->rig);
    const double input_aspect = job->settings.params.input_aspect;
    TRY(position_init(job, cameras, error));
    int *sources = job->position.sources;
    for (int index = 0; index < cameras; index++) {
        if (job->inputs.count != cameras)
            sources[index] = weft_rig_camera_source(job->rig, index);
        WeftCamera camera;
        weft_rig_get_camera(job->rig, index, &camera, sizeof camera);
        job->inputs.offsets[sources[index]] = camera.time_offset;
        if (input_aspect > 0) {
            camera.input_aspect = input_aspect;
            TRY(name_failure(job->info.name, weft_rig_set_camera(job->rig, index, &camera, error),
                             error));
        }
    }
    return WEFT_OK;
}

WeftStatus cameras_open(WeftJob *job, const char *const *names, int count, WeftError *error) {
    const Settings *settings = &job->settings;
    const bool has_rig = settings->params.project || settings->params.rig;
    TRY(has_rig ? open_given_rig(job, names, count, error)
                : cameras_calibrate(job, names, count, error));
    TRY(attach_cameras(job, error));
    if (has_rig) {
        TRY(inputs_sync(job, error));
        rig_fit_check_offsets(job);
    }
    job->view = settings->view;
    if (!settings->stitch.view)
        weft_rig_get_view(job->rig, &job->view, sizeof job->view);
    TRY(name_failure(job->info.name, view_adjust(&job->view, job->rig, &settings->params, error),
                     error));
    job->info.view = &job->view;
    const WeftStatus status = stitching_plan_rig(job, error);
    /* Planning reads the first frames. If it refuses their shape, their kind may be the cause. */
    if (has_rig && job->inputs.frames && status != WEFT_ERROR_CANCELLED)
        TRY(rig_fit_check_kinds(job, error));
    return status;
}
