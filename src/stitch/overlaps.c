#include "stitch/overlaps.h"

#include "base/error.h"
#include "base/util.h"
#include "kernels/tiles/lens.h"

#include <limits.h>
#include <string.h>

enum { LARGEST_PROBE_LOG2 = 4 };

/* Until the layers are known, a probe's `cell` is its column on the grid. Its `size_log2` is
 * NOT_PROBED if no other camera sees its cell, or if the frame is too small for it. */
enum { NOT_PROBED = 0xff };

/* A camera's positions for a run of cells. The valid ones are those that it sees. */
typedef struct ProjectedRun {
    int camera;
    Points positions;
} ProjectedRun;

typedef struct Finder {
    const Plan *plan;
    ByteVector *rows;   /* of probes */
    ProjectedRun *runs; /* For each thread, there is room for every camera. */
} Finder;

/* Chooses a square of the probed level that is about as large as a cell, or else the largest that
 * the camera sees whole. */
static void aim_probe(const Plan *plan, float x, float y, Probe *probe) {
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
            return;
        }
    }
}

/* Lists the cameras that may see any of a run of cells, and returns how many there are. */
static int project_run(const Plan *plan, int left, int y, int length, ProjectedRun *runs) {
    Points rays;
    for (int at = 0; at < length; at++) {
        double ray[3];
        grid_ray(&plan->grid, left + at + 0.5, y + 0.5, ray);
        set_point(&rays, at, (float)ray[0], (float)ray[1], (float)ray[2]);
        rays.valid[at] = true;
    }
    const float reach = (float)(plan->grid.cell[0] * (length + 1) / 2);
    int count = 0;
    for (int camera = 0, middle = length / 2; camera < plan->scene.count; camera++) {
        const Lens *lens = &plan->scene.lenses[camera];
        if (!may_see(lens, rays.x[middle], rays.y[middle], rays.z[middle], reach))
            continue;
        ProjectedRun *run = &runs[count++];
        *run = (ProjectedRun){camera, rays};
        rays_to_positions(lens, length, &run->positions);
        keep_seen(lens, (float)(1 << plan->probe_levels[camera]), length, &run->positions);
    }
    return count;
}

static bool is_in_dark_corner(const Scene *scene, const ProjectedRun *run, int at) {
    const CameraMap *map = scene->is_rig ? &scene->maps[run->camera] : NULL;
    if (!map || !map->crop.lacks_circle)
        return false;
    const double x = run->positions.x[at] - (map->width - 1) / 2.0;
    const double y = run->positions.y[at] - (map->height - 1) / 2.0;
    const double radius = MAX(map->width, map->height) / 2.0;
    return x * x + y * y > radius * radius;
}

/* Lists the cameras that see a cell, by their index in `runs`, and returns how many there are. The
 * dark corners round a fisheye's circle match any shadow and would attract seams, so they count
 * only where no other camera sees the cell. */
static int list_seeing(const Scene *scene, const ProjectedRun *runs, int count, int at,
                       u16 *seeing) {
    int listed = 0;
    for (int dark = 0; dark < 2 && !listed; dark++)
        for (int index = 0; index < count; index++)
            if (runs[index].positions.valid[at] &&
                (dark || !is_in_dark_corner(scene, &runs[index], at)))
                seeing[listed++] = (u16)index;
    return listed;
}

typedef struct GroundPoint {
    double x, z;
} GroundPoint;

static double ground_distance(GroundPoint a, GroundPoint b) {
    return sqrt((a.x - b.x) * (a.x - b.x) + (a.z - b.z) * (a.z - b.z));
}

/* A camera sees the ground best a little ahead of itself: by twice its height, if it is level. */
static GroundPoint best_seen(const CameraMap *map) {
    const double *ahead = map->from_rig.rows[2], reach = 2 * (1 - map->origin[1]);
    return (GroundPoint){map->origin[0] + reach * ahead[0], map->origin[2] + reach * ahead[2]};
}

/* A vehicle's camera sees the ground before another only at a slant, if the body does not hide it.
 * So a cell is kept for the camera whose best point is nearest, and for those whose points are
 * farther by less than half the way between the two. That leaves 30 degrees of overlap to each side
 * of the bisector. */
static int keep_near(const Plan *plan, const ProjectedRun *runs, int x, int y, u16 *seeing,
                     int count) {
    const CameraMap *maps = plan->scene.maps;
    double ray[3];
    grid_ray(&plan->grid, x + 0.5, y + 0.5, ray);
    const GroundPoint cell = {ray[0] / ray[1], ray[2] / ray[1]};
    GroundPoint nearest = best_seen(&maps[runs[seeing[0]].camera]);
    for (int index = 1; index < count; index++) {
        const GroundPoint own = best_seen(&maps[runs[seeing[index]].camera]);
        if (ground_distance(own, cell) < ground_distance(nearest, cell))
            nearest = own;
    }
    int kept = 0;
    for (int index = 0; index < count; index++) {
        const GroundPoint own = best_seen(&maps[runs[seeing[index]].camera]);
        if (ground_distance(own, cell) <=
            ground_distance(nearest, cell) + ground_distance(own, nearest) / 2)
            seeing[kept++] = seeing[index];
    }
    return kept;
}

static void find_in_row(void *context, int y, int worker) {
    const Finder *finder = context;
    const Plan *plan = finder->plan;
    const int width = plan->grid.cells.width;
    ProjectedRun *runs = finder->runs + (size_t)worker * plan->scene.count;
    u16 seeing[SEAM_MAX_LAYERS];
    for (int x = 0, near = 0; x < width; x++) {
        const int at = x % POINT_BATCH;
        if (!at)
            near = project_run(plan, x, y, MIN(POINT_BATCH, width - x), runs);
        int count = list_seeing(&plan->scene, runs, near, at, seeing);
        if (plan->scene.altitude && count > 1)
            count = keep_near(plan, runs, x, y, seeing, count);
        Probe *probes = count ? byte_vector_grow(&finder->rows[y], count * sizeof *probes) : NULL;
        for (int index = 0; probes && index < count; index++) {
            const ProjectedRun *run = &runs[seeing[index]];
            probes[index] = (Probe){.cell = x, .camera = run->camera, .size_log2 = NOT_PROBED};
            if (count > 1)
                aim_probe(plan, run->positions.x[at], run->positions.y[at], &probes[index]);
        }
    }
}

static WeftStatus span_layers(Overlaps *overlaps, const Finder *finder, WeftError *error) {
    const SeamGrid *grid = &finder->plan->grid.cells;
    const int count = finder->plan->scene.count;
    bool *used = calloc(count, grid->width);
    if (!used)
        return FAIL_MEMORY(error);
    for (int y = 0; y < grid->height; y++) {
        const Probe *probes = (const Probe *)finder->rows[y].data;
        for (size_t at = 0; at < finder->rows[y].bytes / sizeof *probes; at++) {
            SeamLayer *layer = &overlaps->layers[probes[at].camera];
            used[(size_t)probes[at].camera * grid->width + probes[at].cell] = true;
            layer->y = layer->height ? layer->y : y;
            layer->height = y + 1 - layer->y;
        }
    }
    for (int camera = 0; camera < count; camera++) {
        SeamLayer *layer = &overlaps->layers[camera];
        if (layer->height)
            grid_column_span(grid, used + (size_t)camera * grid->width, &layer->x, &layer->width);
        layer->offset = overlaps->cell_count;
        overlaps->cell_count += (size_t)layer->width * layer->height;
    }
    free(used);
    if (overlaps->cell_count > INT_MAX / 4)
        return FAIL(error, WEFT_ERROR_LIMIT,
                    "the cameras overlap too often for so large a panorama");
    return WEFT_OK;
}

static WeftStatus number_cells(Overlaps *overlaps, const Finder *finder, WeftError *error) {
    const SeamGrid *grid = &finder->plan->grid.cells;
    size_t bytes = 1;
    for (int y = 0; y < grid->height; y++)
        bytes += finder->rows[y].bytes;
    overlaps->coverage = calloc(overlaps->cell_count + 1, 1);
    overlaps->probes = malloc(bytes);
    if (!overlaps->coverage || !overlaps->probes)
        return FAIL_MEMORY(error);
    for (int y = 0; y < grid->height; y++) {
        const Probe *probes = (const Probe *)finder->rows[y].data;
        Probe *leader = NULL;
        for (size_t at = 0; at < finder->rows[y].bytes / sizeof *probes; at++) {
            Probe probe = probes[at];
            const SeamLayer *layer = &overlaps->layers[probe.camera];
            if (at && probe.cell != probes[at - 1].cell)
                leader = NULL;
            probe.cell = (u32)(layer->offset + (size_t)(y - layer->y) * layer->width +
                               grid_column(grid, (int)probe.cell - layer->x));
            overlaps->coverage[probe.cell] = 255;
            if (probe.size_log2 == NOT_PROBED)
                continue;
            leader = leader ? leader : &overlaps->probes[overlaps->probe_count];
            overlaps->probes[overlaps->probe_count++] = probe;
            leader->group++;
        }
    }
    return WEFT_OK;
}

static WeftStatus find(Overlaps *overlaps, Finder *finder, WeftError *error) {
    const int height = finder->plan->grid.cells.height;
    TRY(plan_run(finder->plan, height, find_in_row, finder, error));
    for (int y = 0; y < height; y++)
        if (finder->rows[y].failed)
            return FAIL_MEMORY(error);
    TRY(span_layers(overlaps, finder, error));
    return number_cells(overlaps, finder, error);
}

WeftStatus overlaps_find(Overlaps *overlaps, const Plan *plan, WeftError *error) {
    Finder finder = {plan, calloc(plan->grid.cells.height, sizeof(ByteVector)),
                     malloc((size_t)pool_threads(device_pool(plan->device)) * plan->scene.count *
                            sizeof(ProjectedRun))};
    *overlaps = (Overlaps){.layers = calloc(plan->scene.count, sizeof(SeamLayer))};
    const WeftStatus status = finder.rows && finder.runs && overlaps->layers
                                  ? find(overlaps, &finder, error)
                                  : FAIL_MEMORY(error);
    for (int y = 0; finder.rows && y < plan->grid.cells.height; y++)
        free(finder.rows[y].data);
    free(finder.rows);
    free(finder.runs);
    return status;
}

void overlaps_release(Overlaps *overlaps) {
    free(overlaps->layers);
    free(overlaps->coverage);
    free(overlaps->probes);
}
