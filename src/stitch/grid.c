#include "stitch/grid.h"

#include "base/util.h"

enum {
    VIDEO_CELLS = 480 * 240,
    STILL_CELLS = 1024 * 512,
    LEAST_CELL_PIXELS = 4,
    MOST_STILL_CELL_PIXELS = 16,
    LONGEST_SIDE = 3584, /* This bounds the time and memory that a huge panorama's grid takes. */
    SURVEY_STEPS = 32,
    LONGITUDE_BINS = 36,
};

#define TURN (2 * EXACT_PI)

typedef struct Extent {
    double start[2], size[2];
    bool wraps;
} Extent;

static void angles_of(const double ray[3], double angles[2]) {
    angles[0] = exact_atan2(ray[0], ray[2]);
    angles[1] = exact_atan2(ray[1], sqrt(ray[0] * ray[0] + ray[2] * ray[2]));
}

static bool sees_pole(const CameraMap *map, double down) {
    double at[2];
    return camera_map_position(map, (const double[3]){0, down, 0}, at) &&
           camera_map_inside(map, at[0], at[1]);
}

/* Sets the extent to all longitudes but the widest gap that no camera sees. `met` has the least and
 * the greatest longitude that was seen in each bin. */
static void span_longitudes(double met[LONGITUDE_BINS][2], Extent *extent) {
    double last = -INFINITY, widest = 0;
    for (int bin = 0; bin < LONGITUDE_BINS; bin++)
        last = MAX(last, met[bin][1] - TURN);
    for (int bin = 0; bin < LONGITUDE_BINS; bin++) {
        if (met[bin][0] > met[bin][1])
            continue;
        if (met[bin][0] - last > widest) {
            widest = met[bin][0] - last;
            extent->start[0] = met[bin][0];
        }
        last = met[bin][1];
    }
    extent->size[0] = TURN - widest;
    extent->wraps = widest < TURN / 8;
}

/* The ray of a point on a lattice over the crop. Points outside a circle are moved to its rim. */
static bool survey_ray(const CameraMap *map, int column, int row, double ray[3]) {
    const CameraCrop *crop = &map->crop;
    double x = crop->left + (crop->right - crop->left) * column / SURVEY_STEPS - crop->centre[0];
    double y = crop->top + (crop->bottom - crop->top) * row / SURVEY_STEPS - crop->centre[1];
    if (crop->is_ellipse) {
        const double u = x / crop->radius[0], v = y / crop->radius[1];
        const double beyond = fmax(sqrt(u * u + v * v), 1);
        x /= beyond;
        y /= beyond;
    }
    return camera_map_ray(map, crop->centre[0] + x, crop->centre[1] + y, ray);
}

static Extent extent_of_rig(const Scene *scene) {
    double met[LONGITUDE_BINS][2], top = EXACT_PI / 2, bottom = -EXACT_PI / 2;
    bool zenith = false, nadir = false;
    for (int bin = 0; bin < LONGITUDE_BINS; bin++) {
        met[bin][0] = INFINITY;
        met[bin][1] = -INFINITY;
    }
    for (const CameraMap *map = scene->maps; map < scene->maps + scene->count; map++) {
        zenith |= sees_pole(map, -1);
        nadir |= sees_pole(map, 1);
        for (int point = 0; !map->disabled && point < (SURVEY_STEPS + 1) * (SURVEY_STEPS + 1);
             point++) {
            double ray[3], angles[2];
            if (!survey_ray(map, point % (SURVEY_STEPS + 1), point / (SURVEY_STEPS + 1), ray))
                continue;
            angles_of(ray, angles);
            const int bin =
                (int)CLAMP((angles[0] / TURN + 0.5) * LONGITUDE_BINS, 0, LONGITUDE_BINS - 1);
            met[bin][0] = fmin(met[bin][0], angles[0]);
            met[bin][1] = fmax(met[bin][1], angles[0]);
            top = fmin(top, angles[1]);
            bottom = fmax(bottom, angles[1]);
        }
    }
    Extent extent = {0};
    span_longitudes(met, &extent);
    zenith |= top > bottom;
    nadir |= top > bottom;
    const double margin = fabs(bottom - top) / SURVEY_STEPS / 2;
    extent.start[1] = zenith ? -EXACT_PI / 2 : fmax(top - margin, -EXACT_PI / 2);
    extent.size[1] = (nadir ? EXACT_PI / 2 : fmin(bottom + margin, EXACT_PI / 2)) - extent.start[1];
    extent.wraps |= zenith || nadir;
    if (extent.wraps) {
        extent.start[0] = -EXACT_PI;
        extent.size[0] = TURN;
    }
    return extent;
}

/* This holds all of the first view. What lies farther off is seldom ground at all. */
static Extent extent_of_ground(void) {
    return (Extent){{-EXACT_PI, RADIANS(30)}, {TURN, RADIANS(60)}, true};
}

/* Returns a cell's width. For a still, that is at most MOST_STILL_CELL_PIXELS pixels of the output,
 * or of the finest camera if those are larger. */
static double cell_size(const Scene *scene, const Extent *extent, double area, double pixel,
                        bool still) {
    double cell = sqrt(area / (still ? STILL_CELLS : VIDEO_CELLS)), density = 0;
    for (int camera = 0; camera < scene->count; camera++)
        density = MAX(density, scene->lenses[camera].pixels_per_radian);
    if (still)
        cell = fmin(cell, MOST_STILL_CELL_PIXELS * fmax(pixel, 1 / density));
    cell = fmax(cell, fmax(extent->size[0], extent->size[1]) / LONGEST_SIDE);
    return fmax(cell, LEAST_CELL_PIXELS * pixel);
}

/* The top level has about 450 cells, which are 12 degrees wide on a whole sphere. A narrow still
 * gets up to two more levels, as far as that angle allows, since its light may differ as much. */
static int level_count(const Scene *scene, const Extent *extent, double area, double cell,
                       bool still) {
    const double cells = area / (cell * cell);
    const double turn = scene->is_rig ? TURN : extent->wraps ? extent->size[0] : INFINITY;
    int levels = 2;
    while (levels < MOST_LEVELS - 1 && cells > 900.0 * (1 << 2 * levels))
        levels++;
    const int most = MIN(levels + 2 * still, MOST_LEVELS - 1);
    while (levels < most && cell * (2 << levels) < turn * 12 / 360)
        levels++;
    return levels;
}

static int whole_cells(double length, double cell, int multiple) {
    return MAX((int)ceil(length / cell / multiple - 1e-4), 1) * multiple;
}

static void lay_on_sphere(Grid *grid, const Extent *extent, double cell) {
    const int multiple = 1 << grid->levels;
    SeamGrid *cells = &grid->cells;
    cells->sphere_height = whole_cells(EXACT_PI, fmax(cell, 1e-7), multiple);
    cells->sphere_width = 2 * cells->sphere_height;
    cell = grid->cell[0] = grid->cell[1] = EXACT_PI / cells->sphere_height;
    cells->width = MIN(whole_cells(extent->size[0], cell, multiple), cells->sphere_width);
    cells->height = MIN(whole_cells(extent->size[1], cell, multiple), cells->sphere_height);
    cells->wrap = cells->width == cells->sphere_width;
    const double middle = (extent->start[1] + extent->size[1] / 2 + EXACT_PI / 2) / cell;
    cells->top = CLAMP((int)floor(middle - cells->height / 2.0 + 0.5), 0,
                       cells->sphere_height - cells->height);
    grid->origin[0] = extent->start[0] + (extent->size[0] - cells->width * cell) / 2;
    grid->origin[1] = cells->top * cell - EXACT_PI / 2;
}

static void lay_on_plane(Grid *grid, const Extent *extent, double cell) {
    const bool is_sphere = extent->wraps && extent->size[0] == 2 * extent->size[1];
    SeamGrid *cells = &grid->cells;
    cells->wrap = extent->wraps;
    cells->width = whole_cells(extent->size[0], cell, 1 << (grid->levels + is_sphere));
    grid->cell[0] = grid->cell[1] = extent->wraps ? extent->size[0] / cells->width : cell;
    cells->height = whole_cells(extent->size[1], grid->cell[1], 1 << grid->levels);
    if (is_sphere) {
        cells->sphere_width = cells->width;
        cells->sphere_height = cells->height;
    } else if (cells->height > LONGEST_SIDE) {
        grid->cell[1] = cell;
        cells->height = whole_cells(extent->size[1], cell, 1 << grid->levels);
    }
    grid->origin[0] = grid->origin[1] = -0.5;
}

static GridGeometry geometry_of(const Grid *grid, bool on_sphere) {
    const SeamGrid *cells = &grid->cells;
    return (GridGeometry){{cells->width, cells->height, cells->wrap},
                          on_sphere,
                          {(float)grid->origin[0], (float)grid->origin[1]},
                          {(float)(1 / grid->cell[0]), (float)(1 / grid->cell[1])},
                          (float)(cells->wrap ? cells->width : cells->sphere_width)};
}

Grid grid_choose(const Scene *scene, double pixel, double pixel_count, bool still) {
    const WeftCanvas *plane = &scene->canvas;
    const Extent extent =
        scene->altitude ? extent_of_ground()
        : scene->is_rig ? extent_of_rig(scene)
                        : (Extent){.size = {plane->width, plane->height}, .wraps = plane->wrap};
    /* A rig that covers only part of its output needs no finer grid than one that covers all. */
    const double most = scene->is_rig ? TURN * EXACT_PI : 0;
    const double area =
        fmax(extent.size[0] * extent.size[1], fmin(pixel_count * pixel * pixel, most));
    const double cell = cell_size(scene, &extent, area, pixel, still);
    Grid grid = {.levels = level_count(scene, &extent, area, cell, still)};
    (scene->is_rig ? lay_on_sphere : lay_on_plane)(&grid, &extent, cell);
    grid.geometry = geometry_of(&grid, scene->is_rig);
    return grid;
}

static void ray_of_angles(SinCos across, SinCos down, double ray[3]) {
    vector_set(ray, across.sin * down.cos, down.sin, across.cos * down.cos);
}

void grid_ray(const Grid *grid, double x, double y, double ray[3]) {
    x = grid->origin[0] + x * grid->cell[0];
    y = grid->origin[1] + y * grid->cell[1];
    if (!grid->geometry.on_sphere) {
        vector_set(ray, x, y, 0);
        return;
    }
    ray_of_angles(exact_sincos(x), exact_sincos(y), ray);
}

GridRays grid_rays_make(const Grid *grid) {
    const GridRays rays = {grid, malloc(grid->cells.width * sizeof *rays.columns)};
    for (int x = 0; rays.columns && x < grid->cells.width; x++)
        rays.columns[x] = exact_sincos(grid->origin[0] + (x + 0.5) * grid->cell[0]);
    return rays;
}

void grid_rays_get(const GridRays *rays, int left, int y, int count, Points *points) {
    const Grid *grid = rays->grid;
    const SinCos down = exact_sincos(grid->origin[1] + (y + 0.5) * grid->cell[1]);
    EACH_POINT {
        double ray[3];
        if (grid->geometry.on_sphere)
            ray_of_angles(rays->columns[left + at], down, ray);
        else
            grid_ray(grid, left + at + 0.5, y + 0.5, ray);
        set_point(points, at, (float)ray[0], (float)ray[1], (float)ray[2]);
        points->valid[at] = true;
    }
}
