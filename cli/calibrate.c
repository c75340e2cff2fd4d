#include "calibration.h"
#include "outputs.h"
#include "stitch_job.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct CalibrateSettings {
    CalibrationOptions calibration;
    MosaicOptions mosaic;
    bool dual;
    const char *output;
} CalibrateSettings;

static WeftStatus parse_rig_kind(const Option *option, const char *text, void *field,
                                 WeftError *error) {
    (void)option;
    if (!is_dual_fisheye(text))
        return FAIL_USAGE(error, "expected dual-fisheye; the rig that is found goes to -o");
    *(bool *)field = true;
    return WEFT_OK;
}

static const Option own_options[] = {
    OPTION("--rig", "dual-fisheye", parse_rig_kind, CalibrateSettings, dual,
           "the same as --lens dual-fisheye"),
    OPTION("--input-aspect", "RATIO", parse_ratio, CalibrateSettings, calibration.input_aspect,
           "the true shape of frames whose pixels are not square, such as 4:3", .low = 0.001,
           .high = 1000),
    OPTION("--pattern", "rggb|bggr|grbg|gbrg", parse_choice, CalibrateSettings, mosaic.pattern,
           "the inputs are Bayer mosaics, as for weft demosaic", .low = WEFT_PATTERN_RGGB),
    OPTION("--bits", "N", parse_int, CalibrateSettings, mosaic.bits,
           "a mosaic's sample fills only this many low bits of its word", .low = 8, .high = 16),
    OPTION("-o, --output", "FILE", parse_text, CalibrateSettings, output,
           "the project to write: a .pto file, or - for standard output"),
    {0},
};

static WeftStatus print_rig(const WeftRig *rig, WeftError *error) {
    char *text = NULL;
    TRY(weft_rig_format(rig, NULL, &text, error));
    const bool failed = fputs(text, stdout) == EOF || fflush(stdout);
    free(text);
    return failed ? FAIL(error, WEFT_ERROR_IO, "-: cannot write: %s", strerror(errno)) : WEFT_OK;
}

static WeftStatus check_names(Run *run, const char *output, WeftError *error) {
    if (!output)
        return FAIL_USAGE(error, "no output is named; give -o FILE.pto");
    for (int index = 0; index < run->name_count; index++)
        if (is_project_name(run->names[index]))
            return FAIL_USAGE(error, "%s: a project is no input here; name pictures or videos",
                              run->names[index]);
    if (!strcmp(output, "-"))
        return outputs_check_distinct(output, run->options.stats, error);
    /* So that "-o *.jpg", with the project's name forgotten, costs no picture. */
    const char *extension = strrchr(output, '.');
    if (!extension || strcasecmp(extension, ".pto") != 0)
        return FAIL_USAGE(error, "%s: a project's name ends in .pto", output);
    return outputs_check_further(run, output, error);
}

static WeftStatus calibrate(Run *run, void *given, WeftError *error) {
    CalibrateSettings *settings = given;
    TRY(check_names(run, settings->output, error));
    settings->calibration.alone = true;
    if (settings->dual)
        TRY(calibration_set_dual(&settings->calibration, error));
    mosaic_options_set_reading(&settings->mosaic, run);
    Inputs inputs = {0};
    WeftRig *rig = NULL;
    WeftStatus status = calibration_open_inputs(run, &settings->calibration, &inputs, error);
    if (!status)
        status = calibrate_inputs(run, &settings->calibration, &inputs, &rig, error);
    if (!status)
        status = strcmp(settings->output, "-") ? weft_rig_save(rig, settings->output, error)
                                               : print_rig(rig, error);
    weft_rig_destroy(rig);
    inputs_close(&inputs);
    return status;
}

const Command calibrate_command = {
    .name = "calibrate",
    .summary = "find the rig from photos or videos, as a Hugin project",
    .usage = "INPUT... -o PROJECT.pto [OPTIONS]",
    .description = "The inputs may come in any order. They must overlap, and be taken from about\n"
                   "one spot. One that joins no other is named, and left out.",
    .examples = "weft calibrate a.mp4 b.mp4 -o rig.pto\n"
                "weft calibrate --lens dual-fisheye in.mp4 -o rig.pto",
    .tables = {{"Calibration", calibration_options, offsetof(CalibrateSettings, calibration)},
               {NULL, own_options, 0}},
    .reads = true,
    .syncs = true,
    .settings_size = sizeof(CalibrateSettings),
    .execute = calibrate,
};
