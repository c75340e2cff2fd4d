#include "rig/camera_map.h"

#include "base/error.h"
#include "base/util.h"
#include "rig/kinds.h"
#include "rig/rig.h"

#include <string.h>

/* This radius on the projection plane is far beyond any picture, yet its fourth power does not
 * overflow. */
#define FAR_RADIUS 1e12
/* As in Hugin, a picture covers this many pixels past its straight edges, so that pictures which
 * only touch, like a cube's faces, leave no holes. */
#define EDGE_MARGIN 0.3

static double cubic(const double terms[4], double x) {
    return ((terms[0] * x + terms[1]) * x + terms[2]) * x + terms[3];
}

/* Returns the smallest positive root, or FAR_RADIUS if there is none. */
static double first_root(const double terms[4]) {
    /* Between its turning points a cubic crosses zero at most once. */
    const double a = 3 * terms[0], b = 2 * terms[1], c = terms[2];
    const double q = -(b + copysign(sqrt(b * b - 4 * a * c), b)) / 2;
    const double turns[2] = {q / a, c / q};
    const bool swap = turns[0] > turns[1];
    const double ends[3] = {turns[swap], turns[!swap], FAR_RADIUS};
    const bool starts_positive = terms[3] > 0;
    double low = 0;
    for (int piece = 0; piece < 3; piece++) {
        double high = ends[piece];
        if (!(high > low && high <= FAR_RADIUS))
            continue;
        if ((cubic(terms, high) > 0) != starts_positive) {
            for (int step = 0; step < 100; step++) {
                const double middle = (low + high) / 2;
                *((cubic(terms, middle) > 0) == starts_positive ? &low : &high) = middle;
            }
            return low;
        }
        low = high;
    }
    return FAR_RADIUS;
}

static void distortion_slope(const CameraMap *map, double terms[4]) {
    for (int index = 0; index < 4; index++)
        terms[index] = (4 - index) * map->distortion[index];
}

/* Returns the radius that the distortion maps to `distorted`, or -1 if there is none. */
static double undistort(const CameraMap *map, double distorted) {
    double low = 0, high = map->max_radius, slope[4];
    if (!(distorted < high * cubic(map->distortion, high)))
        return -1;
    distortion_slope(map, slope);
    /* This is Newton's method, with bisection whenever a step leaves the bracket. */
    double radius = MIN(distorted, high / 2);
    for (int step = 0; step < 200; step++) {
        const double excess = radius * cubic(map->distortion, radius) - distorted;
        if (fabs(excess) <= 1e-14 * distorted)
            break;
        *(excess < 0 ? &low : &high) = radius;
        radius -= excess / cubic(slope, radius);
        if (!(radius > low && radius < high))
            radius = (low + high) / 2;
    }
    return radius;
}

static double to_distorted_plane(const CameraMap *map, double x, double y, double point[2]) {
    const double(*m)[3] = map->to_frame;
    const double inverse = 1 / (m[0][0] * m[1][1] - m[0][1] * m[1][0]);
    x -= m[0][2];
    y -= m[1][2];
    point[0] = (m[1][1] * x - m[0][1] * y) * inverse;
    point[1] = (m[0][0] * y - m[1][0] * x) * inverse;
    return sqrt(point[0] * point[0] + point[1] * point[1]);
}

/* Returns how far the crop extends from the lens's centre, on the distorted plane. */
static double distorted_crop_radius(const CameraMap *map) {
    enum { SIDES = 64 };
    const CameraCrop *crop = &map->crop;
    double of_box = 0, of_ellipse = 0, point[2];
    for (int corner = 0; corner < 4; corner++) {
        const double reach = to_distorted_plane(map, corner & 1 ? crop->right : crop->left,
                                                corner & 2 ? crop->bottom : crop->top, point);
        of_box = MAX(of_box, reach);
    }
    if (!crop->is_ellipse)
        return of_box;
    /* This factor makes the polygon enclose the ellipse. */
    const double outward = 1 / exact_cos(EXACT_PI / SIDES);
    for (int corner = 0; corner < SIDES; corner++) {
        const SinCos at = exact_sincos_degrees(360.0 * corner / SIDES);
        const double reach =
            to_distorted_plane(map, crop->centre[0] + outward * crop->radius[0] * at.cos,
                               crop->centre[1] + outward * crop->radius[1] * at.sin, point);
        of_ellipse = MAX(of_ellipse, reach);
    }
    return MIN(of_box, of_ellipse);
}

static double cone_angle(const CameraMap *map) {
    if (map->translated)
        return EXACT_PI;
    /* For a projection by longitude and latitude, the radius is an upper bound on the angle. */
    const double angle = projection_angle(map->projection, map->crop_radius);
    return angle < 0 ? EXACT_PI : MIN(angle + 1e-9, EXACT_PI);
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
        crop->lacks_circle = lens_kind(camera->lens)->crops_to_circle;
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
        crop->radius[axis] = crop->is_ellipse ? MIN(half[0], half[1]) * scale[axis]
                                              : half[axis] * scale[axis] + EDGE_MARGIN;
    }
    crop->left = MAX(crop->left, crop->centre[0] - crop->radius[0]);
    crop->top = MAX(crop->top, crop->centre[1] - crop->radius[1]);
    crop->right = MIN(crop->right, crop->centre[0] + crop->radius[0]);
    crop->bottom = MIN(crop->bottom, crop->centre[1] + crop->radius[1]);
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
    /* A fisheye's crop is centred on its lens, which a project without vignetting does not place.
     */
    if (!camera_map_has_vignetting(map) && camera->vignetting_shift[0] == 0 &&
        camera->vignetting_shift[1] == 0 && camera->crop.left != camera->crop.right &&
        projection_is_radial(map->projection) && map->projection != PROJECTION_RECTILINEAR)
        memcpy(photometry->centre, map->crop.centre, sizeof photometry->centre);
    memcpy(photometry->shading, camera->shading, sizeof photometry->shading);
    photometry->linear = photometry->output_linear = camera->linear;
}

double camera_map_shading(const CameraMap *map, int color, double radius) {
    const int step = MIN((int)(radius * WEFT_SHADING_STEPS), WEFT_SHADING_STEPS - 1);
    const double *losses = map->photometry.shading[color] + step;
    return 1 - losses[0] - (radius * WEFT_SHADING_STEPS - step) * (losses[1] - losses[0]);
}

static void set_lens(CameraMap *map, const WeftCamera *camera, const double scale[2]) {
    const double size[2] = {camera->width, camera->height}, *abc = camera->distortion;
    double edge = projection_radius(map->projection, RADIANS(camera->hfov / 2));
    if (map->projection == PROJECTION_ORTHOGRAPHIC && camera->hfov > 180)
        edge = 2 - edge;
    const double focal = size[0] / 2 / edge, unit = focal / (MIN(size[0], size[1]) / 2);
    map->distortion[0] = abc[0] * unit * unit * unit;
    map->distortion[1] = abc[1] * unit * unit;
    map->distortion[2] = abc[2] * unit;
    map->distortion[3] = 1 - abc[0] - abc[1] - abc[2];
    double slope[4];
    distortion_slope(map, slope);
    map->max_radius = first_root(slope);

    for (int axis = 0; axis < 2; axis++) {
        const double shear = camera->shear[axis] / size[!axis];
        const double shift = camera->shift[axis] + shear * camera->shift[!axis];
        map->to_frame[axis][axis] = focal * scale[axis];
        map->to_frame[axis][!axis] = shear * focal * scale[axis];
        map->to_frame[axis][2] = to_frame_pixels((size[axis] - 1) / 2 + shift, scale[axis]);
    }
    const double on_axis =
        map->projection == PROJECTION_THOBY ? projection_radius(map->projection, 1e-6) / 1e-6 : 1;
    map->pixels_per_radian = map->to_frame[0][0] * on_axis * MAX(map->distortion[3], 1e-3);
}

static void init(CameraMap *map, const WeftCamera *camera, int width, int height,
                 double output_exposure) {
    const double scale[2] = {(double)width / camera->width, (double)height / camera->height};
    const double *moved = camera->translation;
    *map = (CameraMap){
        .width = width,
        .height = height,
        .disabled = camera->disabled,
        .projection = lens_kind(camera->lens)->projection,
        .from_rig = matrix_from_pose(camera->yaw, camera->pitch, camera->roll),
        .translated = moved[0] != 0 || moved[1] != 0 || moved[2] != 0,
        .origin = {moved[0], moved[1], -moved[2]},
    };
    const Matrix3 plane = matrix_from_pose(camera->plane[0], camera->plane[1], 0);
    for (int axis = 0; axis < 3; axis++) {
        map->axis[axis] = map->from_rig.rows[2][axis];
        map->plane_normal[axis] = plane.rows[2][axis];
    }
    set_lens(map, camera, scale);
    set_crop(map, camera, scale);
    set_photometry(map, camera, scale, output_exposure);
    map->wraps = !projection_is_radial(map->projection) && camera->hfov == 360 &&
                 map->crop.left < -0.499 && map->crop.right > width - 0.501;
    const double radius = map->distortion[3] > 0 ? undistort(map, distorted_crop_radius(map)) : -1;
    map->crop_radius = radius < 0 ? map->max_radius : radius;
    map->cone_angle = cone_angle(map);
}

void camera_map_init_native(CameraMap *map, const WeftCamera *camera) {
    init(map, camera, camera->width, camera->height, 0);
}

WeftStatus camera_map_init(CameraMap *map, const WeftRig *rig, int index, int width, int height,
                           WeftError *error) {
    if (index < 0 || index >= rig->camera_count || width < 1 || height < 1)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the rig has no camera %d for frames of %dx%d",
                    index, width, height);
    const WeftCamera *camera = &rig->cameras[index].current;
    /* Scalers round each side, often to an even number, so a small mismatch is allowed. */
    const int64_t mismatch = (int64_t)width * camera->height - (int64_t)height * camera->width;
    if (camera->input_aspect == 0 && llabs(mismatch) > (int64_t)camera->width + camera->height)
        return FAIL(error, WEFT_ERROR_DATA,
                    "camera %d is made for pictures of %dx%d, and its frames of %dx%d have another "
                    "shape; if they are squeezed, give the input aspect %d:%d",
                    index, camera->width, camera->height, width, height, camera->width,
                    camera->height);
    init(map, camera, width, height, rig->output_exposure);
    map->photometry.output_linear = rig->output_linear || rig->cameras[0].current.linear;
    return WEFT_OK;
}

bool camera_map_position(const CameraMap *map, const double ray[3], double position[2]) {
    double seen[3] = {ray[0], ray[1], ray[2]}, point[2];
    if (map->disabled)
        return false;
    if (map->translated) {
        const double facing = vector_dot(map->plane_normal, ray);
        if (!(facing > 0))
            return false;
        for (int axis = 0; axis < 3; axis++)
            seen[axis] -= facing * map->origin[axis];
    }
    matrix_apply(&map->from_rig, seen, seen);
    if (!projection_forward(map->projection, seen, point))
        return false;
    const double radius = sqrt(point[0] * point[0] + point[1] * point[1]);
    if (!(radius < map->max_radius))
        return false;
    const double factor = cubic(map->distortion, radius);
    for (int axis = 0; axis < 2; axis++) {
        const double *row = map->to_frame[axis];
        position[axis] = (row[0] * point[0] + row[1] * point[1]) * factor + row[2];
    }
    return true;
}

bool camera_map_ray(const CameraMap *map, double x, double y, double ray[3]) {
    double point[2];
    const double distorted = to_distorted_plane(map, x, y, point);
    const double radius = map->distortion[3] > 0 ? undistort(map, distorted) : -1;
    const double factor = distorted > 0 ? radius / distorted : 0;
    if (radius < 0 ||
        !projection_inverse(map->projection, point[0] * factor, point[1] * factor, ray))
        return false;
    matrix_undo(&map->from_rig, ray, ray);
    if (!map->translated)
        return true;
    const double distance =
        (1 - vector_dot(map->plane_normal, map->origin)) / vector_dot(map->plane_normal, ray);
    for (int axis = 0; axis < 3; axis++)
        ray[axis] = map->origin[axis] + distance * ray[axis];
    return distance > 0 && vector_normalize(ray);
}
