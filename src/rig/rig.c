/* A rig's cameras, its view and its settings. */
#include "rig/rig.h"

#include "base/error.h"
#include "base/params.h"
#include "base/util.h"
#include "rig/masks.h"

#include <string.h>

enum { MAX_LIST = 1 << 24 };

bool array_grow(void *array_pointer, int count, size_t item_size) {
    /* The capacity is a power of two, so the array can be full only if the count is a power of
     * two. */
    if (count & (count - 1))
        return true;
    void **array = array_pointer;
    void *grown = count < MAX_LIST ? realloc(*array, MAX(2 * count, 1) * item_size) : NULL;
    if (grown)
        *array = grown;
    return grown;
}

bool direction_read(double unit[3], const double direction[3]) {
    if (!direction)
        return false;
    vector_set(unit, direction[0], direction[1], direction[2]);
    /* A vector that already has unit length is not scaled, so that it keeps its exact bits when it
     * is saved and loaded. */
    if (fabs(vector_dot(unit, unit) - 1) < 1e-14)
        return true;
    const double largest = MAX(MAX(fabs(unit[0]), fabs(unit[1])), fabs(unit[2]));
    vector_set(unit, unit[0] / largest, unit[1] / largest, unit[2] / largest);
    return vector_normalize(unit);
}

WeftStatus weft_rig_create(WeftRig **rig, WeftError *error) {
    if (!rig)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "there is no place for the rig");
    *rig = calloc(1, sizeof **rig);
    if (!*rig)
        return FAIL_MEMORY(error);
    weft_view_defaults(&(*rig)->view, sizeof(WeftView));
    (*rig)->view_as_read = (*rig)->view;
    (*rig)->distance = (*rig)->distance_as_read = INFINITY;
    (*rig)->ground = (*rig)->ground_as_read = NAN;
    return WEFT_OK;
}

void weft_rig_destroy(WeftRig *rig) {
    if (!rig)
        return;
    for (int index = 0; index < rig->camera_count; index++) {
        free(rig->cameras[index].name);
        free(rig->cameras[index].path);
        free(rig->cameras[index].mask.ends);
    }
    for (int index = 0; index < rig->mask_count; index++)
        free(rig->masks[index].points);
    free(rig->cameras);
    free(rig->masks);
    free(rig->points);
    free(rig->pins);
    free(rig->text);
    free(rig->folder);
    free(rig);
}

static bool has_camera(const WeftRig *rig, int index) {
    return rig && index >= 0 && index < rig->camera_count;
}

WeftStatus rig_need_camera(const WeftRig *rig, int index, WeftError *error) {
    if (!rig)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the rig is NULL");
    if (!has_camera(rig, index))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the rig has no camera %d", index);
    return WEFT_OK;
}

int weft_rig_camera_count(const WeftRig *rig) {
    return rig ? rig->camera_count : 0;
}

static int source_of(WeftRig *rig, int camera, const char *path) {
    for (int index = 0; path && index < camera; index++)
        if (rig->cameras[index].path && !strcmp(rig->cameras[index].path, path))
            return rig->cameras[index].source;
    return rig->source_count++;
}

WeftStatus rig_add_camera(WeftRig *rig, const WeftCamera *camera, const char *name,
                          const char *path, WeftError *error) {
    RigCamera added = {.stack_number = -1};
    if (rig->camera_count == WEFT_MAX_CAMERAS)
        return FAIL(error, WEFT_ERROR_LIMIT, "a rig has at most %d cameras", WEFT_MAX_CAMERAS);
    TRY(camera_read(&added.current, camera, rig->camera_count, rig->distance, error));
    if (!array_grow(&rig->cameras, rig->camera_count, sizeof added))
        return FAIL_MEMORY(error);
    if (name && *name && (!(added.name = strdup(name)) || !(added.path = strdup(path)))) {
        free(added.name);
        return FAIL_MEMORY(error);
    }
    added.as_read = added.current;
    added.source = source_of(rig, rig->camera_count, added.path);
    camera_map_init_native(&added.map, &added.current, rig->distance);
    rig->cameras[rig->camera_count++] = added;
    return WEFT_OK;
}

WeftStatus weft_rig_add_camera(WeftRig *rig, const WeftCamera *camera, const char *path,
                               WeftError *error) {
    if (!rig || !camera)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "a rig and a camera are needed");
    return rig_add_camera(rig, camera, path, path, error);
}

bool weft_rig_get_camera(const WeftRig *rig, int index, WeftCamera *camera, size_t size) {
    if (!has_camera(rig, index) || !camera)
        return false;
    params_write(camera, size, &rig->cameras[index].current, sizeof *camera);
    return true;
}

WeftStatus weft_rig_set_camera(WeftRig *rig, int index, const WeftCamera *camera,
                               WeftError *error) {
    WeftCamera next;
    TRY(rig_need_camera(rig, index, error));
    if (!camera)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the camera is NULL");
    TRY(camera_read(&next, camera, index, rig->distance, error));
    rig->cameras[index].current = next;
    camera_map_init_native(&rig->cameras[index].map, &next, rig->distance);
    return WEFT_OK;
}

const char *weft_rig_camera_path(const WeftRig *rig, int index) {
    return has_camera(rig, index) ? rig->cameras[index].path : NULL;
}

WeftStatus weft_rig_set_camera_paths(WeftRig *rig, const char *const *paths, WeftError *error) {
    if (!rig || !paths)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "a rig and its paths are needed");
    /* All are copied first, since they may be the rig's own strings. */
    char *copies[WEFT_MAX_CAMERAS][2] = {{0}};
    bool failed = false;
    const int count = rig->camera_count;
    for (int index = 0; index < count; index++)
        for (int copy = 0; copy < 2 && paths[index] && *paths[index]; copy++)
            failed |= !(copies[index][copy] = strdup(paths[index]));
    for (int index = 0; index < count; index++) {
        free(failed ? copies[index][0] : rig->cameras[index].name);
        free(failed ? copies[index][1] : rig->cameras[index].path);
    }
    if (failed)
        return FAIL_MEMORY(error);
    rig->source_count = 0;
    for (int index = 0; index < count; index++) {
        RigCamera *camera = &rig->cameras[index];
        camera->name = copies[index][0];
        camera->path = copies[index][1];
        camera->source = source_of(rig, index, camera->path);
        camera->is_renamed = true;
    }
    return WEFT_OK;
}

WeftStatus weft_rig_set_mask(WeftRig *rig, int index, const WeftImage *mask, WeftError *error) {
    TRY(rig_need_camera(rig, index, error));
    MaskPicture next = {0};
    const WeftStatus status = mask ? mask_picture_read(&next, mask, error) : WEFT_OK;
    free(status ? next.ends : rig->cameras[index].mask.ends);
    TRY(status);
    rig->cameras[index].mask = next;
    rig->cameras[index].has_new_mask = true;
    return WEFT_OK;
}

bool weft_rig_has_mask(const WeftRig *rig, int index) {
    return has_camera(rig, index) && rig->cameras[index].mask.count;
}

int weft_rig_source_count(const WeftRig *rig) {
    return rig ? rig->source_count : 0;
}

int weft_rig_camera_source(const WeftRig *rig, int index) {
    return has_camera(rig, index) ? rig->cameras[index].source : -1;
}

bool weft_rig_to_direction(const WeftRig *rig, int index, double x, double y, double direction[3]) {
    return has_camera(rig, index) && direction &&
           camera_map_ray(&rig->cameras[index].map, x, y, direction);
}

bool weft_rig_from_direction(const WeftRig *rig, int index, const double direction[3], double *x,
                             double *y) {
    double ray[3], position[2];
    if (!has_camera(rig, index) || !x || !y || !direction_read(ray, direction) ||
        !camera_map_position(&rig->cameras[index].map, ray, position))
        return false;
    *x = position[0];
    *y = position[1];
    return true;
}

bool weft_rig_camera_sees(const WeftRig *rig, int index, const double direction[3]) {
    double x, y;
    if (!weft_rig_from_direction(rig, index, direction, &x, &y))
        return false;
    const CameraMap *map = &rig->cameras[index].map;
    return camera_map_inside(map, x, y) &&
           !masks_exclude(rig, index, map->width, map->height, x, y);
}

double weft_rig_get_distance(const WeftRig *rig) {
    return rig ? rig->distance : 0;
}

WeftStatus weft_rig_set_distance(WeftRig *rig, double distance, WeftError *error) {
    if (!rig || !(distance > 0))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the rig is NULL, or the distance is not over 0");
    WeftCamera checked;
    for (int index = 0; index < rig->camera_count; index++)
        TRY(camera_read(&checked, &rig->cameras[index].current, index, distance, error));
    rig->distance = distance;
    for (RigCamera *camera = rig->cameras; camera < rig->cameras + rig->camera_count; camera++)
        camera_map_init_native(&camera->map, &camera->current, distance);
    return WEFT_OK;
}

double weft_rig_get_ground(const WeftRig *rig) {
    return rig ? rig->ground : NAN;
}

WeftStatus weft_rig_set_ground(WeftRig *rig, double depth, WeftError *error) {
    if (!rig || fabs(depth) > FARTHEST_METRES)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the rig is NULL, or the ground not within %g m",
                    FARTHEST_METRES);
    rig->ground = depth;
    return WEFT_OK;
}

void weft_rig_get_view(const WeftRig *rig, WeftView *view, size_t size) {
    if (rig)
        params_write(view, size, &rig->view, sizeof *view);
    else
        weft_view_defaults(view, size);
}

WeftStatus weft_rig_set_view(WeftRig *rig, const WeftView *view, WeftError *error) {
    WeftView next;
    if (!rig)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the rig is NULL");
    TRY(view_read(&next, view, error));
    rig->view = next;
    return WEFT_OK;
}

WeftStatus weft_rig_set_exposure(WeftRig *rig, double exposure, WeftError *error) {
    if (!rig || !(fabs(exposure) <= 100))
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "the rig is NULL, or the exposure not within 100 of 0");
    rig->output_exposure = exposure;
    return WEFT_OK;
}

WeftParallax weft_rig_get_parallax(const WeftRig *rig) {
    return rig ? rig->parallax : WEFT_PARALLAX_DEFAULT;
}

WeftStatus weft_rig_set_parallax(WeftRig *rig, WeftParallax parallax, WeftError *error) {
    if (!rig || (unsigned)parallax > WEFT_PARALLAX_NONE)
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "the rig is NULL, or there is no such mode of parallax");
    rig->parallax = parallax;
    return WEFT_OK;
}
