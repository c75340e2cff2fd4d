/* Each function reduces its argument to a short interval and sums a Taylor series there. */
#include "base/exact_math.h"

#include <math.h>
#include <stdint.h>

#include "base/util.h"

/* The high parts end in zero bits, so that their products with integers are exact. */
#define HALF_PI_HIGH 0x1.921fb544p+0
#define HALF_PI_LOW 0x1.0b4611a626331p-34
#define LN2_HIGH 0x1.62e42feep-1
#define LN2_LOW 0x1.a39ef35793c76p-33

/* Adding this constant leaves no bits for a fraction, which rounds to the nearest integer. */
static double round_to_integer(double x) {
    return (x + 0x1.8p52) - 0x1.8p52;
}

/* Returns the sine and cosine of x plus some quarter turns, where |x| <= pi / 4. Terms are grouped
 * in pairs (Estrin's scheme) for a shorter dependency chain. */
static inline SinCos sincos_reduced(double x, int64_t quarters) {
    const double x2 = x * x, x4 = x2 * x2, x8 = x4 * x4;
    const double odd = (-1.0 / 6 + x2 * (1.0 / 120)) + x4 * (-1.0 / 5040 + x2 * (1.0 / 362880)) +
                       x8 * ((-1.0 / 39916800 + x2 * (1.0 / 6227020800)) - x4 * (1 / 1307674368e3));
    const double even = (-1.0 / 2 + x2 * (1.0 / 24)) + x4 * (-1.0 / 720 + x2 * (1.0 / 40320)) +
                        x8 * ((-1.0 / 3628800 + x2 * (1.0 / 479001600)) - x4 * (1.0 / 87178291200));
    const double sine = x + x * x2 * odd, cosine = 1 + x2 * even;
    const SinCos turned = quarters & 1 ? (SinCos){cosine, -sine} : (SinCos){sine, cosine};
    return quarters & 2 ? (SinCos){-turned.sin, -turned.cos} : turned;
}

SinCos exact_sincos(double x) {
    if (!(fabs(x) < 1e15))
        return (SinCos){NAN, NAN};
    const double quarters = round_to_integer(x * (2 / EXACT_PI));
    return sincos_reduced(x - quarters * HALF_PI_HIGH - quarters * HALF_PI_LOW, (int64_t)quarters);
}

SinCos exact_sincos_degrees(double degrees) {
    if (!(fabs(degrees) < 1e15))
        return (SinCos){NAN, NAN};
    const double quarters = round_to_integer(degrees / 90);
    return sincos_reduced(RADIANS(degrees - quarters * 90), (int64_t)quarters);
}

double exact_sin(double x) {
    return exact_sincos(x).sin;
}

double exact_cos(double x) {
    return exact_sincos(x).cos;
}

double exact_tan(double x) {
    const SinCos of = exact_sincos(x);
    return of.sin / of.cos;
}

double exact_atan2(double y, double x) {
    /* These are the tangents of 0, pi / 8 and pi / 4. */
    static const double tangents[] = {0, 0.41421356237309504880, 1};
    const double low = MIN(fabs(x), fabs(y)), high = MAX(fabs(x), fabs(y));
    if (high == 0)
        return 0;
    const int eighths = (low > 0.198912367 * high) + (low > 0.668178638 * high);
    const double z = (low - tangents[eighths] * high) / (high + tangents[eighths] * low);
    const double z2 = z * z, z4 = z2 * z2, z8 = z4 * z4;
    const double odd = (-1.0 / 3 + z2 * (1.0 / 5)) + z4 * (-1.0 / 7 + z2 * (1.0 / 9)) +
                       z8 * ((-1.0 / 11 + z2 * (1.0 / 13)) + z4 * (-1.0 / 15 + z2 * (1.0 / 17)));
    double angle = (eighths * (EXACT_PI / 8) + z) + z * z2 * odd;
    if (fabs(y) > fabs(x))
        angle = EXACT_PI / 2 - angle;
    if (x < 0)
        angle = EXACT_PI - angle;
    return y < 0 ? -angle : angle;
}

double exact_atan(double x) {
    return exact_atan2(CLAMP(x, -1e300, 1e300), 1);
}

double exact_asin(double x) {
    x = CLAMP(x, -1, 1);
    return exact_atan2(x, sqrt((1 - x) * (1 + x)));
}

double exact_acos(double x) {
    x = CLAMP(x, -1, 1);
    return exact_atan2(sqrt((1 - x) * (1 + x)), x);
}

/* Returns e^x times 2^power, where |x| <= ln 2 / 2. */
static double exp_reduced(double x, double power) {
    const double x2 = x * x, x4 = x2 * x2, x8 = x4 * x4;
    const double tail = (1.0 / 2 + x * (1.0 / 6)) + x2 * (1.0 / 24 + x * (1.0 / 120)) +
                        x4 * ((1.0 / 720 + x * (1.0 / 5040)) + x2 * (1 + x * (1.0 / 9)) / 40320) +
                        x8 * ((1.0 / 3628800 + x * (1.0 / 39916800)) + x2 * (1.0 / 479001600));
    return ldexp(1 + (x + x2 * tail), (int)power);
}

double exact_exp(double x) {
    if (isnan(x))
        return x;
    x = CLAMP(x, -800, 800);
    const double power = round_to_integer(x * M_LOG2E);
    return exp_reduced(x - power * LN2_HIGH - power * LN2_LOW, power);
}

double exact_exp2(double x) {
    if (isnan(x))
        return x;
    x = CLAMP(x, -1100, 1100);
    const double power = round_to_integer(x);
    return exp_reduced((x - power) * M_LN2, power);
}

double exact_log(double x) {
    if (!(x > 0) || isinf(x))
        return x == 0 ? -INFINITY : x > 0 ? x : NAN;
    int power;
    double fraction = frexp(x, &power);
    if (fraction < M_SQRT1_2) {
        fraction *= 2;
        power--;
    }
    const double z = (fraction - 1) / (fraction + 1), z2 = z * z, z4 = z2 * z2, z8 = z4 * z4;
    const double odd = (1.0 / 3 + z2 * (1.0 / 5)) + z4 * (1.0 / 7 + z2 * (1.0 / 9)) +
                       z8 * ((1.0 / 11 + z2 * (1.0 / 13)) + z4 * (1.0 / 15 + z2 * (1.0 / 17)));
    return power * LN2_HIGH + (2 * (z + z * z2 * odd) + power * LN2_LOW);
}

double exact_pow(double base, double exponent) {
    return exponent == 0 ? 1 : exact_exp(exponent * exact_log(base));
}

double exact_sinh(double x) {
    if (fabs(x) < 0.05) {
        const double x2 = x * x;
        return x + x * x2 * (1.0 / 6 + x2 * (1.0 / 120 + x2 * (1.0 / 5040)));
    }
    const double rising = exact_exp(x);
    return (rising - 1 / rising) / 2;
}
