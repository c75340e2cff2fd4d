#include "job/calibration.h"

#include "job/calibration_report.h"
#include "job/dump.h"
#include "job/job.h"

#include <math.h>

enum { MOMENTS = 5 };

/* Times on the inputs' common timeline. */
typedef struct Moments {
    double times[MOMENTS];
    int count;
} Moments;

/* Spreads the moments over the part that every video has. */
static Moments choose_moments(const WeftJobParams *params, const Inputs *inputs) {
    if (inputs->still)
        return (Moments){.count = 1};
    double start = 0, end = INFINITY, period = 0;
    for (int index = 0; index < inputs->count; index++) {
        const WeftMediaInfo *info = inputs->infos[index];
        if (info->still)
            continue;
        period = period ? period : (double)info->rate.seconds / info->rate.frames;
        start = fmax(start, -inputs->offsets[index]);
        end = fmin(end, info->duration - inputs->offsets[index]);
    }
    if (params->kind == WEFT_JOB_CALIBRATE) {
        start += params->start;
        if (params->frame_count)
            end = fmin(end, start + (double)params->frame_count * period);
    }
    const double frames = fmax(round((end - start) / period), 1);
    Moments moments = {.count = (int)fmin(frames, MOMENTS)};
    for (int moment = 0; moment < moments.count; moment++)
        moments.times[moment] = start + period * floor(frames * (moment + 0.5) / moments.count);
    return moments;
}

/* The calibrator reads host memory, so a frame that was decoded on a GPU is downloaded. */
static WeftStatus add_frame(const WeftJob *job, WeftCalibrator *calibrator, int input,
                            const WeftImage *frame, WeftError *error) {
    if (frame->memory == WEFT_MEMORY_HOST)
        return weft_calibrator_add_frame(calibrator, input, frame, error);
    WeftImage copy = {.format = frame->format,
                      .width = frame->width,
                      .height = frame->height,
                      .bits = frame->bits,
                      .color = frame->color};
    TRY(weft_image_alloc(&copy, error));
    WeftStatus status = weft_device_copy_image(job->info.device, frame, &copy, error);
    if (!status)
        status = weft_calibrator_add_frame(calibrator, input, &copy, error);
    weft_image_free(&copy);
    return status;
}

static WeftStatus add_moments(const WeftJob *job, WeftCalibrator *calibrator, int input,
                              WeftReader *reader, const Moments *moments, WeftError *error) {
    const WeftMediaInfo *info = weft_reader_info(reader);
    const double half_period = 0.499 * info->rate.seconds / info->rate.frames;
    for (int moment = 0; moment < (info->still ? 1 : moments->count); moment++) {
        const double time = moments->times[moment] + job->inputs.offsets[input];
        const WeftImage *frame = NULL;
        if (!info->still)
            TRY(weft_reader_seek(reader, time + half_period, error));
        TRY(weft_reader_read(reader, &frame, NULL, error));
        if (!frame && !moment)
            return FAIL(error, WEFT_ERROR_DATA, "%s: it has no frame at %g s", info->name, time);
        if (frame)
            TRY(add_frame(job, calibrator, input, frame, error));
    }
    return WEFT_OK;
}

static WeftStatus add_frames_of_files(WeftJob *job, WeftCalibrator *calibrator, WeftError *error) {
    const Inputs *inputs = &job->inputs;
    const Moments moments = choose_moments(&job->settings.params, inputs);
    WeftReaderParams params = inputs_reader_params(job);
    params.undeveloped = false;
    /* A stitch reads the files again, and warns of their damage then. */
    if (job->settings.params.kind != WEFT_JOB_CALIBRATE)
        params.warn = NULL;
    for (int index = 0; index < inputs->count; index++) {
        if (!log_stage(&job->log, WEFT_JOB_STAGE_READING, (double)index / inputs->count))
            return FAIL(error, WEFT_ERROR_CANCELLED, "calibration was cancelled");
        /* These frames are not uploaded, so the device is of use only if it decodes them. */
        params.device = inputs->infos[index]->software_format ? job->info.device : NULL;
        WeftReader *reader = NULL;
        TRY(weft_reader_open(inputs->infos[index]->name, &params, &reader, error));
        const WeftStatus status = add_moments(job, calibrator, index, reader, &moments, error);
        weft_reader_close(reader);
        TRY(status);
    }
    return WEFT_OK;
}

static WeftStatus add_first_frames(WeftJob *job, WeftCalibrator *calibrator, WeftError *error) {
    TRY(inputs_start(job, job->settings.params.start, 0, error));
    for (int index = 0; index < job->inputs.count; index++)
        TRY(add_frame(job, calibrator, index, &job->inputs.frames[index], error));
    return WEFT_OK;
}

static WeftStatus add_input(const WeftJob *job, WeftCalibrator *calibrator, int index,
                            WeftError *error) {
    const WeftMediaInfo *info = job->inputs.infos[index];
    WeftCalibrateInput input;
    weft_calibrate_input_defaults(&input, sizeof input);
    input.name = info->name;
    input.camera = info->camera;
    input.orientation = info->orientation;
    input.focal_mm = info->focal_mm;
    input.focal_35mm = info->focal_35mm;
    input.sensor_width_mm = info->sensor_width_mm;
    input.aspect = job->settings.params.input_aspect;
    if (input.aspect == 0 && info->pixel_aspect > 0 && fabs(info->pixel_aspect - 1) > 0.005)
        input.aspect = info->pixel_aspect * info->picture.width / info->picture.height;
    input.time_offset = job->inputs.offsets[index];
    return weft_calibrator_add_input(calibrator, &input, error);
}

static WeftStatus solve(WeftJob *job, WeftCalibrator *calibrator, WeftError *error) {
    for (int index = 0; index < job->inputs.count; index++)
        TRY(add_input(job, calibrator, index, error));
    TRY(job->inputs.seekable ? add_frames_of_files(job, calibrator, error)
                             : add_first_frames(job, calibrator, error));
    TRY(weft_calibrator_solve(calibrator, &job->rig, error));
    calibration_report(job, calibrator);
    return WEFT_OK;
}

static bool report_solving(void *user, double done) {
    return log_stage(&((WeftJob *)user)->log, WEFT_JOB_STAGE_CALIBRATING, done);
}

WeftStatus calibration_find_rig(WeftJob *job, WeftError *error) {
    const WeftJobParams *given = &job->settings.params;
    const double start = monotonic_seconds();
    WeftCalibrateParams params;
    weft_calibrate_defaults(&params, sizeof params);
    params.lens = given->lens;
    params.fov = given->fov;
    params.threads = given->threads;
    params.progress = report_solving;
    params.dump = given->dump_folder ? dump_to_folder : NULL;
    params.user = job;
    WeftCalibrator *calibrator = NULL;
    WeftStatus status = weft_calibrator_create(&params, &calibrator, error);
    /* The other parameters have been checked, so the field of view does not suit the lens. */
    if (status == WEFT_ERROR_ARGUMENT)
        return WEFT_ERROR_USAGE;
    if (!status)
        status = solve(job, calibrator, error);
    weft_calibrator_destroy(calibrator);
    job->info.setup_seconds += monotonic_seconds() - start;
    return status;
}
