#include "run.h"

WeftStatus run_open_device(Run *run, WeftError *error) {
    const double start = seconds_now();
    WeftDeviceParams params;
    weft_device_defaults(&params, sizeof params);
    if (run->options.device)
        params.name = run->options.device;
    params.threads = run->options.job.threads;
    params.warn = print_warning;
    const WeftStatus status = weft_device_open(&params, &run->device, error);
    if (status)
        return status == WEFT_ERROR_ARGUMENT ? WEFT_ERROR_USAGE : status;
    run->stats.setup_seconds += seconds_now() - start;
    const WeftDeviceInfo *info = weft_device_info(run->device);
    log_message(WEFT_LOG_VERBOSE, "working on %s, %s", info->name, info->description);
    return WEFT_OK;
}

static void print_log(void *user, WeftLogLevel level, const char *message) {
    (void)user;
    log_message(level, "%s", message);
}

static bool note_progress(void *user, const WeftJobProgress *progress) {
    if (progress->stage == WEFT_JOB_STAGE_WRITING) {
        Run *run = user;
        Stats *stats = &run->stats;
        stats_add_frame(stats, progress->work_seconds);
        stats->wall_seconds = progress->wall_seconds;
        if (run->job && weft_job_info(run->job)->stitcher)
            stats_add_cameras(stats, progress);
    }
    show_progress(progress);
    return !is_interrupted();
}

WeftJobParams run_job_params(Run *run, WeftJobKind kind) {
    WeftJobParams params = run->options.job;
    params.kind = kind;
    params.device = run->device;
    params.frame_count = run->options.frames;
    params.progress = note_progress;
    params.log = print_log;
    params.user = run;
    return params;
}

WeftStatus run_open_job(Run *run, WeftJobKind kind, WeftError *error) {
    /* Calibration works on the host, whatever --device says. */
    if (kind != WEFT_JOB_CALIBRATE)
        TRY(run_open_device(run, error));
    const WeftJobParams params = run_job_params(run, kind);
    TRY(weft_job_open((const char *const *)run->names, run->name_count, &params, &run->job, error));
    clear_progress();
    run->stats.setup_seconds += weft_job_info(run->job)->setup_seconds;
    return WEFT_OK;
}

WeftStatus run_job(Run *run, WeftJobKind kind, WeftError *error) {
    TRY(run_open_job(run, kind, error));
    const WeftStatus status = weft_job_run(run->job, error);
    /* Ctrl-C is the way to end a live recording, so it is no failure if the outputs are whole. */
    if (!weft_job_info(run->job)->finished)
        return status;
    return run->options.job.dump_folder ? weft_job_dump(run->job, error) : WEFT_OK;
}
