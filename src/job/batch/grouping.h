/* Splits a run of photos into panoramas, brackets and what is left, by calibrating on them. */
#ifndef WEFT_JOB_BATCH_GROUPING_H
#define WEFT_JOB_BATCH_GROUPING_H

#include "job/batch/entries.h"

/* Gives an entry to each of the run's photos that is still free. It reorders `photos`. */
WeftStatus grouping_sort_run(WeftBatch *batch, CardFile **photos, int count, WeftError *error);

/* Plans a panorama, or a lone bracket. */
WeftStatus grouping_add_job(WeftBatch *batch, CardFile *const *photos, int count, bool is_bracket,
                            Entry **entry, WeftError *error);

#endif
