#include "media/stills/exif_copy.h"
#include "media/stills/stills.h"

#include <math.h>
#include <tiffio.h>
#include <unistd.h>

static int ignore_message(TIFF *tiff, void *user, const char *module, const char *format,
                          va_list arguments) {
    (void)tiff, (void)user, (void)module, (void)format, (void)arguments;
    return 1;
}

/* Opens a TIFF with handlers that drop libtiff's messages, which it would otherwise print. */
static TIFF *open_quietly(const char *name, const char *mode) {
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options)
        return NULL;
    TIFFOpenOptionsSetErrorHandlerExtR(options, ignore_message, NULL);
    TIFFOpenOptionsSetWarningHandlerExtR(options, ignore_message, NULL);
    TIFF *tiff = TIFFOpenExt(name, mode, options);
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
    TIFF *tiff = open_quietly(name, "rm");
    if (!tiff)
        return 0;
    const int bits = find_short(tiff, TIFFTAG_BITSPERSAMPLE);
    TIFFClose(tiff);
    return bits;
}

void tiff_describe(const char *name, WeftMediaInfo *info) {
    TIFF *tiff = open_quietly(name, "rm");
    if (!tiff)
        return;
    info->placement = (WeftPlacement){find_position(tiff, TIFFTAG_XPOSITION, TIFFTAG_XRESOLUTION),
                                      find_position(tiff, TIFFTAG_YPOSITION, TIFFTAG_YRESOLUTION),
                                      find_side(tiff, TIFFTAG_PIXAR_IMAGEFULLWIDTH),
                                      find_side(tiff, TIFFTAG_PIXAR_IMAGEFULLLENGTH)};

    const char *make = "", *model = "";
    TIFFGetField(tiff, TIFFTAG_MAKE, &make);
    TIFFGetField(tiff, TIFFTAG_MODEL, &model);
    exif_name_camera(make, model, info);

    const int width = find_side(tiff, TIFFTAG_IMAGEWIDTH);
    toff_t exif;
    if (TIFFGetField(tiff, TIFFTAG_EXIFIFD, &exif) && TIFFReadEXIFDirectory(tiff, exif)) {
        const int across = find_side(tiff, EXIFTAG_PIXELXDIMENSION);
        info->focal_mm = find_real(tiff, EXIFTAG_FOCALLENGTH);
        info->focal_35mm = find_short(tiff, EXIFTAG_FOCALLENGTHIN35MMFILM);
        info->sensor_width_mm = exif_sensor_width(
            across ? across : width, find_real(tiff, EXIFTAG_FOCALPLANEXRESOLUTION),
            find_short(tiff, EXIFTAG_FOCALPLANERESOLUTIONUNIT));
    }
    TIFFClose(tiff);
}

static void set_placement(TIFF *tiff, const WeftPlacement *at) {
    /* A TIFF cannot store a negative position. */
    TIFFSetField(tiff, TIFFTAG_XPOSITION, fmax(at->x, 0) / find_real(tiff, TIFFTAG_XRESOLUTION));
    TIFFSetField(tiff, TIFFTAG_YPOSITION, fmax(at->y, 0) / find_real(tiff, TIFFTAG_YRESOLUTION));
    if (at->canvas_width) {
        TIFFSetField(tiff, TIFFTAG_PIXAR_IMAGEFULLWIDTH, (uint32_t)at->canvas_width);
        TIFFSetField(tiff, TIFFTAG_PIXAR_IMAGEFULLLENGTH, (uint32_t)at->canvas_height);
    }
}

/* A BigTIFF's directories have another layout, so it gets only the text tags. */
static void set_exif(TIFF *tiff, const ExifCopy *exif) {
    for (const ExifTag *tag = exif->tags; tag < exif->tags + exif->tag_count; tag++)
        if (tag->text)
            TIFFSetField(tiff, tag->tag, tag->text);
        else if (!TIFFIsBigTIFF(tiff))
            TIFFSetField(tiff, tag->tag, (uint64_t)tag->offset);
}

static bool add_tags(const OutputFile *file, const WeftPlacement *at, const ExifCopy *exif) {
    const bool is_placed = at->x || at->y || at->canvas_width;
    if (!is_placed && !exif)
        return true;
    TIFF *tiff = open_quietly(file->temporary, "r+m");
    if (!tiff)
        return false;
    if (is_placed)
        set_placement(tiff, at);
    if (exif)
        set_exif(tiff, exif);
    const bool done =
        (!exif || TIFFIsBigTIFF(tiff) ||
         pwrite(file->descriptor, exif->data, exif->bytes, exif->base) == exif->bytes) &&
        TIFFRewriteDirectory(tiff);
    TIFFClose(tiff);
    return done;
}

WeftStatus tiff_complete(const OutputFile *file, const WeftWriterParams *params, WeftError *error) {
    if (!file->temporary)
        return WEFT_OK;
    const uint32_t end = (uint32_t)lseek(file->descriptor, 0, SEEK_END);
    ExifCopy *exif =
        params->metadata ? exif_copy(reader_source(params->metadata), end + end % 2) : NULL;
    const WeftStatus status = add_tags(file, &params->placement, exif)
                                  ? WEFT_OK
                                  : FAIL_SYSTEM(error, file->name, "add its tags");
    free(exif);
    return status;
}
