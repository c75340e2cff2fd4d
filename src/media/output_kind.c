/* Chooses the kind of sink and the stored format from an output's name and parameters. */
#include "media/output_kind.h"

#include "base/h273.h"
#include "base/params.h"
#include "base/util.h"
#include "media/backends.h"
#include "media/clock.h"
#include "media/names.h"
#include "media/pixels.h"
#include "media/report.h"

#include <stdlib.h>
#include <sys/stat.h>

void weft_writer_defaults(WeftWriterParams *params, size_t size) {
    const WeftWriterParams defaults = {
        .rate = {30, 1}, .quality = DEFAULT_QUALITY, .pixel_aspect = 1};
    params_write(params, size, &defaults, sizeof defaults);
}

bool weft_writer_is_still(const char *name) {
    return name && still_is_named(name) && !name_is_numbered(name);
}

bool weft_writer_takes_rows(const char *name, const WeftWriterParams *params) {
    (void)params;
    return still_takes_rows(name);
}

bool weft_writer_would_replace(const char *name, const WeftReader *reader) {
    if (!name || !reader)
        return false;
    const Source *source = reader_source(reader);
    if (!strcmp(source->info.name, "-"))
        return name_replaces(name, "/dev/stdin");
    return source->is_replaced ? source->is_replaced(source, name)
                               : name_replaces(name, source->info.name);
}

static bool is_headerless(const char *name) {
    if (name_is_url(name) || name_is_camera_device(name))
        return false;
    /* A device or a pipe without an extension, such as /dev/null, takes headerless frames. */
    struct stat file;
    const bool nameless = !*name_extension(name) && !stat(name, &file) &&
                          (S_ISFIFO(file.st_mode) || S_ISCHR(file.st_mode));
    return !strcmp(name, "-") || name_has_extension(name, "raw yuv") || nameless;
}

bool weft_writer_is_video(const char *name) {
    return name && !is_headerless(name) && !still_is_named(name);
}

/* A still's type decides how many pixels it may have in all. */
static WeftStatus check_picture(const char *name, const WeftImage *picture, WeftError *error) {
    if (!picture || !still_is_named(name) || MIN(picture->width, picture->height) < 1)
        return image_check_description(picture, "the picture", error);
    if (MAX(picture->width, picture->height) > WEFT_MAX_SIDE)
        return FAIL(error, WEFT_ERROR_LIMIT, "the picture is %dx%d; the limit is %d pixels a side",
                    picture->width, picture->height, WEFT_MAX_SIDE);
    WeftImage row = *picture;
    row.height = 1;
    return image_check_description(&row, "the picture", error);
}

static WeftStatus read_params(const char *name, const WeftImage *picture,
                              const WeftWriterParams *given, WeftWriterParams *params,
                              WeftError *error) {
    if (!name)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the output's name is NULL");
    weft_writer_defaults(params, sizeof *params);
    TRY(params_read(params, sizeof *params, given, error));
    TRY(report_named(check_picture(name, picture, error), name, error));
    if (params->pyramid && !(still_is_named(name) && name_has_extension(name, "tif tiff dzi")))
        return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                    "%s: this type of file holds no pyramid; write a .tif or .dzi", name);
    if (params->title && !weft_writer_is_video(name) &&
        (is_headerless(name) || name_is_pnm(name) || name_holds_floats(name) ||
         name_is_deep_zoom(name)))
        return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                    "%s: this type of file holds no title; leave the title out", name);
    if (params->quality < 1 || params->quality > 100)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "%s: the quality is %d; expected 1 to 100", name,
                    params->quality);
    if (params->compression && !word_in_list(params->compression, "none lzw deflate packbits jpeg"))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "%s: there is no compression called %s", name,
                    params->compression);
    if (!rate_is_valid(params->rate) || params->threads < 0 || params->threads > WEFT_MAX_THREADS ||
        (params->format && !weft_format_info(params->format)) ||
        !(params->sound_start >= -MAX_SECONDS && params->sound_start <= MAX_SECONDS) ||
        !(params->metadata_start >= -MAX_SECONDS && params->metadata_start <= MAX_SECONDS) ||
        !(params->pixel_aspect >= 1e-3 && params->pixel_aspect <= 1e3))
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "%s: the rate, thread count, format, aspect or a start is out of range", name);
    return WEFT_OK;
}

/* A file of floats asks for radiance, and any other for a picture that is tone-mapped. Linear
 * light, PQ and HLG reach a file of floats as they are, since only its writer knows their curves.
 */
static int choose_transfer(const char *name, const WeftWriterParams *params, WeftColor given) {
    const bool is_float_tiff = params->keeps_radiance && !params->profile &&
                               color_is_radiance(given) && name_has_extension(name, "tif tiff") &&
                               !params->format &&
                               !(params->compression && word_in_list(params->compression, "jpeg"));
    if (!name_holds_floats(name) && !is_float_tiff)
        return color_is_radiance(given) ? TRANSFER_SRGB : given.transfer;
    return given.transfer == TRANSFER_LINEAR || color_is_hdr(given) ? given.transfer
                                                                    : WEFT_TRANSFER_RADIANCE;
}

static WeftStatus choose(const char *name, const WeftWriterParams *params, WeftImage *picture,
                         WeftError *error) {
    picture->color.transfer = choose_transfer(name, params, picture->color);
    const WeftImage given = *picture;
    const bool headerless = is_headerless(name), still = still_is_named(name);
    if ((headerless || still) &&
        (params->codec || (params->codec_options && *params->codec_options)))
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "%s: %s no codec or codec options; name a video file, such as a .mkv", name,
                    still ? "a still takes" : "headerless frames take");
    if ((headerless || still) && params->format_options && *params->format_options)
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "%s: %s no format options; name a video file, such as a .mkv", name,
                    still ? "a still takes" : "headerless frames take");
    if (headerless)
        picture->format = params->format ? params->format : picture->format;
    else if (still)
        TRY(still_choose_format(name, params, picture, error));
    else
        TRY(video_choose_format(name, params, picture, error));

    const WeftFormatInfo *from = weft_format_info(given.format);
    const WeftFormatInfo *to = weft_format_info(picture->format);
    if (picture->format == given.format)
        return WEFT_OK;
    if (from->model == WEFT_MODEL_BAYER || to->model == WEFT_MODEL_BAYER)
        return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                    "%s: cannot store %s as %s; a mosaic is demosaiced, not converted", name,
                    from->name, to->name);
    picture->bits = 0;
    if (to->model != WEFT_MODEL_YUV)
        picture->color =
            (WeftColor){.transfer = given.color.transfer, .primaries = given.color.primaries};
    else if (from->model != WEFT_MODEL_YUV && headerless)
        picture->color.range = WEFT_RANGE_DEFAULT;
    return WEFT_OK;
}

/* Only stills carry an ICC profile. A video is tagged with the profile's codes. */
static WeftStatus check_profile(const char *name, const char *profile, WeftColor *codes,
                                WeftError *error) {
    TRY(output_profile_codes(profile, codes, error));
    if (name_holds_floats(name))
        return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                    "%s: it holds linear light, which is not converted to a profile; leave the "
                    "profile out, or write a .tif",
                    name);
    if (weft_writer_is_video(name) && !codes->primaries)
        return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                    "%s: a video cannot hold the ICC profile %s; name srgb or p3, or write stills",
                    name, profile);
    return WEFT_OK;
}

/* Frames that are to be converted to a profile are best made in RGB, with all of their depth. */
static WeftStatus choose_for_profile(const char *name, const WeftWriterParams *params,
                                     const WeftImage *given, WeftImage *stored, WeftError *error) {
    WeftColor codes;
    TRY(check_profile(name, params->profile, &codes, error));
    const WeftFormatInfo *from = weft_format_info(given->format);
    const WeftFormatInfo *to = weft_format_info(stored->format);
    if (from->model == WEFT_MODEL_BAYER || from->model == WEFT_MODEL_DETAIL)
        return FAIL(error, WEFT_ERROR_UNSUPPORTED, "%s: %s cannot be converted to a profile", name,
                    from->name);
    if (color_is_hdr(given->color) && weft_writer_is_video(name))
        return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                    "%s: HDR video is not converted to a profile; leave the profile out", name);
    if (from->model == WEFT_MODEL_YUV && color_needs_no_conversion(given->color, codes))
        return WEFT_OK;
    stored->format = format_of_channels(to->component_count, from->depth > 8 || to->depth > 8);
    stored->bits = 0;
    stored->color = (WeftColor){.transfer = choose_transfer(name, params, given->color),
                                .primaries = given->color.primaries};
    return WEFT_OK;
}

WeftStatus weft_writer_choose_format(const char *name, const WeftWriterParams *given,
                                     WeftImage *picture, WeftError *error) {
    WeftWriterParams params;
    TRY(read_params(name, picture, given, &params, error));
    WeftImage stored = *picture;
    TRY(choose(name, &params, &stored, error));
    if (params.profile)
        TRY(choose_for_profile(name, &params, picture, &stored, error));
    *picture = stored;
    return WEFT_OK;
}

static WeftStatus check_place(const char *name, WeftError *error) {
    if (name_is_url(name))
        return WEFT_OK;
    if (name_is_deep_zoom(name))
        TRY(deep_zoom_check(name, error));
    if (!name_is_numbered(name) || !still_is_named(name))
        return output_file_check(name, error);
    char *first = name_with_number(name, 0);
    const WeftStatus status = first ? output_file_check(first, error) : FAIL_MEMORY(error);
    free(first);
    return status;
}

WeftStatus weft_writer_check(const char *name, const WeftWriterParams *given, WeftError *error) {
    WeftImage picture = {.format = WEFT_FORMAT_YUV420P, .width = 320, .height = 240};
    WeftWriterParams params;
    TRY(read_params(name, &picture, given, &params, error));
    TRY(check_place(name, error));
    if (params.profile)
        TRY(check_profile(name, params.profile, &(WeftColor){0}, error));
    /* A program may load libvips only now, and must count that memory before it plans its own. */
    if (still_needs_vips(name))
        TRY(stills_start(error));
    /* Whether the frames can be stored in the format that is asked for depends on their own. */
    picture.format = params.format ? params.format : picture.format;
    if (!weft_writer_is_video(name))
        return choose(name, &params, &picture, error);
    WeftError failure;
    const WeftStatus status = video_check(name, &params, &picture, &failure);
    /* Deeper frames get another encoder by default, for which the options may be meant. */
    picture.format = WEFT_FORMAT_YUV420P10;
    if (!status || (!params.format && !params.codec && !video_check(name, &params, &picture, NULL)))
        return WEFT_OK;
    return FAIL(error, status, "%s", failure.message);
}

WeftStatus sink_open(Sink *sink, const char *name, const WeftImage *picture,
                     const WeftWriterParams *params, WeftView *view, WeftError *error) {
    sink->name = name;
    TRY(read_params(name, picture, params, &sink->params, error));
    if (sink->params.view) {
        weft_view_defaults(view, sizeof *view);
        TRY(params_read(view, sizeof *view, sink->params.view, error));
        TRY(weft_view_check(view, error));
        sink->params.view = view;
    }
    static const double unturned[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
    const double *rotation = sink->params.sound_rotation;
    memcpy(sink->sound_rotation, rotation ? rotation : unturned, sizeof unturned);
    sink->file.stop = sink->params.stop;
    sink->file.user = sink->params.user;
    sink->picture = picture_of(picture);
    if (sink->params.profile) {
        WeftImage stored = sink->picture;
        TRY(choose_for_profile(name, &sink->params, picture, &stored, error));
        TRY(output_profile_attach(sink, error));
    }
    sink->given = sink->picture;
    TRY(choose(name, &sink->params, &sink->picture, error));
    return is_headerless(name)    ? headerless_sink_open(sink, error)
           : still_is_named(name) ? still_sink_open(sink, error)
                                  : video_sink_open(sink, &sink->given, error);
}
