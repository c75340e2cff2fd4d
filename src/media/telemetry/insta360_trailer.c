#include "media/telemetry/insta360.h"
#include "media/telemetry/protobuf.h"

#include <locale.h>
#include <stdio.h>

/* A trailer ends in its size, its version and the magic text. Version 3 has spare bytes before. */
#define MAGIC "8db42d694ccc418790edff439fe026bf"
enum { MAGIC_BYTES = 32, ENDING_BYTES = 40, SPARE_BYTES = 32 };
/* A record ends in its format, its id and its length. */
enum { FOOTER_BYTES = 6, ENTRY_BYTES = 10 };
enum { ID_DIRECTORY = 0, ID_METADATA = 1, ID_MOTION = 3, ID_EXPOSURES = 4 };
enum { FORMAT_JSON = 2 };

bool trailer_is_present(Blob file) {
    return file.bytes >= ENDING_BYTES &&
           blob_starts(blob_from(file, file.bytes - MAGIC_BYTES), BLOB(MAGIC));
}

static void keep_record(Trailer *trailer, uint64_t id, uint64_t format, Blob payload) {
    if (id == ID_METADATA)
        *(format == FORMAT_JSON ? &trailer->json : &trailer->message) = payload;
    else if (id == ID_MOTION)
        trailer->motion = payload;
    else if (id == ID_EXPOSURES)
        trailer->exposures = payload;
}

static bool read_directory(Blob records, Blob entries, Trailer *trailer) {
    bool is_whole = true;
    for (size_t at = 0; at + ENTRY_BYTES <= entries.bytes; at += ENTRY_BYTES) {
        const Blob payload = blob_part(records, blob_little_endian(entries, at + 6, 4),
                                       blob_little_endian(entries, at + 2, 4));
        is_whole &= payload.data != NULL;
        keep_record(trailer, blob_little_endian(entries, at, 1),
                    blob_little_endian(entries, at + 1, 1), payload);
    }
    return is_whole;
}

/* Walks from the last record to the first, unless the last is a directory. */
static bool read_records(Blob records, Trailer *trailer) {
    for (size_t end = records.bytes; end;) {
        const Blob footer = blob_part(records, end - FOOTER_BYTES, FOOTER_BYTES);
        const uint64_t id = blob_little_endian(footer, 1, 1);
        const uint64_t length = blob_little_endian(footer, 2, 4);
        if (!footer.data || length > end - FOOTER_BYTES)
            return false;
        const Blob payload = blob_part(records, end - FOOTER_BYTES - length, length);
        if (id == ID_DIRECTORY)
            return end == records.bytes && read_directory(records, payload, trailer);
        keep_record(trailer, id, blob_little_endian(footer, 0, 1), payload);
        end -= FOOTER_BYTES + length;
    }
    return true;
}

bool trailer_parse(Blob file, Trailer *trailer) {
    *trailer = (Trailer){0};
    if (!trailer_is_present(file))
        return false;
    const size_t end = file.bytes - ENDING_BYTES;
    const uint64_t size = blob_little_endian(file, end, 4);
    const uint64_t version = blob_little_endian(file, end + 4, 4);
    if (version == 2) {
        trailer->json = blob_part(file, end - size, size);
        return trailer->json.bytes;
    }
    const Blob records = blob_part(file, file.bytes - size, size - ENDING_BYTES - SPARE_BYTES);
    const bool is_whole = version == 3 && records.data && read_records(records, trailer);
    if (!protobuf_is_whole(trailer->message))
        trailer->message = (Blob){0};
    return is_whole && (trailer->message.bytes || trailer->json.bytes);
}

/* Returns how many bytes at the start are among these, or how many are not. */
static size_t span(Blob text, const char *bytes, bool are_among) {
    size_t length = 0;
    while (length < text.bytes &&
           !!strchr(bytes, (int)blob_big_endian(text, length, 1)) == are_among)
        length++;
    return length;
}

/* The few values that are needed are plain and have unique keys, so a search finds them. */
Blob trailer_json_value(const Trailer *trailer, const char *key) {
    char quoted[32];
    const size_t length = (size_t)snprintf(quoted, sizeof quoted, "\"%s\"", key);
    const char *start = trailer->json.data;
    const char *found = start ? memmem(start, trailer->json.bytes, quoted, length) : NULL;
    if (!found)
        return (Blob){0};
    Blob value = blob_from(trailer->json, (size_t)(found - start) + length);
    value = blob_from(value, span(value, ": \t\r\n", true));
    const bool is_string = blob_starts(value, BLOB("\""));
    value = blob_from(value, is_string);
    return blob_part(value, 0, span(value, is_string ? "\"" : ",} \t\r\n", false));
}

Blob trailer_text(const Trailer *trailer, int field, const char *key) {
    return trailer->json.bytes ? trailer_json_value(trailer, key)
                               : protobuf_bytes(trailer->message, field);
}

static bool read_number(Blob word, locale_t c_locale, double *number) {
    char text[64], *end;
    if (!word.bytes || word.bytes >= sizeof text)
        return false;
    memcpy(text, word.data, word.bytes);
    text[word.bytes] = 0;
    *number = strtod_l(text, &end, c_locale);
    return !*end && isfinite(*number);
}

int trailer_numbers(Blob text, double *numbers, int room) {
    const locale_t c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!c_locale)
        return 0;
    int count = 0;
    for (; text.bytes && count < room; count++) {
        const size_t length = span(text, "_", false);
        if (!read_number(blob_part(text, 0, length), c_locale, &numbers[count]))
            break;
        text = blob_from(text, length + 1);
    }
    freelocale(c_locale);
    return text.bytes ? 0 : count;
}
