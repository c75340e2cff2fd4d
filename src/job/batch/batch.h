/* The state of a batch, which the files of this folder share. */
#ifndef WEFT_JOB_BATCH_BATCH_H
#define WEFT_JOB_BATCH_BATCH_H

#include "job/batch/card.h"
#include "job/batch/entries.h"
#include "job/batch/records.h"
#include "job/log.h"
#include "job/settings.h"

struct WeftBatch {
    Settings settings;
    Log log;
    const char *folder; /* The outputs go there. */
    WeftDevice *device;
    Card card;
    Records records;
    Entry **entries;
    int entry_count;
};

#endif
