/* The memory that a plan keeps, released all at once.
 *
 * After the first failure every call gives NULL, so a run of calls needs one check at its end. */
#ifndef WEFT_OPS_ARENA_H
#define WEFT_OPS_ARENA_H

#include "device/device.h"

/* Bytes on the host that grow at the end. Start from zeros, and free `data`. */
typedef struct ByteVector {
    u8 *data;
    size_t bytes, capacity;
    bool failed;
} ByteVector;

/* Room for more, not cleared, which moves when the vector next grows. NULL if there is no memory.
 */
void *byte_vector_grow(ByteVector *vector, size_t bytes);
void byte_vector_append(ByteVector *vector, const void *content, size_t bytes);

typedef struct Arena {
    WeftDevice *device;
    ByteVector blocks;
    WeftError failure;
} Arena;

/* Cleared. */
void *arena_host(Arena *arena, size_t bytes);
void *arena_pinned(Arena *arena, size_t bytes);

/* Not cleared. */
DeviceRef arena_device(Arena *arena, size_t bytes);

/* Takes over `content`, which comes from malloc or is NULL for want of memory, and puts it on the
 * device. */
DeviceRef arena_table(Arena *arena, void *content, size_t bytes);

/* A table of the content of `count` vectors, each `stride` bytes after the last. Empties them. */
DeviceRef arena_join(Arena *arena, ByteVector *first, size_t stride, int count);

WeftStatus arena_status(const Arena *arena, WeftError *error);
void arena_release(Arena *arena);

#endif
