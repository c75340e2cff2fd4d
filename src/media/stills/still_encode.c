/* Encodes stills with libvips. */
#include "base/h273.h"
#include "media/floats/float_encode.h"
#include "media/mosaic.h"
#include "media/names.h"
#include "media/stills/exif.h"
#include "media/stills/profile.h"
#include "media/stills/xmp.h"

static FileType type_of_name(const char *name) {
    return name_has_extension(name, "png")        ? FILE_PNG
           : name_has_extension(name, "tif tiff") ? FILE_TIFF
           : name_has_extension(name, "webp")     ? FILE_WEBP
           : name_has_extension(name, "jxl")      ? FILE_JXL
           : name_has_extension(name, "jp2")      ? FILE_JP2
           : name_has_extension(name, "avif")     ? FILE_AVIF
           : name_has_extension(name, "heic")     ? FILE_HEIF
                                                  : FILE_JPEG;
}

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
    XmpChanges changes = {.seconds = origin->seconds,
                          .title = metadata_get(&source->metadata, "title"),
                          .comment = type == FILE_JPEG ? NULL : comment,
                          .crop = is_sphere ? &crop : NULL};
    if (is_sphere)
        changes.pose = sphere_pose_of_sink(sink);
    tags.xmp =
        xmp_compose(source->xmp, type == FILE_JPEG ? JPEG_XMP_BYTES : SIZE_MAX, &changes, arena);
    return tags;
}

/* Gives libvips the tags that it writes faithfully. tags_embed adds the others. */
static void attach_tags(VipsImage *image, FileType type, const TagSet *tags) {
    if (tags->icc.bytes)
        vips_image_set_blob_copy(image, VIPS_META_ICC_NAME, tags->icc.data, tags->icc.bytes);
    if (tags->xmp.bytes && type != FILE_PNG && type != FILE_JXL && type != FILE_JP2)
        vips_image_set_blob_copy(image, VIPS_META_XMP_NAME, tags->xmp.data, tags->xmp.bytes);
    /* This block has no entries. It makes libvips write the item that the real EXIF takes over. */
    const Blob empty = BLOB("Exif\0\0II*\0\x08\0\0\0\0\0\0\0\0\0");
    if (tags->exif.bytes && (type == FILE_HEIF || type == FILE_AVIF || type == FILE_WEBP))
        vips_image_set_blob_copy(image, VIPS_META_EXIF_NAME, empty.data, empty.bytes);
}

static VipsForeignTiffCompression tiff_compression(const char *name) {
    return !name || word_in_list(name, "lzw") ? VIPS_FOREIGN_TIFF_COMPRESSION_LZW
           : word_in_list(name, "deflate")    ? VIPS_FOREIGN_TIFF_COMPRESSION_DEFLATE
           : word_in_list(name, "packbits")   ? VIPS_FOREIGN_TIFF_COMPRESSION_PACKBITS
           : word_in_list(name, "jpeg")       ? VIPS_FOREIGN_TIFF_COMPRESSION_JPEG
                                              : VIPS_FOREIGN_TIFF_COMPRESSION_NONE;
}

static int save(const Sink *sink, FileType type, VipsImage *image, void **data, size_t *bytes) {
    const int quality = sink->params.quality;
    /* PNG gets light compression, since heavier levels take many times longer than the stitch. */
    if (type == FILE_PNG)
        return vips_pngsave_buffer(image, data, bytes, "compression", 1, "filter",
                                   VIPS_FOREIGN_PNG_FILTER_UP, NULL);
    if (type == FILE_TIFF)
        return vips_tiffsave_buffer(
            image, data, bytes, "compression", tiff_compression(sink->params.compression), "Q",
            quality, "predictor",
            image->BandFmt == VIPS_FORMAT_FLOAT ? VIPS_FOREIGN_TIFF_PREDICTOR_FLOAT
                                                : VIPS_FOREIGN_TIFF_PREDICTOR_HORIZONTAL,
            "bigtiff", (gboolean)(VIPS_IMAGE_SIZEOF_IMAGE(image) > INT32_MAX), NULL);
    if (type == FILE_WEBP)
        return vips_webpsave_buffer(image, data, bytes, "Q", quality, NULL);
    if (type == FILE_JXL)
        return vips_jxlsave_buffer(image, data, bytes, "Q", quality, NULL);
    /* A JPEG 2000 file says that it is subsampled in the very box that holds a profile. */
    if (type == FILE_JP2)
        return vips_jp2ksave_buffer(image, data, bytes, "Q", quality,
                                    stills_blob(image, VIPS_META_ICC_NAME).bytes ? "subsample_mode"
                                                                                 : NULL,
                                    VIPS_FOREIGN_SUBSAMPLE_OFF, NULL);
    if (type == FILE_AVIF || type == FILE_HEIF)
        return vips_heifsave_buffer(image, data, bytes, "Q", quality, "bitdepth", 8, "compression",
                                    type == FILE_AVIF ? VIPS_FOREIGN_HEIF_COMPRESSION_AV1
                                                      : VIPS_FOREIGN_HEIF_COMPRESSION_HEVC,
                                    NULL);
    return vips_jpegsave_buffer(image, data, bytes, "Q", quality, NULL);
}

static VipsImage *wrap(const WeftImage *image) {
    const WeftFormatInfo *format = weft_format_info(image->format);
    const bool deep = format->sample_bytes == 2;
    VipsImage *wrapped = vips_image_new_from_memory(
        image_row(image, 0, 0), weft_image_packed_bytes(image), image->width, image->height,
        format->component_count, deep ? VIPS_FORMAT_USHORT : VIPS_FORMAT_UCHAR);
    if (wrapped && format->model == WEFT_MODEL_GRAY)
        wrapped->Type = deep ? VIPS_INTERPRETATION_GREY16 : VIPS_INTERPRETATION_B_W;
    else if (wrapped)
        wrapped->Type = deep ? VIPS_INTERPRETATION_RGB16 : VIPS_INTERPRETATION_sRGB;
    return wrapped;
}

WeftStatus still_encode(const Sink *sink, const WeftImage *image, OutputFile *file,
                        WeftError *error) {
    TRY(stills_start(error));
    VipsImage *wrapped =
        color_is_radiance(sink->picture.color) ? float_image_new(image) : wrap(image);
    if (!wrapped)
        return stills_fail(error, WEFT_ERROR_MEMORY, file->name, "cannot encode it");
    wrapped->Xres = wrapped->Yres = PIXELS_AN_INCH / 25.4;
    const FileType type = type_of_name(sink->name);
    g_autoptr(GPtrArray) arena = arena_new();
    TagOrigin origin;
    tag_origin_open(&origin, sink);
    const TagSet tags = choose_tags(sink, &origin, type, arena);
    tag_origin_close(&origin);
    attach_tags(wrapped, type, &tags);

    /* The file is encoded into memory first, so that a full disk is reported alike for every file
     * type. */
    void *data = NULL;
    size_t bytes = 0;
    const WeftStatus status =
        save(sink, type, wrapped, &data, &bytes)
            ? stills_fail(error, WEFT_ERROR_UNSUPPORTED, file->name, "cannot encode it")
            : tags_embed((Blob){data, bytes}, type, &tags, &sink->params.placement, file, error);
    g_free(data);
    /* This removes the operations that point to these pixels from libvips's cache. */
    vips_image_invalidate_all(wrapped);
    g_object_unref(wrapped);
    return status;
}
