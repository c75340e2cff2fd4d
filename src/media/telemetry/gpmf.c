#include "media/telemetry/gpmf.h"

#include "base/util.h"
#include "media/telemetry/numbers.h"

#include <math.h>
#include <strings.h>

enum { HEADER_BYTES = 8 };

bool gpmf_next(Blob *rest, GpmfItem *item) {
    *item = (GpmfItem){.type = (int)blob_big_endian(*rest, 4, 1),
                       .size = blob_big_endian(*rest, 5, 1),
                       .count = blob_big_endian(*rest, 6, 2)};
    item->data = blob_part(*rest, HEADER_BYTES, item->size * item->count);
    /* Zeros pad a list. */
    if (!item->data.data || !blob_big_endian(*rest, 0, 4))
        return false;
    memcpy(item->key, rest->data, 4);
    *rest = blob_from(*rest, HEADER_BYTES + ROUND_UP(item->data.bytes, 4));
    return true;
}

GpmfItem gpmf_find(Blob items, const char *key) {
    Blob rest = items;
    for (GpmfItem item; gpmf_next(&rest, &item); items = rest) {
        /* Stepping over a list's header alone leads into it. */
        if (!item.type)
            rest = blob_from(items, HEADER_BYTES);
        else if (!strcmp(item.key, key))
            return item;
    }
    return (GpmfItem){0};
}

bool gpmf_starts_with_device(Blob items) {
    GpmfItem item;
    return gpmf_next(&items, &item) && !strcmp(item.key, "DEVC");
}

Blob gpmf_find_device(Blob devices, const char *key, const char *text) {
    for (GpmfItem device; gpmf_next(&devices, &device);) {
        const Blob name = gpmf_find(device.data, key).data;
        if (name.bytes >= strlen(text) && !strncasecmp(name.data, text, strlen(text)))
            return device.data;
    }
    return (Blob){0};
}

Blob gpmf_find_stream(Blob devices, const char *key) {
    for (GpmfItem device; gpmf_next(&devices, &device);)
        for (GpmfItem stream; !device.type && gpmf_next(&device.data, &stream);)
            if (!stream.type && gpmf_find(stream.data, key).type)
                return stream.data;
    return (Blob){0};
}

static size_t number_bytes(int type) {
    return !type                 ? 0
           : strchr("bB", type)  ? 1
           : strchr("sS", type)  ? 2
           : strchr("lLf", type) ? 4
           : strchr("jJd", type) ? 8
                                 : 0;
}

size_t gpmf_number_count(const GpmfItem *item) {
    const size_t bytes = number_bytes(item->type);
    return bytes ? item->data.bytes / bytes : 0;
}

double gpmf_number_at(const GpmfItem *item, size_t index) {
    if (index >= gpmf_number_count(item))
        return NAN;
    const size_t bytes = number_bytes(item->type);
    const uint64_t bits = blob_big_endian(item->data, index * bytes, bytes);
    switch (item->type) {
    case 'b':
        return (int8_t)bits;
    case 's':
        return (int16_t)bits;
    case 'l':
        return (int32_t)bits;
    case 'j':
        return (double)(int64_t)bits;
    case 'f':
        return float_from_bits(bits);
    case 'd':
        return double_from_bits(bits);
    default:
        return (double)bits;
    }
}

double gpmf_number(Blob items, const char *key) {
    const GpmfItem item = gpmf_find(items, key);
    return gpmf_number_at(&item, 0);
}

Blob gpmf_of_file(const CameraFile *file) {
    return file->is_still ? chunk_find(CHUNKS_JPEG, file->segments, "E6", BLOB("GoPro\0"))
                          : camera_file_user_data(file, "GPMF");
}
