/* Staging uploads a public call's images to the device, and downloads its results.
 *
 *     Staging staging = {.device = device};
 *     staging_input(&staging, source, &from);
 *     staging_output(&staging, target, &to);
 *     if (!staging.failure.status)
 *         scale_down_queue(device, &from, &to, ...);
 *     return staging_finish(&staging, error);
 *
 * An image that is already in the device's memory is used without a copy. A bottom-up image is
 * bottom-up on the device too, so that it is copied in one piece, and kernels take signed strides.
 */
#ifndef WEFT_OPS_STAGING_H
#define WEFT_OPS_STAGING_H

#include "device/device.h"

enum { STAGING_MAX_OUTPUTS = 4 };

typedef struct Staging {
    WeftDevice *device;
    WeftError failure; /* After the first failure, later steps do nothing. */
    int slots_taken, output_count;
    bool copied; /* Host memory is involved, so the call must wait for its work. */
    WeftImage outputs[STAGING_MAX_OUTPUTS], staged_outputs[STAGING_MAX_OUTPUTS];
} Staging;

/* These set `staged` to the image's counterpart on the device. The image must have passed
 * device_check_image. */
void staging_input(Staging *staging, const WeftImage *image, WeftImage *staged);
void staging_output(Staging *staging, const WeftImage *image, WeftImage *staged);

/* These allocate device memory that lasts until the public call ends: planes for an image whose
 * format and size are set, or plain bytes. */
void staging_temporary(Staging *staging, WeftImage *image);
DeviceRef staging_bytes(Staging *staging, size_t bytes);

WeftStatus staging_finish(Staging *staging, WeftError *error);

/* Does image_check, and also checks that the device can use the image's kind of memory. */
WeftStatus device_check_image(const WeftDevice *device, const WeftImage *image, const char *role,
                              WeftError *error);

/* Does the same for a call that stages its images, which may then be surfaces too. */
WeftStatus device_check_image_or_surface(const WeftDevice *device, const WeftImage *image,
                                         const char *role, WeftError *error);

/* Queues a copy between images of one format and size, each on the host or on the device. */
void copy_image_queue(WeftDevice *device, Queue queue, const WeftImage *source,
                      const WeftImage *target);

/* Queues a copy in the work queue between the start of a pinned block and a table on the device.
 * Where possible a kernel does the copy, since a copy engine would first finish the frames that are
 * queued on it. */
void copy_table_queue(WeftDevice *device, CopyKind kind, void *pinned, DeviceRef table,
                      size_t bytes);

/* Rows of the images that weft lays out on a device start at multiples of this. */
enum { DEVICE_ROW_ALIGNMENT = 64 };

#endif
