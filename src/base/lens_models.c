#include "base/lens_models.h"

#include "base/util.h"

/* Factors that are quotients take this for a radius of 0. */
#define LEAST_RADIUS 1e-7
/* OCamCalib's polynomial misses 0 on the axis by the error of its fit, which would tear the picture
 * there. That error is faded out within this many radians of the axis. */
#define OCAMCALIB_FADE 0.05

/* The constant comes first. */
static double polynomial(const double *terms, int count, double x) {
    double sum = 0;
    while (count--)
        sum = sum * x + terms[count];
    return sum;
}

static double hugin(const double *terms, double radius) {
    return ((terms[0] * radius + terms[1]) * radius + terms[2]) * radius + terms[3];
}

static double even_series(const double *terms, int count, double radius) {
    return 1 + radius * radius * polynomial(terms, count, radius * radius);
}

static double pinhole(const double *terms, double radius) {
    return even_series((const double[]){terms[0], terms[1], terms[4]}, 3, radius) /
           even_series(terms + 5, 3, radius);
}

static double kannala_brandt(const double *terms, double theta) {
    return even_series(terms, 4, theta);
}

static double mei(const double *terms, double radius) {
    return even_series((const double[]){terms[1], terms[2], terms[5]}, 3, radius);
}

static double extended_mei(const double *terms, double radius) {
    return even_series(terms + 1, 5, radius);
}

/* The double sphere has a beta of 1, and EUCM a xi of 0. */
static double spheroid(double xi, double alpha, double beta, double theta) {
    theta = fmax(theta, LEAST_RADIUS);
    const SinCos of = exact_sincos(theta);
    const double z = of.cos + xi;
    return of.sin / theta / (alpha * sqrt(beta * of.sin * of.sin + z * z) + (1 - alpha) * z);
}

static double double_sphere(const double *terms, double theta) {
    return spheroid(terms[0], terms[1], 1, theta);
}

static double eucm(const double *terms, double theta) {
    return spheroid(0, terms[0], terms[1], theta);
}

static double ocamcalib(const double *terms, double theta) {
    theta = fmax(theta, LEAST_RADIUS);
    const double fade = fmax(1 - theta / OCAMCALIB_FADE, 0);
    const double on_axis = fade > 0 ? polynomial(terms, WEFT_MAX_LENS_TERMS, -EXACT_PI / 2) : 0;
    return (polynomial(terms, WEFT_MAX_LENS_TERMS, theta - EXACT_PI / 2) -
            on_axis * fade * fade * fade) /
           theta;
}

static double theta_polynomial(const double *terms, double theta) {
    return polynomial(terms, 8, theta);
}

static double undistorted(const double *terms, double radius) {
    (void)terms, (void)radius;
    return 1;
}

const LensModel *lens_model(WeftLensModel model) {
    static const LensModel models[] = {
        [WEFT_LENS_MODEL_HUGIN] = {"hugin", 4, PROJECTION_RECTILINEAR, .factor = hugin},
        [WEFT_LENS_MODEL_PINHOLE] = {"pinhole", 12, PROJECTION_RECTILINEAR, .factor = pinhole,
                                     .lowest_radial = {1, 2},
                                     .tangential = {{4, 0, 9, 10}, {3, 0, 11, 12}}},
        [WEFT_LENS_MODEL_KANNALA_BRANDT] = {"kannala-brandt", 4, PROJECTION_EQUIDISTANT,
                                            .factor = kannala_brandt, .lowest_radial = {1, 2}},
        [WEFT_LENS_MODEL_MEI] = {"mei", 6, PROJECTION_RECTILINEAR, .is_unified = true,
                                 .factor = mei, .lowest_radial = {2, 3}, .tangential = {{5}, {4}}},
        [WEFT_LENS_MODEL_DOUBLE_SPHERE] = {"double-sphere", 2, PROJECTION_EQUIDISTANT,
                                           .factor = double_sphere, .lowest_radial = {2},
                                           .alpha = 2},
        [WEFT_LENS_MODEL_EUCM] = {"eucm", 2, PROJECTION_EQUIDISTANT, .factor = eucm,
                                  .lowest_radial = {1}, .alpha = 1},
        [WEFT_LENS_MODEL_OCAMCALIB] = {"ocamcalib", WEFT_MAX_LENS_TERMS, PROJECTION_EQUIDISTANT,
                                       .factor = ocamcalib},
        [WEFT_LENS_MODEL_POLYNOMIAL] = {"polynomial", 8, PROJECTION_EQUIDISTANT,
                                        .factor = theta_polynomial, .lowest_radial = {3, 5}},
        [WEFT_LENS_MODEL_EXTENDED_MEI] = {"extended-mei", 14, PROJECTION_RECTILINEAR,
                                          .is_unified = true, .factor = extended_mei,
                                          .lowest_radial = {2, 3},
                                          .tangential = {{7, 9, 11, 13}, {8, 10, 12, 14}}},
        [WEFT_LENS_MODEL_CUBE_FACE] = {"cube-face", 0, PROJECTION_RECTILINEAR,
                                       .factor = undistorted, .is_face = true},
        [WEFT_LENS_MODEL_EAC_FACE] = {"eac-face", 0, PROJECTION_EQUIANGULAR, .factor = undistorted,
                                      .is_face = true},
    };
    return (unsigned)model < (unsigned)COUNT_OF(models) ? &models[model] : NULL;
}

const LensKind *lens_kind(WeftLens lens) {
    /* The field of view is measured across the whole width, so it can exceed 360 degrees for a
     * fisheye whose circle is narrower than its picture. */
    static const LensKind kinds[] = {
        [WEFT_LENS_RECTILINEAR] = {PROJECTION_RECTILINEAR, 0, false, 180},
        [WEFT_LENS_CIRCULAR_FISHEYE] = {PROJECTION_EQUIDISTANT, 2, true, 3600},
        [WEFT_LENS_FISHEYE] = {PROJECTION_EQUIDISTANT, 3, false, 3600},
        [WEFT_LENS_EQUISOLID] = {PROJECTION_EQUISOLID, 21, false, 720},
        [WEFT_LENS_STEREOGRAPHIC] = {PROJECTION_STEREOGRAPHIC, 10, false, 360},
        [WEFT_LENS_ORTHOGRAPHIC] = {PROJECTION_ORTHOGRAPHIC, 8, true, 541},
        [WEFT_LENS_THOBY] = {PROJECTION_THOBY, 20, true, 504},
        [WEFT_LENS_CYLINDRICAL] = {PROJECTION_CYLINDRICAL, 1, false, 3600},
        [WEFT_LENS_EQUIRECT] = {PROJECTION_EQUIRECT, 4, false, 3600},
    };
    return (unsigned)lens < (unsigned)COUNT_OF(kinds) ? &kinds[lens] : NULL;
}
