/* Bringing a public call's images to the device, and its results back.
 *
 *     Staging staging = {.device = device};
 *     staging_input(&staging, source, &from);
 *     staging_output(&staging, target, &to);
 *     if (!staging.failure.status)
 *         scale_down_queue(device, &from, &to, ...);
 *     return staging_finish(&staging, error);
 *
 * An image that is already in the device's memory is used where it lies. */
#ifndef WEFT_OPS_STAGING_H
#define WEFT_OPS_STAGING_H

#include "device/device.h"

enum { STAGING_MAX_OUTPUTS = 4 };

typedef struct Staging {
    WeftDevice *device;
    WeftError failure; /* the first; later steps then do nothing */
    int slots_taken, output_count;
    bool copied; /* host memory takes part, so the call must wait */
    WeftImage outputs[STAGING_MAX_OUTPUTS], staged_outputs[STAGING_MAX_OUTPUTS];
} Staging;

/* The images have passed device_check_image. */
void staging_input(Staging *staging, const WeftImage *image, WeftImage *staged);
void staging_output(Staging *staging, const WeftImage *image, WeftImage *staged);

/* Planes for an image whose format and size are set, or plain bytes, until the call ends. */
void staging_temporary(Staging *staging, WeftImage *image);
DeviceRef staging_bytes(Staging *staging, size_t bytes);

WeftStatus staging_finish(Staging *staging, WeftError *error);

/* image_check, and that the device can reach the image's memory. */
WeftStatus device_check_image(const WeftDevice *device, const WeftImage *image, const char *role,
                              WeftError *error);

/* The same, for a call that stages its images, which may then be surfaces too. */
WeftStatus device_check_image_or_surface(const WeftDevice *device, const WeftImage *image,
                                         const char *role, WeftError *error);

/* Queues a copy between images of one format and size, each on the host or on the device. */
void copy_image_queue(WeftDevice *device, Queue queue, const WeftImage *source,
                      const WeftImage *target);

/* Between the starts of a pinned block and of one on the device, in the work queue. Where it can, a
 * kernel does this, since a copy engine would first finish the frames that it has been given. */
void copy_table_queue(WeftDevice *device, CopyKind kind, void *pinned, DeviceRef table,
                      size_t bytes);

/* Rows of the images that weft lays out on a device start at multiples of this. */
enum { DEVICE_ROW_ALIGNMENT = 64 };

#endif
