#include "common_options.h"
#include "run.h"

#include <limits.h>

static const Option demosaic_options[] = {
    OPTION("--linear", NULL, parse_flag, Options, demosaic.linear,
           "write linear values from a camera raw file, without the sRGB curve"),
    OPTION("--stretch", NULL, parse_flag, Options, stretch,
           "with --bits and 16-bit RGB output: make white 65535, and not the mosaic's own value"),
    OPTION("--memory", "MB", parse_int, Options, memory_mb,
           "the most of a GPU's memory to take, by default what is free; a larger picture is "
           "done in tiles, with the same result",
           .low = 1, .high = INT_MAX),
    {0},
};

static WeftStatus demosaic(Run *run, WeftError *error) {
    Options *options = &run->options;
    options->demosaic.keep_values = !options->stretch;
    options->demosaic.memory_limit = (uint64_t)options->memory_mb << 20;
    return run_job(run, WEFT_JOB_DEMOSAIC, error);
}

const Command demosaic_command = {
    .name = "demosaic",
    .summary = "turn camera raw files and Bayer frames into colour",
    .usage = "INPUT -o OUTPUT [OPTIONS]",
    .description =
        "A raw file gets its black and white levels, white balance, colour matrix,\n"
        "orientation and the sRGB curve. Any other mosaic comes out with its own values,\n"
        "unless it is given a white balance or a black level. An .exr or .hdr gets the\n"
        "linear light. For 8 bits in a file that can hold 16, add --pix-fmt rgb24.",
    .examples = "weft demosaic photo.dng -o photo.tif\n"
                "weft demosaic photo.dng --ev -1 --profile p3 -o photo.jpg\n"
                "weft demosaic mosaic.pgm --pattern grbg -o colour.png\n"
                "weft demosaic --raw bayer_rggb16le:1920x1080@30 --bits 12 - -o clip.mp4",
    .common = {"-o", "--method", "--pattern", "--bits", "--raw", "--ev"},
    .tables = {{"Bayer", mosaic_options},
               {NULL, demosaic_options},
               {"Colour", balance_options},
               {NULL, raw_exposure_options}},
    .reads = true,
    .writes = true,
    .execute = demosaic,
};
