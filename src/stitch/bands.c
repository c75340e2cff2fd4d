#include "stitch/bands.h"

#include "base/util.h"
#include "kernels/table.h"

enum { CELL_BYTES = 4 * sizeof(i16) };

static Spread spread_of_row(const Canvas *canvas, int level, int y) {
    const SeamGrid *cells = &canvas->cells;
    const int fine_width = cells->width >> (level - 1);
    if (!cells->sphere_height)
        return (Spread){0, 1};
    const double row = cells->top + (y + 0.5) * (1 << level);
    const double stretch = fmin(1 / exact_sin(EXACT_PI * row / cells->sphere_height), fine_width);
    if (cells->wrap && stretch > 1.5 && 7.5 * stretch > fine_width)
        return (Spread){POLAR_ROW, POLAR_ROW};
    return (Spread){(i32)(stretch / 2), (i32)(1.5 * stretch)};
}

/* The coarse cells that have a tap in the fine box. */
static Box coarser_box(Box fine, Level level, const Spread *spreads) {
    if (!fine.height)
        return fine;
    const int top = MAX((fine.y - 1) >> 1, 0);
    const int bottom = MIN((fine.y + fine.height) >> 1, level.height - 1);
    int reach = 0;
    for (int y = top; y <= bottom; y++)
        reach = MAX(reach, spreads[y].inner == POLAR_ROW ? 2 * level.width : spreads[y].outer);
    int left = (fine.x - reach) >> 1, right = (fine.x + fine.width - 1 + reach) >> 1;
    if (!level.wraps || right - left + 1 >= level.width) {
        left = level.wraps ? 0 : MAX(left, 0);
        right = level.wraps ? level.width - 1 : MIN(right, level.width - 1);
    }
    return (Box){left < 0 ? left + level.width : left, top, right - left + 1, bottom - top + 1};
}

/* Lays out a level's windows, given their boxes. Returns how many cells they have. */
static size_t hold_windows(BandLevel *level, Plan *plan, const Box *boxes) {
    const int count = plan->scene.count;
    Window *windows = malloc(count * sizeof *windows);
    size_t cells = 0;
    for (int camera = 0; windows && camera < count; camera++) {
        const Box box = boxes[camera];
        windows[camera] = (Window){box, (i32)cells};
        cells += (size_t)box.width * box.height;
        level->most_cells = MAX(level->most_cells, box.width * box.height);
        level->most_rows = MAX(level->most_rows, box.height);
    }
    level->windows = arena_table(&plan->arena, windows, count * sizeof *windows);
    return cells;
}

static void plan_level(BandLevel *band, Plan *plan, int index, Box *boxes) {
    const SeamGrid *canvas = &plan->canvas.cells;
    const Level level = {canvas->width >> index, canvas->height >> index, canvas->wrap};
    Arena *arena = &plan->arena;
    Spread *spreads = calloc(level.height, sizeof *spreads);
    for (int y = 0; spreads && y < level.height; y++)
        spreads[y] = spread_of_row(&plan->canvas, index, y);
    for (int camera = 0; spreads && camera < plan->scene.count; camera++)
        boxes[camera] = coarser_box(boxes[camera], level, spreads);
    const size_t cells = hold_windows(band, plan, boxes);
    band->level = level;
    band->spreads = arena_table(arena, spreads, level.height * sizeof *spreads);
    band->cells = arena_device(arena, cells * CELL_BYTES);
    band->weights = arena_device(arena, cells * sizeof(u16));
    band->blend = arena_device(arena, (size_t)level.width * level.height * CELL_BYTES);
}

/* Memory gives a frame's rows far faster one after another than in the canvas's order. */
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

void bands_plan(Bands *bands, Plan *plan, Overlaps *overlaps, DeviceRef weights) {
    const SeamGrid *canvas = &plan->canvas.cells;
    Arena *arena = &plan->arena;
    Box boxes[SEAM_MAX_LAYERS];
    for (int camera = 0; camera < plan->scene.count; camera++) {
        const SeamLayer *layer = &overlaps->layers[camera];
        boxes[camera] = (Box){layer->x, layer->y, layer->width, layer->height};
    }
    BandLevel *base = &bands->levels[0];
    const size_t cells = MAX(hold_windows(base, plan, boxes), 1);
    base->level = (Level){canvas->width, canvas->height, canvas->wrap};
    base->weights = weights;
    base->cells = arena_table(arena, calloc(cells, CELL_BYTES), cells * CELL_BYTES);
    bands->pictures = arena_table(arena, calloc(cells, sizeof(u32)), cells * sizeof(u32));
    bands->probe_count = overlaps->probe_count;
    bands->probes = arena_table(arena, in_frame_order(plan, overlaps->probes, bands->probe_count),
                                bands->probe_count * sizeof(Probe));
    bands->groups = arena_table(arena, overlaps->probes, bands->probe_count * sizeof(Probe));
    overlaps->probes = NULL;
    if (plan->params.blend == WEFT_BLEND_MULTIBAND && bands->probe_count)
        bands->top = plan->canvas.levels;
    for (int index = 1; index <= bands->top; index++)
        plan_level(&bands->levels[index], plan, index, boxes);
}

void bands_probe(const Bands *bands, const Plan *plan, DeviceRef frames, DeviceRef cameras) {
    const ProbeArgs args = {.source = plan->formats.layout,
                            .count = bands->probe_count,
                            .is_rgb =
                                weft_format_info(plan->formats.source)->model == WEFT_MODEL_RGB};
    const DeviceRef buffers[PROBE_BUFFERS] = {frames, cameras, bands->probes,
                                              bands->levels[0].cells, bands->pictures};
    device_launch(plan->device, &kernel_probe, buffers, &args);
}

void bands_share(const Bands *bands, const Plan *plan, const Tiling *tiling, int only_camera) {
    const BandLevel *base = &bands->levels[0];
    const LatticeArgs args = {base->level, tiling->patch_count, only_camera, false};
    const DeviceRef buffers[LATTICE_BUFFERS] = {tiling->tiles, tiling->patches, tiling->places,
                                                base->windows, base->weights,   tiling->shares};
    device_launch(plan->device, &kernel_patch_shares, buffers, &args);
}

void bands_blend(const Bands *bands, const Plan *plan) {
    const int count = plan->scene.count;
    const CentreArgs centring = {bands->probe_count};
    if (bands->top)
        device_launch(plan->device, &kernel_band_centre,
                      (const DeviceRef[CENTRE_BUFFERS]){bands->groups, bands->levels[0].cells},
                      &centring);
    for (int index = 1; index <= bands->top; index++) {
        const BandLevel *band = &bands->levels[index], *fine = band - 1;
        const ShrinkArgs args = {fine->level,        band->level,     count,
                                 band->most_cells,   band->most_rows, index == 1,
                                 index == bands->top};
        const DeviceRef buffers[SHRINK_BUFFERS] = {fine->windows, band->windows, band->spreads,
                                                   fine->cells,   fine->weights, band->cells,
                                                   band->weights};
        device_launch(plan->device, &kernel_band_shrink, buffers, &args);
    }
    for (int index = bands->top; index >= 1; index--) {
        const BandLevel none = {0}, *band = &bands->levels[index];
        const BandLevel *coarse = index == bands->top ? &none : band + 1;
        const MergeArgs args = {band->level, coarse->level, count, index == bands->top, index == 1};
        const DeviceRef buffers[MERGE_BUFFERS] = {
            band->windows, index == bands->top ? band->windows : coarse->windows,
            band->weights, band->cells,
            coarse->cells, band->blend,
            coarse->blend};
        device_launch(plan->device, &kernel_band_merge, buffers, &args);
    }
}

void bands_tone(const Bands *bands, const Plan *plan, const Tiling *tiling, DeviceRef cameras,
                bool banded) {
    const BandLevel *band = &bands->levels[1];
    const LatticeArgs args = {band->level, tiling->patch_count, NO_INDEX, banded && bands->top};
    const DeviceRef buffers[LATTICE_BUFFERS] = {tiling->tiles, tiling->patches, tiling->places,
                                                band->windows, band->cells,     tiling->shares,
                                                cameras,       tiling->tones};
    device_launch(plan->device, &kernel_patch_tones, buffers, &args);
}
