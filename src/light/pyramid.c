#include "light/pyramid.h"

#include "base/error.h"
#include "base/image.h"

enum { VALUES = 256, COARSEST_SIDE = 20, COUNTING_STEP = 7 };

static WeftStatus allocate(Pyramid *pyramid, int count, const WeftImage *image, WeftError *error) {
    pyramid->count = count;
    for (int level = 0; level < count; level++) {
        PyramidLevel *at = &pyramid->levels[level];
        *at = (PyramidLevel){NULL, image->width >> level, image->height >> level};
        if (!(at->pixels = calloc(at->height, at->width)))
            return FAIL_MEMORY(error);
    }
    return WEFT_OK;
}

static void read_green_row(const Shot *shot, int y, uint8_t *restrict pixels) {
    const WeftFormatInfo *info = weft_format_info(shot->image.format);
    const int width = shot->image.width;
    if (info->sample_bytes == 1) {
        const uint8_t *green = image_row(&shot->image, 0, y) + (info->component_count > 1);
        for (size_t x = 0, step = info->component_count; x < (size_t)width; x++)
            pixels[x] = green[x * step];
        return;
    }
    RowSpan span;
    for (span.y = y, span.x = 0; span.x < width; span.x += SPAN_PIXELS) {
        span.count = MIN(SPAN_PIXELS, width - span.x);
        shot_read(shot, &span);
        for (int x = 0; x < span.count; x++)
            pixels[span.x + x] = (uint8_t)(MIN(span.colors[1][x], 1.0f) * (VALUES - 1) + 0.5f);
    }
}

/* Fills the finest level, and finds the share of its pixels that lie at or under each value. */
static void read_green(const Shot *shot, const PyramidLevel *level, double shares[VALUES]) {
    size_t counts[VALUES] = {0}, total = 0, below = 0;
    for (int y = 0; y < level->height; y++) {
        uint8_t *pixels = level->pixels + (size_t)y * level->width;
        read_green_row(shot, y, pixels);
        for (int x = y % COUNTING_STEP; x < level->width; x += COUNTING_STEP, total++)
            counts[pixels[x]]++;
    }
    for (int value = 0; value < VALUES; value++)
        shares[value] = (double)(below += counts[value]) / (double)MAX(total, 1);
}

/* Returns the mean value of the pixels whose rank lies between two shares. */
static double mean_between(const double shares[VALUES], double low, double high) {
    double sum = 0, total = 0, before = 0;
    for (int value = 0; value < VALUES; before = shares[value++]) {
        const double part = MIN(shares[value], high + 1e-9) - MAX(before, low - 1e-9);
        sum += MAX(part, 0) * value;
        total += MAX(part, 0);
    }
    return total > 0 ? sum / total : 0;
}

/* Returns the least share of each shot that is lost in black, or the greatest that is not clipped.
 */
static double common_share(double (*shares)[VALUES], bool clipped) {
    const int last = (int)(CLIP_ENDS * (VALUES - 1) + 0.5f) - 1;
    return clipped ? MIN(shares[0][last], shares[1][last]) : MAX(shares[0][1], shares[1][1]);
}

/* Matches the histograms: a value becomes the mean of both shots' values of its rank. */
static void equalize(const PyramidLevel *level, double (*shares)[VALUES], int side) {
    const double low = common_share(shares, false), high = MAX(common_share(shares, true), low);
    uint8_t table[VALUES] = {0};
    for (int value = 0; value < VALUES; value++) {
        const double from = CLAMP(value ? shares[side][value - 1] : 0, low, high);
        const double to = CLAMP(shares[side][value], low, high);
        table[value] =
            (uint8_t)((mean_between(shares[0], from, to) + mean_between(shares[1], from, to)) / 2 +
                      0.5);
    }
    uint8_t *pixels = level->pixels;
    for (size_t at = 0, count = (size_t)level->width * level->height; at < count; at++)
        pixels[at] = table[pixels[at]];
}

/* The taps 1 3 3 1 leave little aliasing, which would pull the alignment to whole pixels. */
static void halve(const PyramidLevel *from, const PyramidLevel *to, uint16_t *line) {
    const size_t width = from->width;
    for (int y = 0; y < to->height; y++) {
        const uint8_t *first = from->pixels + MAX(2 * y - 1, 0) * width;
        const uint8_t *middle = from->pixels + 2 * width * y;
        const uint8_t *last = from->pixels + MIN(2 * y + 2, from->height - 1) * width;
        for (size_t x = 0; x < width; x++)
            line[x + 1] = (uint16_t)(first[x] + 3 * (middle[x] + middle[width + x]) + last[x]);
        line[0] = line[1];
        line[width + 1] = line[width];
        uint8_t *row = to->pixels + (size_t)y * to->width;
        for (size_t x = 0, count = to->width; x < count; x++)
            row[x] = (uint8_t)((line[2 * x] + 3 * (line[2 * x + 1] + line[2 * x + 2]) +
                                line[2 * x + 3] + 32) >>
                               6);
    }
}

WeftStatus pyramids_of_pair(const Shot *const shots[2], Pyramid pyramids[2], WeftError *error) {
    const WeftImage *a = &shots[0]->image, *b = &shots[1]->image;
    const int side = MIN(MIN(a->width, a->height), MIN(b->width, b->height));
    int count = 1;
    while (side >> count >= COARSEST_SIDE)
        count++;
    double shares[2][VALUES];
    for (int index = 0; index < 2; index++) {
        TRY(allocate(&pyramids[index], count, &shots[index]->image, error));
        read_green(shots[index], pyramids[index].levels, shares[index]);
    }
    uint16_t *line = calloc(MAX(a->width, b->width) + 2, sizeof *line);
    if (!line)
        return FAIL_MEMORY(error);
    for (int index = 0; index < 2; index++) {
        const PyramidLevel *levels = pyramids[index].levels;
        equalize(levels, shares, index);
        for (int level = 1; level < count; level++)
            halve(&levels[level - 1], &levels[level], line);
    }
    free(line);
    return WEFT_OK;
}

void pyramid_release(Pyramid *pyramid) {
    for (int level = 0; level < pyramid->count; level++)
        free(pyramid->levels[level].pixels);
}
