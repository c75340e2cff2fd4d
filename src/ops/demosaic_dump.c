/* Dumps the intermediate pictures. The kernel never stores them, so it is run again for each
 * one. */
#include "ops/demosaic.h"

#include "base/error.h"
#include "base/image.h"

typedef struct Dumper {
    WeftDevice *device;
    const WeftImage *source;
    const WeftDemosaicParams *params;
    DemosaicPlan plan;
    WeftImage colour, grey; /* They have room for the padded mosaic. */
} Dumper;

enum { MEASURED = -1, RED, GREEN, BLUE };

static WeftStatus render(Dumper *dumper, int view, int padding, WeftError *error) {
    DemosaicArgs *args = &dumper->plan.args;
    args->view = view;
    args->area_x = args->area_y = -padding;
    args->area_width = dumper->colour.width = dumper->grey.width =
        dumper->source->width + 2 * padding;
    args->area_height = dumper->colour.height = dumper->grey.height =
        dumper->source->height + 2 * padding;
    return demosaic_run(dumper->device, &dumper->plan, dumper->source, &dumper->colour, error);
}

static void dump_colour(const Dumper *dumper, const char *name) {
    dumper->params->dump(dumper->params->user, name, &dumper->colour);
}

static void dump_channel(const Dumper *dumper, const char *name, int channel, int gain) {
    const DemosaicArgs *args = &dumper->plan.args;
    for (int y = 0; y < dumper->grey.height; y++) {
        const u16 *from = (const u16 *)image_row(&dumper->colour, 0, y);
        u16 *to = (u16 *)image_row(&dumper->grey, 0, y);
        for (int x = 0; x < dumper->grey.width; x++) {
            const int measured =
                ((x + args->area_x + args->red_x) & 1) + ((y + args->area_y + args->red_y) & 1);
            to[x] = (u16)(from[3 * x + (channel == MEASURED ? measured : channel)] * gain);
        }
    }
    dumper->params->dump(dumper->params->user, name, &dumper->grey);
}

static WeftStatus dump_ahd(Dumper *dumper, WeftError *error) {
    TRY(render(dumper, VIEW_ALONG_ROWS, 0, error));
    dump_channel(dumper, "green_h", GREEN, 1);
    dump_colour(dumper, "candidate_h");
    TRY(render(dumper, VIEW_ALONG_COLUMNS, 0, error));
    dump_channel(dumper, "green_v", GREEN, 1);
    dump_colour(dumper, "candidate_v");
    TRY(render(dumper, VIEW_VOTES, 0, error));
    const int side = 2 * dumper->params->radius + 1;
    dump_channel(dumper, "homogeneity_h", RED, 65535 / (side * side));
    dump_channel(dumper, "homogeneity_v", GREEN, 65535 / (side * side));
    dump_channel(dumper, "direction", BLUE, 1);
    return WEFT_OK;
}

static WeftStatus dump_all(Dumper *dumper, int padding, WeftError *error) {
    TRY(weft_image_alloc(&dumper->colour, error));
    TRY(weft_image_alloc(&dumper->grey, error));
    TRY(render(dumper, VIEW_RESULT, padding, error));
    dump_channel(dumper, "mosaic_padded", MEASURED, 1);
    if (dumper->plan.args.method == METHOD_AHD)
        TRY(dump_ahd(dumper, error));
    TRY(render(dumper, VIEW_RESULT, 0, error));
    dump_colour(dumper, "before_median");
    return WEFT_OK;
}

WeftStatus demosaic_dump(WeftDevice *device, const WeftImage *source,
                         const WeftDemosaicParams *params, WeftError *error) {
    Dumper dumper = {.device = device,
                     .source = source,
                     .params = params,
                     .plan =
                         demosaic_plan(source, &(WeftImage){.format = WEFT_FORMAT_RGB48}, params)};
    DemosaicArgs *args = &dumper.plan.args;
    const int padding = demosaic_halo(args->method, args->radius, args->passes);
    args->passes = args->has_matrix = args->has_curve = args->rebuilds = 0;
    args->light = LIGHT_NONE;
    args->target_bits = 16;
    dumper.plan.orientation = 1;
    dumper.colour = dumper.grey = (WeftImage){.format = WEFT_FORMAT_RGB48,
                                              .width = source->width + 2 * padding,
                                              .height = source->height + 2 * padding};
    dumper.grey.format = WEFT_FORMAT_GRAY16;
    const WeftStatus status = dump_all(&dumper, padding, error);
    weft_image_free(&dumper.colour);
    weft_image_free(&dumper.grey);
    return status;
}
