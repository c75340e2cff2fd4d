#include "run.h"
#include "stitch_options.h"

#include <string.h>
#include <strings.h>

static WeftStatus parse_wrap(const Option *option, const char *text, void *field,
                             WeftError *error) {
    (void)option;
    const bool is_open = text && (!strcasecmp(text, "none") || !strcasecmp(text, "open"));
    *(bool *)field = !is_open;
    if (text && !is_open && strcasecmp(text, "horizontal") != 0 && strcasecmp(text, "both") != 0)
        return FAIL_USAGE(error, "expected horizontal, both or none");
    return WEFT_OK;
}

static bool take_offset(const char **text, int *offset) {
    return (**text == '+' || **text == '-') &&
           take_int(text, -WEFT_MAX_CANVAS_SIDE, WEFT_MAX_CANVAS_SIDE, offset);
}

static WeftStatus parse_area(const Option *option, const char *text, void *field,
                             WeftError *error) {
    (void)option;
    int width = 0, height = 0, left = 0, top = 0;
    if (!take_int(&text, 1, WEFT_MAX_SIDE, &width) || *text++ != 'x' ||
        !take_int(&text, 1, WEFT_MAX_SIDE, &height) ||
        (*text && (!take_offset(&text, &left) || !take_offset(&text, &top) || *text)))
        return FAIL_USAGE(error, "expected WIDTHxHEIGHT or WIDTHxHEIGHT+X+Y, with sides up to %d",
                          WEFT_MAX_SIDE);
    *(WeftRect *)field = (WeftRect){left, top, left + width, top + height};
    return WEFT_OK;
}

static WeftStatus parse_compression(const Option *option, const char *text, void *field,
                                    WeftError *error) {
    static const char *const methods[] = {"none", "lzw", "deflate", "packbits", "jpeg"};
    (void)option;
    Compression *compression = field;
    for (size_t index = 0; index < sizeof methods / sizeof *methods; index++) {
        const size_t length = strlen(methods[index]);
        if (strncasecmp(text, methods[index], length) != 0 || !strchr(":", text[length]))
            continue;
        compression->method = methods[index];
        if (!text[length])
            return WEFT_OK;
        text += length + 1;
        break;
    }
    if (!take_int(&text, 0, 100, &compression->quality) || *text)
        return FAIL_USAGE(error, "expected none, lzw, deflate, packbits, jpeg[:QUALITY] or a "
                                 "quality of up to 100");
    return WEFT_OK;
}

static const Option layer_options[] = {
    OPTION("-w, --wrap", "[=horizontal|none]", parse_wrap, Options, job.wrap,
           "the left and right edges join"),
    OPTION("-f", "WxH[+X+Y]", parse_area, Options, job.area, "the part of the canvas to output"),
    OPTION("--fill", NULL, parse_flag, Options, stitch.fills, "inpaint what no layer covers"),
    OPTION("--compression", "HOW", parse_compression, Options, compression,
           "of a TIFF: none, lzw, deflate, packbits or jpeg[:QUALITY]; of a JPEG: its quality"),
    {0},
};

static WeftStatus blend(Run *run, WeftError *error) {
    Options *options = &run->options;
    options->writing.compression = options->compression.method;
    if (options->compression.quality)
        options->writing.quality = options->compression.quality;
    return run_job(run, WEFT_JOB_BLEND, error);
}

const Command blend_command = {
    .name = "blend",
    .summary = "join layers that are already warped, in place of enblend",
    .usage = "LAYER... -o OUTPUT [OPTIONS]",
    .description = "A layer's alpha is its coverage, and a TIFF's tags say where it lies.\n"
                   "weft-blend is the same command as a program, for Hugin's preferences.",
    .examples = "weft blend layer0000.tif layer0001.tif --wrap -o pano.tif",
    .common = {"-o", "-w", "-f", "--compression"},
    .tables = {{"Layers", layer_options}, {"Blending", overlap_options}},
    .reads = true,
    .writes = true,
    .syncs = true,
    .execute = blend,
};
