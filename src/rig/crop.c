/* Finds the largest rectangle that the cameras cover, row by row, as the largest rectangle in a
 * histogram of the covered columns' heights. Coverage is tested at the corners of square cells, and
 * for each sample only in a cell that no one camera sees all of.
 *
 * A sample is a pixel, or on a vast canvas one of every few. The edges of the rectangle that those
 * give are then moved to the exact pixel. */
#include "base/error.h"
#include "base/params.h"
#include "base/util.h"
#include "rig/coverage.h"

#include <string.h>

/* Past the first number of pixels, there are about the second number of samples. */
#define MOST_PIXELS 7e7
#define SPARSE_SAMPLES 8e6

/* A node holds one of these, or the index of a camera that sees both it and its surroundings. */
enum { UNCOVERED = -2, BARELY_COVERED = -1 };

typedef struct Node {
    double ray[3];
    bool has_ray;
    int camera;
} Node;

typedef struct Search {
    Coverage coverage;
    ViewMap map;
    int stride;        /* The pixels between samples. */
    int width, height; /* in samples */
    int cell, nodes;   /* The samples between nodes, and the number of nodes in a row. */
    Node *above, *below;
    uint8_t *covered; /* 1 or 0 for the samples of one row of cells */
    int *heights, *stack;
    int *near, near_count; /* the cameras that may see some of the current cell */
    WeftRect best, best_ring;
} Search;

static int pixel_of(const Search *search, int sample, int side) {
    return MIN(sample * search->stride, side - 1);
}

static bool sample_ray(const Search *search, int x, int y, double ray[3]) {
    return view_map_ray(&search->map, ANY_FACE, pixel_of(search, x, search->map.width),
                        pixel_of(search, y, search->map.height), ray);
}

static bool is_usable_around(const Search *search, int camera, const double at[2]) {
    const double reach = 0.5 * search->cell * search->stride *
                         search->coverage.rig->cameras[camera].map.pixels_per_radian /
                         search->map.pixels_per_radian;
    for (int corner = 0; corner < 4; corner++)
        if (!coverage_is_usable(&search->coverage, camera, at[0] + (corner & 1 ? reach : -reach),
                                at[1] + (corner & 2 ? reach : -reach)))
            return false;
    return true;
}

static int camera_of_node(Search *search, const double ray[3]) {
    const int count = search->coverage.rig->camera_count;
    int found = UNCOVERED, camera = search->coverage.recent;
    double at[2];
    for (int tried = 0; tried < count; tried++, camera = camera + 1 < count ? camera + 1 : 0) {
        if (!coverage_by_camera(&search->coverage, camera, ray, at))
            continue;
        if (is_usable_around(search, camera, at))
            return search->coverage.recent = camera;
        found = BARELY_COVERED;
    }
    return found;
}

static void sample_nodes(Search *search, int y, const Node *above, Node *row) {
    for (int index = 0; index < search->nodes; index++) {
        Node *node = &row[index];
        if (above && above[index].camera >= 0)
            search->coverage.recent = above[index].camera;
        node->has_ray = sample_ray(search, index * search->cell, y, node->ray);
        node->camera = node->has_ray ? camera_of_node(search, node->ray) : UNCOVERED;
    }
}

static bool sees_all_corners(const Search *search, int camera, const Node *const corners[4]) {
    double at[2];
    for (int corner = 0; corner < 4; corner++)
        if (corners[corner]->camera != camera &&
            !(corners[corner]->camera >= 0 &&
              coverage_by_camera(&search->coverage, camera, corners[corner]->ray, at) &&
              is_usable_around(search, camera, at)))
            return false;
    return true;
}

/* Rays in the cell are taken to lie within twice the farthest corner's distance from the first. */
static void find_near_cameras(Search *search, const Node *const corners[4]) {
    double cosine = 1;
    for (int corner = 0; corner < 4; corner++)
        cosine = corners[0]->has_ray && corners[corner]->has_ray
                     ? MIN(cosine, vector_dot(corners[0]->ray, corners[corner]->ray))
                     : -1;
    const double chord = 2 * sqrt(MAX(2 - 2 * cosine, 0)) + 1e-7;
    search->near_count = 0;
    for (int camera = 0; camera < search->coverage.rig->camera_count; camera++) {
        const Cone *cone = &search->coverage.cones[camera];
        if (cosine < 0 || vector_dot(corners[0]->ray, cone->axis) + chord >= cone->cosine)
            search->near[search->near_count++] = camera;
    }
}

static bool is_covered_by_near(Search *search, int x, int y) {
    double ray[3], at[2];
    if (!sample_ray(search, x, y, ray))
        return false;
    for (int index = 0; index < search->near_count; index++) {
        const int camera = search->near[index];
        if (coverage_by_camera(&search->coverage, camera, ray, at)) {
            search->near[index] = search->near[0];
            search->near[0] = camera;
            return true;
        }
    }
    return false;
}

static void cover_cell(Search *search, int node, int top) {
    const Node *const corners[4] = {&search->above[node], &search->above[node + 1],
                                    &search->below[node], &search->below[node + 1]};
    bool is_empty = true, is_full = false;
    for (int corner = 0; corner < 4 && !is_full; corner++) {
        const int camera = corners[corner]->camera;
        is_empty &= camera == UNCOVERED;
        is_full = camera >= 0 && sees_all_corners(search, camera, corners);
    }
    const bool is_certain = is_empty || is_full;
    if (!is_certain)
        find_near_cameras(search, corners);
    const int left = node * search->cell, right = MIN(left + search->cell, search->width);
    for (int y = top; y < MIN(top + search->cell, search->height); y++) {
        uint8_t *row = search->covered + (size_t)(y - top) * search->width;
        for (int x = left; x < right && !is_certain; x++)
            row[x] = is_covered_by_near(search, x, y);
        if (is_certain)
            memset(row + left, is_full, (size_t)(right - left));
    }
}

static int64_t area(WeftRect rect) {
    return (int64_t)(rect.right - rect.left) * (rect.bottom - rect.top);
}

/* Tries every rectangle that ends on this row and cannot grow. The stack holds columns of rising
 * height, and the zero after the last column empties it. */
static void try_rectangles(Search *search, int y) {
    const int *heights = search->heights, width = search->width;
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

/* Tells whether the best rectangle may end on the row that the heights have reached. It cannot if
 * every column goes on in the next row, or if all columns together are too small and make no ring.
 */
static bool may_end_best(const Search *search, const uint8_t *next_row) {
    int sum = 0, ending = 0, empty = 0;
    for (int x = 0; x < search->width; x++) {
        sum += search->heights[x];
        ending |= search->heights[x] & (next_row[x] - 1);
        empty |= !search->heights[x];
    }
    return ending && (sum > area(search->best) || !empty);
}

static void add_row(int *restrict heights, const uint8_t *row, int width) {
    for (int x = 0; x < width; x++)
        heights[x] = (heights[x] + 1) & -row[x];
}

static void search_rows(Search *search) {
    sample_nodes(search, 0, NULL, search->below);
    for (int y = 0; y < search->height; y++) {
        if (y % search->cell == 0) {
            memcpy(search->above, search->below, search->nodes * sizeof(Node));
            sample_nodes(search, y + search->cell, search->above, search->below);
            for (int node = 0; node + 1 < search->nodes; node++)
                cover_cell(search, node, y);
        }
        const uint8_t *row = search->covered + (size_t)(y % search->cell) * search->width;
        if (may_end_best(search, row))
            try_rectangles(search, y - 1);
        add_row(search->heights, row, search->width);
    }
    try_rectangles(search, search->height - 1);
}

/* `edges` are the first and the last column and row of a rectangle: left, top, right and bottom.
 * Returns whether the cameras cover all of one of them, once it has moved outward by `offset`. */
static bool is_edge_covered(Search *search, const int edges[4], int edge, int offset) {
    const int axis = edge % 2, line = edges[edge] + (edge < 2 ? -offset : offset);
    if (line < 0 || line >= (axis ? search->map.height : search->map.width))
        return false;
    for (int along = edges[!axis]; along <= edges[2 + !axis]; along++)
        if (!coverage_of_pixel(&search->coverage, &search->map, axis ? along : line,
                               axis ? line : along))
            return false;
    return true;
}

/* Turns a rectangle of samples into one of pixels. A gap may reach in between two samples of an
 * edge, so all edges first move in, and then out as far as they can. */
static WeftRect to_pixels(Search *search, WeftRect samples) {
    const int width = search->map.width, height = search->map.height;
    int edges[4] = {pixel_of(search, samples.left, width), pixel_of(search, samples.top, height),
                    pixel_of(search, samples.right - 1, width),
                    pixel_of(search, samples.bottom - 1, height)};
    /* The sides come last, so that a ring loses rows to a gap at its join, and not columns. */
    static const int order[] = {1, 3, 0, 2};
    for (int turn = 0; turn < 4 && search->stride > 1; turn++) {
        const int edge = order[turn];
        while (edges[edge % 2] < edges[edge % 2 + 2] && !is_edge_covered(search, edges, edge, 0))
            edges[edge] += edge < 2 ? 1 : -1;
    }
    for (int edge = 0; edge < 4 && search->stride > 1; edge++)
        while (is_edge_covered(search, edges, edge, 1))
            edges[edge] += edge < 2 ? -1 : 1;
    return (WeftRect){edges[0], edges[1], edges[2] + 1, edges[3] + 1};
}

static WeftStatus run_search(Search *search, WeftRect *found, WeftError *error) {
    const double pixels = (double)search->map.width * search->map.height;
    search->stride = pixels > MOST_PIXELS ? (int)ceil(sqrt(pixels / SPARSE_SAMPLES)) : 1;
    search->width = DIVIDE_UP(search->map.width - 1, search->stride) + 1;
    search->height = DIVIDE_UP(search->map.height - 1, search->stride) + 1;
    search->cell = search->stride > 1 ? 8 : CLAMP((int)(sqrt(pixels) / 256), 1, 16);
    search->nodes = DIVIDE_UP(search->width, search->cell) + 1;
    const size_t columns = (size_t)search->width + 1;
    search->above = calloc(2 * (size_t)search->nodes, sizeof(Node));
    search->covered = calloc(search->cell * columns, 1);
    search->heights = calloc(2 * columns + search->coverage.rig->camera_count, sizeof(int));
    const bool has_memory = search->above && search->covered && search->heights;
    if (has_memory) {
        search->below = search->above + search->nodes;
        search->stack = search->heights + columns;
        search->near = search->stack + columns;
        search_rows(search);
    }
    free(search->above);
    free(search->covered);
    free(search->heights);
    if (!has_memory)
        return FAIL_MEMORY(error);
    const WeftRect best =
        search->map.wraps && area(search->best_ring) ? search->best_ring : search->best;
    if (!area(best))
        return coverage_fail_empty(error);
    *found = to_pixels(search, best);
    return WEFT_OK;
}

WeftStatus weft_rig_crop_view(const WeftRig *rig, WeftView *view, WeftError *error) {
    if (!rig || !view)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "a rig and a view are needed");
    Search search = {0};
    TRY(view_map_init(&search.map, view, error));
    if (search.map.face_count > 1)
        return FAIL(error, WEFT_ERROR_UNSUPPORTED, "a cube's faces cannot be cropped");
    WeftRect best = {0};
    WeftStatus status = coverage_init(&search.coverage, rig, search.map.altitude, error);
    if (!status)
        status = run_search(&search, &best, error);
    coverage_release(&search.coverage);
    TRY(status);
    WeftView next = search.map.view;
    const int left = next.window.left, top = next.window.top;
    next.window =
        (WeftRect){left + best.left, top + best.top, left + best.right, top + best.bottom};
    params_write(view, view->size, &next, sizeof next);
    return WEFT_OK;
}
