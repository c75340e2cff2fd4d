#include "media/stills/stills.h"

#include <math.h>
#include <tiffio.h>

static int ignore_message(TIFF *tiff, void *user, const char *module, const char *format,
                          va_list arguments) {
    (void)tiff, (void)user, (void)module, (void)format, (void)arguments;
    return 1;
}

TIFFOpenOptions *tiff_quiet_options(void) {
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options)
        return NULL;
    TIFFOpenOptionsSetErrorHandlerExtR(options, ignore_message, NULL);
    TIFFOpenOptionsSetWarningHandlerExtR(options, ignore_message, NULL);
    return options;
}

TIFF *tiff_open_quietly(const char *name) {
    TIFFOpenOptions *options = tiff_quiet_options();
    if (!options)
        return NULL;
    TIFF *tiff = TIFFOpenExt(name, "rm", options);
    TIFFOpenOptionsFree(options);
    return tiff;
}

static double find_real(TIFF *tiff, uint32_t tag) {
    float value = 0;
    return TIFFGetField(tiff, tag, &value) && isfinite(value) ? value : 0;
}

static int find_short(TIFF *tiff, uint32_t tag) {
    uint16_t value = 0;
    TIFFGetField(tiff, tag, &value);
    return value;
}

static int find_side(TIFF *tiff, uint32_t tag) {
    uint32_t value = 0;
    TIFFGetField(tiff, tag, &value);
    return value <= INT32_MAX ? (int)value : INT32_MAX;
}

/* Returns a position in pixels. A TIFF stores it in the unit of its resolution, such as inches. */
static int find_position(TIFF *tiff, uint32_t position, uint32_t resolution) {
    const double scale = find_real(tiff, resolution);
    const double pixels = find_real(tiff, position) * (scale > 0 ? scale : 1);
    return (int)lround(fmin(fmax(pixels, -1e9), 1e9));
}

int tiff_sample_bits(const char *name) {
    TIFF *tiff = tiff_open_quietly(name);
    if (!tiff)
        return 0;
    const int bits = find_short(tiff, TIFFTAG_BITSPERSAMPLE);
    TIFFClose(tiff);
    return bits;
}

void tiff_describe(const char *name, WeftMediaInfo *info) {
    TIFF *tiff = tiff_open_quietly(name);
    if (!tiff)
        return;
    info->placement = (WeftPlacement){find_position(tiff, TIFFTAG_XPOSITION, TIFFTAG_XRESOLUTION),
                                      find_position(tiff, TIFFTAG_YPOSITION, TIFFTAG_YRESOLUTION),
                                      find_side(tiff, TIFFTAG_PIXAR_IMAGEFULLWIDTH),
                                      find_side(tiff, TIFFTAG_PIXAR_IMAGEFULLLENGTH)};
    TIFFClose(tiff);
}
