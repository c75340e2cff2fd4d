/* The loop that takes every frame of a job to its outputs. */
#include "job/cube_faces.h"
#include "job/in_strips.h"
#include "job/job.h"
#include "job/position.h"
#include "job/sound.h"
#include "job/stack_report.h"
#include "job/writing.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* A frame that has been submitted, and is not written yet. */
typedef struct Pending {
    WeftImage pictures[WEFT_MAX_OUTPUTS]; /* lent by the writers, unless it is a cube to cut up */
    int64_t skipped;                      /* live frames that were left out just before it */
    double work_seconds;
    int64_t index;
    double timestamps[WEFT_MAX_CAMERAS];
    double sound_rotation[9]; /* set only if the view moves */
} Pending;

typedef struct Run {
    WeftJob *job;
    WeftWriter *writers[WEFT_MAX_OUTPUTS];
    int writer_count;
    bool takes_turns;
    Pending pending[WEFT_MAX_IN_FLIGHT]; /* a ring */
    int oldest, pending_count;
    WeftJobProgress progress;
    double start, work_seconds;
} Run;

/* With few cores, codecs that run beside the work interrupt its threads. That fills the cores best,
 * but hides the work's own time. So they take turns with it if there is to be a report. */
static bool shares_few_cores(const WeftJob *job) {
    enum { FEW_CORES = 4 };
    return !weft_device_info(job->info.device)->is_gpu && !job->info.live &&
           weft_core_count() <= FEW_CORES;
}

static WeftStatus find_room(const Run *run, Pending *frame, WeftError *error) {
    if (!run->job->settings.splits_faces) {
        for (int index = 0; index < run->writer_count; index++)
            TRY(weft_writer_lend(run->writers[index], &frame->pictures[index], error));
    } else if (!frame->pictures[0].planes[0].data) {
        frame->pictures[0] = run->job->pictures[0];
        TRY(weft_image_alloc(&frame->pictures[0], error));
    }
    return WEFT_OK;
}

static void note_frame(const WeftJob *job, Pending *frame) {
    const WeftJobFrame *made = &job->position.frame;
    frame->index = made->index;
    memcpy(frame->timestamps, made->timestamps, made->image_count * sizeof *frame->timestamps);
    if (aim_is_moving(job))
        sound_rotation(job, made, frame->sound_rotation);
}

/* Starts the work on the frame that the job is at. */
static WeftStatus submit(Run *run, int64_t skipped, WeftError *error) {
    WeftJob *job = run->job;
    Pending *frame = &run->pending[(run->oldest + run->pending_count) % WEFT_MAX_IN_FLIGHT];
    if (run->takes_turns) {
        weft_timeline_settle(job->inputs.timeline);
        for (int index = 0; index < run->writer_count; index++)
            weft_writer_settle(run->writers[index]);
    }
    /* A writer that has settled lends its last picture again, so no new pages are touched. */
    TRY(find_room(run, frame, error));
    const double start = monotonic_seconds();
    TRY(aim_frame(job, error));
    const WeftStatus status = job_is_filter(job)
                                  ? filter_apply(job, frame->pictures, NULL, error)
                                  : weft_stitcher_submit(job->info.stitcher, job->position.images,
                                                         frame->pictures, error);
    frame->work_seconds = monotonic_seconds() - start;
    frame->skipped = skipped;
    note_frame(job, frame);
    if (!status)
        run->pending_count++;
    else if (status != WEFT_ERROR_ARGUMENT)
        run->pending_count = 0; /* The stitcher has given up all of its frames. */
    return status;
}

static void report_frame(Run *run, const Pending *frame, double work_seconds) {
    WeftJobProgress *progress = &run->progress;
    progress->frames++;
    if (progress->frame_count)
        progress->done = fmin((double)progress->frames / (double)progress->frame_count, 1);
    progress->work_seconds = work_seconds;
    progress->wall_seconds = monotonic_seconds() - run->start;
    progress->index = frame->index;
    progress->image_count = run->job->position.frame.image_count;
    progress->timestamps = frame->timestamps;
    run->work_seconds += work_seconds;
    log_progress(&run->job->log, progress);
}

/* Waits for the oldest pending frame, and hands it to the writers. */
static WeftStatus write_oldest(Run *run, WeftError *error) {
    const Pending *frame = &run->pending[run->oldest];
    run->oldest = (run->oldest + 1) % WEFT_MAX_IN_FLIGHT;
    run->pending_count--;
    const double start = monotonic_seconds();
    WeftStitcher *stitcher = run->job->info.stitcher;
    const WeftStatus status = stitcher ? weft_stitcher_wait(stitcher, error) : WEFT_OK;
    if (status) {
        run->pending_count = 0; /* The stitcher has given up all of its frames. */
        return status;
    }
    report_stacks(run->job);
    const double waited = monotonic_seconds() - start;
    for (int index = 0; index < run->writer_count; index++) {
        weft_writer_skip(run->writers[index], frame->skipped);
        weft_writer_turn_sound(run->writers[index], frame->sound_rotation);
        const WeftImage picture = run->job->settings.splits_faces
                                      ? cube_face(frame->pictures, index)
                                      : frame->pictures[index];
        TRY(weft_writer_write(run->writers[index], &picture, error));
    }
    report_frame(run, frame, frame->work_seconds + waited);
    return WEFT_OK;
}

static WeftStatus write_in_strips(Run *run, WeftError *error) {
    const double start = monotonic_seconds();
    TRY(aim_frame(run->job, error));
    TRY(in_strips_write(run->job, run->writers, error));
    report_stacks(run->job);
    note_frame(run->job, run->pending);
    report_frame(run, run->pending, monotonic_seconds() - start);
    return WEFT_OK;
}

static WeftStatus submit_frames(Run *run, WeftError *error) {
    WeftJob *job = run->job;
    TRY(position_lead_in(job, error));
    run->start = monotonic_seconds();
    for (;;) {
        const int64_t expected = job->inputs.next;
        bool moved;
        TRY(position_advance(job, &moved, error));
        if (!moved)
            return WEFT_OK;
        if (job->stitching.params.in_strips)
            return write_in_strips(run, error);
        TRY(memory_check(job, error));
        TRY(submit(run, job->position.frame.index - expected, error));
        /* No frame is held back while the next one has yet to arrive. */
        while (run->pending_count == frames_in_flight(job) ||
               (run->pending_count && !weft_timeline_ready(job->inputs.timeline)))
            TRY(write_oldest(run, error));
    }
}

/* However the loop ends, the frames in flight are completed, since they use the writers' memory. */
static WeftStatus make_frames(Run *run, WeftError *error) {
    WeftStatus status = submit_frames(run, error);
    while (run->pending_count) {
        WeftError later = {0};
        const WeftStatus written = write_oldest(run, &later);
        if (written && (!status || status == WEFT_ERROR_CANCELLED))
            status = return_failure(written, &later, error);
    }
    return status;
}

static WeftStatus write_outputs(Run *run, WeftError *error) {
    WeftJob *job = run->job;
    const char *name = job->settings.params.outputs[0];
    /* The encoder's threads decide its bytes, which must not depend on a report. */
    for (int index = 0; index < run->writer_count; index++)
        TRY(writing_open(job, index, shares_few_cores(job), &run->writers[index], error));
    const WeftStatus status = make_frames(run, error);
    const long long frames = run->progress.frames;
    if (status && (status != WEFT_ERROR_CANCELLED || !frames))
        return status;
    if (status && !job->info.live && log_is_aborted(&job->log, job->settings.params.is_aborted))
        return FAIL(error, status, "%s: not written, since the run was ended after %lld frames",
                    name, frames);
    for (int index = 0; index < run->writer_count; index++)
        TRY(weft_writer_finish(run->writers[index], error));
    job->info.finished = true;
    WeftError excess;
    if (memory_check(job, &excess))
        log_line(&job->log, WEFT_LOG_WARNING, "%s", excess.message);
    if (status)
        log_line(&job->log, WEFT_LOG_WARNING, "%s: interrupted; it ends after %lld frames", name,
                 frames);
    log_line(&job->log, WEFT_LOG_VERBOSE, "%s: %dx%d, %lld frames, %.2f ms of work each", name,
             job->pictures[0].width, job->pictures[0].height, frames,
             1e3 * run->work_seconds / (double)frames);
    return status;
}

static WeftStatus run_frames(WeftJob *job, WeftError *error) {
    const Inputs *inputs = &job->inputs;
    TRY(inputs_peek(&job->inputs, error));
    if (!inputs->frames)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "%s: no frame is left to write; seek first",
                    job->info.name);
    const int64_t left = inputs->frame_count - inputs_passed(inputs);
    Run run = {.job = job,
               .writer_count = job->settings.output_count,
               .takes_turns = shares_few_cores(job) && job->settings.params.report,
               .progress = {.stage = WEFT_JOB_STAGE_WRITING, .frame_count = left > 0 ? left : 0}};
    job->info.finished = false;
    const WeftStatus status = write_outputs(&run, error);
    for (int index = 0; index < run.writer_count; index++) {
        WeftWriter *writer = run.writers[index];
        const char *kept = job->info.finished ? NULL : weft_writer_salvage(writer);
        if (kept)
            log_line(&job->log, WEFT_LOG_ERROR, "%s: it has the frames that were made so far",
                     kept);
        weft_writer_close(writer);
    }
    for (int index = 0; index < WEFT_MAX_IN_FLIGHT && job->settings.splits_faces; index++)
        weft_image_free(run.pending[index].pictures);
    return status;
}

static WeftStatus print_project(const WeftRig *rig, WeftError *error) {
    char *text = NULL;
    TRY(weft_rig_format(rig, NULL, &text, error));
    const int cause = dprintf(STDOUT_FILENO, "%s", text) < 0 ? errno : 0;
    weft_free(text);
    return cause ? FAIL(error, WEFT_ERROR_IO, "-: cannot write: %s", strerror(cause)) : WEFT_OK;
}

static WeftStatus run_job(WeftJob *job, WeftError *error) {
    const char *name = job->settings.params.outputs[0];
    TRY(log_check_cancelled(&job->log, error));
    if (job->settings.params.kind != WEFT_JOB_CALIBRATE)
        return run_frames(job, error);
    job->info.finished = false;
    TRY(strcmp(name, "-") != 0 ? weft_rig_save(job->rig, name, error)
                               : print_project(job->rig, error));
    job->info.finished = true;
    return WEFT_OK;
}

WeftStatus weft_job_run(WeftJob *job, WeftError *error) {
    if (!job || !job->settings.output_count)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the job %s", job ? "has no output" : "is NULL");
    WeftError failure = {0};
    return return_failure(run_job(job, &failure), &failure, error);
}
