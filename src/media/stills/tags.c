/* Describes a still or a camera raw file from its tags, and keeps those for the writer. */
#include "base/h273.h"
#include "media/names.h"
#include "media/stills/exif.h"
#include "media/stills/profile.h"
#include "media/stills/xmp.h"

#include <math.h>
#include <strings.h>

struct StillTags {
    Arena *arena;
    WeftView view;
};

static Blob blob_of_text(const char *text) {
    return (Blob){text, strlen(text)};
}

static void name_camera(const char *make, const char *model, WeftMediaInfo *info) {
    make = make ? make : "";
    model = model ? model : "";
    /* Many models already start with the make, as "NIKON D90" by "NIKON CORPORATION" does. */
    const bool needs_make = strncasecmp(make, model, strcspn(make, " "));
    g_snprintf(info->camera, sizeof info->camera, "%s%s%s", needs_make ? make : "",
               needs_make && *model ? " " : "", model);
    /* A long name must not end in half a letter. */
    const char *end;
    g_utf8_validate(info->camera, -1, &end);
    info->camera[end - info->camera] = 0;
}

static void describe_color(Source *source, const TagSet *found, Arena *arena) {
    WeftColor stated = found->color, *color = &source->info.picture.color;
    stated.primaries = stated.primaries == H273_UNSPECIFIED ? 0 : stated.primaries;
    stated.transfer = stated.transfer == H273_UNSPECIFIED ? 0 : stated.transfer;
    const Exif exif = exif_open(found->exif);
    const Blob icc = !found->icc.bytes && exif_says_adobe_rgb(&exif)
                         ? profile_adobe_rgb(arena)
                         : arena_copy(arena, found->icc);
    const char *name = icc.bytes ? profile_describe(icc, color, arena) : NULL;
    if (icc.bytes && !name)
        SOURCE_WARN(source, "its ICC profile cannot be used, so it is taken to be sRGB; if its "
                            "colours look wrong, give it its profile again");
    /* A profile that stands beside the codes of HDR only approximates them for older viewers. */
    if (!name || (color_is_hdr(stated) && !colors_are_alike(stated, *color))) {
        *color = stated;
        return;
    }
    source->icc = icc;
    source->info.profile = name;
}

static WeftStatus keep_tags(Source *source, const TagSet *found, StillTags *tags,
                            WeftError *error) {
    WeftMediaInfo *info = &source->info;
    const Exif exif = exif_open(found->exif);
    g_autoptr(Xmp) xmp = xmp_parse(found->xmp, found->more_xmp);
    if (exif.main.count)
        source->exif = arena_copy(tags->arena, found->exif);
    source->iptc = arena_copy(tags->arena, found->iptc);
    source->has_other_iptc = iptc_has_others(found->iptc);
    source->xmp = xmp_keep_true(xmp, tags->arena);
    source->has_other_xmp = xmp_has_others(xmp);

    SphereCrop crop;
    if (!info->sensor && xmp_read_crop(xmp, info->picture.width, info->picture.height, &crop) &&
        sphere_crop_to_view(&crop, &tags->view)) {
        xmp_read_tilt(xmp, &tags->view);
        xmp_read_bearings(xmp, &source->bearings);
        info->view = &tags->view;
    }
    info->stereo =
        found->is_stereo || xmp_is_stereo(xmp) || name_has_extension(info->name, "jps pns");
    source->left_out = found->has_gain_map || xmp_has_gain_map(xmp) ? "HDR gain map"
                       : info->stereo                               ? "stereo tag"
                       : found->has_packed_tags                     ? "compressed metadata"
                       : found->xmp.bytes && !xmp                   ? "unreadable XMP"
                                                                    : NULL;
    TRY(exif_list(&exif, &source->metadata, error));
    TRY(tag_add_text(&source->metadata, "comment", found->comment, error));
    TRY(xmp_list(xmp, &source->metadata, error));
    TRY(iptc_list(found->iptc, &source->metadata, error));
    return exif_list_last_change(&exif, &source->metadata, error);
}

static WeftStatus describe_still(Source *source, const TagSet *found, VipsImage *header,
                                 StillTags *tags, WeftError *error) {
    const Exif exif = exif_open(found->exif);
    exif_describe(&exif, vips_image_get_width(header), vips_image_get_height(header),
                  &source->info);
    describe_color(source, found, tags->arena);
    if (found->is_animated)
        SOURCE_WARN(source, "is animated, and only its first picture is read; convert it to a "
                            "video first");
    TRY(keep_tags(source, found, tags, error));
    name_camera(metadata_get(&source->metadata, "make"), metadata_get(&source->metadata, "model"),
                &source->info);
    return WEFT_OK;
}

static WeftStatus describe_raw(Source *source, TagSet *found, const RawTags *raw, StillTags *tags,
                               WeftError *error) {
    Metadata *list = &source->metadata;
    if (!found->xmp.bytes)
        found->xmp = raw->xmp;
    TRY(keep_tags(source, found, tags, error));
    g_autofree char *camera = text_to_utf8(blob_of_text(source->info.camera));
    name_camera(NULL, camera, &source->info);
    TRY(tag_add_date(list, raw->date, error));
    TRY(tag_add_place(list, raw->latitude, raw->longitude, raw->altitude != 0 ? raw->altitude : NAN,
                      error));
    TRY(tag_add_text(list, "make", blob_of_text(raw->make), error));
    TRY(tag_add_text(list, "model", blob_of_text(raw->model), error));
    TRY(tag_add_text(list, "artist", blob_of_text(raw->artist), error));
    return tag_add_text(list, "description", blob_of_text(raw->description), error);
}

/* A still has a `header`, and a camera raw file has `raw`. */
static WeftStatus read_tags(Source *source, FileType type, VipsImage *header, const RawTags *raw,
                            StillTags **tags, WeftError *error) {
    if (!(*tags = calloc(1, sizeof **tags)))
        return FAIL_MEMORY(error);
    (*tags)->arena = arena_new();
    const Blob file = blob_map(source->info.name);
    if (!file.data)
        return FAIL_SYSTEM(error, source->info.name, "read its tags");
    g_autoptr(GPtrArray) scratch = arena_new();
    TagSet found = tags_extract(file, type, header, scratch);
    const WeftStatus status = raw ? describe_raw(source, &found, raw, *tags, error)
                                  : describe_still(source, &found, header, *tags, error);
    blob_unmap(file);
    return status;
}

WeftStatus still_tags_read(Source *source, FileType type, VipsImage *header, StillTags **tags,
                           WeftError *error) {
    return read_tags(source, type, header, NULL, tags, error);
}

WeftStatus still_tags_of_raw(Source *source, const RawTags *found, StillTags **tags,
                             WeftError *error) {
    return read_tags(source, FILE_CAMERA_RAW, NULL, found, tags, error);
}

WeftStatus video_xmp_read(Source *source, const char *packet, Metadata *list, WeftError *error) {
    StillTags *tags = source->video_xmp = calloc(1, sizeof *tags);
    if (!tags)
        return FAIL_MEMORY(error);
    tags->arena = arena_new();
    g_autoptr(Xmp) xmp = xmp_parse(blob_of_text(packet), (Blob){0});
    source->xmp = xmp_keep_true(xmp, tags->arena);
    source->has_other_xmp = xmp_has_others(xmp);
    source->left_out = xmp ? NULL : "unreadable XMP";
    return xmp_list(xmp, list, error);
}

char *video_xmp_compose(const TagOrigin *origin) {
    g_autoptr(GPtrArray) arena = arena_new();
    const Blob packet = xmp_compose(origin->source->xmp, SIZE_MAX,
                                    &(XmpChanges){.seconds = origin->seconds}, arena);
    return strndup(packet.bytes ? packet.data : "", packet.bytes);
}

void still_tags_free(StillTags *tags) {
    if (tags)
        g_ptr_array_unref(tags->arena);
    free(tags);
}
