#include "stitch/fill_features.h"

#include "base/util.h"

#include <math.h>

enum {
    STRENGTH_RADIUS = 2,
    /* Colour differences are small beside those of brightness, yet tell a hedge from a grating. */
    CHROMA_GAIN = 3,
};

/* Sums each pixel's neighbours from `before` to `after`, along one axis. Outside counts as 0. */
static void sum_along(const Sketch *sketch, const i32 *from, int axis, int before, int after,
                      i32 *to) {
    const int length = axis ? sketch->height : sketch->width, step = axis ? sketch->width : 1;
    for (int line = 0; line < (axis ? sketch->width : sketch->height); line++) {
        const int first = axis ? line : line * sketch->width;
        i32 sum = 0;
        for (int at = -after; at < length; at++) {
            sum += at + after < length ? from[first + (at + after) * step] : 0;
            sum -= at > before ? from[first + (at - before - 1) * step] : 0;
            if (at >= 0)
                to[first + at * step] = sum;
        }
    }
}

static void sum_box(const Sketch *sketch, i32 *values, int before, int after, i32 *scratch) {
    sum_along(sketch, values, 0, before, after, scratch);
    sum_along(sketch, scratch, 1, before, after, values);
}

static size_t area_of(const Sketch *sketch) {
    return (size_t)sketch->width * sketch->height;
}

/* Returns `spare` more bytes for each pixel, or NULL if there is no memory. */
static u8 *allocate(Features *features, size_t spare) {
    const size_t area = area_of(&features->sketch);
    u8 *bytes = features->memory = calloc(area, spare + FEATURE_COUNT + 1);
    for (int plane = 0; bytes && plane < FEATURE_COUNT; plane++)
        features->planes[plane] = bytes + (spare + plane) * area;
    if (bytes)
        features->is_source = features->planes[FEATURE_COUNT - 1] + area;
    return bytes;
}

static bool find_sources(Features *features) {
    const Sketch *sketch = &features->sketch;
    const size_t area = area_of(sketch);
    i32 *seen = calloc(2 * area, sizeof *seen);
    if (!seen)
        return false;
    for (size_t at = 0; at < area; at++)
        seen[at] = sketch->kinds[at] == PIXEL_SEEN;
    sum_box(sketch, seen, WINDOW_REACH, WINDOW_REACH - 1, seen + area);
    for (size_t at = 0; at < area; at++)
        features->is_source[at] = seen[at] == WINDOW_AREA;
    free(seen);
    return true;
}

static void find_colors(Features *features) {
    const Sketch *sketch = &features->sketch;
    for (size_t at = 0; at < area_of(sketch); at++) {
        const int first = sketch->colors[0][at], second = sketch->colors[1][at];
        const int third = sketch->colors[2][at];
        const int luma = sketch->is_rgb ? (first + 2 * second + third) / 4 : first;
        const int blue = sketch->is_rgb ? (third - luma) / 2 : second - 32768;
        const int red = sketch->is_rgb ? (first - luma) / 2 : third - 32768;
        features->planes[FEATURE_LUMA][at] = (u8)(luma >> 8);
        features->planes[FEATURE_BLUE][at] = (u8)(CLAMP(32768 + CHROMA_GAIN * blue, 0, 65535) >> 8);
        features->planes[FEATURE_RED][at] = (u8)(CLAMP(32768 + CHROMA_GAIN * red, 0, 65535) >> 8);
    }
}

void features_to_colors(const Sketch *sketch, int differences[3]) {
    const int luma = 256 * differences[0], blue = 256 * differences[1] / CHROMA_GAIN;
    const int red = 256 * differences[2] / CHROMA_GAIN;
    differences[0] = sketch->is_rgb ? luma + 2 * red : luma;
    differences[1] = sketch->is_rgb ? luma - red - blue : blue;
    differences[2] = sketch->is_rgb ? luma + 2 * blue : red;
}

/* The root makes a little texture differ from none as much as a lot does from some. */
static bool find_strengths(Features *features) {
    const Sketch *sketch = &features->sketch;
    const size_t area = area_of(sketch), width = sketch->width;
    const u16 *values = sketch->colors[sketch->is_rgb];
    i32 *steps = calloc(3 * area, sizeof *steps);
    if (!steps)
        return false;
    i32 *seen = steps + area;
    for (size_t at = 0; at < area; at++) {
        const size_t right = at + ((at + 1) % width != 0),
                     below = at + width < area ? at + width : at;
        seen[at] = !(sketch->depths[at] | sketch->depths[right] | sketch->depths[below]);
        steps[at] = seen[at] * (abs(values[right] - values[at]) + abs(values[below] - values[at]));
    }
    sum_box(sketch, steps, STRENGTH_RADIUS, STRENGTH_RADIUS, seen + area);
    sum_box(sketch, seen, STRENGTH_RADIUS, STRENGTH_RADIUS, seen + area);
    for (size_t at = 0; at < area; at++) {
        const double root = sqrt((double)steps[at] / MAX(seen[at], 1));
        features->planes[FEATURE_STRENGTH][at] = (u8)MIN(root, 255);
    }
    free(steps);
    return true;
}

bool features_of_sketch(Features *features, const Sketch *sketch) {
    *features = (Features){*sketch, .count = 1 + sketch->components};
    if (!allocate(features, 0))
        return false;
    find_colors(features);
    return find_strengths(features) && find_sources(features);
}

static void halve_pixel(Features *features, const Features *finer, int at) {
    const Sketch *from = &finer->sketch;
    Sketch *to = &features->sketch;
    int sums[FEATURE_COUNT] = {0};
    to->kinds[at] = PIXEL_SEEN;
    for (int corner = 0; corner < 4; corner++) {
        const int own =
            (at / to->width * 2 + corner / 2) * from->width + at % to->width * 2 + corner % 2;
        if (from->kinds[own] != PIXEL_SEEN && to->kinds[at] != PIXEL_GAP)
            to->kinds[at] = from->kinds[own];
        to->depths[at] = MAX(to->depths[at], DIVIDE_UP(from->depths[own], 2));
        to->textures[at] = MAX(to->textures[at], from->textures[own]);
        for (int plane = 0; plane < FEATURE_COUNT; plane++)
            sums[plane] += finer->planes[plane][own];
    }
    for (int plane = 0; plane < FEATURE_COUNT; plane++)
        features->planes[plane][at] = (u8)((sums[plane] + 2) / 4);
}

bool features_halved(Features *features, const Features *finer) {
    *features = (Features){finer->sketch, .count = finer->count};
    Sketch *sketch = &features->sketch;
    sketch->width /= 2;
    sketch->height /= 2;
    u8 *spare = allocate(features, sizeof *sketch->depths + 2);
    if (!spare)
        return false;
    sketch->depths = (u16 *)spare;
    sketch->kinds = (u8 *)(sketch->depths + area_of(sketch));
    sketch->textures = sketch->kinds + area_of(sketch);
    for (int at = 0; at < sketch->width * sketch->height; at++)
        halve_pixel(features, finer, at);
    return find_sources(features);
}
