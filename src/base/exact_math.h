/* Elementary functions made of + - * / and sqrt alone. IEEE 754 fixes those, so these give the same
 * bits on every machine, which libm does not promise. Errors are under 1e-14. */
#ifndef WEFT_BASE_EXACT_MATH_H
#define WEFT_BASE_EXACT_MATH_H

#define EXACT_PI 3.14159265358979323846
#define RADIANS(degrees) ((degrees) * (EXACT_PI / 180))
#define DEGREES(radians) ((radians) * (180 / EXACT_PI))

typedef struct SinCos {
    double sin, cos;
} SinCos;

/* It is accurate up to 1e6 radians, and returns NaN past 1e15. */
SinCos exact_sincos(double x);
/* It is exact at multiples of 90 degrees. */
SinCos exact_sincos_degrees(double degrees);
double exact_sin(double x);
double exact_cos(double x);
double exact_tan(double x);

/* It returns 0 for (0, 0), and ignores the sign of a zero. */
double exact_atan2(double y, double x);
double exact_atan(double x);
/* Arguments are clamped to -1..1. */
double exact_asin(double x);
double exact_acos(double x);

double exact_exp(double x);
/* It is exact for integers. */
double exact_exp2(double x);
double exact_log(double x);
/* The base must not be negative. */
double exact_pow(double base, double exponent);
double exact_sinh(double x);

#endif
