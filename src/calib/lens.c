#include "calib/lens.h"

#include "base/util.h"
#include "calib/numeric.h"

void lens_set(Lens *lens, int which, double value) {
    lens->values[which] = value;
    if (which == LOG_FOCAL)
        lens->focal = exact_exp(value);
}

/* Returns the distorted radius, and sets `slope` to its derivative. */
static double distort(const Lens *lens, double radius, double *slope) {
    const double a = lens->values[DISTORTION_A], b = lens->values[DISTORTION_B];
    const double c = lens->values[DISTORTION_C], d = 1 - a - b - c, q = radius / lens->unit;
    *slope = ((4 * a * q + 3 * b) * q + 2 * c) * q + d;
    return radius * (((a * q + b) * q + c) * q + d);
}

bool lens_project(const Lens *lens, const double ray[3], double position[2],
                  LensJacobian *jacobian) {
    const double sine = MAX(length_2d(ray[0], ray[1]), 1e-12), cosine = ray[2];
    if (cosine < (lens->fisheye ? -0.99 : 0.01))
        return false;
    const double ideal = lens->focal * (lens->fisheye ? exact_atan2(sine, cosine) : sine / cosine);
    double growth;
    const double radius = distort(lens, ideal, &growth);
    if (!(growth > 0 && radius > 0))
        return false;
    const bool on_axis = ray[0] == 0 && ray[1] == 0;
    const double out[2] = {on_axis ? 1 : ray[0] / sine, ray[1] / sine};
    const double round[2] = {-out[1], out[0]};
    for (int axis = 0; axis < 2; axis++)
        position[axis] = lens->values[CENTRE_X + axis] + radius * out[axis];
    if (!jacobian)
        return true;

    const double radial = growth * lens->focal / (lens->fisheye ? 1 : cosine * cosine);
    const double tangential = radius / sine, q = ideal / lens->unit;
    for (int axis = 0; axis < 2; axis++) {
        const double away = radial * out[axis], aside = tangential * round[axis];
        vector_set(jacobian->ray[axis], away * cosine * out[0] + aside * round[0],
                   away * cosine * out[1] + aside * round[1], -away * sine);
        double *values = jacobian->values[axis];
        values[LOG_FOCAL] = out[axis] * ideal * growth;
        values[DISTORTION_A] = out[axis] * ideal * (q * q * q - 1);
        values[DISTORTION_B] = out[axis] * ideal * (q * q - 1);
        values[DISTORTION_C] = out[axis] * ideal * (q - 1);
        values[CENTRE_X] = axis == 0;
        values[CENTRE_Y] = axis == 1;
    }
    return true;
}

/* Inverts the distortion by Newton's method, and returns the radius in focal lengths. It is
 * negative where the distortion is no longer monotonic. */
static double undistort(const Lens *lens, double radius) {
    double ideal = radius;
    for (int step = 0; step < 12; step++) {
        double growth;
        const double residual = distort(lens, ideal, &growth) - radius;
        if (!(growth > 0))
            break;
        ideal -= residual / growth;
        if (fabs(residual) < 1e-5)
            return ideal / lens->focal;
    }
    return -1;
}

double lens_angle(const Lens *lens, double radius) {
    const double ideal = undistort(lens, radius);
    return lens->fisheye ? (ideal < EXACT_PI ? ideal : -1) : exact_atan(ideal);
}

bool lens_unproject(const Lens *lens, const double position[2], double ray[3]) {
    const double x = position[0] - lens->values[CENTRE_X], y = position[1] - lens->values[CENTRE_Y];
    const double radius = MAX(length_2d(x, y), 1e-9), ideal = undistort(lens, radius);
    if (ideal < 0 || (lens->fisheye && ideal >= EXACT_PI))
        return false;
    const SinCos angle = lens->fisheye ? exact_sincos(ideal) : (SinCos){ideal, 1};
    vector_set(ray, x / radius * angle.sin, y / radius * angle.sin, angle.cos);
    return vector_normalize(ray);
}
