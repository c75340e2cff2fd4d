#include "common_options.h"
#include "run.h"

static const Option scale_options[] = {
    OPTION("--down", "N", parse_int, Options, down,
           "each pixel is the mean of a block of N x N; 1 to 64", .low = 1,
           .high = WEFT_MAX_SCALE_FACTOR),
    OPTION("--up", "2", parse_choice, Options, up, "twice the size, bilinear", .low = 2),
    OPTION("--round", "nearest|down", parse_choice, Options, scale.rounding,
           "nearest (the default) rounds halves away from zero, and down truncates"),
    OPTION("--alpha", "weighted|plain|mask|strict", parse_choice, Options, scale.alpha,
           "weighted (the default) weights colour by alpha, and plain does not; mask is opaque if "
           "any source pixel has alpha, and strict only if all are opaque"),
    OPTION("--wrap", NULL, parse_flag, Options, scale.wrap,
           "the left and right edges join, as in a panorama"),
    {0},
};

static WeftStatus scale(Run *run, WeftError *error) {
    Options *options = &run->options;
    if (options->down && options->up)
        return FAIL_USAGE(error, "--down and --up: give one of them");
    if (options->up)
        return run_job(run, WEFT_JOB_SCALE_UP, error);
    if (!options->down && !options->writing.format && !options->writing.profile)
        return FAIL_USAGE(error,
                          "give --down N, --up 2, or --pix-fmt or --profile alone to convert");
    /* A mere conversion changes nothing else, not even the colour under transparent pixels. */
    if (!options->down)
        options->scale.alpha = WEFT_ALPHA_PLAIN;
    options->job.factor = options->down ? options->down : 1;
    return run_job(run, WEFT_JOB_SCALE_DOWN, error);
}

const Command scale_command = {
    .name = "scale",
    .summary = "scale down by a whole factor or up by two, and convert formats",
    .usage = "INPUT --down N -o OUTPUT [OPTIONS]\n"
             "INPUT --up 2 -o OUTPUT [OPTIONS]\n"
             "INPUT --pix-fmt FORMAT -o OUTPUT [OPTIONS]",
    .description = "Pictures are scaled in their own format, exactly, and converted afterwards.",
    .examples = "weft scale in.mp4 --down 2 -o out.mp4\n"
                "weft scale --raw nv12:1920x1080 - --down 4 --pix-fmt rgb24 -o -",
    .common = {"-o", "--down", "--up", "--pix-fmt"},
    .tables = {{"Scaling", scale_options},
               {"Colour", balance_options},
               {NULL, raw_exposure_options}},
    .reads = true,
    .writes = true,
    .execute = scale,
};
