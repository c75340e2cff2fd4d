/* Chooses the tags that a still gets from its input and its view. */
#include "base/h273.h"
#include "media/mosaic.h"
#include "media/stills/encoders.h"
#include "media/stills/exif.h"
#include "media/stills/profile.h"
#include "media/stills/xmp.h"

/* A photo that is developed or converted says so even if it is sRGB, which needs no profile. */
static void choose_color(const Sink *sink, const Source *source, TagSet *tags, Arena *arena) {
    WeftColor stored = sink->picture.color;
    if (color_is_radiance(stored))
        stored.transfer = TRANSFER_LINEAR;
    const Blob own = sink->profile ? sink->icc : output_profile_of_input(sink);
    const bool keeps_profile = own.bytes;
    const bool is_gray = weft_format_info(sink->picture.format)->model == WEFT_MODEL_GRAY;
    tags->icc = profile_for_file(own, stored, is_gray, arena);
    if (!tags->icc.bytes && (is_gray || color_is_ordinary(stored)) &&
        (sink->profile || mosaic_sensor(source)))
        tags->icc = profile_srgb(is_gray, arena);
    /* Codes take priority over a profile, so they are written only where that says less. */
    if (color_is_hdr(stored) || (!keeps_profile && !color_is_ordinary(stored)))
        tags->color =
            (WeftColor){.primaries = stored.primaries ? stored.primaries : PRIMARIES_BT709,
                        .transfer = stored.transfer ? stored.transfer : TRANSFER_SRGB};
}

static Blob choose_exif(const Sink *sink, const TagOrigin *origin, FileType type, Blob icc,
                        Arena *arena) {
    enum { JPEG_EXIF_BYTES = 65527 };
    const Source *source = origin->source;
    Date date;
    if (!source->exif.bytes)
        return exif_from_list(&source->metadata, tag_origin_date(origin, &date) ? &date : NULL,
                              arena);
    /* A numbered picture may have been converted to the first one's colours. */
    const Source *input = reader_source(sink->params.metadata);
    const bool is_developed = mosaic_sensor(input);
    const bool is_recolored = input->recoloring || is_developed || sink->profile ||
                              !color_is_ordinary(source->info.picture.color) ||
                              (source->icc.bytes && !input->icc.bytes);
    const WeftColor color = sink->picture.color;
    const bool is_srgb = color_is_ordinary(color) && (color.primaries || !icc.bytes);
    const int space = !is_recolored && color_is_ordinary(color) ? 0
                      : is_srgb                                 ? EXIF_SRGB
                                                                : EXIF_UNCALIBRATED;
    const Exif own = exif_open(source->exif);
    const Blob block =
        exif_update(is_developed ? exif_of_developed(&own, type == FILE_JPEG, arena) : source->exif,
                    sink->picture.width, sink->picture.height, space, arena);
    const Exif exif = exif_open(block);
    return type == FILE_JPEG && block.bytes > JPEG_EXIF_BYTES ? exif_copy(&exif, arena) : block;
}

static TagSet choose_tags(const Sink *sink, const TagOrigin *origin, FileType type, Arena *arena) {
    const Source *source = origin->source;
    TagSet tags = {0};
    choose_color(sink, sink->params.metadata ? reader_source(sink->params.metadata) : NULL, &tags,
                 arena);
    tags.exif = choose_exif(sink, origin, type, tags.icc, arena);
    if (type != FILE_JPEG || source->iptc.bytes <= JPEG_IPTC_BYTES)
        tags.iptc = arena_copy(arena, source->iptc);
    const char *comment = metadata_get(&source->metadata, "comment");
    if (comment)
        tags.comment = arena_copy(arena, (Blob){comment, strlen(comment)});
    SphereCrop crop;
    const bool is_sphere =
        sink->params.view &&
        sphere_crop_of_view(sink->params.view, sink->picture.width, sink->picture.height, &crop);
    const char *given = sink->params.title;
    g_autofree char *title = given ? text_to_utf8((Blob){given, strlen(given)}) : NULL;
    XmpChanges changes = {.seconds = origin->seconds,
                          .title = title ? title : metadata_get(&source->metadata, "title"),
                          .replaces_title = title,
                          .comment = type == FILE_JPEG ? NULL : comment,
                          .crop = is_sphere ? &crop : NULL};
    if (is_sphere)
        changes.pose = sphere_pose_of_sink(sink);
    tags.xmp =
        xmp_compose(source->xmp, type == FILE_JPEG ? JPEG_XMP_BYTES : SIZE_MAX, &changes, arena);
    return tags;
}

TagSet output_tags(const Sink *sink, FileType type, Arena *arena) {
    TagOrigin origin;
    tag_origin_open(&origin, sink);
    const TagSet tags = choose_tags(sink, &origin, type, arena);
    tag_origin_close(&origin);
    return tags;
}
