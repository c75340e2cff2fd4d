#include "seam/pairs.h"

#include "base/error.h"
#include "base/exact_math.h"
#include "base/util.h"
#include "kernels/seam/download_args.h"
#include "kernels/table.h"
#include "ops/staging.h"

#include <limits.h>
#include <string.h>

const Pair *pairs_find(const Pairs *pairs, int one, int other) {
    for (const Pair *pair = pairs->list; pair < pairs->list + pairs->count; pair++)
        if (pair->layers[0] == MIN(one, other) && pair->layers[1] == MAX(one, other))
            return pair;
    return NULL;
}

/* Fits the ROI round the overlap and round the pair's seams, which lie outside the overlap where
 * the layers only touch. */
static void fit_roi(const Pairs *pairs, const Network *network, Pair *pair, bool *used) {
    const Layout *layout = pairs->layout;
    const SeamGrid *grid = &layout->grid;
    int top = INT_MAX, bottom = 0;
    memset(used, 0, (size_t)grid->width);
    for (CellRun run = {0}; layer_next_run(layout, pair->layers[0], &run);)
        for (int x = 0; x < run.length; x++)
            if (layout->cover_count[run.grid_index + x] > 1 && layout->coverage[run.cell + x] &&
                layer_covers(layout, pair->layers[1], run.x + x, run.y)) {
                used[run.x + x] = true;
                top = MIN(top, run.y);
                bottom = MAX(bottom, run.y + 1);
            }
    for (const Arc *arc = network->arcs; arc < network->arcs + network->arc_count; arc++)
        for (int at = 0; &pairs->list[arc->pair] == pair && at < arc->path.count; at++) {
            const WeftCorner corner = arc->path.corners[at];
            used[MIN(corner.x, grid->width - 1)] = true;
            top = MIN(top, corner.y);
            bottom = MAX(bottom, corner.y);
        }
    grid_column_span(grid, used, &pair->x, &pair->width);
    /* With a gap of under two columns, the last column's corners would coincide with the
     * first's. */
    pair->is_ring = grid->wrap && pair->width + 1 >= grid->width;
    pair->x = pair->is_ring ? 0 : pair->x;
    pair->width = pair->is_ring ? grid->width : pair->width;
    pair->y = top;
    pair->height = bottom - top;
    pair->stride = ROUND_UP(pair->width + 2 * ROI_PAD, CHUNK);
}

static int kind_of(const Layout *layout, const Pair *pair, int x, int y, i32 sources[2]) {
    const ptrdiff_t grid_index = grid_cell(&layout->grid, x, y);
    if (grid_index < 0 || layout->cover_count[grid_index] < 2)
        return grid_index < 0 || !layout->cover_count[grid_index] ? CELL_VOID : CELL_OUTSIDE;
    for (int side = 0; side < 2; side++) {
        const ptrdiff_t cell = layer_cell(layout, pair->layers[side], x, y);
        if (cell < 0 || !layout->coverage[cell])
            return CELL_OUTSIDE;
        sources[side] = (i32)cell;
    }
    return CELL_INSIDE;
}

static int row_length(const SeamGrid *grid, int y) {
    if (!grid->sphere_height)
        return LENGTH_ONE;
    return (int)(LENGTH_ONE * exact_sin(EXACT_PI * (grid->top + y) / grid->sphere_height) + 0.5);
}

typedef struct Tables {
    ByteVector chunks, sources;
    u8 *kinds, *work;
    const u16 *layer_costs; /* The off-centre costs of the layers' cells, or NULL. */
    u16 *pair_costs;        /* Their sums for each pair, which are a plane of `work`. */
} Tables;

/* A chunk is listed only if a step from one of its corners has the overlap on at least one side. */
static void list_chunk(const Layout *layout, const Pair *pair, int column, int row,
                       Tables *tables) {
    const SeamGrid *grid = &layout->grid;
    const Chunk chunk = {(i32)pair->offset + row * pair->stride + column, pair->stride, 0};
    const int y = pair->y + row - ROI_PAD;
    u8 *kinds = tables->kinds + chunk.start;
    i32 sources[2][CHUNK];
    int near = column ? kinds[-1] : 0;
    for (int cell = 0; cell < CHUNK; cell++) {
        const int across = column + cell - ROI_PAD;
        const int x = grid->wrap ? (pair->x + across + ROI_PAD * grid->width) % grid->width
                                 : pair->x + across;
        const bool is_near = pair->is_ring ? across < pair->width + ROI_PAD - 1 && column + cell
                                           : across >= -1 && across <= pair->width;
        i32 found[2] = {0, 0};
        kinds[cell] = (u8)(is_near ? kind_of(layout, pair, x, y, found) : CELL_OUTSIDE);
        sources[0][cell] = found[0];
        sources[1][cell] = found[1];
        if (tables->layer_costs && kinds[cell] == CELL_INSIDE)
            tables->pair_costs[chunk.start + cell] =
                tables->layer_costs[found[0]] + tables->layer_costs[found[1]];
        near |= kinds[cell] | kinds[cell - pair->stride];
    }
    if (!(near & CELL_INSIDE))
        return;
    byte_vector_append(&tables->chunks, &(Chunk){chunk.start, chunk.stride, row_length(grid, y)},
                       sizeof chunk);
    byte_vector_append(&tables->sources, sources, sizeof sources);
}

static void list_chunks(const Layout *layout, Pair *pair, Tables *tables) {
    pair->first_chunk = (int)(tables->chunks.bytes / sizeof(Chunk));
    for (int row = ROI_PAD - 1; row <= ROI_PAD + pair->height; row++)
        for (int column = 0; column < pair->stride; column += CHUNK)
            list_chunk(layout, pair, column, row, tables);
    pair->end_chunk = (int)(tables->chunks.bytes / sizeof(Chunk));
}

static size_t work_bytes(const Pairs *pairs) {
    return pairs->args.has_motion_cost ? COST_WORK_BYTES : MEAN_PLANES;
}

static void alloc_planes(Pairs *pairs, Arena *arena, Tables *tables) {
    const size_t cells = (size_t)pairs->args.plane_cells;
    for (size_t at = 0; tables->work && at < cells; at++)
        ((u16 *)(tables->work + MISMATCH_PLANE * cells))[at] = (u16)pairs->args.outside;
    DeviceRef *buffers = pairs->buffers;
    buffers[COSTS_CHUNKS] = arena_join(arena, &tables->chunks, 0, 1);
    buffers[COSTS_SOURCES] = arena_join(arena, &tables->sources, 0, 1);
    buffers[COSTS_KINDS] = arena_table(arena, tables->kinds, cells);
    buffers[COSTS_WORK] = arena_table(arena, tables->work, cells * work_bytes(pairs));
    const bool is_shared = device_memory(arena->device) == WEFT_MEMORY_HOST;
    u8 *results = pairs->results = arena_pinned(arena, cells * COST_RESULT_BYTES);
    buffers[COSTS_RESULTS] =
        is_shared ? (DeviceRef){results, 0} : arena_device(arena, cells * COST_RESULT_BYTES);
    if (arena->failure.status)
        return;
    memset(results, 0xff, MOTION_COST_PLANE * cells);
    if (!is_shared)
        device_upload(arena->device, buffers[COSTS_RESULTS], results, cells * COST_RESULT_BYTES);
    pairs->steps[0] = (const u16 *)results;
    pairs->steps[1] = pairs->steps[0] + cells;
    pairs->motion_cost = results + MOTION_COST_PLANE * cells;
    pairs->change = results + CHANGE_PLANE * cells;
}

/* Each vertex takes the phase of the loop's corner that is the fewest steps away. */
static void find_phases(const Pairs *pairs, Arena *arena, Pair *pair, const Path *loop) {
    u16 *phases = pair->phases = arena_host(arena, (size_t)pair->vertices * sizeof *phases);
    WeftCorner *queue = malloc((size_t)pair->vertices * sizeof *queue);
    int count = 0;
    if (!queue)
        error_set(&arena->failure, WEFT_ERROR_MEMORY, "out of memory");
    for (; phases && queue && count + 1 < loop->count; count++) {
        queue[count] = loop->corners[count];
        phases[pair_vertex(pairs, pair, queue[count])] =
            (u16)(1 + 65535 * (i64)count / loop->count);
    }
    for (int next = 0; next < count; next++)
        for (int direction = 0; direction < DIRECTIONS; direction++) {
            const WeftCorner beside = corner_after(&pairs->layout->grid, queue[next], direction);
            const int vertex = pair_vertex(pairs, pair, beside);
            if (vertex >= 0 && !phases[vertex]) {
                phases[vertex] = phases[pair_vertex(pairs, pair, queue[next])];
                queue[count++] = beside;
            }
        }
    free(queue);
}

/* Returns how many cells the planes have. */
static size_t lay_out_rois(Pairs *pairs, Network *network, bool *used) {
    for (Arc *arc = network->arcs; arc < network->arcs + network->arc_count; arc++) {
        const Pair *known = pairs_find(pairs, arc->layers[0], arc->layers[1]);
        arc->pair = known ? (int)(known - pairs->list) : pairs->count++;
        pairs->list[arc->pair].layers[0] = MIN(arc->layers[0], arc->layers[1]);
        pairs->list[arc->pair].layers[1] = MAX(arc->layers[0], arc->layers[1]);
    }
    size_t cells = 0;
    for (Pair *pair = pairs->list; pair < pairs->list + pairs->count; pair++) {
        fit_roi(pairs, network, pair, used);
        const size_t vertices = (size_t)pair->stride * (pair->height + 2 * ROI_PAD);
        pair->offset = cells;
        pair->vertices = (int)MIN(vertices, INT_MAX);
        pairs->max_vertices = MAX(pairs->max_vertices, pair->vertices);
        cells += vertices;
    }
    return cells;
}

void pairs_plan(Pairs *pairs, Arena *arena, const Layout *layout, Network *network, CostArgs args,
                const u16 *off_centre_costs) {
    *pairs = (Pairs){.layout = layout, .args = args};
    pairs->list = arena_host(arena, ((size_t)network->arc_count + 1) * sizeof(Pair));
    bool *used = arena_host(arena, (size_t)layout->grid.width);
    if (!used)
        return;
    const size_t cells = lay_out_rois(pairs, network, used) + CHUNK;
    if (cells > INT_MAX / 4) {
        error_set(&arena->failure, WEFT_ERROR_LIMIT, "the overlaps have over %d pixels in all",
                  INT_MAX / 4);
        return;
    }
    pairs->args.plane_cells = (i32)cells;
    Tables tables = {.kinds = calloc(cells, 1), .work = calloc(cells, work_bytes(pairs))};
    if (tables.work) {
        tables.layer_costs = off_centre_costs;
        tables.pair_costs = (u16 *)(tables.work + OFF_CENTRE_PLANE * cells);
    }
    for (Pair *pair = pairs->list; tables.kinds && pair < pairs->list + pairs->count; pair++)
        list_chunks(layout, pair, &tables);
    alloc_planes(pairs, arena, &tables);
    for (const Arc *arc = network->arcs; arc < network->arcs + network->arc_count; arc++)
        if (arc->is_loop && !pairs->list[arc->pair].phases)
            find_phases(pairs, arena, &pairs->list[arc->pair], &arc->path);
}

/* Launches the stages for a run of pairs that have one age. */
static void measure_run(const Pairs *pairs, WeftDevice *device, const Pair *first, const Pair *last,
                        bool rig_moves) {
    CostArgs args = pairs->args;
    args.chunk_count = last->end_chunk - first->first_chunk;
    args.has_last_frame = first->age > 0;
    args.has_last_motion = first->age > 1 && args.rig_moves == rig_moves;
    args.rig_moves = rig_moves;
    args.mean_share = (1 << MEAN_SHARE_BITS) / MIN(first->age + 1, MEAN_FRAMES);
    DeviceRef buffers[COSTS_BUFFERS];
    memcpy(buffers, pairs->buffers, sizeof buffers);
    buffers[COSTS_CHUNKS].offset += first->first_chunk * sizeof(Chunk);
    buffers[COSTS_SOURCES].offset += first->first_chunk * sizeof(i32[2][CHUNK]);
    for (args.stage = 0; args.stage < COST_STAGES; args.stage++)
        if (args.stage != STAGE_DILATE || args.has_motion_cost)
            device_launch(device, &kernel_seam_costs, buffers, &args);
}

static void download_results(const Pairs *pairs, WeftDevice *device) {
    const DownloadArgs args = {pairs->count ? pairs->list[pairs->count - 1].end_chunk : 0,
                               pairs->args.plane_cells};
    const DeviceRef buffers[DOWNLOAD_BUFFERS] = {
        pairs->buffers[COSTS_CHUNKS], pairs->buffers[COSTS_RESULTS], {pairs->results, 0}};
    if (device_has_addresses(device))
        device_launch(device, &kernel_seam_download, buffers, &args);
    else
        device_download(device, pairs->results, buffers[DOWNLOAD_RESULTS],
                        (size_t)args.plane_cells * COST_RESULT_BYTES);
}

void pairs_measure(Pairs *pairs, WeftDevice *device, DeviceRef cells, bool afresh, bool rig_moves) {
    Pair *const end = pairs->list + pairs->count;
    for (Pair *pair = pairs->list; pair < end; pair++)
        pair->age = pair_is_absent(pairs, pair) ? UNMEASURED
                    : afresh                    ? 0
                                                : MIN(pair->age + 1, MEAN_FRAMES);
    pairs->buffers[COSTS_CELLS] = cells;
    for (const Pair *first = pairs->list, *last = first; last < end; last++) {
        if (last + 1 < end && last[1].age == first->age)
            continue;
        if (first->age != UNMEASURED)
            measure_run(pairs, device, first, last, rig_moves);
        first = last + 1;
    }
    pairs->args.rig_moves = rig_moves;
    if (device_memory(device) != WEFT_MEMORY_HOST)
        download_results(pairs, device);
    fence_set(device, &pairs->measured, QUEUE_WORK);
}
