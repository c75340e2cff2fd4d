#include "job/batch/shots.h"

#include "job/batch/batch.h"
#include "job/batch/work.h"

#include <math.h>

enum { MOST_FILES = 256, LONGEST_BRACKET = 9, LEAST_CONTROL_POINTS = 16 };

/* The shots of a bracket follow within this many seconds, and differ by this many stops. */
#define BRACKET_PAUSE 3.0
#define BRACKET_STEP 0.6

static bool is_free_shot(const CardFile *file) {
    return file->is_shot && !file->leader && !file->is_second && !file->is_taken;
}

static bool continues_bracket(CardFile *const *files, int count, const CardFile *next) {
    bool continues = next->mode == files[0]->mode && next->is_still && !next->is_in_pair &&
                     fabs(next->time - files[count - 1]->time) <= BRACKET_PAUSE;
    for (int index = 0; index < count; index++)
        continues &= fabs(next->exposure_value - files[index]->exposure_value) >= BRACKET_STEP;
    return continues;
}

/* EXIF proposes a bracket. The calibrator confirms it, as it refuses several 360 shots otherwise.
 */
static WeftStatus plan_bracket(WeftBatch *batch, CardFile *first, WeftError *error) {
    CardFile *files[LONGEST_BRACKET] = {first};
    const CardFile *end = batch->card.files + batch->card.count;
    int count = 1;
    for (CardFile *file = first + 1; file < end && count < LONGEST_BRACKET; file++) {
        if (!is_free_shot(file))
            continue;
        if (!continues_bracket(files, count, file))
            break;
        files[count++] = file;
    }
    if (count == 1)
        return WEFT_OK;
    FoundRig found = {0};
    WeftError failure;
    Entry *entry = NULL;
    const WeftStatus status =
        work_calibrate(batch, files, count, &found, NULL, &failure)
            ? log_check_cancelled(&batch->log, error)
            : entry_add(batch, WEFT_BATCH_PLANNED, files, count, "360 bracket", &entry, error);
    if (entry) {
        entry->is_bracket = true;
        entry->found = found;
    } else {
        found_rig_release(&found);
    }
    return status;
}

/* A later chapter has been surveyed as if it were a first one, and may lead its own partner. */
static bool follows(const CardFile *file, const CardFile *first) {
    return file->leader == first || (file->leader && file->leader->leader == first);
}

static WeftStatus plan_shot(WeftBatch *batch, CardFile *first, WeftError *error) {
    const Card *card = &batch->card;
    CardFile *files[MOST_FILES] = {first};
    int count = 1;
    for (CardFile *file = card->files; file < card->files + card->count; file++)
        if (follows(file, first) && !file->is_taken && count < MOST_FILES)
            files[count++] = file;
    return entry_add(batch, WEFT_BATCH_PLANNED, files, count,
                     first->is_still ? "360 photo" : "360 video", NULL, error);
}

WeftStatus shots_plan(WeftBatch *batch, WeftError *error) {
    CardFile *files = batch->card.files, *end = files + batch->card.count;
    for (CardFile *file = files; file < end; file++) {
        if (is_free_shot(file))
            TRY(plan_bracket(batch, file, error));
        if (is_free_shot(file))
            TRY(plan_shot(batch, file, error));
    }
    for (CardFile *file = files; file < end; file++)
        if (!file->is_taken && (file->is_shot || file->leader))
            TRY(entry_add_file(batch, WEFT_BATCH_LEFT_OVER, file,
                               "part of a 360 shot whose first file has failed", error));
    return WEFT_OK;
}

static bool shares_camera(const Entry *entry, const Entry *other) {
    return other->shown.output && entry_is_shot(other) && !other->is_bracket &&
           other->files[0]->mode == entry->files[0]->mode;
}

static bool is_well_matched(const WeftRig *rig) {
    int points = 0;
    weft_rig_control_points(rig, &points);
    return points >= LEAST_CONTROL_POINTS && weft_rig_camera_count(rig) == 2;
}

WeftStatus shots_choose_rig(WeftBatch *batch, Entry *entry, BatchLink *link, WeftError *error) {
    for (int index = 0; index < batch->entry_count && !entry->is_bracket; index++) {
        Entry *other = batch->entries[index];
        if (!shares_camera(entry, other))
            continue;
        /* A shot that cannot be calibrated says why when its own turn comes. */
        WeftError failure;
        if (!other->is_calibrated &&
            work_calibrate(batch, other->files, 1, &other->found, NULL, &failure))
            TRY(log_check_cancelled(&batch->log, error));
        other->is_calibrated = true;
        if (!is_well_matched(other->found.rig))
            continue;
        *link = (BatchLink){.found = &other->found,
                            .other_shot = other == entry ? NULL : other->files[0]->path};
        break;
    }
    return WEFT_OK;
}
