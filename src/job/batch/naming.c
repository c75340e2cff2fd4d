#include "job/batch/naming.h"

#include "base/input_name.h"
#include "base/util.h"
#include "job/batch/batch.h"
#include "job/batch/survey.h"
#include "job/cube_faces.h"
#include "job/playlist_file.h"

#include <math.h>
#include <strings.h>

/* That leaves room in a name for a number, and for what a temporary name adds. */
enum { LONGEST_STEM = 200 };

typedef enum Occupant { OCCUPANT_NONE, OCCUPANT_SAME_JOB, OCCUPANT_OTHER } Occupant;

bool naming_is_video(const WeftBatch *batch, const Entry *entry) {
    return !entry->files[0]->is_still || batch->settings.params.path;
}

char *naming_copy(const WeftBatch *batch, const char *output, int copy) {
    const char *given = batch->settings.params.outputs[copy], *dot = strrchr(output, '.');
    const int length = name_stem_length(given);
    const bool keeps_type =
        given[length] && weft_writer_is_video(given) == weft_writer_is_video(output);
    char *path;
    return asprintf(&path, "%.*s-%.*s%s", (int)(dot - output), output, length, given,
                    keeps_type ? given + length : dot) < 0
               ? NULL
               : path;
}

static void make_name(const WeftBatch *batch, const Entry *entry, int number,
                      char name[NAME_MAX + 1]) {
    const char *input = entry->files[0]->name, *rest;
    const int whole = name_stem_length(input);
    int length = MIN(whole, LONGEST_STEM);
    /* A character of several bytes is not cut in two. */
    while (length < whole && length > 1 && (input[length] & 0xc0) == 0x80)
        length--;
    char suffix[16] = "";
    if (number > 1)
        snprintf(suffix, sizeof suffix, "-%d", number);
    snprintf(name, NAME_MAX + 1, "%.*s%s%s.%s", length, input,
             batch->card.has_outputs_among_inputs ? OUTPUT_MARK : "", suffix,
             naming_is_video(batch, entry) ? "mp4" : "jpg");
    /* A writer would take these fields for a frame's number or a cube's face. */
    for (const char *field; (field = number_field(name, &rest)) || (field = cube_face_field(name));)
        name[field - name] = '_';
}

/* An output has the date of its first input, so that of another card's shot has another. */
static bool may_be_made_of(WeftBatch *batch, const char *path, const CardFile *first) {
    const double tolerance = 2 + batch->settings.params.start;
    WeftReader *reader;
    if (card_fingerprint(path, first->name) == first->fingerprint || playlist_file_is(path) ||
        survey_open(batch, path, 0, &reader, NULL))
        return false;
    const double difference = fabs(survey_time(weft_reader_info(reader)) - first->time);
    weft_reader_close(reader);
    return !(difference > tolerance);
}

/* Names that differ only in case are one name on a card, and on many other disks. */
static Occupant find_occupant(WeftBatch *batch, const Entry *entry, const char *name,
                              const char *path) {
    for (int index = 0; index < batch->entry_count; index++) {
        const char *other = batch->entries[index]->shown.output;
        if (other && !strcasecmp(other, path))
            return OCCUPANT_OTHER;
    }
    struct stat file;
    if (lstat(path, &file))
        return OCCUPANT_NONE;
    if (!S_ISREG(file.st_mode) || card_find(&batch->card, path))
        return OCCUPANT_OTHER;
    if (!file.st_size)
        return OCCUPANT_NONE;
    for (int index = 0; index < batch->records.count; index++)
        if (batch->records.items[index].data && !strcmp(batch->records.items[index].name, name))
            return OCCUPANT_OTHER;
    return may_be_made_of(batch, path, entry->files[0]) ? OCCUPANT_SAME_JOB : OCCUPANT_OTHER;
}

static WeftStatus choose_name(WeftBatch *batch, Entry *entry, WeftError *error) {
    for (int number = 1;; number++) {
        char name[NAME_MAX + 1];
        make_name(batch, entry, number, name);
        char *path = path_join(batch->folder, name);
        if (!path)
            return FAIL_MEMORY(error);
        const Occupant occupant = find_occupant(batch, entry, name, path);
        if (occupant == OCCUPANT_SAME_JOB)
            entry->shown.state = WEFT_BATCH_SKIPPED;
        if (occupant != OCCUPANT_OTHER) {
            entry->shown.output = path;
            return WEFT_OK;
        }
        free(path);
    }
}

/* An output folder inside a card is not searched, which matters if it holds anything else. */
static WeftStatus mention_output_folder(WeftBatch *batch, WeftError *error) {
    int outputs = 0;
    for (int index = 0; index < batch->entry_count; index++)
        if (batch->entries[index]->shown.state == WEFT_BATCH_SKIPPED)
            outputs += batch->settings.output_count;
    const Card *card = &batch->card;
    for (CardFile *file = card->files; file < card->files + card->count; file++)
        if (file->role == ROLE_OUTPUT_FOLDER && !card->has_outputs_among_inputs &&
            batch->records.count > outputs)
            return entry_add_file(batch, WEFT_BATCH_LEFT_OVER, file,
                                  "the output folder, which is searched only if it is named too",
                                  error);
    return WEFT_OK;
}

WeftStatus naming_assign(WeftBatch *batch, WeftError *error) {
    for (int index = 0; index < batch->entry_count; index++) {
        Entry *entry = batch->entries[index];
        if (entry->shown.state != WEFT_BATCH_PLANNED)
            continue;
        Record *record = records_find(&batch->records, entry);
        if (!record) {
            TRY(choose_name(batch, entry, error));
            continue;
        }
        record->is_claimed = true;
        entry->has_old_record = !entry_is_shot(entry);
        entry->shown.state = WEFT_BATCH_SKIPPED;
        if (!(entry->shown.output = path_join(batch->folder, record->name)))
            return FAIL_MEMORY(error);
    }
    return mention_output_folder(batch, error);
}
