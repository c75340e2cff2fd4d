#include "stitch/overlaps.h"

#include "base/error.h"
#include "base/util.h"
#include "kernels/tiles/lens.h"

#include <string.h>

/* A camera's shared cells in a run, and their positions in its frame. */
typedef struct SharedRun {
    int camera;
    i32 cells[POINT_BATCH]; /* in a cell buffer, or NO_INDEX */
    Points positions;
} SharedRun;

/* A row has room for a probe in each of its shared cells, from number `first` on. */
typedef struct ProbeRow {
    int first, count;
} ProbeRow;

typedef struct Prober {
    const Plan *plan;
    const Layout *layout;
    GridRays rays;
    ProbeRow *rows;
    SharedRun *runs; /* For each thread, there is room for every camera. */
    Probe *probes;
} Prober;

/* Chooses a square of the probed level that is about as large as a cell, or else the largest that
 * the camera sees whole. Returns false if the frame is too small for any. */
static bool aim_probe(const Plan *plan, float x, float y, Probe *probe) {
    const Lens *lens = &plan->scene.lenses[probe->camera];
    const SourceLayout *layout = &plan->formats.layout;
    const int scale = 1 << plan->probe_levels[probe->camera];
    const int sizes[2] = {DIVIDE_UP(lens->width, scale), DIVIDE_UP(lens->height, scale)};
    const int shifts[2] = {layout->shift_x, layout->shift_y}, least = layout->shift_x;
    const double wanted = plan->grid.cell[0] * lens->pixels_per_radian / scale;
    int size_log2 = least;
    while (size_log2 < LARGEST_PROBE_LOG2 && wanted > 1.5 * (1 << size_log2))
        size_log2++;
    probe->radius = (u16)vignette_radius(lens, x, y);
    for (; size_log2 >= least; size_log2--) {
        const int side = 1 << size_log2;
        if (side > sizes[0] || side > sizes[1])
            continue;
        Points middle;
        set_point(&middle, 0, x, y, 0);
        if (size_log2 == least)
            pull_into_region(crop_region(lens, ((float)side + 0.5f) * (float)scale), 1, &middle);
        int corner[2];
        float low[2], high[2];
        for (int axis = 0; axis < 2; axis++) {
            const double start = ((axis ? middle.y[0] : middle.x[0]) + 0.5) / scale - side / 2.0;
            corner[axis] = (int)floor(start / (1 << shifts[axis]) + 0.5) * (1 << shifts[axis]);
            if (size_log2 == least)
                corner[axis] =
                    CLAMP(corner[axis], 0, (sizes[axis] - side) >> shifts[axis] << shifts[axis]);
            low[axis] = (float)(corner[axis] * scale);
            high[axis] = (float)((corner[axis] + side) * scale - 1);
        }
        if (size_log2 == least || box_visibility(lens, (float)scale, low, high) == SEES_ALL) {
            probe->x = corner[0];
            probe->y = corner[1];
            probe->size_log2 = (u8)size_log2;
            return true;
        }
    }
    return false;
}

/* Returns whether the camera shares any of the cells. */
static bool find_shared_cells(const Layout *layout, int camera, int left, int y, int length,
                              i32 *cells) {
    const SeamLayer *roi = &layout->layers[camera];
    const int column = grid_column(&layout->grid, left - roi->x);
    if (y < roi->y || y >= roi->y + roi->height ||
        (column >= roi->width && column + length <= layout->grid.width))
        return false;
    const u8 *cover_counts = layout->cover_count + (size_t)y * layout->grid.width + left;
    bool has_any = false;
    for (int at = 0; at < length; at++) {
        const ptrdiff_t cell = cover_counts[at] > 1 ? layer_cell(layout, camera, left + at, y) : -1;
        cells[at] = cell >= 0 && layout->coverage[cell] ? (i32)cell : NO_INDEX;
        has_any |= cells[at] != NO_INDEX;
    }
    return has_any;
}

/* Lists the cameras that share any of a run of cells, and returns how many there are. */
static int locate_run(const Prober *prober, int left, int y, int length, SharedRun *runs) {
    int count = 0;
    for (int camera = 0; camera < prober->layout->count; camera++) {
        SharedRun *run = &runs[count];
        if (!find_shared_cells(prober->layout, camera, left, y, length, run->cells))
            continue;
        run->camera = camera;
        grid_rays_get(&prober->rays, left, y, length, &run->positions);
        rays_to_positions(&prober->plan->scene.lenses[camera], length, &run->positions);
        count++;
    }
    return count;
}

static void probe_row(void *context, int y, int worker) {
    const Prober *prober = context;
    const int width = prober->layout->grid.width;
    SharedRun *runs = prober->runs + (size_t)worker * prober->layout->count;
    Probe *const first = prober->probes + prober->rows[y].first, *next = first;
    for (int left = 0; left < width; left += POINT_BATCH) {
        const int length = MIN(POINT_BATCH, width - left);
        const int count = locate_run(prober, left, y, length, runs);
        for (int at = 0; at < length; at++) {
            Probe *leader = next;
            for (const SharedRun *run = runs; run < runs + count; run++) {
                if (run->cells[at] == NO_INDEX)
                    continue;
                *next = (Probe){.cell = (u32)run->cells[at], .camera = (u16)run->camera};
                next += aim_probe(prober->plan, run->positions.x[at], run->positions.y[at], next);
            }
            if (next != leader)
                leader->group = (u16)(next - leader);
        }
    }
    prober->rows[y].count = (int)(next - first);
}

/* Returns how many probes all the rows have room for. */
static size_t make_room(const Layout *layout, ProbeRow *rows) {
    for (int layer = 0; layer < layout->count; layer++)
        for (CellRun run = {0}; layer_next_run(layout, layer, &run);) {
            int shared = 0;
            for (int x = 0; x < run.length; x++)
                shared +=
                    layout->coverage[run.cell + x] & layout->cover_count[run.grid_index + x] / 2;
            rows[run.y].count += shared;
        }
    size_t total = 0;
    for (int y = 0; y < layout->grid.height; total += rows[y++].count)
        rows[y].first = (int)total;
    return total;
}

WeftStatus overlaps_find(Overlaps *overlaps, const Plan *plan, const Layout *layout,
                         WeftError *error) {
    Pool *pool = device_pool(plan->device);
    const int height = layout->grid.height;
    Prober prober = {plan, layout, grid_rays_make(&plan->grid), calloc(height, sizeof(ProbeRow)),
                     .runs =
                         malloc((size_t)pool_threads(pool) * layout->count * sizeof(SharedRun))};
    if (prober.rays.columns && prober.rows && prober.runs)
        prober.probes = malloc((make_room(layout, prober.rows) + 1) * sizeof(Probe));
    *overlaps = (Overlaps){layout->layers, prober.probes, 0};
    if (prober.probes)
        pool_run(pool, height, probe_row, &prober);
    for (int y = 0; prober.probes && y < height; overlaps->probe_count += prober.rows[y++].count)
        if (prober.rows[y].first != overlaps->probe_count)
            memmove(prober.probes + overlaps->probe_count, prober.probes + prober.rows[y].first,
                    prober.rows[y].count * sizeof(Probe));
    free(prober.rays.columns);
    free(prober.rows);
    free(prober.runs);
    return prober.probes ? WEFT_OK : FAIL_MEMORY(error);
}
