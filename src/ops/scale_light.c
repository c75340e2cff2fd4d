#include "ops/scale_light.h"

#include "base/error.h"
#include "base/image.h"
#include "device/device.h"
#include "light/radiance.h"
#include "ops/convert.h"

typedef struct Scaling {
    WeftImage source, target; /* Both are on the host. */
    int factor, channels;
} Scaling;

static void average_block(const Scaling *scaling, int left, int top, uint16_t *result) {
    const int channels = scaling->channels, colors = MIN(channels, 3);
    const int columns = MIN(scaling->factor, scaling->source.width - left);
    const int rows = MIN(scaling->factor, scaling->source.height - top);
    double light[3] = {0}, weights = 0;
    for (int y = top; y < top + rows; y++) {
        const uint16_t *pixel =
            (const uint16_t *)image_row(&scaling->source, 0, y) + (size_t)left * channels;
        for (int x = 0; x < columns; x++, pixel += channels) {
            const double weight = channels == 4 ? pixel[3] : 1;
            for (int color = 0; color < colors; color++)
                light[color] += weight * light_of_code(pixel[color]);
            weights += weight;
        }
    }
    for (int color = 0; color < colors; color++) {
        const float code = code_of_light((float)(light[color] / MAX(weights, 1)));
        result[color] = (uint16_t)MIN(code + 0.5, RADIANCE_MOST);
    }
    if (channels == 4)
        result[3] = (uint16_t)(weights / (columns * rows) + 0.5);
}

static void average_row(void *context, int y, int worker) {
    (void)worker;
    const Scaling *scaling = context;
    uint16_t *pixel = (uint16_t *)image_row(&scaling->target, 0, y);
    for (int x = 0; x < scaling->target.width; x++, pixel += scaling->channels)
        average_block(scaling, x * scaling->factor, y * scaling->factor, pixel);
}

/* Gives the image itself if it is on the host, and otherwise new memory like it. */
static WeftStatus place_on_host(const WeftImage *image, WeftImage *host, WeftError *error) {
    if (image->memory == WEFT_MEMORY_HOST) {
        *host = *image;
        return WEFT_OK;
    }
    *host = (WeftImage){.format = image->format, .width = image->width, .height = image->height};
    return weft_image_alloc(host, error);
}

static WeftStatus average(WeftDevice *device, const WeftImage *source, const WeftImage *target,
                          Scaling *scaling, WeftError *error) {
    TRY(place_on_host(source, &scaling->source, error));
    TRY(place_on_host(target, &scaling->target, error));
    if (source->memory != WEFT_MEMORY_HOST)
        TRY(convert_values(device, source, &scaling->source, error));
    TRY(weft_device_finish(device, error));
    pool_run(device_pool(device), target->height, average_row, scaling);
    if (target->memory != WEFT_MEMORY_HOST)
        TRY(convert_values(device, &scaling->target, target, error));
    return weft_device_finish(device, error);
}

WeftStatus scale_light_down(WeftDevice *device, const WeftImage *source, const WeftImage *target,
                            int factor, WeftError *error) {
    Scaling scaling = {.factor = factor,
                       .channels = weft_format_info(source->format)->component_count};
    const WeftStatus status = average(device, source, target, &scaling, error);
    if (source->memory != WEFT_MEMORY_HOST)
        weft_image_free(&scaling.source);
    if (target->memory != WEFT_MEMORY_HOST)
        weft_image_free(&scaling.target);
    return status;
}
