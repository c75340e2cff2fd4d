/* Converts a writer's frames to the profile that its caller names. */
#include "base/h273.h"
#include "base/host_device.h"
#include "media/backends.h"
#include "media/pixels.h"
#include "media/report.h"
#include "media/stills/recolor.h"

#include <weft/convert.h>

typedef struct OutputProfile {
    Arena *arena;
    Recolorer recolorer; /* It has no transform if the frames are in that space already. */
    /* Frames that lcms2 cannot take are first converted to this, by `converter`. */
    WeftImage rgb;
    WeftDevice *converter;
} OutputProfile;

static bool can_convert_to(Blob icc) {
    cmsHPROFILE from = cmsCreate_sRGBProfile();
    cmsHPROFILE to = icc.bytes ? cmsOpenProfileFromMem(icc.data, (cmsUInt32Number)icc.bytes) : NULL;
    cmsHTRANSFORM transform =
        from && to && cmsGetColorSpace(to) == cmsSigRgbData &&
                cmsGetDeviceClass(to) != cmsSigLinkClass
            ? cmsCreateTransform(from, TYPE_RGB_16, to, TYPE_RGB_16, INTENT_RELATIVE_COLORIMETRIC,
                                 cmsFLAGS_NOOPTIMIZE)
            : NULL;
    if (transform)
        cmsDeleteTransform(transform);
    if (from)
        cmsCloseProfile(from);
    if (to)
        cmsCloseProfile(to);
    return transform;
}

static WeftStatus find_space(const char *name, ColorSpace *space, Arena *arena, WeftError *error) {
    *space = (ColorSpace){.color.transfer = TRANSFER_SRGB};
    space->color.primaries = !g_ascii_strcasecmp(name, "srgb") ? PRIMARIES_BT709
                             : !g_ascii_strcasecmp(name, "p3") ? PRIMARIES_DISPLAY_P3
                                                               : 0;
    if (space->color.primaries)
        return WEFT_OK;
    g_autofree char *bytes = NULL;
    size_t length = 0;
    if (!g_file_test(name, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(name, &bytes, &length, NULL))
        return FAIL(error, WEFT_ERROR_IO,
                    "%s: cannot read this profile; name srgb, p3 or an ICC file", name);
    *space = (ColorSpace){.icc = arena_copy(arena, (Blob){bytes, length})};
    if (!can_convert_to(space->icc) || !profile_describe(space->icc, &space->color, arena) ||
        color_is_hdr(space->color))
        return FAIL(error, WEFT_ERROR_DATA,
                    "%s: is not an RGB profile that pictures can be converted to; name srgb, p3 "
                    "or the ICC file of a colour space such as Adobe RGB",
                    name);
    return WEFT_OK;
}

WeftStatus output_profile_codes(const char *profile, WeftColor *codes, WeftError *error) {
    g_autoptr(GPtrArray) arena = arena_new();
    ColorSpace space;
    TRY(find_space(profile, &space, arena, error));
    *codes = space.color;
    return WEFT_OK;
}

/* The input's profile holds unless the frames are said to be in another space. */
Blob output_profile_of_input(const Sink *sink) {
    const Source *source = sink->params.metadata ? reader_source(sink->params.metadata) : NULL;
    const WeftColor color = sink->picture.color;
    const bool holds = source && ((!color.primaries && !color.transfer) ||
                                  colors_are_alike(color, source->info.picture.color));
    return holds ? source->icc : (Blob){0};
}

static bool needs_conversion(const ColorSpace *from, const ColorSpace *to) {
    if (!from->icc.bytes)
        return !color_needs_no_conversion(from->color, to->color);
    const bool share_codes = to->color.primaries && from->color.primaries == to->color.primaries &&
                             from->color.transfer == to->color.transfer;
    return !share_codes && !(from->icc.bytes == to->icc.bytes && blob_starts(from->icc, to->icc));
}

static WeftStatus prepare(OutputProfile *stage, const Sink *sink, const ColorSpace *from,
                          const ColorSpace *to, WeftError *error) {
    const WeftFormatInfo *format = weft_format_info(sink->picture.format);
    stage->rgb =
        (WeftImage){.format = format_of_channels(format->component_count, format->depth > 8),
                    .width = sink->picture.width,
                    .height = sink->picture.height};
    if (picture_needs_conversion(&sink->picture, &stage->rgb))
        TRY(host_device_open(sink->params.threads, &stage->converter, error));
    if (!recolorer_open(&stage->recolorer, from, stage->rgb.format, to, stage->rgb.format))
        return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                    "%s: the picture's colours cannot be converted to the profile %s; leave that "
                    "out",
                    sink->name, sink->params.profile);
    return WEFT_OK;
}

WeftStatus output_profile_attach(Sink *sink, WeftError *error) {
    OutputProfile *stage = sink->profile = calloc(1, sizeof *stage);
    if (!stage)
        return FAIL_MEMORY(error);
    stage->arena = arena_new();
    ColorSpace from = {.icc = output_profile_of_input(sink), .color = sink->picture.color}, to;
    TRY(find_space(sink->params.profile, &to, stage->arena, error));
    if (color_is_radiance(from.color))
        from.color.transfer = TRANSFER_SRGB;
    sink->icc = to.icc;
    if (needs_conversion(&from, &to)) {
        TRY(prepare(stage, sink, &from, &to, error));
        sink->picture = stage->rgb;
        sink->params.lends_on_device = false;
    } else if (color_is_radiance(sink->picture.color)) {
        return WEFT_OK;
    }
    sink->picture.color.primaries = to.color.primaries;
    sink->picture.color.transfer = to.color.transfer;
    return WEFT_OK;
}

WeftStatus output_profile_apply(const Sink *sink, const WeftImage *image, Frame **result,
                                WeftError *error) {
    const OutputProfile *stage = sink->profile;
    if (!stage || !stage->recolorer.transform)
        return WEFT_OK;
    WeftImage rgb = stage->rgb;
    rgb.height = image->height;
    TRY(frame_alloc(&rgb, result, error));
    const WeftImage *target = &(*result)->image;
    if (stage->converter)
        TRY(weft_convert(stage->converter, image, target, error));
    return recolorer_apply(&stage->recolorer, stage->converter ? target : image, target,
                           sink->params.threads, error);
}

void output_profile_detach(Sink *sink) {
    OutputProfile *stage = sink->profile;
    if (!stage)
        return;
    recolorer_close(&stage->recolorer);
    weft_device_close(stage->converter);
    g_ptr_array_unref(stage->arena);
    free(stage);
    sink->profile = NULL;
}
