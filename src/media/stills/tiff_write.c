/* Writes a TIFF in strips. libtiff's codecs work only through a file's handle, which one thread may
 * use. So each strip is compressed as a small TIFF of its own, of which only the pixels are kept.
 */
#include "base/util.h"
#include "media/floats/float_encode.h"
#include "media/names.h"
#include "media/scratch_file.h"
#include "media/stills/encoders.h"
#include "media/stills/strips.h"
#include "media/stills/tiff_tags.h"

#include <tiffio.h>

typedef struct Tiff {
    const Encoding *encoding;
    OutputFile *file;
    LinearPicture *light; /* This is set if the file stores floats. */
    size_t row_bytes;
    TiffLayout layout;
} Tiff;

/* The handle points to the array that takes the bytes, or to NULL while they are not wanted. */
static tmsize_t keep_bytes(thandle_t handle, void *data, tmsize_t bytes) {
    GByteArray *const *packed = handle;
    if (*packed)
        bytes_add(*packed, (Blob){data, (size_t)bytes});
    return bytes;
}

static tmsize_t read_nothing(thandle_t handle, void *data, tmsize_t bytes) {
    (void)handle, (void)data, (void)bytes;
    return 0;
}

static toff_t measure(thandle_t handle) {
    (void)handle;
    return TIFF_HEADER_BYTES;
}

static toff_t seek(thandle_t handle, toff_t offset, int whence) {
    return whence == SEEK_END ? measure(handle) + offset : offset;
}

static int close_nothing(thandle_t handle) {
    (void)handle;
    return 0;
}

static TIFF *open_compressor(GByteArray **packed) {
    TIFFOpenOptions *options = tiff_quiet_options();
    if (!options)
        return NULL;
    TIFF *tiff = TIFFClientOpenExt("strip", "wl", packed, read_nothing, keep_bytes, seek,
                                   close_nothing, measure, NULL, NULL, options);
    TIFFOpenOptionsFree(options);
    return tiff;
}

static bool configure(TIFF *tiff, const TiffLayout *layout, int rows, int quality) {
    const bool is_set =
        TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, layout->width) &&
        TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, rows) &&
        TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, layout->strip_rows) &&
        TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, layout->channels) &&
        TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, layout->bits) &&
        TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, layout->sample_format) &&
        TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) &&
        TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, layout->photometric) &&
        TIFFSetField(tiff, TIFFTAG_COMPRESSION, layout->compression) &&
        (!layout->predictor || TIFFSetField(tiff, TIFFTAG_PREDICTOR, layout->predictor));
    if (!is_set || layout->compression != COMPRESSION_JPEG)
        return is_set;
    /* Each strip gets its own tables, since the shared ones would lie in the directory. */
    return TIFFSetField(tiff, TIFFTAG_JPEGTABLESMODE, 0) &&
           TIFFSetField(tiff, TIFFTAG_JPEGQUALITY, quality) &&
           TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
}

static WeftStatus read_strip(const Tiff *tiff, const Strip *strip, WeftError *error) {
    if (!tiff->light)
        return row_queue_read(tiff->encoding->rows, strip->top, strip->rows, strip->pixels, error);
    for (int y = 0; y < strip->rows; y++)
        TRY(linear_picture_read(tiff->light, strip->top + y,
                                (float *)(strip->pixels + tiff->row_bytes * y), error));
    return WEFT_OK;
}

static WeftStatus pack(void *context, Strip *strip, WeftError *error) {
    const Tiff *tiff = context;
    TRY(read_strip(tiff, strip, error));
    GByteArray *packed = NULL;
    TIFF *compressor = open_compressor(&packed);
    if (!compressor)
        return FAIL_MEMORY(error);
    const bool is_known =
        configure(compressor, &tiff->layout, strip->rows, tiff->encoding->sink->params.quality);
    packed = strip->packed;
    const bool is_packed =
        is_known && TIFFWriteEncodedStrip(compressor, 0, strip->pixels,
                                          (tmsize_t)tiff->row_bytes * strip->rows) > 0;
    packed = NULL;
    TIFFClose(compressor);
    return is_packed
               ? WEFT_OK
               : FAIL(error, WEFT_ERROR_UNSUPPORTED,
                      "%s: libtiff lacks this compression, or memory ran out", tiff->file->name);
}

static WeftStatus store(void *context, const Strip *strip, WeftError *error) {
    Tiff *tiff = context;
    uint64_t *start = &tiff->layout.starts[strip->top / tiff->layout.strip_rows];
    start[1] = start[0] + strip->packed->len;
    return file_write_at(tiff->file, *start, strip->packed->data, strip->packed->len, error);
}

static int compression_code(const char *name) {
    return !name || word_in_list(name, "lzw") ? COMPRESSION_LZW
           : word_in_list(name, "deflate")    ? COMPRESSION_ADOBE_DEFLATE
           : word_in_list(name, "packbits")   ? COMPRESSION_PACKBITS
           : word_in_list(name, "jpeg")       ? COMPRESSION_JPEG
                                              : COMPRESSION_NONE;
}

static void choose_layout(Tiff *tiff) {
    enum { JPEG_BLOCK_ROWS = 16 };
    const Sink *sink = tiff->encoding->sink;
    const WeftFormatInfo *format = weft_format_info(sink->picture.format);
    TiffLayout *layout = &tiff->layout;
    *layout = (TiffLayout){.width = sink->picture.width,
                           .height = sink->picture.height,
                           .channels = format->component_count,
                           .bits = tiff->light ? 32 : format->depth,
                           .sample_format = tiff->light ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT,
                           .photometric = format->component_count == 1 ? PHOTOMETRIC_MINISBLACK
                                                                       : PHOTOMETRIC_RGB,
                           .compression = compression_code(sink->params.compression)};
    tiff->row_bytes = (size_t)layout->width * layout->channels * layout->bits / 8;
    layout->strip_rows = MIN(strip_rows(tiff->row_bytes), layout->height);
    if (layout->compression == COMPRESSION_LZW || layout->compression == COMPRESSION_ADOBE_DEFLATE)
        layout->predictor = tiff->light ? PREDICTOR_FLOATINGPOINT : PREDICTOR_HORIZONTAL;
    if (layout->compression != COMPRESSION_JPEG)
        return;
    layout->strip_rows = ROUND_UP(layout->strip_rows, JPEG_BLOCK_ROWS);
    if (layout->channels == 3 && sink->params.quality < FULL_CHROMA_QUALITY)
        layout->photometric = PHOTOMETRIC_YCBCR;
}

WeftStatus tiff_encode(void *context, OutputFile *file, WeftError *error) {
    const Encoding *encoding = context;
    const Sink *sink = encoding->sink;
    g_autofree LinearPicture *light = NULL;
    if (color_is_radiance(sink->picture.color))
        TRY(linear_picture_create(&sink->picture, encoding->rows, &light, error));
    Tiff tiff = {.encoding = encoding, .file = file, .light = light};
    choose_layout(&tiff);
    g_autofree uint64_t *starts = g_new(uint64_t, tiff_strip_count(&tiff.layout) + 1);
    starts[0] = TIFF_HEADER_BYTES;
    tiff.layout.starts = starts;
    const StripCodec codec = {tiff.layout.strip_rows, tiff.row_bytes, pack, store, &tiff};
    TRY(strips_encode(sink, encoding->rows, &codec, error));
    return tiff_write_tags(file, &tiff.layout, &encoding->tags, &sink->params.placement, error);
}
