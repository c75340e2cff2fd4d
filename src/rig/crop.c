/* Finds the largest rectangle that the cameras cover, row by row, as the largest rectangle in a
 * histogram of the covered columns' heights. Coverage is sampled at the nodes of a coarse lattice,
 * and for each pixel only where the surrounding nodes disagree. */
#include "base/error.h"
#include "base/params.h"
#include "base/util.h"
#include "rig/masks.h"
#include "rig/rig.h"
#include "rig/view_map.h"

#include <string.h>

/* A node holds one of these, or the index of a camera that sees both it and its surroundings. */
enum { UNCOVERED = -2, BARELY_COVERED = -1 };

typedef struct Search {
    const WeftRig *rig;
    ViewMap map;
    int cell, nodes; /* The pixels between nodes, and the number of nodes in a row. */
    int *above, *below, *heights, *stack;
    int recent; /* The camera that covered the last sample, which is tried first. */
    double cone_cosines[WEFT_MAX_CAMERAS];
    WeftRect best, best_ring;
} Search;

static bool is_usable(const WeftRig *rig, int camera, double x, double y) {
    const CameraMap *map = &rig->cameras[camera].map;
    return camera_map_inside(map, x, y) &&
           !masks_exclude(rig, camera, map->width, map->height, x, y);
}

static bool is_usable_around(const Search *search, int camera, const double at[2]) {
    const double reach = 0.5 * search->cell * search->rig->cameras[camera].map.pixels_per_radian /
                         search->map.pixels_per_radian;
    for (int corner = 0; corner < 4; corner++)
        if (!is_usable(search->rig, camera, at[0] + (corner & 1 ? reach : -reach),
                       at[1] + (corner & 2 ? reach : -reach)))
            return false;
    return true;
}

static int coverage(Search *search, int x, int y, bool is_node) {
    const int count = search->rig->camera_count;
    double ray[3], at[2];
    int found = UNCOVERED;
    if (!view_map_ray(&search->map, ANY_FACE, x, y, ray))
        return found;
    for (int step = 0; step < count; step++) {
        const int camera = (search->recent + step) % count;
        const CameraMap *map = &search->rig->cameras[camera].map;
        if (vector_dot(ray, map->axis) < search->cone_cosines[camera] ||
            !camera_map_position(map, ray, at) || !is_usable(search->rig, camera, at[0], at[1]))
            continue;
        if (!is_node || is_usable_around(search, camera, at))
            return search->recent = camera;
        found = BARELY_COVERED;
    }
    return found;
}

static void sample_nodes(Search *search, int y, const int *above, int *row) {
    for (int node = 0; node < search->nodes; node++) {
        if (above && above[node] >= 0)
            search->recent = above[node];
        row[node] = coverage(search, MIN(node * search->cell, search->map.width - 1),
                             MIN(y, search->map.height - 1), true);
    }
}

static void update_heights(Search *search, int y) {
    for (int node = 0; node + 1 < search->nodes; node++) {
        const int first = search->above[node], left = node * search->cell;
        const bool certain = first != BARELY_COVERED && search->above[node + 1] == first &&
                             search->below[node] == first && search->below[node + 1] == first;
        for (int x = left; x < MIN(left + search->cell, search->map.width); x++) {
            const bool covered = (certain ? first : coverage(search, x, y, false)) != UNCOVERED;
            search->heights[x] = covered ? search->heights[x] + 1 : 0;
        }
    }
}

static int64_t area(WeftRect rect) {
    return (int64_t)(rect.right - rect.left) * (rect.bottom - rect.top);
}

/* Tries every rectangle that ends on this row and cannot grow. The stack holds columns of rising
 * height, and the zero after the last column empties it. */
static void try_rectangles(Search *search, int y) {
    const int *heights = search->heights, width = search->map.width;
    int depth = 0;
    for (int x = 0; x <= width; x++) {
        while (depth && heights[search->stack[depth - 1]] >= heights[x]) {
            const int height = heights[search->stack[--depth]];
            const WeftRect rect = {depth ? search->stack[depth - 1] + 1 : 0, y + 1 - height, x,
                                   y + 1};
            if (area(rect) > area(search->best))
                search->best = rect;
            if (rect.right - rect.left == width && area(rect) > area(search->best_ring))
                search->best_ring = rect;
        }
        search->stack[depth++] = x;
    }
}

static WeftStatus run_search(Search *search, WeftError *error) {
    const int width = search->map.width, height = search->map.height;
    search->cell = CLAMP((int)(sqrt((double)width * height) / 256), 1, 16);
    search->nodes = DIVIDE_UP(width, search->cell) + 1;
    int *memory = calloc(2 * (search->nodes + width + 1), sizeof *memory);
    if (!memory)
        return FAIL_MEMORY(error);
    search->above = memory;
    search->below = search->above + search->nodes;
    search->heights = search->below + search->nodes;
    search->stack = search->heights + width + 1;
    for (int camera = 0; camera < search->rig->camera_count; camera++)
        search->cone_cosines[camera] =
            exact_cos(search->rig->cameras[camera].map.cone_angle) - 1e-12;

    sample_nodes(search, 0, NULL, search->below);
    for (int y = 0; y < height; y++) {
        if (y % search->cell == 0) {
            memcpy(search->above, search->below, search->nodes * sizeof *memory);
            sample_nodes(search, y + search->cell, search->above, search->below);
        }
        update_heights(search, y);
        try_rectangles(search, y);
    }
    free(memory);
    return WEFT_OK;
}

static WeftStatus search_ground(Search *search, WeftError *error) {
    WeftRig *rig;
    TRY(weft_rig_copy(search->rig, &rig, error));
    WeftStatus status = WEFT_OK;
    for (int index = 0; index < rig->camera_count && !status; index++)
        status = camera_map_lay_on_ground(&rig->cameras[index].map, rig->ground,
                                          search->map.altitude, index, error);
    search->rig = rig;
    status = status ? status : run_search(search, error);
    weft_rig_destroy(rig);
    return status;
}

WeftStatus weft_rig_crop_view(const WeftRig *rig, WeftView *view, WeftError *error) {
    if (!rig || !view)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "a rig and a view are needed");
    Search search = {.rig = rig};
    TRY(view_map_init(&search.map, view, error));
    if (search.map.face_count > 1)
        return FAIL(error, WEFT_ERROR_UNSUPPORTED, "a cube's faces cannot be cropped");
    TRY(search.map.altitude ? search_ground(&search, error) : run_search(&search, error));
    const WeftRect best =
        search.map.wraps && area(search.best_ring) ? search.best_ring : search.best;
    if (!area(best))
        return FAIL(error, WEFT_ERROR_DATA,
                    "no camera covers any of the panorama, so there is nothing to crop it to");
    WeftView next = search.map.view;
    const int left = next.window.left, top = next.window.top;
    next.window =
        (WeftRect){left + best.left, top + best.top, left + best.right, top + best.bottom};
    params_write(view, view->size, &next, sizeof next);
    return WEFT_OK;
}
