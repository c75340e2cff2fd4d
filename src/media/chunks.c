#include "media/chunks.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

Blob blob_map(const char *name) {
    const int descriptor = open(name, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return (Blob){0};
    struct stat file;
    const void *data = fstat(descriptor, &file) ? MAP_FAILED
                                                : mmap(NULL, (size_t)file.st_size, PROT_READ,
                                                       MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    return data == MAP_FAILED ? (Blob){0} : (Blob){data, (size_t)file.st_size};
}

void blob_unmap(Blob file) {
    if (file.data)
        munmap((void *)file.data, file.bytes);
}

Blob blob_part(Blob blob, uint64_t at, uint64_t bytes) {
    if (!blob.data || at > blob.bytes || bytes > blob.bytes - at)
        return (Blob){0};
    return (Blob){(const uint8_t *)blob.data + at, bytes};
}

Blob blob_from(Blob blob, uint64_t at) {
    return blob_part(blob, at, blob.bytes - at);
}

bool blob_starts(Blob blob, Blob prefix) {
    return blob.data && blob.bytes >= prefix.bytes && !memcmp(blob.data, prefix.data, prefix.bytes);
}

bool blob_contains(Blob blob, Blob part) {
    return blob.data && memmem(blob.data, blob.bytes, part.data, part.bytes);
}

Blob blob_after(Blob blob, Blob prefix) {
    return blob_starts(blob, prefix) ? blob_from(blob, prefix.bytes) : (Blob){0};
}

uint64_t blob_big_endian(Blob blob, uint64_t at, size_t bytes) {
    const uint8_t *digits = blob_part(blob, at, bytes).data;
    uint64_t value = 0;
    for (size_t index = 0; digits && index < bytes; index++)
        value = value << 8 | digits[index];
    return value;
}

uint64_t blob_little_endian(Blob blob, uint64_t at, size_t bytes) {
    const uint8_t *digits = blob_part(blob, at, bytes).data;
    uint64_t value = 0;
    while (digits && bytes)
        value = value << 8 | digits[--bytes];
    return value;
}

static bool take(Blob *rest, uint64_t header, uint64_t body, uint64_t trailer, Chunk *chunk) {
    chunk->body = blob_part(*rest, header, body);
    chunk->whole = blob_part(*rest, 0, header + body + trailer);
    if (!chunk->body.data || !chunk->whole.data)
        return false;
    *rest = blob_from(*rest, chunk->whole.bytes);
    return true;
}

static bool next_segment(Blob *rest, Chunk *chunk) {
    enum { FIRST_MARKER = 0xff01, FILL = 0xffff, START_OF_SCAN = 0xffda };
    /* Decoders skip fill bytes and stray bytes between segments. */
    uint64_t marker = 0;
    while (rest->bytes &&
           ((marker = blob_big_endian(*rest, 0, 2)) < FIRST_MARKER || marker == FILL))
        *rest = blob_from(*rest, 1);
    if (!rest->bytes || marker == START_OF_SCAN)
        return false;
    snprintf(chunk->type, sizeof chunk->type, "%02X", (uint8_t)marker);
    return take(rest, 4, blob_big_endian(*rest, 2, 2) - 2, 0, chunk);
}

bool chunk_next(ChunkSyntax syntax, Blob *rest, Chunk *chunk) {
    *chunk = (Chunk){0};
    if (syntax == CHUNKS_JPEG)
        return next_segment(rest, chunk);
    if (rest->bytes < 8)
        return false;
    memcpy(chunk->type, (const char *)rest->data + (syntax == CHUNKS_RIFF ? 0 : 4), 4);
    if (syntax == CHUNKS_RIFF) {
        const uint64_t length = blob_little_endian(*rest, 4, 4);
        return take(rest, 8, length, length % 2, chunk);
    }
    const uint64_t length = blob_big_endian(*rest, 0, 4);
    if (syntax == CHUNKS_PNG)
        return take(rest, 8, length, 4, chunk);
    /* A box of length 1 has its real length in 64 bits, and one of length 0 runs to the end. */
    return length == 1 ? take(rest, 16, blob_big_endian(*rest, 8, 8) - 16, 0, chunk)
                       : take(rest, 8, (length ? length : rest->bytes) - 8, 0, chunk);
}

bool chunk_is(const Chunk *chunk, const char *type) {
    return !strcmp(chunk->type, type);
}

Blob chunk_find(ChunkSyntax syntax, Blob chunks, const char *type, Blob prefix) {
    for (Chunk chunk; chunk_next(syntax, &chunks, &chunk);)
        if (chunk_is(&chunk, type) && blob_starts(chunk.body, prefix))
            return blob_from(chunk.body, prefix.bytes);
    return (Blob){0};
}
