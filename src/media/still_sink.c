/* Writes a still. This file knows what each file type can hold, and writes PNM itself. */
#include "base/util.h"
#include "media/backends.h"
#include "media/names.h"
#include "media/pixels.h"
#include "media/report.h"

#include <stdio.h>

typedef struct StillType {
    const char *extensions;
    bool gray, color, alpha, deep;
    int max_side;
} StillType;

static const StillType types[] = {
    {"jpg jpeg jpe", true, true, false, false, 65500},
    {"png tif tiff pam", true, true, true, true, WEFT_MAX_SIDE},
    {"jxl jp2", true, true, true, true, WEFT_MAX_SIDE},
    {"webp", false, true, true, false, 16383},
    {"avif heic", false, true, true, false, 16384},
    {"exr", true, true, true, true, WEFT_MAX_SIDE},
    {"hdr", false, true, false, true, WEFT_MAX_SIDE},
    {"pgm", true, false, false, true, WEFT_MAX_SIDE},
    {"ppm", false, true, false, true, WEFT_MAX_SIDE},
    {"pnm", true, true, false, true, WEFT_MAX_SIDE},
};

static const StillType *find_type(const char *name) {
    for (int index = 0; index < COUNT_OF(types); index++)
        if (name_has_extension(name, types[index].extensions))
            return &types[index];
    return NULL;
}

bool still_is_named(const char *name) {
    return !name_is_url(name) && find_type(name);
}

static WeftFormat nearest_supported(const StillType *type, WeftFormat format) {
    const WeftFormatInfo *info = weft_format_info(format);
    const bool gray = info->model == WEFT_MODEL_GRAY || info->model == WEFT_MODEL_BAYER;
    const bool alpha = info->component_count == 4 || info->model == WEFT_MODEL_DETAIL;
    const int channels = !type->color || (gray && type->gray) ? 1 : alpha && type->alpha ? 4 : 3;
    const bool is_float = word_in_list(type->extensions, "exr hdr");
    return format_of_channels(channels, is_float || (type->deep && info->sample_bytes == 2));
}

WeftStatus still_choose_format(const char *name, WeftFormat wanted, WeftImage *picture,
                               WeftError *error) {
    const StillType *type = find_type(name);
    if (MAX(picture->width, picture->height) > type->max_side)
        return FAIL(error, WEFT_ERROR_LIMIT,
                    "%s: the picture is %dx%d, and a .%s holds %d pixels a side; make it smaller, "
                    "or write a .tif or .png",
                    name, picture->width, picture->height, name_extension(name), type->max_side);
    const WeftFormat supported = nearest_supported(type, wanted ? wanted : picture->format);
    if (wanted && supported != wanted)
        return FAIL(error, WEFT_ERROR_UNSUPPORTED, "%s: a .%s cannot hold %s; the nearest is %s",
                    name, name_extension(name), weft_format_info(wanted)->name,
                    weft_format_info(supported)->name);
    picture->format = supported;
    return WEFT_OK;
}

static WeftStatus write_pnm(const WeftImage *image, OutputFile *file, WeftError *error) {
    const WeftFormatInfo *info = weft_format_info(image->format);
    const int channels = info->component_count, white = (1 << info->depth) - 1;
    char header[128];
    if (name_has_extension(file->name, "pam"))
        snprintf(header, sizeof header,
                 "P7\nWIDTH %d\nHEIGHT %d\nDEPTH %d\nMAXVAL %d\nTUPLTYPE %s%s\nENDHDR\n",
                 image->width, image->height, channels, white, channels == 1 ? "GRAYSCALE" : "RGB",
                 channels == 4 ? "_ALPHA" : "");
    else
        snprintf(header, sizeof header, "P%d\n%d %d\n%d\n", channels == 1 ? 5 : 6, image->width,
                 image->height, white);
    TRY(output_file_write(file, header, strlen(header), error));

    const uint8_t *data = image_row(image, 0, 0);
    const size_t bytes = weft_image_packed_bytes(image);
    if (info->sample_bytes == 1)
        return output_file_write(file, data, bytes, error);
    uint8_t big_endian[1 << 16];
    for (size_t done = 0; done < bytes; done += sizeof big_endian) {
        const size_t count = MIN(bytes - done, sizeof big_endian);
        for (size_t index = 0; index < count; index += 2) {
            big_endian[index] = data[done + index + 1];
            big_endian[index + 1] = data[done + index];
        }
        TRY(output_file_write(file, big_endian, count, error));
    }
    return WEFT_OK;
}

WeftStatus still_write(const Sink *sink, const WeftImage *image, OutputFile *file,
                       WeftError *error) {
    if (name_holds_floats(sink->name))
        return float_encode(sink, image, file, error);
    return name_is_pnm(sink->name) ? write_pnm(image, file, error)
                                   : still_encode(sink, image, file, error);
}

static WeftStatus write_one(Sink *sink, Frame *frame, int64_t step, WeftError *error) {
    (void)step;
    return still_write(sink, &frame->image, &sink->file, error);
}

WeftStatus still_sink_open(Sink *sink, WeftError *error) {
    if (!WEFT_HAVE_VIPS && !name_is_pnm(sink->name))
        return FAIL_WITHOUT(error, sink->name, "libvips", "stills");
    still_warn_of_losses(sink);
    if (name_is_numbered(sink->name))
        return numbered_sink_open(sink, error);
    sink->write = write_one;
    return output_file_open(&sink->file, sink->name, error);
}
