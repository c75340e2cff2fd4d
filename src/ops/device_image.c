/* The public calls that allocate and copy images on a device. */
#include "base/error.h"
#include "base/image.h"
#include "ops/convert.h"
#include "ops/staging.h"

#include <string.h>

WeftStatus weft_device_alloc_image(WeftDevice *device, WeftImage *image, WeftError *error) {
    TRY(image_check_description(image, "the picture", error));
    if (!device)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the device is NULL");
    if (image->memory != WEFT_MEMORY_HOST && image->memory != device_memory(device))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the device has no memory of the picture's kind");
    const bool on_host = image->memory == WEFT_MEMORY_HOST;
    const size_t alignment = on_host ? 1 : DEVICE_ROW_ALIGNMENT;
    const size_t bytes = image_lay_out(image, NULL, alignment);
    DeviceRef memory = {0};
    TRY(on_host ? device_alloc_pinned(device, bytes, &memory.handle, error)
                : device_alloc(device, bytes, &memory, error));
    image_lay_out(image, memory.handle, alignment);
    return WEFT_OK;
}

void weft_device_free_image(WeftDevice *device, WeftImage *image) {
    if (!device || !image)
        return;
    if (image->memory == WEFT_MEMORY_HOST)
        device_free_pinned(device, image->planes[0].data);
    else
        device_free(device, plane_ref(image, 0));
    memset(image->planes, 0, sizeof image->planes);
}

/* A GPU's copy engines cannot reverse rows, so a kernel converts each plane as if it were grey. */
static WeftStatus copy_reversing(WeftDevice *device, const WeftImage *source,
                                 const WeftImage *target, WeftError *error) {
    Staging staging = {.device = device};
    WeftImage ends[2];
    staging_input(&staging, source, &ends[0]);
    staging_output(&staging, target, &ends[1]);
    for (int plane = 0; weft_image_rows(source, plane) && !staging.failure.status; plane++) {
        WeftImage from = {.format = WEFT_FORMAT_GRAY,
                          .width = (int)weft_image_row_bytes(source, plane),
                          .height = weft_image_rows(source, plane)};
        WeftImage to = from;
        from.planes[0] = ends[0].planes[plane];
        to.planes[0] = ends[1].planes[plane];
        convert_queue(device, &from, &to);
    }
    return staging_finish(&staging, error);
}

WeftStatus weft_device_copy_image(WeftDevice *device, const WeftImage *source,
                                  const WeftImage *target, WeftError *error) {
    TRY(device_check_image(device, source, "the source", error));
    TRY(device_check_image(device, target, "the target", error));
    if (source->format != target->format || source->width != target->width ||
        source->height != target->height)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the target is %s:%dx%d; expected %s:%dx%d",
                    weft_format_info(target->format)->name, target->width, target->height,
                    weft_format_info(source->format)->name, source->width, source->height);
    if (image_directions_differ(source, target)) {
        TRY(image_check_apart(source, target, error));
        if (source->memory != WEFT_MEMORY_HOST || target->memory != WEFT_MEMORY_HOST)
            return copy_reversing(device, source, target, error);
    }
    Staging staging = {.device = device,
                       .copied = source->memory == WEFT_MEMORY_HOST ||
                                 target->memory == WEFT_MEMORY_HOST};
    copy_image_queue(device, QUEUE_WORK, source, target);
    return staging_finish(&staging, error);
}
