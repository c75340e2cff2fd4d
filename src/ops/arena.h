/* An arena holds the memory that a plan keeps, and releases it all at once.
 *
 * After the first failure every call gives NULL, so a run of calls needs one check at its end. */
#ifndef WEFT_OPS_ARENA_H
#define WEFT_OPS_ARENA_H

#include "device/device.h"

#include <weft/spool.h>

/* Bytes on the host that grow at the end. Start from zeros, and free `data`. */
typedef struct ByteVector {
    u8 *data;
    size_t bytes, capacity;
    bool failed;
} ByteVector;

/* Appends uninitialised bytes and returns them, or NULL if there is no memory. They move when the
 * vector next grows. */
void *byte_vector_grow(ByteVector *vector, size_t bytes);
void byte_vector_append(ByteVector *vector, const void *content, size_t bytes);

typedef struct Arena {
    WeftDevice *device;
    WeftSpool *spool; /* If this is set, the device is the CPU, and large blocks lie there. */
    ByteVector blocks;
    size_t host_bytes, device_bytes, spooled_bytes; /* how much it holds in each place */
    WeftError failure;
} Arena;

/* These return memory that is filled with zeros. */
void *arena_host(Arena *arena, size_t bytes);
void *arena_pinned(Arena *arena, size_t bytes);

/* The memory is not cleared. */
DeviceRef arena_device(Arena *arena, size_t bytes);

/* Puts `content` on the device, and takes ownership of it. It comes from malloc, and NULL counts as
 * an allocation that failed. */
DeviceRef arena_table(Arena *arena, void *content, size_t bytes);

/* These make a table of zeros, and of a copy of content that the caller keeps. */
DeviceRef arena_zeros(Arena *arena, size_t bytes);
DeviceRef arena_table_copy(Arena *arena, const void *content, size_t bytes);

/* Joins the content of `count` vectors into one table on the device, and empties them. Each vector
 * lies `stride` bytes after the one before. */
DeviceRef arena_join(Arena *arena, ByteVector *first, size_t stride, int count);

WeftStatus arena_status(const Arena *arena, WeftError *error);
void arena_release(Arena *arena);

#endif
