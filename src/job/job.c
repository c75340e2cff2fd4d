/* Opening and closing a job. */
#include "job/job.h"

#include "job/cameras.h"
#include "job/color.h"
#include "job/layers.h"
#include "job/outputs.h"
#include "job/position.h"

#include <stdlib.h>

static WeftStatus open_device(WeftJob *job, WeftError *error) {
    const WeftJobParams *given = &job->settings.params;
    job->info.device = weft_device_retain(given->device);
    if (given->device || given->kind == WEFT_JOB_CALIBRATE)
        return WEFT_OK;
    WeftDeviceParams params;
    weft_device_defaults(&params, sizeof params);
    params.threads = given->threads;
    params.warn = log_warning;
    params.user = &job->log;
    return weft_device_open(&params, &job->info.device, error);
}

static WeftStatus open_by_kind(WeftJob *job, const char *const *names, int count,
                               WeftError *error) {
    switch (job->settings.params.kind) {
    case WEFT_JOB_STITCH:
        return cameras_open(job, names, count, error);
    case WEFT_JOB_CALIBRATE:
        return cameras_calibrate(job, names, count, error);
    case WEFT_JOB_BLEND:
        return layers_open(job, names, count, error);
    default:
        return filter_open(job, names, count, error);
    }
}

static void complete_info(WeftJob *job) {
    WeftJobInfo *info = &job->info;
    info->input_count = job->inputs.count;
    info->inputs = job->inputs.infos;
    info->rig = job->rig;
    info->still = job->inputs.still;
    info->seekable = job->inputs.seekable;
    if (!info->picture_count)
        return;
    const WeftTimelineInfo *timeline = weft_timeline_info(job->inputs.timeline);
    info->pictures = job->pictures;
    info->live = timeline->live;
    info->rate = timeline->rate;
    info->frame_count = job->inputs.frame_count;
    info->still &= info->frame_count == 1;
}

static WeftStatus set_up(WeftJob *job, const char *const *names, int count,
                         const WeftJobParams *given, WeftError *error) {
    TRY(settings_read(&job->settings, given, error));
    job->log.write = job->settings.params.log;
    job->log.progress = job->settings.params.progress;
    job->log.user = job->settings.params.user;
    memory_begin(job);
    TRY(outputs_check_names(job, error));
    TRY(open_device(job, error));
    TRY(open_by_kind(job, names, count, error));
    complete_info(job);
    TRY(memory_check(job, error));
    return color_check_outputs(job, error);
}

WeftStatus weft_job_open(const char *const *inputs, int input_count, const WeftJobParams *params,
                         WeftJob **result, WeftError *error) {
    return job_open_linked(inputs, input_count, params, NULL, result, error);
}

WeftStatus job_open_linked(const char *const *inputs, int input_count, const WeftJobParams *params,
                           const BatchLink *link, WeftJob **result, WeftError *error) {
    if (!result)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the place for the job is NULL");
    *result = NULL;
    TRY(settings_check_names(inputs, input_count, "input", error));
    WeftJob *job = malloc(sizeof *job);
    if (!job)
        return FAIL_MEMORY(error);
    *job = (WeftJob){.log.lock = PTHREAD_MUTEX_INITIALIZER, .aim.level = IDENTITY};
    WeftError failure = {0};
    job->link = link;
    const WeftStatus status = set_up(job, inputs, input_count, params, &failure);
    job->link = NULL;
    /* A reader that was stopped would otherwise blame its file. */
    if (status == WEFT_ERROR_CANCELLED && job->log.cancelled)
        log_check_cancelled(&job->log, &failure);
    if (status)
        weft_job_close(job);
    else
        *result = job;
    return return_failure(status, &failure, error);
}

void weft_job_close(WeftJob *job) {
    if (!job)
        return;
    aim_release(&job->aim);
    stitching_close(job);
    weft_reader_close(job->logo);
    if (job->converted.planes[0].data)
        weft_device_free_image(job->info.device, &job->converted);
    position_release(job);
    inputs_close(&job->inputs);
    weft_spool_close(job->memory.spool);
    weft_rig_destroy(job->rig);
    weft_telemetry_free(job->telemetry);
    free(job->lenses.items);
    weft_device_close(job->info.device);
    settings_release(&job->settings);
    free(job);
}

const WeftJobInfo *weft_job_info(const WeftJob *job) {
    return job ? &job->info : NULL;
}
