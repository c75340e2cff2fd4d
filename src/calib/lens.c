#include "calib/lens.h"

#include <string.h>

#include "base/util.h"
#include "calib/numeric.h"

/* Derivatives are taken over a step of this many radians, or of this much of a parameter. */
#define STEP 1e-6

/* Adds to the lowest radial term of a model, or if `which` is 1, to the next. */
static void add_to_term(WeftLensModel model, int which, double amount, double *terms) {
    const int number = lens_model(model)->lowest_radial[which];
    if (number)
        terms[number - 1] += amount;
    if (model != WEFT_LENS_MODEL_OCAMCALIB)
        return;
    /* Its variable is theta - pi/2, so the third or fifth power of theta is expanded in that. */
    for (int power = 3 + 2 * which, term = power; term >= 0; term--) {
        terms[term] += amount;
        amount *= EXACT_PI / 2 * term / (power - term + 1);
    }
}

/* Returns the fraction by which a point at this radius on the plane moves out, for each unit that
 * is added to a radial term. */
static double term_effect(const Optics *optics, int which, double radius) {
    double terms[WEFT_MAX_LENS_TERMS];
    memcpy(terms, optics->terms, sizeof terms);
    add_to_term(optics->model, which, STEP, terms);
    return (lens_model(optics->model)->factor(terms, radius) / optics_factor(optics, radius) - 1) /
           STEP;
}

static void change_intrinsics(const Lens *lens, WeftIntrinsics *intrinsics) {
    const double scale = exact_exp(lens->values[LOG_FOCAL]);
    for (int axis = 0; axis < 2; axis++) {
        intrinsics->focal[axis] *= scale;
        intrinsics->skew[axis] *= scale;
        intrinsics->centre[axis] += lens->values[CENTRE_X + axis];
    }
    for (int which = 0; which < 2; which++)
        add_to_term(intrinsics->model, which,
                    lens->term_steps[which] * lens->values[DISTORTION_B + which],
                    intrinsics->terms);
    const int alpha = lens_model(intrinsics->model)->alpha;
    if (alpha)
        intrinsics->terms[alpha - 1] = CLAMP(intrinsics->terms[alpha - 1], 0, 1);
}

static void change_hugin_lens(const Lens *lens, WeftCamera *camera) {
    const Projection projection = lens_kind(camera->lens)->projection;
    const double edge = projection_radius(projection, RADIANS(camera->hfov / 2)) /
                        exact_exp(lens->values[LOG_FOCAL]);
    /* An equidistant picture may be more than 360 degrees wide, and the others have a limit. */
    const bool is_linear =
        projection == PROJECTION_EQUIDISTANT || !projection_is_radial(projection);
    const double angle = is_linear ? edge : projection_angle(projection, edge);
    if (is_linear || (angle > 0 && RADIANS(camera->hfov / 2) <= projection_max_angle(projection)))
        camera->hfov = 2 * DEGREES(angle);
    for (int term = 0; term < 3; term++)
        camera->distortion[term] += lens->values[DISTORTION_A + term];
    for (int axis = 0; axis < 2; axis++)
        camera->shift[axis] += lens->values[CENTRE_X + axis];
}

bool lens_is_changed(const Lens *lens) {
    for (int which = 0; which < LENS_VALUES; which++)
        if (lens->values[which] != 0)
            return true;
    return false;
}

WeftCamera lens_camera(const Lens *lens) {
    WeftCamera camera = *lens->known;
    if (!lens_is_changed(lens))
        return camera;
    if (camera.intrinsics.model == WEFT_LENS_MODEL_HUGIN)
        change_hugin_lens(lens, &camera);
    else
        change_intrinsics(lens, &camera.intrinsics);
    return camera;
}

void lens_update(Lens *lens) {
    Optics *optics = &lens->optics;
    if (lens->known) {
        const WeftCamera camera = lens_camera(lens);
        optics_of_camera(optics, &camera);
        lens->focal =
            optics->to_frame[0][0] * fmax(optics_factor(optics, 0), 1e-3) / (1 + optics->xi);
        return;
    }
    lens->focal = exact_exp(lens->values[LOG_FOCAL]);
    optics_of_abc(optics, lens->fisheye ? PROJECTION_EQUIDISTANT : PROJECTION_RECTILINEAR,
                  lens->focal, lens->unit, &lens->values[DISTORTION_A]);
    for (int axis = 0; axis < 2; axis++)
        optics->to_frame[axis][2] = lens->values[CENTRE_X + axis];
}

void lens_set(Lens *lens, int which, double value) {
    lens->values[which] = value;
    lens_update(lens);
}

Lens lens_of_known(const WeftCamera *known, double reach) {
    Lens lens = {.known = known, .unit = MIN(known->width, known->height) / 2.0};
    lens_update(&lens);
    const Optics *optics = &lens.optics;
    lens.fisheye = optics->projection != PROJECTION_RECTILINEAR || optics->xi > 0;
    /* The models' terms differ widely in size, so each is measured by how it moves the edge. */
    const double edge = optics_plane_radius(optics, 0.9 * lens_reach(&lens, reach));
    for (int which = 0; which < 2; which++) {
        const double effect = term_effect(optics, which, edge);
        lens.term_steps[which] = fabs(effect) > STEP ? 1 / effect : 0;
    }
    return lens;
}

/* A step along the ray moves nothing, so two steps across it give the whole derivative. */
static bool derive_by_ray(const Lens *lens, const double ray[3], const double position[2],
                          double by_ray[2][3]) {
    const bool is_sideways = fabs(ray[0]) > 0.7;
    double across[2][3], moved[2][2];
    vector_cross(ray, (const double[]){!is_sideways, is_sideways, 0}, across[0]);
    vector_normalize(across[0]);
    vector_cross(ray, across[0], across[1]);
    for (int way = 0; way < 2; way++) {
        const double *step = across[way];
        const double beside[3] = {ray[0] + STEP * step[0], ray[1] + STEP * step[1],
                                  ray[2] + STEP * step[2]};
        if (!optics_project(&lens->optics, beside, moved[way]))
            return false;
    }
    for (int axis = 0; axis < 2; axis++)
        for (int k = 0; k < 3; k++)
            by_ray[axis][k] = ((moved[0][axis] - position[axis]) * across[0][k] +
                               (moved[1][axis] - position[axis]) * across[1][k]) /
                              STEP;
    return true;
}

/* Finds the fractions by which the focal length and the distortion move a point outwards. */
static void find_growths(const Lens *lens, double radius, double growths[CENTRE_X]) {
    const Optics *optics = &lens->optics;
    if (optics->model != WEFT_LENS_MODEL_HUGIN) {
        growths[LOG_FOCAL] = 1;
        growths[DISTORTION_A] = 0;
        for (int which = 0; which < 2; which++)
            growths[DISTORTION_B + which] =
                lens->term_steps[which] * term_effect(optics, which, radius);
        return;
    }
    const double inverse = 1 / optics_factor(optics, radius);
    const double q = radius * optics->to_frame[0][0] / lens->unit;
    growths[LOG_FOCAL] = optics_slope(optics, radius) * inverse;
    growths[DISTORTION_A] = (q * q * q - 1) * inverse;
    growths[DISTORTION_B] = (q * q - 1) * inverse;
    growths[DISTORTION_C] = (q - 1) * inverse;
}

static void derive_by_values(const Lens *lens, const double ray[3], const double position[2],
                             double by_values[2][LENS_VALUES]) {
    double point[2], growths[CENTRE_X];
    optics_to_plane(&lens->optics, ray, point);
    find_growths(lens, length_2d(point[0], point[1]), growths);
    for (int axis = 0; axis < 2; axis++) {
        for (int which = 0; which < CENTRE_X; which++)
            by_values[axis][which] =
                growths[which] * (position[axis] - lens->optics.to_frame[axis][2]);
        by_values[axis][CENTRE_X] = axis == 0;
        by_values[axis][CENTRE_Y] = axis == 1;
    }
}

bool lens_project(const Lens *lens, const double ray[3], double position[2],
                  LensJacobian *jacobian) {
    /* Near the end of its projection, a lens stretches too much to be of use. */
    if (ray[2] < (lens->fisheye ? -0.99 : 0.01) || !optics_project(&lens->optics, ray, position))
        return false;
    if (!jacobian)
        return true;
    derive_by_values(lens, ray, position, jacobian->values);
    return derive_by_ray(lens, ray, position, jacobian->ray);
}

bool lens_unproject(const Lens *lens, const double position[2], double ray[3]) {
    return optics_unproject(&lens->optics, position[0], position[1], ray);
}

double lens_angle(const Lens *lens, double radius) {
    const Optics *optics = &lens->optics;
    const double on_plane = optics_undistort(optics, radius / optics->to_frame[0][0]);
    return on_plane < 0 ? -1 : optics_plane_angle(optics, on_plane);
}

double lens_reach(const Lens *lens, double radius) {
    const Optics *optics = &lens->optics;
    const double angle = lens_angle(lens, radius);
    if (angle >= 0)
        return angle;
    const double end = optics_plane_angle(optics, optics->max_radius);
    return end >= 0 ? end : optics->xi ? EXACT_PI : projection_max_angle(optics->projection);
}
