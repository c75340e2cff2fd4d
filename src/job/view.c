#include "job/view.h"

#include "base/cube.h"
#include "base/error.h"

#include <math.h>

static void override(double *value, double given) {
    if (!isnan(given))
        *value = given;
}

/* The canvas's longer side keeps its length, and the other is made even for video's sake. */
static void set_extent(WeftView *view, double across, double down) {
    const double density = fmax(view->width, view->height) / fmax(across, down);
    view->width = 2 * (int)fmax(round(across * density / 2), 1);
    view->height = 2 * (int)fmax(round(down * density / 2), 1);
    view->extent = across;
    view->stretch = 1;
    view->window = (WeftRect){0};
}

void view_of_ground(const WeftRig *rig, WeftView *view) {
    /* Farther from a camera than this many times its height, the ground is too blurred to use. */
    const double reach = 4;
    double half[2] = {0.5, 0.5};
    weft_view_defaults(view, sizeof *view);
    view->projection = WEFT_PROJECTION_GROUND;
    view->width = view->height = 0;
    view->hfov = 90; /* Hugin takes the view for a rectilinear one. */
    WeftCamera camera;
    for (int index = 0; weft_rig_get_camera(rig, index, &camera, sizeof camera); index++) {
        const double height = weft_rig_get_ground(rig) - camera.position[1];
        view->width = (int)fmax(view->width, fmax(camera.width, camera.height));
        half[0] = fmax(half[0], fabs(camera.position[0]) + reach * height);
        half[1] = fmax(half[1], fabs(camera.position[2]) + reach * height);
    }
    set_extent(view, ceil(2 * half[0]), ceil(2 * half[1]));
}

static WeftStatus set_projection(WeftView *view, const WeftRig *rig, const WeftJobParams *params,
                                 WeftError *error) {
    if (params->projection == WEFT_PROJECTION_GROUND && view->projection != WEFT_PROJECTION_GROUND)
        view_of_ground(rig, view);
    if (params->projection != -1)
        TRY(weft_view_set_projection(view, (WeftProjection)params->projection, error));
    const bool is_ground = view->projection == WEFT_PROJECTION_GROUND;
    const double *extent = params->extent;
    if (is_ground && (!isnan(params->hfov) || params->distance))
        return FAIL(error, WEFT_ERROR_USAGE,
                    "a bird's-eye view has an extent, and neither a field of view nor a distance");
    if ((extent[0] || extent[1]) && !(is_ground && extent[0] && extent[1]))
        return FAIL(error, WEFT_ERROR_USAGE,
                    "an extent is a width and a height, and is for the ground projection alone");
    if (extent[0])
        set_extent(view, extent[0], extent[1]);
    return WEFT_OK;
}

bool view_is_turned(const WeftJobParams *params) {
    return !isnan(params->yaw) || !isnan(params->pitch) || !isnan(params->roll);
}

static bool is_moved(const WeftJobParams *params) {
    return !isnan(params->hfov) || view_is_turned(params);
}

bool view_has_given_canvas(const WeftJobParams *params) {
    return !isnan(params->hfov) || params->canvas_width || params->canvas_height;
}

bool view_has_hfov(const WeftView *view) {
    return !projection_is_cube(view->projection) && view->projection != WEFT_PROJECTION_GROUND;
}

bool view_is_adjusted(const WeftJobParams *params) {
    return is_moved(params) || params->projection != -1 || params->extent[0] || params->extent[1] ||
           params->canvas_width || params->canvas_height || params->crop || params->width;
}

WeftStatus view_aim(WeftView *view, const WeftRig *rig, const WeftJobParams *params,
                    WeftError *error) {
    TRY(set_projection(view, rig, params, error));
    /* The window fits what the view showed before, so a view that has moved is cropped afresh. */
    if (params->crop == WEFT_CROP_NONE || (params->crop == WEFT_CROP_AUTO && is_moved(params)))
        view->window = (WeftRect){0};
    override(&view->hfov, params->hfov);
    override(&view->yaw, params->yaw);
    override(&view->pitch, params->pitch);
    override(&view->roll, params->roll);
    if (params->canvas_width || params->canvas_height)
        TRY(weft_view_resize(view, params->canvas_width, params->canvas_height, error));
    if (params->extent[0])
        view->stretch = view->height / params->extent[1] / (view->width / params->extent[0]);
    return WEFT_OK;
}

bool view_is_seen_at(const WeftRig *rig, const WeftView *view, double x, double y, int *likely) {
    const int count = weft_rig_camera_count(rig);
    double direction[3];
    if (!weft_view_to_direction(view, x, y, direction))
        return false;
    for (int tried = 0; tried < count; tried++, *likely = (*likely + 1) % count)
        if (weft_rig_camera_sees(rig, *likely, direction))
            return true;
    return false;
}
