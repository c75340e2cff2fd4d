#include "job/stack_report.h"

#include "job/job.h"

static const char *name_of(const WeftJob *job, int camera) {
    return job->inputs.infos[job->position.sources[camera]]->name;
}

void report_stacks(WeftJob *job) {
    if (!job->info.stitcher || !job->stitching.params.still)
        return;
    for (int camera = 0; camera < job->position.frame.image_count; camera++) {
        const int reference = weft_stitcher_stack_of(job->info.stitcher, camera);
        if (reference < 0)
            log_line(&job->log, WEFT_LOG_WARNING,
                     "%s: does not line up with the other shots of its stack, and is left out; "
                     "check that it shows the same view",
                     name_of(job, camera));
        else if (reference != camera)
            log_line(&job->log, WEFT_LOG_VERBOSE, "%s: camera %d is fused with %s",
                     name_of(job, camera), camera, name_of(job, reference));
    }
}
