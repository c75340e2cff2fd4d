#include "job/batch/batch.h"

#include <stdlib.h>

const char *message_about(const char *message, const CardFile *file) {
    const size_t length = strlen(file->path);
    return !strncmp(message, file->path, length) && !strncmp(message + length, ": ", 2)
               ? message + length + 2
               : NULL;
}

WeftStatus entry_set_note(Entry *entry, const char *note, WeftError *error) {
    const char *rest = message_about(note, entry->files[0]);
    char *copy = strdup(rest ? rest : note);
    if (!copy)
        return FAIL_MEMORY(error);
    free((void *)entry->shown.note);
    entry->shown.note = copy;
    return WEFT_OK;
}

WeftStatus entry_add(WeftBatch *batch, WeftBatchState state, CardFile *const *files, int count,
                     const char *note, Entry **result, WeftError *error) {
    Entry **entries = (Entry **)realloc((void *)batch->entries,
                                        ((size_t)batch->entry_count + 1) * sizeof *entries);
    if (!entries)
        return FAIL_MEMORY(error);
    batch->entries = entries;
    Entry *entry = calloc(1, sizeof *entry);
    if (!entry)
        return FAIL_MEMORY(error);
    entries[batch->entry_count++] = entry;
    const char **inputs = (const char **)calloc((size_t)count, sizeof *inputs);
    entry->shown = (WeftBatchEntry){.state = state, .input_count = count, .inputs = inputs};
    entry->files = (CardFile **)calloc((size_t)count, sizeof *entry->files);
    if (!inputs || !entry->files)
        return FAIL_MEMORY(error);
    for (int index = 0; index < count; index++) {
        entry->files[index] = files[index];
        inputs[index] = files[index]->path;
        files[index]->is_taken = true;
    }
    if (result)
        *result = entry;
    return entry_set_note(entry, note, error);
}

WeftStatus entry_add_file(WeftBatch *batch, WeftBatchState state, CardFile *file, const char *note,
                          WeftError *error) {
    return entry_add(batch, state, &file, 1, note, NULL, error);
}

bool entry_is_shot(const Entry *entry) {
    return entry->files[0]->is_shot;
}

static int by_first_file(const void *first, const void *second) {
    const CardFile *one = (*(Entry *const *)first)->files[0];
    const CardFile *other = (*(Entry *const *)second)->files[0];
    return (one > other) - (one < other);
}

void entries_sort(WeftBatch *batch) {
    if (batch->entry_count)
        qsort((void *)batch->entries, (size_t)batch->entry_count, sizeof *batch->entries,
              by_first_file);
}

void entries_release(WeftBatch *batch) {
    for (int index = 0; index < batch->entry_count; index++) {
        Entry *entry = batch->entries[index];
        free((void *)entry->shown.output);
        free((void *)entry->shown.inputs);
        free((void *)entry->shown.note);
        free((void *)entry->files);
        found_rig_release(&entry->found);
        free(entry);
    }
    free((void *)batch->entries);
}
