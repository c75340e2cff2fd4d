#include "footage.h"

#include "outputs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool names_a_rig(const Run *run, const StitchOptions *options) {
    return run->name_count != 1 || is_project_name(run->names[0]) || options->rig ||
           options->calibration.lens || options->calibration.fov;
}

static bool has_stitch_options(const Run *run, const StitchOptions *options) {
    const WeftStitchParams *params = &options->params;
    return options->size.width || options->width || options->projection >= 0 || options->crop ||
           !isnan(options->hfov) || !isnan(options->yaw) || !isnan(options->pitch) ||
           !isnan(options->roll) || params->interp || params->seam || params->blend ||
           params->exposure || run->options.sync || run->options.dump;
}

static bool is_mosaic(const WeftImage *picture) {
    return weft_format_info(picture->format)->model == WEFT_MODEL_BAYER;
}

static WeftStatus open_picture(Footage *footage, const StitchOptions *options, WeftError *error) {
    Run *run = footage->run;
    StitchJob *job = &footage->job;
    Facts *facts = &footage->facts;
    job->name = run->names[0];
    if (has_stitch_options(run, options))
        return FAIL_USAGE(
            error, "%s: one input is shown as it is; options for stitching need --rig", job->name);
    mosaic_options_set_reading(&options->mosaic, run);
    TRY(inputs_open(run, &job->name, 1, false, &job->inputs, error));
    TRY(inputs_start(run, &job->inputs, 0, error));
    const WeftMediaInfo *info = inputs_info(&job->inputs, 0);
    facts->picture = info->picture;
    if (is_mosaic(&info->picture)) {
        job->demosaic = options->mosaic.params;
        job->demosaic.sensor = info->sensor;
        TRY(blame(job->name,
                  weft_demosaic_describe(&info->picture, &job->demosaic, &facts->picture, error),
                  error));
        facts->picture.format = WEFT_FORMAT_RGB24;
    }
    const int width = facts->picture.width, height = facts->picture.height;
    facts->pixel_aspect = options->input_aspect > 0 ? options->input_aspect * height / width
                          : info->pixel_aspect > 0  ? info->pixel_aspect
                                                    : 1;
    /* Many spheres have no tags, and only their shape tells. */
    WeftView sphere;
    weft_view_defaults(&sphere, sizeof sphere);
    facts->has_view = info->view || fabs(width * facts->pixel_aspect - 2 * height) < 0.5;
    facts->view = view_at_size(info->view ? info->view : &sphere, width, height);
    return WEFT_OK;
}

static WeftStatus open_rig(Footage *footage, const StitchOptions *options, WeftError *error) {
    Run *run = footage->run;
    StitchJob *job = &footage->job;
    Facts *facts = &footage->facts;
    run->options.reading.device = run->device;
    TRY(stitch_job_open(run, options, job, error));
    TRY(inputs_start(run, &job->inputs, 0, error));
    footage->params = options->params;
    footage->params.view = &job->view;
    footage->params.still = job->inputs.still;
    footage->params.progress = show_progress;
    footage->params.user = "planning";
    TRY(stitch_job_plan(run, job, &footage->params, error));
    clear_progress();
    footage->params.progress = NULL;
    facts->project = job->name == inputs_info(&job->inputs, 0)->name ? NULL : job->name;
    facts->rig = job->rig;
    facts->picture = *weft_stitcher_output(job->stitching.stitcher, 0);
    facts->has_view = true;
    facts->view = job->view;
    facts->pixel_aspect = 1;
    return WEFT_OK;
}

WeftStatus footage_open(Footage *footage, Run *run, const StitchOptions *options,
                        WeftError *error) {
    Facts *facts = &footage->facts;
    const Inputs *inputs = &footage->job.inputs;
    const int frames = run->options.frames;
    run->options.frames = 0; /* it would count from each seek */
    footage->run = run;
    TRY(run_open_device(run, error));
    TRY(names_a_rig(run, options) ? open_rig(footage, options, error)
                                  : open_picture(footage, options, error));
    /* The name may be a reader's, and seeking replaces those. */
    footage->job.name = facts->name = strdup(footage->job.name);
    if (!facts->name)
        return FAIL_MEMORY(error);
    const WeftTimelineInfo *timeline = weft_timeline_info(inputs->timeline);
    facts->still = timeline->still;
    facts->live = timeline->live;
    facts->seekable = true;
    for (int index = 0; index < inputs->count; index++)
        facts->seekable &= inputs_info(inputs, index)->seekable;
    facts->period = (double)timeline->rate.seconds / timeline->rate.frames;
    footage->index = llround(run->options.start / facts->period);
    footage->limit = frames ? footage->index + frames : INT64_MAX;
    facts->frame_count = timeline->frame_count ? footage->index + timeline->frame_count : 0;
    if (facts->frame_count > footage->limit)
        facts->frame_count = footage->limit;
    return WEFT_OK;
}

void footage_close(Footage *footage) {
    weft_stitcher_destroy(footage->lone);
    stitch_job_close(&footage->job);
    free(footage->facts.name);
}

static WeftStatus advance(Footage *footage, WeftError *error) {
    Inputs *inputs = &footage->job.inputs;
    footage->at_end |= footage->index + 1 >= footage->limit;
    if (footage->at_end)
        return WEFT_OK;
    const WeftStatus status = inputs_advance(inputs, error);
    footage->at_end = !inputs->frames;
    if (footage->at_end)
        inputs->frames = inputs->previous;
    else
        footage->index += 1 + weft_timeline_skipped(inputs->timeline);
    return status;
}

/* A timeline runs only forward and needs fresh readers. The old ones stay if the new ones fail. */
static WeftStatus seek(Footage *footage, int64_t index, WeftError *error) {
    Run *run = footage->run;
    Inputs *inputs = &footage->job.inputs, fresh = {0};
    const char *names[WEFT_MAX_CAMERAS];
    for (int input = 0; input < inputs->count; input++)
        names[input] = inputs_info(inputs, input)->name;
    run->options.start = (double)index * footage->facts.period;
    WeftStatus status = inputs_open(run, names, inputs->count, footage->job.rig, &fresh, error);
    if (!status) {
        memcpy(fresh.offsets, inputs->offsets, (size_t)inputs->count * sizeof *fresh.offsets);
        status = inputs_start(run, &fresh, 0, error);
    }
    inputs_close(status ? &fresh : inputs);
    TRY(status);
    *inputs = fresh;
    footage->index = index;
    footage->at_end = false;
    return WEFT_OK;
}

WeftStatus footage_move(Footage *footage, int64_t frames, WeftError *error) {
    enum { NEAR = 8 }; /* frames that are sooner decoded than sought */
    const Facts *facts = &footage->facts;
    const int64_t goal = footage->index + frames < 0 ? 0 : footage->index + frames;
    if (facts->still || goal == footage->index)
        return WEFT_OK;
    if (frames < 0)
        return facts->seekable ? seek(footage, goal, error)
                               : FAIL(error, WEFT_ERROR_UNSUPPORTED, "%s: a stream cannot go back",
                                      facts->name);
    /* A file's length is only a claim, so its last frames are stepped through. */
    const int64_t safe = facts->frame_count - NEAR, landing = goal < safe ? goal : safe;
    if (facts->seekable && landing > footage->index + NEAR)
        TRY(seek(footage, landing, error));
    while (footage->index < goal && !footage->at_end)
        TRY(advance(footage, error));
    return WEFT_OK;
}

WeftStatus copy_rig(const WeftRig *rig, WeftRig **copy, WeftError *error) {
    char *text;
    TRY(weft_rig_format(rig, NULL, &text, error));
    const WeftStatus status = weft_rig_parse(text, strlen(text), NULL, copy, error);
    free(text);
    return status;
}

static WeftStatus plan_lone(Footage *footage, int wanted, WeftError *error) {
    if (footage->lone && footage->lone_camera == wanted)
        return WEFT_OK;
    StitchJob job = footage->job;
    TRY(copy_rig(footage->job.rig, &job.rig, error));
    WeftStatus status = WEFT_OK;
    WeftCamera camera;
    for (int index = 0; !status && weft_rig_get_camera(job.rig, index, &camera, sizeof camera);
         index++) {
        camera.disabled = index != wanted;
        status = weft_rig_set_camera(job.rig, index, &camera, error);
    }
    job.stitching.stitcher = footage->lone;
    if (!status)
        status = stitch_job_plan(footage->run, &job, &footage->params, error);
    footage->lone = job.stitching.stitcher;
    footage->lone_camera = status ? ALL_CAMERAS : wanted;
    weft_rig_destroy(job.rig);
    return status;
}

WeftStatus footage_render(Footage *footage, int camera, WeftImage *room, WeftImage *picture,
                          WeftError *error) {
    StitchJob *job = &footage->job;
    WeftDevice *device = footage->run->device;
    const WeftImage *frames = job->inputs.frames;
    if (!job->rig && !is_mosaic(frames) && footage->facts.still) {
        *picture = *frames;
        return WEFT_OK;
    }
    if (!room->planes[0].data) {
        *room = footage->facts.picture;
        TRY(weft_device_alloc_image(device, room, error));
    }
    *picture = *room;
    if (job->rig) {
        if (camera != ALL_CAMERAS)
            TRY(plan_lone(footage, camera, error));
        return weft_stitcher_run(camera == ALL_CAMERAS ? job->stitching.stitcher : footage->lone,
                                 stitching_frames(&job->stitching, frames), room, error);
    }
    if (!is_mosaic(frames))
        return weft_device_copy_image(device, frames, room, error);
    job->demosaic.sensor = inputs_info(&job->inputs, 0)->sensor;
    return weft_demosaic(device, frames, room, &job->demosaic, error);
}
