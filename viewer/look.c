#include "look.h"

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

void look_init(Look *look, const FootageInfo *info, bool flat) {
    const WeftProjection projection = info->view.projection;
    *look = (Look){.picture = {info->picture.width, info->picture.height},
                   .window = {1, 1},
                   .pixel_aspect = info->pixel_aspect,
                   .view = info->view};
    look->view.yaw = look->view.pitch = look->view.roll = 0;
    const double aside = 1e-4;
    Point ahead, beside;
    look->can_turn = info->has_view && projection != WEFT_PROJECTION_CUBEMAP &&
                     projection != WEFT_PROJECTION_EAC &&
                     point_of_direction(&look->view, (const double[]){0, 0, 1}, &ahead) &&
                     point_of_direction(&look->view, (const double[]){aside, 0, 1}, &beside);
    if (look->can_turn) {
        look->pixels_per_radian = (beside.x - ahead.x) / aside;
        /* A panorama that is not tall enough to fill the window starts flat. */
        look->in_perspective = !flat && projection == WEFT_PROJECTION_EQUIRECT &&
                               look->picture.width > 1.99 * M_PI * look->pixels_per_radian &&
                               4.0 * look->picture.height > look->picture.width;
    }
    look_reset(look);
}

double look_focal_length(const Look *look) {
    return look->zoom * fmax(look->window.width, look->window.height) / 2;
}

double look_scale(const Look *look) {
    if (look->in_perspective)
        return look_focal_length(look) / look->pixels_per_radian;
    return look->zoom * fmin(look->window.width / (look->picture.width * look->pixel_aspect),
                             (double)look->window.height / look->picture.height);
}

static double keep_inside(double centre, double picture, double shown) {
    return shown >= picture ? picture / 2 : clamp(centre, shown / 2, picture - shown / 2);
}

static void limit_zoom(Look *look) {
    const double one_to_one = look->zoom / look_scale(look);
    const double least = look->in_perspective ? LEAST_PERSPECTIVE_ZOOM : fmin(1, one_to_one);
    look->zoom = clamp(look->zoom, least, fmax(1, MOST_SCALE * one_to_one));
}

static void limit_place(Look *look) {
    const double scale = look_scale(look);
    look->yaw = remainder(look->yaw, 2 * M_PI);
    look->pitch = clamp(look->pitch, -M_PI / 2, M_PI / 2);
    look->centre.x = keep_inside(look->centre.x, look->picture.width,
                                 look->window.width / (scale * look->pixel_aspect));
    look->centre.y = keep_inside(look->centre.y, look->picture.height, look->window.height / scale);
}

static void face(Look *look, Point point) {
    double ray[3];
    look->centre = point;
    if (look->can_turn && direction_of_point(&look->view, point, ray)) {
        look->yaw = atan2(ray[0], ray[2]);
        look->pitch = atan2(-ray[1], hypot(ray[0], ray[2]));
    }
}

void look_reset(Look *look) {
    look->zoom = 1;
    face(look, middle_of(look->picture));
}

void look_resize(Look *look, Size window) {
    look->window = window;
    limit_zoom(look);
    limit_place(look);
}

void look_toggle_perspective(Look *look) {
    if (!look->in_perspective && look->zoom > 1)
        face(look, look->centre);
    look->in_perspective = look->can_turn && !look->in_perspective;
    look->zoom = 1;
    limit_place(look);
}

void look_drag(Look *look, Point moved) {
    if (look->in_perspective) {
        look->yaw -= moved.x / look_focal_length(look);
        look->pitch += moved.y / look_focal_length(look);
    } else {
        look->centre.x -= moved.x / (look_scale(look) * look->pixel_aspect);
        look->centre.y -= moved.y / look_scale(look);
    }
    limit_place(look);
}

void look_zoom(Look *look, double factor, Point fixed) {
    const Point middle = middle_of(look->window), off = {fixed.x - middle.x, fixed.y - middle.y};
    const double old_zoom = look->zoom, old_focal = look_focal_length(look);
    look->zoom *= factor;
    limit_zoom(look);
    const double focal = look_focal_length(look), shrink = 1 - look->zoom / old_zoom;
    if (look->in_perspective)
        look_drag(look, (Point){focal * (atan(off.x / focal) - atan(off.x / old_focal)),
                                focal * (atan(off.y / focal) - atan(off.y / old_focal))});
    else
        look_drag(look, (Point){off.x * shrink, off.y * shrink});
}

void look_axes(const Look *look, double axes[3][3]) {
    const double east = sin(look->yaw), north = cos(look->yaw);
    const double up = sin(look->pitch), level = cos(look->pitch);
    const double rows[3][3] = {
        {north, 0, -east}, {east * up, level, north * up}, {east * level, -up, north * level}};
    for (int index = 0; index < 9; index++)
        axes[index / 3][index % 3] = rows[index / 3][index % 3];
}

/* A flat picture's corner lies on a whole pixel, so that 1:1 shows the pixels as they are. */
static Point flat_origin(const Look *look) {
    const Point middle = middle_of(look->window);
    const double scale = look_scale(look);
    return (Point){round(middle.x - look->centre.x * scale * look->pixel_aspect),
                   round(middle.y - look->centre.y * scale)};
}

bool look_to_window(const Look *look, Point in_picture, Point *in_window) {
    if (!look->in_perspective) {
        const Point origin = flat_origin(look);
        *in_window = (Point){origin.x + in_picture.x * look_scale(look) * look->pixel_aspect,
                             origin.y + in_picture.y * look_scale(look)};
        return true;
    }
    double ray[3], axes[3][3];
    look_axes(look, axes);
    if (!direction_of_point(&look->view, in_picture, ray) || dot(ray, axes[2]) < 0.05)
        return false;
    const Point middle = middle_of(look->window);
    const double reach = look_focal_length(look) / dot(ray, axes[2]);
    *in_window =
        (Point){middle.x + reach * dot(ray, axes[0]), middle.y + reach * dot(ray, axes[1])};
    return true;
}

bool look_to_picture(const Look *look, Point in_window, Point *in_picture) {
    if (!look->in_perspective) {
        const Point origin = flat_origin(look);
        *in_picture = (Point){(in_window.x - origin.x) / (look_scale(look) * look->pixel_aspect),
                              (in_window.y - origin.y) / look_scale(look)};
        return true;
    }
    const Point middle = middle_of(look->window);
    double ray[3], axes[3][3];
    look_axes(look, axes);
    for (int axis = 0; axis < 3; axis++)
        ray[axis] = axes[0][axis] * (in_window.x - middle.x) +
                    axes[1][axis] * (in_window.y - middle.y) +
                    axes[2][axis] * look_focal_length(look);
    return point_of_direction(&look->view, ray, in_picture);
}
