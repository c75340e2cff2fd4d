#include "media/telemetry/attitude.h"

Attitude attitude_from_vector(double time, const double vector[3]) {
    const double angle = sqrt(vector_dot(vector, vector));
    const SinCos half = exact_sincos(angle / 2);
    const double scale = angle > 0 ? half.sin / angle : 0;
    return (Attitude){time, {half.cos, scale * vector[0], scale * vector[1], scale * vector[2]}};
}

void attitude_down(const Attitude *attitude, double down[3]) {
    const double w = attitude->quaternion[0], x = attitude->quaternion[1];
    const double y = attitude->quaternion[2], z = attitude->quaternion[3];
    vector_set(down, 2 * (x * y + w * z), w * w - x * x + y * y - z * z, 2 * (y * z - w * x));
    vector_normalize(down);
}

static bool is_set(const Attitude *attitude) {
    const double *q = attitude->quaternion;
    return q[0] * q[0] + vector_dot(q + 1, q + 1) > 0;
}

void attitude_add_rate(Findings *findings, const Matrix3 *axes, Attitude *last, Attitude next) {
    if (!is_set(&next) || (is_set(last) && !(next.time > last->time)))
        return;
    if (is_set(last)) {
        /* The turn is the last quaternion's conjugate times the next. */
        const double *a = last->quaternion, *b = next.quaternion;
        const double cosine = a[0] * b[0] + vector_dot(a + 1, b + 1);
        double rate[3];
        vector_cross(b + 1, a + 1, rate);
        for (int axis = 0; axis < 3; axis++)
            rate[axis] += a[0] * b[1 + axis] - b[0] * a[1 + axis];
        const double sine = sqrt(vector_dot(rate, rate));
        const double angle = (cosine < 0 ? -2 : 2) * exact_atan2(sine, fabs(cosine));
        for (int axis = 0; axis < 3 && sine > 0; axis++)
            rate[axis] *= angle / sine / (next.time - last->time);
        findings_add(findings, &findings->rates, (last->time + next.time) / 2, axes, rate);
    }
    *last = next;
}
