/* Canny's edge pixels are placed to a fraction of a pixel as Devernay does, linked into chains, and
 * split into arcs as Douglas and Peucker do. */
#include "motion/segments.h"

#include "base/error.h"
#include "base/image.h"
#include "base/util.h"
#include "motion/pyramid.h"

enum {
    GRID_STEP = 16, /* Rays are interpolated between nodes that are this many pixels apart. */
    MARGIN = 4,     /* The gradient's filter and the search for its peak reach this far. */
    MIN_LENGTH = 8, /* of a segment, in pixels */
    MIN_PIXELS = 5, /* A diagonal segment of that length has more than these. */
    MAX_CHAIN = 2048,
    GRADIENT_SCALE = 128, /* A slope of one level in a pixel gives this gradient. */
    MAX_CONTRAST = 15,    /* as a multiple of the least gradient of an edge */
    MAX_VOTING_PIXELS = 60,
    CORRELATED_PIXELS = 4, /* The filter gives this many neighbours the same error. */
};

/* An edge ends where its gradient turns by more than this from one pixel to the next. */
#define CORNER_COSINE 0.9
/* How many pixels an edge may stray from the chord of its segment. */
#define MAX_BEND 1.0
/* Even a perfectly straight edge may be this many pixels out from end to end. */
#define END_ERROR 0.3
/* Two lenses back to back meet on the circle around z, often with a step in brightness. Edges
 * within 3 degrees of that circle are left out. */
#define SEAM_COSINE 0.9986

typedef struct Pixel {
    int x, y;
} Pixel;

typedef struct Gradient {
    int16_t x, y;
} Gradient;

typedef struct Finder {
    const WeftImage *seen;
    int scale; /* The picture that is being searched is this many times smaller than the view. */
    int width, height, grid_width, min_gradient;
    double pixel; /* of the view, in radians */
    double (*grid)[3];
    Gradient *gradients;
    int16_t *magnitudes; /* of the gradients */
    int16_t *rises;      /* how the magnitude changes along the gradient, which is 0 on an edge */
    uint8_t *halved;
    uint8_t *is_edge; /* It is cleared as the pixels are put in chains. */
    int16_t *rows;    /* Two rows of scratch space. */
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

static void ray_at(const Finder *finder, double x, double y, double ray[3]) {
    x = (x + 0.5) * finder->scale - 0.5;
    y = (y + 0.5) * finder->scale - 0.5;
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

/* Applies Sobel's filter of five by five. */
static void fill_gradients(Finder *finder, const WeftImage *picture) {
    const int width = finder->width;
    int16_t *restrict sum = finder->rows, *restrict slope = finder->rows + width;
    for (int y = 2; y < finder->height - 2; y++) {
        const uint8_t *a = image_row(picture, 0, y - 2), *b = image_row(picture, 0, y - 1),
                      *c = image_row(picture, 0, y), *d = image_row(picture, 0, y + 1),
                      *e = image_row(picture, 0, y + 2);
        for (int x = 0; x < width; x++) {
            sum[x] = (int16_t)(a[x] + e[x] + 4 * (b[x] + d[x]) + 6 * c[x]);
            slope[x] = (int16_t)(e[x] - a[x] + 2 * (d[x] - b[x]));
        }
        Gradient *restrict row = finder->gradients + (size_t)y * width;
        for (int x = 2; x < width - 2; x++) {
            row[x].x = (int16_t)(sum[x + 2] - sum[x - 2] + 2 * (sum[x + 1] - sum[x - 1]));
            row[x].y = (int16_t)(slope[x - 2] + slope[x + 2] + 4 * (slope[x - 1] + slope[x + 1]) +
                                 6 * slope[x]);
        }
    }
}

static int gradient_dot(Gradient a, Gradient b) {
    return a.x * b.x + a.y * b.y;
}

static void fill_rises(Finder *finder) {
    const int width = finder->width, pixels = width * finder->height;
    const Gradient *restrict gradients = finder->gradients;
    int16_t *restrict magnitudes = finder->magnitudes, *restrict rises = finder->rises;
    for (int at = 0; at < pixels; at++)
        magnitudes[at] = (int16_t)sqrtf((float)gradient_dot(gradients[at], gradients[at]));
    for (int at = width; at < pixels - width; at++) {
        const Gradient change = {(int16_t)(magnitudes[at + 1] - magnitudes[at - 1]),
                                 (int16_t)(magnitudes[at + width] - magnitudes[at - width])};
        rises[at] =
            (int16_t)((float)gradient_dot(gradients[at], change) / (float)(magnitudes[at] + 1));
    }
}

static bool is_steep(Gradient gradient) {
    return abs(gradient.x) > abs(gradient.y);
}

/* An edge needs a slope of two levels in a pixel, or down to one in a dark picture. */
static int least_gradient(const WeftImage *picture, const WeftImage *seen) {
    int64_t sum = 0, count = 1;
    for (int y = 0; y < picture->height; y += GRID_STEP)
        for (int x = 0; x < picture->width; x += GRID_STEP)
            if (image_row(seen, 0, y)[x]) {
                sum += image_row(picture, 0, y)[x];
                count++;
            }
    return (int)(CLAMP(sum / count, 32, 64) * GRADIENT_SCALE / 32);
}

static bool is_well_inside(const Finder *finder, int x, int y) {
    const int margin = MARGIN * finder->scale;
    x *= finder->scale;
    y *= finder->scale;
    const uint8_t *above = image_row(finder->seen, 0, y - margin);
    const uint8_t *below = image_row(finder->seen, 0, y + margin);
    const int own = image_row(finder->seen, 0, y)[x];
    return own && above[x - margin] == own && above[x + margin] == own &&
           below[x - margin] == own && below[x + margin] == own;
}

/* Returns whether the rise falls through 0 nearer to this pixel than to those before and after. */
static int is_nearest_to_peak(int16_t before, int16_t own, int16_t after) {
    return ((own > 0) & (after <= -own)) | ((own <= 0) & (before > -own));
}

/* Returns the number of edge pixels. */
static int mark_edges(Finder *finder) {
    const int width = finder->width, least = finder->min_gradient;
    int count = 0;
    for (int y = MARGIN; y < finder->height - MARGIN; y++) {
        const size_t start = (size_t)y * width;
        const Gradient *restrict gradients = finder->gradients + start;
        const int16_t *restrict magnitudes = finder->magnitudes + start;
        const int16_t *restrict rises = finder->rises + start;
        uint8_t *restrict is_edge = finder->is_edge + start;
        for (int x = MARGIN; x < width - MARGIN; x++) {
            const bool steep = is_steep(gradients[x]);
            const int16_t left = rises[x - 1], right = rises[x + 1];
            const int16_t above = rises[x - width], below = rises[x + width];
            const int16_t first = steep ? left : above, last = steep ? right : below;
            const int16_t across = gradients[x].x, down = gradients[x].y;
            const bool forwards = (steep ? across : down) > 0;
            is_edge[x] =
                (magnitudes[x] >= least) &
                is_nearest_to_peak(forwards ? first : last, rises[x], forwards ? last : first);
        }
        for (uint8_t *at = is_edge; (at = memchr(at, true, is_edge + width - at)); at++) {
            *at = is_well_inside(finder, (int)(at - is_edge), y);
            count += *at;
        }
    }
    return count;
}

/* Finds the ray at which the gradient peaks. */
static void edge_ray(const Finder *finder, Pixel pixel, double ray[3]) {
    const int at = pixel.y * finder->width + pixel.x, own = finder->rises[at];
    const Gradient gradient = finder->gradients[at];
    const bool steep = is_steep(gradient);
    const int side = ((steep ? gradient.x : gradient.y) > 0) == (own > 0) ? 1 : -1;
    const int other = finder->rises[at + side * (steep ? 1 : finder->width)];
    const double shift = (double)(side * own) / (own - other);
    ray_at(finder, pixel.x + (steep ? shift : 0), pixel.y + (steep ? 0 : shift), ray);
}

/* Moves to the next pixel of an edge, forwards or backwards by `sign`, and takes it. Returns false
 * at the edge's end or at a corner. */
static bool follow(Finder *finder, Pixel *pixel, int sign) {
    const Gradient own = finder->gradients[pixel->y * finder->width + pixel->x];
    const int magnitude = finder->magnitudes[pixel->y * finder->width + pixel->x];
    const int along_x = -sign * own.y, along_y = sign * own.x;
    const int step_x = along_x < 0 ? -1 : 1, step_y = along_y < 0 ? -1 : 1;
    const bool steep = is_steep(own);
    const Pixel steps[] = {{steep ? 0 : step_x, steep ? step_y : 0},
                           {step_x, step_y},
                           {steep ? step_x : 0, steep ? 0 : step_y},
                           {steep ? -step_x : step_x, steep ? step_y : -step_y}};
    for (int index = 0; index < COUNT_OF(steps); index++) {
        const Pixel next = {pixel->x + steps[index].x, pixel->y + steps[index].y};
        const int at = next.y * finder->width + next.x;
        if (!finder->is_edge[at])
            continue;
        if (gradient_dot(own, finder->gradients[at]) <
            CORNER_COSINE * magnitude * finder->magnitudes[at])
            continue;
        finder->is_edge[at] = false;
        *pixel = next;
        return true;
    }
    return false;
}

/* Long and strong edges are those of poles, walls and trunks, more often than of texture. The
 * limits keep one edge from outvoting the scene. */
static double weight_of(const Finder *finder, int first, int count, double pixels) {
    double sum = 0;
    for (const Pixel *pixel = finder->chain + first; pixel < finder->chain + first + count; pixel++)
        sum += finder->magnitudes[pixel->y * finder->width + pixel->x];
    const double contrast = MIN(sum / count / finder->min_gradient, MAX_CONTRAST);
    /* Towards the view's poles, grain is squeezed into streaks that point at them. */
    const double row = finder->chain[first + count / 2].y - finder->height / 2.0;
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
        for (int axis = 0; axis < 3; axis++)
            segment.middle[axis] += rays[index][axis];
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
    for (int axis = 0; axis < 3; axis++)
        segment.normal[axis] -= slope * along[axis];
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
    finder->is_edge[start.y * finder->width + start.x] = false;
    finder->chain[end++] = start;
    for (Pixel pixel = start; end < 2 * MAX_CHAIN && follow(finder, &pixel, 1);)
        finder->chain[end++] = pixel;
    for (Pixel pixel = start; first > 0 && follow(finder, &pixel, -1);)
        finder->chain[--first] = pixel;
    if (end - first < MIN_PIXELS)
        return;
    for (int index = first; index < end; index++)
        edge_ray(finder, finder->chain[index], finder->rays[index]);
    split_chain(finder, first, end - first);
}

static WeftStatus search(Finder *finder, const WeftImage *picture, int scale, WeftError *error) {
    finder->scale = scale;
    finder->width = picture->width;
    finder->height = picture->height;
    memset(finder->is_edge, 0, (size_t)picture->width * picture->height);
    fill_gradients(finder, picture);
    fill_rises(finder);
    const size_t most = (size_t)finder->segments->count + mark_edges(finder) / MIN_PIXELS + 1;
    Segment *items = realloc(finder->segments->items, most * sizeof *items);
    if (!items)
        return FAIL_MEMORY(error);
    finder->segments->items = items;
    for (int y = MARGIN; y < picture->height - MARGIN; y++) {
        const uint8_t *row = finder->is_edge + (size_t)y * picture->width;
        for (const uint8_t *at = row; (at = memchr(at, true, row + picture->width - at));)
            trace_chain(finder, (Pixel){(int)(at - row), y});
    }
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
    const size_t pixels = (size_t)picture->width * picture->height;
    const int grid_rows = DIVIDE_UP(picture->height - 1, GRID_STEP) + 1;
    finder->grid_width = DIVIDE_UP(picture->width - 1, GRID_STEP) + 1;
    finder->grid = calloc((size_t)grid_rows * finder->grid_width, sizeof *finder->grid);
    finder->gradients = calloc(pixels, sizeof *finder->gradients);
    finder->magnitudes = calloc(pixels, sizeof *finder->magnitudes);
    finder->rises = calloc(pixels, sizeof *finder->rises);
    finder->halved = malloc(pixels / 4);
    finder->is_edge = malloc(pixels);
    finder->rows = calloc(picture->width, 2 * sizeof *finder->rows);
    if (!finder->grid || !finder->gradients || !finder->magnitudes || !finder->rises ||
        !finder->halved || !finder->is_edge || !finder->rows)
        return FAIL_MEMORY(error);
    finder->pixel = RADIANS(view->hfov) / view->width;
    finder->min_gradient = least_gradient(picture, finder->seen);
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
    free(finder->gradients);
    free(finder->magnitudes);
    free(finder->rises);
    free(finder->halved);
    free(finder->is_edge);
    free(finder->rows);
    free(finder);
    return status;
}
