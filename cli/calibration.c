#include "calibration.h"

#include "outputs.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <strings.h>

const Option calibration_options[] = {
    OPTION("--lens", "auto|rectilinear|fisheye|dual-fisheye", parse_choice, CalibrationOptions,
           lens, "the kind of lens, if the pictures should not decide"),
    OPTION("--fov", "DEGREES", parse_number, CalibrationOptions, fov,
           "a hint: the field of view across a picture's width, or across a fisheye's circle",
           .low = 0.1, .high = 360),
    {0},
};

bool is_dual_fisheye(const char *rig) {
    return rig && !strcasecmp(rig, "dual-fisheye");
}

WeftStatus calibration_set_dual(CalibrationOptions *options, WeftError *error) {
    if (options->lens == WEFT_LENS_HINT_RECTILINEAR)
        return FAIL_USAGE(error, "--rig dual-fisheye and --lens rectilinear: give one of them");
    options->lens = WEFT_LENS_HINT_DUAL_FISHEYE;
    return WEFT_OK;
}

WeftStatus open_lenses(Run *run, Inputs *inputs, WeftError *error) {
    TRY(inputs_open(run, (const char *const *)run->names, run->name_count, true, inputs, error));
    const WeftMediaInfo *info = inputs_info(inputs, 0);
    if (inputs->count > 1 || info->video_streams != 2 || !info->seekable)
        return WEFT_OK;
    char second[PATH_MAX];
    snprintf(second, sizeof second, "%s#1", run->names[0]);
    inputs_close(inputs);
    return inputs_open(run, (const char *const[]){run->names[0], second}, 2, true, inputs, error);
}

WeftStatus calibration_open_inputs(Run *run, CalibrationOptions *options, Inputs *inputs,
                                   WeftError *error) {
    if (options->lens == WEFT_LENS_HINT_DUAL_FISHEYE && run->name_count > 2)
        return FAIL_USAGE(error,
                          "%s: a dual fisheye is one input with both lenses, or one for each; "
                          "take one shot at a time",
                          run->names[2]);
    if (run->name_count > WEFT_MAX_CALIBRATION_INPUTS)
        return FAIL_USAGE(error, "%s: too many inputs: there are %d, and calibration takes %d",
                          run->names[WEFT_MAX_CALIBRATION_INPUTS], run->name_count,
                          WEFT_MAX_CALIBRATION_INPUTS);
    run->options.reading.device = NULL;
    TRY(open_lenses(run, inputs, error));
    return inputs_sync(run, inputs, error);
}

#if WEFT_HAVE_CALIBRATION

enum { MOMENTS = 5 };

/* Times on the inputs' common timeline. */
typedef struct Moments {
    double times[MOMENTS];
    int count;
} Moments;

/* Spreads the moments over the part that every video has. */
static Moments choose_moments(const Run *run, const CalibrationOptions *options,
                              const Inputs *inputs) {
    double start = 0, end = INFINITY, period = 0;
    for (int index = 0; index < inputs->count; index++) {
        const WeftMediaInfo *info = inputs_info(inputs, index);
        if (info->still)
            continue;
        period = period ? period : (double)info->rate.seconds / info->rate.frames;
        start = fmax(start, -inputs->offsets[index]);
        end = fmin(end, info->duration - inputs->offsets[index]);
    }
    if (inputs->still)
        return (Moments){.count = 1};
    start += options->alone ? run->options.start : 0;
    if (options->alone && run->options.frames)
        end = fmin(end, start + run->options.frames * period);
    const double frames = fmax(round((end - start) / period), 1);
    Moments moments = {.count = (int)fmin(frames, MOMENTS)};
    for (int moment = 0; moment < moments.count; moment++)
        moments.times[moment] = start + period * floor(frames * (moment + 0.5) / moments.count);
    return moments;
}

static WeftStatus add_moments(WeftCalibrator *calibrator, int index, WeftReader *reader,
                              const Moments *moments, double offset, WeftError *error) {
    const WeftMediaInfo *info = weft_reader_info(reader);
    const double half_period = 0.499 * info->rate.seconds / info->rate.frames;
    for (int moment = 0; moment < (info->still ? 1 : moments->count); moment++) {
        const double time = moments->times[moment] + offset;
        const WeftImage *frame = NULL;
        if (!info->still)
            TRY(weft_reader_seek(reader, time + half_period, error));
        TRY(weft_reader_read(reader, &frame, NULL, error));
        if (!frame && !moment)
            return FAIL(error, WEFT_ERROR_DATA, "%s: it has no frame at %g s", info->name, time);
        if (frame)
            TRY(weft_calibrator_add_frame(calibrator, index, frame, error));
    }
    return WEFT_OK;
}

static WeftStatus add_frames(Run *run, const CalibrationOptions *options, Inputs *inputs,
                             WeftCalibrator *calibrator, WeftError *error) {
    bool repeatable = true;
    for (int index = 0; index < inputs->count; index++)
        repeatable &= inputs_info(inputs, index)->seekable;
    if (!repeatable) {
        TRY(inputs_start(run, inputs, 0, error));
        for (int index = 0; index < inputs->count; index++)
            TRY(weft_calibrator_add_frame(calibrator, index, &inputs->frames[index], error));
        return WEFT_OK;
    }
    const Moments moments = choose_moments(run, options, inputs);
    WeftReaderParams params = run->options.reading;
    params.as_stored = true;
    params.undeveloped = false;
    params.threads = run->options.threads;
    params.warn = options->alone ? say_warning : NULL;
    params.stop = is_interrupted;
    for (int index = 0; index < inputs->count; index++) {
        if (!show_progress("reading", (double)index / inputs->count))
            return FAIL(error, WEFT_ERROR_CANCELLED, "calibration was cancelled");
        WeftReader *reader = NULL;
        TRY(weft_reader_open(inputs_info(inputs, index)->name, &params, &reader, error));
        const WeftStatus status =
            add_moments(calibrator, index, reader, &moments, inputs->offsets[index], error);
        weft_reader_close(reader);
        TRY(status);
    }
    return WEFT_OK;
}

static WeftStatus add_inputs(const CalibrationOptions *options, const Inputs *inputs,
                             WeftCalibrator *calibrator, WeftError *error) {
    for (int index = 0; index < inputs->count; index++) {
        const WeftMediaInfo *info = inputs_info(inputs, index);
        WeftCalibrateInput input;
        weft_calibrate_input_defaults(&input, sizeof input);
        input.name = info->name;
        input.camera = info->camera;
        input.orientation = info->orientation;
        input.focal_mm = info->focal_mm;
        input.focal_35mm = info->focal_35mm;
        input.sensor_width_mm = info->sensor_width_mm;
        input.aspect = options->input_aspect;
        const WeftImage *picture = &inputs->pictures[index];
        if (input.aspect == 0 && info->pixel_aspect > 0 && fabs(info->pixel_aspect - 1) > 0.005)
            input.aspect = info->pixel_aspect * picture->width / picture->height;
        input.time_offset = inputs->offsets[index];
        TRY(weft_calibrator_add_input(calibrator, &input, error));
    }
    return WEFT_OK;
}

static void describe_lens(const WeftCameraReport *camera, char *text, size_t size) {
    static const char *const origins[] = {"found", "from the hint", "assumed"};
    const char *kind = camera->lens == WEFT_LENS_RECTILINEAR ? "rectilinear"
                       : camera->lens == WEFT_LENS_FISHEYE   ? "fisheye"
                                                             : "circular fisheye";
    snprintf(text, size, "%s lens of %.1f degrees (%s)", kind, camera->fov,
             origins[camera->origin]);
}

static void tell_report(const WeftCalibrator *calibrator, const Inputs *inputs, bool in_full) {
    const WeftCameraReport *camera, *first = NULL;
    int count = 0, placed = 0, matches = 0;
    double residuals = 0;
    char lens[96];
    for (; (camera = weft_calibrator_report(calibrator, count)); count++) {
        if (!camera->placed)
            continue;
        first = first ? first : camera;
        placed++;
        matches += camera->matches;
        residuals += camera->matches * camera->residual;
        describe_lens(camera, lens, sizeof lens);
        say(in_full ? TALK_NORMAL : TALK_VERBOSE,
            "%s: camera %d: %s, %d matches, residual %.2f pixels",
            inputs_info(inputs, camera->input)->name, count, lens, camera->matches,
            camera->residual);
    }
    const char *warning;
    for (int index = 0; (warning = weft_calibrator_warning(calibrator, index)); index++)
        say_warning(NULL, warning);
    if (!first)
        return;
    describe_lens(first, lens, sizeof lens);
    say(TALK_NORMAL, "calibrated %d of %d cameras: %s, %d matches, residual %.2f pixels", placed,
        count, lens, matches / 2, matches ? residuals / matches : 0);
}

static bool show_solving(void *user, double done) {
    (void)user;
    return show_progress("calibrating", done);
}

WeftStatus calibrate_inputs(Run *run, const CalibrationOptions *options, Inputs *inputs,
                            WeftRig **rig, WeftError *error) {
    const double start = seconds_now();
    WeftCalibrateParams params;
    weft_calibrate_defaults(&params, sizeof params);
    params.lens = options->lens;
    params.fov = options->fov;
    params.threads = run->options.threads;
    params.progress = show_solving;
    params.dump = run->options.dump ? dump_picture : NULL;
    params.user = run;
    WeftCalibrator *calibrator = NULL;
    WeftStatus status = weft_calibrator_create(&params, &calibrator, error);
    if (status == WEFT_ERROR_ARGUMENT)
        return blame("--fov", WRONG_USAGE, error);
    if (!status)
        status = add_inputs(options, inputs, calibrator, error);
    if (!status)
        status = add_frames(run, options, inputs, calibrator, error);
    if (!status)
        status = weft_calibrator_solve(calibrator, rig, error);
    clear_progress();
    if (!status)
        tell_report(calibrator, inputs, options->alone);
    weft_calibrator_destroy(calibrator);
    run->stats.setup_seconds += seconds_now() - start;
    return status;
}

#else

WeftStatus calibrate_inputs(Run *run, const CalibrationOptions *options, Inputs *inputs,
                            WeftRig **rig, WeftError *error) {
    (void)run, (void)options, (void)rig;
    return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                "%s: this weft was built without VLFeat and cminpack, so it cannot calibrate; "
                "give a .pto project",
                inputs_info(inputs, 0)->name);
}

#endif
