#include "ops/staging.h"

#include "base/error.h"
#include "base/image.h"
#include "kernels/convert/args.h"
#include "kernels/table.h"

#include <assert.h>
#include <string.h>

WeftStatus device_check_image(const WeftDevice *device, const WeftImage *image, const char *role,
                              WeftError *error) {
    if (!device)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the device is NULL");
    if (!image)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "%s is NULL", role);
    TRY(image_check(image, role, error));
    if (image->memory != WEFT_MEMORY_HOST && image->memory != device_memory(device))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "%s is in a kind of memory that %s cannot use here",
                    role, weft_device_info(device)->name);
    return WEFT_OK;
}

WeftStatus device_check_image_or_surface(const WeftDevice *device, const WeftImage *image,
                                         const char *role, WeftError *error) {
    if (!image || !image_is_surface(image))
        return device_check_image(device, image, role, error);
    TRY(image_check_description(image, role, error));
    const WeftFormatInfo *format = weft_format_info(image->format);
    if (format->component_count != 4)
        return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                    "%s is a surface of %s; expected rgba, bgra or rgba64le", role, format->name);
    WeftImage plain = *image;
    plain.memory = surface_memory(image);
    weft_image_wrap(&plain, image->planes[0].data);
    return device_check_image(device, &plain, role, error);
}

static void copy_surface_queue(WeftDevice *device, const WeftImage *surface, const WeftImage *rows,
                               bool to_surface) {
    const SurfaceCopy copy = {surface->planes[0].data,
                              plane_ref(rows, 0),
                              (size_t)rows->width,
                              (size_t)rows->height,
                              (size_t)weft_format_info(rows->format)->components[0].step,
                              to_surface};
    device_copy_surface(device, &copy);
}

void copy_image_queue(WeftDevice *device, Queue queue, const WeftImage *source,
                      const WeftImage *target) {
    if (image_is_surface(source) || image_is_surface(target)) {
        const bool to_surface = image_is_surface(target);
        copy_surface_queue(device, to_surface ? target : source, to_surface ? source : target,
                           to_surface);
        return;
    }
    const bool from_host = source->memory == WEFT_MEMORY_HOST;
    const bool to_host = target->memory == WEFT_MEMORY_HOST;
    for (int plane = 0; weft_image_rows(source, plane); plane++) {
        const DeviceCopy copy = {from_host ? COPY_UPLOAD : (to_host ? COPY_DOWNLOAD : COPY_WITHIN),
                                 plane_ref(source, plane),
                                 plane_ref(target, plane),
                                 source->planes[plane].stride,
                                 target->planes[plane].stride,
                                 weft_image_row_bytes(source, plane),
                                 (size_t)weft_image_rows(source, plane)};
        if (from_host && to_host)
            for (int y = 0; y < (int)copy.rows; y++)
                memcpy(image_row(target, plane, y), image_row(source, plane, y), copy.row_bytes);
        else
            device_copy(device, queue, &copy);
    }
}

void copy_table_queue(WeftDevice *device, CopyKind kind, void *pinned, DeviceRef table,
                      size_t bytes) {
    const DeviceRef host = {pinned, 0};
    const DeviceRef ends[] = {kind == COPY_UPLOAD ? host : table,
                              kind == COPY_UPLOAD ? table : host};
    if (device_has_addresses(device) && device_memory(device) != WEFT_MEMORY_HOST)
        device_launch(device, &kernel_copy, ends, &(CopyArgs){(i64)bytes});
    else
        device_copy(device, QUEUE_WORK,
                    &(DeviceCopy){kind, ends[0], ends[1], bytes, bytes, bytes, 1});
}

DeviceRef staging_bytes(Staging *staging, size_t bytes) {
    DeviceRef memory = {0};
    assert(staging->slots_taken < DEVICE_SCRATCH_SLOTS);
    if (!staging->failure.status)
        device_scratch(staging->device, staging->slots_taken++, bytes, &memory, &staging->failure);
    return memory;
}

void staging_temporary(Staging *staging, WeftImage *image) {
    const size_t alignment = image_is_surface(image) ? 1 : DEVICE_ROW_ALIGNMENT;
    const size_t bytes = image_lay_out(image, NULL, alignment);
    image->memory = device_memory(staging->device);
    image_lay_out(image, staging_bytes(staging, bytes).handle, alignment);
}

/* Returns true if the image needed a staging buffer, and got one. */
static bool stage(Staging *staging, const WeftImage *image, WeftImage *staged) {
    *staged = *image;
    if (image->memory == device_memory(staging->device))
        return false;
    staging->copied |= image->memory == WEFT_MEMORY_HOST;
    staging_temporary(staging, staged);
    if (!image_is_surface(image))
        image_match_direction(staged, image);
    return !staging->failure.status;
}

void staging_input(Staging *staging, const WeftImage *image, WeftImage *staged) {
    if (stage(staging, image, staged))
        copy_image_queue(staging->device, QUEUE_WORK, image, staged);
}

void staging_output(Staging *staging, const WeftImage *image, WeftImage *staged) {
    if (!stage(staging, image, staged))
        return;
    assert(staging->output_count < STAGING_MAX_OUTPUTS);
    staging->outputs[staging->output_count] = *image;
    staging->staged_outputs[staging->output_count++] = *staged;
}

WeftStatus staging_finish(Staging *staging, WeftError *error) {
    if (staging->failure.status) {
        device_finish(staging->device, NULL);
        return FAIL(error, staging->failure.status, "%s", staging->failure.message);
    }
    for (int index = 0; index < staging->output_count; index++)
        copy_image_queue(staging->device, QUEUE_WORK, &staging->staged_outputs[index],
                         &staging->outputs[index]);
    if (device_is_asynchronous(staging->device) && !staging->copied)
        return device_status(staging->device, error);
    return device_finish(staging->device, error);
}
