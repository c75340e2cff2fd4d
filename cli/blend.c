#include "outputs.h"
#include "stitching.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <weft/rig.h>

enum { FARTHEST_POSITION = WEFT_MAX_CANVAS_SIDE };

typedef struct Compression {
    const char *method;
    int quality;
} Compression;

typedef struct BlendSettings {
    WeftStitchParams params;
    bool wrap;
    WeftRect area; /* empty unless given */
    Compression compression;
} BlendSettings;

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
           take_int(text, -FARTHEST_POSITION, FARTHEST_POSITION, offset);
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
    OPTION("-w, --wrap", "[=horizontal|none]", parse_wrap, BlendSettings, wrap,
           "the left and right edges join"),
    OPTION("-f", "WxH[+X+Y]", parse_area, BlendSettings, area, "the part of the canvas to output"),
    OPTION("--compression", "HOW", parse_compression, BlendSettings, compression,
           "of a TIFF: none, lzw, deflate, packbits or jpeg[:QUALITY]; of a JPEG: its quality"),
    {0},
};

static void set_defaults(void *settings) {
    weft_stitch_defaults(&((BlendSettings *)settings)->params, sizeof(WeftStitchParams));
}

static WeftRect join(WeftRect a, WeftRect b) {
    return (WeftRect){a.left < b.left ? a.left : b.left, a.top < b.top ? a.top : b.top,
                      a.right > b.right ? a.right : b.right,
                      a.bottom > b.bottom ? a.bottom : b.bottom};
}

/* The canvas that the layers name, or else the least rectangle that holds them. */
static WeftStatus find_canvas(const Inputs *inputs, WeftRect *canvas, WeftPlacement *placement,
                              WeftError *error) {
    const WeftMediaInfo *naming = NULL;
    *canvas = (WeftRect){INT_MAX, INT_MAX, INT_MIN, INT_MIN};
    for (int index = 0; index < inputs->count; index++) {
        const WeftMediaInfo *layer = inputs_info(inputs, index);
        const WeftPlacement *at = &layer->placement;
        if (abs(at->x) > FARTHEST_POSITION || abs(at->y) > FARTHEST_POSITION)
            return FAIL(error, WEFT_ERROR_LIMIT, "%s: it lies at %d, %d; the limit is %d",
                        layer->name, at->x, at->y, FARTHEST_POSITION);
        *canvas = join(*canvas, (WeftRect){at->x, at->y, at->x + layer->picture.width,
                                           at->y + layer->picture.height});
        if (!at->canvas_width || !at->canvas_height)
            continue;
        if (naming && (at->canvas_width != placement->canvas_width ||
                       at->canvas_height != placement->canvas_height))
            return FAIL(error, WEFT_ERROR_DATA, "%s: its canvas is %dx%d, but that of %s is %dx%d",
                        layer->name, at->canvas_width, at->canvas_height, naming->name,
                        placement->canvas_width, placement->canvas_height);
        naming = layer;
        *placement = *at;
    }
    if (naming)
        *canvas = (WeftRect){0, 0, placement->canvas_width, placement->canvas_height};
    return WEFT_OK;
}

static WeftStatus plan(Run *run, const WeftStitchParams *params, WeftCanvas *canvas, WeftRect area,
                       const Inputs *inputs, Stitching *stitching, WeftError *error) {
    int positions[2 * WEFT_MAX_CAMERAS];
    for (size_t index = 0; index < (size_t)inputs->count; index++) {
        positions[2 * index] = inputs_info(inputs, (int)index)->placement.x - area.left;
        positions[2 * index + 1] = inputs_info(inputs, (int)index)->placement.y - area.top;
    }
    canvas->positions = positions;
    const double start = seconds_now();
    const WeftStatus status = weft_stitcher_create_for_layers(
        run->device, canvas, inputs->frames, inputs->count, params, &stitching->stitcher, error);
    canvas->positions = NULL;
    run->stats.setup_seconds += seconds_now() - start;
    return blame(inputs_info(inputs, 0)->name, status, error);
}

static WeftStatus blend_layers(Run *run, BlendSettings *settings, Inputs *inputs,
                               Stitching *stitching, WeftError *error) {
    TRY(inputs_open(run, (const char *const *)run->names, run->name_count, false, inputs, error));
    TRY(inputs_sync(run, inputs, error));
    TRY(run_open_device(run, error));
    WeftRect area;
    WeftPlacement placement = {0};
    TRY(find_canvas(inputs, &area, &placement, error));
    if (settings->area.right > settings->area.left)
        area = settings->area;
    placement.x = area.left;
    placement.y = area.top;
    WeftCanvas canvas;
    weft_canvas_defaults(&canvas, sizeof canvas);
    canvas.width = area.right - area.left;
    canvas.height = area.bottom - area.top;
    canvas.wrap = settings->wrap;

    WeftStitchParams *params = &settings->params;
    TRY(stitching_suit_output(run, inputs, (Size){canvas.width, canvas.height}, params, error));
    TRY(stitching_init(stitching, run, inputs->count, error));
    TRY(inputs_start(run, inputs, stitching_lead_in(params), error));
    TRY(plan(run, params, &canvas, area, inputs, stitching, error));

    Output output = {run->options.output, *weft_stitcher_output(stitching->stitcher, 0),
                     output_params(run, inputs)};
    output.params.placement = placement;
    output.params.compression = settings->compression.method;
    if (settings->compression.quality)
        output.params.quality = settings->compression.quality;
    const Work work = stitching_work(stitching);
    return frame_loop(run, inputs, &work, &output, 1, error);
}

static WeftStatus blend(Run *run, void *settings, WeftError *error) {
    Inputs inputs = {0};
    Stitching stitching = {0};
    const WeftStatus status = blend_layers(run, settings, &inputs, &stitching, error);
    stitching_close(&stitching);
    inputs_close(&inputs);
    return status;
}

const Command blend_command = {
    .name = "blend",
    .summary = "join layers that are already warped, in place of enblend",
    .usage = "LAYER... -o OUTPUT [OPTIONS]",
    .description = "A layer's alpha is its coverage, and a TIFF's tags say where it lies.\n"
                   "weft-blend is the same command as a program, for Hugin's preferences.",
    .examples = "weft blend layer0.tif layer1.tif --wrap -o pano.tif",
    .tables = {{"Layers", layer_options, 0},
               {"Overlaps", overlap_options, offsetof(BlendSettings, params)}},
    .reads = true,
    .writes = true,
    .syncs = true,
    .settings_size = sizeof(BlendSettings),
    .defaults = set_defaults,
    .execute = blend,
};
