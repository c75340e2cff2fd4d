#include "rig/intrinsics.h"

#include "base/cholesky.h"
#include "base/error.h"
#include "base/util.h"
#include "rig/camera_map.h"

#include <string.h>

#define LARGEST_NUMBER 1e9
/* A pinhole's fit leaves out what lies farther from the axis, where the tangent would dominate. */
#define WIDEST_PINHOLE RADIANS(80)

enum { HUGIN_TERMS = 4, SAMPLES = 64 };

const char *weft_lens_model_name(WeftLensModel model) {
    return lens_model(model) ? lens_model(model)->name : NULL;
}

static WeftStatus check_terms(const LensModel *model, const double *terms, WeftError *error) {
    for (int term = 0; term < WEFT_MAX_LENS_TERMS; term++)
        if (!(fabs(terms[term]) <= (term < model->term_count ? LARGEST_NUMBER : 0)))
            return FAIL(error, WEFT_ERROR_ARGUMENT,
                        "term %d of its lens cannot be %g; the %s model has %d terms", term + 1,
                        terms[term], model->name, model->term_count);
    if (model->alpha && !(terms[model->alpha - 1] >= 0 && terms[model->alpha - 1] <= 1))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "its lens's alpha is %g, and must be from 0 to 1",
                    terms[model->alpha - 1]);
    if (model->is_unified && !(terms[0] > -0.9 && terms[0] <= 100))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "its lens's xi cannot be %g", terms[0]);
    return WEFT_OK;
}

WeftStatus intrinsics_check(const WeftIntrinsics *intrinsics, WeftError *error) {
    const LensModel *model = lens_model(intrinsics->model);
    const double *focal = intrinsics->focal, *skew = intrinsics->skew;
    if (!model)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "there is no lens model %d", intrinsics->model);
    for (int axis = 0; axis < 2; axis++) {
        if (!(focal[axis] >= 1e-3 && focal[axis] <= LARGEST_NUMBER &&
              focal[axis] < 100 * focal[!axis]))
            return FAIL(error, WEFT_ERROR_ARGUMENT, "its focal lengths cannot be %g and %g pixels",
                        focal[0], focal[1]);
        if (!(fabs(intrinsics->centre[axis]) <= 1e7 && fabs(skew[axis]) < focal[axis] / 2))
            return FAIL(error, WEFT_ERROR_ARGUMENT,
                        "its lens cannot have the centre %g, %g and the skews %g, %g",
                        intrinsics->centre[0], intrinsics->centre[1], skew[0], skew[1]);
    }
    if (!(intrinsics->max_angle >= 0 && intrinsics->max_angle <= 180))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "its lens cannot end %g degrees from its axis",
                    intrinsics->max_angle);
    TRY(check_terms(model, intrinsics->terms, error));
    Optics optics;
    optics_of_intrinsics(&optics, intrinsics);
    const double density = focal[0] * optics_factor(&optics, 0);
    if (!(density >= 1e-2 && density <= LARGEST_NUMBER && optics.max_radius > 1e-4))
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "its %s lens shows nothing, as the radius does not grow from the axis on",
                    model->name);
    return WEFT_OK;
}

/* The radius in pixels, at evenly spaced fractions of the ideal radius `reach`. */
typedef struct Samples {
    double reach, radii[SAMPLES];
} Samples;

static Samples sample_lens(const CameraMap *map, Projection projection) {
    const Optics *optics = &map->optics;
    const double focal = sqrt(optics->to_frame[0][0] * optics->to_frame[1][1]);
    const double widest = projection == PROJECTION_RECTILINEAR ? WIDEST_PINHOLE : RADIANS(150);
    Samples samples = {projection_radius(projection, CLAMP(map->cone_angle, 1e-6, widest)), {0}};
    for (int at = 0; at < SAMPLES; at++) {
        const double angle = projection_angle(projection, samples.reach * (at + 0.5) / SAMPLES);
        const double radius = optics_plane_radius(optics, angle);
        samples.radii[at] = focal * radius * optics_factor(optics, radius);
    }
    return samples;
}

/* Fits the radius by the powers 1 to `degree` of the fraction, in the least squares. */
static void fit_powers(const Samples *samples, int degree, double terms[HUGIN_TERMS]) {
    double normal[HUGIN_TERMS * HUGIN_TERMS] = {0};
    memset(terms, 0, HUGIN_TERMS * sizeof *terms);
    for (int at = 0; at < SAMPLES; at++) {
        const double t = (at + 0.5) / SAMPLES;
        const double powers[HUGIN_TERMS] = {t, t * t, t * t * t, t * t * t * t};
        for (int row = 0; row < degree; row++) {
            terms[row] += powers[row] * samples->radii[at];
            for (int column = 0; column < degree; column++)
                normal[row * degree + column] += powers[row] * powers[column];
        }
    }
    cholesky_factor(normal, degree, NULL, 0);
    cholesky_forward(normal, degree, NULL, terms);
    cholesky_backward(normal, degree, NULL, terms);
}

/* Hugin's distortion leaves alone the radius of half the shorter side, so the fit must reach that.
 * Returns the fraction at which it does, or a negative number. */
static double set_distortion(const double k[HUGIN_TERMS], double half, double distortion[3]) {
    Optics fit;
    optics_of_hugin(&fit, PROJECTION_EQUIDISTANT, (const double[]){k[3], k[2], k[1], k[0]});
    const double t = optics_undistort(&fit, half);
    vector_set(distortion, k[3] * t * t * t * t / half, k[2] * t * t * t / half,
               k[1] * t * t / half);
    return t;
}

void intrinsics_fit_hugin(WeftCamera *camera) {
    const WeftIntrinsics *given = &camera->intrinsics;
    const double size[2] = {camera->width, camera->height}, half = MIN(size[0], size[1]) / 2;
    if (camera->lens != WEFT_LENS_CIRCULAR_FISHEYE || lens_model(given->model)->is_face)
        camera->lens =
            lens_model_is_fisheye(given->model) ? WEFT_LENS_FISHEYE : WEFT_LENS_RECTILINEAR;
    const bool is_fisheye = camera->lens != WEFT_LENS_RECTILINEAR;
    const Projection projection = is_fisheye ? PROJECTION_EQUIDISTANT : PROJECTION_RECTILINEAR;
    CameraMap map;
    camera_map_init_native(&map, camera, INFINITY);
    const Samples samples = sample_lens(&map, projection);
    double fraction = -1, terms[HUGIN_TERMS];
    for (int degree = HUGIN_TERMS; degree > 0 && !(fraction > 0); degree--) {
        fit_powers(&samples, degree, terms);
        fraction = set_distortion(terms, half, camera->distortion);
    }
    const double edge = size[0] / 2 * fraction * samples.reach / half;
    camera->hfov =
        CLAMP(2 * DEGREES(is_fisheye ? edge : exact_atan(edge)), 1e-6, is_fisheye ? 3599 : 179.99);
    for (int axis = 0; axis < 2; axis++) {
        camera->shift[axis] = given->centre[axis] - (size[axis] - 1) / 2;
        camera->shear[axis] = 0;
    }
}
