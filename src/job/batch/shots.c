#include "job/batch/shots.h"

#include "base/util.h"
#include "job/batch/batch.h"
#include "job/batch/work.h"

#include <math.h>

enum { MOST_FILES = 256, LONGEST_BRACKET = 9, LEAST_CONTROL_POINTS = 16, MOST_RIGS = 4 };

/* The shots of a bracket follow within this many seconds, and differ by this many stops. */
#define BRACKET_PAUSE 3.0
#define BRACKET_STEP 0.6
/* One camera's circles are found within this fraction of their size. */
#define CIRCLE_TOLERANCE 0.03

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
        work_calibrate(batch, files, count, NULL, &found, &failure)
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

/* A shot that cannot be calibrated says why when it is stitched. */
static WeftStatus calibrate_alone(WeftBatch *batch, Entry *entry, WeftError *error) {
    WeftError failure;
    if (!entry->is_calibrated)
        work_calibrate(batch, entry->files, 1, NULL, &entry->found, &failure);
    int points = 0;
    weft_rig_control_points(entry->found.rig, &points);
    entry->is_calibrated = true;
    entry->lends_rig = points >= LEAST_CONTROL_POINTS;
    return log_check_cancelled(&batch->log, error);
}

/* The camera's first rig is that of its first shot whose lenses match well, so a dark shot gets
 * that of a later one. `first` becomes NULL if there is none. */
static WeftStatus find_first_rig(WeftBatch *batch, const Entry *entry, Entry **first,
                                 WeftError *error) {
    for (int index = 0; index < batch->entry_count; index++) {
        *first = batch->entries[index];
        if (!shares_camera(entry, *first) || ((*first)->has_chosen && !(*first)->lends_rig))
            continue;
        TRY(calibrate_alone(batch, *first, error));
        if ((*first)->lends_rig)
            return WEFT_OK;
    }
    *first = NULL;
    return WEFT_OK;
}

static WeftStatus try_rig(WeftBatch *batch, Entry *entry, const Entry *lender, bool checks_seam,
                          WeftError *error) {
    const BatchLink link = {
        .found = &lender->found, .other_shot = lender->files[0]->path, .checks_seam = checks_seam};
    FoundRig found = {0};
    WeftError failure;
    if (work_calibrate(batch, entry->files, 1, &link, &found, &failure)) {
        log_line(&batch->log, WEFT_LOG_VERBOSE, "%s", failure.message);
        return log_check_cancelled(&batch->log, error);
    }
    found_rig_release(&entry->found);
    entry->found = found;
    entry->has_chosen = true;
    return WEFT_OK;
}

static bool circles_agree(const WeftRig *rig, const WeftRig *other) {
    WeftCamera cameras[2];
    for (int lens = 0; lens < 2; lens++) {
        if (!weft_rig_get_camera(rig, lens, &cameras[0], sizeof *cameras) ||
            !weft_rig_get_camera(other, lens, &cameras[1], sizeof *cameras))
            return false;
        const WeftRect one = cameras[0].crop, two = cameras[1].crop;
        const int across = MAX(abs(one.left - two.left), abs(one.right - two.right));
        const int down = MAX(abs(one.top - two.top), abs(one.bottom - two.bottom));
        if (MAX(across, down) > CIRCLE_TOLERANCE * (one.right - one.left))
            return false;
    }
    return true;
}

WeftStatus shots_choose_rig(WeftBatch *batch, Entry *entry, WeftError *error) {
    if (entry->has_chosen)
        return WEFT_OK;
    Entry *lenders[MOST_RIGS];
    TRY(find_first_rig(batch, entry, &lenders[0], error));
    if ((entry->has_chosen = lenders[0] == entry || !lenders[0]))
        return WEFT_OK;
    TRY(try_rig(batch, entry, lenders[0], true, error));
    /* A card may hold the shots of several cameras that their tags do not tell apart. */
    int count = 1;
    for (Entry **at = batch->entries; *at != entry && !entry->has_chosen && count < MOST_RIGS;
         at++) {
        if (*at == lenders[0] || !shares_camera(entry, *at))
            continue;
        TRY(shots_choose_rig(batch, *at, error));
        if ((*at)->lends_rig)
            TRY(try_rig(batch, entry, lenders[count++] = *at, true, error));
    }
    if (!entry->has_chosen)
        TRY(calibrate_alone(batch, entry, error));
    /* If the lenses do not match by themselves either, the scene is to blame, and not the rig. */
    for (int index = 0; index < count && !entry->has_chosen && !entry->lends_rig; index++)
        if (circles_agree(entry->found.rig, lenders[index]->found.rig))
            TRY(try_rig(batch, entry, lenders[index], false, error));
    entry->has_chosen = true;
    return WEFT_OK;
}
