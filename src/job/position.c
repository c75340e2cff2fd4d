#include "job/position.h"

#include "job/job.h"
#include "job/stabiliser.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

int frames_in_flight(const WeftJob *job) {
    const WeftJobKind kind = job->settings.params.kind;
    if (kind != WEFT_JOB_STITCH && kind != WEFT_JOB_BLEND)
        return 1;
    /* The CPU has finished a frame as soon as it is submitted. */
    return weft_device_info(job->info.device)->memory == WEFT_MEMORY_HOST ? 1 : WEFT_MAX_IN_FLIGHT;
}

WeftStatus position_init(WeftJob *job, int count, WeftError *error) {
    Position *position = &job->position;
    position->images = calloc((size_t)count, sizeof *position->images);
    position->sources = calloc((size_t)count, sizeof *position->sources);
    position->retained =
        (WeftFrame **)calloc((size_t)job->inputs.count, sizeof *position->retained);
    double *timestamps = calloc((size_t)count, sizeof *timestamps);
    position->frame =
        (WeftJobFrame){.image_count = count, .images = position->images, .timestamps = timestamps};
    if (!position->images || !position->sources || !position->retained || !timestamps)
        return FAIL_MEMORY(error);
    for (int index = 0; index < count; index++)
        position->sources[index] = index;
    return WEFT_OK;
}

void position_release(WeftJob *job) {
    Position *position = &job->position;
    for (int input = 0; position->retained && input < job->inputs.count; input++)
        weft_frame_release(position->retained[input]);
    free((void *)position->retained);
    free((void *)position->frame.timestamps);
    free(position->images);
    free(position->sources);
}

static double timestamp_of(const WeftJob *job, int index) {
    return weft_timeline_timestamp(job->inputs.timeline, job->position.sources[index]);
}

void position_gather(const WeftJob *job, WeftImage *images) {
    for (int index = 0; index < job->position.frame.image_count; index++) {
        images[index] = job->inputs.frames[job->position.sources[index]];
        if (isnan(timestamp_of(job, index)))
            memset(images[index].planes, 0, sizeof images->planes);
    }
}

static void gather_timestamps(const WeftJob *job, double *timestamps) {
    for (int index = 0; index < job->position.frame.image_count; index++) {
        WeftCamera camera = {0};
        if (job->settings.params.kind == WEFT_JOB_STITCH)
            weft_rig_get_camera(job->rig, index, &camera, sizeof camera);
        timestamps[index] = camera.disabled ? NAN : timestamp_of(job, index);
    }
}

/* weft_stitcher_run would return early on an asynchronous device, with the frames still in use. */
static WeftStatus stitch(WeftJob *job, const WeftImage *images, const WeftImage *pictures,
                         WeftError *error) {
    TRY(weft_stitcher_submit(job->info.stitcher, images, pictures, error));
    return weft_stitcher_wait(job->info.stitcher, error);
}

static WeftStatus stitch_and_drop(WeftJob *job, WeftImage *images, WeftImage *scratch,
                                  WeftError *error) {
    Inputs *inputs = &job->inputs;
    for (int index = 0; index < job->info.picture_count; index++) {
        scratch[index] = job->pictures[index];
        scratch[index].memory = weft_device_info(job->info.device)->memory;
        TRY(weft_device_alloc_image(job->info.device, &scratch[index], error));
    }
    while (inputs->next < inputs->first) {
        TRY(inputs_peek(inputs, error));
        if (!inputs->frames)
            break;
        TRY(log_check_cancelled(&job->log, error));
        position_gather(job, images);
        inputs_take(inputs);
        TRY(stitch(job, images, scratch, error));
    }
    return WEFT_OK;
}

WeftStatus position_lead_in(WeftJob *job, WeftError *error) {
    if (job->inputs.next >= job->inputs.first)
        return WEFT_OK;
    WeftImage scratch[WEFT_MAX_OUTPUTS] = {0};
    WeftImage *images = calloc((size_t)job->position.frame.image_count, sizeof *images);
    const WeftStatus status =
        images ? stitch_and_drop(job, images, scratch, error) : FAIL_MEMORY(error);
    for (int index = 0; index < job->info.picture_count; index++)
        weft_device_free_image(job->info.device, &scratch[index]);
    free(images);
    return status;
}

WeftStatus position_advance(WeftJob *job, bool *moved, WeftError *error) {
    Inputs *inputs = &job->inputs;
    Position *position = &job->position;
    *moved = false;
    TRY(inputs_peek(inputs, error));
    if (!inputs->frames)
        return WEFT_OK;
    TRY(log_check_cancelled(&job->log, error));
    for (int input = 0; input < inputs->count; input++) {
        weft_frame_release(position->retained[input]);
        position->retained[input] = weft_timeline_retain(inputs->timeline, input);
    }
    position_gather(job, position->images);
    gather_timestamps(job, (double *)position->frame.timestamps);
    position->frame.index = inputs_take(inputs);
    position->frame.time = (double)position->frame.index * inputs_period(inputs);
    *moved = position->is_set = true;
    return WEFT_OK;
}

static WeftStatus check_has_frames(const WeftJob *job, WeftError *error) {
    if (!job)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the job is NULL");
    if (job->settings.params.kind == WEFT_JOB_CALIBRATE)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "a job that only calibrates has no frames");
    return WEFT_OK;
}

static WeftStatus step(WeftJob *job, bool *moved, WeftError *error) {
    TRY(log_check_cancelled(&job->log, error));
    TRY(position_lead_in(job, error));
    TRY(position_advance(job, moved, error));
    return *moved ? aim_frame(job, error) : WEFT_OK;
}

WeftStatus weft_job_step(WeftJob *job, const WeftJobFrame **frame, WeftError *error) {
    if (!frame)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the place for the frame is NULL");
    *frame = NULL;
    TRY(check_has_frames(job, error));
    WeftError failure = {0};
    bool moved = false;
    TRY(return_failure(step(job, &moved, &failure), &failure, error));
    *frame = moved ? &job->position.frame : NULL;
    return WEFT_OK;
}

WeftStatus weft_job_render(WeftJob *job, const WeftImage *pictures, WeftError *error) {
    TRY(check_has_frames(job, error));
    if (!job->position.is_set)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the job is at no frame yet; step it first");
    if (!job_is_filter(job))
        return stitch(job, job->position.images, pictures, error);
    WeftError failure = {0};
    return return_failure(filter_apply(job, pictures, NULL, &failure), &failure, error);
}

static WeftStatus seek(WeftJob *job, double time, WeftError *error) {
    if (!(time >= 0 && time <= LATEST_START))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the time is %g s; expected 0 to %.0f", time,
                    LATEST_START);
    for (int index = 0; index < job->inputs.count; index++)
        if (!job->inputs.infos[index]->seekable)
            return FAIL(error, WEFT_ERROR_UNSUPPORTED, "%s: a pipe or a stream cannot seek",
                        job->inputs.infos[index]->name);
    TRY(log_check_cancelled(&job->log, error));
    TRY(inputs_start(job, time, stitching_lead_in(job), error));
    stabiliser_note_seek(job->aim.stabiliser);
    if (job->info.stitcher)
        TRY(weft_stitcher_reset(job->info.stitcher, error));
    TRY(position_lead_in(job, error));
    /* The lead-in may lie before the end although `time` does not. */
    return inputs_peek(&job->inputs, error);
}

WeftStatus weft_job_seek(WeftJob *job, double time, WeftError *error) {
    TRY(check_has_frames(job, error));
    WeftError failure = {0};
    return return_failure(seek(job, time, &failure), &failure, error);
}
