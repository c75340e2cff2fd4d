#include "ops/holdings.h"

#include "base/error.h"
#include "base/util.h"

#include <string.h>

typedef enum BlockKind { BLOCK_HOST, BLOCK_PINNED, BLOCK_DEVICE } BlockKind;

typedef struct Block {
    BlockKind kind;
    void *handle;
} Block;

void *bag_add(Bag *bag, size_t bytes) {
    if (bag->bytes + bytes > bag->capacity) {
        const size_t capacity = 2 * (bag->bytes + bytes);
        u8 *grown = realloc(bag->data, capacity);
        if (!grown) {
            bag->failed = true;
            return NULL;
        }
        bag->data = grown;
        bag->capacity = capacity;
    }
    bag->bytes += bytes;
    return bag->data + bag->bytes - bytes;
}

void bag_append(Bag *bag, const void *content, size_t bytes) {
    void *room = bag_add(bag, bytes);
    if (room)
        memcpy(room, content, bytes);
}

static void release(WeftDevice *device, Block block) {
    if (block.kind == BLOCK_HOST)
        free(block.handle);
    else if (block.kind == BLOCK_PINNED)
        device_free_pinned(device, block.handle);
    else
        device_free(device, (DeviceRef){block.handle, 0});
}

static void *keep(Holdings *holdings, BlockKind kind, void *handle) {
    const bool failed_before = holdings->failure.status;
    Block *block = handle && !failed_before ? bag_add(&holdings->blocks, sizeof *block) : NULL;
    if (block) {
        *block = (Block){kind, handle};
        return handle;
    }
    release(holdings->device, (Block){kind, handle});
    if (!failed_before)
        error_set(&holdings->failure, WEFT_ERROR_MEMORY, "out of memory");
    return NULL;
}

void *hold_host(Holdings *holdings, size_t bytes) {
    return keep(holdings, BLOCK_HOST, calloc(MAX(bytes, 1), 1));
}

void *hold_pinned(Holdings *holdings, size_t bytes) {
    void *memory = NULL;
    if (!holdings->failure.status &&
        !device_alloc_pinned(holdings->device, bytes, &memory, &holdings->failure))
        memset(memory, 0, bytes);
    return keep(holdings, BLOCK_PINNED, memory);
}

DeviceRef hold_device(Holdings *holdings, size_t bytes) {
    DeviceRef memory = {0};
    if (!holdings->failure.status)
        device_alloc(holdings->device, bytes, &memory, &holdings->failure);
    return (DeviceRef){keep(holdings, BLOCK_DEVICE, memory.handle), 0};
}

DeviceRef hold_table(Holdings *holdings, void *content, size_t bytes) {
    if (!content || device_memory(holdings->device) == WEFT_MEMORY_HOST)
        return (DeviceRef){keep(holdings, BLOCK_HOST, content), 0};
    const DeviceRef table = hold_device(holdings, bytes);
    if (table.handle) {
        device_upload(holdings->device, table, content, bytes);
        device_finish(holdings->device, &holdings->failure);
    }
    free(content);
    return table;
}

DeviceRef hold_bags(Holdings *holdings, Bag *first, size_t stride, int count) {
    size_t total = 0, at = 0;
    bool failed = false;
    for (int index = 0; index < count; index++) {
        const Bag *bag = (const Bag *)((u8 *)first + index * stride);
        total += bag->bytes;
        failed |= bag->failed;
    }
    u8 *joined = failed ? NULL : alloc_aligned(total);
    for (int index = 0; index < count; index++) {
        Bag *bag = (Bag *)((u8 *)first + index * stride);
        if (joined && bag->bytes)
            memcpy(joined + at, bag->data, bag->bytes);
        at += bag->bytes;
        free(bag->data);
        *bag = (Bag){0};
    }
    return hold_table(holdings, joined, total);
}

WeftStatus holdings_status(const Holdings *holdings, WeftError *error) {
    if (holdings->failure.status)
        return FAIL(error, holdings->failure.status, "%s", holdings->failure.message);
    return WEFT_OK;
}

void holdings_release(Holdings *holdings) {
    const Block *blocks = (const Block *)holdings->blocks.data;
    for (size_t index = 0; index < holdings->blocks.bytes / sizeof *blocks; index++)
        release(holdings->device, blocks[index]);
    free(holdings->blocks.data);
    holdings->blocks = (Bag){0};
}
