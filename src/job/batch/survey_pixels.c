/* Finds out from its pixels what a file is, where its tags do not tell. */
#include "base/calibration_limits.h"
#include "base/cube.h"
#include "base/util.h"
#include "job/batch/batch.h"
#include "job/batch/survey.h"
#include "job/calibration.h"
#include "job/moments.h"
#include "job/picture_kind.h"

enum { JUDGED_SIDE = 480 };

/* No camera's photo is this many times as long as it is high, but a phone's sweep is. */
#define PANORAMA_ASPECT 2.5

static WeftStatus judge(const WeftBatch *batch, WeftReader *reader, WeftPictureKind *kind,
                        WeftError *error) {
    const WeftJobParams *params = &batch->settings.params;
    const WeftMediaInfo *info = weft_reader_info(reader);
    /* Photos of the usual shapes have no room for two lenses, whatever the hint says. */
    const int width = info->picture.width, height = info->picture.height;
    const bool is_told = params->lens == WEFT_LENS_HINT_DUAL_FISHEYE &&
                         (!info->still || 3 * MAX(width, height) > 5 * MIN(width, height));
    if (info->still) {
        const WeftImage *frame;
        TRY(moment_read(reader, 0, &frame, NULL, error));
        TRY(calibration_judge(NULL, frame, 1, is_told ? params->lens : WEFT_LENS_HINT_AUTO,
                              params->threads, kind, error));
    } else {
        TRY(picture_kind_read(reader, params->threads, kind, NULL, error));
    }
    *kind = picture_kind_with_tags(info, *kind);
    if ((info->video_streams == 2 && *kind == WEFT_PICTURE_CIRCULAR_FISHEYE) ||
        (is_told &&
         (*kind == WEFT_PICTURE_UNKNOWN || (*kind == WEFT_PICTURE_ORDINARY && !info->still))))
        *kind = WEFT_PICTURE_DUAL_FISHEYE;
    return WEFT_OK;
}

/* Returns why a picture of this shape can be no part of a job, or NULL if it can. */
static const char *objection_to_shape(const WeftBatch *batch, const WeftMediaInfo *info) {
    const int longer = MAX(info->picture.width, info->picture.height);
    const int shorter = MIN(info->picture.width, info->picture.height);
    if (info->stereo)
        return "stereo, with a view for each eye";
    if (shorter < CALIBRATION_SMALLEST_SIDE)
        return "too small to match";
    if (longer > PANORAMA_ASPECT * shorter && batch->settings.params.lens != WEFT_LENS_HINT_FLAT)
        return "so long that it seems to be a panorama already";
    return NULL;
}

/* A photo's edges may join by chance, so a ring must be long too. */
static bool is_finished(const WeftImage *picture, WeftPictureKind kind) {
    return kind == WEFT_PICTURE_EQUIRECT || picture_is_cube(kind) ||
           (kind == WEFT_PICTURE_RING && picture->width >= 2 * picture->height);
}

/* A still is held with a grey copy. Of a video, some frames are judged while the decoder holds
 * more. */
static WeftStatus check_memory(const WeftBatch *batch, const WeftMediaInfo *info,
                               WeftError *error) {
    enum { PROGRAM_MB = 60, STILL_COPIES = 2, VIDEO_FRAMES = MOMENTS + 8 };
    const uint64_t limit = batch->settings.params.memory_limit >> 20;
    const uint64_t copies = info->still ? STILL_COPIES : VIDEO_FRAMES;
    const uint64_t needed = PROGRAM_MB + (copies * weft_image_packed_bytes(&info->picture) >> 20);
    if (!limit || needed <= limit)
        return WEFT_OK;
    return FAIL(error, WEFT_ERROR_LIMIT,
                "looking at it needs about %llu MB of memory, and the limit is %llu MB; allow more",
                (unsigned long long)needed, (unsigned long long)limit);
}

/* Only a JPEG shrinks, so a raw file, which is developed as it is opened, is not opened again. */
static WeftStatus open_small(WeftBatch *batch, const CardFile *file, WeftReader **reader,
                             WeftError *error) {
    TRY(survey_open(batch, file->path, 1, reader, error));
    const WeftMediaInfo *info = weft_reader_info(*reader);
    const int shrink = survey_shrink(&info->picture, JUDGED_SIDE);
    if (file->role != ROLE_PHOTO || shrink == 1)
        return WEFT_OK;
    weft_reader_close(*reader);
    return survey_open(batch, file->path, shrink, reader, error);
}

/* Sets `reason` if the file is to be left over. */
static WeftStatus look_at(WeftBatch *batch, CardFile *file, WeftReader *reader, const char **reason,
                          WeftError *error) {
    const WeftMediaInfo *info = weft_reader_info(reader);
    if ((*reason = objection_to_shape(batch, info)))
        return WEFT_OK;
    WeftPictureKind kind;
    TRY(check_memory(batch, info, error));
    TRY(judge(batch, reader, &kind, error));
    file->is_shot = kind == WEFT_PICTURE_DUAL_FISHEYE;
    file->is_blank = kind == WEFT_PICTURE_UNKNOWN;
    if (is_finished(&info->picture, kind))
        *reason = "a panorama that is stitched already";
    return WEFT_OK;
}

WeftStatus survey_pixels(WeftBatch *batch, CardFile *file, WeftError *error) {
    /* Only a 360 shot makes a job by itself, so one that has been done need not be decoded. */
    file->is_shot = records_have_shot(&batch->records, file);
    if (file->is_shot)
        return WEFT_OK;
    WeftReader *reader = NULL;
    const char *reason = NULL;
    WeftError failure;
    WeftStatus status = open_small(batch, file, &reader, &failure);
    if (!status)
        status = look_at(batch, file, reader, &reason, &failure);
    weft_reader_close(reader);
    TRY(survey_note_failure(batch, file, status, &failure, error));
    return reason ? entry_add_file(batch, WEFT_BATCH_LEFT_OVER, file, reason, error) : WEFT_OK;
}

WeftStatus survey_blanks(WeftBatch *batch, WeftError *error) {
    CardFile *files = batch->card.files, *end = files + batch->card.count;
    for (CardFile *file = files; file < end; file++) {
        if (!file_is_media(file) || file->is_taken || file->is_shot || file->leader)
            continue;
        for (const CardFile *other = files; file->is_blank && other < end; other++)
            file->is_shot |= other->is_shot && other->mode == file->mode;
        if (!file->is_shot && !file->is_still)
            TRY(entry_add_file(batch, WEFT_BATCH_LEFT_OVER, file, "an ordinary video", error));
    }
    return WEFT_OK;
}
