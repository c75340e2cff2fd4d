/* The public seam finder of weft/seam.h: creating it, refining and pinning seams, and reading their
 * paths. Its grid is the canvas, with one cell for each pixel. */
#include "seam/seams.h"

#include "base/error.h"
#include "base/image.h"
#include "base/params.h"
#include "base/util.h"
#include "kernels/table.h"
#include "ops/convert.h"
#include "ops/staging.h"

void weft_canvas_defaults(WeftCanvas *canvas, size_t size) {
    params_write(canvas, size, &(const WeftCanvas){0}, sizeof *canvas);
}

void weft_seam_defaults(WeftSeamParams *params, size_t size) {
    const WeftSeamParams defaults = {.reach = 2, .outside = 600, .constant = 8};
    params_write(params, size, &defaults, sizeof defaults);
}

/* What weft_seams_create needs only while it runs. */
typedef struct Setup {
    WeftDevice *device;
    WeftCanvas canvas;
    SeamFinderParams params;
    SeamLayer *rois;
    size_t cell_count;
    DeviceRef cells;
    u32 *host_cells;
} Setup;

static WeftStatus read_arguments(Setup *setup, const WeftCanvas *canvas,
                                 const WeftSeamParams *given, WeftError *error) {
    WeftSeamParams *costs = &setup->params.costs;
    weft_seam_defaults(costs, sizeof *costs);
    TRY(params_read(costs, sizeof *costs, given, error));
    TRY(params_read(&setup->canvas, sizeof setup->canvas, canvas, error));
    if (costs->reach < 1 || costs->reach > MAX_REACH || costs->outside < 0 ||
        costs->outside > 8000 || costs->constant < 1 || costs->constant > 1000)
        return FAIL(
            error, WEFT_ERROR_ARGUMENT,
            "the reach is %d, the outside %d and the constant %d; expected 1 to %d, 0 to 8000 "
            "and 1 to 1000",
            costs->reach, costs->outside, costs->constant, MAX_REACH);
    if (setup->canvas.wrap && setup->canvas.width < 3)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "a canvas that wraps is at least 3 pixels wide");
    const WeftImage shape = {
        .format = WEFT_FORMAT_GRAY, .width = setup->canvas.width, .height = setup->canvas.height};
    return image_check_description(&shape, "the canvas", error);
}

static void clip(i64 start, int length, int limit, int *first, int *count, int *skipped) {
    *first = (int)CLAMP(start, 0, limit);
    *count = (int)CLAMP(start + length, 0, limit) - *first;
    *skipped = *count ? (int)(*first - start) : 0;
}

static WeftStatus place_layer(Setup *setup, const WeftImage *layer, int index, Placement *placement,
                              WeftError *error) {
    const WeftCanvas *canvas = &setup->canvas;
    TRY(device_check_image(setup->device, layer, "a layer", error));
    if (weft_format_info(layer->format)->model == WEFT_MODEL_BAYER ||
        (canvas->wrap && layer->width > canvas->width))
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "layer %d is a mosaic, or wider than the canvas that it wraps round", index);
    const int *at = canvas->positions ? canvas->positions + 2 * (size_t)index : (const int[]){0, 0};
    SeamLayer *roi = &setup->rois[index];
    *placement = (Placement){.width = layer->width, .height = layer->height};
    *roi = (SeamLayer){(at[0] % canvas->width + canvas->width) % canvas->width, 0, layer->width, 0,
                       setup->cell_count};
    if (!canvas->wrap)
        clip(at[0], layer->width, canvas->width, &roi->x, &roi->width, &placement->skipped[0]);
    clip(at[1], layer->height, canvas->height, &roi->y, &roi->height, &placement->skipped[1]);
    setup->cell_count += (size_t)roi->width * roi->height;
    if (setup->cell_count > INT_MAX / 4)
        return FAIL(error, WEFT_ERROR_LIMIT, "the layers have over %d pixels in all", INT_MAX / 4);
    return WEFT_OK;
}

static WeftStatus make_cells(const Setup *setup, const WeftImage *layer, const SeamLayer *roi,
                             const Placement *placement, WeftError *error) {
    Staging staging = {.device = setup->device};
    WeftImage given,
        rgba = {.format = WEFT_FORMAT_RGBA, .width = layer->width, .height = layer->height};
    staging_input(&staging, layer, &given);
    staging_temporary(&staging, &rgba);
    const size_t row_bytes = 4 * (size_t)roi->width, stride = rgba.planes[0].stride;
    const DeviceRef tight = staging_bytes(&staging, row_bytes * roi->height);
    if (!staging.failure.status) {
        convert_queue(setup->device, &given, &rgba);
        const DeviceRef corner =
            ref_plus(plane_ref(&rgba, 0),
                     placement->skipped[1] * stride + 4 * (size_t)placement->skipped[0]);
        device_copy(setup->device, QUEUE_WORK,
                    &(DeviceCopy){COPY_WITHIN, corner, tight, stride, row_bytes, row_bytes,
                                  (size_t)roi->height});
        device_launch(setup->device, &kernel_seam_cells,
                      (const DeviceRef[]){tight, ref_plus(setup->cells, 4 * roi->offset)},
                      &(CellsArgs){roi->width * roi->height});
    }
    return staging_finish(&staging, error);
}

static WeftStatus plan(WeftSeams *seams, Setup *setup, const WeftImage *layers, int count,
                       WeftError *error) {
    WeftDevice *device = setup->device;
    setup->rois = calloc((size_t)count, sizeof *setup->rois);
    seams->placements = calloc((size_t)count, sizeof *seams->placements);
    if (!setup->rois || !seams->placements)
        return FAIL_MEMORY(error);
    for (int index = 0; index < count; index++)
        TRY(place_layer(setup, &layers[index], index, &seams->placements[index], error));
    const size_t cells = setup->cell_count;
    if (!(setup->host_cells = malloc(4 * (cells + 1))))
        return FAIL_MEMORY(error);
    TRY(device_alloc(device, 4 * (cells + 1), &setup->cells, error));
    for (int index = 0; index < count; index++)
        TRY(make_cells(setup, &layers[index], &setup->rois[index], &seams->placements[index],
                       error));
    device_download(device, setup->host_cells, setup->cells, 4 * cells);
    TRY(device_finish(device, error));
    u8 *coverage = (u8 *)setup->host_cells;
    for (size_t cell = 0; cell < cells; cell++)
        coverage[cell] = (u8)(setup->host_cells[cell] >> 24);

    SeamGrid grid = {
        .width = setup->canvas.width, .height = setup->canvas.height, .wrap = setup->canvas.wrap};
    if (grid.wrap && grid.width == 2 * grid.height) {
        grid.sphere_width = grid.width;
        grid.sphere_height = grid.height;
    }
    SeamFinder *finder = &seams->finder;
    TRY(seam_finder_plan(finder, device, &grid, setup->rois, count, coverage, &setup->params,
                         error));
    TRY(seam_finder_prepare(finder, setup->cells, error));
    const int longest = finder->optimizer.pairs.max_vertices + 1;
    seams->found = (Path){arena_host(&finder->arena, longest * sizeof(WeftCorner)), 0, longest};
    seams->coverage = arena_device(&finder->arena, cells + 1);
    seams->ramps = arena_device(&finder->arena, cells + 1);
    TRY(arena_status(&finder->arena, error));
    device_upload(device, seams->coverage, finder->layout.coverage, cells);
    return device_finish(device, error);
}

WeftStatus weft_seams_create(WeftDevice *device, const WeftCanvas *canvas, const WeftImage *layers,
                             int count, const WeftSeamParams *params, WeftSeams **seams,
                             WeftError *error) {
    if (seams)
        *seams = NULL;
    if (!device || !canvas || !layers || !seams || count < 1 || count > SEAM_MAX_LAYERS)
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "seams need a device, a canvas, 1 to %d layers and a place for the result",
                    SEAM_MAX_LAYERS);
    Setup setup = {device, .params = {.mode = WEFT_SEAM_CENTRE}};
    TRY(read_arguments(&setup, canvas, params, error));
    WeftSeams *made = calloc(1, sizeof *made);
    if (!made)
        return FAIL_MEMORY(error);
    made->device = weft_device_retain(device);
    const WeftStatus status = plan(made, &setup, layers, count, error);
    device_finish(device, NULL);
    device_free(device, setup.cells);
    free(setup.host_cells);
    free(setup.rois);
    if (status)
        weft_seams_destroy(made);
    else
        *seams = made;
    return status;
}

void weft_seams_destroy(WeftSeams *seams) {
    if (!seams)
        return;
    device_drain(seams->device);
    seam_finder_release(&seams->finder);
    weft_device_close(seams->device);
    free(seams->placements);
    free(seams);
}

WeftStatus seams_check_layer(const WeftSeams *seams, int layer, WeftError *error) {
    if (!seams)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the seams are NULL");
    if (layer < 0 || layer >= seams->finder.layout.count)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "there is no layer %d; expected 0 to %d", layer,
                    seams->finder.layout.count - 1);
    return WEFT_OK;
}

WeftStatus seams_find_pair(const WeftSeams *seams, int layer, int other, const Pair **pair,
                           WeftError *error) {
    TRY(seams_check_layer(seams, layer, error));
    TRY(seams_check_layer(seams, other, error));
    if (!(*pair = pairs_find(&seams->finder.optimizer.pairs, layer, other)))
        return FAIL(error, WEFT_ERROR_DATA, "layers %d and %d have no seam between them", layer,
                    other);
    return WEFT_OK;
}

WeftStatus weft_seams_refine(WeftSeams *seams, WeftError *error) {
    TRY(seams_check_layer(seams, 0, error));
    optimizer_refine(&seams->finder.optimizer, NO_HYSTERESIS);
    seams->feather = 0;
    return WEFT_OK;
}

static WeftStatus check_corner(const WeftSeams *seams, WeftCorner at, WeftError *error) {
    const SeamGrid *grid = &seams->finder.layout.grid;
    if (at.x < 0 || at.x > grid->width - grid->wrap || at.y < 0 || at.y > grid->height)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the corner %d, %d is not on the canvas", at.x,
                    at.y);
    return WEFT_OK;
}

WeftStatus weft_seams_set_pins(WeftSeams *seams, const WeftSeamPin *pins, int count,
                               WeftError *error) {
    if (!seams || count < 0 || (count && !pins))
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "the seams or the pins are NULL, or the count negative");
    const Pair *pair;
    for (int index = 0; index < count; index++) {
        TRY(seams_find_pair(seams, pins[index].layers[0], pins[index].layers[1], &pair, error));
        TRY(check_corner(seams, pins[index].at, error));
    }
    seams->feather = 0;
    return seam_finder_set_pins(&seams->finder, pins, count, error);
}

static WeftSeamLine line_of(const Pairs *pairs, const Pair *pair, const int layers[2],
                            const Path *path) {
    return (WeftSeamLine){
        {layers[0], layers[1]},
        path->corners,
        path->count,
        span_cost(pairs, pair, (Span){path->corners, 0, path->count - 1}, NO_HYSTERESIS)};
}

bool weft_seams_line(const WeftSeams *seams, int index, WeftSeamLine *line) {
    if (!seams || !line || index < 0 || index >= seams->finder.optimizer.network.arc_count)
        return false;
    const SeamOptimizer *optimizer = &seams->finder.optimizer;
    const Arc *arc = &optimizer->network.arcs[index];
    *line = line_of(&optimizer->pairs, &optimizer->pairs.list[arc->pair], arc->layers, &arc->path);
    return true;
}

WeftStatus weft_seams_find_path(WeftSeams *seams, int layer, int other, WeftCorner from,
                                WeftCorner to, WeftSeamLine *line, WeftError *error) {
    Query query = {.source = from,
                   .goal = &to,
                   .limit = UNREACHED - 1,
                   .hysteresis = NO_HYSTERESIS,
                   .cut = NO_CUT};
    TRY(seams_find_pair(seams, layer, other, &query.pair, error));
    TRY(check_corner(seams, from, error));
    TRY(check_corner(seams, to, error));
    if (!line)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the place for the line is NULL");
    Searcher *searcher = &seams->finder.optimizer.searcher;
    Tree *tree = &searcher->trees[2];
    search(searcher, &query, tree);
    seams->found.count = 0;
    if (tree_distance(searcher, tree, to) == UNREACHED ||
        !tree_append(searcher, tree, to, false, &seams->found))
        return FAIL(error, WEFT_ERROR_DATA, "no path from %d, %d to %d, %d stays in the overlap",
                    from.x, from.y, to.x, to.y);
    *line = line_of(searcher->pairs, query.pair, (const int[]){layer, other}, &seams->found);
    return WEFT_OK;
}
