#include "job/inputs.h"

#include "job/color.h"
#include "job/development.h"
#include "job/job.h"
#include "job/outputs.h"
#include "job/position.h"
#include "job/video_files.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A camera is excluded once its frame is this many seconds overdue. That rides out a late frame,
 * and is about as long as a frozen picture goes unnoticed. */
#define PATIENCE 0.25

static WeftStatus check_names(const WeftJobParams *params, const char *const *names, int count,
                              WeftError *error) {
    if (!count)
        return FAIL(error, WEFT_ERROR_USAGE, "no input is named");
    if (count > WEFT_MAX_CAMERAS)
        return FAIL(error, WEFT_ERROR_USAGE,
                    "%s: too many inputs: there are %d, and the limit is %d",
                    names[WEFT_MAX_CAMERAS], count, WEFT_MAX_CAMERAS);
    if (params->sound > count)
        return FAIL(error, WEFT_ERROR_USAGE, "the sound of input %d: there are only %d inputs",
                    params->sound, count);
    int piped = 0;
    for (int index = 0; index < count; index++)
        if ((piped += !strcmp(names[index], "-")) > 1)
            return FAIL(error, WEFT_ERROR_USAGE, "-: standard input can be only one of the inputs");
    return WEFT_OK;
}

WeftReaderParams inputs_reader_params(WeftJob *job) {
    const WeftJobKind kind = job->settings.params.kind;
    WeftReaderParams params = job->settings.reading;
    params.as_stored = kind == WEFT_JOB_STITCH || kind == WEFT_JOB_CALIBRATE;
    params.undeveloped = params.as_stored || kind == WEFT_JOB_DEMOSAIC || kind == WEFT_JOB_COPY;
    /* The stitcher tone-maps a whole panorama, so that its parts agree. */
    params.keeps_radiance = params.as_stored || kind == WEFT_JOB_BLEND ||
                            (kind != WEFT_JOB_EDGES && outputs_hold_radiance(job));
    params.as_stored &= !job->settings.reads_upright;
    if (kind == WEFT_JOB_DEMOSAIC && !params.pattern)
        params.pattern = WEFT_PATTERN_FIND;
    params.warn = log_warning;
    params.stop = log_should_stop;
    params.user = &job->log;
    return params;
}

static WeftReaderParams params_of_input(WeftJob *job) {
    WeftReaderParams params = inputs_reader_params(job);
    params.peers = job->inputs.count;
    params.device = job->info.device;
    memory_guide_reader(job, &params);
    return params;
}

/* The input's reader may be open already, with no spool. */
static WeftStatus open_input(WeftJob *job, int index, const char *name, WeftError *error) {
    Inputs *inputs = &job->inputs;
    WeftReaderParams params = params_of_input(job);
    if (!inputs->readers[index])
        TRY(weft_reader_open(name, &params, &inputs->readers[index], error));
    else
        params.spool = NULL;
    const WeftMediaInfo *info = inputs->infos[index] = weft_reader_info(inputs->readers[index]);
    TRY(memory_admit_input(job, index, error));
    const bool wants_uncropped = development_wants_uncropped(job, index);
    if (wants_uncropped || params.spool != job->memory.spool) {
        weft_reader_close(inputs->readers[index]);
        params.crops &= !wants_uncropped;
        memory_guide_reader(job, &params);
        job->log.mutes++;
        const WeftStatus status = weft_reader_open(name, &params, &inputs->readers[index], error);
        job->log.mutes--;
        TRY(status);
        info = inputs->infos[index] = weft_reader_info(inputs->readers[index]);
    }
    inputs->pictures[index] = info->picture;
    /* An output's format must not depend on what decodes the input. */
    if (info->software_format)
        inputs->pictures[index].format = info->software_format;
    inputs->still &= info->still;
    inputs->seekable &= info->seekable;
    log_line(&job->log, WEFT_LOG_VERBOSE, "%s: %dx%d %s%s", name, info->picture.width,
             info->picture.height, weft_format_info(info->picture.format)->name,
             info->software_format ? ", decoded by NVDEC" : "");
    if (index + 1 == job->settings.params.sound && !info->has_sound)
        return FAIL(error, WEFT_ERROR_DATA, "%s: it has no sound to carry over", name);
    return WEFT_OK;
}

/* Beside numbered pictures, the rate that is given is theirs, and a video keeps its own. */
static bool has_numbered_pictures(const char *const *names, int count) {
    for (int index = 0; index < count; index++)
        if (strchr(names[index], '%') && !strstr(names[index], "://") && access(names[index], F_OK))
            return true;
    return false;
}

WeftStatus inputs_open(WeftJob *job, const char *const *names, int count, WeftError *error) {
    Inputs *inputs = &job->inputs;
    TRY(check_names(&job->settings.params, names, count, error));
    inputs_close(inputs);
    memory_forget_inputs(job);
    inputs->readers = (WeftReader **)calloc((size_t)count, sizeof *inputs->readers);
    inputs->infos = (const WeftMediaInfo **)calloc((size_t)count, sizeof *inputs->infos);
    inputs->pictures = calloc((size_t)count, sizeof *inputs->pictures);
    inputs->offsets = calloc((size_t)count, sizeof *inputs->offsets);
    inputs->latest = calloc((size_t)count, sizeof *inputs->latest);
    if (!inputs->readers || !inputs->infos || !inputs->pictures || !inputs->offsets ||
        !inputs->latest)
        return FAIL_MEMORY(error);
    inputs->count = count;
    inputs->still = inputs->seekable = true;
    job->settings.reading.forces_rate &= !has_numbered_pictures(names, count);
    const WeftReaderParams params = params_of_input(job);
    TRY(video_files_open(names, count, &params, inputs->readers, error));
    for (int index = 0; index < count; index++)
        TRY(open_input(job, index, names[index], error));
    TRY(outputs_check_against_inputs(job, error));
    TRY(development_settle(job, error));
    return color_match_inputs(job, error);
}

WeftStatus inputs_reopen(WeftJob *job, WeftError *error) {
    const char *names[WEFT_MAX_CAMERAS] = {0};
    Inputs earlier = job->inputs;
    job->inputs = (Inputs){0};
    int named = -1;
    for (int index = 0; index < earlier.count; index++) {
        names[index] = earlier.infos[index]->name;
        named = names[index] == job->info.name ? index : named;
    }
    job->log.mutes++;
    const WeftStatus status = inputs_open(job, names, earlier.count, error);
    job->log.mutes--;
    if (named >= 0)
        job->info.name = status ? NULL : job->inputs.infos[named]->name;
    inputs_close(&earlier);
    return status;
}

WeftStatus inputs_open_lenses(WeftJob *job, const char *const *names, int count, WeftError *error) {
    TRY(inputs_open(job, names, count, error));
    if (count > 1 || job->inputs.infos[0]->video_streams != 2 || !job->inputs.seekable)
        return WEFT_OK;
    char second[PATH_MAX];
    snprintf(second, sizeof second, "%s#1", names[0]);
    return inputs_open(job, (const char *const[]){names[0], second}, 2, error);
}

static WeftStatus sync_by_sound(WeftJob *job, WeftError *error) {
    Inputs *inputs = &job->inputs;
    double confidences[WEFT_MAX_CAMERAS];
    TRY(weft_sync_by_sound(inputs->readers, inputs->count, inputs->offsets, confidences, error));
    for (int index = 0; index < inputs->count; index++)
        if (confidences[index] > 0 && isfinite(confidences[index]))
            log_line(&job->log, WEFT_LOG_INFO,
                     "%s: offset %.4f s by its sound, with a confidence of %.1f times the next "
                     "best match",
                     inputs->infos[index]->name, inputs->offsets[index], confidences[index]);
    return WEFT_OK;
}

WeftStatus inputs_sync(WeftJob *job, WeftError *error) {
    const WeftJobParams *params = &job->settings.params;
    Inputs *inputs = &job->inputs;
    if (params->sync == WEFT_SYNC_DEFAULT)
        return WEFT_OK;
    if (params->sync == WEFT_SYNC_SOUND)
        return sync_by_sound(job, error);
    if (params->offsets && params->offset_count != inputs->count)
        return FAIL(error, WEFT_ERROR_USAGE, "expected a time for each of the %d inputs, not %d",
                    inputs->count, params->offset_count);
    for (int index = 0; index < inputs->count; index++)
        inputs->offsets[index] = params->offsets ? params->offsets[index] : 0;
    return WEFT_OK;
}

static WeftStatus limit_to_one_picture(WeftJob *job, WeftTimelineParams *params, WeftError *error) {
    const char *output = job->settings.params.outputs[0];
    const char *advice = "for more, name a video, or numbered pictures such as shot%04d.png";
    if (params->frame_count > 1 && !job->inputs.still)
        return FAIL(error, WEFT_ERROR_USAGE, "%s: it holds one picture, not %lld; %s", output,
                    (long long)params->frame_count, advice);
    if (!params->frame_count && job->inputs.infos[0]->frame_count > 1)
        log_line(&job->log, WEFT_LOG_WARNING,
                 "%s: it holds one picture, so it gets the frame at %g s; %s", output,
                 params->start, advice);
    params->frame_count = 1;
    return WEFT_OK;
}

void inputs_stop(Inputs *inputs) {
    weft_timeline_destroy(inputs->timeline);
    inputs->timeline = NULL;
    inputs->frames = NULL;
}

WeftStatus inputs_time_stills(WeftJob *job, double start, WeftError *error) {
    Inputs *inputs = &job->inputs;
    const WeftJobParams *params = &job->settings.params;
    if (!inputs->still || !job->aim.key_count)
        return WEFT_OK;
    const double end = fmax(job->aim.keys[job->aim.key_count - 1].time, 0);
    inputs->first = inputs->next = llround(start / inputs_period(inputs));
    if (outputs_hold_one_picture(job))
        return WEFT_OK;
    inputs->frame_count = llround(end / inputs_period(inputs)) + 1 - inputs->first;
    if (inputs->frame_count < 1) {
        inputs->frames = NULL;
        return FAIL(error, WEFT_ERROR_DATA, "%s: ends at %.3f s, before the start at %.3f s",
                    params->path, end, start);
    }
    if (params->frame_count && params->frame_count < inputs->frame_count)
        inputs->frame_count = params->frame_count;
    return WEFT_OK;
}

WeftStatus inputs_start(WeftJob *job, double start, int lead_in, WeftError *error) {
    Inputs *inputs = &job->inputs;
    WeftTimelineParams params;
    weft_timeline_defaults(&params, sizeof params);
    params.offsets = inputs->offsets;
    params.start = start;
    params.frame_count = job->settings.params.frame_count;
    params.lead_in = lead_in;
    params.until_shortest = job->settings.params.until == WEFT_UNTIL_SHORTEST;
    params.held = frames_in_flight(job);
    if (job->settings.params.on_loss == WEFT_ON_LOSS_EXCLUDE && !job_is_filter(job) &&
        job->settings.params.kind != WEFT_JOB_CALIBRATE)
        params.patience = PATIENCE;
    if (outputs_hold_one_picture(job))
        TRY(limit_to_one_picture(job, &params, error));
    inputs_stop(inputs);
    TRY(weft_timeline_create(inputs->readers, inputs->count, &params, &inputs->timeline, error));
    inputs->first = inputs->still ? 0 : llround(start / inputs_period(inputs));
    inputs->next = inputs->first - weft_timeline_info(inputs->timeline)->lead_in;
    inputs->frame_count = weft_timeline_info(inputs->timeline)->frame_count;
    const WeftStatus status = inputs_peek(inputs, error);
    if (status == WEFT_ERROR_DATA && start > 0 && !strstr(error->message, "with a start of"))
        error_set(error, status, "%s (with a start of %g s)", error->message, start);
    TRY(status);
    if (!inputs->frames)
        return FAIL(error, WEFT_ERROR_DATA, "%s: it has no frames", inputs->infos[0]->name);
    return inputs_time_stills(job, start, error);
}

WeftStatus inputs_peek(Inputs *inputs, WeftError *error) {
    if (inputs->frames || !inputs->timeline)
        return WEFT_OK;
    /* The timeline gives stills once, and they then serve each further step of a path. */
    if (inputs->still && inputs->next != inputs->first) {
        inputs->frames = inputs_passed(inputs) < inputs->frame_count ? inputs->latest : NULL;
        return WEFT_OK;
    }
    const WeftImage *read;
    TRY(weft_timeline_read(inputs->timeline, &read, error));
    for (int index = 0; read && index < inputs->count; index++) {
        WeftFrame *frame = weft_timeline_retain(inputs->timeline, index);
        inputs->latest[index] = *weft_frame_image(frame);
        weft_frame_release(frame);
    }
    inputs->frames = read ? inputs->latest : NULL;
    return WEFT_OK;
}

int64_t inputs_take(Inputs *inputs) {
    inputs->frames = NULL;
    inputs->next += weft_timeline_skipped(inputs->timeline);
    return inputs->next++;
}

int64_t inputs_passed(const Inputs *inputs) {
    return inputs->next > inputs->first ? inputs->next - inputs->first : 0;
}

double inputs_period(const Inputs *inputs) {
    const WeftRate rate = weft_timeline_info(inputs->timeline)->rate;
    return (double)rate.seconds / rate.frames;
}

Span inputs_span(const Inputs *inputs) {
    Span span = {.end = INFINITY};
    for (int index = 0; index < inputs->count; index++) {
        const WeftMediaInfo *info = inputs->infos[index];
        if (info->still)
            continue;
        span.period = span.period ? span.period : (double)info->rate.seconds / info->rate.frames;
        span.start = fmax(span.start, -inputs->offsets[index]);
        span.end = fmin(span.end, info->duration - inputs->offsets[index]);
    }
    span.origin = span.start + inputs->offsets[0];
    return span;
}

/* An input that has ended or stalled keeps an old frame, and a later input then tells the time. */
double inputs_time(const Inputs *inputs, const WeftTimeline *timeline) {
    const WeftRate rate = weft_timeline_info(timeline)->rate;
    double time = -INFINITY;
    for (int index = 0; index < inputs->count; index++) {
        const double own =
            weft_timeline_timestamp(timeline, index) - inputs->offsets[index] + inputs->offsets[0];
        if (!inputs->infos[index]->still && own > time + 0.75 * rate.seconds / rate.frames)
            time = own;
    }
    return isfinite(time) ? time : 0;
}

void inputs_close(Inputs *inputs) {
    weft_timeline_destroy(inputs->timeline);
    for (int index = 0; index < inputs->count; index++)
        weft_reader_close(inputs->readers[index]);
    free((void *)inputs->readers);
    free((void *)inputs->infos);
    free(inputs->pictures);
    free(inputs->offsets);
    free(inputs->latest);
    *inputs = (Inputs){0};
}
