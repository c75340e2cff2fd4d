#include "checker.h"

#include "base/image.h"
#include "ops/convert.h"
#include "ops/demosaic.h"

static void draw_sensor(Check *check, int bits, WeftSensor *sensor) {
    weft_sensor_defaults(sensor, sizeof *sensor);
    sensor->white = check_random(check, 200, (1 << bits) - 1);
    for (int site = 0; site < 4; site++) {
        sensor->black[site] = check_random(check, 0, 199);
        sensor->gains[site] = check_random(check, 100, check_random(check, 0, 5) ? 300 : 6400);
    }
    const int reach = check_random(check, 0, 2) ? 100 : 500;
    for (int index = 0; index < 9; index++)
        sensor->matrix[index / 3][index % 3] = check_random(check, -reach, reach) / 100.0;
    sensor->clip = check_random(check, 0, 1) ? 0 : check_random(check, 200, (int)sensor->white);
    sensor->ev = check_random(check, 0, 1) ? 0 : check_random(check, -100, 100) / 10.0;
    sensor->orientation = check_random(check, 1, 8);
}

static void time_demosaic(Check *check, const WeftDemosaicParams *params) {
    const WeftImage source = check_image(check, WEFT_FORMAT_BAYER_RGGB16, 3840, 2160);
    const WeftImage target = check_image(check, WEFT_FORMAT_RGB48, 3840, 2160);
    check_describe(check, "3840x2160, 16 bits");
    demosaic_queue(check->device, &source, &target, params);
}

static void check_method(Check *check, WeftDemosaicMethod method) {
    WeftDemosaicParams params;
    weft_demosaic_defaults(&params, sizeof params);
    params.method = method;
    if (check->timing) {
        time_demosaic(check, &params);
        return;
    }
    /* Mostly small; now and then wider or higher than any device's tile. */
    const int width = check_random(check, 2, check_random(check, 0, 4) ? 70 : 520);
    const int height = check_random(check, 2, width > 70 || check_random(check, 0, 2) ? 12 : 90);
    const bool is_full_colour = method == WEFT_DEMOSAIC_BILINEAR && !check_random(check, 0, 2);
    const WeftFormat format =
        is_full_colour
            ? WEFT_FORMAT_RGB48
            : (WeftFormat)check_random(check, WEFT_FORMAT_BAYER_RGGB8, WEFT_FORMAT_BAYER_GBRG12P);
    WeftImage source = check_image(check, format, width, height);
    const int depth = weft_format_info(format)->depth;
    source.bits =
        is_full_colour || check_random(check, 0, 1) ? depth : check_random(check, 8, depth);
    params.radius = check_random(check, 0, 3) ? 1 : 2;
    params.median = check_random(check, 0, check_random(check, 0, 5) ? 2 : WEFT_MAX_MEDIAN_PASSES);
    params.keep_values = check_random(check, 0, 1);
    params.linear = check_random(check, 0, 1);
    WeftSensor sensor;
    draw_sensor(check, source.bits, &sensor);
    params.sensor = is_full_colour || check_random(check, 0, 1) ? &sensor : NULL;

    WeftImage target = {0};
    weft_demosaic_describe(&source, &params, &target, NULL);
    target = check_image(check, check_random(check, 0, 1) ? WEFT_FORMAT_RGB24 : WEFT_FORMAT_RGB48,
                         target.width, target.height);
    const bool is_radiance = target.format == WEFT_FORMAT_RGB48 && check_random(check, 0, 1);
    target.color.transfer = is_radiance ? WEFT_TRANSFER_RADIANCE : 0;
    check_describe(check, "%s %dx%d of %d bits to %s, radius %d, %d passes, orientation %d",
                   weft_format_info(format)->name, width, height, source.bits,
                   is_radiance ? "radiance" : weft_format_info(target.format)->name, params.radius,
                   params.median, params.sensor ? sensor.orientation : 0);
    demosaic_queue(check->device, &source, &target, &params);
}

void check_demosaic_ahd(Check *check) {
    check_method(check, WEFT_DEMOSAIC_AHD);
}

void check_demosaic_bilinear(Check *check) {
    check_method(check, WEFT_DEMOSAIC_BILINEAR);
}

void check_demosaic_fine(Check *check) {
    check_method(check, WEFT_DEMOSAIC_FINE);
}

void check_unpack(Check *check) {
    const WeftFormat format =
        check->timing ? WEFT_FORMAT_BAYER_RGGB10P
                      : check_random(check, WEFT_FORMAT_BAYER_RGGB10P, WEFT_FORMAT_BAYER_GBRG12P);
    const int width = check->timing ? 3840 : check_random(check, 1, 200);
    const int height = check->timing ? 2160 : check_random(check, 1, 10);
    check_describe(check, "%s %dx%d", weft_format_info(format)->name, width, height);
    const WeftImage source = check_image(check, format, width, height);
    const WeftImage target = check_image(check, image_unpacked(&source).format, width, height);
    convert_queue(check->device, &source, &target);
}
