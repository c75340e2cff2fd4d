/* The lines of a batch's plan: its jobs, and the files that are left over. */
#ifndef WEFT_JOB_BATCH_ENTRIES_H
#define WEFT_JOB_BATCH_ENTRIES_H

#include "job/batch/card.h"
#include "job/batch/found_rig.h"

typedef struct Entry {
    WeftBatchEntry shown; /* The entry owns what this points to, except the inputs' strings. */
    CardFile **files;
    bool is_bracket;
    bool has_old_record; /* It is done, but its record is of a run that has changed since. */
    FoundRig found;      /* The job takes this rig, if there is one. */
    /* These are for a 360 shot. */
    bool is_calibrated; /* A calibration on its own pictures has been tried. */
    bool has_chosen;    /* `found` is final. */
    bool lends_rig;     /* That rig is its own, and good enough for other shots. */
} Entry;

/* Adds an entry that takes the files. `entry` may be NULL. */
WeftStatus entry_add(WeftBatch *batch, WeftBatchState state, CardFile *const *files, int count,
                     const char *note, Entry **entry, WeftError *error);

/* Adds one for a single file. */
WeftStatus entry_add_file(WeftBatch *batch, WeftBatchState state, CardFile *file, const char *note,
                          WeftError *error);

/* A note that starts with the first file's name loses that. */
WeftStatus entry_set_note(Entry *entry, const char *note, WeftError *error);

/* Returns whether the job is a 360 camera's shot or clip, or a bracket of such shots. */
bool entry_is_shot(const Entry *entry);

/* Puts the entries in the order of their first files. */
void entries_sort(WeftBatch *batch);
void entries_release(WeftBatch *batch);

/* Returns what follows "PATH: " in a message about this file, or NULL if it is about none. */
const char *message_about(const char *message, const CardFile *file);

#endif
