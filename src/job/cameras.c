#include "job/cameras.h"

#include "base/camera_size.h"
#include "job/calibration.h"
#include "job/cropping.h"
#include "job/flight.h"
#include "job/geometry.h"
#include "job/job.h"
#include "job/lone_camera.h"
#include "job/nadir.h"
#include "job/named_files.h"
#include "job/position.h"
#include "job/reframe_view.h"
#include "job/resolution.h"
#include "job/rig_fit.h"
#include "job/shrink.h"
#include "job/view.h"

#include <math.h>
#include <string.h>

/* A camera's maker may put either lens in the middle of the sphere. A yaw of 0 is to look there, as
 * it does when the finished sphere is reframed. */
static WeftStatus face_stored_view(WeftRig *rig, const WeftRig *stored, WeftError *error) {
    WeftView view;
    weft_rig_get_view(stored, &view, sizeof view);
    TRY(weft_rig_rotate(rig, view.yaw, 0, 0, error));
    weft_rig_get_view(rig, &view, sizeof view);
    view.yaw = 0;
    return weft_rig_set_view(rig, &view, error);
}

static WeftStatus find_rig(WeftJob *job, const char *const *names, int count, WeftError *error) {
    if (count > WEFT_MAX_CALIBRATION_INPUTS)
        return FAIL(error, WEFT_ERROR_USAGE,
                    "%s: too many inputs: there are %d, and calibration takes %d",
                    names[WEFT_MAX_CALIBRATION_INPUTS], count, WEFT_MAX_CALIBRATION_INPUTS);
    TRY(own_file_open(job, names, count, error));
    if (count > 1 && job->settings.reframes && !job->own_file.gives_lenses &&
        job->settings.params.lens != WEFT_LENS_HINT_DUAL_FISHEYE)
        return FAIL(error, WEFT_ERROR_USAGE, "%s: a reframe takes one input; stitch several",
                    names[1]);
    job->info.name = own_file_name(job);
    TRY(inputs_sync(job, error));
    TRY(lone_camera_make_rig(job, error));
    if (!job->rig)
        TRY(found_rig_take(job, error));
    if (job->rig)
        return WEFT_OK;
    /* A cube map's faces are exact. Only two fisheyes are refined. */
    const WeftRig *stored = own_file_stored_rig(job);
    if (stored && weft_rig_camera_count(stored) != 2)
        return weft_rig_copy(stored, &job->rig, error);
    if (job->inputs.count == 1 && job->lenses.count == 1 && !job->settings.params.refines_lenses &&
        job->settings.params.lens != WEFT_LENS_HINT_DUAL_FISHEYE)
        return geometry_make_rig(job, error);
    const WeftStatus status = calibration_find_rig(job, error);
    if (!status)
        lens_shading_save(job);
    lens_shading_release(job);
    TRY(status);
    if (job->own_file.gives_lenses && job->telemetry->rig)
        TRY(face_stored_view(job->rig, job->telemetry->rig, error));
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
    if (count <= 2 && sources == 2) {
        TRY(own_file_open_for_rig(job, names, count, error));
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

/* The file counts offsets in frames, and was read as if it had the `assumed` rate. */
static WeftStatus time_frame_offsets(WeftJob *job, double assumed, WeftError *error) {
    if (!job->inputs.count || job->inputs.infos[0]->still) {
        if (job->settings.params.kind == WEFT_JOB_CALIBRATE)
            log_line(&job->log, WEFT_LOG_WARNING,
                     "%s: its offsets count frames, and %g a second are assumed; name the videos "
                     "to use their rate",
                     job->info.name, assumed);
        return WEFT_OK;
    }
    const WeftRate rate = job->inputs.infos[0]->rate;
    WeftCamera camera;
    for (int index = 0; weft_rig_get_camera(job->rig, index, &camera, sizeof camera); index++) {
        camera.time_offset *= assumed * rate.seconds / rate.frames;
        TRY(weft_rig_set_camera(job->rig, index, &camera, error));
    }
    return WEFT_OK;
}

static WeftStatus open_given_rig(WeftJob *job, const char *const *names, int count,
                                 WeftError *error) {
    const WeftJobParams *params = &job->settings.params;
    const char *rig_name = params->project ? params->project : "the rig";
    const WeftImportInfo *file = NULL;
    TRY(params->project ? known_import(job, params->project, &job->rig, &file, error)
                        : weft_rig_copy(params->rig, &job->rig, error));
    /* These files hold no panorama, so the importer has chosen the view. */
    job->has_project_view = !file || (file->has_poses && strcmp(file->file_type, "kalibr") != 0 &&
                                      strcmp(file->file_type, "basalt") != 0);
    /* One camera needs no pose. */
    if (file && !file->has_poses && !params->ground_points &&
        (count > 1 || weft_rig_camera_count(job->rig) > 1))
        return FAIL(error, WEFT_ERROR_USAGE,
                    "%s: it holds lenses but no poses, so it is no rig; give it as a lens file",
                    rig_name);
    /* A rig can be saved as a project without its pictures. */
    if (count || params->kind != WEFT_JOB_CALIBRATE)
        TRY(open_inputs_of_rig(job, rig_name, names, count, error));
    job->info.name = params->project || !job->inputs.count ? rig_name : job->inputs.infos[0]->name;
    if (file && !file->has_size)
        TRY(known_rig_take_sizes(job, error));
    return file && file->offset_rate ? time_frame_offsets(job, file->offset_rate, error) : WEFT_OK;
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

/* Makes a rig whose poses the ground points will give. */
static WeftStatus open_lenses(WeftJob *job, const char *const *names, int count, WeftError *error) {
    TRY(inputs_open(job, names, count, error));
    job->info.name = job->inputs.infos[0]->name;
    return geometry_make_rig(job, error);
}

static WeftStatus open_rig(WeftJob *job, const char *const *names, int count, WeftError *error) {
    const bool is_found = !has_rig(&job->settings.params) && !job->settings.params.ground_points;
    TRY(geometry_check(&job->settings.params, error));
    TRY(aim_read_log(job, error));
    TRY(known_lenses_read(job, error));
    TRY((is_found                         ? find_rig
         : has_rig(&job->settings.params) ? open_given_rig
                                          : open_lenses)(job, names, count, error));
    TRY(own_file_read_telemetry(job, error));
    if (job->inputs.count)
        TRY(attach_cameras(job, error));
    if (job->inputs.count && !is_found) {
        TRY(inputs_sync(job, error));
        rig_fit_check_offsets(job);
        rig_fit_check_order(job);
    }
    TRY(geometry_complete(job, error));
    return aim_level(job, error);
}

static WeftStatus choose_view(WeftJob *job, WeftError *error) {
    const Settings *settings = &job->settings;
    job->view = settings->view;
    if (!settings->stitch.view)
        weft_rig_get_view(job->rig, &job->view, sizeof job->view);
    double share;
    TRY(resolution_restore(job, &share, error));
    WeftJobParams params = settings->params;
    const bool turns_flat = flight_wants_flat(job);
    if (turns_flat) {
        params.projection = WEFT_PROJECTION_RECTILINEAR;
        log_line(&job->log, WEFT_LOG_INFO,
                 "%s: its hfov is under 180 degrees, so the view is rectilinear; for another, name "
                 "the projection",
                 params.path);
    }
    if (turns_flat || (!settings->stitch.view && settings->reframes))
        TRY(reframe_view(&job->view, job->rig, &params, error));
    TRY(name_failure(job->info.name, cropping_adjust_view(job, params, error), error));
    TRY(resolution_fit(job, share, error));
    if (!isnan(params.hfov) && !view_has_hfov(&job->view))
        log_line(&job->log, WEFT_LOG_WARNING, "a field of view has no effect on the %s projection",
                 weft_projection_name(job->view.projection));
    return WEFT_OK;
}

/* The project that is written names the inputs, and puts them in step. Hugin needs a camera to have
 * its picture's size, which control points would have to follow. */
static WeftStatus record_inputs(WeftJob *job, WeftError *error) {
    const char *paths[WEFT_MAX_CAMERAS];
    int points;
    weft_rig_control_points(job->rig, &points);
    WeftCamera camera;
    for (int index = 0; weft_rig_get_camera(job->rig, index, &camera, sizeof camera); index++) {
        const int input = job->position.sources[index];
        paths[index] = job->inputs.infos[input]->name;
        camera.time_offset = job->inputs.offsets[input];
        const WeftImage *frame = &job->inputs.pictures[input];
        if (camera.intrinsics.model && !points &&
            shapes_agree(frame->width, frame->height, camera.width, camera.height))
            lens_scale(&camera, frame->width, frame->height);
        TRY(weft_rig_set_camera(job->rig, index, &camera, error));
    }
    return weft_rig_set_camera_paths(job->rig, paths, error);
}

WeftStatus cameras_calibrate(WeftJob *job, const char *const *names, int count, WeftError *error) {
    const Settings *settings = &job->settings;
    TRY(open_rig(job, names, count, error));
    if (count && (has_rig(&job->settings.params) || settings->params.ground_points))
        TRY(record_inputs(job, error));
    if (settings->stitch.parallax)
        TRY(weft_rig_set_parallax(job->rig, settings->stitch.parallax, error));
    weft_rig_get_view(job->rig, &job->view, sizeof job->view);
    if (view_is_adjusted(&settings->params) || aim_has_turned_rig(job)) {
        TRY(choose_view(job, error));
        TRY(weft_rig_set_view(job->rig, &job->view, error));
    } else {
        double share;
        TRY(resolution_restore(job, &share, error));
        TRY(resolution_fit(job, share, error));
    }
    cropping_report(job);
    return WEFT_OK;
}

WeftStatus cameras_open(WeftJob *job, const char *const *names, int count, WeftError *error) {
    TRY(nadir_read(job, error));
    TRY(open_rig(job, names, count, error));
    TRY(flight_read(job, error));
    TRY(choose_view(job, error));
    job->info.view = &job->view;
    TRY(shrink_inputs(job, error));
    TRY(aim_open(job, error));
    const WeftStatus status = stitching_plan_rig(job, error);
    /* Planning reads the first frames. If it refuses their shape, their kind may be the cause. */
    if (has_rig(&job->settings.params) && job->inputs.frames && status != WEFT_ERROR_CANCELLED)
        TRY(rig_fit_check_kinds(job, error));
    TRY(status);
    flight_check_times(job);
    cropping_report(job);
    return nadir_lay(job, error);
}
