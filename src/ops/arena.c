#include "ops/arena.h"

#include "base/error.h"
#include "base/spool.h"
#include "base/util.h"

#include <string.h>

typedef enum BlockKind { BLOCK_HOST, BLOCK_PINNED, BLOCK_DEVICE, BLOCK_SPOOLED } BlockKind;

enum { LEAST_SPOOLED_BYTES = 256 << 10 };

typedef struct Block {
    BlockKind kind;
    void *handle;
} Block;

void *byte_vector_grow(ByteVector *vector, size_t bytes) {
    if (vector->bytes + bytes > vector->capacity) {
        const size_t capacity = 2 * (vector->bytes + bytes);
        u8 *grown = realloc(vector->data, capacity);
        if (!grown) {
            vector->failed = true;
            return NULL;
        }
        vector->data = grown;
        vector->capacity = capacity;
    }
    vector->bytes += bytes;
    return vector->data + vector->bytes - bytes;
}

void byte_vector_append(ByteVector *vector, const void *content, size_t bytes) {
    void *room = byte_vector_grow(vector, bytes);
    if (room)
        memcpy(room, content, bytes);
}

static void release(const Arena *arena, Block block) {
    WeftDevice *device = arena->device;
    if (block.kind == BLOCK_HOST)
        free(block.handle);
    else if (block.kind == BLOCK_SPOOLED)
        spool_free(arena->spool, block.handle);
    else if (block.kind == BLOCK_PINNED)
        device_free_pinned(device, block.handle);
    else
        device_free(device, (DeviceRef){block.handle, 0});
}

static void *keep(Arena *arena, BlockKind kind, void *handle) {
    const bool failed_before = arena->failure.status;
    Block *block =
        handle && !failed_before ? byte_vector_grow(&arena->blocks, sizeof *block) : NULL;
    if (block) {
        *block = (Block){kind, handle};
        return handle;
    }
    release(arena, (Block){kind, handle});
    if (!failed_before)
        error_set(&arena->failure, WEFT_ERROR_MEMORY, "out of memory");
    return NULL;
}

static bool is_spooled(const Arena *arena, size_t bytes) {
    return arena->spool && bytes >= LEAST_SPOOLED_BYTES;
}

static void *spooled_zeros(Arena *arena, size_t bytes) {
    void *memory = NULL;
    if (!arena->failure.status)
        spool_alloc(arena->spool, bytes, &memory, &arena->failure);
    arena->spooled_bytes += bytes;
    return keep(arena, BLOCK_SPOOLED, memory);
}

void *arena_host(Arena *arena, size_t bytes) {
    if (is_spooled(arena, bytes))
        return spooled_zeros(arena, bytes);
    arena->host_bytes += bytes;
    return keep(arena, BLOCK_HOST, calloc(MAX(bytes, 1), 1));
}

void *arena_pinned(Arena *arena, size_t bytes) {
    if (is_spooled(arena, bytes))
        return spooled_zeros(arena, bytes);
    void *memory = NULL;
    if (!arena->failure.status &&
        !device_alloc_pinned(arena->device, bytes, &memory, &arena->failure))
        memset(memory, 0, bytes);
    arena->host_bytes += bytes;
    return keep(arena, BLOCK_PINNED, memory);
}

DeviceRef arena_device(Arena *arena, size_t bytes) {
    if (is_spooled(arena, bytes))
        return (DeviceRef){spooled_zeros(arena, bytes), 0};
    DeviceRef memory = {0};
    if (!arena->failure.status)
        device_alloc(arena->device, bytes, &memory, &arena->failure);
    arena->device_bytes += bytes;
    return (DeviceRef){keep(arena, BLOCK_DEVICE, memory.handle), 0};
}

static DeviceRef spooled_copy(Arena *arena, const void *content, size_t bytes) {
    void *copy = spooled_zeros(arena, bytes);
    if (copy)
        spool_copy(arena->spool, copy, content, bytes);
    return (DeviceRef){copy, 0};
}

DeviceRef arena_table(Arena *arena, void *content, size_t bytes) {
    if (content && is_spooled(arena, bytes)) {
        const DeviceRef copy = spooled_copy(arena, content, bytes);
        free(content);
        return copy;
    }
    if (!content || device_memory(arena->device) == WEFT_MEMORY_HOST) {
        arena->device_bytes += bytes;
        return (DeviceRef){keep(arena, BLOCK_HOST, content), 0};
    }
    const DeviceRef table = arena_device(arena, bytes);
    if (table.handle) {
        device_upload(arena->device, table, content, bytes);
        device_finish(arena->device, &arena->failure);
    }
    free(content);
    return table;
}

DeviceRef arena_zeros(Arena *arena, size_t bytes) {
    if (is_spooled(arena, bytes))
        return (DeviceRef){spooled_zeros(arena, bytes), 0};
    return arena_table(arena, calloc(bytes, 1), bytes);
}

DeviceRef arena_table_copy(Arena *arena, const void *content, size_t bytes) {
    if (is_spooled(arena, bytes))
        return spooled_copy(arena, content, bytes);
    void *copy = alloc_aligned(bytes);
    return arena_table(arena, copy ? memcpy(copy, content, bytes) : NULL, bytes);
}

DeviceRef arena_join(Arena *arena, ByteVector *first, size_t stride, int count) {
    size_t total = 0, at = 0;
    bool failed = false;
    for (int index = 0; index < count; index++) {
        const ByteVector *vector = (const ByteVector *)((u8 *)first + index * stride);
        total += vector->bytes;
        failed |= vector->failed;
    }
    u8 *joined = failed ? NULL : alloc_aligned(total);
    for (int index = 0; index < count; index++) {
        ByteVector *vector = (ByteVector *)((u8 *)first + index * stride);
        if (joined && vector->bytes)
            memcpy(joined + at, vector->data, vector->bytes);
        at += vector->bytes;
        free(vector->data);
        *vector = (ByteVector){0};
    }
    return arena_table(arena, joined, total);
}

WeftStatus arena_status(const Arena *arena, WeftError *error) {
    if (arena->failure.status)
        return FAIL(error, arena->failure.status, "%s", arena->failure.message);
    return WEFT_OK;
}

void arena_release(Arena *arena) {
    const Block *blocks = (const Block *)arena->blocks.data;
    for (size_t index = 0; index < arena->blocks.bytes / sizeof *blocks; index++)
        release(arena, blocks[index]);
    free(arena->blocks.data);
    arena->blocks = (ByteVector){0};
    arena->host_bytes = arena->device_bytes = arena->spooled_bytes = 0;
}
