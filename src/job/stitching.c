#include "job/stitching.h"

#include "base/h273.h"
#include "base/lens_models.h"
#include "base/richest.h"
#include "job/cube_faces.h"
#include "job/in_strips.h"
#include "job/job.h"
#include "job/outputs.h"
#include "job/position.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Describes a picture that loses nothing of any input. Its size is left to set. */
static WeftImage richest_picture(const Inputs *inputs) {
    const WeftImage *pictures = inputs->pictures;
    WeftImage richest = {.format = format_richest(pictures, inputs->count)};
    /* A matrix and a range say nothing about another colour model. The first matrix that is
     * named is taken, since any other would be a guess. */
    for (int index = inputs->count - 1; index >= 0; index--)
        if (weft_format_info(pictures[index].format)->model ==
            weft_format_info(richest.format)->model) {
            const WeftMatrix named = richest.color.matrix;
            richest.color = pictures[index].color;
            if (!richest.color.matrix)
                richest.color.matrix = named;
        }
    richest.color.transfer = pictures[0].color.transfer;
    richest.color.primaries = pictures[0].color.primaries;
    return richest;
}

static bool is_headerless(const char *output) {
    return !weft_writer_is_video(output) && !weft_writer_is_still(output) && !strchr(output, '%');
}

/* Nothing in headerless frames would show that their colours lie in another order than an input's.
 */
static void warn_of_swap(WeftJob *job, WeftFormat format) {
    const char *output = job->settings.params.outputs[0];
    if (job->settings.writing.format || !is_headerless(output))
        return;
    for (int index = 0; index < job->inputs.count; index++) {
        const WeftFormat own = format_developed(job->inputs.pictures[index].format);
        if (weft_format_info(own)->model == weft_format_info(format)->model &&
            format_is_swapped(own) != format_is_swapped(format)) {
            log_line(&job->log, WEFT_LOG_WARNING,
                     "%s: its frames are %s, with the colours in another order than the %s of %s; "
                     "name a pixel format to choose the order",
                     output, weft_format_info(format)->name, weft_format_info(own)->name,
                     job->inputs.infos[index]->name);
            return;
        }
    }
}

/* The stitcher makes what the main output will store, so that no conversion follows it. If only a
 * copy holds radiance, the stitcher makes that, and the other outputs' writers tone-map it. */
static WeftStatus choose_format(WeftJob *job, int width, int height, WeftError *error) {
    const Settings *settings = &job->settings;
    WeftStitchParams *params = &job->stitching.params;
    WeftImage picture = richest_picture(&job->inputs);
    if (!settings->output_count) {
        params->format = params->format ? params->format : picture.format;
        if (!params->color.transfer && picture.color.transfer == WEFT_TRANSFER_RADIANCE)
            params->color.transfer = TRANSFER_SRGB;
        return WEFT_OK;
    }
    picture.width = width;
    picture.height = height;
    if (settings->splits_faces)
        picture = cube_face(&picture, 0);
    WeftImage light = picture;
    TRY(weft_writer_choose_format(settings->params.outputs[0], &settings->writing, &picture,
                                  error));
    warn_of_swap(job, picture.format);
    if (picture.color.transfer != WEFT_TRANSFER_RADIANCE && outputs_hold_radiance(job)) {
        TRY(weft_writer_choose_format(".exr", NULL, &light, error));
        picture = light;
    }
    params->format = picture.format;
    params->color = picture.color;
    return WEFT_OK;
}

int stitching_lead_in(const WeftJob *job) {
    const WeftStitchParams *params = &job->stitching.params;
    const bool remembers = params->seam == WEFT_SEAM_AUTO ||
                           params->exposure == WEFT_EXPOSURE_AUTO ||
                           params->parallax == WEFT_PARALLAX_FLOW;
    return !job_is_filter(job) && remembers && !params->still ? job->settings.params.lead_in : 0;
}

/* The stitcher would drop these silently. */
static void spare_faces(WeftJob *job, WeftStitchParams *params) {
    bool has_faces = false;
    WeftCamera camera;
    for (int index = 0; weft_rig_get_camera(job->rig, index, &camera, sizeof camera); index++)
        has_faces |= lens_model(camera.intrinsics.model)->is_face;
    if (!has_faces)
        return;
    if (params->parallax == WEFT_PARALLAX_FLOW || params->anchor)
        log_line(&job->log, WEFT_LOG_WARNING,
                 "%s: a cube's faces are joined as they are, with no optical flow and no anchor",
                 job->info.name);
    params->parallax = WEFT_PARALLAX_NONE;
}

static WeftStatus prepare(WeftJob *job, int width, int height, WeftError *error) {
    WeftStitchParams *params = &job->stitching.params;
    *params = job->settings.stitch;
    params->view = job->rig ? &job->aim.planned : job->info.view;
    spare_faces(job, params);
    if (!params->parallax)
        params->parallax = weft_rig_get_parallax(job->rig);
    params->still |= job->inputs.still || outputs_hold_one_picture(job);
    params->follows_alpha = !job->inputs.still;
    params->progress = NULL;
    params->user = NULL;
    TRY(choose_format(job, width, height, error));
    TRY(job->inputs.timeline
            ? inputs_time_stills(job, job->settings.params.start, error)
            : inputs_start(job, job->settings.params.start, stitching_lead_in(job), error));
    in_strips_plan(
        job,
        &(WeftImage){
            .format = params->format, .width = width, .height = height, .color = params->color},
        params);
    return WEFT_OK;
}

static WeftStatus describe_sensors(WeftJob *job, WeftError *error) {
    Stitching *stitching = &job->stitching;
    const size_t count = (size_t)job->position.frame.image_count;
    stitching->demosaic = calloc(count, sizeof *stitching->demosaic);
    stitching->demosaic_list =
        (const WeftDemosaicParams **)calloc(count, sizeof *stitching->demosaic_list);
    if (!stitching->demosaic || !stitching->demosaic_list)
        return FAIL_MEMORY(error);
    for (size_t camera = 0; camera < count; camera++) {
        stitching->demosaic[camera] = job->settings.demosaic;
        stitching->demosaic[camera].sensor =
            job->inputs.infos[job->position.sources[camera]]->sensor;
        stitching->demosaic_list[camera] = &stitching->demosaic[camera];
    }
    stitching->params.demosaic = stitching->demosaic_list;
    return WEFT_OK;
}

/* The caller's values come first, then those of the files. Without either, the rig's count. */
static WeftStatus describe_exposures(WeftJob *job, WeftError *error) {
    Stitching *stitching = &job->stitching;
    const double *given = job->settings.stitch.exposure_values;
    const int count = job->position.frame.image_count;
    double *values = stitching->exposure_values = calloc((size_t)count, sizeof *values);
    if (!values)
        return FAIL_MEMORY(error);
    bool is_known = given;
    for (int camera = 0; camera < count; camera++) {
        const WeftMediaInfo *input = job->inputs.infos[job->position.sources[camera]];
        values[camera] = given ? given[camera] : input->exposure_value;
        is_known |= !isnan(values[camera]);
    }
    stitching->params.exposure_values = is_known ? values : NULL;
    job->settings.stitch.exposure_values = NULL;
    return WEFT_OK;
}

static bool report_planning(void *log, double done) {
    return log_stage(log, WEFT_JOB_STAGE_PLANNING, done);
}

/* `canvas` is that of the layers, or NULL for a rig. */
static WeftStatus create_stitcher(WeftJob *job, const WeftCanvas *canvas, WeftError *error) {
    TRY(describe_sensors(job, error));
    TRY(describe_exposures(job, error));
    WeftJobInfo *info = &job->info;
    const double start = monotonic_seconds();
    WeftStitchParams params = job->stitching.params;
    params.progress = report_planning;
    params.user = &job->log;
    WeftImage *frames = job->position.images;
    const int count = job->position.frame.image_count;
    position_gather(job, frames);
    const WeftStatus status =
        canvas ? weft_stitcher_create_for_layers(info->device, canvas, frames, count, &params,
                                                 &info->stitcher, error)
               : weft_stitcher_create(info->device, job->rig, frames, count, &params,
                                      &info->stitcher, error);
    TRY(name_failure(info->name, status, error));
    info->setup_seconds += monotonic_seconds() - start;
    info->stitch = &job->stitching.params;
    for (const WeftImage *picture;
         (picture = weft_stitcher_output(info->stitcher, info->picture_count));)
        job->pictures[info->picture_count++] = *picture;
    return WEFT_OK;
}

WeftStatus stitching_plan_rig(WeftJob *job, WeftError *error) {
    const WeftRect window = weft_view_window(&job->view);
    TRY(prepare(job, window.right - window.left, window.bottom - window.top, error));
    log_line(&job->log, WEFT_LOG_VERBOSE, "%s: optical flow is %s", job->info.name,
             job->stitching.params.parallax == WEFT_PARALLAX_FLOW ? "on" : "off");
    TRY(create_stitcher(job, NULL, error));
    return job->settings.splits_faces
               ? cube_faces_check(job->pictures, job->settings.params.outputs[0], error)
               : WEFT_OK;
}

WeftStatus stitching_plan_layers(WeftJob *job, const WeftCanvas *canvas, WeftError *error) {
    TRY(prepare(job, canvas->width, canvas->height, error));
    return create_stitcher(job, canvas, error);
}

void stitching_close(WeftJob *job) {
    weft_stitcher_destroy(job->info.stitcher);
    free(job->stitching.demosaic);
    free(job->stitching.exposure_values);
    free((void *)job->stitching.demosaic_list);
}
