/* Deep copies of rigs. */
#include "rig/rig.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

/* The copy gets the power-of-two capacity that array_grow assumes. A failure sets `failed`. */
static void *copy_array(const void *items, int count, size_t item_size, bool *failed) {
    if (!count)
        return NULL;
    size_t capacity = 1;
    while (capacity < (size_t)count)
        capacity *= 2;
    void *copy = malloc(capacity * item_size);
    *failed |= !copy;
    return copy ? memcpy(copy, items, count * item_size) : NULL;
}

static char *copy_string(const char *string, bool *failed) {
    char *copy = string ? strdup(string) : NULL;
    *failed |= string && !copy;
    return copy;
}

WeftStatus weft_rig_copy(const WeftRig *rig, WeftRig **copy, WeftError *error) {
    if (copy)
        *copy = NULL;
    if (!rig || !copy)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "a rig and a place for its copy are needed");
    WeftRig *made = malloc(sizeof *made);
    if (!made)
        return FAIL_MEMORY(error);
    /* Every pointer is replaced even after a failure, so that the copy can be destroyed. */
    bool failed = false;
    *made = *rig;
    made->text = copy_string(rig->text, &failed);
    made->folder = copy_string(rig->folder, &failed);
    made->points = copy_array(rig->points, rig->point_count, sizeof *rig->points, &failed);
    made->pins = copy_array(rig->pins, rig->pin_count, sizeof *rig->pins, &failed);
    made->cameras = copy_array(rig->cameras, rig->camera_count, sizeof *rig->cameras, &failed);
    made->camera_count = made->cameras ? rig->camera_count : 0;
    for (int index = 0; index < made->camera_count; index++) {
        made->cameras[index].name = copy_string(rig->cameras[index].name, &failed);
        made->cameras[index].path = copy_string(rig->cameras[index].path, &failed);
        MaskPicture *mask = &made->cameras[index].mask;
        mask->ends = copy_array(mask->ends, mask->count, sizeof *mask->ends, &failed);
    }
    made->masks = copy_array(rig->masks, rig->mask_count, sizeof *rig->masks, &failed);
    made->mask_count = made->masks ? rig->mask_count : 0;
    for (int index = 0; index < made->mask_count; index++) {
        RigMask *mask = &made->masks[index];
        mask->points = copy_array(mask->points, mask->count, sizeof *mask->points, &failed);
    }
    if (failed) {
        weft_rig_destroy(made);
        return FAIL_MEMORY(error);
    }
    *copy = made;
    return WEFT_OK;
}
