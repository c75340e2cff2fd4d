#include "media/telemetry/protobuf.h"

#include "media/telemetry/numbers.h"

enum { VARINT = 0, EIGHT_BYTES = 1, COUNTED = 2, FOUR_BYTES = 5, MISSING = -1 };

typedef struct Field {
    uint64_t number, varint;
    int type;
    Blob bytes;
} Field;

static bool take_varint(Blob *rest, uint64_t *value) {
    *value = 0;
    for (int shift = 0; shift < 64 && rest->bytes; shift += 7) {
        const uint64_t byte = blob_little_endian(*rest, 0, 1);
        *rest = blob_from(*rest, 1);
        *value |= (byte & 127) << shift;
        if (byte < 128)
            return true;
    }
    return false;
}

static bool take_field(Blob *rest, Field *field) {
    uint64_t key;
    if (!take_varint(rest, &key))
        return false;
    *field = (Field){.number = key >> 3, .type = (int)(key & 7)};
    if (field->type == VARINT)
        return take_varint(rest, &field->varint);
    uint64_t length = field->type == EIGHT_BYTES ? 8 : 4;
    if (field->type != EIGHT_BYTES && field->type != FOUR_BYTES &&
        (field->type != COUNTED || !take_varint(rest, &length)))
        return false;
    field->bytes = blob_part(*rest, 0, length);
    *rest = blob_from(*rest, length);
    return field->bytes.data;
}

static Field find_field(Blob message, int number) {
    for (Field field; take_field(&message, &field);)
        if (field.number == (uint64_t)number)
            return field;
    return (Field){.type = MISSING};
}

bool protobuf_is_whole(Blob message) {
    for (Field field; message.bytes;)
        if (!take_field(&message, &field) || !field.number)
            return false;
    return true;
}

double protobuf_number(Blob message, int number, double absent) {
    const Field field = find_field(message, number);
    const uint64_t bits = blob_little_endian(field.bytes, 0, field.type == EIGHT_BYTES ? 8 : 4);
    return field.type == VARINT        ? (double)(int64_t)field.varint
           : field.type == EIGHT_BYTES ? double_from_bits(bits)
           : field.type == FOUR_BYTES  ? float_from_bits(bits)
                                       : absent;
}

Blob protobuf_bytes(Blob message, int number) {
    const Field field = find_field(message, number);
    return field.type == COUNTED ? field.bytes : (Blob){0};
}
