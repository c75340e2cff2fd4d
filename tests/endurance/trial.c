#include "trial.h"

#include "base/image.h"

#include <assert.h>
#include <string.h>

bool job_is_chosen(const Job *job, char *const *prefixes, int count) {
    for (int index = 0; index < count; index++)
        if (!strncmp(job->name, prefixes[index], strlen(prefixes[index])))
            return true;
    return !count;
}

WeftStatus job_run(const Job *job, WeftDevice *device, const char *folder, uint64_t *digest,
                   WeftError *error) {
    Trial trial = {.device = device, .folder = folder};
    const WeftStatus status = job->run(&trial, error);
    weft_stitcher_destroy(trial.stitcher);
    weft_rig_destroy(trial.rig);
    for (int index = 0; index < trial.image_count; index++)
        if (trial.is_devices[index])
            weft_device_free_image(device, &trial.images[index]);
        else
            weft_image_free(&trial.images[index]);
    *digest = trial.digest;
    return status;
}

static WeftStatus own_planes(Trial *trial, MemoryKind kind, WeftImage *image, WeftError *error) {
    assert(trial->image_count < TRIAL_MAX_IMAGES);
    image->memory = WEFT_MEMORY_HOST;
    if (kind == MEMORY_DEVICE)
        image->memory = weft_device_info(trial->device)->memory;
    TRY(kind == MEMORY_HOST ? weft_image_alloc(image, error)
                            : weft_device_alloc_image(trial->device, image, error));
    trial->is_devices[trial->image_count] = kind != MEMORY_HOST;
    trial->images[trial->image_count++] = *image;
    return WEFT_OK;
}

static void paint(const WeftImage *image, int variant) {
    for (int plane = 0; weft_image_rows(image, plane); plane++)
        for (int y = 0; y < weft_image_rows(image, plane); y++)
            for (size_t x = 0, end = weft_image_row_bytes(image, plane); x < end; x++)
                image_row(image, plane, y)[x] =
                    (uint8_t)(60 + 3 * variant + (x / 12 + (y + variant) / 7) % 5 * 20);
}

WeftStatus trial_image(Trial *trial, MemoryKind kind, WeftImage *image, WeftError *error) {
    WeftImage painted = *image;
    TRY(own_planes(trial, kind == MEMORY_DEVICE ? MEMORY_HOST : kind, &painted, error));
    paint(&painted, trial->image_count);
    if (kind != MEMORY_DEVICE) {
        *image = painted;
        return WEFT_OK;
    }
    TRY(own_planes(trial, kind, image, error));
    return weft_device_copy_image(trial->device, &painted, image, error);
}

void trial_note_bytes(Trial *trial, const void *bytes, size_t count) {
    for (size_t at = 0; at < count; at++)
        trial->digest = (trial->digest + 1 + ((const uint8_t *)bytes)[at]) * 0x100000001b3;
}

static void note_rows(Trial *trial, const WeftImage *image) {
    for (int plane = 0; weft_image_rows(image, plane); plane++)
        for (int y = 0; y < weft_image_rows(image, plane); y++)
            trial_note_bytes(trial, image_row(image, plane, y), weft_image_row_bytes(image, plane));
}

WeftStatus trial_note_image(Trial *trial, const WeftImage *image, WeftError *error) {
    WeftImage copy = {.format = image->format, .width = image->width, .height = image->height};
    TRY(weft_image_alloc(&copy, error));
    const WeftStatus status = weft_device_copy_image(trial->device, image, &copy, error);
    if (!status)
        note_rows(trial, &copy);
    weft_image_free(&copy);
    return status;
}

void trial_note_dump(void *user, const char *name, const WeftImage *picture) {
    trial_note_bytes(user, name, strlen(name));
    note_rows(user, picture);
}
