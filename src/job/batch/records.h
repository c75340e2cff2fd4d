/* Each output records its inputs in an extended attribute of its file. A later batch knows from
 * that what is done, without decoding anything. Where the file system has no such attributes, the
 * outputs' names and dates must do. */
#ifndef WEFT_JOB_BATCH_RECORDS_H
#define WEFT_JOB_BATCH_RECORDS_H

#include "job/batch/entries.h"

/* This is the attribute's value, up to the last input that it has. */
typedef struct RecordData {
    uint64_t run; /* As in CardFile. */
    uint64_t is_bracket;
    uint64_t inputs[WEFT_MAX_CAMERAS]; /* These are their fingerprints. */
} RecordData;

typedef struct Record {
    char *name; /* The output's name in its folder. */
    RecordData *data;
    int input_count; /* It is 0 for a file without a record. */
    bool is_claimed; /* An entry has it as its output. */
} Record;

/* Initialise it to zeros. It lists all files that are not hidden. */
typedef struct Records {
    Record *items;
    int count;
} Records;

/* A folder that does not exist has none. Release them even after a failure. */
WeftStatus records_read(Records *records, const char *folder, WeftError *error);
void records_release(Records *records);

/* Returns whether an output was made of this file alone. */
bool records_have_shot(const Records *records, const CardFile *file);

/* Returns an unclaimed record of exactly this entry's files, or NULL. */
Record *records_find(const Records *records, const Entry *entry);

/* Gives the entry's output its record, if the file system allows that. */
void record_write(const Entry *entry);

/* Returns the path of a file in a folder, or NULL if memory ran out. Release it with free(). */
char *path_join(const char *folder, const char *name);

#endif
