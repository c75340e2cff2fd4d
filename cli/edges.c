#include "run.h"

static const Option edges_options[] = {
    OPTION("--stage", "edges|blur|gray", parse_choice, Options, edges.stage,
           "the last stage to run"),
    OPTION("--no-blur", NULL, parse_flag, Options, no_blur, "take the edges straight from grey"),
    OPTION("--border", "clamp|zero|wrap", parse_choice, Options, edges.border,
           "outside the picture, clamp (the default) repeats the edge, zero reads 0, and wrap "
           "joins left to right"),
    {0},
};

static WeftStatus edges(Run *run, WeftError *error) {
    Options *options = &run->options;
    if (options->no_blur && options->edges.stage == WEFT_EDGES_STAGE_BLUR)
        return FAIL_USAGE(error, "--stage blur and --no-blur: give one of them");
    options->edges.blur = !options->no_blur;
    return run_job(run, WEFT_JOB_EDGES, error);
}

const Command edges_command = {
    .name = "edges",
    .summary = "detect edges: grey, blur and Sobel in one pass",
    .usage = "INPUT -o OUTPUT [OPTIONS]",
    .description = "The result is 8-bit grey: the Sobel magnitude of a 7x7 blur.",
    .examples = "weft edges in.png -o out.png\n"
                "weft edges in.mp4 --stage blur -o out.mp4",
    .common = {"-o", "--stage", "--no-blur", "--border"},
    .tables = {{"Edges", edges_options}},
    .reads = true,
    .writes = true,
    .execute = edges,
};
