#include "filter.h"
#include "mosaic_options.h"

#include <limits.h>

typedef struct DemosaicSettings {
    MosaicOptions mosaic;
    bool stretch;
    int memory_mb;
} DemosaicSettings;

static const Option demosaic_options[] = {
    OPTION("--linear", NULL, parse_flag, DemosaicSettings, mosaic.params.linear,
           "leave the sRGB curve off a camera's file"),
    OPTION("--stretch", NULL, parse_flag, DemosaicSettings, stretch,
           "with --bits and 16-bit RGB output: make white 65535, and not the mosaic's own value"),
    OPTION("--memory", "MB", parse_int, DemosaicSettings, memory_mb,
           "the most of a GPU's memory to take, by default what is free; a larger picture is "
           "done in tiles, with the same result",
           .low = 1, .high = INT_MAX),
    {0},
};

static void set_defaults(void *settings) {
    mosaic_options_defaults(&((DemosaicSettings *)settings)->mosaic);
}

static WeftStatus describe(Run *run, void *state, const WeftMediaInfo *input, Output *output,
                           WeftError *error) {
    (void)run;
    DemosaicSettings *settings = state;
    WeftDemosaicParams *params = &settings->mosaic.params;
    params->sensor = input->sensor;
    params->memory_limit = (uint64_t)settings->memory_mb << 20;
    TRY(weft_demosaic_describe(&input->picture, params, &output->picture, error));

    WeftImage stored = output->picture;
    TRY(weft_writer_choose_format(output->name, &output->params, &stored, error));
    const WeftFormatInfo *format = weft_format_info(stored.format);
    if (format->depth == 8)
        output->picture.format = WEFT_FORMAT_RGB24;
    params->keep_values =
        !settings->stretch && format->depth == 16 && format->model == WEFT_MODEL_RGB;
    return WEFT_OK;
}

static WeftStatus apply(Run *run, void *settings, const WeftImage *source, const WeftImage *target,
                        WeftError *error) {
    return weft_demosaic(run->device, source, target,
                         &((DemosaicSettings *)settings)->mosaic.params, error);
}

static WeftStatus dump(Run *run, void *settings, const WeftImage *source, WeftError *error) {
    WeftDemosaicParams params = ((DemosaicSettings *)settings)->mosaic.params;
    params.dump = dump_picture;
    params.user = run;
    WeftImage result;
    TRY(weft_demosaic_describe(source, &params, &result, error));
    TRY(weft_image_alloc(&result, error));
    const WeftStatus status = weft_demosaic(run->device, source, &result, &params, error);
    weft_image_free(&result);
    return status;
}

static WeftStatus demosaic(Run *run, void *settings, WeftError *error) {
    static const Filter filter = {.describe = describe, .apply = apply, .dump = dump};
    MosaicOptions *options = &((DemosaicSettings *)settings)->mosaic;
    if (!options->pattern)
        options->pattern = WEFT_PATTERN_FIND;
    mosaic_options_set_reading(options, run);
    return filter_run(run, &filter, settings, error);
}

const Command demosaic_command = {
    .name = "demosaic",
    .summary = "turn camera raw files and Bayer frames into colour",
    .usage = "INPUT -o OUTPUT [OPTIONS]",
    .description =
        "A camera's file gets its black and white levels, white balance, colour matrix,\n"
        "orientation and the sRGB curve. Any other mosaic comes out with its own values.\n"
        "For 8 bits in a file that can hold 16, add --pix-fmt rgb24.",
    .examples = "weft demosaic photo.dng -o photo.tif\n"
                "weft demosaic mosaic.pgm --pattern grbg -o colour.png\n"
                "weft demosaic --raw bayer_rggb16le:1920x1080@30 --bits 12 - -o clip.mp4",
    .tables = {{"Demosaicing", mosaic_options, offsetof(DemosaicSettings, mosaic)},
               {NULL, demosaic_options, 0}},
    .reads = true,
    .writes = true,
    .settings_size = sizeof(DemosaicSettings),
    .defaults = set_defaults,
    .execute = demosaic,
};
