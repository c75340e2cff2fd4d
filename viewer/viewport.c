#include "viewport.h"

#include <math.h>

#define MOST_SCALE 64.0
#define LEAST_PERSPECTIVE_ZOOM 0.3 /* 147 degrees */

bool direction_of_point(const WeftView *view, Point point, double direction[3]) {
    return weft_view_to_direction(view, point.x - 0.5, point.y - 0.5, direction);
}

bool point_of_direction(const WeftView *view, const double direction[3], Point *point) {
    double x, y;
    if (!weft_view_from_direction(view, direction, &x, &y))
        return false;
    *point = (Point){x + 0.5, y + 0.5};
    return true;
}

static double clamp(double value, double low, double high) {
    return fmax(low, fmin(value, high));
}

static Point middle_of(Size size) {
    return (Point){size.width / 2.0, size.height / 2.0};
}

void viewport_init(Viewport *viewport, const FootageInfo *info, bool flat) {
    const WeftProjection projection = info->view.projection;
    *viewport = (Viewport){.picture = {info->picture.width, info->picture.height},
                           .window = {1, 1},
                           .pixel_aspect = info->pixel_aspect,
                           .view = info->view};
    viewport->view.yaw = viewport->view.pitch = viewport->view.roll = 0;
    const double aside = 1e-4;
    Point ahead, beside;
    viewport->can_turn =
        info->has_view && projection != WEFT_PROJECTION_CUBEMAP &&
        projection != WEFT_PROJECTION_EAC &&
        point_of_direction(&viewport->view, (const double[]){0, 0, 1}, &ahead) &&
        point_of_direction(&viewport->view, (const double[]){aside, 0, 1}, &beside);
    if (viewport->can_turn) {
        viewport->pixels_per_radian = (beside.x - ahead.x) / aside;
        /* A panorama that is not tall enough to fill the window starts flat. */
        viewport->in_perspective =
            !flat && projection == WEFT_PROJECTION_EQUIRECT &&
            viewport->picture.width > 1.99 * M_PI * viewport->pixels_per_radian &&
            4.0 * viewport->picture.height > viewport->picture.width;
    }
    viewport_reset(viewport);
}

double viewport_focal_length(const Viewport *viewport) {
    return viewport->zoom * fmax(viewport->window.width, viewport->window.height) / 2;
}

double viewport_scale(const Viewport *viewport) {
    if (viewport->in_perspective)
        return viewport_focal_length(viewport) / viewport->pixels_per_radian;
    return viewport->zoom *
           fmin(viewport->window.width / (viewport->picture.width * viewport->pixel_aspect),
                (double)viewport->window.height / viewport->picture.height);
}

static double keep_inside(double centre, double picture, double shown) {
    return shown >= picture ? picture / 2 : clamp(centre, shown / 2, picture - shown / 2);
}

static void limit_zoom(Viewport *viewport) {
    const double one_to_one = viewport->zoom / viewport_scale(viewport);
    const double least = viewport->in_perspective ? LEAST_PERSPECTIVE_ZOOM : fmin(1, one_to_one);
    viewport->zoom = clamp(viewport->zoom, least, fmax(1, MOST_SCALE * one_to_one));
}

static void clamp_position(Viewport *viewport) {
    const double scale = viewport_scale(viewport);
    viewport->yaw = remainder(viewport->yaw, 2 * M_PI);
    viewport->pitch = clamp(viewport->pitch, -M_PI / 2, M_PI / 2);
    viewport->centre.x = keep_inside(viewport->centre.x, viewport->picture.width,
                                     viewport->window.width / (scale * viewport->pixel_aspect));
    viewport->centre.y =
        keep_inside(viewport->centre.y, viewport->picture.height, viewport->window.height / scale);
}

static void face(Viewport *viewport, Point point) {
    double ray[3];
    viewport->centre = point;
    if (viewport->can_turn && direction_of_point(&viewport->view, point, ray)) {
        viewport->yaw = atan2(ray[0], ray[2]);
        viewport->pitch = atan2(-ray[1], hypot(ray[0], ray[2]));
    }
}

void viewport_reset(Viewport *viewport) {
    viewport->zoom = 1;
    face(viewport, middle_of(viewport->picture));
}

void viewport_resize(Viewport *viewport, Size window) {
    viewport->window = window;
    limit_zoom(viewport);
    clamp_position(viewport);
}

void viewport_toggle_perspective(Viewport *viewport) {
    if (!viewport->in_perspective && viewport->zoom > 1)
        face(viewport, viewport->centre);
    viewport->in_perspective = viewport->can_turn && !viewport->in_perspective;
    viewport->zoom = 1;
    clamp_position(viewport);
}

void viewport_drag(Viewport *viewport, Point moved) {
    if (viewport->in_perspective) {
        viewport->yaw -= moved.x / viewport_focal_length(viewport);
        viewport->pitch += moved.y / viewport_focal_length(viewport);
    } else {
        viewport->centre.x -= moved.x / (viewport_scale(viewport) * viewport->pixel_aspect);
        viewport->centre.y -= moved.y / viewport_scale(viewport);
    }
    clamp_position(viewport);
}

void viewport_zoom(Viewport *viewport, double factor, Point fixed) {
    const Point middle = middle_of(viewport->window),
                off = {fixed.x - middle.x, fixed.y - middle.y};
    const double old_zoom = viewport->zoom, old_focal = viewport_focal_length(viewport);
    viewport->zoom *= factor;
    limit_zoom(viewport);
    const double focal = viewport_focal_length(viewport), shrink = 1 - viewport->zoom / old_zoom;
    if (viewport->in_perspective)
        viewport_drag(viewport, (Point){focal * (atan(off.x / focal) - atan(off.x / old_focal)),
                                        focal * (atan(off.y / focal) - atan(off.y / old_focal))});
    else
        viewport_drag(viewport, (Point){off.x * shrink, off.y * shrink});
}

void viewport_axes(const Viewport *viewport, double axes[3][3]) {
    const double east = sin(viewport->yaw), north = cos(viewport->yaw);
    const double up = sin(viewport->pitch), level = cos(viewport->pitch);
    const double rows[3][3] = {
        {north, 0, -east}, {east * up, level, north * up}, {east * level, -up, north * level}};
    for (int index = 0; index < 9; index++)
        axes[index / 3][index % 3] = rows[index / 3][index % 3];
}

/* A flat picture's corner lies on a whole pixel, so that 1:1 shows the pixels as they are. */
static Point flat_origin(const Viewport *viewport) {
    const Point middle = middle_of(viewport->window);
    const double scale = viewport_scale(viewport);
    return (Point){round(middle.x - viewport->centre.x * scale * viewport->pixel_aspect),
                   round(middle.y - viewport->centre.y * scale)};
}

bool viewport_to_window(const Viewport *viewport, Point in_picture, Point *in_window) {
    if (!viewport->in_perspective) {
        const Point origin = flat_origin(viewport);
        *in_window =
            (Point){origin.x + in_picture.x * viewport_scale(viewport) * viewport->pixel_aspect,
                    origin.y + in_picture.y * viewport_scale(viewport)};
        return true;
    }
    double ray[3], axes[3][3];
    viewport_axes(viewport, axes);
    if (!direction_of_point(&viewport->view, in_picture, ray) || dot(ray, axes[2]) < 0.05)
        return false;
    const Point middle = middle_of(viewport->window);
    const double reach = viewport_focal_length(viewport) / dot(ray, axes[2]);
    *in_window =
        (Point){middle.x + reach * dot(ray, axes[0]), middle.y + reach * dot(ray, axes[1])};
    return true;
}

bool viewport_to_picture(const Viewport *viewport, Point in_window, Point *in_picture) {
    if (!viewport->in_perspective) {
        const Point origin = flat_origin(viewport);
        *in_picture =
            (Point){(in_window.x - origin.x) / (viewport_scale(viewport) * viewport->pixel_aspect),
                    (in_window.y - origin.y) / viewport_scale(viewport)};
        return true;
    }
    const Point middle = middle_of(viewport->window);
    double ray[3], axes[3][3];
    viewport_axes(viewport, axes);
    for (int axis = 0; axis < 3; axis++)
        ray[axis] = axes[0][axis] * (in_window.x - middle.x) +
                    axes[1][axis] * (in_window.y - middle.y) +
                    axes[2][axis] * viewport_focal_length(viewport);
    return point_of_direction(&viewport->view, ray, in_picture);
}
