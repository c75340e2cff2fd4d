/* Chooses a still's encoder, and encodes with libvips the types that need the whole picture. */
#include "media/names.h"
#include "media/scratch_file.h"
#include "media/stills/encoders.h"
#include "media/stills/vips_stream.h"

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

/* Gives libvips the tags that it writes faithfully. tags_embed adds the others. */
static void attach_tags(VipsImage *image, FileType type, const TagSet *tags) {
    if (tags->icc.bytes)
        vips_image_set_blob_copy(image, VIPS_META_ICC_NAME, tags->icc.data, tags->icc.bytes);
    if (tags->xmp.bytes && type != FILE_JXL && type != FILE_JP2)
        vips_image_set_blob_copy(image, VIPS_META_XMP_NAME, tags->xmp.data, tags->xmp.bytes);
    /* This block has no entries. It makes libvips write the item that the real EXIF takes over. */
    const Blob empty = BLOB("Exif\0\0II*\0\x08\0\0\0\0\0\0\0\0\0");
    if (tags->exif.bytes && (type == FILE_HEIF || type == FILE_AVIF || type == FILE_WEBP))
        vips_image_set_blob_copy(image, VIPS_META_EXIF_NAME, empty.data, empty.bytes);
}

static int save(const Sink *sink, FileType type, VipsImage *image, void **data, size_t *bytes) {
    const int quality = sink->params.quality;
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
    return vips_heifsave_buffer(image, data, bytes, "Q", quality, "bitdepth", 8, "compression",
                                type == FILE_AVIF ? VIPS_FOREIGN_HEIF_COMPRESSION_AV1
                                                  : VIPS_FOREIGN_HEIF_COMPRESSION_HEVC,
                                NULL);
}

WeftStatus still_encode(const Sink *sink, const WeftImage *image, OutputFile *file,
                        WeftError *error) {
    TRY(stills_start(error));
    const WeftFormatInfo *format = weft_format_info(image->format);
    VipsImage *wrapped = vips_image_new_from_memory(
        image_row(image, 0, 0), weft_image_packed_bytes(image), image->width, image->height,
        format->component_count,
        format->sample_bytes == 2 ? VIPS_FORMAT_USHORT : VIPS_FORMAT_UCHAR);
    if (!wrapped)
        return stills_fail(error, WEFT_ERROR_MEMORY, file->name, "cannot encode it");
    image_describe_picture(wrapped, &sink->picture);
    const FileType type = type_of_name(sink->name);
    g_autoptr(GPtrArray) arena = arena_new();
    const TagSet tags = output_tags(sink, type, arena);
    attach_tags(wrapped, type, &tags);

    void *data = NULL;
    size_t bytes = 0;
    const WeftStatus status =
        save(sink, type, wrapped, &data, &bytes)
            ? stills_fail(error, WEFT_ERROR_UNSUPPORTED, file->name, "cannot encode it")
            : tags_embed((Blob){data, bytes}, type, &tags, file, error);
    g_free(data);
    /* This removes the operations that point to these pixels from libvips's cache. */
    vips_image_invalidate_all(wrapped);
    g_object_unref(wrapped);
    return status;
}

WeftStatus still_encode_rows(const Sink *sink, RowQueue *rows, OutputFile *file, WeftError *error) {
    const FileType type = type_of_name(sink->name);
    g_autoptr(GPtrArray) arena = arena_new();
    Encoding encoding = {sink, rows, output_tags(sink, type, arena)};
    if (type == FILE_TIFF)
        return file_encode_seeking(file, tiff_encode, &encoding, error);
    return (type == FILE_PNG ? png_encode : jpeg_encode)(&encoding, file, error);
}
