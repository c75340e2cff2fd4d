#include "rig/camera_map.h"

#include "base/camera_size.h"
#include "base/error.h"
#include "base/util.h"
#include "rig/intrinsics.h"
#include "rig/kinds.h"
#include "rig/rig.h"

#include <string.h>

/* As in Hugin, a picture covers this many pixels past its straight edges, so that pictures which
 * only touch, like a cube's faces, leave no holes. */
#define EDGE_MARGIN 0.3

/* Returns how far the crop extends from the lens's centre, on the distorted plane. */
static double distorted_crop_radius(const CameraMap *map) {
    enum { SIDES = 64 };
    const CameraCrop *crop = &map->crop;
    double of_box = 0, of_ellipse = 0, point[2];
    for (int corner = 0; corner < 4; corner++) {
        const double reach =
            optics_distorted_point(&map->optics, corner & 1 ? crop->right : crop->left,
                                   corner & 2 ? crop->bottom : crop->top, point);
        of_box = MAX(of_box, reach);
    }
    if (!crop->is_ellipse)
        return of_box;
    /* This factor makes the polygon enclose the ellipse. */
    const double outward = 1 / exact_cos(EXACT_PI / SIDES);
    for (int corner = 0; corner < SIDES; corner++) {
        const SinCos at = exact_sincos_degrees(360.0 * corner / SIDES);
        const double reach = optics_distorted_point(
            &map->optics, crop->centre[0] + outward * crop->radius[0] * at.cos,
            crop->centre[1] + outward * crop->radius[1] * at.sin, point);
        of_ellipse = MAX(of_ellipse, reach);
    }
    return MIN(of_box, of_ellipse);
}

/* Returns the frame's pixels to a radian of the rig's rays at a position, in the direction where
 * they are densest, or 0 if the camera does not see the plane there. It also gives the ray. */
static double density_at(const CameraMap *map, double x, double y, double ray[3]) {
    double right[3], below[3];
    if (!camera_map_ray(map, x, y, ray) || !camera_map_ray(map, x + 1, y, right) ||
        !camera_map_ray(map, x, y + 1, below))
        return 0;
    return 1 / fmax(fmin(vector_angle(ray, right), vector_angle(ray, below)), 1e-12);
}

/* From the rig's origin, a translated camera's part of the plane lies elsewhere than along its own
 * axis, and has another size. Unless the camera sees past the plane, this describes that part. */
static void aim_at_plane(CameraMap *map) {
    enum { STEPS = 16 };
    const CameraCrop *crop = &map->crop;
    const double width = crop->right - crop->left, height = crop->bottom - crop->top;
    double axis[3], widest = 0;
    const double usual = density_at(map, crop->left + width / 2, crop->top + height / 2, axis);
    double most = usual;
    map->cone_angle = EXACT_PI;
    for (int point = 0; usual && point < 4 * STEPS; point++) {
        const int side = point / STEPS, step = side < 2 ? point % STEPS : STEPS - point % STEPS;
        const double along = (double)step / STEPS;
        double ray[3];
        const double density = density_at(map, crop->left + width * (side % 2 ? side == 1 : along),
                                          crop->top + height * (side % 2 ? along : side == 2), ray);
        if (!density)
            return;
        most = fmax(most, density);
        widest = fmax(widest, vector_angle(axis, ray));
    }
    /* Between the samples, the outline of a narrow cone bulges by far less than the margin. */
    if (!usual || widest > RADIANS(45))
        return;
    vector_set(map->axis, axis[0], axis[1], axis[2]);
    map->cone_angle = 1.02 * widest;
    map->pixels_per_radian = usual;
    map->most_magnification = most / usual;
}

static double cone_angle(const CameraMap *map) {
    /* For a projection by longitude and latitude, the radius is an upper bound on the angle. */
    const double angle = optics_plane_angle(&map->optics, map->crop_radius);
    const double parallax =
        map->displaced ? exact_asin(sqrt(vector_dot(map->origin, map->origin))) : 0;
    return angle < 0 ? EXACT_PI : MIN(angle + parallax + 1e-9, EXACT_PI);
}

static double to_frame_pixels(double position, double scale) {
    return (position + 0.5) * scale - 0.5;
}

static void set_crop(CameraMap *map, const WeftCamera *camera, const double scale[2]) {
    const WeftRect rect = camera->crop;
    CameraCrop *crop = &map->crop;
    *crop = (CameraCrop){.left = -0.5 - EDGE_MARGIN,
                         .top = -0.5 - EDGE_MARGIN,
                         .right = map->width - 0.5 + EDGE_MARGIN,
                         .bottom = map->height - 0.5 + EDGE_MARGIN};
    if (rect.left == rect.right) {
        crop->lacks_circle = lens_kind(camera->lens)->crops_to_circle && !has_intrinsics(camera);
        return;
    }
    crop->is_ellipse = lens_kind(camera->lens)->crops_to_circle;
    const double middle[2] = {((double)rect.left + rect.right) / 2,
                              ((double)rect.top + rect.bottom) / 2};
    const double half[2] = {rect.right - middle[0], rect.bottom - middle[1]};
    for (int axis = 0; axis < 2; axis++) {
        /* Hugin centres a circle on a pixel, and a rectangle's edges between pixels. */
        crop->centre[axis] =
            to_frame_pixels(middle[axis] - (crop->is_ellipse ? 0 : 0.5), scale[axis]);
        const double radius = has_intrinsics(camera) ? half[axis] : MIN(half[0], half[1]);
        crop->radius[axis] =
            crop->is_ellipse ? radius * scale[axis] : half[axis] * scale[axis] + EDGE_MARGIN;
    }
    crop->left = MAX(crop->left, crop->centre[0] - crop->radius[0]);
    crop->top = MAX(crop->top, crop->centre[1] - crop->radius[1]);
    crop->right = MIN(crop->right, crop->centre[0] + crop->radius[0]);
    crop->bottom = MIN(crop->bottom, crop->centre[1] + crop->radius[1]);
}

/* A project without vignetting does not say where its centre is. Intrinsics do, and a fisheye's
 * crop is centred on its lens. */
static void centre_shading_on_lens(CameraMap *map, const WeftCamera *camera) {
    const Projection projection = map->optics.projection;
    for (int axis = 0; axis < 2; axis++)
        if (has_intrinsics(camera))
            map->photometry.centre[axis] = map->optics.to_frame[axis][2];
        else if (camera->crop.left != camera->crop.right && projection_is_radial(projection) &&
                 projection != PROJECTION_RECTILINEAR)
            map->photometry.centre[axis] = map->crop.centre[axis];
}

static void set_photometry(CameraMap *map, const WeftCamera *camera, const double scale[2],
                           double output_exposure) {
    CameraPhotometry *photometry = &map->photometry;
    const double size[2] = {camera->width, camera->height};
    const double gain = exact_exp2(camera->exposure - output_exposure);
    vector_set(photometry->gain, gain / camera->balance[0], gain, gain / camera->balance[1]);
    for (int term = 0; term < 4; term++)
        photometry->vignetting[term] = camera->vignetting[term];
    for (int axis = 0; axis < 2; axis++) {
        photometry->centre[axis] =
            to_frame_pixels((size[axis] - 1) / 2 + camera->vignetting_shift[axis], scale[axis]);
        photometry->radius[axis] = sqrt(size[0] * size[0] + size[1] * size[1]) / 2 * scale[axis];
    }
    if (!camera_map_has_vignetting(map) && camera->vignetting_shift[0] == 0 &&
        camera->vignetting_shift[1] == 0)
        centre_shading_on_lens(map, camera);
    memcpy(photometry->shading, camera->shading, sizeof photometry->shading);
    photometry->linear = photometry->output_linear = camera->linear;
}

double camera_map_shading(const CameraMap *map, int color, double radius) {
    const int step = MIN((int)(radius * WEFT_SHADING_STEPS), WEFT_SHADING_STEPS - 1);
    const double *losses = map->photometry.shading[color] + step;
    return 1 - losses[0] - (radius * WEFT_SHADING_STEPS - step) * (losses[1] - losses[0]);
}

static void set_lens(CameraMap *map, const WeftCamera *camera, const double scale[2]) {
    Optics *optics = &map->optics;
    optics_of_camera(optics, camera);
    for (int axis = 0; axis < 2; axis++) {
        double *row = optics->to_frame[axis];
        vector_set(row, row[0] * scale[axis], row[1] * scale[axis],
                   to_frame_pixels(row[2], scale[axis]));
    }
    const double on_axis = optics->projection == PROJECTION_THOBY || optics->xi
                               ? optics_plane_radius(optics, 1e-6) / 1e-6
                               : 1;
    map->pixels_per_radian = optics->to_frame[0][0] * on_axis * MAX(optics_factor(optics, 0), 1e-3);
}

static void set_position(CameraMap *map, const WeftCamera *camera, double distance) {
    memcpy(map->position, camera->position, sizeof map->position);
    map->displaced = isfinite(distance) && vector_dot(map->position, map->position) > 0;
    for (int axis = 0; map->displaced && axis < 3; axis++)
        map->origin[axis] = map->position[axis] / distance;
}

static void init(CameraMap *map, const WeftCamera *camera, int width, int height,
                 double output_exposure, double distance) {
    const double scale[2] = {(double)width / camera->width, (double)height / camera->height};
    const double *moved = camera->translation;
    *map = (CameraMap){
        .width = width,
        .height = height,
        .disabled = camera->disabled,
        .most_magnification = 1,
        .from_rig = matrix_from_pose(camera->yaw, camera->pitch, camera->roll),
        .translated = moved[0] != 0 || moved[1] != 0 || moved[2] != 0,
        .origin = {moved[0], moved[1], -moved[2]},
    };
    const Matrix3 plane = matrix_from_pose(camera->plane[0], camera->plane[1], 0);
    for (int axis = 0; axis < 3; axis++) {
        map->axis[axis] = map->from_rig.rows[2][axis];
        map->plane_normal[axis] = plane.rows[2][axis];
    }
    set_position(map, camera, distance);
    set_lens(map, camera, scale);
    set_crop(map, camera, scale);
    set_photometry(map, camera, scale, output_exposure);
    map->wraps = !projection_is_radial(map->optics.projection) && camera->hfov == 360 &&
                 map->crop.left < -0.499 && map->crop.right > width - 0.501;
    const double radius = optics_undistort(&map->optics, distorted_crop_radius(map));
    map->crop_radius = radius < 0 ? map->optics.max_radius : radius;
    if (map->translated)
        aim_at_plane(map);
    else
        map->cone_angle = cone_angle(map);
}

void camera_map_init_native(CameraMap *map, const WeftCamera *camera, double distance) {
    init(map, camera, camera->width, camera->height, 0, distance);
}

WeftStatus camera_map_init(CameraMap *map, const WeftRig *rig, int index, int width, int height,
                           WeftError *error) {
    if (index < 0 || index >= rig->camera_count || width < 1 || height < 1)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the rig has no camera %d for frames of %dx%d",
                    index, width, height);
    const WeftCamera *camera = &rig->cameras[index].current;
    if (camera->input_aspect == 0 && !shapes_agree(width, height, camera->width, camera->height))
        return FAIL(error, WEFT_ERROR_DATA,
                    "camera %d is made for pictures of %dx%d, and its frames of %dx%d have another "
                    "shape; if they are squeezed, give the input aspect %d:%d",
                    index, camera->width, camera->height, width, height, camera->width,
                    camera->height);
    init(map, camera, width, height, rig->output_exposure, rig->distance);
    map->photometry.output_linear = rig->output_linear || rig->cameras[0].current.linear;
    return WEFT_OK;
}

WeftStatus camera_map_lay_on_ground(CameraMap *map, double ground, double height, int index,
                                    WeftError *error) {
    const double above = ground - map->position[1];
    if (map->disabled)
        return WEFT_OK;
    if (map->translated || !(above > 0))
        return FAIL(error, WEFT_ERROR_DATA,
                    "camera %d has no position above the ground, which a bird's-eye view needs; "
                    "solve the poses from ground points",
                    index);
    /* A plane is what Hugin's translation assumes, with lengths in units of its distance. */
    map->translated = true;
    vector_set(map->plane_normal, 0, 1, 0);
    vector_set(map->origin, map->position[0] / height, 1 - above / height,
               map->position[2] / height);
    map->displaced = false;
    /* The axis points to where the camera's part of the ground lies, which tells the flow which way
     * its overlaps run. */
    vector_set(map->axis, map->origin[0] + map->axis[0] / 2, 1, map->origin[2] + map->axis[2] / 2);
    vector_normalize(map->axis);
    map->cone_angle = EXACT_PI;
    map->most_magnification = sqrt(above * above + height * height / 4) / above;
    map->pixels_per_radian *= height / above / map->most_magnification;
    return WEFT_OK;
}

bool camera_map_position(const CameraMap *map, const double ray[3], double position[2]) {
    double seen[3] = {ray[0], ray[1], ray[2]};
    if (map->disabled)
        return false;
    if (map->translated || map->displaced) {
        const double facing = map->translated ? vector_dot(map->plane_normal, ray) : 1;
        if (!(facing > 0))
            return false;
        for (int axis = 0; axis < 3; axis++)
            seen[axis] -= facing * map->origin[axis];
    }
    matrix_apply(&map->from_rig, seen, seen);
    return optics_project(&map->optics, seen, position);
}

/* Returns how far a ray from the lens goes until it meets the plane or the sphere. */
static double distance_to_surface(const CameraMap *map, const double ray[3]) {
    if (map->translated)
        return (1 - vector_dot(map->plane_normal, map->origin)) /
               vector_dot(map->plane_normal, ray);
    const double along = vector_dot(map->origin, ray);
    return sqrt(along * along + 1 - vector_dot(map->origin, map->origin)) - along;
}

bool camera_map_ray(const CameraMap *map, double x, double y, double ray[3]) {
    if (!optics_unproject(&map->optics, x, y, ray))
        return false;
    matrix_undo(&map->from_rig, ray, ray);
    if (!map->translated && !map->displaced)
        return true;
    const double distance = distance_to_surface(map, ray);
    for (int axis = 0; axis < 3; axis++)
        ray[axis] = map->origin[axis] + distance * ray[axis];
    return distance > 0 && vector_normalize(ray);
}
