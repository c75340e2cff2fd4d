#include "import/opencv_lens.h"

#include "base/exact_math.h"
#include "base/util.h"

#include <math.h>
#include <string.h>

enum { MOST_TERMS = 14, PINHOLE_TERMS = 12 };

void opencv_read_matrix(Node matrix, WeftIntrinsics *lens) {
    double k[9];
    node_exact_numbers(matrix, k, 9);
    if (!(k[0] > 0 && k[4] > 0))
        node_fail(matrix, WEFT_ERROR_DATA,
                  "has the focal lengths %g and %g; the camera is not calibrated", k[0], k[4]);
    if (k[6] != 0 || k[7] != 0 || fabs(k[8] - 1) > 1e-6)
        node_fail(matrix, WEFT_ERROR_DATA, "does not end in the row 0 0 1; it may be transposed");
    for (int axis = 0; axis < 2; axis++) {
        lens->focal[axis] = k[4 * axis];
        lens->skew[axis] = k[1 + 2 * axis];
        lens->centre[axis] = k[2 + 3 * axis];
    }
}

void opencv_read_terms(Node coefficients, WeftIntrinsics *lens) {
    double terms[MOST_TERMS] = {0};
    int count = node_numbers(coefficients, terms, MOST_TERMS);
    while (count && terms[count - 1] == 0)
        count--;
    const bool is_mei = lens->model == WEFT_LENS_MODEL_MEI;
    const int most = lens->model == WEFT_LENS_MODEL_PINHOLE ? PINHOLE_TERMS : is_mei ? 5 : 4;
    if (count > most && most == PINHOLE_TERMS)
        import_warn(coefficients.importer,
                    "the sensor's tilt, which is the last two numbers of `%s`, is not applied",
                    coefficients.path);
    else if (count > most)
        node_fail(coefficients, WEFT_ERROR_DATA, "has %d numbers, and a %s lens has %d", count,
                  weft_lens_model_name(lens->model), most);
    memcpy(lens->terms + is_mei, terms, (size_t)most * sizeof *terms);
}

/* How much a reading of four coefficients is like a real lens. */
typedef enum Likeness { IMPOSSIBLE, UNUSUAL, USUAL } Likeness;

/* Returns how far the farthest corner is from the centre, in focal lengths. */
static double corner_radius(const WeftCamera *camera) {
    const WeftIntrinsics *lens = &camera->intrinsics;
    const double x = MAX(lens->centre[0], camera->width - 1 - lens->centre[0]) / lens->focal[0];
    const double y = MAX(lens->centre[1], camera->height - 1 - lens->centre[1]) / lens->focal[1];
    return sqrt(x * x + y * y);
}

/* A pinhole must reach the corners before it folds back. Its tangential terms are a few
 * thousandths, and two radial terms seldom fit a lens of over 120 degrees. */
static Likeness like_pinhole(const double k[4], double corner) {
    const double tangential = MAX(fabs(k[2]), fabs(k[3]));
    double radius = 0;
    int degrees = 0;
    while (radius < corner) {
        const double tangent = exact_tan(RADIANS(++degrees)), q = tangent * tangent;
        const double next = tangent * (1 + q * (k[0] + q * k[1]));
        if (!(next > radius) || degrees == 90)
            return IMPOSSIBLE;
        radius = next;
    }
    return tangential > 0.04 ? IMPOSSIBLE : tangential > 0.01 || degrees > 60 ? UNUSUAL : USUAL;
}

/* Every lens lies between the orthographic and about the rectilinear. A fisheye is seldom tighter
 * than Thoby's, whose k1 is -0.085, and seldom sees under 90 degrees. */
static Likeness like_fisheye(const double k[4], double corner) {
    const double angle = MIN(corner, 1), q = angle * angle;
    const double factor = 1 + q * (k[0] + q * (k[1] + q * (k[2] + q * k[3])));
    if (!(factor * angle >= exact_sin(angle) && factor * angle <= 1.1 * exact_tan(angle)))
        return IMPOSSIBLE;
    return factor < 1 - 0.1 * q || corner < EXACT_PI / 4 ? UNUSUAL : USUAL;
}

static bool guess_is_fisheye(Node coefficients, const double k[4], const WeftCamera *camera) {
    const double corner = corner_radius(camera);
    const Likeness fisheye = like_fisheye(k, corner), pinhole = like_pinhole(k, corner);
    const bool is_blank = k[0] == 0 && k[1] == 0 && k[2] == 0 && k[3] == 0;
    /* A fisheye's fit does not leave its last two terms at exactly 0, but a pinhole's often does.
     */
    const bool lacks_last_two = k[2] == 0 && k[3] == 0;
    if (fisheye == pinhole || is_blank || (fisheye > pinhole && lacks_last_two))
        node_fail(coefficients, WEFT_ERROR_DATA,
                  "may be a fisheye's k1 to k4 or a pinhole's k1, k2, p1, p2, and the file names "
                  "no model; say whether the lens is a fisheye or rectilinear");
    else
        import_warn(coefficients.importer,
                    "it names no model, and `%s` is taken for %s; if that is wrong, say whether "
                    "the lens is a fisheye or rectilinear",
                    coefficients.path,
                    fisheye > pinhole ? "a fisheye's k1 to k4" : "a pinhole's k1, k2, p1, p2");
    return fisheye > pinhole;
}

WeftLensModel opencv_find_model(Node coefficients, const WeftCamera *camera) {
    double k[MOST_TERMS] = {0};
    const int count = node_numbers(coefficients, k, MOST_TERMS);
    const WeftLensHint hint = coefficients.importer->params.lens;
    const bool is_hinted_fisheye =
        hint != WEFT_LENS_HINT_AUTO && hint != WEFT_LENS_HINT_RECTILINEAR;
    if (count != 4 && count != 5 && count != 8 && count != PINHOLE_TERMS && count != MOST_TERMS)
        node_fail(coefficients, WEFT_ERROR_DATA, "has %d numbers, and needs 4, 5, 8, 12 or 14",
                  count);
    if (count != 4 && is_hinted_fisheye)
        import_warn(coefficients.importer,
                    "`%s` has %d numbers, so it is read as a pinhole's and not a fisheye's",
                    coefficients.path, count);
    const bool is_fisheye =
        count == 4 && (hint ? is_hinted_fisheye : guess_is_fisheye(coefficients, k, camera));
    return is_fisheye ? WEFT_LENS_MODEL_KANNALA_BRANDT : WEFT_LENS_MODEL_PINHOLE;
}
