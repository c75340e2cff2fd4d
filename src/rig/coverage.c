#include "rig/coverage.h"

#include "base/error.h"
#include "base/util.h"
#include "rig/masks.h"

/* A translated camera's map has no cone. One that sees a small patch of its plane gets that of a
 * lattice over its frame, with room for what lies between the points. */
static Cone cone_of_camera(const CameraMap *map) {
    enum { STEPS = 4 };
    const Cone own = {{map->axis[0], map->axis[1], map->axis[2]},
                      exact_cos(map->cone_angle) - 1e-12};
    Cone found = {.cosine = 1};
    if (!map->translated || !camera_map_ray(map, map->width / 2.0, map->height / 2.0, found.axis))
        return own;
    for (int row = 0; row <= STEPS; row++)
        for (int column = 0; column <= STEPS; column++) {
            double ray[3];
            if (!camera_map_ray(map, (map->width + 1.0) * column / STEPS - 1,
                                (map->height + 1.0) * row / STEPS - 1, ray))
                return own;
            found.cosine = MIN(found.cosine, vector_dot(found.axis, ray));
        }
    const double angle = 1.25 * exact_acos(found.cosine) + 1e-6;
    found.cosine = exact_cos(angle);
    return angle < EXACT_PI / 4 ? found : own;
}

WeftStatus coverage_init(Coverage *coverage, const WeftRig *rig, double altitude,
                         WeftError *error) {
    *coverage = (Coverage){.rig = rig};
    if (altitude) {
        TRY(weft_rig_copy(rig, &coverage->on_ground, error));
        coverage->rig = coverage->on_ground;
        for (int index = 0; index < rig->camera_count; index++)
            TRY(camera_map_lay_on_ground(&coverage->on_ground->cameras[index].map, rig->ground,
                                         altitude, index, error));
    }
    if (!(coverage->cones = malloc(MAX(rig->camera_count, 1) * sizeof(Cone))))
        return FAIL_MEMORY(error);
    for (int index = 0; index < rig->camera_count; index++)
        coverage->cones[index] = cone_of_camera(&coverage->rig->cameras[index].map);
    return WEFT_OK;
}

void coverage_release(Coverage *coverage) {
    weft_rig_destroy(coverage->on_ground);
    free(coverage->cones);
}

bool coverage_is_usable(const Coverage *coverage, int camera, double x, double y) {
    const CameraMap *map = &coverage->rig->cameras[camera].map;
    return camera_map_inside(map, x, y) &&
           !masks_exclude(coverage->rig, camera, map->width, map->height, x, y);
}

bool coverage_by_camera(const Coverage *coverage, int camera, const double ray[3], double at[2]) {
    const Cone *cone = &coverage->cones[camera];
    return vector_dot(ray, cone->axis) >= cone->cosine &&
           camera_map_position(&coverage->rig->cameras[camera].map, ray, at) &&
           coverage_is_usable(coverage, camera, at[0], at[1]);
}

bool coverage_of_pixel(Coverage *coverage, const ViewMap *map, int x, int y) {
    const int count = coverage->rig->camera_count;
    double ray[3], at[2];
    if (!view_map_ray(map, ANY_FACE, x, y, ray))
        return false;
    for (int tried = 0; tried < count; tried++) {
        if (coverage_by_camera(coverage, coverage->recent, ray, at))
            return true;
        coverage->recent = coverage->recent + 1 < count ? coverage->recent + 1 : 0;
    }
    return false;
}

WeftStatus coverage_fail_empty(WeftError *error) {
    return FAIL(error, WEFT_ERROR_DATA,
                "no camera covers any of the panorama, so there is nothing to crop it to");
}
