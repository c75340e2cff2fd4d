/* Picture files are lists of chunks, which JPEG calls segments and ISO's formats call boxes. These
 * functions walk them, and never read outside the bytes that they are given. */
#ifndef WEFT_MEDIA_CHUNKS_H
#define WEFT_MEDIA_CHUNKS_H

#include "media/source.h"

#define BLOB(literal) ((Blob){literal, sizeof(literal) - 1})

/* Maps a file into memory. The result is empty if that fails. */
Blob blob_map(const char *name);
void blob_unmap(Blob file);

/* These return a part of a blob, or an empty one if that part does not lie inside it. */
Blob blob_part(Blob blob, uint64_t at, uint64_t bytes);
Blob blob_from(Blob blob, uint64_t at);

bool blob_starts(Blob blob, Blob prefix);
bool blob_contains(Blob blob, Blob part);

/* Returns what follows the prefix, or an empty blob if this one starts otherwise. */
Blob blob_after(Blob blob, Blob prefix);

/* These read an unsigned number of up to eight bytes. It is 0 outside the blob. */
uint64_t blob_big_endian(Blob blob, uint64_t at, size_t bytes);
uint64_t blob_little_endian(Blob blob, uint64_t at, size_t bytes);

typedef enum ChunkSyntax { CHUNKS_JPEG, CHUNKS_PNG, CHUNKS_RIFF, CHUNKS_ISO } ChunkSyntax;

/* These are the lengths of the headers that come before a file's first chunk. */
enum { JPEG_HEADER_BYTES = 2, PNG_HEADER_BYTES = 8, RIFF_HEADER_BYTES = 12 };

typedef struct Chunk {
    char type[5]; /* A JPEG segment's type is its marker in hexadecimal, such as "E1". */
    Blob whole, body;
} Chunk;

/* Takes the first chunk off `rest`. Returns false at the end, at a chunk that is cut off, and at a
 * JPEG's first scan. */
bool chunk_next(ChunkSyntax syntax, Blob *rest, Chunk *chunk);

bool chunk_is(const Chunk *chunk, const char *type);

/* Finds the first chunk of a type whose body starts with `prefix`, and returns what follows that.
 * Its `data` is NULL if there is none. */
Blob chunk_find(ChunkSyntax syntax, Blob chunks, const char *type, Blob prefix);

static inline Blob box_find(Blob boxes, const char *type) {
    return chunk_find(CHUNKS_ISO, boxes, type, BLOB(""));
}

#endif
