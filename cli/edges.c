#include "filter.h"

#include <weft/edges.h>

typedef struct EdgesSettings {
    WeftEdgesParams params;
    bool no_blur;
} EdgesSettings;

static const Option edges_options[] = {
    OPTION("--stage", "edges|blur|gray", parse_choice, EdgesSettings, params.stage,
           "the last stage to run"),
    OPTION("--no-blur", NULL, parse_flag, EdgesSettings, no_blur,
           "take the edges straight from grey"),
    OPTION("--border", "clamp|zero|wrap", parse_choice, EdgesSettings, params.border,
           "outside the picture: repeat its edge; read 0; or join left to right"),
    {0},
};

static void set_defaults(void *settings) {
    weft_edges_defaults(&((EdgesSettings *)settings)->params, sizeof(WeftEdgesParams));
}

static WeftStatus describe(Run *run, void *settings, const WeftMediaInfo *input, Output *output,
                           WeftError *error) {
    (void)run, (void)settings, (void)error;
    output->picture = (WeftImage){
        .format = WEFT_FORMAT_GRAY, .width = input->picture.width, .height = input->picture.height};
    output->params.view = input->view;
    return WEFT_OK;
}

static WeftStatus apply(Run *run, void *settings, const WeftImage *source, const WeftImage *target,
                        WeftError *error) {
    return weft_edges(run->device, source, target, &((EdgesSettings *)settings)->params, error);
}

static WeftStatus dump(Run *run, void *settings, const WeftImage *source, WeftError *error) {
    WeftEdgesParams params = ((EdgesSettings *)settings)->params;
    params.dump = dump_picture;
    params.user = run;
    WeftImage result = {
        .format = WEFT_FORMAT_GRAY, .width = source->width, .height = source->height};
    TRY(weft_image_alloc(&result, error));
    const WeftStatus status = weft_edges(run->device, source, &result, &params, error);
    weft_image_free(&result);
    return status;
}

static WeftStatus edges(Run *run, void *given, WeftError *error) {
    static const Filter filter = {.describe = describe, .apply = apply, .dump = dump};
    EdgesSettings *settings = given;
    if (settings->no_blur && settings->params.stage == WEFT_EDGES_STAGE_BLUR)
        return FAIL_USAGE(error, "--stage blur and --no-blur: give one of them");
    settings->params.blur = !settings->no_blur;
    return filter_run(run, &filter, settings, error);
}

const Command edges_command = {
    .name = "edges",
    .summary = "grey, blur and edges, in one pass",
    .usage = "INPUT -o OUTPUT [OPTIONS]",
    .description = "The result is 8-bit grey: the Sobel magnitude of a 7x7 blur.",
    .examples = "weft edges in.ppm -o out.png\n"
                "weft edges in.mp4 --stage blur -o out.mp4",
    .tables = {{"Edges", edges_options, 0}},
    .reads = true,
    .writes = true,
    .settings_size = sizeof(EdgesSettings),
    .defaults = set_defaults,
    .execute = edges,
};
