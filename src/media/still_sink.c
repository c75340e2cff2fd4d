/* Writes a still. This file knows what each file type can hold. */
#include "base/util.h"
#include "media/backends.h"
#include "media/names.h"
#include "media/pixels.h"
#include "media/report.h"

enum { JPEG_MAX_SIDE = 65500 };

typedef struct StillType {
    const char *extensions;
    bool gray, color, alpha, deep, takes_rows;
    int max_side;
} StillType;

static const StillType types[] = {
    {"jpg jpeg jpe", true, true, false, false, true, JPEG_MAX_SIDE},
    {"png tif tiff pam", true, true, true, true, true, WEFT_MAX_SIDE},
    {"dzi", true, true, true, false, true, WEFT_MAX_SIDE},
    {"html htm", true, true, false, false, true, WEFT_MAX_SIDE},
    {"jxl jp2", true, true, true, true, false, WEFT_MAX_SIDE},
    {"webp", false, true, true, false, false, 16383},
    {"avif heic", false, true, true, false, false, 16384},
    {"exr", true, true, true, true, true, WEFT_MAX_SIDE},
    {"hdr", false, true, false, true, true, WEFT_MAX_SIDE},
    {"pgm", true, false, false, true, true, WEFT_MAX_SIDE},
    {"ppm", false, true, false, true, true, WEFT_MAX_SIDE},
    {"pnm", true, true, false, true, true, WEFT_MAX_SIDE},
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

bool still_takes_rows(const char *name) {
    return weft_writer_is_still(name) && find_type(name)->takes_rows;
}

bool still_needs_vips(const char *name) {
    return still_is_named(name) &&
           (!find_type(name)->takes_rows || name_has_extension(name, "dzi html htm hdr"));
}

static WeftFormat nearest_supported(const StillType *type, WeftFormat format) {
    const WeftFormatInfo *info = weft_format_info(format);
    const bool gray = info->model == WEFT_MODEL_GRAY || info->model == WEFT_MODEL_BAYER;
    const bool alpha = info->component_count == 4 || info->model == WEFT_MODEL_DETAIL;
    const int channels = !type->color || (gray && type->gray) ? 1 : alpha && type->alpha ? 4 : 3;
    const bool is_float = word_in_list(type->extensions, "exr hdr");
    return format_of_channels(channels, is_float || (type->deep && info->sample_bytes == 2));
}

static bool is_tiff_of_jpegs(const char *name, const WeftWriterParams *params) {
    return name_has_extension(name, "tif tiff") && params->compression &&
           word_in_list(params->compression, "jpeg");
}

static WeftStatus check_size(const char *name, const WeftWriterParams *params,
                             const WeftImage *picture, WeftError *error) {
    const int max_side = find_type(name)->max_side;
    if (MAX(picture->width, picture->height) > max_side)
        return FAIL(error, WEFT_ERROR_LIMIT,
                    "%s: the picture is %dx%d, and a .%s holds %d pixels a side; make it smaller, "
                    "or write a .tif or .png",
                    name, picture->width, picture->height, name_extension(name), max_side);
    if (is_tiff_of_jpegs(name, params) && !params->pyramid && picture->width > JPEG_MAX_SIDE)
        return FAIL(error, WEFT_ERROR_LIMIT,
                    "%s: the picture is %d pixels wide, and JPEG compression holds %d; choose "
                    "another compression, or a pyramid",
                    name, picture->width, JPEG_MAX_SIDE);
    if (name_is_page(name) && (int64_t)picture->width * picture->height > PAGE_MAX_PIXELS)
        return FAIL(error, WEFT_ERROR_LIMIT,
                    "%s: the picture is %dx%d, and a page holds %d pixels; ask for a smaller one",
                    name, picture->width, picture->height, PAGE_MAX_PIXELS);
    if ((int64_t)picture->width * picture->height > WEFT_MAX_PIXELS && !still_takes_rows(name))
        return FAIL(error, WEFT_ERROR_LIMIT,
                    "%s: the picture is %dx%d, and this output is held whole, which allows %lld "
                    "pixels; make it smaller, or write one .tif, .png or .dzi",
                    name, picture->width, picture->height, (long long)WEFT_MAX_PIXELS);
    return WEFT_OK;
}

WeftStatus still_choose_format(const char *name, const WeftWriterParams *params, WeftImage *picture,
                               WeftError *error) {
    if (name_is_deep_zoom(name) && name_is_numbered(name))
        return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                    "%s: sets of Deep Zoom tiles are not numbered; leave the number out", name);
    TRY(check_size(name, params, picture, error));
    const bool has_jpegs = is_tiff_of_jpegs(name, params);
    const WeftFormat wanted = params->format;
    const WeftFormat supported =
        nearest_supported(find_type(has_jpegs ? "a.jpg" : name), wanted ? wanted : picture->format);
    if (wanted && supported != wanted)
        return FAIL(error, WEFT_ERROR_UNSUPPORTED, "%s: a .%s%s cannot hold %s; the nearest is %s",
                    name, name_extension(name), has_jpegs ? " with JPEG compression" : "",
                    weft_format_info(wanted)->name, weft_format_info(supported)->name);
    picture->format = supported;
    return WEFT_OK;
}

static WeftStatus encode_rows(const Sink *sink, RowQueue *rows, OutputFile *file,
                              WeftError *error) {
    if (name_is_page(sink->name))
        return page_encode(sink, rows, file, error);
    if (name_holds_floats(sink->name))
        return float_encode(sink, rows, file, error);
    return name_is_pnm(sink->name) ? pnm_encode(&sink->picture, rows, file, error)
                                   : still_encode_rows(sink, rows, file, error);
}

WeftStatus still_write(const Sink *sink, const WeftImage *image, OutputFile *file,
                       WeftError *error) {
    RowQueue rows = row_queue_of(image);
    return find_type(sink->name)->takes_rows ? encode_rows(sink, &rows, file, error)
                                             : still_encode(sink, image, file, error);
}

static WeftStatus write_one(Sink *sink, Frame *frame, int64_t step, WeftError *error) {
    (void)step;
    return still_write(sink, &frame->image, &sink->file, error);
}

static WeftStatus write_rows(Sink *sink, RowQueue *rows, WeftError *error) {
    return encode_rows(sink, rows, &sink->file, error);
}

WeftStatus still_sink_open(Sink *sink, WeftError *error) {
    if (!WEFT_HAVE_VIPS && !name_is_pnm(sink->name))
        return FAIL_WITHOUT(error, sink->name, "libvips", "stills");
    if (name_is_page(sink->name))
        TRY(page_check_view(sink, error));
    still_warn_of_losses(sink);
    if (name_is_numbered(sink->name))
        return numbered_sink_open(sink, error);
    if (name_is_deep_zoom(sink->name))
        TRY(deep_zoom_open(sink, error));
    else if (still_takes_rows(sink->name))
        sink->write_rows = write_rows;
    else
        sink->write = write_one;
    return output_file_open(&sink->file, sink->name, error);
}
