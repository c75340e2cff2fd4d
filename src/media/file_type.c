#include "media/file_type.h"

#include "base/util.h"
#include "media/camera_raw.h"
#include "media/names.h"
#include "media/tiff_directory.h"

#include <stdio.h>
#include <string.h>

typedef struct Signature {
    FileType type;
    size_t at;
    const char *bytes;
    size_t length;
} Signature;

#define BYTES(literal) literal, sizeof(literal) - 1

/* The first that matches counts. */
static const Signature signatures[] = {
    {FILE_CAMERA_RAW, 4, BYTES("ftypcrx ")},
    {FILE_CAMERA_RAW, 6, BYTES("HEAPCCDR")},
    {FILE_CAMERA_RAW, 0, BYTES("II*\0\x10\0\0\0CR")},
    {FILE_CAMERA_RAW, 0, BYTES("FUJIFILM")},
    {FILE_CAMERA_RAW, 0, BYTES("IIRO")},
    {FILE_CAMERA_RAW, 0, BYTES("IIRS")},
    {FILE_CAMERA_RAW, 0, BYTES("MMOR")},
    {FILE_CAMERA_RAW, 0, BYTES("IIU\0")},
    {FILE_CAMERA_RAW, 0, BYTES("\0MRM")},
    {FILE_JPEG, 0, BYTES("\xff\xd8\xff")},
    {FILE_PNG, 0, BYTES("\x89PNG")},
    {FILE_TIFF, 0, BYTES("II*\0")},
    {FILE_TIFF, 0, BYTES("MM\0*")},
    {FILE_TIFF, 0, BYTES("II+\0")},
    {FILE_TIFF, 0, BYTES("MM\0+")},
    {FILE_WEBP, 8, BYTES("WEBP")},
    {FILE_AVIF, 4, BYTES("ftypavi")},
    {FILE_HEIF, 4, BYTES("ftyphei")},
    {FILE_HEIF, 4, BYTES("ftyphev")},
    {FILE_HEIF, 4, BYTES("ftypmif")},
    {FILE_HEIF, 4, BYTES("ftypmsf1")},
    {FILE_JXL, 0, BYTES("\xff\x0a")},
    {FILE_JXL, 4, BYTES("JXL \r\n")},
    {FILE_OTHER, 16, BYTES("ftypmjp2")},
    {FILE_JP2, 4, BYTES("jP  \r\n")},
    {FILE_JP2, 0, BYTES("\xff\x4f\xff\x51")},
    {FILE_GIF, 0, BYTES("GIF8")},
    {FILE_PNM, 0, BYTES("P5")},
    {FILE_PNM, 0, BYTES("P6")},
    {FILE_PNM, 0, BYTES("P7")},
    {FILE_RADIANCE, 0, BYTES("#?RADIANCE")},
    {FILE_RADIANCE, 0, BYTES("#?RGBE")},
    {FILE_EXR, 0, BYTES("v/1\x01")},
    {FILE_PFM, 0, BYTES("PF\n")},
    {FILE_PFM, 0, BYTES("Pf\n")},
    /* These are the other files that are commonly given a still's name. */
    {FILE_OTHER, 0, BYTES("BM")},
    {FILE_OTHER, 0, BYTES("RIFF")},
    {FILE_OTHER, 4, BYTES("ftyp")},
    {FILE_OTHER, 0, BYTES("\x1a\x45\xdf\xa3")},
};

static bool is_named_as_still(const char *name) {
    return name_has_extension(name, "jpg jpeg jpe jfif jif mpo jps insp png pns tif tiff webp heic "
                                    "heif hif avif jxl jp2");
}

static bool holds_raw_samples(const TiffDirectory *directory) {
    enum { PHOTOMETRIC = 262, COLOR_FILTER_ARRAY = 32803, LINEAR_RAW = 34892 };
    const double kind = tiff_number(directory, PHOTOMETRIC);
    return kind == COLOR_FILTER_ARRAY || kind == LINEAR_RAW;
}

/* A raw file's first picture is often a thumbnail, which must not be taken for the photo. A mosaic
 * that is the first picture of a plain TIFF is read as grey. */
static bool is_raw_tiff(Blob file) {
    enum { SUBDIRECTORIES = 330, DNG_VERSION = 50706, MAX_SUBDIRECTORIES = 8 };
    const TiffDirectory first = tiff_first_directory(file);
    bool is_raw = holds_raw_samples(&first) && tiff_find(&first, DNG_VERSION).count;
    for (size_t index = 0; index < MAX_SUBDIRECTORIES && !is_raw; index++) {
        const TiffDirectory child = tiff_child(&first, SUBDIRECTORIES, index);
        is_raw = holds_raw_samples(&child);
    }
    return is_raw;
}

static bool is_float_tiff(Blob file) {
    enum { PHOTOMETRIC = 262, GRAY = 1, RGB = 2, LOG_L = 32844, LOG_LUV = 32845 };
    enum { SAMPLE_FORMAT = 339, FLOATS = 3 };
    const TiffDirectory first = tiff_first_directory(file);
    const double kind = tiff_number(&first, PHOTOMETRIC);
    return kind == LOG_L || kind == LOG_LUV ||
           ((kind == GRAY || kind == RGB) && tiff_number(&first, SAMPLE_FORMAT) == FLOATS);
}

/* In Motion JPEG one picture follows another. A photo that has several lists them in an index. */
static bool is_motion_jpeg(Blob file) {
    Blob rest = blob_from(file, JPEG_HEADER_BYTES);
    for (Chunk chunk; chunk_next(CHUNKS_JPEG, &rest, &chunk);)
        if (chunk_is(&chunk, "E2") && blob_starts(chunk.body, BLOB("MPF\0")))
            return false;
    const char *end = rest.data ? memmem(rest.data, rest.bytes, "\xff\xd9", 2) : NULL;
    if (!end)
        return false;
    /* Some cameras pad each frame to a whole block. */
    enum { MAX_PADDING = 4096 };
    rest = blob_from(rest, (size_t)(end - (const char *)rest.data));
    return memmem(rest.data, MIN(rest.bytes, MAX_PADDING), "\xff\xd8\xff", 3);
}

static bool moves(FileType type, Blob file) {
    const Blob chunks = blob_from(file, PNG_HEADER_BYTES);
    return type == FILE_GIF ||
           ((type == FILE_AVIF || type == FILE_HEIF) && box_find(file, "moov").data) ||
           (type == FILE_JPEG && is_motion_jpeg(file)) ||
           (type == FILE_PNG && chunk_find(CHUNKS_PNG, chunks, "acTL", BLOB("")).data);
}

static const Signature *find_signature(const char *name) {
    char start[32];
    FILE *file = fopen(name, "re");
    if (!file)
        return NULL;
    const Blob head = {start, fread(start, 1, sizeof start, file)};
    fclose(file);
    for (const Signature *known = signatures; known < signatures + COUNT_OF(signatures); known++)
        if (blob_starts(blob_from(head, known->at), (Blob){known->bytes, known->length}))
            return known;
    return NULL;
}

bool file_is_text(const char *name) {
    uint8_t start[4096];
    FILE *file = fopen(name, "re");
    if (!file)
        return false;
    const size_t length = fread(start, 1, sizeof start, file);
    fclose(file);
    /* Erased flash memory is all 0xff, which UTF-8 never has. */
    for (size_t at = 0; at < length; at++)
        if (start[at] == 0xff || (start[at] < ' ' && (start[at] < '\t' || start[at] > '\r')))
            return false;
    return length;
}

FileType file_type_of(const char *name) {
    const Signature *signature = find_signature(name);
    if (camera_raw_is_named(name) && (!signature || signature->type == FILE_TIFF))
        return FILE_CAMERA_RAW;
    if (!signature)
        return is_named_as_still(name) ? FILE_NOT_A_PICTURE : FILE_OTHER;
    FileType type = signature->type;
    if (type < FILE_JPEG)
        return type;
    const Blob file = blob_map(name);
    if (type == FILE_TIFF && is_raw_tiff(file))
        type = FILE_CAMERA_RAW;
    else if (type == FILE_TIFF && is_float_tiff(file))
        type = FILE_FLOAT_TIFF;
    else if (name_has_extension(name, "mjpg mjpeg") ||
             (!is_named_as_still(name) && moves(type, file)))
        type = FILE_OTHER;
    blob_unmap(file);
    return type;
}
