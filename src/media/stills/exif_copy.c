#include "media/stills/exif_copy.h"

#include "base/util.h"

#include <stdio.h>
#include <string.h>
#include <tiffio.h>

enum { ENTRY_BYTES = 12, MAX_ENTRIES = 512, INTEROPERABILITY = 0xa005 };

typedef struct TiffInput {
    FILE *file;
    long start; /* Offsets count from this position, where the TIFF header is. */
    bool is_big_endian;
} TiffInput;

/* Reads values of `size` bytes each, and makes them little-endian. */
static bool fetch(const TiffInput *from, uint64_t at, void *values, size_t size, size_t count) {
    if (fseek(from->file, from->start + (long)at, SEEK_SET) ||
        fread(values, size, count, from->file) != count)
        return false;
    for (size_t index = 0; index < count && from->is_big_endian; index++)
        for (uint8_t *low = (uint8_t *)values + index * size, *high = low + size - 1; low < high;) {
            const uint8_t byte = *low;
            *low++ = *high;
            *high-- = byte;
        }
    return true;
}

static uint32_t fetch_number(const TiffInput *from, uint64_t at, size_t size) {
    uint32_t value = 0;
    return fetch(from, at, &value, size, 1) ? value : 0;
}

/* Reserves zeroed bytes at an even offset of the copy. Returns NULL if they do not fit. */
static uint8_t *reserve_bytes(ExifCopy *copy, uint64_t bytes) {
    if (bytes >= EXIF_MAX_BYTES - copy->bytes)
        return NULL;
    uint8_t *reserved = copy->data + copy->bytes;
    copy->bytes += (uint32_t)ROUND_UP(bytes, 2);
    return reserved;
}

static uint32_t offset_of(const ExifCopy *copy, const uint8_t *target) {
    return copy->base + (uint32_t)(target - copy->data);
}

typedef struct Entry {
    uint16_t tag, type;
    uint32_t count, value; /* A value of more than four bytes is replaced by its offset. */
} Entry;

static Entry fetch_entry(const TiffInput *from, uint64_t at) {
    return (Entry){(uint16_t)fetch_number(from, at, 2), (uint16_t)fetch_number(from, at + 2, 2),
                   fetch_number(from, at + 4, 4), fetch_number(from, at + 8, 4)};
}

/* Copies a directory entry to `target`. Returns where its value went, or NULL if it is left out. */
static uint8_t *copy_entry(const TiffInput *from, uint64_t at, ExifCopy *copy, uint8_t *target) {
    Entry entry = fetch_entry(from, at);
    const bool is_ratio = entry.type == TIFF_RATIONAL || entry.type == TIFF_SRATIONAL;
    const size_t size = entry.type <= TIFF_DOUBLE ? (size_t)TIFFDataWidth(entry.type) : 0;
    const uint64_t bytes = (uint64_t)size * entry.count;
    uint8_t *value = bytes > 4 ? reserve_bytes(copy, bytes) : target + offsetof(Entry, value);
    if (!entry.type || !bytes || !value)
        return NULL;
    const uint64_t source = bytes > 4 ? entry.value : at + offsetof(Entry, value);
    entry.value = bytes > 4 ? offset_of(copy, value) : 0;
    memcpy(target, &entry, sizeof entry);
    if (!fetch(from, source, value, size >> is_ratio, (size_t)entry.count << is_ratio))
        return NULL;
    if (entry.type == TIFF_ASCII)
        value[bytes - 1] = 0;
    return value;
}

static void close_directory(uint8_t *directory, uint16_t count) {
    memcpy(directory, &count, sizeof count);
    memset(directory + 2 + (size_t)count * ENTRY_BYTES, 0, 4);
}

/* Copies a directory and returns its new offset, or 0 if it is empty. */
static uint32_t copy_directory(const TiffInput *from, uint64_t at, ExifCopy *copy) {
    const size_t count = MIN(fetch_number(from, at, 2), MAX_ENTRIES);
    uint8_t *directory = reserve_bytes(copy, 2 + count * ENTRY_BYTES + 4);
    uint16_t kept = 0;
    for (size_t index = 0; directory && index < count; index++) {
        const uint64_t entry = at + 2 + index * ENTRY_BYTES;
        const uint32_t tag = fetch_number(from, entry, 2);
        kept += tag != EXIFTAG_MAKERNOTE && tag != INTEROPERABILITY &&
                copy_entry(from, entry, copy, directory + 2 + (size_t)kept * ENTRY_BYTES);
    }
    if (!kept)
        return 0;
    close_directory(directory, kept);
    return offset_of(copy, directory);
}

static void copy_main_directory(const TiffInput *from, uint64_t at, ExifCopy *copy) {
    const size_t count = MIN(fetch_number(from, at, 2), MAX_ENTRIES);
    uint8_t *directory = reserve_bytes(copy, 2 + EXIF_MAX_MAIN_TAGS * ENTRY_BYTES + 4);
    for (size_t index = 0; index < count && copy->tag_count < EXIF_MAX_MAIN_TAGS; index++) {
        const uint64_t source = at + 2 + index * ENTRY_BYTES;
        uint8_t *target = directory + 2 + (size_t)copy->tag_count * ENTRY_BYTES;
        const Entry entry = fetch_entry(from, source);
        const uint16_t tag = entry.tag;
        const uint8_t *text = NULL;
        uint32_t offset = 0;
        if (tag == TIFFTAG_EXIFIFD || tag == TIFFTAG_GPSIFD) {
            offset = copy_directory(from, entry.value, copy);
            memcpy(target, &(Entry){tag, TIFF_LONG, 1, offset}, sizeof(Entry));
        } else if (entry.type == TIFF_ASCII &&
                   (tag == TIFFTAG_IMAGEDESCRIPTION || tag == TIFFTAG_MAKE ||
                    tag == TIFFTAG_MODEL || tag == TIFFTAG_DATETIME || tag == TIFFTAG_ARTIST ||
                    tag == TIFFTAG_COPYRIGHT)) {
            text = copy_entry(from, source, copy, target);
        }
        if (text || offset)
            copy->tags[copy->tag_count++] = (ExifTag){tag, offset, (const char *)text};
    }
    close_directory(directory, (uint16_t)copy->tag_count);
}

ExifCopy *exif_copy(const Source *source, uint32_t base) {
    const Blob exif = source->exif;
    TiffInput from = {.start = exif.bytes > 6 && !memcmp(exif.data, "Exif", 4) ? 6 : 0};
    if (exif.bytes)
        from.file = fmemopen((void *)exif.data, exif.bytes, "r");
    else if (source->info.still && !source->params.headerless.format)
        from.file = fopen(source->info.name, "re");
    if (!from.file)
        return NULL;
    const uint32_t order = fetch_number(&from, 0, 2);
    from.is_big_endian = order == TIFF_BIGENDIAN;
    const bool is_tiff = (from.is_big_endian || order == TIFF_LITTLEENDIAN) &&
                         fetch_number(&from, 2, 2) != TIFF_VERSION_BIG;
    ExifCopy *copy = is_tiff ? calloc(1, sizeof *copy) : NULL;
    if (copy) {
        copy->base = base;
        copy_main_directory(&from, fetch_number(&from, 4, 4), copy);
    }
    fclose(from.file);
    if (copy && copy->tag_count)
        return copy;
    free(copy);
    return NULL;
}
