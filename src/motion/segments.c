/* Edge pixels are linked into chains, which are split into arcs as Douglas and Peucker do. */
#include "motion/segments.h"

#include "base/error.h"
#include "base/image.h"
#include "base/util.h"
#include "motion/edge_map.h"
#include "motion/pyramid.h"

enum {
    GRID_STEP = 16, /* Rays are interpolated between nodes that are this many pixels apart. */
    MIN_LENGTH = 8, /* of a segment, in pixels */
    MIN_PIXELS = 5, /* A diagonal segment of that length has at least this many. */
    MAX_CHAIN = 2048,
    MAX_CONTRAST = 15, /* as a multiple of the least gradient of an edge */
    MAX_VOTING_PIXELS = 60,
    CORRELATED_PIXELS = 4, /* The filter gives this many neighbours the same error. */
};

/* How many pixels an edge may stray from the chord of its segment. */
#define MAX_BEND 1.0
/* Even a perfectly straight edge may be this many pixels out from end to end. */
#define END_ERROR 0.3
/* Two lenses back to back meet on the circle around z, often with a step in brightness. Edges
 * within 3 degrees of that circle are left out. */
#define SEAM_COSINE 0.9986

typedef struct Finder {
    const WeftImage *seen;
    int scale; /* The picture that is being searched is this many times smaller than the view. */
    int grid_width;
    double pixel; /* of the view, in radians */
    double (*grid)[3];
    uint8_t *halved;
    EdgeMap edges;
    Pixel chain[2 * MAX_CHAIN];
    double rays[2 * MAX_CHAIN][3];
    Segments *segments;
} Finder;

static void fill_grid(Finder *finder, const WeftView *view, int rows) {
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < finder->grid_width; column++) {
            double *ray = finder->grid[row * finder->grid_width + column];
            const double x = MIN(column * GRID_STEP, finder->seen->width - 1);
            const double y = MIN(row * GRID_STEP, finder->seen->height - 1);
            if (!weft_view_to_direction(view, x, y, ray))
                vector_set(ray, 0, 0, 0);
        }
}

/* The last node lies on the last pixel, so the last cell may be narrower than the others. */
static double share_of_cell(double position, int cell, int size) {
    return (position - cell * GRID_STEP) / MIN(GRID_STEP, size - 1 - cell * GRID_STEP);
}

static void edge_ray(const Finder *finder, Pixel pixel, double ray[3]) {
    double position[2];
    edge_map_position(&finder->edges, pixel, position);
    const double x = (position[0] + 0.5) * finder->scale - 0.5;
    const double y = (position[1] + 0.5) * finder->scale - 0.5;
    const int column = (int)x / GRID_STEP, row = (int)y / GRID_STEP;
    const double across = share_of_cell(x, column, finder->seen->width);
    const double down = share_of_cell(y, row, finder->seen->height);
    double(*above)[3] = finder->grid + (size_t)row * finder->grid_width + column;
    double(*below)[3] = above + finder->grid_width;
    for (int axis = 0; axis < 3; axis++) {
        const double top = above[0][axis] + across * (above[1][axis] - above[0][axis]);
        const double bottom = below[0][axis] + across * (below[1][axis] - below[0][axis]);
        ray[axis] = top + down * (bottom - top);
    }
    vector_normalize(ray);
}

/* Long and strong edges are those of poles, walls and trunks, more often than of texture. The
 * limits keep one edge from outvoting the scene. */
static double weight_of(const Finder *finder, int first, int count, double pixels) {
    double sum = 0;
    for (int index = first; index < first + count; index++)
        sum += edge_map_contrast(&finder->edges, finder->chain[index]);
    const double contrast = MIN(sum / count, MAX_CONTRAST);
    /* Towards the view's poles, grain is squeezed into streaks that point at them. */
    const Pixel middle = finder->chain[first + count / 2];
    const double row = middle.y - finder->edges.height / 2.0;
    const double squeeze = exact_cos(row * finder->pixel * finder->scale);
    return MIN(2 * squeeze * squeeze, 1) *
           sqrt((MIN(pixels, MAX_VOTING_PIXELS) - MIN_LENGTH) * contrast * sqrt(contrast));
}

/* Fits a great circle to a part of the chain. `chord` is the normal of the one through its ends. */
static void add_segment(Finder *finder, int first, int count, const double chord[3]) {
    double(*rays)[3] = finder->rays + first;
    Segment segment = {.length = vector_angle(rays[0], rays[count - 1])};
    /* Near a pole of the view, many pixels make a short arc whose direction means little. */
    const double pixels = segment.length / (finder->pixel * finder->scale) * count / (count - 1);
    if (pixels <= MIN_LENGTH)
        return;
    for (int index = 0; index < count; index++)
        vector_add(segment.middle, 1, rays[index]);
    vector_normalize(segment.middle);
    double along[3], xx = 0, xy = 0, yy = 0;
    vector_cross(chord, segment.middle, along);
    vector_normalize(along);
    vector_cross(segment.middle, along, segment.normal);
    for (int index = 0; index < count; index++) {
        const double x = vector_dot(rays[index], along);
        const double y = vector_dot(rays[index], segment.normal);
        xx += x * x;
        xy += x * y;
        yy += y * y;
    }
    const double slope = xy / xx, scatter = MAX(yy - slope * xy, 0) / count;
    vector_add(segment.normal, -slope, along);
    const double end_error = END_ERROR / pixels;
    segment.variance = CORRELATED_PIXELS * scatter / xx + end_error * end_error;
    segment.weight = weight_of(finder, first, count, pixels);
    if (vector_normalize(segment.normal) && fabs(segment.normal[2]) < SEAM_COSINE) {
        finder->segments->items[finder->segments->count++] = segment;
        finder->segments->length += segment.length;
    }
}

/* Returns the index of the ray that is furthest from a circle, or 0 if all are near it. */
static int furthest_ray(const Finder *finder, double (*rays)[3], int count,
                        const double normal[3]) {
    double most = MAX_BEND * finder->pixel * finder->scale;
    int furthest = 0;
    for (int index = 1; index < count - 1; index++) {
        const double distance = fabs(vector_dot(rays[index], normal));
        if (distance > most) {
            most = distance;
            furthest = index;
        }
    }
    return furthest;
}

static void split_chain(Finder *finder, int first, int count) {
    while (count >= MIN_PIXELS) {
        double(*rays)[3] = finder->rays + first;
        double chord[3];
        vector_cross(rays[0], rays[count - 1], chord);
        /* A chord is ill defined between ends that meet, or that are nearly opposite. */
        const bool has_chord = vector_dot(rays[0], rays[count - 1]) > 0.5 &&
                               vector_dot(rays[0], rays[count / 2]) > 0.5 &&
                               vector_normalize(chord);
        const int cut = has_chord ? furthest_ray(finder, rays, count, chord) : count / 2;
        if (!cut) {
            add_segment(finder, first, count, chord);
            return;
        }
        split_chain(finder, first, cut);
        first += cut;
        count -= cut;
    }
}

static void trace_chain(Finder *finder, Pixel start) {
    int first = MAX_CHAIN, end = MAX_CHAIN;
    finder->chain[end++] = start;
    for (Pixel pixel = start; end < 2 * MAX_CHAIN && edge_map_follow(&finder->edges, &pixel, 1);)
        finder->chain[end++] = pixel;
    for (Pixel pixel = start; first > 0 && edge_map_follow(&finder->edges, &pixel, -1);)
        finder->chain[--first] = pixel;
    if (end - first < MIN_PIXELS)
        return;
    for (int index = first; index < end; index++)
        edge_ray(finder, finder->chain[index], finder->rays[index]);
    split_chain(finder, first, end - first);
}

static WeftStatus search(Finder *finder, const WeftImage *picture, int scale, WeftError *error) {
    finder->scale = scale;
    const int pixels = edge_map_mark(&finder->edges, picture, finder->seen, scale);
    const size_t most = (size_t)finder->segments->count + pixels / MIN_PIXELS + 1;
    Segment *items = realloc(finder->segments->items, most * sizeof *items);
    if (!items)
        return FAIL_MEMORY(error);
    finder->segments->items = items;
    for (Pixel start = {0}; edge_map_take(&finder->edges, &start);)
        trace_chain(finder, start);
    return WEFT_OK;
}

static WeftImage halve(const WeftImage *picture, uint8_t *pixels) {
    WeftImage half = {
        .format = WEFT_FORMAT_GRAY, .width = picture->width / 2, .height = picture->height / 2};
    weft_image_wrap(&half, pixels);
    for (int y = 0; y < half.height; y++)
        gray_halve_row(image_row(picture, 0, 2 * y), image_row(picture, 0, 2 * y + 1), half.width,
                       image_row(&half, 0, y));
    return half;
}

static WeftStatus find(Finder *finder, const WeftView *view, const WeftImage *picture,
                       WeftError *error) {
    const int grid_rows = DIVIDE_UP(picture->height - 1, GRID_STEP) + 1;
    finder->grid_width = DIVIDE_UP(picture->width - 1, GRID_STEP) + 1;
    finder->grid = calloc((size_t)grid_rows * finder->grid_width, sizeof *finder->grid);
    finder->halved = malloc((size_t)picture->width * picture->height / 4);
    if (!finder->grid || !finder->halved || !edge_map_alloc(&finder->edges, picture, finder->seen))
        return FAIL_MEMORY(error);
    finder->pixel = RADIANS(view->hfov) / view->width;
    fill_grid(finder, view, grid_rows);
    TRY(search(finder, picture, 1, error));
    /* At half the size, the ragged outline of a tree is straight too. */
    const WeftImage half = halve(picture, finder->halved);
    return search(finder, &half, 2, error);
}

WeftStatus segments_find(const WeftView *view, const WeftImage *picture, const WeftImage *seen,
                         Segments *segments, WeftError *error) {
    *segments = (Segments){0};
    if (MIN(picture->width, picture->height) <= GRID_STEP)
        return WEFT_OK;
    Finder *finder = calloc(1, sizeof *finder);
    if (!finder)
        return FAIL_MEMORY(error);
    finder->seen = seen;
    finder->segments = segments;
    const WeftStatus status = find(finder, view, picture, error);
    free(finder->grid);
    free(finder->halved);
    edge_map_free(&finder->edges);
    free(finder);
    return status;
}
