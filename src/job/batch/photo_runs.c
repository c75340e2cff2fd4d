#include "job/batch/photo_runs.h"

#include "base/util.h"
#include "job/batch/batch.h"
#include "job/batch/grouping.h"
#include "job/batch/hash.h"

#include <math.h>

/* A pause of more than the first number of seconds ends a run, unless the photos round it are
 * nearly as far apart, as long exposures are. One of more than the second always does. */
#define SHORT_PAUSE 90.0
#define LONG_PAUSE 600.0
#define PAUSE_RATIO 4.0

enum { NEARBY_PAUSES = 4 };

#define COMPARE(one, other) (((one) > (other)) - ((one) < (other)))

static int compare_folders(const CardFile *one, const CardFile *other) {
    const ptrdiff_t length = one->name - one->path;
    return length == other->name - other->path && !strncmp(one->path, other->path, (size_t)length)
               ? 0
               : COMPARE(one, other);
}

/* Folders are not mixed, since one may hold copies of another's photos. */
static int by_shooting_order(const void *first, const void *second) {
    const CardFile *one = *(CardFile *const *)first, *other = *(CardFile *const *)second;
    const int keys[] = {COMPARE(one->camera, other->camera),
                        COMPARE(!isnan(one->time), !isnan(other->time)),
                        compare_folders(one, other), COMPARE(one->time, other->time)};
    for (int index = 0; index < COUNT_OF(keys); index++)
        if (keys[index])
            return keys[index];
    return COMPARE(one, other);
}

/* Returns the seconds from the photo before to this one, or NAN if they are of different series. */
static double pause_before(const PhotoRuns *runs, int index) {
    if (index < 1 || index >= runs->count)
        return NAN;
    const CardFile *before = runs->photos[index - 1], *photo = runs->photos[index];
    return before->camera == photo->camera && photo->time >= before->time
               ? photo->time - before->time
               : NAN;
}

static double usual_pause(const PhotoRuns *runs, int index) {
    double sorted[2 * NEARBY_PAUSES] = {0};
    int count = 0;
    for (int other = index - NEARBY_PAUSES; other <= index + NEARBY_PAUSES; other++)
        if (other != index && !isnan(pause_before(runs, other)))
            insert_sorted(sorted, count++, pause_before(runs, other));
    return sorted[MAX(count - 1, 0) / 2];
}

/* A camera starts a new folder when one is full, even in the middle of a panorama. */
static bool continues_run(const PhotoRuns *runs, int index) {
    const CardFile *before = runs->photos[index - 1], *photo = runs->photos[index];
    if (isnan(before->time) && isnan(photo->time))
        return before->camera == photo->camera && !compare_folders(before, photo);
    const double pause = pause_before(runs, index);
    if (compare_folders(before, photo) && !(pause > 0))
        return false;
    return pause <= CLAMP(PAUSE_RATIO * usual_pause(runs, index), SHORT_PAUSE, LONG_PAUSE);
}

static void mark_run(CardFile *const *photos, int count) {
    uint64_t hash = HASH_START;
    for (int index = 0; index < count; index++)
        hash = hash_bytes(hash, &photos[index]->fingerprint, sizeof hash);
    for (int index = 0; index < count; index++)
        photos[index]->run = hash;
}

WeftStatus photo_runs_propose(PhotoRuns *runs, const Card *card, WeftError *error) {
    runs->photos = (CardFile **)calloc((size_t)card->count + 1, sizeof *runs->photos);
    runs->lengths = calloc((size_t)card->count + 1, sizeof *runs->lengths);
    if (!runs->photos || !runs->lengths)
        return FAIL_MEMORY(error);
    for (CardFile *file = card->files; file < card->files + card->count; file++)
        if (file->is_still && !file->is_taken && !file->is_shot && !file->leader)
            runs->photos[runs->count++] = file;
    qsort((void *)runs->photos, (size_t)runs->count, sizeof *runs->photos, by_shooting_order);
    int *length = runs->lengths;
    for (int start = 0, end = 1; end <= runs->count; end++) {
        if (end < runs->count && continues_run(runs, end))
            continue;
        mark_run(runs->photos + start, *length++ = end - start);
        start = end;
    }
    return WEFT_OK;
}

/* A record lists its inputs in the order of the run. */
static bool find_inputs(const Record *record, CardFile *const *photos, int count,
                        CardFile **inputs) {
    int found = 0;
    for (int index = 0; index < count && found < record->input_count; index++)
        if (!photos[index]->is_taken && photos[index]->fingerprint == record->data->inputs[found])
            inputs[found++] = photos[index];
    return found == record->input_count;
}

WeftStatus photo_runs_skip_done(WeftBatch *batch, CardFile *const *photos, int count,
                                WeftError *error) {
    for (int index = 0; index < batch->records.count; index++) {
        Record *record = &batch->records.items[index];
        CardFile *inputs[WEFT_MAX_CAMERAS];
        if (record->input_count < 2 || record->is_claimed || record->data->run != photos[0]->run ||
            !find_inputs(record, photos, count, inputs))
            continue;
        Entry *entry;
        TRY(grouping_add_job(batch, inputs, record->input_count, record->data->is_bracket, &entry,
                             error));
        record->is_claimed = true;
        entry->shown.state = WEFT_BATCH_SKIPPED;
        if (!(entry->shown.output = path_join(batch->folder, record->name)))
            return FAIL_MEMORY(error);
    }
    return WEFT_OK;
}

void photo_runs_release(PhotoRuns *runs) {
    free((void *)runs->photos);
    free(runs->lengths);
}
