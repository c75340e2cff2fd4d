#include "media/mosaic.h"

#include "base/h273.h"
#include "base/util.h"
#include "media/pixels.h"
#include "media/report.h"

#include <weft/demosaic.h>

typedef struct Mosaic {
    WeftStatus (*read)(Source *source, Frame **frame, WeftError *error);
    WeftImage picture;   /* This is the format and size of the mosaic. */
    FramePool *pool;     /* These frames hold the samples when they have to be gathered. */
    CameraSensor camera; /* Its sensor has no size unless the pictures are to be developed. */
    WeftDevice *demosaic_device;
    Frame *still; /* A still that was read early, to find its pattern, is kept here. */
    bool is_checked;
} Mosaic;

/* For each pattern, this gives the RGB component at each site of the top-left 2x2 block. */
static const int colors[][4] = {[WEFT_PATTERN_RGGB] = {0, 1, 1, 2},
                                [WEFT_PATTERN_BGGR] = {2, 1, 1, 0},
                                [WEFT_PATTERN_GRBG] = {1, 0, 2, 1},
                                [WEFT_PATTERN_GBRG] = {1, 2, 0, 1}};

static WeftPattern pattern_of(WeftFormat format) {
    /* A linear DNG's sensor is described as if it were RGGB. */
    if (format == WEFT_FORMAT_RGB48)
        return WEFT_PATTERN_RGGB;
    return (WeftPattern)(WEFT_PATTERN_RGGB + (format - WEFT_FORMAT_BAYER_RGGB8) % 4);
}

/* Finds the pattern of an RGB picture that holds one colour at each site, and zeros in the other
 * two. Returns WEFT_PATTERN_NONE unless exactly one pattern fits. */
static WeftPattern find_pattern(const WeftImage *image) {
    bool is_used[4][3] = {{false}};
    for (int y = 0; y < image->height; y++)
        for (int x = 0; x < image->width; x++)
            for (int component = 0; component < 3; component++)
                is_used[y % 2 * 2 + x % 2][component] |= image_sample(image, component, x, y) != 0;
    WeftPattern found = WEFT_PATTERN_NONE;
    for (WeftPattern pattern = WEFT_PATTERN_RGGB; pattern <= WEFT_PATTERN_GBRG; pattern++) {
        bool fits = true;
        for (int at = 0; at < 12; at++)
            fits &= !is_used[at / 3][at % 3] || colors[pattern][at / 3] == at % 3;
        if (fits && found)
            return WEFT_PATTERN_NONE;
        found = fits ? pattern : found;
    }
    return found;
}

static void unref_wrapped(void *frame) {
    frame_unref((Frame **)&frame);
}

static WeftStatus take_samples(const Mosaic *mosaic, Frame *given, Frame **frame,
                               WeftError *error) {
    const WeftFormatInfo *info = weft_format_info(given->image.format);
    WeftImage image = mosaic->picture;
    if (image.format == given->image.format ||
        (info->components[0].step == info->sample_bytes && !info->shift)) {
        image.planes[0] = given->image.planes[0];
        TRY(frame_wrap(&image, unref_wrapped, frame_ref(given), frame, error));
        (*frame)->is_spooled = given->is_spooled;
        return WEFT_OK;
    }
    TRY(frame_pool_take(mosaic->pool, frame, error));
    const int *sites = colors[pattern_of(image.format)];
    for (int y = 0; y < image.height; y++) {
        uint8_t *row = image_row(&(*frame)->image, 0, y);
        for (int x = 0; x < image.width; x++) {
            const int component = info->model == WEFT_MODEL_RGB ? sites[y % 2 * 2 + x % 2] : 0;
            const int value = image_sample(&given->image, component, x, y);
            if (info->sample_bytes == 1)
                row[x] = (uint8_t)value;
            else
                ((uint16_t *)row)[x] = (uint16_t)value;
        }
    }
    return WEFT_OK;
}

/* Refuses samples that lie in the top bits of their words, since they would give a white
 * picture. */
static WeftStatus check_bits(const Source *source, const WeftImage *image, WeftError *error) {
    int64_t beyond = 0;
    const bool has_spare_bits = image_bits(image) < weft_format_info(image->format)->depth;
    for (int y = 0; y < image->height && has_spare_bits; y++)
        for (int x = 0; x < image->width; x++)
            beyond += image_sample(image, 0, x, y) >> image->bits != 0;
    if (2 * beyond > (int64_t)image->width * image->height)
        return FAIL(error, WEFT_ERROR_DATA,
                    "%s: most samples do not fit in %d bits; if they fill the top of their words, "
                    "leave the number of bits out",
                    source->info.name, image->bits);
    return WEFT_OK;
}

static WeftStatus develop(const Source *source, const WeftImage *samples, Frame **frame,
                          WeftError *error) {
    WeftDemosaicParams params;
    weft_demosaic_defaults(&params, sizeof params);
    params.sensor = &source->mosaic->camera.sensor;
    TRY(frame_alloc(&source->info.picture, frame, error));
    return weft_demosaic(source->mosaic->demosaic_device, samples, &(*frame)->image, &params,
                         error);
}

static WeftStatus read_mosaic(Source *source, Frame **frame, WeftError *error) {
    Mosaic *mosaic = source->mosaic;
    Frame *given = mosaic->still ? frame_ref(mosaic->still) : NULL, *samples = NULL;
    if (!given)
        TRY(mosaic->read(source, &given, error));
    if (!given)
        return WEFT_OK;
    WeftStatus status = take_samples(mosaic, given, &samples, error);
    if (!status && !mosaic->is_checked)
        status = check_bits(source, &samples->image, error);
    mosaic->is_checked = true;
    if (!status && mosaic->demosaic_device)
        status = develop(source, &samples->image, frame, error);
    else if (!status)
        *frame = frame_ref(samples);
    if (status) {
        frame_unref(frame);
    } else {
        (*frame)->time = given->time;
        (*frame)->duration = given->duration;
    }
    frame_unref(&samples);
    frame_unref(&given);
    return status;
}

static WeftStatus choose_pattern(Source *source, WeftPattern *pattern, WeftError *error) {
    const WeftFormat format = source->info.picture.format;
    const WeftModel model = weft_format_info(format)->model;
    *pattern = source->params.pattern == WEFT_PATTERN_FIND ? 0 : source->params.pattern;
    if (!*pattern && model == WEFT_MODEL_BAYER)
        *pattern = pattern_of(format);
    if (!*pattern && model == WEFT_MODEL_RGB && source->info.still) {
        TRY(source->read(source, &source->mosaic->still, error));
        *pattern = find_pattern(&source->mosaic->still->image);
    }
    if (!*pattern || model == WEFT_MODEL_DETAIL)
        return FAIL(error, WEFT_ERROR_DATA,
                    "%s: does not say which Bayer pattern it has; if it is a mosaic, give the "
                    "colours of its top-left block",
                    source->info.name);
    return WEFT_OK;
}

/* Copies the file's sensor, or makes a plain one with this black level. If the caller
 * overrides the pattern, each gain moves with its colour. */
static void adopt_sensor(Mosaic *mosaic, const WeftMediaInfo *info, double black) {
    CameraSensor *camera = &mosaic->camera;
    const CameraSensor *own = (const CameraSensor *)info->sensor;
    const int *wanted = colors[pattern_of(mosaic->picture.format)];
    *camera = own ? *own : (CameraSensor){.primaries = PRIMARIES_BT709};
    if (!own)
        weft_sensor_defaults(&camera->sensor, sizeof camera->sensor);
    for (int site = 0; site < 4; site++) {
        camera->colors[site] = wanted[site];
        if (!own)
            camera->sensor.black[site] = black;
        for (int other = 0; own && own->colors[site] != wanted[site] && other < 4; other++)
            if (own->colors[other] == wanted[site])
                camera->sensor.gains[site] = own->sensor.gains[other];
    }
}

static WeftStatus prepare_sensor(Source *source, WeftImage *photo, WeftError *error) {
    Mosaic *mosaic = source->mosaic;
    const double black = source->params.black;
    const int bits = image_bits(&mosaic->picture), white = (1 << bits) - 1;
    if (!source->info.sensor && !(black >= 0 && black + 1 <= white))
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "the black level is %g, and samples of %d bits are white at %d; give it in "
                    "their own units",
                    black, bits, white);
    adopt_sensor(mosaic, &source->info, black);
    TRY(camera_color_adjust(&mosaic->camera, &source->params, error));
    /* The colour is that of the developed picture, which a stitcher passes on. */
    mosaic->picture.color =
        (WeftColor){.primaries = mosaic->camera.primaries, .transfer = TRANSFER_SRGB};
    WeftDemosaicParams params;
    weft_demosaic_defaults(&params, sizeof params);
    params.sensor = source->info.sensor = &mosaic->camera.sensor;
    return weft_demosaic_describe(&mosaic->picture, &params, photo, error);
}

static WeftStatus prepare_developing(Source *source, const WeftImage *photo, WeftError *error) {
    if (!source->params.undeveloped || !source->params.keeps_radiance)
        source->info.sensor = NULL;
    source->info.picture = *photo;
    if (source->params.keeps_radiance)
        source->info.picture.color.transfer = WEFT_TRANSFER_RADIANCE;
    const WeftDeviceParams host = {sizeof host, "cpu", .threads = source->params.threads};
    return weft_device_open(&host, &source->mosaic->demosaic_device, error);
}

static WeftFormat mosaic_format(const WeftFormatInfo *samples, WeftPattern pattern) {
    WeftFormat first = samples->depth == 8 ? WEFT_FORMAT_BAYER_RGGB8 : WEFT_FORMAT_BAYER_RGGB16;
    if (samples->group_samples)
        first = samples->depth == 10 ? WEFT_FORMAT_BAYER_RGGB10P : WEFT_FORMAT_BAYER_RGGB12P;
    return (WeftFormat)(first + pattern - WEFT_PATTERN_RGGB);
}

static WeftStatus describe_samples(Source *source, WeftImage *picture, WeftError *error) {
    const WeftReaderParams *params = &source->params;
    const WeftMediaInfo *info = &source->info;
    const WeftFormatInfo *format = weft_format_info(info->picture.format);
    *picture = info->picture;
    if (info->sensor && format->model == WEFT_MODEL_RGB &&
        (!params->pattern || params->pattern == WEFT_PATTERN_FIND))
        return WEFT_OK;
    WeftPattern pattern;
    TRY(choose_pattern(source, &pattern, error));
    if (params->bits > format->depth)
        return FAIL(error, WEFT_ERROR_DATA, "%s: has %d-bit samples, which cannot hold %d bits",
                    info->name, format->depth, params->bits);
    *picture = (WeftImage){.format = mosaic_format(format, pattern),
                           .width = info->picture.width,
                           .height = info->picture.height,
                           .bits = params->bits          ? params->bits
                                   : format->depth == 10 ? 10
                                                         : info->picture.bits};
    return WEFT_OK;
}

static void warn_of_no_effect(Source *source, bool is_mosaic, bool has_sensor) {
    const WeftReaderParams *params = &source->params;
    if (params->black && (source->info.sensor || !is_mosaic))
        SOURCE_WARN(source, "%s, so the one that is given has no effect",
                    has_sensor ? "states its own black level" : "is no mosaic with a black level");
    if (gives_white_balance(params) && !has_sensor)
        SOURCE_WARN(source, "is no camera raw file or mosaic, so the white balance has no effect");
    if (params->ev && !has_sensor)
        SOURCE_WARN(source, "is no camera raw file, so the change of exposure has no effect%s",
                    is_mosaic ? "; to develop a mosaic, give it a white balance" : "");
}

WeftStatus mosaic_attach(Source *source, WeftError *error) {
    const WeftReaderParams *params = &source->params;
    WeftMediaInfo *info = &source->info;
    const bool is_mosaic = params->pattern || params->bits ||
                           weft_format_info(info->picture.format)->model == WEFT_MODEL_BAYER;
    const bool has_sensor =
        info->sensor || (is_mosaic && (gives_white_balance(params) || params->black));
    warn_of_no_effect(source, is_mosaic, has_sensor);
    if (!params->pattern && !params->bits && !has_sensor)
        return WEFT_OK;
    Mosaic *mosaic = source->mosaic = calloc(1, sizeof *mosaic);
    if (!mosaic)
        return FAIL_MEMORY(error);
    TRY(describe_samples(source, &mosaic->picture, error));
    WeftImage photo;
    if (has_sensor)
        TRY(prepare_sensor(source, &photo, error));
    TRY(frame_pool_create(&mosaic->picture, source_pinning_device(source), &mosaic->pool, error));
    info->picture = mosaic->picture;
    mosaic->read = source->read;
    source->read = read_mosaic;
    const bool stays_raw =
        params->undeveloped && (params->pattern || info->picture.format != WEFT_FORMAT_RGB48);
    return has_sensor && !stays_raw ? prepare_developing(source, &photo, error) : WEFT_OK;
}

CameraSensor *mosaic_sensor(const Source *source) {
    Mosaic *mosaic = source ? source->mosaic : NULL;
    return mosaic && mosaic->camera.sensor.size ? &mosaic->camera : NULL;
}

void mosaic_detach(Source *source) {
    if (!source->mosaic)
        return;
    frame_unref(&source->mosaic->still);
    frame_pool_destroy(source->mosaic->pool);
    weft_device_close(source->mosaic->demosaic_device);
    free(source->mosaic);
    source->mosaic = NULL;
}
