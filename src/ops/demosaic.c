/* The public functions of weft/demosaic.h, and their validation. */
#include "ops/demosaic.h"

#include "base/error.h"
#include "base/image.h"
#include "base/params.h"
#include "ops/staging.h"

#include <math.h>

enum { MAX_GAIN_RATIO = 64, H273_BT709 = 1, H273_LINEAR = 8, H273_SRGB = 13 };

void weft_sensor_defaults(WeftSensor *sensor, size_t size) {
    const WeftSensor defaults = {
        .gains = {1, 1, 1, 1}, .matrix = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, .orientation = 1};
    params_write(sensor, size, &defaults, sizeof defaults);
}

void weft_demosaic_defaults(WeftDemosaicParams *params, size_t size) {
    const WeftDemosaicParams defaults = {.radius = 1, .median = -1};
    params_write(params, size, &defaults, sizeof defaults);
}

/* Each test is written so that a NaN fails it. */
static WeftStatus check_sensor(const WeftSensor *sensor, int bits, WeftError *error) {
    const double white = sensor->white ? sensor->white : (1 << bits) - 1;
    for (int site = 0; site < 4; site++) {
        if (!(sensor->black[site] >= 0 && sensor->black[site] + 1 <= white && white <= 65535))
            return FAIL(error, WEFT_ERROR_ARGUMENT,
                        "the sensor's black is %g and its white %g; expected them in that order, "
                        "within 0 to 65535",
                        sensor->black[site], white);
        if (sensor->clip && !(sensor->black[site] + 1 <= sensor->clip && sensor->clip <= white))
            return FAIL(error, WEFT_ERROR_ARGUMENT,
                        "the sensor clips at %g; expected that between its black and its white",
                        sensor->clip);
        for (int other = 0; other < 4; other++)
            if (!(sensor->gains[site] >= 1e-9 && sensor->gains[site] <= 1e9 &&
                  sensor->gains[site] <= MAX_GAIN_RATIO * sensor->gains[other]))
                return FAIL(error, WEFT_ERROR_ARGUMENT,
                            "the sensor's gains are %g, %g, %g and %g; expected positive ones "
                            "within a factor of %d",
                            sensor->gains[0], sensor->gains[1], sensor->gains[2], sensor->gains[3],
                            MAX_GAIN_RATIO);
    }
    for (int row = 0; row < 3; row++) {
        const double *weights = sensor->matrix[row];
        if (!(fabs(weights[0]) + fabs(weights[1]) + fabs(weights[2]) <= 15))
            return FAIL(
                error, WEFT_ERROR_ARGUMENT,
                "row %d of the sensor's matrix is %g, %g, %g; its magnitudes may add up to 15", row,
                weights[0], weights[1], weights[2]);
    }
    if (!(fabs(sensor->ev) <= WEFT_MAX_EV))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the sensor's ev is %g; expected -%d to %d",
                    sensor->ev, WEFT_MAX_EV, WEFT_MAX_EV);
    if (sensor->orientation < 1 || sensor->orientation > 8)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the sensor's orientation is %d; expected 1 to 8",
                    sensor->orientation);
    return WEFT_OK;
}

WeftStatus demosaic_settings_read(const WeftImage *source, const WeftDemosaicParams *theirs,
                                  DemosaicSettings *settings, WeftError *error) {
    TRY(image_check_description(source, "the source", error));
    const WeftFormatInfo *info = weft_format_info(source->format);
    WeftDemosaicParams *params = &settings->params;
    weft_demosaic_defaults(params, sizeof *params);
    TRY(params_read(params, sizeof *params, theirs, error));
    if (info->model != WEFT_MODEL_BAYER && !(source->format == WEFT_FORMAT_RGB48 && params->sensor))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the source is %s, which is no Bayer format",
                    info->name);
    if (source->width < 2 || source->height < 2)
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "the mosaic is %dx%d; it takes 2x2 to hold every colour", source->width,
                    source->height);
    if ((unsigned)params->method > WEFT_DEMOSAIC_FINE)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the method %d is unknown", (int)params->method);
    if (params->radius < 1 || params->radius > 2)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the radius is %d; expected 1 or 2",
                    params->radius);
    if (params->median < -1 || params->median > WEFT_MAX_MEDIAN_PASSES)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "%d median passes; expected 0 to %d",
                    params->median, WEFT_MAX_MEDIAN_PASSES);
    weft_sensor_defaults(&settings->sensor, sizeof settings->sensor);
    TRY(params_read(&settings->sensor, sizeof settings->sensor, params->sensor, error));
    if (params->sensor)
        params->sensor = &settings->sensor;
    return check_sensor(&settings->sensor, image_bits(source), error);
}

static bool sensors_match(const WeftSensor *a, const WeftSensor *b) {
    bool match = a->white == b->white && a->clip == b->clip && a->ev == b->ev &&
                 a->orientation == b->orientation;
    for (int site = 0; site < 4; site++)
        match &= a->black[site] == b->black[site] && a->gains[site] == b->gains[site];
    for (int at = 0; at < 9; at++)
        match &= a->matrix[at / 3][at % 3] == b->matrix[at / 3][at % 3];
    return match;
}

bool demosaic_settings_match(const DemosaicSettings *a, const DemosaicSettings *b) {
    const WeftDemosaicParams *one = &a->params, *other = &b->params;
    return one->method == other->method && one->radius == other->radius &&
           one->median == other->median && one->linear == other->linear &&
           one->keep_values == other->keep_values && !one->sensor == !other->sensor &&
           sensors_match(&a->sensor, &b->sensor);
}

static WeftImage describe_target(const WeftImage *source, const DemosaicSettings *settings) {
    const bool swaps_axes = settings->sensor.orientation >= 5;
    const bool is_deep = settings->params.sensor || weft_format_info(source->format)->depth > 8;
    WeftImage target = {
        .format = is_deep ? WEFT_FORMAT_RGB48 : WEFT_FORMAT_RGB24,
        .width = swaps_axes ? source->height : source->width,
        .height = swaps_axes ? source->width : source->height,
        .color = {.transfer = source->color.transfer, .primaries = source->color.primaries}};
    if (settings->params.sensor) {
        target.color.transfer = settings->params.linear ? H273_LINEAR : H273_SRGB;
        target.color.primaries = target.color.primaries ? target.color.primaries : H273_BT709;
    }
    return target;
}

WeftStatus weft_demosaic_describe(const WeftImage *source, const WeftDemosaicParams *params,
                                  WeftImage *target, WeftError *error) {
    DemosaicSettings settings;
    TRY(demosaic_settings_read(source, params, &settings, error));
    if (!target)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the target is NULL");
    *target = describe_target(source, &settings);
    return WEFT_OK;
}

WeftStatus weft_demosaic(WeftDevice *device, const WeftImage *source, const WeftImage *target,
                         const WeftDemosaicParams *params, WeftError *error) {
    DemosaicSettings settings;
    TRY(device_check_image(device, source, "the source", error));
    TRY(device_check_image(device, target, "the target", error));
    TRY(image_check_apart(source, target, error));
    TRY(demosaic_settings_read(source, params, &settings, error));
    if (target->format != WEFT_FORMAT_RGB24 && target->format != WEFT_FORMAT_RGB48)
        return FAIL(error, WEFT_ERROR_UNSUPPORTED, "the target is %s; expected rgb24 or rgb48le",
                    weft_format_info(target->format)->name);
    if (target->format != WEFT_FORMAT_RGB48 && demosaic_gives_radiance(target, &settings.params))
        return FAIL(error, WEFT_ERROR_UNSUPPORTED, "the target is rgb24; radiance needs rgb48le");
    const WeftImage wanted = describe_target(source, &settings);
    if (target->width != wanted.width || target->height != wanted.height)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the target is %dx%d; expected %dx%d",
                    target->width, target->height, wanted.width, wanted.height);
    if (settings.params.dump)
        TRY(demosaic_dump(device, source, &settings.params, error));
    const DemosaicPlan plan = demosaic_plan(source, target, &settings.params);
    return demosaic_run(device, &plan, source, target, error);
}
