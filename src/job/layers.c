#include "job/layers.h"

#include "base/util.h"
#include "job/job.h"
#include "job/position.h"

#include <limits.h>

static WeftRect join(WeftRect a, WeftRect b) {
    return (WeftRect){MIN(a.left, b.left), MIN(a.top, b.top), MAX(a.right, b.right),
                      MAX(a.bottom, b.bottom)};
}

/* Finds the canvas that the layers' tags give, or else the least rectangle that holds them. */
static WeftStatus find_canvas(const Inputs *inputs, WeftRect *canvas, WeftPlacement *placement,
                              WeftError *error) {
    const WeftMediaInfo *naming = NULL;
    *canvas = (WeftRect){INT_MAX, INT_MAX, INT_MIN, INT_MIN};
    for (int index = 0; index < inputs->count; index++) {
        const WeftMediaInfo *layer = inputs->infos[index];
        const WeftPlacement *at = &layer->placement;
        if (abs(at->x) > WEFT_MAX_CANVAS_SIDE || abs(at->y) > WEFT_MAX_CANVAS_SIDE)
            return FAIL(error, WEFT_ERROR_LIMIT, "%s: it lies at %d, %d; the limit is %d",
                        layer->name, at->x, at->y, WEFT_MAX_CANVAS_SIDE);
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

static bool are_all_radiance(const Inputs *inputs) {
    for (int index = 0; index < inputs->count; index++)
        if (inputs->pictures[index].color.transfer != WEFT_TRANSFER_RADIANCE)
            return false;
    return true;
}

WeftStatus layers_open(WeftJob *job, const char *const *names, int count, WeftError *error) {
    const WeftJobParams *params = &job->settings.params;
    const Inputs *inputs = &job->inputs;
    TRY(inputs_open(job, names, count, error));
    job->info.name = inputs->infos[0]->name;
    /* As with enblend, layers of floats give a TIFF of floats. Hugin's HDR output counts on it. */
    job->settings.writing.keeps_radiance = are_all_radiance(inputs);
    TRY(inputs_sync(job, error));
    TRY(position_init(job, count, error));

    WeftRect area;
    TRY(find_canvas(inputs, &area, &job->placement, error));
    if (params->area.left || params->area.top || params->area.right || params->area.bottom)
        area = params->area;
    job->placement.x = area.left;
    job->placement.y = area.top;
    int positions[2 * WEFT_MAX_CAMERAS];
    for (size_t index = 0; index < (size_t)count; index++) {
        positions[2 * index] = inputs->infos[index]->placement.x - area.left;
        positions[2 * index + 1] = inputs->infos[index]->placement.y - area.top;
    }
    WeftCanvas canvas;
    weft_canvas_defaults(&canvas, sizeof canvas);
    canvas.width = area.right - area.left;
    canvas.height = area.bottom - area.top;
    canvas.wrap = params->wrap;
    canvas.positions = positions;
    return stitching_plan_layers(job, &canvas, error);
}
