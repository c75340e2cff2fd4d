#include "job/batch/survey.h"

#include "base/input_name.h"
#include "base/util.h"
#include "job/batch/batch.h"
#include "job/batch/hash.h"
#include "job/playlist_file.h"

#include <math.h>
#include <strings.h>
#include <time.h>

int survey_shrink(const WeftImage *picture, int side) {
    int shrink = 8;
    while (shrink > 1 && MIN(picture->width, picture->height) < side * shrink)
        shrink /= 2;
    return shrink;
}

double survey_time(const WeftMediaInfo *info) {
    for (const char *const *tag = info->metadata; tag && *tag; tag++) {
        struct tm fields = {0};
        const char *rest = strptime(*tag, "creation_time=%Y-%m-%dT%T", &fields);
        if (!rest)
            continue;
        double seconds = (double)timegm(&fields), unit = 1;
        for (const char *at = rest + 1; *rest == '.' && isdigit((unsigned char)*at); at++)
            seconds += (*at - '0') * (unit /= 10);
        return seconds;
    }
    return NAN;
}

WeftStatus survey_open(WeftBatch *batch, const char *name, int shrink, WeftReader **reader,
                       WeftError *error) {
    WeftReaderParams params = batch->settings.reading;
    params.as_stored = true;
    params.undeveloped = !shrink;
    params.shrink = shrink;
    /* Each thread of a decoder holds frames of its own. */
    params.threads = batch->settings.params.memory_limit ? 1 : params.threads;
    params.stop = log_should_stop;
    params.user = &batch->log;
    return weft_reader_open(name, &params, reader, error);
}

WeftStatus survey_note_failure(WeftBatch *batch, CardFile *file, WeftStatus status,
                               const WeftError *failure, WeftError *error) {
    TRY(log_check_cancelled(&batch->log, error));
    return status ? entry_add_file(batch, WEFT_BATCH_FAILED, file, failure->message, error)
                  : WEFT_OK;
}

/* Photos without a camera's name, such as scans, may differ in size and still be one panorama. */
static void describe(CardFile *file, const WeftMediaInfo *info) {
    const int width = info->picture.width, height = info->picture.height;
    file->is_still = info->still;
    file->time = survey_time(info);
    file->exposure_value = info->exposure_value;
    char traits[128];
    snprintf(traits, sizeof traits, "%d %d", MAX(width, height), MIN(width, height));
    const uint64_t camera = hash_text(HASH_START, info->camera);
    file->camera = *info->camera ? hash_text(camera, traits) : camera;
    snprintf(traits, sizeof traits, "%d %d %d %d %d %g %.0f", width, height, info->still,
             info->orientation, info->video_streams, info->pixel_aspect,
             (double)info->rate.frames / info->rate.seconds);
    file->mode = hash_text(camera, traits);
}

/* A stored calibration is as good as a serial number, and tells of the mode and any lens guard. */
static WeftStatus describe_own(CardFile *file, const WeftTelemetry *telemetry, WeftError *error) {
    const char *first = telemetry->inputs[0];
    char traits[128];
    snprintf(traits, sizeof traits, "%s %d %g %d %d", telemetry->source, telemetry->input_count,
             telemetry->roll, telemetry->force_count > 0, path_is_file(first));
    file->is_shot = file->is_own = true;
    file->is_in_pair = telemetry->input_count > 1;
    file->mode = hash_text(file->mode, traits);
    if (!telemetry->rig)
        return WEFT_OK;
    static const char *const no_paths[WEFT_MAX_CAMERAS];
    WeftRig *rig = NULL;
    char *text = NULL;
    WeftStatus status = weft_rig_copy(telemetry->rig, &rig, error);
    if (!status)
        status = weft_rig_set_camera_paths(rig, no_paths, error);
    if (!status)
        status = weft_rig_format(rig, NULL, &text, error);
    if (!status)
        file->mode = hash_text(file->mode, text);
    weft_free(text);
    weft_rig_destroy(rig);
    return status;
}

/* The reader knows which chapters it goes on to. Their names end as the first one's does. */
static WeftStatus tie_files(WeftBatch *batch, CardFile *leader, const char *input,
                            WeftError *error) {
    const Card *card = &batch->card;
    CardFile *first = card_find(card, input);
    if (first && first != leader)
        first->leader = leader;
    if (!first || first->role != ROLE_VIDEO || strlen(first->name) < 4)
        return WEFT_OK;
    WeftReader *reader;
    TRY(survey_open(batch, input, 0, &reader, error));
    for (CardFile *file = card->files; file < card->files + card->count; file++)
        if (file != first && nodes_are_same(file->folder, first->folder) &&
            strlen(file->name) == strlen(first->name) && !strcmp(file->name + 4, first->name + 4) &&
            weft_writer_would_replace(file->path, reader))
            file->leader = leader;
    weft_reader_close(reader);
    return WEFT_OK;
}

static WeftStatus read_own(WeftBatch *batch, CardFile *file, const WeftTelemetry *telemetry,
                           WeftError *error) {
    const CardFile *first = card_find(&batch->card, telemetry->inputs[0]);
    TRY(describe_own(file, telemetry, error));
    /* The first lens's file ties this one to itself. */
    if ((file->is_second = first && first != file))
        return WEFT_OK;
    for (int input = 0; input < telemetry->input_count; input++)
        TRY(tie_files(batch, file, telemetry->inputs[input], error));
    return WEFT_OK;
}

static WeftStatus read_tags(WeftBatch *batch, CardFile *file, WeftError *error) {
    if (playlist_file_is(file->path))
        return FAIL(error, WEFT_ERROR_DATA, "it is a playlist, whatever its name says");
    WeftReader *reader;
    TRY(survey_open(batch, file->path, 0, &reader, error));
    describe(file, weft_reader_info(reader));
    weft_reader_close(reader);
    WeftTelemetry *telemetry;
    TRY(weft_telemetry_read(file->path, false, NULL, NULL, &telemetry, error));
    const WeftStatus status =
        telemetry && telemetry->is_unstitched ? read_own(batch, file, telemetry, error) : WEFT_OK;
    weft_telemetry_free(telemetry);
    return status;
}

/* Files of one stem are neighbours in the card's order. */
static bool has_developed_twin(const Card *card, const CardFile *raw) {
    const int length = name_stem_length(raw->name) + 1;
    for (int step = -1; step <= 1; step += 2)
        for (ptrdiff_t at = raw - card->files + step; at >= 0 && at < card->count; at += step) {
            const CardFile *file = &card->files[at];
            if (!nodes_are_same(file->folder, raw->folder) ||
                strncasecmp(file->name, raw->name, (size_t)length) != 0)
                break;
            if (file->role == ROLE_PHOTO && !file->is_taken &&
                name_stem_length(file->name) + 1 == length)
                return true;
        }
    return false;
}

/* A card may hold hundreds of these, so they share one entry. */
static WeftStatus leave_role(WeftBatch *batch, FileRole role, const char *note, WeftError *error) {
    const Card *card = &batch->card;
    CardFile **files = (CardFile **)calloc((size_t)card->count, sizeof *files);
    if (!files)
        return FAIL_MEMORY(error);
    int count = 0;
    for (CardFile *file = card->files; file < card->files + card->count; file++)
        if (file->role == role && (role != ROLE_RAW_PHOTO || has_developed_twin(card, file)))
            files[count++] = file;
    const WeftStatus status =
        count ? entry_add(batch, WEFT_BATCH_LEFT_OVER, files, count, note, NULL, error) : WEFT_OK;
    free((void *)files);
    return status;
}

static WeftStatus survey_role(WeftBatch *batch, FileRole role, WeftError *error) {
    const Card *card = &batch->card;
    for (CardFile *file = card->files; file < card->files + card->count; file++) {
        if (file->role != role || file->is_taken)
            continue;
        log_stage(&batch->log, WEFT_JOB_STAGE_READING, (double)(file - card->files) / card->count);
        WeftError failure;
        file->fingerprint = card_fingerprint(file->path, file->name);
        const WeftStatus status =
            role == ROLE_UNREADABLE
                ? FAIL(&failure, WEFT_ERROR_IO, "cannot open it: %s", strerror(file->cause))
                : read_tags(batch, file, &failure);
        TRY(survey_note_failure(batch, file, status, &failure, error));
    }
    return WEFT_OK;
}

WeftStatus survey_tags(WeftBatch *batch, WeftError *error) {
    TRY(survey_role(batch, ROLE_UNREADABLE, error));
    TRY(survey_role(batch, ROLE_PHOTO, error));
    TRY(leave_role(batch, ROLE_RAW_PHOTO, "raw, and the camera's own picture of it is used",
                   error));
    TRY(survey_role(batch, ROLE_RAW_PHOTO, error));
    TRY(survey_role(batch, ROLE_VIDEO, error));
    TRY(leave_role(batch, ROLE_PREVIEW, "a camera's preview", error));
    return leave_role(batch, ROLE_OTHER, "no photo or video", error);
}
