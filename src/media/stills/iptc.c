/* IPTC's older tags are IIM records. A JPEG or a PNG keeps them among Photoshop's resources. */
#include "base/util.h"
#include "media/stills/tags.h"

enum { RECORD_MARK = 0x1c, RESOURCE_IPTC = 0x404 };
enum {
    RECORD_VERSION = 0x200,
    RECORD_TITLE = 0x205,
    RECORD_DATE = 0x237,
    RECORD_TIME = 0x23c,
    RECORD_BYLINE = 0x250,
    RECORD_COPYRIGHT = 0x274,
    RECORD_CAPTION = 0x278,
};

static bool next_record(Blob *rest, int *number, Blob *value) {
    if (blob_big_endian(*rest, 0, 1) != RECORD_MARK)
        return false;
    *number = (int)blob_big_endian(*rest, 1, 2);
    /* With its top bit set, the length says how many bytes the real length has. */
    uint64_t length = blob_big_endian(*rest, 3, 2);
    const size_t more = length & 0x8000 ? MIN(length & 0x7fff, 4) : 0;
    if (more)
        length = blob_big_endian(*rest, 5, more);
    *value = blob_part(*rest, 5 + more, length);
    *rest = blob_from(*rest, 5 + more + length);
    return value->data;
}

static Blob find_record(Blob iptc, int wanted) {
    int number;
    for (Blob value; next_record(&iptc, &number, &value);)
        if (number == wanted)
            return value;
    return (Blob){0};
}

static Blob find_resource(Blob rest) {
    while (blob_starts(rest, BLOB("8BIM"))) {
        const uint64_t at = 6 + ROUND_UP(blob_big_endian(rest, 6, 1) + 1, 2);
        const uint64_t length = blob_big_endian(rest, at, 4);
        if (blob_big_endian(rest, 4, 2) == RESOURCE_IPTC)
            return blob_part(rest, at + 4, length);
        rest = blob_from(rest, at + 4 + ROUND_UP(length, 2));
    }
    return (Blob){0};
}

Blob iptc_records(Blob block) {
    if (blob_starts(block, JPEG_PHOTOSHOP))
        block = blob_after(block, JPEG_PHOTOSHOP);
    if (blob_starts(block, BLOB("8BIM")))
        block = find_resource(block);
    int number;
    for (Blob rest = block, value; next_record(&rest, &number, &value);)
        if (number > RECORD_VERSION && value.bytes)
            return block;
    return (Blob){0};
}

WeftStatus iptc_list(Blob iptc, Metadata *metadata, WeftError *error) {
    const Blob day = find_record(iptc, RECORD_DATE), time = find_record(iptc, RECORD_TIME);
    if (day.bytes == 8 && time.bytes >= 6 && time.bytes <= 11) {
        const char *d = day.data, *t = time.data;
        char date[DATE_TEXT_BYTES];
        g_snprintf(date, sizeof date, "%.4s-%.2s-%.2sT%.2s:%.2s:%.*s", d, d + 4, d + 6, t, t + 2,
                   (int)time.bytes - 4, t + 4);
        TRY(tag_add_date(metadata, date, error));
    }
    TRY(tag_add_text(metadata, "artist", find_record(iptc, RECORD_BYLINE), error));
    TRY(tag_add_text(metadata, "copyright", find_record(iptc, RECORD_COPYRIGHT), error));
    TRY(tag_add_text(metadata, "title", find_record(iptc, RECORD_TITLE), error));
    return tag_add_text(metadata, "description", find_record(iptc, RECORD_CAPTION), error);
}

bool iptc_has_others(Blob iptc) {
    int number;
    for (Blob value; next_record(&iptc, &number, &value);)
        if (number > RECORD_VERSION && value.bytes && number != RECORD_TITLE &&
            number != RECORD_DATE && number != RECORD_TIME && number != RECORD_BYLINE &&
            number != RECORD_COPYRIGHT && number != RECORD_CAPTION)
            return true;
    return false;
}

Blob iptc_resource(Blob iptc, Arena *arena) {
    GByteArray *resource = arena_bytes(arena);
    bytes_add(resource, BLOB("8BIM\4\4\0\0"));
    bytes_add_number(resource, iptc.bytes, 4, true);
    bytes_add(resource, iptc);
    bytes_add_number(resource, 0, iptc.bytes % 2, true);
    return blob_of(resource);
}
