#include "stitch/canvas.h"

#include "base/util.h"

enum {
    VIDEO_CELLS = 480 * 240,
    STILL_CELLS = 1024 * 512,
    LEAST_CELL_PIXELS = 4,
    MOST_STILL_CELL_PIXELS = 16,
    LONGEST_SIDE = 3584, /* once rounded up, every place fits a word */
    SURVEY_STEPS = 48,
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

static bool shows_pole(const ViewMap *view, double down) {
    const double pole[3] = {0, down, 0};
    double at[2];
    return view_map_position(view, ANY_FACE, pole, at) && at[0] >= -1 && at[0] <= view->width &&
           at[1] >= -1 && at[1] <= view->height;
}

/* The longitudes that a view shows are all but the widest gap between those that were met. */
static void span_longitudes(double met[LONGITUDE_BINS][2], Extent *extent) {
    double last = -INFINITY, widest = 0;
    for (int bin = 0; bin < LONGITUDE_BINS; bin++)
        last = fmax(last, met[bin][1] - TURN);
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

static Extent extent_of_view(const ViewMap *view) {
    double met[LONGITUDE_BINS][2], top = EXACT_PI / 2, bottom = -EXACT_PI / 2;
    for (int bin = 0; bin < LONGITUDE_BINS; bin++) {
        met[bin][0] = INFINITY;
        met[bin][1] = -INFINITY;
    }
    for (int row = 0; row <= SURVEY_STEPS; row++)
        for (int column = 0; column <= SURVEY_STEPS; column++) {
            double ray[3], angles[2];
            if (!view_map_ray(view, ANY_FACE, (double)column * view->width / SURVEY_STEPS - 0.5,
                              (double)row * view->height / SURVEY_STEPS - 0.5, ray))
                continue;
            angles_of(ray, angles);
            const int bin =
                (int)CLAMP((angles[0] / TURN + 0.5) * LONGITUDE_BINS, 0, LONGITUDE_BINS - 1);
            met[bin][0] = fmin(met[bin][0], angles[0]);
            met[bin][1] = fmax(met[bin][1], angles[0]);
            top = fmin(top, angles[1]);
            bottom = fmax(bottom, angles[1]);
        }
    Extent extent = {0};
    span_longitudes(met, &extent);
    const bool zenith = top > bottom || shows_pole(view, -1);
    const bool nadir = top > bottom || shows_pole(view, 1);
    const double margin = fabs(bottom - top) / SURVEY_STEPS;
    extent.start[1] = zenith ? -EXACT_PI / 2 : fmax(top - margin, -EXACT_PI / 2);
    extent.size[1] = (nadir ? EXACT_PI / 2 : fmin(bottom + margin, EXACT_PI / 2)) - extent.start[1];
    extent.wraps |= zenith || nadir;
    if (extent.wraps) {
        extent.start[0] = -EXACT_PI;
        extent.size[0] = TURN;
    }
    return extent;
}

static double cell_size(const Extent *extent, double pixel, bool still) {
    const double area = extent->size[0] * extent->size[1];
    double cell = sqrt(area / (still ? STILL_CELLS : VIDEO_CELLS));
    if (still)
        cell = fmin(cell, MOST_STILL_CELL_PIXELS * pixel);
    cell = fmax(cell, fmax(extent->size[0], extent->size[1]) / LONGEST_SIDE);
    return fmax(cell, LEAST_CELL_PIXELS * pixel);
}

/* The top level has about 450 cells: 12 degrees each on a whole sphere. A narrow still gets up to
 * two more levels, as far as that angle allows, since its light may differ as much. */
static int level_count(const Scene *scene, const Extent *extent, double cell, bool still) {
    const double cells = extent->size[0] * extent->size[1] / (cell * cell);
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
    return MAX((int)ceil(length / cell / multiple - 1e-6), 1) * multiple;
}

static void lay_on_sphere(Canvas *canvas, const Extent *extent, double cell) {
    const int multiple = 1 << canvas->levels;
    SeamGrid *cells = &canvas->cells;
    cells->sphere_height = whole_cells(EXACT_PI, fmax(cell, 1e-7), multiple);
    cells->sphere_width = 2 * cells->sphere_height;
    cell = canvas->cell[0] = canvas->cell[1] = EXACT_PI / cells->sphere_height;
    cells->width = MIN(whole_cells(extent->size[0], cell, multiple), cells->sphere_width);
    cells->height = MIN(whole_cells(extent->size[1], cell, multiple), cells->sphere_height);
    cells->wrap = cells->width == cells->sphere_width;
    const double middle = (extent->start[1] + extent->size[1] / 2 + EXACT_PI / 2) / cell;
    cells->top = CLAMP((int)floor(middle - cells->height / 2.0 + 0.5), 0,
                       cells->sphere_height - cells->height);
    canvas->origin[0] = extent->start[0] + (extent->size[0] - cells->width * cell) / 2;
    canvas->origin[1] = cells->top * cell - EXACT_PI / 2;
}

static void lay_on_plane(Canvas *canvas, const Extent *extent, double cell) {
    const bool is_sphere = extent->wraps && extent->size[0] == 2 * extent->size[1];
    SeamGrid *cells = &canvas->cells;
    cells->wrap = extent->wraps;
    cells->width = whole_cells(extent->size[0], cell, 1 << (canvas->levels + is_sphere));
    canvas->cell[0] = canvas->cell[1] = extent->wraps ? extent->size[0] / cells->width : cell;
    cells->height = whole_cells(extent->size[1], canvas->cell[1], 1 << canvas->levels);
    if (is_sphere) {
        cells->sphere_width = cells->width;
        cells->sphere_height = cells->height;
    } else if (cells->height > LONGEST_SIDE) {
        canvas->cell[1] = cell;
        cells->height = whole_cells(extent->size[1], cell, 1 << canvas->levels);
    }
    canvas->origin[0] = canvas->origin[1] = -0.5;
}

Canvas canvas_choose(const Scene *scene, bool still) {
    const ViewMap *view = &scene->view;
    const Extent plane = {.size = {view->width, view->height}, .wraps = view->wraps};
    const Extent extent = scene->is_rig ? extent_of_view(view) : plane;
    const double pixel = scene->is_rig ? 1 / view->pixels_per_radian : 1;
    const double cell = cell_size(&extent, pixel, still);
    Canvas canvas = {.of_rays = scene->is_rig, .levels = level_count(scene, &extent, cell, still)};
    if (scene->is_rig)
        lay_on_sphere(&canvas, &extent, cell);
    else
        lay_on_plane(&canvas, &extent, cell);
    canvas.cell_pixels = canvas.cell[0] / pixel;
    return canvas;
}

void canvas_place(const Canvas *canvas, const double spot[3], double place[2]) {
    double at[2] = {spot[0], spot[1]};
    if (canvas->of_rays)
        angles_of(spot, at);
    for (int axis = 0; axis < 2; axis++)
        place[axis] = (at[axis] - canvas->origin[axis]) / canvas->cell[axis];
    const SeamGrid *cells = &canvas->cells;
    const double turn = cells->wrap ? cells->width : cells->sphere_width;
    if (turn > 0)
        place[0] -= turn * floor((place[0] - cells->width / 2.0) / turn + 0.5);
}

void canvas_spot(const Canvas *canvas, double x, double y, double spot[3]) {
    x = canvas->origin[0] + x * canvas->cell[0];
    y = canvas->origin[1] + y * canvas->cell[1];
    if (!canvas->of_rays) {
        vector_set(spot, x, y, 0);
        return;
    }
    const SinCos across = exact_sincos(x), down = exact_sincos(y);
    vector_set(spot, across.sin * down.cos, down.sin, across.cos * down.cos);
}
