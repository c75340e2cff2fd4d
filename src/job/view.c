#include "job/view.h"

#include "base/error.h"

#include <math.h>

static void override(double *value, double given) {
    if (!isnan(given))
        *value = given;
}

WeftStatus view_adjust(WeftView *view, const WeftRig *rig, const WeftJobParams *params,
                       WeftError *error) {
    if (params->projection != -1)
        TRY(weft_view_set_projection(view, (WeftProjection)params->projection, error));
    /* The window fits what the view showed before, so a view that has moved is cropped afresh. */
    const bool moved = !isnan(params->hfov) || !isnan(params->yaw) || !isnan(params->pitch) ||
                       !isnan(params->roll);
    if (params->crop == WEFT_CROP_NONE || (params->crop == WEFT_CROP_AUTO && moved))
        view->window = (WeftRect){0};
    override(&view->hfov, params->hfov);
    override(&view->yaw, params->yaw);
    override(&view->pitch, params->pitch);
    override(&view->roll, params->roll);
    if (params->canvas_width || params->canvas_height)
        TRY(weft_view_resize(view, params->canvas_width, params->canvas_height, error));
    if (params->crop == WEFT_CROP_AUTO)
        TRY(weft_rig_crop_view(rig, view, error));
    if (params->width)
        TRY(weft_view_resize(view, params->width, 0, error));
    return weft_view_check(view, error);
}

/* Scales a canvas and the start of its window along one axis, for a window of a new length. */
static void scale_axis(int *canvas, int *start, int *end, int length) {
    const double scale = (double)length / (*end - *start);
    const int before = (int)lround(*start * scale), after = (int)lround((*canvas - *end) * scale);
    *start = before;
    *end = before + length;
    *canvas = before + length + after;
}

WeftView view_at_size(const WeftView *view, int width, int height) {
    WeftView scaled = *view;
    scaled.window = weft_view_window(view);
    scale_axis(&scaled.width, &scaled.window.left, &scaled.window.right, width);
    scale_axis(&scaled.height, &scaled.window.top, &scaled.window.bottom, height);
    scaled.stretch *= (double)scaled.height / view->height * view->width / scaled.width;
    return scaled;
}
