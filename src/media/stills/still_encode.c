/* Encodes stills with libvips. */
#include "media/names.h"
#include "media/sphere.h"
#include "media/stills/exif_copy.h"
#include "media/stills/stills.h"

static bool profile_suits(Blob icc, const WeftFormatInfo *format) {
    enum { COLOR_SPACE_AT = 16 };
    return icc.bytes >= COLOR_SPACE_AT + 4 &&
           !memcmp((const char *)icc.data + COLOR_SPACE_AT,
                   format->model == WEFT_MODEL_GRAY ? "GRAY" : "RGB ", 4);
}

/* Builds an EXIF block from a TIFF or a camera raw file, which keep those tags among their own. */
static void add_copied_exif(const Source *source, VipsImage *image) {
    static const char header[] = {'E', 'x', 'i', 'f', 0, 0, 'I', 'I', 42, 0, 8, 0, 0, 0};
    ExifCopy *exif = exif_copy(source, 8);
    char *block = exif ? malloc(sizeof header + exif->bytes) : NULL;
    if (block) {
        memcpy(block, header, sizeof header);
        memcpy(block + sizeof header, exif->data, exif->bytes);
        vips_image_set_blob_copy(image, VIPS_META_EXIF_NAME, block, sizeof header + exif->bytes);
    }
    free(block);
    free(exif);
}

static void add_tags(const Sink *sink, VipsImage *image) {
    const Source *first = sink->params.metadata ? reader_source(sink->params.metadata) : NULL;
    if (first && first->exif.bytes)
        vips_image_set_blob_copy(image, VIPS_META_EXIF_NAME, first->exif.data, first->exif.bytes);
    else if (first)
        add_copied_exif(first, image);
    if (vips_image_get_typeof(image, VIPS_META_EXIF_NAME)) {
        /* The pixels are now upright, and the input's thumbnail would show the wrong picture. */
        vips_image_set_int(image, VIPS_META_ORIENTATION, 1);
        vips_image_remove(image, "jpeg-thumbnail-data");
    }
    if (first && profile_suits(first->icc, weft_format_info(sink->picture.format)))
        vips_image_set_blob_copy(image, VIPS_META_ICC_NAME, first->icc.data, first->icc.bytes);

    SphereCrop crop;
    if (sink->params.view &&
        sphere_crop_of_view(sink->params.view, image->Xsize, image->Ysize, &crop)) {
        char xmp[1024];
        gpano_write(&crop, xmp, sizeof xmp);
        vips_image_set_blob_copy(image, VIPS_META_XMP_NAME, xmp, strlen(xmp));
    }
}

static VipsForeignTiffCompression tiff_compression(const char *name) {
    return !name || word_in_list(name, "lzw") ? VIPS_FOREIGN_TIFF_COMPRESSION_LZW
           : word_in_list(name, "deflate")    ? VIPS_FOREIGN_TIFF_COMPRESSION_DEFLATE
           : word_in_list(name, "packbits")   ? VIPS_FOREIGN_TIFF_COMPRESSION_PACKBITS
           : word_in_list(name, "jpeg")       ? VIPS_FOREIGN_TIFF_COMPRESSION_JPEG
                                              : VIPS_FOREIGN_TIFF_COMPRESSION_NONE;
}

static int save(const Sink *sink, VipsImage *image, void **data, size_t *bytes) {
    const char *name = sink->name;
    const int quality = sink->params.quality;
    /* PNG gets light compression, since heavier levels take many times longer than the stitch. */
    if (name_has_extension(name, "png"))
        return vips_pngsave_buffer(image, data, bytes, "compression", 1, "filter",
                                   VIPS_FOREIGN_PNG_FILTER_UP, NULL);
    if (name_has_extension(name, "tif tiff"))
        return vips_tiffsave_buffer(
            image, data, bytes, "compression", tiff_compression(sink->params.compression), "Q",
            quality, "predictor", VIPS_FOREIGN_TIFF_PREDICTOR_HORIZONTAL, "bigtiff",
            (gboolean)(weft_image_packed_bytes(&sink->picture) > INT32_MAX), NULL);
    if (name_has_extension(name, "webp"))
        return vips_webpsave_buffer(image, data, bytes, "Q", quality, NULL);
    if (name_has_extension(name, "jxl"))
        return vips_jxlsave_buffer(image, data, bytes, "Q", quality, NULL);
    if (name_has_extension(name, "jp2"))
        return vips_jp2ksave_buffer(image, data, bytes, "Q", quality, NULL);
    if (name_has_extension(name, "avif heic"))
        return vips_heifsave_buffer(image, data, bytes, "Q", quality, "bitdepth", 8, "compression",
                                    name_has_extension(name, "avif")
                                        ? VIPS_FOREIGN_HEIF_COMPRESSION_AV1
                                        : VIPS_FOREIGN_HEIF_COMPRESSION_HEVC,
                                    NULL);
    return vips_jpegsave_buffer(image, data, bytes, "Q", quality, NULL);
}

WeftStatus still_encode(const Sink *sink, const WeftImage *image, OutputFile *file,
                        WeftError *error) {
    TRY(stills_start(error));
    const WeftFormatInfo *format = weft_format_info(image->format);
    const bool deep = format->sample_bytes == 2;
    VipsImage *wrapped = vips_image_new_from_memory(
        image_row(image, 0, 0), weft_image_packed_bytes(image), image->width, image->height,
        format->component_count, deep ? VIPS_FORMAT_USHORT : VIPS_FORMAT_UCHAR);
    if (!wrapped)
        return stills_fail(error, WEFT_ERROR_MEMORY, file->name, "cannot encode it");
    if (format->model == WEFT_MODEL_GRAY)
        wrapped->Type = deep ? VIPS_INTERPRETATION_GREY16 : VIPS_INTERPRETATION_B_W;
    else
        wrapped->Type = deep ? VIPS_INTERPRETATION_RGB16 : VIPS_INTERPRETATION_sRGB;
    wrapped->Xres = wrapped->Yres = 72 / 25.4;
    add_tags(sink, wrapped);

    /* The file is encoded into memory first, so that a full disk is reported alike for every file
     * type. */
    void *data = NULL;
    size_t bytes = 0;
    const WeftStatus status =
        save(sink, wrapped, &data, &bytes)
            ? stills_fail(error, WEFT_ERROR_UNSUPPORTED, file->name, "cannot encode it")
            : output_file_write(file, data, bytes, error);
    g_free(data);
    /* This removes the operations that point to these pixels from libvips's cache. */
    vips_image_invalidate_all(wrapped);
    g_object_unref(wrapped);
    TRY(status);
    return name_has_extension(sink->name, "tif tiff") ? tiff_complete(file, &sink->params, error)
                                                      : WEFT_OK;
}
