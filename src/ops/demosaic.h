#ifndef WEFT_OPS_DEMOSAIC_H
#define WEFT_OPS_DEMOSAIC_H

#include "device/device.h"
#include "kernels/demosaic/args.h"

#include <weft/demosaic.h>

/* Copies of a caller's structs, at this release's size. `params.sensor` is NULL or points to
 * `sensor`. */
typedef struct DemosaicSettings {
    WeftDemosaicParams params;
    WeftSensor sensor;
} DemosaicSettings;

/* Copies and validates the caller's parameters, and validates the source's description. */
WeftStatus demosaic_settings_read(const WeftImage *source, const WeftDemosaicParams *theirs,
                                  DemosaicSettings *settings, WeftError *error);

/* Returns whether both turn a mosaic into the same picture. */
bool demosaic_settings_match(const DemosaicSettings *a, const DemosaicSettings *b);

/* Queues one kernel, which needs no working memory. The images must be valid and in the device's
 * memory: a mosaic of at least 2x2, and an RGB24 or RGB48 target. `params` must be valid and of
 * this release's size. It may be NULL for the defaults, which scale the mosaic's white to the
 * target's. With a sensor, an RGB48 target whose transfer is WEFT_TRANSFER_RADIANCE gets radiance.
 */
void demosaic_queue(WeftDevice *device, const WeftImage *source, const WeftImage *target,
                    const WeftDemosaicParams *params);

/* The rest is shared by the files that make up weft_demosaic. */

typedef struct DemosaicPlan {
    DemosaicArgs args; /* The images' sizes and strides are filled in at launch. */
    int orientation;
    uint64_t memory_limit;
} DemosaicPlan;

/* Plans for the whole picture. `params` is as for demosaic_queue, but not NULL. */
DemosaicPlan demosaic_plan(const WeftImage *source, const WeftImage *target,
                           const WeftDemosaicParams *params);

static inline bool demosaic_gives_radiance(const WeftImage *target,
                                           const WeftDemosaicParams *params) {
    return params->sensor && target->color.transfer == WEFT_TRANSFER_RADIANCE;
}

/* Adds what the sensor of `params` asks for to arguments that describe the mosaic. */
void demosaic_plan_development(const WeftDemosaicParams *params, bool gives_radiance,
                               DemosaicArgs *args);

/* Accepts images in host or device memory, and works in tiles if staging them whole would not
 * fit. */
WeftStatus demosaic_run(WeftDevice *device, const DemosaicPlan *plan, const WeftImage *source,
                        const WeftImage *target, WeftError *error);

WeftStatus demosaic_dump(WeftDevice *device, const WeftImage *source,
                         const WeftDemosaicParams *params, WeftError *error);

#endif
