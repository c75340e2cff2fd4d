#include "viewport.h"

#include <string.h>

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

/* Returns the view turned so that the centre of its canvas is ahead. */
static WeftView unturned(WeftView view) {
    view.yaw = view.pitch = view.roll = 0;
    return view;
}

void viewport_init(Viewport *viewport, const FootageInfo *info, bool flat) {
    const WeftProjection projection = info->view.projection;
    *viewport = (Viewport){.picture = {info->picture.width, info->picture.height},
                           .window = {1, 1},
                           .pixel_aspect = info->pixel_aspect,
                           .is_posed = info->is_posed,
                           .view = info->view};
    memcpy(viewport->level, info->level, sizeof info->level);
    memcpy(viewport->picture_level, info->level, sizeof info->level);
    const WeftView view = unturned(info->view);
    const double aside = 1e-4;
    Point ahead, beside;
    viewport->can_turn = info->has_view && projection != WEFT_PROJECTION_CUBEMAP &&
                         projection != WEFT_PROJECTION_EAC &&
                         point_of_direction(&view, (const double[]){0, 0, 1}, &ahead) &&
                         point_of_direction(&view, (const double[]){aside, 0, 1}, &beside);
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

WeftKeyFrame viewport_look(const Viewport *viewport) {
    const double half = atan(viewport->window.width / 2.0 / viewport_focal_length(viewport));
    return (WeftKeyFrame){0, viewport->yaw / DEGREE, viewport->pitch / DEGREE,
                          viewport->roll / DEGREE, 2 * half / DEGREE};
}

static void find_axes(Viewport *viewport) {
    WeftKeyFrame look = viewport_look(viewport);
    weft_path_change_level(&look, 1, viewport->level, viewport->picture_level);
    const double east = sin(look.yaw * DEGREE), north = cos(look.yaw * DEGREE);
    const double up = sin(look.pitch * DEGREE), flat = cos(look.pitch * DEGREE);
    const double lean = sin(look.roll * DEGREE), upright = cos(look.roll * DEGREE);
    const double right[3] = {north, 0, -east}, down[3] = {east * up, flat, north * up},
                 ahead[3] = {east * flat, -up, north * flat};
    for (int axis = 0; axis < 3; axis++) {
        viewport->axes[0][axis] = upright * right[axis] + lean * down[axis];
        viewport->axes[1][axis] = upright * down[axis] - lean * right[axis];
        viewport->axes[2][axis] = ahead[axis];
    }
}

static void clamp_position(Viewport *viewport) {
    const double scale = viewport_scale(viewport);
    viewport->yaw = remainder(viewport->yaw, 2 * M_PI);
    viewport->pitch = clamp(viewport->pitch, -M_PI / 2, M_PI / 2);
    viewport->centre.x = keep_inside(viewport->centre.x, viewport->picture.width,
                                     viewport->window.width / (scale * viewport->pixel_aspect));
    viewport->centre.y =
        keep_inside(viewport->centre.y, viewport->picture.height, viewport->window.height / scale);
    viewport->roll = remainder(viewport->roll, 2 * M_PI);
    find_axes(viewport);
}

/* A pitch beyond a pole is the same as a lesser one from the other side, upside down. */
static void set_angles(Viewport *viewport, WeftKeyFrame look) {
    const double pitch = remainder(look.pitch, 360), over = fabs(pitch) > 90 ? 180 : 0;
    viewport->yaw = (look.yaw + over) * DEGREE;
    viewport->pitch = (over ? copysign(180, pitch) - pitch : pitch) * DEGREE;
    viewport->roll = (look.roll + over) * DEGREE;
    clamp_position(viewport);
}

void viewport_set_look(Viewport *viewport, WeftKeyFrame look) {
    const Size window = viewport->window;
    if (viewport->in_perspective) {
        viewport->zoom = window.width / fmax(window.width, window.height) /
                         tan(fmin(look.hfov, 179) / 2 * DEGREE);
        limit_zoom(viewport);
    }
    set_angles(viewport, look);
}

void viewport_set_level(Viewport *viewport, const double level[3]) {
    WeftKeyFrame look = viewport_look(viewport);
    weft_path_change_level(&look, 1, viewport->level, level);
    memcpy(viewport->level, level, sizeof viewport->level);
    /* The level is rounded, which must not leave a trace of pitch or roll. */
    look.pitch = fabs(look.pitch) < 0.002 ? 0 : look.pitch;
    look.roll = fabs(look.roll) < 0.002 ? 0 : look.roll;
    set_angles(viewport, look);
}

void viewport_roll(Viewport *viewport, double angle) {
    viewport->roll += angle;
    clamp_position(viewport);
}

/* The picture stands upright in the window, unless its tags or the user have given another level.
 */
static void face(Viewport *viewport, Point point) {
    const WeftView *view = &viewport->view, ahead = unturned(*view);
    double ray[3] = {0, 0, 1};
    viewport->centre = point;
    if (viewport->can_turn && !direction_of_point(&ahead, point, ray))
        return;
    WeftKeyFrame look = {.yaw = atan2(ray[0], ray[2]) / DEGREE,
                         .pitch = atan2(-ray[1], hypot(ray[0], ray[2])) / DEGREE};
    weft_path_change_level(&look, 1, (double[]){view->yaw, view->pitch, view->roll}, NO_LEVEL);
    weft_path_change_level(&look, 1, viewport->picture_level, viewport->level);
    if (viewport->is_posed || !is_same_level(viewport->picture_level, viewport->level))
        look.roll = 0;
    set_angles(viewport, look);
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
        const double lean = sin(viewport->roll), upright = cos(viewport->roll);
        viewport->yaw -= (upright * moved.x - lean * moved.y) / viewport_focal_length(viewport);
        viewport->pitch += (upright * moved.y + lean * moved.x) / viewport_focal_length(viewport);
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
    const double(*axes)[3] = viewport->axes;
    double ray[3];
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
    const double(*axes)[3] = viewport->axes;
    double ray[3];
    for (int axis = 0; axis < 3; axis++)
        ray[axis] = axes[0][axis] * (in_window.x - middle.x) +
                    axes[1][axis] * (in_window.y - middle.y) +
                    axes[2][axis] * viewport_focal_length(viewport);
    return point_of_direction(&viewport->view, ray, in_picture);
}
