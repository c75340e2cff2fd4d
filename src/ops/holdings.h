/* The memory that a plan keeps, released all at once.
 *
 * After the first failure every call gives NULL, so a run of calls needs one check at its end. */
#ifndef WEFT_OPS_HOLDINGS_H
#define WEFT_OPS_HOLDINGS_H

#include "device/device.h"

/* Bytes on the host that grow at the end. Start from zeros, and free `data`. */
typedef struct Bag {
    u8 *data;
    size_t bytes, capacity;
    bool failed;
} Bag;

/* Room for more, not cleared, which moves when the bag next grows. NULL if there is no memory. */
void *bag_add(Bag *bag, size_t bytes);
void bag_append(Bag *bag, const void *content, size_t bytes);

typedef struct Holdings {
    WeftDevice *device;
    Bag blocks;
    WeftError failure;
} Holdings;

/* Cleared. */
void *hold_host(Holdings *holdings, size_t bytes);
void *hold_pinned(Holdings *holdings, size_t bytes);

/* Not cleared. */
DeviceRef hold_device(Holdings *holdings, size_t bytes);

/* Takes over `content`, which comes from malloc or is NULL for want of memory, and puts it on the
 * device. */
DeviceRef hold_table(Holdings *holdings, void *content, size_t bytes);

/* A table of the content of `count` bags, each `stride` bytes after the last. Empties them. */
DeviceRef hold_bags(Holdings *holdings, Bag *first, size_t stride, int count);

WeftStatus holdings_status(const Holdings *holdings, WeftError *error);
void holdings_release(Holdings *holdings);

#endif
