#include "view.h"

#include "bus.h"

#include <math.h>
#include <stdlib.h>

const Angles angles_of_rig = {NAN, NAN, NAN, 0};

bool view_has_hfov(const WeftView *view) {
    return view->projection != WEFT_PROJECTION_CUBEMAP && view->projection != WEFT_PROJECTION_EAC &&
           view->projection != WEFT_PROJECTION_GROUND;
}

static WeftStatus parse_extent(const char *text, double extent[2], WeftError *error) {
    char **sides = g_strsplit(text, "x", 3);
    bool is_valid = g_strv_length(sides) == 2;
    for (int axis = 0; axis < 2 && is_valid; axis++) {
        char *end;
        extent[axis] = g_ascii_strtod(sides[axis], &end);
        is_valid = !*end && extent[axis] > 0 && isfinite(extent[axis]);
    }
    g_strfreev(sides);
    return is_valid
               ? WEFT_OK
               : FAIL(error, WEFT_ERROR_USAGE,
                      "extent=%s: it takes a width and a height in metres, such as 12x8", text);
}

/* A rig with another view says nothing of the ground's, so this one is as large as its pictures. */
static void look_at_ground(const WeftRig *rig, WeftView *view) {
    weft_view_defaults(view, sizeof *view);
    view->projection = WEFT_PROJECTION_GROUND;
    view->width = view->height = 0;
    WeftCamera camera;
    for (int index = 0; weft_rig_get_camera(rig, index, &camera, sizeof camera); index++)
        view->width = MAX(view->width, MAX(camera.width, camera.height));
}

static WeftStatus set_projection(const WeftRig *rig, const Canvas *canvas, WeftView *view,
                                 double extent[2], WeftError *error) {
    if (canvas->projection == WEFT_PROJECTION_GROUND &&
        view->projection != WEFT_PROJECTION_GROUND) {
        if (!canvas->extent)
            return FAIL(error, WEFT_ERROR_USAGE,
                        "the rig has no bird's-eye view of its own; set extent to the metres of "
                        "ground to show, such as 12x8");
        look_at_ground(rig, view);
    } else if (canvas->projection != PROJECTION_OF_RIG) {
        TRY(weft_view_set_projection(view, canvas->projection, error));
    }
    if (!canvas->extent)
        return WEFT_OK;
    if (view->projection != WEFT_PROJECTION_GROUND)
        return FAIL(error, WEFT_ERROR_USAGE, "extent=%s: it is for projection=ground alone",
                    canvas->extent);
    TRY(parse_extent(canvas->extent, extent, error));
    const double density = MAX(view->width, view->height) / MAX(extent[0], extent[1]);
    view->width = 2 * (int)fmax(round(extent[0] * density / 2), 1);
    view->height = 2 * (int)fmax(round(extent[1] * density / 2), 1);
    view->extent = extent[0];
    view->window = (WeftRect){0};
    return WEFT_OK;
}

/* An extent is shown whole, even on a canvas of another shape. */
static void stretch_to_extent(WeftView *view, const double extent[2]) {
    if (extent[0])
        view->stretch = view->height / extent[1] / (view->width / extent[0]);
}

static WeftStatus set_canvas_size(WeftView *view, int width, int height, const double extent[2],
                                  WeftError *error) {
    TRY(weft_view_resize(view, width, height, error));
    stretch_to_extent(view, extent);
    return WEFT_OK;
}

/* Scales the view to this size. If that has another shape, it is the size of a whole canvas. */
static WeftStatus scale(WeftView *view, int width, int height, const double extent[2],
                        WeftError *error) {
    WeftRect window = weft_view_window(view);
    const int old_width = window.right - window.left, old_height = window.bottom - window.top;
    const bool is_cropped = old_width < view->width || old_height < view->height;
    if (!width && height)
        width = (int)CLAMP(round((double)height * old_width / old_height), 1, WEFT_MAX_CANVAS_SIDE);
    if (!width || (width == old_width && height == old_height))
        return WEFT_OK;
    WeftView scaled = *view;
    TRY(weft_view_resize(&scaled, width, 0, error));
    window = weft_view_window(&scaled);
    const int excess = height ? window.bottom - window.top - height : 0;
    if (excess && (!is_cropped || abs(excess) > 1 + old_height / old_width))
        return set_canvas_size(view, width, height, extent, error);
    /* A crop is kept if only rounding, as to an even height, makes the shapes differ. */
    if (excess) {
        scaled.height = MAX(scaled.height, height);
        const int top = MIN(window.top, scaled.height - height);
        scaled.window = (WeftRect){window.left, top, window.right, top + height};
    }
    *view = scaled;
    return WEFT_OK;
}

WeftStatus view_make(const WeftRig *rig, const Canvas *canvas, const Angles *angles, int width,
                     int height, WeftView *view, WeftError *error) {
    double extent[2] = {0};
    weft_rig_get_view(rig, view, sizeof *view);
    TRY(set_projection(rig, canvas, view, extent, error));
    stretch_to_extent(view, extent);
    view->yaw = isnan(angles->yaw) ? view->yaw : angles->yaw;
    view->pitch = isnan(angles->pitch) ? view->pitch : angles->pitch;
    view->roll = isnan(angles->roll) ? view->roll : angles->roll;
    view->hfov = angles->hfov && view_has_hfov(view) ? angles->hfov : view->hfov;
    if (canvas->width && canvas->height)
        TRY(set_canvas_size(view, canvas->width, canvas->height, extent, error));
    else
        TRY(scale(view, width ? width : canvas->width, height ? height : canvas->height, extent,
                  error));
    return weft_view_check(view, error);
}
