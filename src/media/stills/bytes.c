#include "media/stills/bytes.h"

#include <zlib.h>

static void free_bytes(void *bytes) {
    g_byte_array_unref(bytes);
}

Arena *arena_new(void) {
    return g_ptr_array_new_with_free_func(free_bytes);
}

GByteArray *arena_bytes(Arena *arena) {
    GByteArray *bytes = g_byte_array_new();
    g_ptr_array_add(arena, bytes);
    return bytes;
}

void *arena_alloc(Arena *arena, size_t bytes) {
    return g_byte_array_set_size(arena_bytes(arena), (guint)bytes)->data;
}

Blob arena_copy(Arena *arena, Blob blob) {
    GByteArray *bytes = arena_bytes(arena);
    bytes_add(bytes, blob);
    return blob_of(bytes);
}

Blob blob_of(const GByteArray *bytes) {
    return (Blob){bytes->data, bytes->len};
}

void bytes_add(GByteArray *bytes, Blob blob) {
    if (blob.bytes)
        g_byte_array_append(bytes, blob.data, (guint)blob.bytes);
}

void store_number(const void *target, uint64_t value, size_t size, bool is_big_endian) {
    for (size_t index = 0; index < size; index++, value >>= 8)
        ((uint8_t *)target)[is_big_endian ? size - 1 - index : index] = (uint8_t)value;
}

void bytes_add_number(GByteArray *bytes, uint64_t value, size_t size, bool is_big_endian) {
    uint8_t digits[sizeof value] = {0};
    store_number(digits, value, size, is_big_endian);
    bytes_add(bytes, (Blob){digits, size});
}

void chunk_append(GByteArray *bytes, ChunkSyntax syntax, const char *type, Blob prefix, Blob body) {
    const size_t length = prefix.bytes + body.bytes;
    if (syntax != CHUNKS_RIFF)
        bytes_add_number(bytes, syntax == CHUNKS_ISO ? length + 8 : length, 4, true);
    const guint start = bytes->len;
    bytes_add(bytes, (Blob){type, strlen(type)});
    if (syntax == CHUNKS_RIFF)
        bytes_add_number(bytes, length, 4, false);
    bytes_add(bytes, prefix);
    bytes_add(bytes, body);
    if (syntax == CHUNKS_PNG)
        bytes_add_number(bytes, crc32(0, bytes->data + start, bytes->len - start), 4, true);
    if (syntax == CHUNKS_RIFF)
        bytes_add_number(bytes, 0, length % 2, false);
}
