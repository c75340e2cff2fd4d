#include "job/dump.h"

#include "job/job.h"
#include "job/outputs.h"

#include <limits.h>
#include <stdio.h>

void dump_to_folder(void *user, const char *name, const WeftImage *picture) {
    WeftJob *job = user;
    WeftError *error = &job->dump_failure;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s.png", job->settings.params.dump_folder, name);
    if (error->status || output_spares_inputs(job, path, error))
        return;
    WeftWriter *writer = NULL;
    if (!weft_writer_open(path, picture, NULL, &writer, error) &&
        !weft_writer_write(writer, picture, error))
        weft_writer_finish(writer, error);
    weft_writer_close(writer);
}

static WeftStatus dump_frame(WeftJob *job, WeftError *error) {
    if (job->settings.params.kind == WEFT_JOB_CALIBRATE)
        return WEFT_OK;
    if (!job->position.is_set)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the job is at no frame yet; step or run it first");
    if (job_is_filter(job))
        return filter_dump(job, dump_to_folder, error);
    return weft_stitcher_dump(job->info.stitcher, job->position.images, dump_to_folder, job, error);
}

WeftStatus weft_job_dump(WeftJob *job, WeftError *error) {
    if (!job || !job->settings.params.dump_folder)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the job %s",
                    job ? "has no dump folder" : "is NULL");
    WeftError failure = {0};
    TRY(return_failure(dump_frame(job, &failure), &failure, error));
    failure = job->dump_failure;
    job->dump_failure = (WeftError){0};
    return return_failure(failure.status, &failure, error);
}
