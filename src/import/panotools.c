#include "import/panotools.h"

#include "base/exact_math.h"
#include "base/util.h"
#include "import/mask.h"

#include <math.h>

enum { POLYNOMIAL_TERMS = 8, STEPS = 2000 };

#define TOLERATED_PIXELS 0.25

static double radius_at(const PanotoolsLens *lens, double theta) {
    const double f = lens->factor;
    return f == 0 ? theta : (f < 0 ? exact_sin(f * theta) : exact_tan(f * theta)) / f;
}

static double angle_at(const PanotoolsLens *lens, double radius) {
    const double f = lens->factor;
    return f == 0 ? radius : (f < 0 ? exact_asin(f * radius) : exact_atan(f * radius)) / f;
}

/* Returns the pixels from the centre for q, the undistorted distance over the unit. */
static double distorted(const PanotoolsLens *lens, double q) {
    const double a = lens->distortion[0], b = lens->distortion[1], c = lens->distortion[2];
    return lens->unit * q * (((a * q + b) * q + c) * q + 1 - a - b - c);
}

static double pixels_at(const PanotoolsLens *lens, double theta) {
    return distorted(lens, lens->focal * radius_at(lens, theta) / lens->unit);
}

void panotools_follow_crop(PanotoolsLens *lens, const WeftCamera *camera) {
    const double *crop = lens->crop;
    lens->unit = MIN(crop[2] - crop[0], crop[3] - crop[1]) / 2;
    lens->shift[0] += (crop[0] + crop[2] - camera->width) / 2;
    lens->shift[1] += (crop[1] + crop[3] - camera->height) / 2;
}

double panotools_focal(const PanotoolsLens *lens, double hfov) {
    return (lens->crop[2] - lens->crop[0]) / 2 / radius_at(lens, RADIANS(hfov / 2));
}

/* Returns the least q that lies `pixels` from the centre, or NAN. */
static double undistorted(const PanotoolsLens *lens, double pixels) {
    const double step = pixels / lens->unit / 100;
    double low = 0, high = step;
    for (int steps = 0; distorted(lens, high) < pixels; steps++) {
        if (steps == STEPS)
            return NAN;
        low = high;
        high += step;
    }
    for (int halving = 0; halving < 60; halving++) {
        const double middle = (low + high) / 2;
        *(distorted(lens, middle) < pixels ? &low : &high) = middle;
    }
    return high;
}

static bool find_hugin_lens(const PanotoolsLens *lens, WeftLens *kind) {
    const double f = lens->factor;
    *kind = lens->panorama ? lens->panorama
            : f == 0       ? (lens->is_circular ? WEFT_LENS_CIRCULAR_FISHEYE : WEFT_LENS_FISHEYE)
            : f == -0.5    ? WEFT_LENS_EQUISOLID
            : f == 0.5     ? WEFT_LENS_STEREOGRAPHIC
                           : WEFT_LENS_RECTILINEAR;
    return *kind != WEFT_LENS_RECTILINEAR || f == 1;
}

/* Hugin's polynomial leaves half the picture's shorter side in place, so its focal length is the
 * one that makes this true. Returns false if Hugin has no such lens. */
static bool convert_to_hugin(const PanotoolsLens *lens, WeftCamera *camera) {
    const double half = MIN(camera->width, camera->height) / 2.0, q = undistorted(lens, half);
    const double focal = half * lens->focal / (q * lens->unit), edge = camera->width / 2.0 / focal;
    WeftLens kind;
    if (!find_hugin_lens(lens, &kind) || isnan(q) || lens->factor * edge <= -1)
        return false;
    camera->lens = kind;
    camera->hfov = 2 * DEGREES(angle_at(lens, edge));
    /* Only a picture of exactly 360 degrees wraps round. */
    if (fabs(camera->hfov - 360) < 1e-9)
        camera->hfov = 360;
    double scale = lens->unit * q / half;
    for (int term = 2; term >= 0; term--)
        camera->distortion[term] = lens->distortion[term] * (scale *= q);
    camera->shift[0] = lens->shift[0];
    camera->shift[1] = lens->shift[1];
    return true;
}

/* Returns the angle at which the lens leaves its picture or its circle, or else folds back. */
static double widest_angle(const PanotoolsLens *lens, const WeftCamera *camera) {
    const double size[2] = {camera->width, camera->height}, *crop = lens->crop;
    double corner = 0, off_centre = 0;
    for (int axis = 0; axis < 2; axis++) {
        const double far = size[axis] / 2 + fabs(lens->shift[axis]);
        corner += far * far;
        off_centre += fabs((crop[axis] + crop[axis + 2] - size[axis]) / 2 - lens->shift[axis]);
    }
    const double circle = lens->is_circular ? (crop[2] - crop[0]) / 2 + off_centre : INFINITY;
    const double reach = MIN(sqrt(corner), circle), step = EXACT_PI / STEPS;
    int steps = 1;
    while (steps < STEPS && pixels_at(lens, steps * step) < reach &&
           pixels_at(lens, (steps + 1) * step) > pixels_at(lens, steps * step))
        steps++;
    return steps * step;
}

/* Interpolates pixels over angle at Chebyshev's nodes, which is close to the best fit. */
static void fit_polynomial(const PanotoolsLens *lens, double widest, double *terms) {
    double nodes[POLYNOMIAL_TERMS];
    for (int at = 0; at < POLYNOMIAL_TERMS; at++) {
        nodes[at] = widest * (1 - exact_cos(EXACT_PI * (at + 0.5) / POLYNOMIAL_TERMS)) / 2;
        terms[at] = pixels_at(lens, nodes[at]) / lens->focal / nodes[at];
    }
    /* These are Newton's divided differences, which are then multiplied out. */
    for (int order = 1; order < POLYNOMIAL_TERMS; order++)
        for (int at = POLYNOMIAL_TERMS - 1; at >= order; at--)
            terms[at] = (terms[at] - terms[at - 1]) / (nodes[at] - nodes[at - order]);
    for (int node = POLYNOMIAL_TERMS - 2; node >= 0; node--)
        for (int at = node; at < POLYNOMIAL_TERMS - 1; at++)
            terms[at] -= nodes[node] * terms[at + 1];
}

static void convert_to_polynomial(Importer *importer, const PanotoolsLens *lens,
                                  WeftCamera *camera) {
    const double widest = widest_angle(lens, camera);
    camera->lens = lens->is_circular ? WEFT_LENS_CIRCULAR_FISHEYE : WEFT_LENS_FISHEYE;
    camera->intrinsics = (WeftIntrinsics){.model = WEFT_LENS_MODEL_POLYNOMIAL,
                                          .focal = {lens->focal, lens->focal},
                                          .centre = {(camera->width - 1) / 2.0 + lens->shift[0],
                                                     (camera->height - 1) / 2.0 + lens->shift[1]},
                                          .max_angle = MIN(DEGREES(widest), 180)};
    fit_polynomial(lens, widest, camera->intrinsics.terms);
    /* The error of such a fit peaks at the end of its range. */
    double fitted = 0;
    for (int term = POLYNOMIAL_TERMS - 1; term >= 0; term--)
        fitted = (fitted + camera->intrinsics.terms[term]) * widest;
    const double miss = fabs(fitted * lens->focal - pixels_at(lens, widest));
    if (miss > TOLERATED_PIXELS)
        import_warn(importer, "a lens is kept only to within %.1f pixels", miss);
}

/* Makes the pixels square by changing the picture's height. */
static void apply_stretch(PanotoolsLens *lens, WeftCamera *camera) {
    const int height = (int)lround(camera->height * lens->stretch);
    if (height == camera->height)
        return;
    const double scale = (double)height / camera->height;
    lens->shift[1] *= scale;
    lens->crop[1] *= scale;
    lens->crop[3] *= scale;
    camera->height = height;
    camera->input_aspect = (double)camera->width / height;
}

static bool check_lens(Importer *importer, const PanotoolsLens *lens, const WeftCamera *camera) {
    const double *abc = lens->distortion, *crop = lens->crop;
    const char *fault = NULL;
    if (MIN(camera->width, camera->height) < 1 || MAX(camera->width, camera->height) > 1 << 20)
        fault = "its picture has no usable size";
    else if (!(crop[0] < crop[2] && crop[1] < crop[3] && MIN(crop[0], crop[1]) > -1e7 &&
               MAX(crop[2], crop[3]) < 1e7))
        fault = "its crop is empty or far too large";
    else if (!(lens->focal > 0 && lens->focal < 1e12 && lens->unit > 0))
        fault = "its focal length or field of view is not that of a lens";
    else if (!(lens->stretch >= 0.1 && lens->stretch <= 10))
        fault = "its two focal lengths differ more than tenfold";
    else if (!(fabs(lens->factor) <= 1))
        fault = "its fisheye factor is not from -1 to 1";
    else if (!(abc[0] + abc[1] + abc[2] < 1))
        fault = "its distortion terms add up to 1 or more, which turns the picture inside out";
    if (fault)
        import_fail(importer, WEFT_ERROR_DATA, "camera %d: %s",
                    weft_rig_camera_count(importer->rig), fault);
    return !import_failed(importer);
}

void panotools_add_camera(Importer *importer, WeftCamera camera, const PanotoolsLens *given,
                          const char *name, const char *mask) {
    PanotoolsLens lens = *given;
    if (!check_lens(importer, &lens, &camera))
        return;
    const int frame[2] = {camera.width, camera.height};
    apply_stretch(&lens, &camera);
    if (!convert_to_hugin(&lens, &camera))
        convert_to_polynomial(importer, &lens, &camera);
    if (lens.panorama && camera.intrinsics.model)
        import_fail(importer, WEFT_ERROR_DATA, "camera %d: its distortion folds the picture",
                    weft_rig_camera_count(importer->rig));
    const WeftRect crop = {(int)lround(lens.crop[0]), (int)lround(lens.crop[1]),
                           (int)lround(lens.crop[2]), (int)lround(lens.crop[3])};
    if (lens.is_circular || crop.left || crop.top || crop.right != camera.width ||
        crop.bottom != camera.height)
        camera.crop = crop;
    import_add_camera(importer, &camera, name);
    /* The crop of Hugin's other fisheyes is a rectangle, so their circle goes into the mask. */
    const bool needs_circle = lens.is_circular && camera.lens != WEFT_LENS_CIRCULAR_FISHEYE;
    mask_give(importer, frame, mask, needs_circle ? given->crop : NULL);
}
