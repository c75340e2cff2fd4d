/* libtiff's codecs work only through a file's handle, which one thread may use. So each block is
 * compressed as the one strip of a small TIFF, of which only the pixels are kept. */
#include "media/stills/tiff_file.h"

#include <tiffio.h>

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

static bool configure(TIFF *tiff, const TiffFile *file, int rows) {
    const bool is_set =
        TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, file->block_width) &&
        TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, rows) &&
        TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, file->block_height) &&
        TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, file->channels) &&
        TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, file->bits) &&
        TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, file->sample_format) &&
        TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) &&
        TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, file->photometric) &&
        TIFFSetField(tiff, TIFFTAG_COMPRESSION, file->compression) &&
        (!file->predictor || TIFFSetField(tiff, TIFFTAG_PREDICTOR, file->predictor));
    if (!is_set || file->compression != COMPRESSION_JPEG)
        return is_set;
    /* Each strip gets its own tables, since the shared ones would lie in the directory. */
    return TIFFSetField(tiff, TIFFTAG_JPEGTABLESMODE, 0) &&
           TIFFSetField(tiff, TIFFTAG_JPEGQUALITY, file->quality) &&
           TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
}

WeftStatus tiff_compress(const TiffFile *file, Strip *block, int rows, WeftError *error) {
    GByteArray *packed = NULL;
    TIFF *compressor = open_compressor(&packed);
    if (!compressor)
        return FAIL_MEMORY(error);
    const bool is_known = configure(compressor, file, rows);
    const tmsize_t bytes = (tmsize_t)tiff_pixel_bytes(file) * file->block_width * rows;
    packed = block->packed;
    const bool is_packed =
        is_known && TIFFWriteEncodedStrip(compressor, 0, block->pixels, bytes) > 0;
    packed = NULL;
    TIFFClose(compressor);
    return is_packed
               ? WEFT_OK
               : FAIL(error, WEFT_ERROR_UNSUPPORTED,
                      "%s: libtiff lacks this compression, or memory ran out", file->output->name);
}
