#include "filter.h"

#include <weft/scale.h>

typedef struct ScaleSettings {
    WeftScaleParams params;
    int down, up;
    WeftView view;
} ScaleSettings;

static const Option scale_options[] = {
    OPTION("--down", "N", parse_int, ScaleSettings, down,
           "each pixel is the mean of a block of N x N; 1 to 64", .low = 1,
           .high = WEFT_MAX_SCALE_FACTOR),
    OPTION("--up", "2", parse_choice, ScaleSettings, up, "twice the size, bilinear", .low = 2),
    OPTION("--round", "nearest|down", parse_choice, ScaleSettings, params.rounding,
           "halves away from zero, or all towards it"),
    OPTION("--alpha", "weighted|plain|mask|strict", parse_choice, ScaleSettings, params.alpha,
           "colour counts by its alpha; alpha is a plain channel; opaque if any pixel has alpha; "
           "or only if all are opaque"),
    OPTION("--wrap", NULL, parse_flag, ScaleSettings, params.wrap,
           "the left and right edges join, as in a panorama"),
    {0},
};

static void set_defaults(void *settings) {
    weft_scale_defaults(&((ScaleSettings *)settings)->params, sizeof(WeftScaleParams));
}

static int scaled(const ScaleSettings *settings, int length) {
    return settings->up ? 2 * length : (length + settings->down - 1) / settings->down;
}

static WeftStatus describe(Run *run, void *given, const WeftMediaInfo *input, Output *output,
                           WeftError *error) {
    (void)run, (void)error;
    ScaleSettings *settings = given;
    WeftImage *picture = &output->picture;
    picture->width = scaled(settings, picture->width);
    picture->height = scaled(settings, picture->height);
    if (input->view) {
        settings->view = view_at_size(input->view, picture->width, picture->height);
        output->params.view = weft_view_check(&settings->view, NULL) ? NULL : &settings->view;
    }
    return WEFT_OK;
}

static WeftStatus apply(Run *run, void *given, const WeftImage *source, const WeftImage *target,
                        WeftError *error) {
    const ScaleSettings *settings = given;
    return settings->up ? weft_scale_up(run->device, source, target, &settings->params, error)
                        : weft_scale_down(run->device, source, target, settings->down,
                                          &settings->params, error);
}

static WeftStatus scale(Run *run, void *given, WeftError *error) {
    static const Filter filter = {.describe = describe, .apply = apply};
    ScaleSettings *settings = given;
    if (settings->down && settings->up)
        return FAIL_USAGE(error, "--down and --up: give one of them");
    if (!settings->down && !settings->up && !run->options.format)
        return FAIL_USAGE(error, "give --down N, --up 2, or --pix-fmt alone to convert");
    /* Nothing is to change but the format, not even the colour under transparent pixels. */
    if (!settings->down && !settings->up) {
        settings->down = 1;
        settings->params.alpha = WEFT_ALPHA_PLAIN;
    }
    return filter_run(run, &filter, settings, error);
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
    .tables = {{"Scaling", scale_options, 0}},
    .reads = true,
    .writes = true,
    .settings_size = sizeof(ScaleSettings),
    .defaults = set_defaults,
    .execute = scale,
};
