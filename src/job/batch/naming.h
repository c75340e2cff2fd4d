/* Names a batch's outputs, and finds those that are there already. No file is ever replaced. */
#ifndef WEFT_JOB_BATCH_NAMING_H
#define WEFT_JOB_BATCH_NAMING_H

#include "job/batch/entries.h"

/* Gives each planned job its output, and skips it if that has been made. The entries are sorted. */
WeftStatus naming_assign(WeftBatch *batch, WeftError *error);

bool naming_is_video(const WeftBatch *batch, const Entry *entry);

/* Returns the path of a smaller copy of the output, or NULL if memory ran out. `copy` counts
 * from 1. Release it with free(). */
char *naming_copy(const WeftBatch *batch, const char *output, int copy);

#endif
