/* A finished panorama as a rig, so that it can be drawn in any other view. */
#include <weft/rig.h>

#include "base/cube.h"
#include "base/error.h"
#include "base/util.h"
#include "base/view_size.h"
#include "rig/rig.h"

#include <math.h>

static WeftStatus add_equirect(WeftRig *rig, const WeftView *view, const char *name,
                               WeftError *error) {
    const WeftRect window = weft_view_window(view);
    const int rows = window.bottom - window.top;
    WeftCamera camera;
    weft_camera_defaults(&camera, sizeof camera);
    camera.lens = WEFT_LENS_EQUIRECT;
    camera.width = window.right - window.left;
    camera.height = (int)fmax(round(rows / view->stretch), 1);
    if (camera.height != rows)
        camera.input_aspect = (double)camera.width / camera.height;
    camera.hfov = view->hfov * camera.width / view->width;
    camera.shift[0] = (view->width - window.left - window.right) / 2.0;
    camera.shift[1] = (view->height - window.top - window.bottom) / 2.0 / view->stretch;
    camera.yaw = view->yaw;
    camera.pitch = view->pitch;
    camera.roll = view->roll;
    TRY(weft_rig_add_camera(rig, &camera, name, error));
    WeftView own = view_at_size(view, camera.width, camera.height);
    /* A tilted picture is made level, and may then lie anywhere on the sphere. */
    if (view->pitch || view->roll) {
        own.pitch = own.roll = 0;
        own.window = (WeftRect){0};
    }
    return weft_rig_set_view(rig, &own, error);
}

static WeftStatus add_cube(WeftRig *rig, const WeftView *view, const char *name, WeftError *error) {
    for (int face = 0; face < CUBE_FACES; face++) {
        WeftCamera camera;
        double centre[2], half[2];
        weft_camera_defaults(&camera, sizeof camera);
        camera.width = view->width;
        camera.height = view->height;
        camera.crop = cube_face_rect(view, face);
        cube_face_placement(view, face, centre, half);
        cube_face_to_camera(view->projection, face, centre, half, &camera);
        TRY(weft_rig_add_camera(rig, &camera, name, error));
    }
    WeftView own;
    weft_view_defaults(&own, sizeof own);
    own.height = 2 * MAX(view->width / 3, view->height / 2);
    own.width = 2 * own.height;
    return weft_rig_set_view(rig, &own, error);
}

static WeftStatus add_cameras(WeftRig *rig, const WeftView *view, const char *name,
                              WeftError *error) {
    if (view->projection == WEFT_PROJECTION_EQUIRECT)
        return add_equirect(rig, view, name, error);
    if (!projection_is_cube(view->projection))
        return FAIL(error, WEFT_ERROR_UNSUPPORTED, "weft does not read the %s projection",
                    weft_projection_name(view->projection));
    if (view->yaw || view->pitch || view->roll)
        return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                    "weft reads only a cube map that looks ahead; turn the new view instead");
    return add_cube(rig, view, name, error);
}

WeftStatus weft_rig_create_for_panorama(const WeftView *theirs, const char *path, WeftRig **rig,
                                        WeftError *error) {
    WeftView view;
    TRY(weft_rig_create(rig, error));
    WeftStatus status = view_read(&view, theirs, error);
    /* A cube's faces share a source by having one name. */
    if (!status)
        status = add_cameras(*rig, &view, path && *path ? path : "panorama", error);
    if (status) {
        weft_rig_destroy(*rig);
        *rig = NULL;
    }
    return status;
}
