#include "stitch_job.h"

#include "outputs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const Option rig_options[] = {
    OPTION("--rig", "FILE|dual-fisheye", parse_text, StitchOptions, rig,
           "a Hugin project, whose pictures the inputs replace in order; or two fisheyes back to "
           "back, in one input or two"),
    OPTION("--input-aspect", "RATIO", parse_ratio, StitchOptions, input_aspect,
           "the true shape of frames whose pixels are not square, such as 4:3", .low = 0.001,
           .high = 1000),
    {0},
};

void stitch_options_defaults(StitchOptions *options) {
    *options =
        (StitchOptions){.projection = -1, .hfov = NAN, .yaw = NAN, .pitch = NAN, .roll = NAN};
    weft_stitch_defaults(&options->params, sizeof options->params);
    mosaic_options_defaults(&options->mosaic);
}

bool is_project_name(const char *name) {
    /* PTGui's too, so that the rig's reader says what it is. */
    const char *extension = strrchr(name, '.');
    return extension && (!strcasecmp(extension, ".pto") || !strcasecmp(extension, ".pts"));
}

/* Takes the project out of the run's names, and leaves the inputs. */
static WeftStatus find_project(Run *run, const StitchOptions *options, const char **project,
                               WeftError *error) {
    int kept = 0;
    *project = is_dual_fisheye(options->rig) ? NULL : options->rig;
    for (int index = 0; index < run->name_count; index++) {
        char *name = run->names[index];
        if (!is_project_name(name))
            run->names[kept++] = name;
        else if (*project)
            return FAIL_USAGE(error, "%s: a second project after %s; give one", name, *project);
        else
            *project = name;
    }
    run->name_count = kept;
    return WEFT_OK;
}

static WeftStatus open_project_pictures(Run *run, StitchJob *job, WeftError *error) {
    const char *paths[WEFT_MAX_CAMERAS];
    for (int camera = 0; camera < weft_rig_camera_count(job->rig); camera++) {
        const char *path = weft_rig_camera_path(job->rig, camera);
        if (!path)
            return FAIL_USAGE(error, "%s: camera %d names no picture; name the inputs after it",
                              job->name, camera);
        /* A project may come from anyone, so it cannot make us open a connection. */
        if (strstr(path, "://"))
            return FAIL(error, WEFT_ERROR_DATA, "%s: %s is not a file; name the inputs after it",
                        job->name, path);
        paths[weft_rig_camera_source(job->rig, camera)] = path;
    }
    const WeftStatus status =
        inputs_open(run, paths, weft_rig_source_count(job->rig), true, &job->inputs, error);
    if (status == WEFT_ERROR_IO)
        set_failure(error, status, "%s; %s names it", error->message, job->name);
    return status;
}

static WeftStatus open_project(Run *run, StitchJob *job, WeftError *error) {
    TRY(outputs_spare_project(run, job->name, error));
    TRY(weft_rig_load(job->name, &job->rig, error));
    const int cameras = weft_rig_camera_count(job->rig), sources = weft_rig_source_count(job->rig);
    if (!cameras)
        return FAIL(error, WEFT_ERROR_DATA, "%s: it has no cameras", job->name);
    if (!run->name_count)
        return open_project_pictures(run, job, error);
    if (run->name_count == 1 && sources == 2) {
        TRY(open_lenses(run, &job->inputs, error));
        if (job->inputs.count == sources)
            return WEFT_OK;
    }
    if (run->name_count != cameras && run->name_count != sources)
        return sources == cameras
                   ? FAIL_USAGE(error, "%s: it takes %d inputs, one for each camera, not %d",
                                job->name, cameras, run->name_count)
                   : FAIL_USAGE(error,
                                "%s: it takes %d inputs, or %d with one for each camera, not %d",
                                job->name, sources, cameras, run->name_count);
    return inputs_open(run, (const char *const *)run->names, run->name_count, true, &job->inputs,
                       error);
}

static WeftStatus calibrate_job(Run *run, const StitchOptions *options, StitchJob *job,
                                WeftError *error) {
    CalibrationOptions calibration = options->calibration;
    calibration.input_aspect = options->input_aspect;
    if (options->rig)
        TRY(calibration_set_dual(&calibration, error));
    TRY(calibration_open_inputs(run, &calibration, &job->inputs, error));
    job->name = inputs_info(&job->inputs, 0)->name;
    return calibrate_inputs(run, &calibration, &job->inputs, &job->rig, error);
}

static WeftStatus attach_cameras(Run *run, const StitchOptions *options, StitchJob *job,
                                 WeftError *error) {
    const int cameras = weft_rig_camera_count(job->rig);
    TRY(stitching_init(&job->stitching, run, cameras, error));
    for (int index = 0; index < cameras; index++) {
        if (job->inputs.count != cameras)
            job->stitching.sources[index] = weft_rig_camera_source(job->rig, index);
        WeftCamera camera;
        weft_rig_get_camera(job->rig, index, &camera, sizeof camera);
        job->inputs.offsets[job->stitching.sources[index]] = camera.time_offset;
        if (options->input_aspect > 0) {
            camera.input_aspect = options->input_aspect;
            TRY(blame(job->name, weft_rig_set_camera(job->rig, index, &camera, error), error));
        }
    }
    return WEFT_OK;
}

WeftStatus stitch_job_open(Run *run, const StitchOptions *options, StitchJob *job,
                           WeftError *error) {
    if (options->size.width && options->width)
        return FAIL_USAGE(error, "--size and --width: give one of them");
    TRY(find_project(run, options, &job->name, error));
    const bool hinted =
        is_dual_fisheye(options->rig) || options->calibration.lens || options->calibration.fov;
    if (job->name && hinted)
        return FAIL_USAGE(
            error,
            "%s: it has its lenses; --lens, --fov and --rig dual-fisheye are for "
            "calibrating without a project (--hfov sets the panorama's field of view)",
            job->name);
    const bool has_project = job->name;
    job->demosaic = options->mosaic.params;
    mosaic_options_set_reading(&options->mosaic, run);
    TRY(has_project ? open_project(run, job, error) : calibrate_job(run, options, job, error));
    TRY(attach_cameras(run, options, job, error));
    if (has_project)
        TRY(inputs_sync(run, &job->inputs, error));
    return blame(job->name, choose_view(job->rig, options, &job->view, error), error);
}

WeftStatus stitch_job_plan(Run *run, StitchJob *job, const WeftStitchParams *params,
                           WeftError *error) {
    TRY(run_open_device(run, error));
    const double start = seconds_now();
    Stitching *stitching = &job->stitching;
    weft_stitcher_destroy(stitching->stitcher);
    stitching->stitcher = NULL;
    WeftDemosaicParams developments[WEFT_MAX_CAMERAS];
    const WeftDemosaicParams *each[WEFT_MAX_CAMERAS];
    for (int camera = 0; camera < stitching->camera_count; camera++) {
        developments[camera] = job->demosaic;
        developments[camera].sensor = inputs_info(&job->inputs, stitching->sources[camera])->sensor;
        each[camera] = &developments[camera];
    }
    WeftStitchParams complete = *params;
    complete.demosaic = each;
    const WeftStatus status =
        weft_stitcher_create(run->device, job->rig, stitching_frames(stitching, job->inputs.frames),
                             stitching->camera_count, &complete, &stitching->stitcher, error);
    run->stats.setup_seconds += seconds_now() - start;
    return blame(job->name, status, error);
}

void stitch_job_close(StitchJob *job) {
    stitching_close(&job->stitching);
    inputs_close(&job->inputs);
    weft_rig_destroy(job->rig);
    *job = (StitchJob){0};
}
