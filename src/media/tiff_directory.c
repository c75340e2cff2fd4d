#include "media/tiff_directory.h"

#include "base/util.h"

#include <math.h>

enum { TYPE_SIGNED_RATIONAL = 10, BIGTIFF_VERSION = 43 };

static uint64_t number_at(Blob blob, bool is_big_endian, uint64_t at, size_t bytes) {
    return (is_big_endian ? blob_big_endian : blob_little_endian)(blob, at, bytes);
}

static size_t entry_bytes(const TiffDirectory *directory) {
    return 4 + 2 * directory->word;
}

TiffDirectory tiff_directory_at(const TiffDirectory *other, uint64_t at) {
    TiffDirectory directory = {other->file, other->is_big_endian, other->word, {0}, 0};
    const size_t count_bytes = other->word == 8 ? 8 : 2;
    const uint64_t count = number_at(other->file, other->is_big_endian, at, count_bytes);
    if (!at || !count || count > UINT16_MAX)
        return directory;
    directory.entries = blob_part(other->file, at + count_bytes, count * entry_bytes(other));
    directory.count = directory.entries.data ? (int)count : 0;
    return directory;
}

TiffDirectory tiff_first_directory(Blob file) {
    TiffDirectory header = {.file = file, .is_big_endian = blob_starts(file, BLOB("MM"))};
    /* Some makers' raw files have a version number of their own, so any is taken. */
    header.word = number_at(file, header.is_big_endian, 2, 2) == BIGTIFF_VERSION ? 8 : 4;
    if (!header.is_big_endian && !blob_starts(file, BLOB("II")))
        return header;
    return tiff_directory_at(&header,
                             number_at(file, header.is_big_endian, header.word, header.word));
}

TiffDirectory tiff_next_directory(const TiffDirectory *directory) {
    if (!directory->count)
        return *directory;
    const uint64_t end =
        (uint64_t)((const char *)directory->entries.data - (const char *)directory->file.data) +
        directory->entries.bytes;
    return tiff_directory_at(
        directory, number_at(directory->file, directory->is_big_endian, end, directory->word));
}

TiffDirectory tiff_child(const TiffDirectory *directory, int tag, size_t index) {
    const double at = tiff_value(tiff_find(directory, tag), index);
    return tiff_directory_at(directory, at < (double)directory->file.bytes ? (uint64_t)at : 0);
}

size_t tiff_number_bytes(int type) {
    /* Exif 3.0 adds this type, for text in UTF-8. */
    enum { TYPE_UTF8 = 129 };
    static const uint8_t bytes[] = {0, 1, 1, 2, 4, 4, 1, 1, 2, 4, 4, 4, 8, 4, 0, 0, 8, 8, 8};
    return type < COUNT_OF(bytes) ? bytes[type] : type == TYPE_UTF8;
}

static bool is_ratio(int type) {
    return type == TYPE_RATIONAL || type == TYPE_SIGNED_RATIONAL;
}

TiffEntry tiff_entry(const TiffDirectory *directory, int index) {
    const bool order = directory->is_big_endian;
    const size_t word = directory->word, size = entry_bytes(directory);
    const Blob whole = blob_part(directory->entries, (size_t)index * size, size);
    TiffEntry entry = {.tag = (int)number_at(whole, order, 0, 2),
                       .type = (int)number_at(whole, order, 2, 2),
                       .whole = whole,
                       .is_big_endian = order};
    const uint64_t count = MIN(number_at(whole, order, 4, word), UINT32_MAX);
    const uint64_t bytes = count * tiff_number_bytes(entry.type) << is_ratio(entry.type);
    entry.value = bytes <= word
                      ? blob_part(whole, 4 + word, bytes)
                      : blob_part(directory->file, number_at(whole, order, 4 + word, word), bytes);
    entry.count = entry.value.bytes ? count : 0;
    return entry;
}

TiffEntry tiff_find(const TiffDirectory *directory, int tag) {
    for (int index = 0; index < directory->count; index++) {
        const TiffEntry entry = tiff_entry(directory, index);
        if (entry.tag == tag)
            return entry;
    }
    return (TiffEntry){0};
}

double tiff_value(TiffEntry entry, size_t index) {
    const size_t bytes = tiff_number_bytes(entry.type);
    if (!is_ratio(entry.type))
        return (double)number_at(entry.value, entry.is_big_endian, index * bytes, bytes);
    const double above = (double)number_at(entry.value, entry.is_big_endian, 8 * index, 4);
    const double below = (double)number_at(entry.value, entry.is_big_endian, 8 * index + 4, 4);
    return below > 0 ? above / below : 0;
}

double tiff_signed_ratio(TiffEntry entry, size_t index) {
    const int32_t above = (int32_t)number_at(entry.value, entry.is_big_endian, 8 * index, 4);
    const int32_t below = (int32_t)number_at(entry.value, entry.is_big_endian, 8 * index + 4, 4);
    return is_ratio(entry.type) && below ? (double)above / below : NAN;
}
