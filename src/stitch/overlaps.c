#include "stitch/overlaps.h"

#include "base/error.h"
#include "base/util.h"

#include <limits.h>
#include <string.h>

enum { LARGEST_PROBE_LOG2 = 4, CULLED_RUN = 16 };

/* Until the layers are known, a probe's `cell` is its column on the canvas. One that is alone in
 * its cell, or for which the frame has no room, has this for its size. */
enum { NOT_PROBED = 0xffff };

typedef struct Finder {
    const Plan *plan;
    ByteVector *rows; /* of probes */
} Finder;

/* A square of the reduced frame about as large as a cell, or the largest that the camera sees. */
static void aim_probe(const Plan *plan, const double position[2], Probe *probe) {
    const Eye *eye = &plan->scene.eyes[probe->camera];
    const WeftImage *source = &plan->sources[probe->camera];
    const SourceLayout *layout = &plan->formats.layout;
    const int sizes[2] = {source->width, source->height};
    const int shifts[2] = {layout->shift_x, layout->shift_y}, least = layout->shift_x;
    const double wanted = plan->canvas.cell_pixels * eye->scale / eye->reduction;
    int size_log2 = least;
    while (size_log2 < LARGEST_PROBE_LOG2 && wanted > 1.5 * (1 << size_log2))
        size_log2++;
    probe->radius = eye_radius(eye, position);
    for (; size_log2 >= least; size_log2--) {
        const int side = 1 << size_log2;
        if (side > sizes[0] || side > sizes[1])
            continue;
        int corner[2];
        double low[2], high[2], middle[2] = {position[0], position[1]};
        if (size_log2 == least)
            eye_pull_inside(eye, (side + 0.5) * eye->reduction, middle);
        for (int axis = 0; axis < 2; axis++) {
            const double start = (middle[axis] + 0.5) / eye->reduction - side / 2.0;
            corner[axis] = (int)floor(start / (1 << shifts[axis]) + 0.5) * (1 << shifts[axis]);
            if (size_log2 == least)
                corner[axis] =
                    CLAMP(corner[axis], 0, (sizes[axis] - side) >> shifts[axis] << shifts[axis]);
            low[axis] = corner[axis] * eye->reduction;
            high[axis] = (corner[axis] + side) * eye->reduction - 1;
        }
        if (size_log2 == least || eye_sees_box(eye, low, high) == SEES_ALL) {
            probe->x = corner[0];
            probe->y = corner[1];
            probe->size_log2 = (u16)size_log2;
            return;
        }
    }
}

/* The cameras that may see any of a run of cells. */
static int cull(const Plan *plan, int left, int y, u16 *cameras) {
    double middle[3];
    int count = 0;
    canvas_spot(&plan->canvas, left + CULLED_RUN / 2.0, y + 0.5, middle);
    for (int camera = 0; camera < plan->scene.count; camera++) {
        const CameraMap *map = &plan->scene.eyes[camera].map;
        const double angle = map->cone_angle + plan->canvas.cell[0] * CULLED_RUN / 2;
        if (!map->disabled && (!plan->scene.is_rig || angle >= EXACT_PI ||
                               vector_dot(map->axis, middle) > exact_cos(angle)))
            cameras[count++] = (u16)camera;
    }
    return count;
}

static bool is_in_dark_corner(const CameraMap *map, const double position[2]) {
    const double x = position[0] - (map->width - 1) / 2.0,
                 y = position[1] - (map->height - 1) / 2.0;
    const double radius = MAX(map->width, map->height) / 2.0;
    return map->crop.lacks_circle && x * x + y * y > radius * radius;
}

/* Such corners match any shadow, and would draw seams. They serve only where nothing else does. */
static int drop_dark_corners(const Scene *scene, u16 *cameras, double positions[][2], int count) {
    int kept = 0;
    for (int index = 0; index < count; index++)
        if (!is_in_dark_corner(&scene->eyes[cameras[index]].map, positions[index])) {
            memmove(positions[kept], positions[index], sizeof *positions);
            cameras[kept++] = cameras[index];
        }
    return kept ? kept : count;
}

static void find_in_row(void *context, int y, int worker) {
    const Finder *finder = context;
    const Plan *plan = finder->plan;
    u16 near[SEAM_MAX_LAYERS], seeing[SEAM_MAX_LAYERS];
    double positions[SEAM_MAX_LAYERS][2], spot[3];
    (void)worker;
    for (int x = 0, near_count = 0; x < plan->canvas.cells.width; x++) {
        if (x % CULLED_RUN == 0)
            near_count = cull(plan, x, y, near);
        canvas_spot(&plan->canvas, x + 0.5, y + 0.5, spot);
        int count = 0;
        for (int index = 0; index < near_count; index++) {
            const Eye *eye = &plan->scene.eyes[near[index]];
            if (scene_position(&plan->scene, eye, spot, positions[count]) &&
                eye_sees(eye, positions[count][0], positions[count][1]))
                seeing[count++] = near[index];
        }
        count = drop_dark_corners(&plan->scene, seeing, positions, count);
        Probe *probes = count ? byte_vector_grow(&finder->rows[y], count * sizeof *probes) : NULL;
        for (int index = 0; probes && index < count; index++) {
            probes[index] = (Probe){.cell = x, .camera = seeing[index], .size_log2 = NOT_PROBED};
            if (count > 1)
                aim_probe(plan, positions[index], &probes[index]);
        }
    }
}

static WeftStatus span_layers(Overlaps *overlaps, const Finder *finder, WeftError *error) {
    const SeamGrid *canvas = &finder->plan->canvas.cells;
    const int count = finder->plan->scene.count;
    bool *used = calloc(count, canvas->width);
    if (!used)
        return FAIL_MEMORY(error);
    for (int y = 0; y < canvas->height; y++) {
        const Probe *probes = (const Probe *)finder->rows[y].data;
        for (size_t at = 0; at < finder->rows[y].bytes / sizeof *probes; at++) {
            SeamLayer *layer = &overlaps->layers[probes[at].camera];
            used[(size_t)probes[at].camera * canvas->width + probes[at].cell] = true;
            layer->y = layer->height ? layer->y : y;
            layer->height = y + 1 - layer->y;
        }
    }
    for (int camera = 0; camera < count; camera++) {
        SeamLayer *layer = &overlaps->layers[camera];
        if (layer->height)
            grid_column_span(canvas, used + (size_t)camera * canvas->width, &layer->x,
                             &layer->width);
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
    const SeamGrid *canvas = &finder->plan->canvas.cells;
    size_t bytes = 1;
    for (int y = 0; y < canvas->height; y++)
        bytes += finder->rows[y].bytes;
    overlaps->coverage = calloc(overlaps->cell_count + 1, 1);
    overlaps->probes = malloc(bytes);
    if (!overlaps->coverage || !overlaps->probes)
        return FAIL_MEMORY(error);
    for (int y = 0; y < canvas->height; y++) {
        const Probe *probes = (const Probe *)finder->rows[y].data;
        Probe *leader = NULL;
        for (size_t at = 0; at < finder->rows[y].bytes / sizeof *probes; at++) {
            Probe probe = probes[at];
            const SeamLayer *layer = &overlaps->layers[probe.camera];
            if (at && probe.cell != probes[at - 1].cell)
                leader = NULL;
            probe.cell = (u32)(layer->offset + (size_t)(y - layer->y) * layer->width +
                               grid_column(canvas, (int)probe.cell - layer->x));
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
    const int height = finder->plan->canvas.cells.height;
    TRY(plan_run(finder->plan, height, find_in_row, finder, 0.6, 1, error));
    for (int y = 0; y < height; y++)
        if (finder->rows[y].failed)
            return FAIL_MEMORY(error);
    TRY(span_layers(overlaps, finder, error));
    return number_cells(overlaps, finder, error);
}

WeftStatus overlaps_find(Overlaps *overlaps, const Plan *plan, WeftError *error) {
    Finder finder = {plan, calloc(plan->canvas.cells.height, sizeof(ByteVector))};
    *overlaps = (Overlaps){.layers = calloc(plan->scene.count, sizeof(SeamLayer))};
    const WeftStatus status =
        finder.rows && overlaps->layers ? find(overlaps, &finder, error) : FAIL_MEMORY(error);
    for (int y = 0; finder.rows && y < plan->canvas.cells.height; y++)
        free(finder.rows[y].data);
    free(finder.rows);
    return status;
}

void overlaps_release(Overlaps *overlaps) {
    free(overlaps->layers);
    free(overlaps->coverage);
    free(overlaps->probes);
}
