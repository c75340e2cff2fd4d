#include "job/calibration.h"

#include "base/calibration_limits.h"
#include "job/calibration_report.h"
#include "job/calibration_stills.h"
#include "job/dump.h"
#include "job/job.h"
#include "job/known_masks.h"
#include "job/moments.h"
#include "job/picture_kind.h"

#include <math.h>
#include <string.h>

/* Spreads the moments, on the inputs' common timeline, over the part that every video has. */
static Moments choose_moments(const WeftJobParams *params, const Inputs *inputs) {
    if (inputs->still)
        return (Moments){.count = 1};
    Span span = inputs_span(inputs);
    if (params->kind == WEFT_JOB_CALIBRATE) {
        span.start += params->start;
        if (params->frame_count)
            span.end = fmin(span.end, span.start + (double)params->frame_count * span.period);
    }
    return moments_spread(span.start, span.end, span.period);
}

/* The calibrator reads host memory, so a frame that was decoded on a GPU is downloaded. */
static WeftStatus bring_to_host(WeftDevice *device, const WeftImage **given, WeftImage *copy,
                                WeftError *error) {
    const WeftImage *frame = *given;
    if (frame->memory == WEFT_MEMORY_HOST)
        return WEFT_OK;
    *given = copy;
    *copy = (WeftImage){.format = frame->format,
                        .width = frame->width,
                        .height = frame->height,
                        .bits = frame->bits,
                        .color = frame->color};
    TRY(weft_image_alloc(copy, error));
    return weft_device_copy_image(device, frame, copy, error);
}

static WeftStatus add_frame(WeftDevice *device, WeftCalibrator *calibrator, int input,
                            const WeftImage *frame, WeftError *error) {
    WeftImage copy = {0};
    WeftStatus status = bring_to_host(device, &frame, &copy, error);
    if (!status)
        status = weft_calibrator_add_frame(calibrator, input, frame, error);
    weft_image_free(&copy);
    return status;
}

WeftStatus calibration_find_circle(WeftDevice *device, const WeftImage *frame, WeftCamera *camera,
                                   WeftError *error) {
    WeftImage copy = {0};
    WeftStatus status = bring_to_host(device, &frame, &copy, error);
    if (!status)
        status = weft_camera_find_circle(camera, frame, error);
    weft_image_free(&copy);
    return status;
}

static WeftStatus add_job_frame(WeftJob *job, WeftCalibrator *calibrator, int input,
                                const WeftImage *frame, WeftError *error) {
    lens_shading_add_frame(job, input, frame);
    return add_frame(job->info.device, calibrator, input, frame, error);
}

/* The moments that are being read, and why any of them is bad. */
typedef struct Sampling {
    Moments moments;
    bool has_bad;
    WeftError cause, damage; /* The last failure, and the first that was no clean end. */
} Sampling;

static WeftStatus add_moments(WeftJob *job, WeftCalibrator *calibrator, int input,
                              WeftReader *reader, Sampling *sampling, WeftError *error) {
    const WeftMediaInfo *info = weft_reader_info(reader);
    const WeftImage *frame = NULL;
    if (info->still) {
        TRY(moment_read(reader, 0, &frame, NULL, error));
        return add_job_frame(job, calibrator, input, frame, error);
    }
    Moments *moments = &sampling->moments;
    for (int moment = 0; moment < moments->count; moment++) {
        if (moments->is_bad[moment])
            continue;
        TRY(log_check_cancelled(&job->log, error));
        bool ended = false;
        const WeftStatus status = moment_read(
            reader, moments->times[moment] + job->inputs.offsets[input], &frame, &ended, error);
        if (status == WEFT_ERROR_DATA) {
            moments->is_bad[moment] = sampling->has_bad = true;
            sampling->cause = *error;
            if (!ended && !sampling->damage.status)
                sampling->damage = *error;
            continue;
        }
        TRY(status);
        TRY(add_job_frame(job, calibrator, input, frame, error));
    }
    return WEFT_OK;
}

static WeftStatus report_reading(WeftJob *job, int input, WeftError *error) {
    if (!log_stage(&job->log, WEFT_JOB_STAGE_READING, (double)input / job->inputs.count))
        return FAIL(error, WEFT_ERROR_CANCELLED, "calibration was cancelled");
    return WEFT_OK;
}

static WeftStatus add_frames_of_files(WeftJob *job, WeftCalibrator *calibrator, Sampling *sampling,
                                      WeftError *error) {
    const Inputs *inputs = &job->inputs;
    WeftReaderParams params = inputs_reader_params(job);
    params.undeveloped = false;
    /* A stitch reads the files again, and warns of their damage then. */
    if (job->settings.params.kind != WEFT_JOB_CALIBRATE)
        params.warn = NULL;
    if (inputs->still)
        return calibration_stills_add(job, params, calibrator, error);
    for (int index = 0; index < inputs->count; index++) {
        TRY(report_reading(job, index, error));
        /* These frames are not uploaded, so the device is of use only if it decodes them. */
        params.device = inputs->infos[index]->software_format ? job->info.device : NULL;
        WeftReader *reader = NULL;
        TRY(weft_reader_open(inputs->infos[index]->name, &params, &reader, error));
        const WeftStatus status = add_moments(job, calibrator, index, reader, sampling, error);
        weft_reader_close(reader);
        TRY(status);
    }
    return WEFT_OK;
}

static WeftStatus add_first_frames(WeftJob *job, WeftCalibrator *calibrator, WeftError *error) {
    TRY(inputs_start(job, job->settings.params.start, 0, error));
    for (int index = 0; index < job->inputs.count; index++) {
        TRY(report_reading(job, index, error));
        TRY(add_job_frame(job, calibrator, index, &job->inputs.frames[index], error));
    }
    return WEFT_OK;
}

/* A stitch of small stills holds them all anyway, so they need not be decoded twice. Mosaics and
 * pictures whose colours are converted are, so that the rig is the one that calibrating alone
 * finds. */
static bool shares_frames_with_stitch(const WeftJob *job) {
    const Inputs *inputs = &job->inputs;
    const WeftMediaInfo *first = inputs->infos[0];
    bool shares = inputs->still && job->settings.params.kind == WEFT_JOB_STITCH &&
                  calibration_stills_are_small(job);
    for (int index = 0; index < inputs->count; index++) {
        const WeftMediaInfo *info = inputs->infos[index];
        shares &= !info->sensor &&
                  weft_format_info(info->picture.format)->model != WEFT_MODEL_BAYER &&
                  !strcmp(info->profile ? info->profile : "", first->profile ? first->profile : "");
    }
    return shares;
}

static WeftStatus add_input(WeftJob *job, WeftCalibrator *calibrator, int index, WeftError *error) {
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
    input.exposure_value = info->still ? info->exposure_value : NAN;
    if (calibration_stills_shrink(job, index) > 1) {
        input.width = info->picture.width;
        input.height = info->picture.height;
    }
    input.time_offset = job->inputs.offsets[index];
    WeftCamera lens;
    weft_camera_defaults(&lens, sizeof lens);
    if (job->lenses.count) {
        TRY(known_lens_apply(job, index, job->inputs.count, info, &lens, error));
        input.lens = &lens;
    }
    /* The two lenses of one input may have a mask each, which they get once they are cameras. */
    const int masks = known_mask_count(job);
    WeftReader *reader = NULL;
    WeftStatus status = masks == 1 || masks == job->inputs.count
                            ? known_mask_read(job, index, &reader, &input.mask, error)
                            : WEFT_OK;
    if (!status)
        status = weft_calibrator_add_input(calibrator, &input, error);
    weft_reader_close(reader);
    return status;
}

static bool report_solving(void *user, double done) {
    return log_stage(&((WeftJob *)user)->log, WEFT_JOB_STAGE_CALIBRATING, done);
}

static WeftStatus create_calibrator(WeftJob *job, WeftCalibrator **calibrator, WeftError *error) {
    const WeftJobParams *given = &job->settings.params;
    WeftCalibrateParams params;
    weft_calibrate_defaults(&params, sizeof params);
    params.lens = given->lens;
    params.fov = given->fov;
    params.refines_lenses = given->refines_lenses;
    params.threads = given->threads;
    params.memory_limit = memory_left_after(job, lens_shading_bytes(job));
    params.progress = report_solving;
    params.dump = given->dump_folder ? dump_to_folder : NULL;
    params.user = job;
    own_file_hint(job, &params);
    const WeftStatus status = weft_calibrator_create(&params, calibrator, error);
    /* The other parameters have been checked, so the field of view does not suit the lens. */
    TRY(status == WEFT_ERROR_ARGUMENT ? WEFT_ERROR_USAGE : status);
    for (int index = 0; index < job->inputs.count; index++)
        TRY(add_input(job, *calibrator, index, error));
    return WEFT_OK;
}

/* The inputs are read one by one. So if one of them has no frame at some moment, the calibrator may
 * hold the others' frames for it, and is filled afresh. */
static WeftStatus fill_from_files(WeftJob *job, WeftCalibrator **calibrator, WeftError *error) {
    Sampling sampling = {.moments = choose_moments(&job->settings.params, &job->inputs)};
    TRY(add_frames_of_files(job, *calibrator, &sampling, error));
    while (sampling.has_bad) {
        if (!moments_drop_bad(&sampling.moments))
            return return_failure(WEFT_ERROR_DATA, &sampling.cause, error);
        sampling.has_bad = false;
        weft_calibrator_destroy(*calibrator);
        lens_shading_release(job);
        TRY(create_calibrator(job, calibrator, error));
        TRY(add_frames_of_files(job, *calibrator, &sampling, error));
    }
    if (sampling.damage.status && job->settings.params.kind == WEFT_JOB_CALIBRATE)
        log_line(&job->log, WEFT_LOG_WARNING, "%s; calibrating on other moments",
                 sampling.damage.message);
    return WEFT_OK;
}

/* The calibrator itself refuses what the pixels alone show to be wrong. */
static WeftStatus check_tags(WeftJob *job, WeftCalibrator *calibrator, WeftError *error) {
    for (int index = 0; index < job->inputs.count; index++) {
        const WeftMediaInfo *info = job->inputs.infos[index];
        if (!info->view && !info->stereo)
            continue;
        WeftPictureKind seen;
        TRY(weft_calibrator_input_kind(calibrator, index, &seen, error));
        TRY(picture_kind_check_finished(info, seen, job->inputs.count == 1, &job->log, error));
    }
    return WEFT_OK;
}

/* The stitcher fuses a stack onto its anchor, so one stack alone is shown in that shot's frame. The
 * whole quarter turns of a roll only make it upright. */
static WeftStatus frame_anchor(WeftJob *job, WeftError *error) {
    WeftCamera anchor;
    if (calibration_count_stacks(job->rig) > 1 ||
        !weft_rig_get_camera(job->rig, job->settings.stitch.anchor - 1, &anchor, sizeof anchor))
        return WEFT_OK;
    WeftView view;
    weft_rig_get_view(job->rig, &view, sizeof view);
    view.yaw = anchor.yaw;
    view.pitch = anchor.pitch;
    view.roll = remainder(anchor.roll, 90);
    return weft_rig_set_view(job->rig, &view, error);
}

static WeftStatus solve(WeftJob *job, WeftCalibrator **calibrator, WeftError *error) {
    TRY(create_calibrator(job, calibrator, error));
    TRY(job->inputs.seekable && !shares_frames_with_stitch(job)
            ? fill_from_files(job, calibrator, error)
            : add_first_frames(job, *calibrator, error));
    WeftError failure;
    const WeftStatus status = weft_calibrator_solve(*calibrator, &job->rig, &failure);
    calibration_report_to_batch(job, *calibrator);
    /* A bracket of finished panoramas is only fused. A tag explains any other failure best. */
    if (status != WEFT_ERROR_CANCELLED && (status || calibration_count_stacks(job->rig) > 1))
        TRY(check_tags(job, *calibrator, error));
    /* The parameters have been checked, so there are too many inputs for the lens. */
    TRY(return_failure(status == WEFT_ERROR_ARGUMENT ? WEFT_ERROR_USAGE : status, &failure, error));
    calibration_report(job, *calibrator);
    return frame_anchor(job, error);
}

WeftStatus calibration_find_rig(WeftJob *job, WeftError *error) {
    const double start = monotonic_seconds();
    WeftCalibrator *calibrator = NULL;
    const uint64_t beside = memory_taken(job) + lens_shading_bytes(job);
    const WeftStatus status = solve(job, &calibrator, error);
    weft_calibrator_destroy(calibrator);
    if (status == WEFT_ERROR_LIMIT && strstr(error->message, CALIBRATION_NEEDS_MEMORY))
        error_set(error, status, "%s, beside %d MB for the rest of the process", error->message,
                  (int)(beside >> 20) + 2);
    job->info.setup_seconds += monotonic_seconds() - start;
    return status;
}

WeftStatus calibration_judge(WeftDevice *device, const WeftImage *frames, int count,
                             WeftLensHint lens, int threads, WeftPictureKind *kind,
                             WeftError *error) {
    *kind = WEFT_PICTURE_UNKNOWN;
    if (MIN(frames->width, frames->height) < CALIBRATION_SMALLEST_SIDE)
        return WEFT_OK;
    WeftCalibrateParams params;
    weft_calibrate_defaults(&params, sizeof params);
    params.lens = lens;
    params.threads = threads;
    WeftCalibrator *calibrator;
    TRY(weft_calibrator_create(&params, &calibrator, error));
    WeftStatus status = weft_calibrator_add_input(calibrator, NULL, error);
    for (int index = 0; index < count && !status; index++)
        status = add_frame(device, calibrator, 0, &frames[index], error);
    if (!status)
        status = weft_calibrator_input_kind(calibrator, 0, kind, error);
    weft_calibrator_destroy(calibrator);
    return status;
}
