/* Writes a tiled TIFF with libvips, in which the picture is followed by its halvings. */
#include "base/util.h"
#include "media/floats/float_encode.h"
#include "media/names.h"
#include "media/stills/encoders.h"
#include "media/stills/tiff_tags.h"
#include "media/stills/vips_stream.h"

enum { TILE_SIDE = 256 };

static VipsForeignTiffCompression compression_of(const char *name) {
    return !name || word_in_list(name, "lzw") ? VIPS_FOREIGN_TIFF_COMPRESSION_LZW
           : word_in_list(name, "deflate")    ? VIPS_FOREIGN_TIFF_COMPRESSION_DEFLATE
           : word_in_list(name, "packbits")   ? VIPS_FOREIGN_TIFF_COMPRESSION_PACKBITS
           : word_in_list(name, "jpeg")       ? VIPS_FOREIGN_TIFF_COMPRESSION_JPEG
                                              : VIPS_FOREIGN_TIFF_COMPRESSION_NONE;
}

/* The smaller levels add a third to the whole tiles, and LZW at its worst adds a half. */
static gboolean may_need_bigtiff(const VipsImage *image) {
    const uint64_t pixels =
        (uint64_t)ROUND_UP(image->Xsize, TILE_SIDE) * (uint64_t)ROUND_UP(image->Ysize, TILE_SIDE);
    return pixels * VIPS_IMAGE_SIZEOF_PEL(image) > INT32_MAX;
}

static WeftStatus read_light(void *light, int y, void *row, WeftError *error) {
    return linear_picture_read(light, y, row, error);
}

WeftStatus tiff_pyramid_encode(void *context, OutputFile *file, WeftError *error) {
    const Encoding *encoding = context;
    const Sink *sink = encoding->sink;
    TRY(stills_start(error));
    VipsStream stream = {.read = stream_read_queue, .context = encoding->rows};
    g_autofree LinearPicture *light = NULL;
    if (color_is_radiance(sink->picture.color)) {
        TRY(linear_picture_create(&sink->picture, encoding->rows, &light, error));
        stream = (VipsStream){.read = read_light, .context = light};
    }
    stream_open(&stream, sink);
    /* Every level gets the profile. */
    const Blob icc = encoding->tags.icc;
    if (icc.bytes)
        vips_image_set_blob_copy(stream.image, VIPS_META_ICC_NAME, icc.data, icc.bytes);
    const bool is_saved =
        stream_start(&stream, file) &&
        !vips_tiffsave_target(
            stream.image, stream.target, "tile", TRUE, "pyramid", TRUE, "tile_width", TILE_SIDE,
            "tile_height", TILE_SIDE, "compression", compression_of(sink->params.compression), "Q",
            sink->params.quality, "predictor",
            light ? VIPS_FOREIGN_TIFF_PREDICTOR_FLOAT : VIPS_FOREIGN_TIFF_PREDICTOR_HORIZONTAL,
            "bigtiff", may_need_bigtiff(stream.image), NULL);
    TRY(stream_close(&stream, is_saved, file->name, error));
    return tiff_extend_tags(file, &encoding->tags, &sink->params.placement, error);
}
