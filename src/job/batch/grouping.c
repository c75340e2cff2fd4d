/* A long run is calibrated in a window that slides along it, so the time grows as its length does.
 * A group that reaches the window's end may go on, so the next window starts with it and is twice
 * as long as it. A job keeps the rig only if that was found from exactly its own photos. Its output
 * is then that of a stitch of them, whatever else is on the card. */
#include "job/batch/grouping.h"

#include "base/util.h"
#include "job/batch/batch.h"
#include "job/batch/spread.h"
#include "job/batch/work.h"

#include <math.h>

enum {
    /* Photos that were taken without a pause are most likely one panorama, so they get more. */
    WINDOW = 20,
    TIMED_WINDOW = 48,
    MARGIN = 4, /* A group has ended once this many photos after it do not join it. */
    MOST = WEFT_MAX_CALIBRATION_INPUTS,
};

/* One calibration of some photos. */
typedef struct Trial {
    CardFile *const *photos;
    int count;
    FoundRig found;
    WeftError failure;
    WeftCameraReport *reports;
    int *members; /* There is room here for the numbers of all photos. */
} Trial;

static WeftStatus sort_photos(WeftBatch *batch, CardFile *const *photos, int count,
                              WeftError *error);

WeftStatus grouping_add_job(WeftBatch *batch, CardFile *const *photos, int count, bool is_bracket,
                            Entry **entry, WeftError *error) {
    TRY(entry_add(batch, WEFT_BATCH_PLANNED, photos, count, is_bracket ? "bracket" : "panorama",
                  entry, error));
    (*entry)->is_bracket = is_bracket;
    return WEFT_OK;
}

static WeftStatus trial_run(WeftBatch *batch, Trial *trial, CardFile *const *photos, int count,
                            WeftError *error) {
    *trial = (Trial){.photos = photos,
                     .count = count,
                     .reports = calloc((size_t)count, sizeof *trial->reports),
                     .members = calloc((size_t)count, sizeof *trial->members)};
    if (!trial->reports || !trial->members)
        return FAIL_MEMORY(error);
    for (int index = 0; index < count; index++)
        trial->reports[index] = (WeftCameraReport){.input = -1, .group = -1};
    log_line(&batch->log, WEFT_LOG_VERBOSE, "%s: matching it and the next %d", photos[0]->path,
             count - 1);
    work_calibrate(batch, photos, count, &(BatchLink){.reports = trial->reports}, &trial->found,
                   &trial->failure);
    return log_check_cancelled(&batch->log, error);
}

static void trial_release(Trial *trial) {
    found_rig_release(&trial->found);
    free(trial->reports);
    free(trial->members);
}

/* Fills `members` with the group whose first photo this is, and returns its size, or else 0. */
static int list_group(const Trial *trial, int first) {
    const int group = trial->reports[first].group;
    int count = 0;
    for (int index = 0; index < trial->count && group >= 0; index++)
        if (trial->reports[index].group == group)
            trial->members[count++] = index;
    return count && trial->members[0] == first ? count : 0;
}

/* Returns whether the rig is that of just this group. One that also holds photos that merely look
 * like the group's is not to be trusted. */
static bool is_placed(const Trial *trial) {
    const int group = trial->reports[trial->members[0]].group;
    bool placed = trial->found.rig;
    for (int index = 0; index < trial->count; index++)
        placed &= trial->reports[index].placed == (trial->reports[index].group == group);
    return placed;
}

static void gather(const Trial *trial, int count, CardFile **photos) {
    for (int index = 0; index < count; index++)
        photos[index] = trial->photos[trial->members[index]];
}

static WeftStatus plan_job(WeftBatch *batch, Trial *trial, CardFile *const *photos, int count,
                           bool is_bracket, WeftError *error) {
    Entry *entry;
    TRY(grouping_add_job(batch, photos, count, is_bracket, &entry, error));
    if (count == trial->count) {
        entry->found = trial->found;
        trial->found = (FoundRig){0};
    }
    return WEFT_OK;
}

/* Each bracket among photos of one view is fused, and the others are left. */
static WeftStatus plan_one_view(WeftBatch *batch, Trial *trial, int count, WeftError *error) {
    CardFile *photos[MOST], *singles[MOST];
    int stacks[MOST], single_count = 0;
    for (int index = 0; index < count; index++)
        stacks[index] = spread_stack_of(trial->found.rig, trial->members[index]);
    for (int first = 0; first < count; first++) {
        int size = 0;
        for (int index = first; index < count; index++)
            if (stacks[index] == trial->members[first])
                photos[size++] = trial->photos[trial->members[index]];
        if (size == 1)
            singles[single_count++] = photos[0];
        else if (size)
            TRY(plan_job(batch, trial, photos, size, true, error));
    }
    return single_count ? entry_add(batch, WEFT_BATCH_LEFT_OVER, singles, single_count,
                                    "a burst or duplicates, which show one view", NULL, error)
                        : WEFT_OK;
}

static WeftStatus plan_placed(WeftBatch *batch, Trial *trial, int count, WeftError *error) {
    if (spread_is_burst(trial->found.rig, trial->members, count))
        return plan_one_view(batch, trial, count, error);
    CardFile *photos[MOST];
    gather(trial, count, photos);
    const int sweep = spread_find_retake(trial->found.rig, trial->members, count);
    if (!sweep)
        return plan_job(batch, trial, photos, count, false, error);
    TRY(sort_photos(batch, photos, sweep, error));
    return sort_photos(batch, photos + sweep, count - sweep, error);
}

/* Plain sky joins nothing until its own panorama is solved. So a group that was not solved is tried
 * with the loose photos in it and next to it, up to `limit`. */
static int gather_with_loose(const Trial *trial, int count, int limit, CardFile **photos) {
    const WeftCameraReport *reports = trial->reports;
    int start = trial->members[0], end = trial->members[count - 1] + 1, total = 0;
    const int group = reports[start].group;
    while (start > 0 && reports[start - 1].group < 0)
        start--;
    while (end < limit && reports[end].group < 0)
        end++;
    for (int index = start; index < end; index++)
        if (reports[index].group == group ||
            (reports[index].group < 0 && !trial->photos[index]->is_taken))
            photos[total++] = trial->photos[index];
    return total;
}

static WeftStatus plan_unplaced(WeftBatch *batch, const Trial *trial, int count, int limit,
                                WeftError *error) {
    CardFile *photos[MOST];
    const int total = gather_with_loose(trial, count, limit, photos);
    if (total < trial->count)
        return sort_photos(batch, photos, total, error);
    gather(trial, count, photos);
    if (count < trial->count)
        return sort_photos(batch, photos, count, error);
    if (trial->failure.status)
        return entry_add(batch, WEFT_BATCH_LEFT_OVER, photos, count, trial->failure.message, NULL,
                         error);
    /* They all match, but only some fit one rig. The others may fit another. */
    int placed = 0, rest = 0;
    for (int index = 0; index < count; index++)
        if (trial->reports[index].placed)
            trial->members[placed++] = index;
    gather(trial, placed, photos);
    TRY(sort_photos(batch, photos, placed, error));
    for (int index = 0; index < count; index++)
        if (!trial->reports[index].placed)
            photos[rest++] = trial->photos[index];
    return placed ? sort_photos(batch, photos, rest, error) : WEFT_OK;
}

/* Nothing was matched. If the message blames one photo, only that fails, and the rest stay free. */
static WeftStatus assign_blame(WeftBatch *batch, const Trial *trial, WeftError *error) {
    const WeftError *failure = &trial->failure;
    const bool is_of_file = failure->status == WEFT_ERROR_DATA || failure->status == WEFT_ERROR_IO;
    for (int index = 0; index < trial->count && is_of_file; index++)
        if (message_about(failure->message, trial->photos[index]))
            return entry_add_file(batch, WEFT_BATCH_FAILED, trial->photos[index], failure->message,
                                  error);
    return entry_add(batch, WEFT_BATCH_FAILED, trial->photos, trial->count, failure->message, NULL,
                     error);
}

static WeftStatus plan_refused(WeftBatch *batch, const Trial *trial, WeftError *error) {
    TRY(assign_blame(batch, trial, error));
    CardFile *others[MOST];
    int count = 0;
    for (int index = 0; index < trial->count; index++)
        if (!trial->photos[index]->is_taken)
            others[count++] = trial->photos[index];
    return sort_photos(batch, others, count, error);
}

static bool was_refused(const Trial *trial) {
    const WeftStatus status = trial->failure.status;
    return status && (status != WEFT_ERROR_DATA || trial->reports[0].input < 0);
}

/* Plans the groups that start before `limit`. */
static WeftStatus plan_groups(WeftBatch *batch, Trial *trial, int limit, WeftError *error) {
    if (was_refused(trial))
        return plan_refused(batch, trial, error);
    for (int first = 0; first < limit; first++) {
        const int count = list_group(trial, first);
        if (count)
            TRY(is_placed(trial) ? plan_placed(batch, trial, count, error)
                                 : plan_unplaced(batch, trial, count, limit, error));
    }
    return WEFT_OK;
}

/* Photos that join nothing stay free. */
static WeftStatus sort_photos(WeftBatch *batch, CardFile *const *photos, int count,
                              WeftError *error) {
    if (count < 2)
        return WEFT_OK;
    Trial trial;
    WeftStatus status = trial_run(batch, &trial, photos, count, error);
    if (!status)
        status = plan_groups(batch, &trial, count, error);
    trial_release(&trial);
    return status;
}

/* Returns the first photo of the earliest group that may go on after the window. A burst does not
 * count, since a time-lapse would then draw in the whole card. */
static int find_open_part(const Trial *trial) {
    const int margin = trial->count - MARGIN;
    for (int first = 0; first < margin; first++) {
        const int count = list_group(trial, first);
        if (count && trial->members[count - 1] >= margin &&
            !(first == 0 && is_placed(trial) &&
              spread_is_burst(trial->found.rig, trial->members, count)))
            return first;
    }
    return margin;
}

/* Moves the photos that are still to be sorted to the front, and returns their number. */
static int keep_free(CardFile **photos, int count) {
    int kept = 0;
    for (int index = 0; index < count; index++)
        if (!photos[index]->is_taken && !photos[index]->is_shot)
            photos[kept++] = photos[index];
    return kept;
}

static WeftStatus leave_loose(WeftBatch *batch, CardFile *const *photos, int count,
                              WeftError *error) {
    for (int index = 0; index < count; index++)
        if (!photos[index]->is_taken)
            TRY(entry_add_file(batch, WEFT_BATCH_LEFT_OVER, photos[index],
                               "a photo that joins none of those taken with it", error));
    return WEFT_OK;
}

/* Gives entries to the photos that no later window needs, and sets the size of the next. */
static WeftStatus close_window(WeftBatch *batch, Trial *trial, int *next, WeftError *error) {
    if (was_refused(trial))
        return assign_blame(batch, trial, error);
    int closed = find_open_part(trial);
    if (!closed && trial->count == MOST) {
        log_line(&batch->log, WEFT_LOG_WARNING,
                 "%s: its panorama may go on past %d photos, which is the most that one takes",
                 trial->photos[0]->path, MOST);
        closed = MOST;
    }
    *next = 2 * (trial->count - closed);
    TRY(plan_groups(batch, trial, closed, error));
    return leave_loose(batch, trial->photos, closed, error);
}

WeftStatus grouping_sort_run(WeftBatch *batch, CardFile **photos, int count, WeftError *error) {
    const int least = isnan(photos[0]->time) ? WINDOW : TIMED_WINDOW;
    int window = least;
    while ((count = keep_free(photos, count)) > MIN(window + window / 2, MOST)) {
        Trial trial;
        WeftStatus status = trial_run(batch, &trial, photos, window, error);
        if (!status)
            status = close_window(batch, &trial, &window, error);
        trial_release(&trial);
        TRY(status);
        window = CLAMP(window, least, MOST);
    }
    TRY(sort_photos(batch, photos, count, error));
    return leave_loose(batch, photos, count, error);
}
