#include "media/sphere.h"

#include "base/util.h"
#include "base/vector.h"
#include "media/report.h"
#include "media/sink.h"
#include "media/source.h"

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

void sphere_warn_of_losses(const Sink *sink, bool is_video) {
    const WeftWriterParams *params = &sink->params;
    if (!params->metadata)
        return;
    const SphereBearings *own = &reader_source(params->metadata)->bearings;
    const bool is_of_still = own->heading || own->initial[0] || own->initial[1] || own->initial[2];
    if ((own->yaw || is_of_still) && (!params->keeps_pose || is_video == is_of_still))
        SINK_WARN(sink, "the input's heading and initial view are left out, as %s",
                  params->keeps_pose ? "stills and videos have different ones"
                                     : "they may not hold for this view");
}

SpherePose sphere_pose_of_sink(const Sink *sink) {
    const WeftWriterParams *params = &sink->params;
    if (!params->metadata || !params->keeps_pose)
        return (SpherePose){0};
    const SphereBearings *own = &reader_source(params->metadata)->bearings;
    const WeftView *view = params->view;
    SpherePose pose = {*own, remainder(view->pitch, 360), remainder(view->roll, 360)};
    /* A turn alone gives no bearings to a picture that had none. */
    pose.bearings.has_heading |= own->has_initial[0] && view->yaw;
    pose.bearings.heading = fmod(remainder(own->heading + view->yaw, 360) + 360, 360);
    pose.bearings.yaw = own->yaw ? remainder(own->yaw + view->yaw, 360) : 0;
    return pose;
}
