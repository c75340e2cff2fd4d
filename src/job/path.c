/* The curve through a path's keys: for each value, the monotone cubic of Fritsch and Butland. */
#include "job/path.h"

#include "base/exact_math.h"

#include <math.h>

/* One value of the keys. Only those that set it count. */
typedef struct Curve {
    const WeftKeyFrame *keys;
    int count;
    KeyValue which;
    /* The picture's scale is inverse to tan(hfov / divisor), or with 0 to hfov itself. */
    int divisor;
} Curve;

static double value_at(const Curve *curve, int key) {
    return key_value(&curve->keys[key], curve->which);
}

/* Returns the nearest key that has a value, from `key` on in steps of 1 or -1, or -1 if none has.
 */
static int find_key(const Curve *curve, int key, int direction) {
    for (; key >= 0 && key < curve->count; key += direction)
        if (!isnan(value_at(curve, key)))
            return key;
    return -1;
}

static double zoom_of(const Curve *curve, double hfov) {
    return exact_log(curve->divisor ? exact_tan(RADIANS(hfov / curve->divisor)) : hfov);
}

static double step_between(const Curve *curve, int from, int to) {
    const double first = value_at(curve, from), last = value_at(curve, to), step = last - first;
    if (curve->which == KEY_HFOV)
        return zoom_of(curve, last) - zoom_of(curve, first);
    /* The margin keeps a whole turn whole, although decimal fractions are rounded. */
    if (curve->which == KEY_PITCH || fabs(step) <= 180 + 1e-9 || fabs(step) >= 360 - 1e-9)
        return step;
    return step - copysign(360, step);
}

static double advance(const Curve *curve, int key, double step) {
    if (curve->which != KEY_HFOV || step == 0)
        return value_at(curve, key) + step;
    const double size = exact_exp(zoom_of(curve, value_at(curve, key)) + step);
    return curve->divisor ? curve->divisor * DEGREES(exact_atan(size)) : size;
}

/* It is a weighted harmonic mean of the speeds on either side, and 0 at an end or a turn. */
static double speed_at(const Curve *curve, int key) {
    const int before = find_key(curve, key - 1, -1), after = find_key(curve, key + 1, 1);
    if (before < 0 || after < 0)
        return 0;
    const double since = curve->keys[key].time - curve->keys[before].time;
    const double until = curve->keys[after].time - curve->keys[key].time;
    const double in = step_between(curve, before, key) / since;
    const double out = step_between(curve, key, after) / until;
    if (!(in * out > 0))
        return 0;
    return 3 * (since + until) / ((since + 2 * until) / in + (2 * since + until) / out);
}

/* `next` is the first key after `time`, or the count. `own` stands where no key has a value. */
static double evaluate(const Curve *curve, int next, double time, double own) {
    const int from = find_key(curve, next - 1, -1), to = find_key(curve, next, 1);
    if (from < 0 || to < 0)
        return from == to ? own : value_at(curve, from < 0 ? to : from);
    const double span = curve->keys[to].time - curve->keys[from].time;
    const double u = (time - curve->keys[from].time) / span, v = 1 - u;
    const double eased = u * u * (3 - 2 * u) * step_between(curve, from, to);
    const double carried = span * u * v * (v * speed_at(curve, from) - u * speed_at(curve, to));
    const double value = advance(curve, from, eased + carried);
    if (curve->which != KEY_HFOV)
        return value;
    /* Rounding must not take the field of view past the projection's limit. */
    const double first = value_at(curve, from), last = value_at(curve, to);
    return fmin(fmax(value, fmin(first, last)), fmax(first, last));
}

static int first_key_after(const WeftKeyFrame *keys, int count, double time) {
    int low = 0;
    for (int high = count; low < high;) {
        const int middle = low + (high - low) / 2;
        if (keys[middle].time > time)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

bool weft_path_view(const WeftKeyFrame *keys, int count, double time, WeftView *view) {
    if (count < 0 || (count && !keys) || isnan(time) || !view)
        return false;
    const int next = first_key_after(keys, count, time);
    const bool halves = view->projection == WEFT_PROJECTION_STEREOGRAPHIC ||
                        view->projection == WEFT_PROJECTION_PANINI;
    const int divisor = view->projection == WEFT_PROJECTION_RECTILINEAR ? 2 : halves ? 4 : 0;
    double *values[KEY_VALUES] = {&view->yaw, &view->pitch, &view->roll, &view->hfov};
    for (KeyValue which = 0; which < KEY_VALUES; which++)
        *values[which] =
            evaluate(&(Curve){keys, count, which, divisor}, next, time, *values[which]);
    return true;
}
