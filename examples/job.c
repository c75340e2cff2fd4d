/* Photos or videos in, a panorama out, as `weft stitch` does it:
 *
 *     cc job.c $(pkg-config --cflags --libs weft-job) -o job
 *     ./job pano.mp4 left.mp4 right.mp4
 */
#include <stdio.h>
#include <weft/job.h>

static void print_line(void *user, WeftLogLevel level, const char *message) {
    (void)user;
    if (level <= WEFT_LOG_INFO)
        fprintf(stderr, "%s\n", message);
}

/* Returning false would cancel the job. */
static bool print_progress(void *user, const WeftJobProgress *progress) {
    (void)user;
    if (progress->stage == WEFT_JOB_STAGE_WRITING)
        printf("frame %lld of %lld\n", (long long)progress->frames,
               (long long)progress->frame_count);
    return true;
}

int main(int count, char **words) {
    if (count < 3) {
        fputs("usage: job OUTPUT INPUT...\n", stderr);
        return 2;
    }
    weft_media_set_verbose(false);

    /* With no `project` and no `rig`, the job calibrates. */
    WeftJobParams params;
    weft_job_defaults(&params, sizeof params);
    params.outputs[0] = words[1];
    params.progress = print_progress;
    params.log = print_line;

    WeftJob *job;
    WeftError error;
    WeftStatus status =
        weft_job_open((const char *const *)words + 2, count - 2, &params, &job, &error);
    if (status == WEFT_OK)
        status = weft_job_run(job, &error);
    weft_job_close(job);
    if (status != WEFT_OK)
        fprintf(stderr, "%s\n", error.message);
    return status != WEFT_OK;
}
