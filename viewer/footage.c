#include "footage.h"

#include "run.h"
#include "stitch_options.h"

#include <math.h>
#include <string.h>
#include <strings.h>
#include <weft/path.h>

static bool names_a_rig(const Run *run) {
    const Options *options = &run->options;
    return run->name_count != 1 || is_project_name(run->names[0]) || options->rig ||
           options->job.lens || options->job.fov || options->lens_files.items[0];
}

static bool has_stitch_options(const Options *options) {
    const WeftJobParams *job = &options->job;
    const WeftStitchParams *stitch = &options->stitch;
    return options->size.width || job->width || job->projection >= 0 || job->crop ||
           stitch->interp || stitch->seam || stitch->blend || stitch->exposure ||
           stitch->parallax || options->masks.items[0] || job->ground_points || job->distance ||
           job->extent[0] || job->refines_lenses || job->on_loss || job->sync || job->dump_folder;
}

static bool has_aim_options(const WeftJobParams *job) {
    return !isnan(job->hfov) || !isnan(job->yaw) || !isnan(job->pitch) || !isnan(job->roll);
}

static bool has_motion_options(const WeftJobParams *job) {
    return job->level || job->stabilise || job->motion || !isnan(job->motion_offset);
}

/* The job reads the telemetry again, and reports whatever is wrong with it. */
static bool is_unstitched(const char *name) {
    WeftTelemetry *telemetry = NULL;
    weft_telemetry_read(name, true, NULL, NULL, &telemetry, NULL);
    const bool result = telemetry && telemetry->is_unstitched;
    weft_telemetry_free(telemetry);
    return result;
}

/* The sphere stays whole, so that one can look round it, and a field of view is the window's. */
static WeftStatus open_sphere(Run *run, double *hfov, WeftError *error) {
    WeftJobParams *job = &run->options.job;
    TRY(stitch_options_translate(run, error));
    if (job->projection < 0) {
        job->projection = WEFT_PROJECTION_EQUIRECT;
        *hfov = job->hfov;
        job->hfov = NAN;
    }
    return run_open_job(run, WEFT_JOB_REFRAME, error);
}

static WeftStatus open_job(Run *run, FootageInfo *info, WeftError *error) {
    if (names_a_rig(run) || is_unstitched(run->names[0])) {
        TRY(stitch_options_translate(run, error));
        TRY(run_open_job(run, WEFT_JOB_STITCH, error));
        info->rig = weft_job_info(run->job)->rig;
        return WEFT_OK;
    }
    if (has_motion_options(&run->options.job))
        return open_sphere(run, &info->hfov, error);
    if (has_stitch_options(&run->options))
        return FAIL_USAGE(error,
                          "%s: one input is shown as it is; options for stitching need --rig",
                          run->names[0]);
    if (has_aim_options(&run->options.job))
        return open_sphere(run, &info->hfov, error);
    return run_open_job(run, WEFT_JOB_COPY, error);
}

static double choose_pixel_aspect(const Run *run, const WeftJobInfo *job) {
    const double given = run->options.job.input_aspect, tagged = job->inputs[0]->pixel_aspect;
    if (job->rig)
        return 1;
    if (given > 0)
        return given * job->pictures->height / job->pictures->width;
    return tagged > 0 ? tagged : 1;
}

static void choose_view(FootageInfo *info, const WeftView *known) {
    const int width = info->picture.width, height = info->picture.height;
    /* Many spheres have no tags, so a picture twice as wide as high is taken for one. */
    info->has_view = known || fabs(width * info->pixel_aspect - 2 * height) < 0.5;
    weft_view_defaults(&info->view, sizeof info->view);
    info->view.width = width;
    info->view.height = height;
    info->view.stretch = 2.0 * height / width;
    if (known)
        info->view = *known;
}

/* Pins are saved into a project only if it is Hugin's, and if its poses are the ones in use. */
static const char *own_project(const WeftJobParams *params) {
    const char *extension = params->project ? strrchr(params->project, '.') : NULL;
    return extension && !strcasecmp(extension, ".pto") && !params->ground_points ? params->project
                                                                                 : NULL;
}

static const char *level_word(const WeftJobParams *params, const WeftJobInfo *job) {
    if (params->level == WEFT_LEVEL_GIVEN)
        return NULL;
    const bool is_found =
        job->level[1] || job->level[2] || (job->stabilises && isnan(params->roll));
    return params->level == WEFT_LEVEL_AUTO || (!params->level && is_found) ? "auto" : "none";
}

WeftStatus footage_open(Footage *footage, Run *run, WeftError *error) {
    /* The job would count --frames from each seek, so the viewer keeps to the limit itself. */
    const int frames = run->options.frames;
    run->options.frames = 0;
    /* A lead-in would make each step backwards as slow as sixty steps forwards. */
    run->options.job.lead_in = 0;
    /* The window flies the path, through a picture that stays whole. */
    run->options.job.path = NULL;
    footage->run = run;
    FootageInfo *info = &footage->info;
    info->hfov = NAN;
    TRY(open_job(run, info, error));
    TRY(weft_job_step(run->job, &footage->frame, error));

    const WeftJobInfo *job = weft_job_info(run->job);
    *info =
        (FootageInfo){.name = job->name,
                      .project = own_project(&run->options.job),
                      .rig = info->rig,
                      .level = {job->level[0], job->level[1], job->level[2]},
                      .stabilises = job->stabilises,
                      .level_word = level_word(&run->options.job, job),
                      .hfov = info->hfov,
                      .picture = job->pictures[0],
                      .pixel_aspect = choose_pixel_aspect(run, job),
                      .still = job->still,
                      .live = job->live,
                      .seekable = job->seekable,
                      .starts_with_flow = info->rig && job->stitch->parallax == WEFT_PARALLAX_FLOW,
                      .period = (double)job->rate.seconds / job->rate.frames};
    choose_view(info, job->view);
    info->is_posed = !job->rig;
    const int64_t first = footage->frame->index;
    footage->first = footage->farthest = first;
    footage->limit = frames ? first + frames : INT64_MAX;
    info->frame_count = job->frame_count ? first + job->frame_count : 0;
    if (info->frame_count > footage->limit)
        info->frame_count = footage->limit;
    return WEFT_OK;
}

void footage_close(Footage *footage) {
    weft_stitcher_destroy(footage->solo);
}

/* If there is no next frame, the job stays at the one that it had. */
static WeftStatus step(Footage *footage, WeftError *error) {
    const WeftJobFrame *next = NULL;
    const WeftStatus status = weft_job_step(footage->run->job, &next, error);
    footage->at_end = !next;
    if (next)
        footage->frame = next;
    if (next && next->index > footage->farthest)
        footage->farthest = next->index;
    return status;
}

static WeftStatus seek(Footage *footage, int64_t index, WeftError *error) {
    TRY(weft_job_seek(footage->run->job, (double)index * footage->info.period, error));
    return step(footage, error);
}

static int64_t lesser(int64_t one, int64_t other) {
    return one < other ? one : other;
}

/* A stabiliser that goes by the pictures must see every frame from the first on. Otherwise its
 * heading would not be that of a whole run, and key frames would miss their aim. */
WeftStatus footage_move(Footage *footage, int64_t *frames, WeftError *error) {
    enum { NEAR = 8 }; /* Decoding this many frames is quicker than seeking past them. */
    const double patience = 0.5, start = seconds_now();
    const FootageInfo *info = &footage->info;
    const bool is_in_order = weft_job_info(footage->run->job)->stabilises_in_order;
    const int64_t index = footage->frame->index, earliest = is_in_order ? footage->first : 0;
    const int64_t goal = index + *frames < earliest ? earliest : index + *frames;
    *frames = 0;
    if (info->still || goal == index)
        return WEFT_OK;
    if (goal < index)
        return info->seekable
                   ? seek(footage, goal, error)
                   : FAIL(error, WEFT_ERROR_UNSUPPORTED, "%s: a stream cannot go back", info->name);
    /* A file may be shorter than it claims, so its last frames are reached by stepping. */
    const int64_t seek_to =
        lesser(goal, is_in_order ? footage->farthest : info->frame_count - NEAR);
    if (info->seekable && seek_to > index + NEAR)
        TRY(seek(footage, seek_to, error));
    while (footage->frame->index < goal && !footage->at_end && !*frames) {
        footage->at_end = footage->frame->index + 1 >= footage->limit;
        if (!footage->at_end)
            TRY(step(footage, error));
        if (is_in_order && !footage->at_end && seconds_now() > start + patience)
            *frames = goal - footage->frame->index;
    }
    return WEFT_OK;
}

WeftView footage_view_in_rig(const Footage *footage) {
    WeftView view = footage->info.view;
    if (!footage->info.stabilises)
        return view;
    /* The rotation's rows are the rig's axes in the world, which give its pose there. */
    const double *right = footage->frame->to_rig, *down = right + 3, *ahead = right + 6;
    const double yaw = atan2(ahead[0], ahead[2]), east = sin(yaw), north = cos(yaw);
    const double pose[3] = {
        yaw / DEGREE, atan2(-ahead[1], hypot(ahead[0], ahead[2])) / DEGREE,
        atan2(east * down[2] - north * down[0], north * right[0] - east * right[2]) / DEGREE};
    WeftKeyFrame look = {.yaw = view.yaw, .pitch = view.pitch, .roll = view.roll};
    weft_path_change_level(&look, 1, NO_LEVEL, pose);
    view.yaw = remainder(look.yaw, 360);
    view.pitch = look.pitch;
    view.roll = remainder(look.roll, 360);
    return view;
}

static WeftStatus disable_others(WeftRig *rig, int wanted, WeftError *error) {
    WeftCamera camera;
    for (int index = 0; weft_rig_get_camera(rig, index, &camera, sizeof camera); index++) {
        camera.disabled = index != wanted;
        TRY(weft_rig_set_camera(rig, index, &camera, error));
    }
    return WEFT_OK;
}

static WeftStatus plan_solo(Footage *footage, int camera, WeftError *error) {
    if (footage->solo && footage->solo_camera == camera)
        return WEFT_OK;
    const WeftJobInfo *job = weft_job_info(footage->run->job);
    const double start = seconds_now();
    weft_stitcher_destroy(footage->solo);
    footage->solo = NULL;
    footage->solo_camera = camera;
    WeftRig *rig;
    TRY(weft_rig_copy(job->rig, &rig, error));
    WeftStatus status = disable_others(rig, camera, error);
    if (!status)
        status =
            weft_stitcher_create(job->device, rig, footage->frame->images,
                                 footage->frame->image_count, job->stitch, &footage->solo, error);
    weft_rig_destroy(rig);
    footage->run->stats.setup_seconds += seconds_now() - start;
    return prefix_failure(job->name, status, error);
}

WeftStatus footage_render(Footage *footage, int camera, WeftImage *buffer, WeftImage *picture,
                          WeftError *error) {
    const FootageInfo *info = &footage->info;
    const WeftImage *images = footage->frame->images;
    /* A still may be vast, so it is not copied unless it has to be demosaiced. */
    if (!footage_stitcher(footage) && info->still && images->format == info->picture.format) {
        *picture = *images;
        return WEFT_OK;
    }
    if (!buffer->planes[0].data) {
        *buffer = info->picture;
        TRY(weft_device_alloc_image(footage->run->device, buffer, error));
    }
    *picture = *buffer;
    if (camera == ALL_CAMERAS)
        return weft_job_render(footage->run->job, buffer, error);
    TRY(plan_solo(footage, camera, error));
    const WeftView view = footage_view_in_rig(footage);
    if (info->stabilises)
        TRY(weft_stitcher_set_view(footage->solo, &view, error));
    return weft_stitcher_run(footage->solo, images, buffer, error);
}
