#include "job/batch/records.h"

#include "base/error.h"
#include "base/util.h"

#include <dirent.h>
#include <stdio.h>
#include <sys/xattr.h>

#define ATTRIBUTE "user.weft.inputs"

enum { HEADER_BYTES = offsetof(RecordData, inputs) };

char *path_join(const char *folder, const char *name) {
    char *path;
    const bool has_slash = *folder && folder[strlen(folder) - 1] == '/';
    return asprintf(&path, "%s%s%s", folder, has_slash ? "" : "/", name) < 0 ? NULL : path;
}

static WeftStatus read_record(Record *record, const char *folder, const char *name,
                              WeftError *error) {
    char *path = path_join(folder, name);
    RecordData data;
    struct stat file;
    /* A power cut may leave an output empty. */
    const ssize_t bytes = path && !stat(path, &file) && file.st_size
                              ? getxattr(path, ATTRIBUTE, &data, sizeof data)
                              : 0;
    record->name = path ? strdup(name) : NULL;
    free(path);
    if (!record->name || (bytes > HEADER_BYTES && !(record->data = malloc((size_t)bytes))))
        return FAIL_MEMORY(error);
    if (record->data) {
        memcpy(record->data, &data, (size_t)bytes);
        record->input_count = (int)((size_t)(bytes - HEADER_BYTES) / sizeof *data.inputs);
    }
    return WEFT_OK;
}

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

/* Of the outputs of two equal copies, NAME.jpg goes to the first and NAME-2.jpg to the second. */
static int by_length(const struct dirent **first, const struct dirent **second) {
    const int difference = (int)strlen((*first)->d_name) - (int)strlen((*second)->d_name);
    return difference ? difference : strcmp((*first)->d_name, (*second)->d_name);
}

WeftStatus records_read(Records *records, const char *folder, WeftError *error) {
    struct dirent **entries;
    const int count = scandir(folder, &entries, is_visible, by_length);
    if (count < 0)
        return errno == ENOENT ? WEFT_OK : FAIL_SYSTEM(error, folder, "use it as a folder");
    records->items = calloc((size_t)count + 1, sizeof *records->items);
    WeftStatus status = records->items ? WEFT_OK : FAIL_MEMORY(error);
    for (int index = 0; index < count; index++) {
        if (!status)
            status = read_record(&records->items[records->count++], folder, entries[index]->d_name,
                                 error);
        free(entries[index]);
    }
    free((void *)entries);
    return status;
}

void records_release(Records *records) {
    for (int index = 0; index < records->count; index++) {
        free(records->items[index].name);
        free(records->items[index].data);
    }
    free(records->items);
}

bool records_have_shot(const Records *records, const CardFile *file) {
    for (int index = 0; index < records->count; index++) {
        const Record *record = &records->items[index];
        if (record->input_count == 1 && record->data->inputs[0] == file->fingerprint)
            return true;
    }
    return false;
}

Record *records_find(const Records *records, const Entry *entry) {
    for (int index = 0; index < records->count; index++) {
        Record *record = &records->items[index];
        bool matches = !record->is_claimed && record->input_count == entry->shown.input_count;
        for (int input = 0; matches && input < record->input_count; input++)
            matches = record->data->inputs[input] == entry->files[input]->fingerprint;
        if (matches)
            return record;
    }
    return NULL;
}

void record_write(const Entry *entry) {
    const int count = MIN(entry->shown.input_count, WEFT_MAX_CAMERAS);
    RecordData data = {.run = entry_is_shot(entry) ? 0 : entry->files[0]->run,
                       .is_bracket = entry->is_bracket};
    for (int input = 0; input < count; input++)
        data.inputs[input] = entry->files[input]->fingerprint;
    setxattr(entry->shown.output, ATTRIBUTE, &data,
             HEADER_BYTES + (size_t)count * sizeof *data.inputs, 0);
}
