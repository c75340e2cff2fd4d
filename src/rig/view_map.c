#include "rig/view_map.h"

#include "base/error.h"
#include "base/util.h"
#include "rig/kinds.h"
#include "rig/rig.h"
#include "rig/view_plane.h"

static const Matrix3 *face_axes(const ViewMap *map, int face) {
    return cube_face_axes(map->view.projection, face);
}

WeftRect view_map_face_rect(const ViewMap *map, int face) {
    return map->face_count == 1 ? (WeftRect){0, 0, map->width, map->height}
                                : cube_face_rect(&map->view, face);
}

FacePlane view_map_face_plane(const ViewMap *map, int face) {
    FacePlane plane = {{map->centre[0], map->centre[1]},
                       {map->inverse_scale[0], map->inverse_scale[1]},
                       map->from_rig};
    if (map->face_count == 1)
        return plane;
    double half[2];
    cube_face_placement(&map->view, face, plane.centre, half);
    for (int axis = 0; axis < 2; axis++)
        plane.scale[axis] =
            (map->view.projection == WEFT_PROJECTION_EAC ? EXACT_PI / 4 : 1) / half[axis];
    plane.from_rig = matrix_product(face_axes(map, face), &map->from_rig);
    return plane;
}

static int face_at(const ViewMap *map, double x, double y) {
    if (map->face_count == 1)
        return 0;
    const WeftRect middle = cube_face_rect(&map->view, 1);
    return (x + 0.5 >= middle.left) + (x + 0.5 >= middle.right) + 3 * (y + 0.5 >= middle.bottom);
}

static int face_of_ray(const ViewMap *map, const double ray[3]) {
    double rotated[3];
    matrix_apply(&map->from_rig, ray, rotated);
    int best = 0;
    for (int face = 1; face < map->face_count; face++)
        if (vector_dot(face_axes(map, face)->rows[2], rotated) >
            vector_dot(face_axes(map, best)->rows[2], rotated))
            best = face;
    return best;
}

/* No part of the ground is then seen at so flat an angle that the grid would be coarse there. */
static void look_down(ViewMap *map) {
    const WeftView *view = &map->view;
    map->altitude = view->extent * fmax(view->height / view->stretch / view->width, 1) / 2;
    map->pixels_per_radian = view->width / view->extent * map->altitude;
    map->from_rig = matrix_from_pose(view->yaw, view->pitch - 90, view->roll);
}

void view_map_init_valid(ViewMap *map, const WeftView *view) {
    const WeftRect window = weft_view_window(view);
    *map = (ViewMap){
        .view = *view,
        .width = window.right - window.left,
        .height = window.bottom - window.top,
        .face_count = projection_is_cube(view->projection) ? CUBE_FACES : 1,
        .projection = projection_kind(view->projection)->projection,
        .from_rig = matrix_from_pose(view->yaw, view->pitch, view->roll),
        .centre = {(view->width - 1) / 2.0 - window.left, (view->height - 1) / 2.0 - window.top},
    };
    map->view.window = window;
    if (map->face_count == CUBE_FACES) {
        double centre[2], half[2];
        cube_face_placement(&map->view, 0, centre, half);
        map->pixels_per_radian =
            half[0] * (view->projection == WEFT_PROJECTION_EAC ? 4 / EXACT_PI : 1);
        return;
    }
    map->pixels_per_radian = view->width / 2.0 / view_plane_half_width(view, view->hfov);
    if (view->projection == WEFT_PROJECTION_GROUND)
        look_down(map);
    for (int axis = 0; axis < 2; axis++) {
        map->scale[axis] = map->pixels_per_radian * (axis ? view->stretch : 1);
        map->inverse_scale[axis] = 1 / map->scale[axis];
    }
    map->wraps =
        !projection_is_radial(map->projection) && view->hfov == 360 && map->width == view->width;
    if (map->wraps && map->projection == PROJECTION_EQUIRECT) {
        const double to_pole = map->scale[1] * (EXACT_PI / 2);
        map->pole_at_top = fabs(map->centre[1] + 0.5 - to_pole) < 0.01;
        map->pole_at_bottom = fabs(map->height - 0.5 - map->centre[1] - to_pole) < 0.01;
    }
}

void view_map_set_altitude(ViewMap *map, double altitude) {
    const double factor = altitude / map->altitude;
    map->altitude = altitude;
    map->pixels_per_radian *= factor;
    for (int axis = 0; axis < 2; axis++) {
        map->scale[axis] *= factor;
        map->inverse_scale[axis] /= factor;
    }
}

WeftStatus view_map_init(ViewMap *map, const WeftView *view, WeftError *error) {
    WeftView complete;
    TRY(view_read(&complete, view, error));
    view_map_init_valid(map, &complete);
    if (MAX(map->width, map->height) > WEFT_MAX_SIDE)
        return FAIL(
            error, WEFT_ERROR_LIMIT,
            "a panorama of %dx%d has a side past the limit of %d pixels; ask for a smaller one",
            map->width, map->height, WEFT_MAX_SIDE);
    return WEFT_OK;
}

static bool cube_ray(const ViewMap *map, int face, double x, double y, double ray[3]) {
    double centre[2], half[2];
    cube_face_placement(&map->view, face, centre, half);
    vector_set(ray, (x - centre[0]) / half[0], (y - centre[1]) / half[1], 1);
    if (map->view.projection == WEFT_PROJECTION_EAC) {
        if (!(fabs(ray[0]) < 2 && fabs(ray[1]) < 2))
            return false;
        const SinCos across = exact_sincos(ray[0] * (EXACT_PI / 4));
        const SinCos down = exact_sincos(ray[1] * (EXACT_PI / 4));
        vector_set(ray, across.sin * down.cos, down.sin * across.cos, across.cos * down.cos);
    }
    matrix_undo(face_axes(map, face), ray, ray);
    return vector_normalize(ray);
}

bool view_map_ray(const ViewMap *map, int face, double x, double y, double ray[3]) {
    const bool found =
        map->face_count == 1
            ? view_plane_inverse(&map->view, (x - map->centre[0]) * map->inverse_scale[0],
                                 (y - map->centre[1]) * map->inverse_scale[1], ray)
            : cube_ray(map, face == ANY_FACE ? face_at(map, x, y) : face, x, y, ray);
    if (found)
        matrix_undo(&map->from_rig, ray, ray);
    return found;
}

bool view_map_position(const ViewMap *map, int face, const double ray[3], double position[2]) {
    double centre[2] = {map->centre[0], map->centre[1]}, scale[2] = {map->scale[0], map->scale[1]};
    double rotated[3], point[2];
    matrix_apply(&map->from_rig, ray, rotated);
    if (map->face_count == CUBE_FACES) {
        if (face == ANY_FACE)
            face = face_of_ray(map, ray);
        cube_face_placement(&map->view, face, centre, scale);
        matrix_apply(face_axes(map, face), rotated, rotated);
    }
    if (!view_plane_forward(&map->view, rotated, point))
        return false;
    for (int axis = 0; axis < 2; axis++) {
        if (map->view.projection == WEFT_PROJECTION_EAC)
            point[axis] = exact_atan(point[axis]) * (4 / EXACT_PI);
        position[axis] = centre[axis] + point[axis] * scale[axis];
    }
    return true;
}
