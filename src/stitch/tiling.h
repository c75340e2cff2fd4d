/* The panorama's tiles and their patches, on the device. */
#ifndef WEFT_STITCH_TILING_H
#define WEFT_STITCH_TILING_H

#include "stitch/plan.h"

typedef struct Tiling {
    int tile_count, patch_count;
    DeviceRef tiles, patches, masks, maps, places;
    DeviceRef shares, tones; /* for each patch, rewritten as frames pass */
} Tiling;

WeftStatus tiling_plan(Tiling *tiling, Plan *plan, WeftError *error);

/* `frames` and `cameras` are the kernel's buffers; `target` is on the device. */
void tiling_compose(const Tiling *tiling, const Plan *plan, DeviceRef frames, DeviceRef cameras,
                    const WeftImage *target);

#endif
