#include "motion/edge_map.h"

#include "base/image.h"
#include "base/util.h"

#include <math.h>
#include <string.h>

enum {
    MARGIN = 4,           /* The gradient's filter and the search for its peak reach this far. */
    GRADIENT_SCALE = 128, /* A slope of one level in a pixel gives this gradient. */
    SPARSE = 16,          /* The mean brightness is that of pixels this far apart. */
};

/* An edge ends where its gradient turns by more than this from one pixel to the next. */
#define CORNER_COSINE 0.9

/* Applies Sobel's filter of five by five. */
static void fill_gradients(EdgeMap *map, const WeftImage *picture) {
    const int width = map->width;
    int16_t *restrict sum = map->rows, *restrict slope = map->rows + width;
    for (int y = 2; y < map->height - 2; y++) {
        const uint8_t *a = image_row(picture, 0, y - 2), *b = image_row(picture, 0, y - 1),
                      *c = image_row(picture, 0, y), *d = image_row(picture, 0, y + 1),
                      *e = image_row(picture, 0, y + 2);
        for (int x = 0; x < width; x++) {
            sum[x] = (int16_t)(a[x] + e[x] + 4 * (b[x] + d[x]) + 6 * c[x]);
            slope[x] = (int16_t)(e[x] - a[x] + 2 * (d[x] - b[x]));
        }
        Gradient *restrict row = map->gradients + (size_t)y * width;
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

static void fill_rises(EdgeMap *map) {
    const int width = map->width, pixels = width * map->height;
    const Gradient *restrict gradients = map->gradients;
    int16_t *restrict magnitudes = map->magnitudes, *restrict rises = map->rises;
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
    for (int y = 0; y < picture->height; y += SPARSE)
        for (int x = 0; x < picture->width; x += SPARSE)
            if (image_row(seen, 0, y)[x]) {
                sum += image_row(picture, 0, y)[x];
                count++;
            }
    return (int)(CLAMP(sum / count, 32, 64) * GRADIENT_SCALE / 32);
}

bool edge_map_alloc(EdgeMap *map, const WeftImage *picture, const WeftImage *seen) {
    const size_t pixels = (size_t)picture->width * picture->height;
    *map = (EdgeMap){.min_gradient = least_gradient(picture, seen)};
    map->gradients = calloc(pixels, sizeof *map->gradients);
    map->magnitudes = calloc(pixels, sizeof *map->magnitudes);
    map->rises = calloc(pixels, sizeof *map->rises);
    map->is_edge = malloc(pixels);
    map->rows = calloc(picture->width, 2 * sizeof *map->rows);
    return map->gradients && map->magnitudes && map->rises && map->is_edge && map->rows;
}

void edge_map_free(EdgeMap *map) {
    free(map->gradients);
    free(map->magnitudes);
    free(map->rises);
    free(map->is_edge);
    free(map->rows);
}

static bool is_well_inside(const WeftImage *seen, int scale, int x, int y) {
    const int margin = MARGIN * scale;
    x *= scale;
    y *= scale;
    const uint8_t *above = image_row(seen, 0, y - margin);
    const uint8_t *below = image_row(seen, 0, y + margin);
    const int own = image_row(seen, 0, y)[x];
    return own && above[x - margin] == own && above[x + margin] == own &&
           below[x - margin] == own && below[x + margin] == own;
}

/* Returns whether the rise falls through 0 nearer to this pixel than to those before and after. */
static int is_nearest_to_peak(int16_t before, int16_t own, int16_t after) {
    return ((own > 0) & (after <= -own)) | ((own <= 0) & (before > -own));
}

int edge_map_mark(EdgeMap *map, const WeftImage *picture, const WeftImage *seen, int scale) {
    map->width = picture->width;
    map->height = picture->height;
    memset(map->is_edge, 0, (size_t)map->width * map->height);
    fill_gradients(map, picture);
    fill_rises(map);
    const int width = map->width, least = map->min_gradient;
    int count = 0;
    for (int y = MARGIN; y < map->height - MARGIN; y++) {
        const size_t start = (size_t)y * width;
        const Gradient *restrict gradients = map->gradients + start;
        const int16_t *restrict magnitudes = map->magnitudes + start;
        const int16_t *restrict rises = map->rises + start;
        uint8_t *restrict is_edge = map->is_edge + start;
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
            *at = is_well_inside(seen, scale, (int)(at - is_edge), y);
            count += *at;
        }
    }
    return count;
}

void edge_map_position(const EdgeMap *map, Pixel pixel, double position[2]) {
    const int at = pixel.y * map->width + pixel.x, own = map->rises[at];
    const Gradient gradient = map->gradients[at];
    const bool steep = is_steep(gradient);
    const int side = ((steep ? gradient.x : gradient.y) > 0) == (own > 0) ? 1 : -1;
    const int other = map->rises[at + side * (steep ? 1 : map->width)];
    const double shift = (double)(side * own) / (own - other);
    position[0] = pixel.x + (steep ? shift : 0);
    position[1] = pixel.y + (steep ? 0 : shift);
}

bool edge_map_take(EdgeMap *map, Pixel *pixel) {
    const size_t start = (size_t)pixel->y * map->width + pixel->x;
    uint8_t *next = memchr(map->is_edge + start, true, (size_t)map->width * map->height - start);
    if (!next)
        return false;
    *next = false;
    const int at = (int)(next - map->is_edge);
    *pixel = (Pixel){at % map->width, at / map->width};
    return true;
}

bool edge_map_follow(EdgeMap *map, Pixel *pixel, int sign) {
    const Gradient own = map->gradients[pixel->y * map->width + pixel->x];
    const int magnitude = map->magnitudes[pixel->y * map->width + pixel->x];
    const int along_x = -sign * own.y, along_y = sign * own.x;
    const int step_x = along_x < 0 ? -1 : 1, step_y = along_y < 0 ? -1 : 1;
    const bool steep = is_steep(own);
    const Pixel steps[] = {{steep ? 0 : step_x, steep ? step_y : 0},
                           {step_x, step_y},
                           {steep ? step_x : 0, steep ? 0 : step_y},
                           {steep ? -step_x : step_x, steep ? step_y : -step_y}};
    for (int index = 0; index < COUNT_OF(steps); index++) {
        const Pixel next = {pixel->x + steps[index].x, pixel->y + steps[index].y};
        const int at = next.y * map->width + next.x;
        if (!map->is_edge[at])
            continue;
        if (gradient_dot(own, map->gradients[at]) < CORNER_COSINE * magnitude * map->magnitudes[at])
            continue;
        map->is_edge[at] = false;
        *pixel = next;
        return true;
    }
    return false;
}
