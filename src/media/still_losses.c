/* Names what a still will not hold of its input's tags and colour. */
#include "base/h273.h"
#include "media/backends.h"
#include "media/names.h"
#include "media/report.h"

#include <stdio.h>

enum { LIST_BYTES = 256 };

static void append(char list[LIST_BYTES], const char *item) {
    const size_t length = strlen(list);
    snprintf(list + length, LIST_BYTES - length, "%s%s", length ? ", " : "", item);
}

static bool holds_profile(const Sink *sink) {
    return !name_is_pnm(sink->name) && !name_holds_floats(sink->name);
}

static bool holds_tags(const Sink *sink) {
    return holds_profile(sink) && !name_is_deep_zoom(sink->name);
}

static void list_tags(const Sink *sink, const Source *source, char list[LIST_BYTES]) {
    const char *held =
        "creation_time location make model artist copyright title description comment";
    const bool has_losses =
        metadata_name_lost(&source->metadata, holds_tags(sink) ? held : "", list, LIST_BYTES);
    if (!holds_tags(sink) && has_losses && source->exif.bytes)
        append(list, "other EXIF");
    if (!holds_tags(sink) && source->xmp.bytes)
        append(list, "XMP");
    if (name_has_extension(sink->name, "jpg jpeg jpe") && source->xmp.bytes > JPEG_XMP_BYTES)
        append(list, "largest XMP tags");
    if (source->iptc.bytes &&
        (!name_has_extension(sink->name, "jpg jpeg jpe png tif tiff jp2") ||
         (name_has_extension(sink->name, "jpg jpeg jpe") && source->iptc.bytes > JPEG_IPTC_BYTES)))
        append(list, "IPTC");
    const Source *input = reader_source(sink->params.metadata);
    const WeftColor color = input->info.picture.color;
    /* A file of floats states its primaries, and has no curve. */
    const bool holds_codes = name_holds_floats(sink->name) || color_is_ordinary(color);
    if (!holds_profile(sink) && !sink->profile && input->icc.bytes &&
        (!color.primaries || !holds_codes))
        append(list, "ICC profile");
}

static void warn_of_tags(const Sink *sink, const Source *source) {
    char list[LIST_BYTES] = "";
    list_tags(sink, source, list);
    if (*list)
        SINK_WARN(sink, "a .%s cannot hold the input's %s%s", name_extension(sink->name), list,
                  metadata_get(&source->metadata, "timecode") && holds_tags(sink)
                      ? "; a .mov keeps that"
                  : name_holds_floats(sink->name) ? ""
                                                  : "; to keep more, write a .tif or .png");
    if (source->left_out)
        SINK_WARN(sink, "the %s of %s is left out; keep that file if you need it", source->left_out,
                  source->info.name);
}

static void warn_of_color(const Sink *sink, const Source *source) {
    const WeftColor color = sink->picture.color;
    const bool has_profile = !sink->profile && source && source->icc.bytes;
    const bool is_deep_png =
        name_has_extension(sink->name, "png") && weft_format_info(sink->picture.format)->depth > 8;
    /* Only a caller who asked for linear light gets it from a camera raw file. */
    const bool is_asked_for = source && source->info.sensor && color.primaries == PRIMARIES_BT709;
    char name[COLOR_NAME_BYTES];
    color_name(color, name);
    if (color_is_hdr(color) && !is_deep_png)
        SINK_WARN(sink,
                  "the picture is HDR (%s) and is not tone-mapped, so %s; to keep it as HDR, write "
                  "a 16-bit .png",
                  name,
                  holds_profile(sink) ? "a viewer that ignores its profile shows it washed out"
                                      : "it will look washed out");
    else if (!color_is_ordinary(color) && !color_is_known(color) && !has_profile)
        SINK_WARN(sink,
                  "no profile is known for its colours (%s), so they will look wrong; write a "
                  "video, which keeps those tags",
                  name);
    else if (sink->icc.bytes && !color.primaries && !holds_profile(sink))
        SINK_WARN(sink,
                  "a .%s cannot hold the profile that it is converted to; write a .tif or .png",
                  name_extension(sink->name));
    else if (!color_is_ordinary(color) && !holds_profile(sink) && !has_profile && !is_asked_for)
        SINK_WARN(sink, "a .%s cannot say that its colours are %s; write a .tif or .png",
                  name_extension(sink->name), name);
}

void still_warn_of_losses(const Sink *sink) {
    const Source *source = sink->params.metadata ? reader_source(sink->params.metadata) : NULL;
    /* A page is meant to leave out where and when it was taken. */
    if (source && !name_is_page(sink->name)) {
        TagOrigin origin;
        tag_origin_open(&origin, sink);
        warn_of_tags(sink, origin.source);
        tag_origin_close(&origin);
    }
    if (sink->params.view && sink->params.view->projection == WEFT_PROJECTION_EQUIRECT)
        sphere_warn_of_losses(sink, false);
    if (!name_holds_floats(sink->name))
        warn_of_color(sink, source);
}
