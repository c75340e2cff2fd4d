/* Reads TIFFs of floats with libtiff, since older releases of libvips refuse half floats. */
#include "base/util.h"
#include "media/floats/float_file.h"

#include <ImfCRgbaFile.h>
#include <tiffio.h>

/* A block is a tile or a strip. */
typedef struct TiffFile {
    TIFF *tiff;
    FloatHeader header;
    int bits, planes;
    uint32_t block_width, block_height;
} TiffFile;

static int find_short(TIFF *tiff, uint32_t tag) {
    uint16_t value = 0;
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

static uint32_t find_long(TIFF *tiff, uint32_t tag) {
    uint32_t value = 0;
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

/* Many programs write alpha without saying that it is, so any first extra sample counts. */
static void describe_alpha(TIFF *tiff, FloatHeader *header) {
    uint16_t count = 0, *kinds = NULL;
    TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds);
    header->alpha_at = header->samples > header->colors ? header->colors : 0;
    header->is_premultiplied = count && kinds[0] == EXTRASAMPLE_ASSOCALPHA;
}

static void describe_blocks(TiffFile *file) {
    TIFF *tiff = file->tiff;
    const FloatHeader *header = &file->header;
    const bool is_planar = find_short(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    file->planes = is_planar ? header->samples : 1;
    file->block_width =
        TIFFIsTiled(tiff) ? find_long(tiff, TIFFTAG_TILEWIDTH) : (uint32_t)header->width;
    file->block_height = TIFFIsTiled(tiff)
                             ? find_long(tiff, TIFFTAG_TILELENGTH)
                             : MIN(find_long(tiff, TIFFTAG_ROWSPERSTRIP), (uint32_t)header->height);
}

/* Close the file even if this fails. */
static WeftStatus open_file(const char *name, TiffFile *file, WeftError *error) {
    TIFF *tiff = file->tiff = tiff_open_quietly(name);
    if (!tiff)
        return FAIL_DAMAGED(error, name);
    const int model = find_short(tiff, TIFFTAG_PHOTOMETRIC);
    if (model == PHOTOMETRIC_LOGLUV || model == PHOTOMETRIC_LOGL)
        TIFFSetField(tiff, TIFFTAG_SGILOGDATAFMT, SGILOGDATAFMT_FLOAT);
    FloatHeader *header = &file->header;
    header->width = (int)MIN(find_long(tiff, TIFFTAG_IMAGEWIDTH), INT32_MAX);
    header->height = (int)MIN(find_long(tiff, TIFFTAG_IMAGELENGTH), INT32_MAX);
    header->is_xyz = model == PHOTOMETRIC_LOGLUV;
    header->colors = model == PHOTOMETRIC_RGB || header->is_xyz ? 3 : 1;
    header->samples = find_short(tiff, TIFFTAG_SAMPLESPERPIXEL);
    header->orientation = find_short(tiff, TIFFTAG_ORIENTATION);
    describe_alpha(tiff, header);
    describe_blocks(file);
    file->bits = find_short(tiff, TIFFTAG_BITSPERSAMPLE);
    if (file->bits != 16 && file->bits != 32 && file->bits != 64)
        return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                    "%s: a TIFF of %d-bit floats cannot be read; save it with 16 or 32 bits", name,
                    file->bits);
    if (!TIFFIsCODECConfigured((uint16_t)find_short(tiff, TIFFTAG_COMPRESSION)))
        return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                    "%s: its compression is not supported; save it with Deflate or none", name);
    const bool is_sound = header->samples >= header->colors && file->block_width &&
                          file->block_height && file->block_width <= WEFT_MAX_SIDE &&
                          file->block_height <= WEFT_MAX_SIDE;
    return is_sound ? WEFT_OK : FAIL_DAMAGED(error, name);
}

static void close_file(const TiffFile *file) {
    if (file->tiff)
        TIFFClose(file->tiff);
}

static WeftStatus describe(const char *name, FloatHeader *header, WeftError *error) {
    TiffFile file = {0};
    const WeftStatus status = open_file(name, &file, error);
    *header = file.header;
    close_file(&file);
    return status;
}

static size_t row_bytes(const TiffFile *file) {
    return (size_t)file->block_width * (file->header.samples / file->planes) * (file->bits / 8);
}

/* Reads the block at a position, with one plane after the other. */
static bool read_block(const TiffFile *file, uint32_t left, uint32_t top, int rows, char *block) {
    TIFF *tiff = file->tiff;
    const tmsize_t bytes = (tmsize_t)(rows * row_bytes(file));
    for (int plane = 0; plane < file->planes; plane++, block += bytes)
        if ((TIFFIsTiled(tiff) ? TIFFReadEncodedTile(
                                     tiff, TIFFComputeTile(tiff, left, top, 0, plane), block, bytes)
                               : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane),
                                                      block, bytes)) != bytes)
            return false;
    return true;
}

static void widen_row(const TiffFile *file, const char *samples, size_t plane_bytes, float *row) {
    const size_t count = row_bytes(file) / (file->bits / 8);
    for (int plane = 0; plane < file->planes; plane++, samples += plane_bytes)
        for (size_t at = 0; at < count; at++)
            row[at * file->planes + plane] = file->bits == 32 ? ((const float *)samples)[at]
                                             : file->bits == 16
                                                 ? ImfHalfToFloat(((const ImfHalf *)samples)[at])
                                                 : (float)((const double *)samples)[at];
}

static bool read_blocks(const TiffFile *file, char *block, float *row, FloatPacker *packer) {
    const FloatHeader *header = &file->header;
    const int width = (int)file->block_width, height = (int)file->block_height;
    for (int top = 0; top < header->height; top += height)
        for (int left = 0; left < header->width; left += width) {
            const int rows = MIN(height, header->height - top);
            const int stored_rows = TIFFIsTiled(file->tiff) ? height : rows;
            if (!read_block(file, left, top, stored_rows, block))
                return false;
            for (int y = 0; y < rows; y++) {
                widen_row(file, block + y * row_bytes(file), stored_rows * row_bytes(file), row);
                float_pack(packer, left, top + y, row, MIN(width, header->width - left));
            }
        }
    return true;
}

static WeftStatus decode_blocks(const char *name, const TiffFile *file, FloatPacker *packer,
                                WeftError *error) {
    char *block = malloc(row_bytes(file) * file->block_height * file->planes);
    float *row = malloc(sizeof *row * file->block_width * file->header.samples);
    const WeftStatus status = !block || !row                          ? FAIL_MEMORY(error)
                              : read_blocks(file, block, row, packer) ? WEFT_OK
                                                                      : FAIL_DAMAGED(error, name);
    free(block);
    free(row);
    return status;
}

static WeftStatus decode(const char *name, const FloatHeader *header, FloatPacker *packer,
                         WeftError *error) {
    TiffFile file = {0};
    WeftStatus status = open_file(name, &file, error);
    if (!status)
        status = float_layouts_match(header, &file.header)
                     ? decode_blocks(name, &file, packer, error)
                     : FAIL_CHANGED(error, name);
    close_file(&file);
    return status;
}

const FloatReader float_tiff_reader = {"tiff", describe, decode};
