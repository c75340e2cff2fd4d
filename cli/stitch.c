#include "outputs.h"
#include "stitch_job.h"

#include <weft/scale.h>

typedef struct Copies {
    int count, factors[WEFT_MAX_COPIES];
    const char *names[WEFT_MAX_COPIES];
} Copies;

typedef struct StitchSettings {
    StitchOptions options;
    Copies copies;
} StitchSettings;

static WeftStatus parse_copy(const Option *option, const char *text, void *field,
                             WeftError *error) {
    (void)option;
    Copies *copies = field;
    if (copies->count == WEFT_MAX_COPIES)
        return FAIL_USAGE(error, "it can be given %d times at most", WEFT_MAX_COPIES);
    if (!take_int(&text, 1, WEFT_MAX_SCALE_FACTOR, &copies->factors[copies->count]) ||
        text[0] != ':' || !text[1])
        return FAIL_USAGE(error, "expected N:FILE with N from 1 to %d, such as 4:small.jpg",
                          WEFT_MAX_SCALE_FACTOR);
    copies->names[copies->count++] = text + 1;
    return WEFT_OK;
}

static const Option copy_options[] = {
    OPTION("--also", "N:FILE", parse_copy, StitchSettings, copies,
           "a further output, N times smaller; may be repeated"),
    {0},
};

static void set_defaults(void *settings) {
    stitch_options_defaults(&((StitchSettings *)settings)->options);
}

static WeftStatus check_copies(const Run *run, const Copies *copies, const StitchJob *job,
                               WeftError *error) {
    for (int copy = 0; copy < copies->count; copy++) {
        const char *name = copies->names[copy];
        TRY(outputs_check_further(run, name, error));
        for (int earlier = 0; earlier < copy; earlier++)
            TRY(outputs_check_distinct(name, copies->names[earlier], error));
        TRY(output_spare(name, &job->inputs, error));
        if (weft_writer_is_still(name) && !weft_writer_is_still(run->options.output) &&
            !job->inputs.still && run->options.frames != 1)
            return FAIL_USAGE(error, "%s: it holds one picture, but %s gets many; name a video",
                              name, run->options.output);
    }
    return WEFT_OK;
}

static WeftStatus stitch_job(Run *run, const StitchSettings *settings, StitchJob *job,
                             WeftError *error) {
    const Copies *copies = &settings->copies;
    TRY(run_open_device(run, error));
    run->options.reading.device = run->device;
    TRY(stitch_job_open(run, &settings->options, job, error));
    TRY(check_copies(run, copies, job, error));

    WeftStitchParams params = settings->options.params;
    params.view = &job->view;
    for (int copy = 0; copy < copies->count; copy++)
        params.copy_factors[copy] = copies->factors[copy];
    const WeftRect window = weft_view_window(&job->view);
    const Size size = {window.right - window.left, window.bottom - window.top};
    TRY(stitching_suit_output(run, &job->inputs, size, &params, error));
    TRY(inputs_start(run, &job->inputs, stitching_lead_in(&params), error));
    TRY(stitch_job_plan(run, job, &params, error));

    Output outputs[MAX_OUTPUTS];
    WeftView views[MAX_OUTPUTS];
    for (int index = 0; index <= copies->count; index++) {
        const WeftImage *picture = weft_stitcher_output(job->stitching.stitcher, index);
        views[index] = view_at_size(&job->view, picture->width, picture->height);
        outputs[index] = (Output){index ? copies->names[index - 1] : run->options.output, *picture,
                                  output_params(run, &job->inputs)};
        outputs[index].params.view = &views[index];
    }
    const Work work = stitching_work(&job->stitching);
    return frame_loop(run, &job->inputs, &work, outputs, 1 + copies->count, error);
}

static WeftStatus stitch(Run *run, void *settings, WeftError *error) {
    StitchJob job = {0};
    const WeftStatus status = stitch_job(run, settings, &job, error);
    stitch_job_close(&job);
    return status;
}

const Command stitch_command = {
    .name = "stitch",
    .summary = "join photos or videos into a panorama",
    .usage = "INPUT... -o OUTPUT [OPTIONS]\n"
             "PROJECT.pto -o OUTPUT [OPTIONS]\n"
             "--rig PROJECT.pto INPUT... -o OUTPUT [OPTIONS]",
    .description = "Without a project, the rig is found from the inputs, as by weft calibrate.\n"
                   "Transparent pixels of an input are left out. What no camera covers is black,\n"
                   "and transparent with --pix-fmt rgba.",
    .examples = "weft stitch a.jpg b.jpg c.jpg -o pano.jpg\n"
                "weft stitch --rig dual-fisheye in.mp4 -o pano.mp4\n"
                "weft stitch project.pto -o pano.jpg\n"
                "weft stitch --rig rig.pto a.mp4 b.mp4 -o pano.mp4",
    .tables = {{"Rig", rig_options, offsetof(StitchSettings, options)},
               {NULL, calibration_options, offsetof(StitchSettings, options.calibration)},
               {"Panorama", view_options, offsetof(StitchSettings, options)},
               {NULL, copy_options, 0},
               {"Overlaps", overlap_options, offsetof(StitchSettings, options.params)},
               {"Bayer inputs", mosaic_options, offsetof(StitchSettings, options.mosaic)}},
    .reads = true,
    .writes = true,
    .syncs = true,
    .settings_size = sizeof(StitchSettings),
    .defaults = set_defaults,
    .execute = stitch,
};
