/* The public calls of weft/batch.h. */
#include "job/batch/batch.h"

#include "job/batch/grouping.h"
#include "job/batch/naming.h"
#include "job/batch/photo_runs.h"
#include "job/batch/shots.h"
#include "job/batch/survey.h"
#include "job/batch/work.h"
#include "job/geometry.h"
#include "job/outputs.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static WeftStatus check_params(const Settings *settings, WeftError *error) {
    const WeftJobParams *params = &settings->params;
    const char *folder = params->outputs[0];
    if (params->kind != WEFT_JOB_STITCH || settings->reframes)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the jobs of a batch are stitches");
    if (!folder || !*folder || !strcmp(folder, "-") || strstr(folder, "://") ||
        settings->splits_faces)
        return FAIL(error, WEFT_ERROR_USAGE, "the output of a batch must be a folder");
    for (int copy = 1; copy < settings->output_count; copy++)
        if (strpbrk(params->outputs[copy], "/%"))
            return FAIL(error, WEFT_ERROR_USAGE,
                        "%s: a further output's name is appended to each job's, so give a plain "
                        "one, such as small.jpg",
                        params->outputs[copy]);
    if (settings->writing.pyramid)
        return FAIL(error, WEFT_ERROR_USAGE, "a batch writes JPEG and MP4, which hold no pyramid");
    if (settings->reading.headerless.format)
        return FAIL(error, WEFT_ERROR_USAGE, "a batch cannot sort headerless frames");
    if (params->lens >= WEFT_LENS_HINT_EQUIRECT && params->lens <= WEFT_LENS_HINT_EAC)
        return FAIL(error, WEFT_ERROR_USAGE, "a batch leaves finished spheres as they are");
    return geometry_check(params, error);
}

/* Sorting may take minutes, so a folder that cannot be made or written is refused first. */
static WeftStatus check_folder(const char *folder, WeftError *error) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", folder);
    while (access(path, F_OK) && errno == ENOENT && strcmp(path, ".") != 0) {
        char *slash = strrchr(path, '/');
        if (slash)
            slash[slash == path] = 0;
        else
            snprintf(path, sizeof path, ".");
    }
    return access(path, W_OK) ? FAIL_SYSTEM(error, folder, "write to this folder") : WEFT_OK;
}

static bool has_media(const Card *card) {
    for (int index = 0; index < card->count; index++)
        if (file_is_media(&card->files[index]) || card->files[index].role == ROLE_UNREADABLE)
            return true;
    return false;
}

static WeftStatus sort_files(WeftBatch *batch, PhotoRuns *runs, WeftError *error) {
    const Card *card = &batch->card;
    TRY(survey_tags(batch, error));
    TRY(photo_runs_propose(runs, card, error));
    CardFile **photos = runs->photos;
    for (const int *length = runs->lengths; *length; photos += *length++)
        TRY(photo_runs_skip_done(batch, photos, *length, error));
    for (int index = 0; index < card->count; index++) {
        CardFile *file = &card->files[index];
        log_stage(&batch->log, WEFT_JOB_STAGE_READING, (double)index / card->count);
        if (file_is_media(file) && !file->is_taken && !file->is_shot && !file->leader)
            TRY(survey_pixels(batch, file, error));
    }
    TRY(survey_blanks(batch, error));
    TRY(shots_plan(batch, error));
    photos = runs->photos;
    for (const int *length = runs->lengths; *length; photos += *length++)
        TRY(grouping_sort_run(batch, photos, *length, error));
    return WEFT_OK;
}

static WeftStatus set_up(WeftBatch *batch, const char *const *folders, int count,
                         const WeftJobParams *given, WeftError *error) {
    const WeftJobParams *params = &batch->settings.params;
    TRY(settings_read(&batch->settings, given, error));
    TRY(check_params(&batch->settings, error));
    batch->log.write = params->log;
    batch->log.progress = params->progress;
    batch->log.user = params->user;
    batch->device = weft_device_retain(params->device);
    batch->folder = params->outputs[0];
    if (!count)
        return FAIL(error, WEFT_ERROR_USAGE, "no folder is named");
    TRY(records_read(&batch->records, batch->folder, error));
    TRY(check_folder(batch->folder, error));
    TRY(card_list(&batch->card, folders, count, batch->folder, error));
    if (!has_media(&batch->card))
        return FAIL(error, WEFT_ERROR_DATA, "%s: there is no photo or video in it%s", folders[0],
                    count > 1 ? ", nor in the others" : "");
    PhotoRuns runs = {0};
    const WeftStatus status = sort_files(batch, &runs, error);
    photo_runs_release(&runs);
    TRY(status);
    entries_sort(batch);
    return naming_assign(batch, error);
}

WeftStatus weft_batch_open(const char *const *folders, int folder_count,
                           const WeftJobParams *params, WeftBatch **result, WeftError *error) {
    if (!result)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the place for the batch is NULL");
    *result = NULL;
    TRY(settings_check_names(folders, folder_count, "folder", error));
    WeftBatch *batch = malloc(sizeof *batch);
    if (!batch)
        return FAIL_MEMORY(error);
    *batch = (WeftBatch){.log.lock = PTHREAD_MUTEX_INITIALIZER};
    WeftError failure = {0};
    const WeftStatus status = set_up(batch, folders, folder_count, params, &failure);
    if (status)
        weft_batch_close(batch);
    else
        *result = batch;
    return return_failure(status, &failure, error);
}

void weft_batch_close(WeftBatch *batch) {
    if (!batch)
        return;
    entries_release(batch);
    records_release(&batch->records);
    card_release(&batch->card);
    weft_device_close(batch->device);
    settings_release(&batch->settings);
    free(batch);
}

const WeftBatchEntry *weft_batch_entry(const WeftBatch *batch, int index) {
    return batch && index >= 0 && index < batch->entry_count ? &batch->entries[index]->shown : NULL;
}

static WeftStatus run_jobs(WeftBatch *batch, WeftError *error) {
    int total = 0, number = 0;
    for (int index = 0; index < batch->entry_count; index++)
        total += batch->entries[index]->shown.state == WEFT_BATCH_PLANNED;
    TRY(outputs_make_folders(batch->folder, error));
    for (int index = 0; index < batch->entry_count; index++) {
        Entry *entry = batch->entries[index];
        if (entry->has_old_record)
            record_write(entry);
        if (entry->shown.state != WEFT_BATCH_PLANNED)
            continue;
        TRY(log_check_cancelled(&batch->log, error));
        log_line(&batch->log, WEFT_LOG_INFO, "%s: job %d of %d", entry->shown.output, ++number,
                 total);
        TRY(work_do(batch, entry, error));
    }
    return WEFT_OK;
}

WeftStatus weft_batch_run(WeftBatch *batch, WeftError *error) {
    if (!batch)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the batch is NULL");
    WeftError failure = {0};
    return return_failure(run_jobs(batch, &failure), &failure, error);
}
