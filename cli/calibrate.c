#include "common_options.h"
#include "motion_options.h"
#include "run.h"
#include "stitch_options.h"

static const Option bayer_options[] = {
    OPTION("--pattern", "rggb|bggr|grbg|gbrg", parse_choice, Options, reading.pattern,
           "the inputs are Bayer mosaics, as for weft demosaic", .low = WEFT_PATTERN_RGGB),
    OPTION("--bits", "N", parse_int, Options, reading.bits,
           "a mosaic's sample fills only this many low bits of its word", .low = 8, .high = 16),
    {0},
};

static const Option project_options[] = {
    OPTION("-o, --output", "FILE", parse_text, Options, job.outputs,
           "the project to write: a .pto file, or - for standard output"),
    {0},
};

static WeftStatus calibrate(Run *run, WeftError *error) {
    if (!run->options.job.outputs[0])
        return FAIL_USAGE(error, "no output is named; give -o FILE.pto");
    for (int index = 0; index < run->name_count; index++)
        if (is_project_name(run->names[index]))
            return FAIL_USAGE(
                error,
                "%s: a project is no input here; name pictures or videos, or give it with --rig",
                run->names[index]);
    TRY(stitch_options_translate(run, error));
    return run_job(run, WEFT_JOB_CALIBRATE, error);
}

const Command calibrate_command = {
    .name = "calibrate",
    .summary = "find the cameras' poses and lenses, as a Hugin project",
    .usage = "INPUT... -o PROJECT.pto [OPTIONS]\n"
             "--rig FILE [INPUT...] -o PROJECT.pto [OPTIONS]",
    .description = "The inputs may come in any order. They must overlap, and be taken from about\n"
                   "one point. An input that joins no other is reported, and left out.\n"
                   "With --rig FILE, that rig is saved as a project that names the inputs.",
    .examples = "weft calibrate a.mp4 b.mp4 -o rig.pto\n"
                "weft calibrate --lens dual-fisheye in.mp4 -o rig.pto\n"
                "weft calibrate --rig camchain.yaml cam?.png -o rig.pto",
    .common = {"-o", "--lens", "--fov", "--lens-file", "--mask", "--sync"},
    .tables = {{"Rig", rig_options},
               {NULL, calibration_options},
               {NULL, geometry_options},
               {NULL, parallax_options},
               {"View", view_options},
               {NULL, level_options},
               {"Bayer", bayer_options},
               {NULL, balance_options},
               {"Output", project_options}},
    .reads = true,
    .syncs = true,
    .execute = calibrate,
};
