#include "job/batch/work.h"

#include "job/batch/batch.h"
#include "job/batch/naming.h"
#include "job/batch/shots.h"

#include <stdio.h>
#include <stdlib.h>

/* One job's parameters, and all that they point to. It must not be moved. */
typedef struct Task {
    WeftBatch *batch;
    WeftJobParams params;
    WeftReaderParams reading;
    WeftWriterParams writing;
    const char *inputs[WEFT_MAX_CAMERAS];
    int input_count;
    char *copies[WEFT_MAX_OUTPUTS], *dump_folder;
    FoundRig *found; /* If this is set, it gets the messages. */
    int warnings;
} Task;

static bool pass_progress(void *user, const WeftJobProgress *progress) {
    return log_progress(&((Task *)user)->batch->log, progress);
}

static void pass_message(void *user, WeftLogLevel level, const char *message) {
    Task *task = user;
    task->warnings += level == WEFT_LOG_WARNING;
    if (task->found && level < WEFT_LOG_VERBOSE)
        found_rig_keep_message(task->found, level, message);
    else
        log_line(&task->batch->log, level, "%s", message);
}

/* Half of a video must not pass for a job that is done. */
static bool is_always_aborted(void *user) {
    (void)user;
    return true;
}

/* A hint about an ordinary lens is for the card's photos, and one about a dual fisheye for its 360
 * shots. A field of view alone goes by its size. */
static void choose_hints(WeftJobParams *params, const CardFile *first) {
    const bool is_for_shots =
        params->lens ? params->lens == WEFT_LENS_HINT_DUAL_FISHEYE : params->fov >= 180;
    if (is_for_shots != first->is_shot) {
        params->lens = WEFT_LENS_HINT_AUTO;
        params->fov = 0;
    }
    if (first->is_shot && !first->is_own && !has_rig(params))
        params->lens = WEFT_LENS_HINT_DUAL_FISHEYE;
}

/* A partner and later chapters are found by the job, from the first file's name. */
static void begin_task(Task *task, WeftBatch *batch, CardFile *const *files, int count) {
    const Settings *settings = &batch->settings;
    *task = (Task){.batch = batch,
                   .params = settings->params,
                   .reading = settings->reading,
                   .writing = settings->writing};
    for (int index = 0; index < count; index++)
        if (!files[index]->leader)
            task->inputs[task->input_count++] = files[index]->path;
    WeftJobParams *params = &task->params;
    task->writing.profile = settings->profile;
    params->device = batch->device;
    params->reading = &task->reading;
    params->writing = &task->writing;
    params->stitch = &settings->stitch;
    params->demosaic = &settings->demosaic;
    params->scale = NULL;
    params->edges = NULL;
    params->progress = pass_progress;
    params->log = pass_message;
    params->is_aborted = is_always_aborted;
    params->user = task;
    params->dump_folder = NULL;
    memset((void *)params->outputs, 0, sizeof params->outputs);
    if (!files[0]->is_still)
        return;
    task->reading.options = NULL;
    params->sync = WEFT_SYNC_DEFAULT;
    params->offsets = NULL;
    params->sound = 0;
    params->start = params->path ? params->start : 0;
}

/* The rig is wanted as calibration finds it. Each stitch then levels it, and chooses its view. */
static void ask_for_rig(WeftJobParams *params) {
    WeftJobParams plain;
    weft_job_defaults(&plain, sizeof plain);
    plain.kind = WEFT_JOB_CALIBRATE;
    plain.level = WEFT_LEVEL_NONE;
    plain.stabilise = WEFT_STABILISE_NONE;
    plain.device = params->device;
    plain.threads = params->threads;
    plain.memory_limit = params->memory_limit;
    plain.reading = params->reading;
    plain.writing = params->writing;
    plain.stitch = params->stitch;
    plain.demosaic = params->demosaic;
    plain.sync = params->sync;
    plain.offsets = params->offsets;
    plain.offset_count = params->offset_count;
    plain.lens = params->lens;
    plain.fov = params->fov;
    plain.input_aspect = params->input_aspect;
    plain.lens_files = params->lens_files;
    plain.refines_lenses = params->refines_lenses;
    plain.masks = params->masks;
    plain.progress = params->progress;
    plain.log = params->log;
    plain.user = params->user;
    *params = plain;
}

WeftStatus work_calibrate(WeftBatch *batch, CardFile *const *files, int count,
                          const BatchLink *link, FoundRig *found, WeftError *error) {
    Task task;
    begin_task(&task, batch, files, count);
    ask_for_rig(&task.params);
    choose_hints(&task.params, files[0]);
    task.found = found;
    WeftJob *job;
    WeftStatus status =
        job_open_linked(task.inputs, task.input_count, &task.params, link, &job, error);
    if (!status)
        status = weft_rig_copy(weft_job_info(job)->rig, &found->rig, error);
    weft_job_close(job);
    if (status)
        found_rig_release(found);
    return status;
}

static WeftStatus name_outputs(Task *task, const Entry *entry, WeftError *error) {
    const WeftBatch *batch = task->batch;
    const char *output = task->params.outputs[0] = entry->shown.output;
    for (int copy = 1; copy < batch->settings.output_count; copy++) {
        const char *path = task->copies[copy] = naming_copy(batch, output, copy);
        if (!(task->params.outputs[copy] = path))
            return FAIL_MEMORY(error);
        if (card_find(&batch->card, path))
            return FAIL(error, WEFT_ERROR_USAGE, "%s: it is both an input and an output", path);
    }
    const char *dumps = batch->settings.params.dump_folder;
    if (dumps && !(task->dump_folder = path_join(dumps, strrchr(output, '/') + 1)))
        return FAIL_MEMORY(error);
    task->params.dump_folder = task->dump_folder;
    if (naming_is_video(batch, entry))
        return WEFT_OK;
    task->writing.codec = NULL;
    task->writing.codec_options = task->writing.format_options = NULL;
    return WEFT_OK;
}

static WeftStatus stitch(Task *task, Entry *entry, WeftError *error) {
    WeftJobParams *params = &task->params;
    TRY(name_outputs(task, entry, error));
    /* A project is that of a rig or a 360 camera, and cannot be that of a lone bracket too. */
    if (entry->is_bracket && !entry_is_shot(entry)) {
        params->project = NULL;
        params->rig = NULL;
    }
    choose_hints(params, entry->files[0]);
    const BatchLink link = {.found = &entry->found};
    if (entry_is_shot(entry) && !entry->is_bracket && !has_rig(params) && !params->ground_points)
        TRY(shots_choose_rig(task->batch, entry, error));
    WeftJob *job;
    TRY(job_open_linked(task->inputs, task->input_count, params, &link, &job, error));
    WeftStatus status = weft_job_run(job, error);
    if (weft_job_info(job)->finished) {
        entry->shown.state = WEFT_BATCH_MADE;
        record_write(entry);
        status = params->dump_folder ? weft_job_dump(job, error) : WEFT_OK;
    }
    weft_job_close(job);
    return status;
}

static WeftStatus note_warnings(Entry *entry, int count, WeftError *error) {
    char note[128];
    snprintf(note, sizeof note, "%s, with %d warning%s", entry->shown.note, count,
             count == 1 ? "" : "s");
    return count ? entry_set_note(entry, note, error) : WEFT_OK;
}

WeftStatus work_do(WeftBatch *batch, Entry *entry, WeftError *error) {
    Task task;
    begin_task(&task, batch, entry->files, entry->shown.input_count);
    WeftError failure;
    const WeftStatus status = stitch(&task, entry, &failure);
    for (int copy = 0; copy < WEFT_MAX_OUTPUTS; copy++)
        free(task.copies[copy]);
    free(task.dump_folder);
    if (!status)
        return note_warnings(entry, task.warnings, error);
    TRY(log_check_cancelled(&batch->log, error));
    log_line(&batch->log, WEFT_LOG_ERROR, "%s", failure.message);
    entry->shown.state = WEFT_BATCH_FAILED;
    return entry_set_note(entry, failure.message, error);
}
