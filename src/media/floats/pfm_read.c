/* Reads PFM: a short header of text, and then rows of floats from the bottom up. */
#include "media/chunks.h"
#include "media/floats/float_file.h"

typedef struct Pfm {
    FloatHeader header;
    bool is_big_endian;
    Blob samples;
} Pfm;

static WeftStatus parse(const char *name, Blob file, Pfm *pfm, WeftError *error) {
    char text[512] = "", *end;
    if (file.bytes)
        memcpy(text, file.data, MIN(file.bytes, sizeof text - 1));
    /* libvips writes a line of comment here. */
    for (end = text + 2; end[strspn(end, " \t\r\n")] == '#'; end += strcspn(end, "\n"))
        end = strchr(end, '#');
    const long width = strtol(end, &end, 10), height = strtol(end, &end, 10);
    /* The sign of the scale gives the order of bytes. Its size is commonly ignored. */
    const double scale = g_ascii_strtod(end, &end);
    if (width < 1 || height < 1 || width > INT32_MAX / 16 || height > INT32_MAX || scale == 0)
        return FAIL_DAMAGED(error, name);
    const int colors = text[1] == 'F' ? 3 : 1;
    pfm->header = (FloatHeader){
        .width = (int)width, .height = (int)height, .colors = colors, .samples = colors};
    pfm->is_big_endian = scale > 0;
    pfm->samples = blob_part(file, (size_t)(end - text) + (*end == '\r' && end[1] == '\n') + 1,
                             sizeof(float) * colors * width * height);
    return pfm->samples.bytes ? WEFT_OK : FAIL_DAMAGED(error, name);
}

static WeftStatus describe(const char *name, FloatHeader *header, WeftError *error) {
    const Blob file = blob_map(name);
    Pfm pfm = {0};
    const WeftStatus status = parse(name, file, &pfm, error);
    *header = pfm.header;
    blob_unmap(file);
    return status;
}

static WeftStatus decode_rows(const Pfm *pfm, FloatPacker *packer, WeftError *error) {
    const FloatHeader *header = &pfm->header;
    const size_t count = (size_t)header->width * header->samples;
    uint32_t *row = malloc(count * sizeof *row);
    if (!row)
        return FAIL_MEMORY(error);
    for (int y = 0; y < header->height; y++) {
        memcpy(row, (const char *)pfm->samples.data + y * count * sizeof *row, count * sizeof *row);
        for (size_t at = 0; pfm->is_big_endian && at < count; at++)
            row[at] = __builtin_bswap32(row[at]);
        float_pack(packer, 0, header->height - 1 - y, (const float *)row, header->width);
    }
    free(row);
    return WEFT_OK;
}

static WeftStatus decode(const char *name, const FloatHeader *header, FloatPacker *packer,
                         WeftError *error) {
    const Blob file = blob_map(name);
    Pfm pfm = {0};
    WeftStatus status = parse(name, file, &pfm, error);
    if (!status)
        status = float_layouts_match(header, &pfm.header) ? decode_rows(&pfm, packer, error)
                                                          : FAIL_CHANGED(error, name);
    blob_unmap(file);
    return status;
}

const FloatReader pfm_reader = {"pfm", describe, decode};
