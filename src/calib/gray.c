#include "calib/gray.h"

#include <math.h>
#include <string.h>
#include <weft/convert.h>
#include <weft/scale.h>

#include "base/cpu_level.h"
#include "base/error.h"
#include "base/exact_math.h"
#include "base/image.h"

enum { SMALLEST_SIDE = 24 };

static WeftImage gray_image(const Gray *gray) {
    WeftImage image = {.format = WEFT_FORMAT_GRAY, .width = gray->width, .height = gray->height};
    weft_image_wrap(&image, gray->pixels);
    return image;
}

static WeftStatus alloc_smaller(Gray *gray, int width, int height, int factor, WeftError *error) {
    gray->width = DIVIDE_UP(width, factor);
    gray->height = DIVIDE_UP(height, factor);
    gray->pixels = malloc((size_t)gray->width * gray->height);
    return gray->pixels ? WEFT_OK : FAIL_MEMORY(error);
}

/* Sensor values are linear and may use few of their bits, so this stretches them to full range and
 * applies a gamma of 2. */
static void develop(const WeftImage *linear, const Gray *gray) {
    const size_t count = (size_t)gray->width * gray->height;
    const uint8_t *bytes = linear->planes[0].data;
    const uint16_t *words = linear->planes[0].data;
    const bool wide = linear->format == WEFT_FORMAT_GRAY16;
    int low = UINT16_MAX, high = 0;
    for (size_t i = 0; i < count; i++) {
        const int value = wide ? words[i] : bytes[i];
        low = MIN(low, value);
        high = MAX(high, value);
    }
    for (size_t i = 0; i < count; i++) {
        const double fraction = (double)((wide ? words[i] : bytes[i]) - low) / MAX(high - low, 1);
        gray->pixels[i] = (uint8_t)(255 * sqrt(fraction) + 0.5);
    }
}

/* Returns the median of the values that are not black, which a fisheye's surround is. */
static double median_code(const uint16_t *codes, size_t count) {
    enum { SHIFT = 6, BINS = 65536 >> SHIFT };
    size_t counts[BINS] = {0};
    for (size_t i = 0; i < count; i++)
        counts[codes[i] >> SHIFT]++;
    int bin = 1;
    for (size_t seen = counts[1]; bin < BINS - 1 && 2 * seen < count - counts[0];)
        seen += counts[++bin];
    return (bin + 0.5) * (1 << SHIFT);
}

/* Radiance may have any scale. An S-shaped curve about its median gives it a photo's contrast, and
 * clips nothing. */
static WeftStatus expose(WeftDevice *device, WeftImage radiance, Pyramid *pyramid,
                         WeftError *error) {
    const double white_code = 8192, power = 6;
    const Gray *gray = pyramid->levels;
    WeftImage luma = {.format = WEFT_FORMAT_GRAY16, .width = gray->width, .height = gray->height};
    TRY(weft_image_alloc(&luma, error));
    radiance.color.transfer = 0;
    const WeftStatus status = weft_convert(device, &radiance, &luma, error);
    const uint16_t *codes = luma.planes[0].data;
    const size_t count = status ? 0 : (size_t)gray->width * gray->height;
    const double key = median_code(codes, count);
    pyramid->stops = power * exact_log(key / white_code) / exact_log(2);
    for (size_t i = 0; i < count; i++) {
        const double ratio = codes[i] / key, lifted = ratio * ratio * ratio * ratio;
        gray->pixels[i] = (uint8_t)(255 * lifted / (1 + lifted) + 0.5);
    }
    weft_image_free(&luma);
    return status;
}

static WeftStatus make_gray(WeftDevice *device, const WeftImage *frame, Pyramid *pyramid,
                            WeftError *error) {
    const WeftImage target = gray_image(pyramid->levels);
    return frame->color.transfer == WEFT_TRANSFER_RADIANCE
               ? expose(device, *frame, pyramid, error)
               : weft_convert(device, frame, &target, error);
}

static WeftStatus reduce(WeftDevice *device, WeftImage frame, bool mosaic, Pyramid *pyramid,
                         WeftError *error) {
    const Gray *gray = pyramid->levels;
    const int factor = (int)pyramid->factor;
    if (factor == 1)
        return make_gray(device, &frame, pyramid, error);
    if (mosaic) {
        const bool wide = weft_format_info(frame.format)->sample_bytes == 2;
        frame.format = wide ? WEFT_FORMAT_GRAY16 : WEFT_FORMAT_GRAY;
        frame.bits = 0;
    }
    WeftImage small = {
        .format = frame.format, .width = gray->width, .height = gray->height, .color = frame.color};
    TRY(weft_image_alloc(&small, error));
    WeftStatus status = weft_scale_down(device, &frame, &small, factor, NULL, error);
    if (status == WEFT_OK && mosaic)
        develop(&small, gray);
    else if (status == WEFT_OK)
        status = make_gray(device, &small, pyramid, error);
    weft_image_free(&small);
    return status;
}

static WeftStatus reduce_mipi(WeftDevice *device, const WeftImage *frame, Pyramid *pyramid,
                              WeftError *error) {
    WeftImage words = image_unpacked(frame);
    TRY(weft_image_alloc(&words, error));
    WeftStatus status = weft_convert(device, frame, &words, error);
    if (status == WEFT_OK)
        status = reduce(device, words, true, pyramid, error);
    weft_image_free(&words);
    return status;
}

static WeftStatus build(Pyramid *pyramid, WeftDevice *device, const WeftImage *frame,
                        double max_pixels, WeftError *error) {
    const bool mosaic = weft_format_info(frame->format)->model == WEFT_MODEL_BAYER;
    const int least = (int)ceil(sqrt((double)frame->width * frame->height / max_pixels));
    /* A block with even sides holds every colour of a Bayer mosaic. */
    const int factor = ROUND_UP(least, mosaic ? 2 : 1);
    pyramid->factor = pyramid->factor_down = factor;
    Gray *level = pyramid->levels;
    TRY(alloc_smaller(level, frame->width, frame->height, factor, error));
    TRY(image_is_mipi(frame) ? reduce_mipi(device, frame, pyramid, error)
                             : reduce(device, *frame, mosaic, pyramid, error));
    for (pyramid->count = 1;
         pyramid->count < MAX_LEVELS && MIN(level->width, level->height) >= 2 * SMALLEST_SIDE;
         pyramid->count++, level++) {
        TRY(alloc_smaller(level + 1, level->width, level->height, 2, error));
        const WeftImage source = gray_image(level), target = gray_image(level + 1);
        TRY(weft_scale_down(device, &source, &target, 2, NULL, error));
    }
    return WEFT_OK;
}

/* The reading is a loop of its own, so that the two round it become vector code. A position on the
 * last column or row counts as the far end of the step before it. */
WIDE_LOOPS static void sample_in_steps(Gray gray, const float *xs, const float *ys, int count,
                                       float *restrict values) {
    float across[MOST_SAMPLES], down[MOST_SAMPLES];
    int offsets[MOST_SAMPLES];
    uint8_t above[MOST_SAMPLES][2], below[MOST_SAMPLES][2];
    for (int i = 0; i < count; i++) {
        const float x = CLAMP(xs[i], 0, gray.width - 1), y = CLAMP(ys[i], 0, gray.height - 1);
        const int column = MIN((int)x, gray.width - 2), row = MIN((int)y, gray.height - 2);
        offsets[i] = row * gray.width + column;
        across[i] = x - column;
        down[i] = y - row;
    }
    for (int i = 0; i < count; i++) {
        memcpy(above[i], gray.pixels + offsets[i], sizeof above[i]);
        memcpy(below[i], gray.pixels + offsets[i] + gray.width, sizeof below[i]);
    }
    for (int i = 0; i < count; i++) {
        const float top = above[i][0] + across[i] * (above[i][1] - above[i][0]);
        const float bottom = below[i][0] + across[i] * (below[i][1] - below[i][0]);
        values[i] = top + down[i] * (bottom - top);
    }
}

void gray_sample_many(const Gray *gray, const float *xs, const float *ys, int count,
                      float *values) {
    if (MIN(gray->width, gray->height) > 1)
        sample_in_steps(*gray, xs, ys, count, values);
    else
        for (int i = 0; i < count; i++)
            values[i] = gray_sample(gray, xs[i], ys[i]);
}

WeftStatus pyramid_create(Pyramid *pyramid, WeftDevice *device, const WeftImage *frame,
                          double max_pixels, WeftError *error) {
    *pyramid = (Pyramid){0};
    const WeftStatus status = build(pyramid, device, frame, max_pixels, error);
    if (status != WEFT_OK)
        pyramid_free(pyramid);
    return status;
}

void pyramid_free(Pyramid *pyramid) {
    for (int level = 0; level < MAX_LEVELS; level++)
        free(pyramid->levels[level].pixels);
    *pyramid = (Pyramid){0};
}
