#include "stitch/bands.h"

#include "base/util.h"
#include "kernels/table.h"

/* An unclipped camera fades in over this fraction of the grid's size. */
#define FADE_FRACTION (1.0 / 14)

enum { CELL_BYTES = 4 * sizeof(i16) };

static TapSpacing spacing_of_row(const Grid *grid, int level, int y) {
    const SeamGrid *cells = &grid->cells;
    const int fine_width = cells->width >> (level - 1);
    if (!cells->sphere_height)
        return (TapSpacing){0, 1};
    const double row = cells->top + (y + 0.5) * (1 << level);
    const double stretch = fmin(1 / exact_sin(EXACT_PI * row / cells->sphere_height), fine_width);
    if (cells->wrap && stretch > 1.5 && 7.5 * stretch > fine_width)
        return (TapSpacing){POLAR_ROW, POLAR_ROW};
    return (TapSpacing){(i32)(stretch / 2), (i32)(1.5 * stretch)};
}

/* Returns the box of the coarse cells whose filter reads any cell of the fine box. */
static Box coarser_box(Box fine, Level level, const TapSpacing *spacings) {
    if (!fine.height)
        return fine;
    const int top = MAX((fine.y - 1) >> 1, 0);
    const int bottom = MIN((fine.y + fine.height) >> 1, level.height - 1);
    int reach = 0;
    for (int y = top; y <= bottom; y++)
        reach = MAX(reach, spacings[y].inner == POLAR_ROW ? 2 * level.width : spacings[y].outer);
    int left = (fine.x - reach) >> 1, right = (fine.x + fine.width - 1 + reach) >> 1;
    if (!level.wraps || right - left + 1 >= level.width) {
        left = level.wraps ? 0 : MAX(left, 0);
        right = level.wraps ? level.width - 1 : MIN(right, level.width - 1);
    }
    return (Box){left < 0 ? left + level.width : left, top, right - left + 1, bottom - top + 1};
}

/* Lays out a level's ROIs, given their boxes. Returns how many cells they have. */
static size_t lay_out_rois(BandLevel *level, Plan *plan, const Box *boxes) {
    const int count = plan->scene.count;
    Roi *rois = malloc(count * sizeof *rois);
    size_t cells = 0;
    for (int camera = 0; rois && camera < count; camera++) {
        const Box box = boxes[camera];
        rois[camera] = (Roi){box, (i32)cells};
        cells += (size_t)box.width * box.height;
        level->most_cells = MAX(level->most_cells, box.width * box.height);
        level->most_rows = MAX(level->most_rows, box.height);
    }
    level->rois = arena_table(&plan->model_arena, rois, count * sizeof *rois);
    return cells;
}

static void plan_level(BandLevel *band, Plan *plan, int index, Box *boxes) {
    const SeamGrid *grid = &plan->grid.cells;
    const Level level = {grid->width >> index, grid->height >> index, grid->wrap};
    Arena *arena = &plan->model_arena;
    TapSpacing *spacings = calloc(level.height, sizeof *spacings);
    for (int y = 0; spacings && y < level.height; y++)
        spacings[y] = spacing_of_row(&plan->grid, index, y);
    for (int camera = 0; spacings && camera < plan->scene.count; camera++)
        boxes[camera] = coarser_box(boxes[camera], level, spacings);
    const size_t cells = lay_out_rois(band, plan, boxes);
    band->level = level;
    band->spacings = arena_table(arena, spacings, level.height * sizeof *spacings);
    band->cells = arena_device(arena, cells * CELL_BYTES);
    band->weights = arena_device(arena, cells * sizeof(u16));
    band->blend = arena_device(arena, (size_t)level.width * level.height * CELL_BYTES);
}

/* Sorts the probes by where they lie in their frames, since reading memory in that order is far
 * faster than in the order of the grid. */
static Probe *in_frame_order(const Plan *plan, const Probe *probes, int count) {
    enum { BAND_ROWS = 16, RUN_COLUMNS = 64 };
    size_t firsts[SEAM_MAX_LAYERS + 1] = {0};
    for (int camera = 0; camera < plan->scene.count; camera++)
        firsts[camera + 1] =
            firsts[camera] + (size_t)(plan->sources[camera].height / BAND_ROWS + 1) *
                                 (plan->sources[camera].width / RUN_COLUMNS + 1);
    i32 *starts = calloc(firsts[plan->scene.count] + 2, sizeof *starts);
    Probe *ordered = starts ? malloc(((size_t)count + 1) * sizeof *ordered) : NULL;
    for (int pass = 0; pass < 2 && ordered; pass++) {
        for (const Probe *probe = probes; probe < probes + count; probe++) {
            const size_t runs = plan->sources[probe->camera].width / RUN_COLUMNS + 1;
            const size_t run =
                firsts[probe->camera] + probe->y / BAND_ROWS * runs + probe->x / RUN_COLUMNS;
            if (pass)
                ordered[starts[run]++] = *probe;
            else
                starts[run + 1]++;
        }
        for (size_t run = 0; !pass && run < firsts[plan->scene.count]; run++)
            starts[run + 1] += starts[run];
    }
    free(starts);
    return ordered;
}

void bands_plan(Bands *bands, Plan *plan, Overlaps *overlaps, const SeamFinder *finder) {
    const SeamGrid *grid = &plan->grid.cells;
    Arena *arena = &plan->model_arena;
    Box boxes[SEAM_MAX_LAYERS];
    for (int camera = 0; camera < plan->scene.count; camera++) {
        const SeamLayer *layer = &overlaps->layers[camera];
        boxes[camera] = (Box){layer->x, layer->y, layer->width, layer->height};
    }
    BandLevel *base = &bands->levels[0];
    const size_t cells = MAX(lay_out_rois(base, plan, boxes), 1);
    base->level = (Level){grid->width, grid->height, grid->wrap};
    base->weights = finder->weights;
    base->cells = arena_zeros(arena, cells * CELL_BYTES);
    bands->pictures = arena_zeros(arena, cells * sizeof(u32));
    const size_t spare = (size_t)MARK_REACH * grid->width + 8;
    bands->marks = ref_plus(arena_zeros(arena, cells + 2 * spare), spare);
    bands->fade_depth = MAX((int)(sqrt((double)grid->width * grid->height) * FADE_FRACTION), 1);
    bands->probe_count = overlaps->probe_count;
    for (Probe *probe = overlaps->probes; probe < overlaps->probes + bands->probe_count; probe++)
        probe->depth = (u8)MIN(finder->weighting.depths[probe->cell] / DISTANCE_UNIT, BENT_OUT - 1);
    bands->probes = parallax_upload_probes(
        plan, overlaps, in_frame_order(plan, overlaps->probes, bands->probe_count),
        bands->probe_count, bands->probe_count, NULL);
    bands->groups = arena_table(arena, overlaps->probes, bands->probe_count * sizeof(Probe));
    overlaps->probes = NULL;
    if (plan->params.blend == WEFT_BLEND_MULTIBAND && bands->probe_count)
        bands->top = plan->grid.levels;
    for (int index = 1; index <= bands->top; index++)
        plan_level(&bands->levels[index], plan, index, boxes);
}

void bands_probe(const Bands *bands, const Plan *plan, const Flow *flow, DeviceRef frames,
                 DeviceRef cameras) {
    const ProbeArgs args = {.source = plan->formats.layout, .count = bands->probe_count};
    const DeviceRef buffers[PROBE_BUFFERS] = {frames, cameras,
                                              flow_bend_probes(flow, &bands->probes),
                                              bands->levels[0].cells, bands->pictures};
    device_launch(plan->device, &kernel_probe, buffers, &args);
}

static void centre(const Bands *bands, const Plan *plan, const Absence *absence, bool only_marks,
                   bool has_marks) {
    const BandLevel *base = &bands->levels[0];
    const CentreArgs args = {bands->probe_count, only_marks, has_marks, bands->fade_depth,
                             absence->count > 0};
    const DeviceRef buffers[CENTRE_BUFFERS] = {bands->groups, base->cells,   bands->marks,
                                               base->rois,    base->weights, absence->flags};
    device_launch(plan->device, &kernel_band_centre, buffers, &args);
}

void bands_centre(const Bands *bands, const Plan *plan, const Absence *absence,
                  bool prefers_unclipped) {
    if (prefers_unclipped)
        centre(bands, plan, absence, true, false);
    if (bands->top || prefers_unclipped)
        centre(bands, plan, absence, false, prefers_unclipped);
}

void bands_blend(const Bands *bands, const Plan *plan) {
    const int count = plan->scene.count;
    /* Only composing needs the pyramids, so the tiles can be planned meanwhile. */
    device_branch(plan->device, BRANCH_SIDE);
    for (int index = 1; index <= bands->top; index++) {
        const BandLevel *band = &bands->levels[index], *fine = band - 1;
        const ReduceArgs args = {fine->level,        band->level,     count,
                                 band->most_cells,   band->most_rows, index == 1,
                                 index == bands->top};
        const DeviceRef buffers[REDUCE_BUFFERS] = {fine->rois,   band->rois,    band->spacings,
                                                   fine->cells,  fine->weights, band->cells,
                                                   band->weights};
        device_launch(plan->device, &kernel_band_reduce, buffers, &args);
    }
    for (int index = bands->top; index >= 1; index--) {
        const BandLevel none = {0}, *band = &bands->levels[index];
        const BandLevel *coarse = index == bands->top ? &none : band + 1;
        const CollapseArgs args = {band->level, coarse->level, count, index == bands->top,
                                   index == 1};
        const DeviceRef buffers[COLLAPSE_BUFFERS] = {
            band->rois,    index == bands->top ? band->rois : coarse->rois,
            band->weights, band->cells,
            coarse->cells, band->blend,
            coarse->blend};
        device_launch(plan->device, &kernel_band_collapse, buffers, &args);
    }
    device_branch(plan->device, BRANCH_MAIN);
}
