#include "media/sphere.h"

#include "base/util.h"
#include "base/vector.h"

#include <math.h>

bool sphere_crop_of_view(const WeftView *view, int width, int height, SphereCrop *crop) {
    if (view->projection != WEFT_PROJECTION_EQUIRECT)
        return false;
    const WeftRect window = weft_view_window(view);
    const double scale_x = (double)width / (window.right - window.left);
    const double scale_y = (double)height / (window.bottom - window.top);
    const double around = view->width * 360 / view->hfov, down = around / 2 * view->stretch;
    if (MAX(around * scale_x, down * scale_y) > WEFT_MAX_CANVAS_SIDE)
        return false;
    const int full_width = MAX((int)lround(around * scale_x), width);
    const int full_height = MAX((int)lround(down * scale_y), height);
    const int left = (int)lround(((around - view->width) / 2 + window.left) * scale_x);
    const int top = (int)lround(((down - view->height) / 2 + window.top) * scale_y);
    *crop = (SphereCrop){full_width,
                         full_height,
                         CLAMP(left, 0, full_width - width),
                         CLAMP(top, 0, full_height - height),
                         width,
                         height};
    return true;
}

bool sphere_crop_to_view(const SphereCrop *crop, WeftView *view) {
    if (crop->full_width < 1 || crop->full_height < 1)
        return false;
    weft_view_defaults(view, sizeof *view);
    view->width = crop->full_width;
    view->height = crop->full_height;
    view->stretch = 2.0 * crop->full_height / crop->full_width;
    view->window =
        (WeftRect){crop->left, crop->top, crop->left + crop->width, crop->top + crop->height};
    /* A crop that wraps round the right edge becomes one piece if the view is turned towards it. */
    const int beyond = view->window.right - view->width;
    if (beyond > 0) {
        view->window.left -= beyond;
        view->window.right -= beyond;
        view->yaw = 360.0 * beyond / view->width;
    }
    return !weft_view_check(view, NULL);
}

void sphere_tilt_view(WeftView *view, double pitch, double roll) {
    if (!(fabs(pitch) <= 360 && fabs(roll) <= 360))
        return;
    view->pitch = pitch;
    view->roll = roll;
    if (!view->yaw || !(pitch || roll))
        return;
    /* The yaw of a crop turns about the picture's own axis. */
    const Matrix3 turn = matrix_from_pose(view->yaw, 0, 0), tilt = matrix_from_pose(0, pitch, roll);
    const Matrix3 pose = matrix_product(&turn, &tilt);
    matrix_to_pose(&pose, &view->yaw, &view->pitch, &view->roll);
}
