#include "stitch/visibility.h"

#include "base/error.h"
#include "base/util.h"
#include "kernels/tiles/lens.h"

_Static_assert((int)COVERED_COLUMNS == POINT_BATCH, "a run of cells is projected as one batch");

/* A camera's positions for a run of cells. The valid ones are those that it sees. */
typedef struct ProjectedRun {
    int camera;
    u32 covered; /* a bit for each cell for which the camera counts */
    Points positions;
} ProjectedRun;

typedef struct Finder {
    const Plan *plan;
    GridRays rays;
    ByteVector *rows;   /* of CoveredCells */
    ProjectedRun *runs; /* For each thread, there is room for every camera. */
} Finder;

/* Lists the cameras that may see any of a run of cells, and returns how many there are. */
static int project_run(const Finder *finder, int left, int y, int length, ProjectedRun *runs) {
    const Plan *plan = finder->plan;
    Points rays;
    grid_rays_get(&finder->rays, left, y, length, &rays);
    const float reach = (float)(plan->grid.cell[0] * (length + 1) / 2);
    int count = 0;
    for (int camera = 0, middle = length / 2; camera < plan->scene.count; camera++) {
        const Lens *lens = &plan->scene.lenses[camera];
        if (!may_see(lens, rays.x[middle], rays.y[middle], rays.z[middle], reach))
            continue;
        ProjectedRun *run = &runs[count++];
        *run = (ProjectedRun){camera, 0, rays};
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
    for (int left = 0; left < width; left += POINT_BATCH) {
        const int length = MIN(POINT_BATCH, width - left);
        const int near = project_run(finder, left, y, length, runs);
        for (int at = 0; at < length; at++) {
            int count = list_seeing(&plan->scene, runs, near, at, seeing);
            if (plan->scene.altitude && count > 1)
                count = keep_near(plan, runs, left + at, y, seeing, count);
            for (int index = 0; index < count; index++)
                runs[seeing[index]].covered |= 1U << at;
        }
        for (const ProjectedRun *run = runs; run < runs + near; run++)
            if (run->covered)
                byte_vector_append(&finder->rows[y],
                                   &(CoveredCells){run->camera, left, run->covered},
                                   sizeof(CoveredCells));
    }
}

WeftStatus visibility_find(Footprints *footprints, const Plan *plan, WeftError *error) {
    const SeamGrid *grid = &plan->grid.cells;
    const size_t room = (size_t)pool_threads(device_pool(plan->device)) * plan->scene.count;
    Finder finder = {plan, grid_rays_make(&plan->grid), calloc(grid->height, sizeof(ByteVector)),
                     malloc(room * sizeof(ProjectedRun))};
    WeftStatus status = finder.rays.columns && finder.rows && finder.runs
                            ? plan_run(plan, grid->height, find_in_row, &finder, error)
                            : FAIL_MEMORY(error);
    if (!status)
        status = footprints_lay_out(footprints, grid, plan->scene.count, finder.rows, error);
    covered_rows_free(finder.rows, grid);
    free(finder.rays.columns);
    free(finder.runs);
    return status;
}
