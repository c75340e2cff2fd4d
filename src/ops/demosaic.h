#ifndef WEFT_OPS_DEMOSAIC_H
#define WEFT_OPS_DEMOSAIC_H

#include "device/device.h"
#include "kernels/demosaic/args.h"

#include <weft/demosaic.h>

/* A caller's structs at this release's size. `params.sensor` is NULL or points to `sensor`. */
typedef struct DemosaicSettings {
    WeftDemosaicParams params;
    WeftSensor sensor;
} DemosaicSettings;

/* Checks them, and the source's description. */
WeftStatus demosaic_settings_read(const WeftImage *source, const WeftDemosaicParams *theirs,
                                  DemosaicSettings *settings, WeftError *error);

/* Queues one kernel, which needs no working memory. The images are valid and in the device's
 * memory: a mosaic of at least 2x2, and RGB24 or RGB48. `params` is valid and of this release's
 * size, or NULL for the defaults, with which the mosaic's white becomes the target's. */
void demosaic_queue(WeftDevice *device, const WeftImage *source, const WeftImage *target,
                    const WeftDemosaicParams *params);

/* The rest is shared by the files that make up weft_demosaic. */

typedef struct DemosaicPlan {
    DemosaicArgs args; /* but for where the images lie */
    int orientation;
    uint64_t memory_limit;
} DemosaicPlan;

/* For the whole picture, with arguments as demosaic_queue takes them. */
DemosaicPlan demosaic_plan(const WeftImage *source, WeftFormat format,
                           const WeftDemosaicParams *params);

/* Takes images wherever they are, and works in tiles if their copies would not fit. */
WeftStatus demosaic_run(WeftDevice *device, const DemosaicPlan *plan, const WeftImage *source,
                        const WeftImage *target, WeftError *error);

WeftStatus demosaic_dump(WeftDevice *device, const WeftImage *source,
                         const WeftDemosaicParams *params, WeftError *error);

#endif
