/* Tags are built in GLib's byte arrays. */
#ifndef WEFT_MEDIA_STILLS_BYTES_H
#define WEFT_MEDIA_STILLS_BYTES_H

#include "media/chunks.h"

#include <glib.h>

/* An arena frees all of its byte arrays at once. */
typedef GPtrArray Arena;
Arena *arena_new(void);
GByteArray *arena_bytes(Arena *arena);
void *arena_alloc(Arena *arena, size_t bytes);
Blob arena_copy(Arena *arena, Blob blob);
Blob blob_of(const GByteArray *bytes);
void bytes_add(GByteArray *bytes, Blob blob);

/* These store a number in `size` bytes. */
void store_number(const void *target, uint64_t value, size_t size, bool is_big_endian);
void bytes_add_number(GByteArray *bytes, uint64_t value, size_t size, bool is_big_endian);

/* Appends a PNG, RIFF or ISO chunk whose body is `prefix` and then `body`. */
void chunk_append(GByteArray *bytes, ChunkSyntax syntax, const char *type, Blob prefix, Blob body);

#endif
