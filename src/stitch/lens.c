#include "stitch/lens.h"

#include "base/util.h"

/* The radial table reaches this much farther than the crop, so that tiles on the rim can be fitted.
 */
#define TABLE_MARGIN 1.25
/* No picture reaches this far on a projection's plane, and its cube still fits a float. */
#define FARTHEST_RADIUS 1e5

static double squared_radius(const CameraPhotometry *photometry, double x, double y) {
    const double u = (x - photometry->centre[0]) / photometry->radius[0];
    const double v = (y - photometry->centre[1]) / photometry->radius[1];
    return u * u + v * v;
}

double widest_radius(const CameraMap *map) {
    const CameraCrop *crop = &map->crop;
    const CameraPhotometry *photometry = &map->photometry;
    double corners = 0;
    for (int corner = 0; corner < 4; corner++)
        corners = MAX(corners, squared_radius(photometry, corner & 1 ? crop->right : crop->left,
                                              corner & 2 ? crop->bottom : crop->top));
    if (!crop->is_ellipse)
        return corners;
    const double rim =
        sqrt(squared_radius(photometry, crop->centre[0], crop->centre[1])) +
        fmax(crop->radius[0] / photometry->radius[0], crop->radius[1] / photometry->radius[1]);
    return fmin(corners, rim * rim);
}

static int base_projection(const Optics *optics) {
    switch (optics->projection) {
    case PROJECTION_RECTILINEAR:
        return optics->xi ? LENS_UNIFIED : LENS_PERSPECTIVE;
    case PROJECTION_CYLINDRICAL:
        return LENS_CYLINDRICAL;
    case PROJECTION_EQUIRECT:
        return LENS_EQUIRECT;
    case PROJECTION_EQUIANGULAR:
        return LENS_EQUIANGULAR;
    default:
        return LENS_EQUIDISTANT;
    }
}

/* The kernels know only a few base projections. This turns a radius in the camera's own projection
 * into one in its base projection. */
static double base_radius(const Optics *optics, double radius) {
    if (base_projection(optics) != LENS_EQUIDISTANT)
        return fmin(radius, FARTHEST_RADIUS);
    const double angle = projection_angle(optics->projection, radius);
    return angle < 0 ? projection_max_angle(optics->projection) : angle;
}

/* Returns the factor that takes a point at this radius in the base projection to its radius in the
 * camera's own projection, with distortion. */
static double radial_factor(const Optics *optics, double distance) {
    distance = fmax(distance, 1e-12);
    const double radius = base_projection(optics) == LENS_EQUIDISTANT
                              ? projection_radius(optics->projection, distance)
                              : distance;
    return CLAMP(optics_factor(optics, radius) * radius / distance, -FARTHEST_RADIUS,
                 FARTHEST_RADIUS);
}

/* Some models run off to infinity at their end, and no cubic could follow that. */
static double table_reach(const CameraMap *map) {
    const Optics *optics = &map->optics;
    const double crop = map->crop_radius, reach = fmin(TABLE_MARGIN * crop, optics->max_radius);
    if (optics->model == WEFT_LENS_MODEL_HUGIN)
        return reach;
    const double twice = optics_undistort(optics, 2 * crop * optics_factor(optics, crop));
    return twice < 0 ? reach : fmin(reach, twice);
}

/* Each step's cubic passes through four evenly spaced values, by Newton's differences. */
static void tabulate_radial(Lens *lens, const CameraMap *map) {
    const Optics *optics = &map->optics;
    const double reach = base_radius(optics, table_reach(map));
    const double step = fmax(reach, 1e-9) / RADIAL_STEPS;
    lens->radial_scale = (float)(1 / step);
    /* The slack keeps rounding from cutting a ray at the very limit. */
    lens->max_radius = (float)(base_radius(optics, optics->max_radius) * (1 + 1e-6));
    for (int index = 0; index < RADIAL_STEPS; index++) {
        double f[4];
        for (int node = 0; node < 4; node++)
            f[node] = radial_factor(optics, (index + node / 3.0) * step);
        const double first = f[1] - f[0], second = f[2] - 2 * f[1] + f[0];
        const double third = f[3] - 3 * (f[2] - f[1]) - f[0];
        const double terms[4] = {f[0], 3 * first - 1.5 * second + third, 4.5 * (second - third),
                                 4.5 * third};
        for (int power = 0; power < 4; power++)
            lens->radial[index][power] = (float)terms[power];
    }
}

/* Hugin's translation is linear in the ray, so it joins the rotation. */
static void set_pose(Lens *lens, const CameraMap *map) {
    for (int row = 0; row < 3; row++) {
        const double origin = vector_dot(map->from_rig.rows[row], map->origin);
        const double moved = map->translated ? origin : 0;
        lens->displacement[row] = map->displaced ? (float)-origin : 0;
        lens->position[row] = (float)map->position[row];
        for (int column = 0; column < 3; column++)
            lens->from_rig[row][column] =
                (float)(map->from_rig.rows[row][column] - moved * map->plane_normal[column]);
        lens->front[row] = map->translated ? (float)map->plane_normal[row] : 0;
        lens->axis[row] = (float)map->axis[row];
    }
    lens->is_displaced = map->displaced;
    lens->cone = map->disabled ? -1e9f : (float)(2 * exact_sin(map->cone_angle / 2));
}

static void set_optics(Lens *lens, const Optics *optics) {
    lens->projection = base_projection(optics);
    lens->is_face = lens_model(optics->model)->is_face;
    lens->xi = (float)optics->xi;
    lens->least_cosine = (float)unified_least_cosine(optics->xi);
    lens->has_tangential = optics->has_tangential;
    for (int axis = 0; axis < 2; axis++) {
        for (int term = 0; term < TANGENTIAL_TERMS; term++)
            lens->tangential[axis][term] = (float)optics->tangential[axis][term];
        for (int column = 0; column < 3; column++)
            lens->to_frame[axis][column] = (float)optics->to_frame[axis][column];
    }
}

void lens_of_camera(Lens *lens, const CameraMap *map) {
    const double(*to_frame)[3] = map->optics.to_frame;
    const CameraCrop *crop = &map->crop;
    const double widest = widest_radius(map);
    set_optics(lens, &map->optics);
    lens->width = map->width;
    lens->height = map->height;
    lens->top_level = MIP_LEVELS - 1;
    lens->period = map->wraps ? (float)map->width : 0;
    /* A frame that is squeezed has more pixels to a radian along one axis. */
    lens->pixels_per_radian =
        (float)(map->pixels_per_radian * fmax(to_frame[1][1] / to_frame[0][0], 1));
    lens->most_pixels_per_radian = (float)(lens->pixels_per_radian * map->most_magnification);
    set_pose(lens, map);
    tabulate_radial(lens, map);
    for (int axis = 0; axis < 2; axis++) {
        lens->crop_low[axis] = (float)(axis ? crop->top : crop->left);
        lens->crop_high[axis] = (float)(axis ? crop->bottom : crop->right);
        lens->crop_centre[axis] = (float)crop->centre[axis];
        lens->crop_radius[axis] = crop->is_ellipse ? (float)crop->radius[axis] : 0;
        lens->vignette_centre[axis] = (float)map->photometry.centre[axis];
        lens->vignette_scale[axis] =
            widest > 0 ? (float)(1 / (map->photometry.radius[axis] * sqrt(widest))) : 0;
    }
}

void lens_of_layer(Lens *lens, const WeftImage *layer, const int position[2], int period) {
    const int size[2] = {layer->width, layer->height};
    lens->projection = LENS_PLANE;
    lens->width = layer->width;
    lens->height = layer->height;
    lens->period = (float)period;
    lens->pixels_per_radian = lens->most_pixels_per_radian = 1;
    lens->cone = period ? 1e9f : (float)(size[0] + size[1]) / 2;
    for (int axis = 0; axis < 2; axis++) {
        const int start = !axis && period ? position[axis] % period : position[axis];
        lens->to_frame[axis][axis] = 1;
        lens->to_frame[axis][2] = -(float)start;
        lens->axis[axis] = (float)start + (float)(size[axis] - 1) / 2;
        lens->crop_low[axis] = -0.5f;
        lens->crop_high[axis] = (float)size[axis] - 0.5f;
    }
}
