/* Expresses a mosaic as cameras in front of the plane z = 1, and as a rectilinear view of that. */
#include "calib/flat/flat.h"
#include "calib/flat/mosaic.h"
#include "calib/picture.h"

enum { OUTLINE_STEPS = 16 };

/* The canvas's longer side spans this angle. The stitcher's grid lies on the sphere, and is nearly
 * even within it, while rays in single precision are still far finer than a pixel. */
#define VIEW_ANGLE RADIANS(20)
/* A steep picture is shown this many of its diameters from its centre at most. */
#define FARTHEST_EDGE 2.0
/* The long lens that stands for an affine transform may move a corner by this many pixels. */
#define AFFINE_ERROR 0.02

static bool is_placed(const Mosaic *mosaic, int index) {
    return mosaic->solution->cameras[index].placed;
}

/* Returns how far a picture's upright direction is turned from the plane's. */
static double upright_angle(const Mosaic *mosaic, int index) {
    static const int quarter_turns[9] = {[3] = 2, [4] = 2, [5] = 1, [6] = 1, [7] = -1, [8] = -1};
    return mosaic->placements[index].values[ANGLE] -
           quarter_turns[mosaic->calib->pictures[index].input->info.orientation] * EXACT_PI / 2;
}

/* Returns the middle one of the pictures that are turned alike, if those are most. Otherwise it
 * returns the first picture. */
static int choose_reference(const Mosaic *mosaic) {
    const double alike = RADIANS(15);
    const int count = mosaic->calib->count,
              placed = solution_placed(mosaic->calib, mosaic->solution);
    int best = -1;
    double least = INFINITY;
    for (int i = 0; i < count; i++) {
        if (!is_placed(mosaic, i))
            continue;
        double cost = 0;
        int followers = 0;
        for (int j = 0; j < count; j++) {
            const double apart =
                fabs(remainder(upright_angle(mosaic, i) - upright_angle(mosaic, j), 2 * EXACT_PI));
            cost += is_placed(mosaic, j) ? fmin(apart, alike) : 0;
            followers += is_placed(mosaic, j) && apart < alike;
        }
        if (2 * followers > placed && cost < least - 1e-9) {
            least = cost;
            best = i;
        }
        best = best < 0 ? i : best;
    }
    return best;
}

/* Of two middle scales this is the finer one. */
static double usual_log_scale(const Mosaic *mosaic) {
    double densities[MAX_PICTURES];
    int count = 0;
    for (int i = 0; i < mosaic->calib->count; i++)
        if (is_placed(mosaic, i))
            densities[count++] = -mosaic->placements[i].values[LOG_SCALE];
    return -median(densities, count);
}

/* Makes the plane's axes and origin those of the reference picture. */
static void turn_upright(Mosaic *mosaic, int reference) {
    const Placement origin = mosaic->placements[reference];
    const double angle = upright_angle(mosaic, reference), log_scale = usual_log_scale(mosaic);
    const SinCos turn = exact_sincos(-angle);
    const double scale = exact_exp(-log_scale);
    for (int i = 0; i < mosaic->calib->count; i++) {
        double *values = mosaic->placements[i].values;
        const double x = values[AT_X] - origin.values[AT_X], y = values[AT_Y] - origin.values[AT_Y];
        values[AT_X] = scale * (turn.cos * x - turn.sin * y);
        values[AT_Y] = scale * (turn.sin * x + turn.cos * y);
        values[ANGLE] -= angle;
        values[LOG_SCALE] -= log_scale;
    }
}

/* Hugin's shear cannot stretch along an axis, but a tilted camera with a very long lens does. */
static double stretch_by_tilt(const Picture *picture, double *values) {
    const double stretch = length_2d(values[STRETCH], values[SHEAR]);
    const SinCos along = exact_sincos(exact_atan2(values[SHEAR], values[STRETCH]) / 2);
    const double tilt = exact_acos((1 - stretch) / (1 + stretch));
    values[LOG_SCALE] += exact_log(1 - stretch);
    values[TILT_X] = -tilt * along.sin;
    values[TILT_Y] = tilt * along.cos;
    values[STRETCH] = values[SHEAR] = 0;
    return square(picture->diameter / 2) * exact_tan(tilt) / AFFINE_ERROR;
}

/* Without a tilt the focal length does not matter, so one that is not known is made long. */
static void settle_lenses(Mosaic *mosaic) {
    const Calibration *calib = mosaic->calib;
    double least = 0;
    for (int i = 0; mosaic->model == MODEL_AFFINE && i < calib->count; i++)
        least = fmax(least, stretch_by_tilt(&calib->pictures[i], mosaic->placements[i].values));
    for (int i = 0; i < calib->count; i++) {
        const Picture *picture = &calib->pictures[i];
        Camera *camera = &mosaic->solution->cameras[i];
        const bool is_stated = picture->hinted_focal[0] && mosaic->model != MODEL_AFFINE;
        camera->origin = mosaic->model == MODEL_HOMOGRAPHY ? WEFT_LENS_ORIGIN_MEASURED
                         : is_stated                       ? WEFT_LENS_ORIGIN_HINTED
                                                           : WEFT_LENS_ORIGIN_ASSUMED;
        if (camera->origin == WEFT_LENS_ORIGIN_ASSUMED && !camera->lens.known) {
            const double focal = fmax(camera->lens.focal, LONG_FOCAL * picture->diameter);
            lens_set(&camera->lens, LOG_FOCAL, exact_log(fmax(focal, least)));
        }
        camera->shares_with = 0;
        while (camera->shares_with < i &&
               !(is_placed(mosaic, camera->shares_with) &&
                 calib->pictures[camera->shares_with].lens == picture->lens))
            camera->shares_with++;
    }
}

/* Widens the bounds to hold the centres of the picture's outermost pixels. */
static void add_outline(const Mosaic *mosaic, int index, double low[2], double high[2]) {
    const Picture *picture = &mosaic->calib->pictures[index];
    const Lens *lens = &mosaic->solution->cameras[index].lens;
    const double *values = mosaic->placements[index].values;
    const Matrix3 to_plane = placement_homography(&mosaic->placements[index], lens->focal);
    const double reach = FARTHEST_EDGE * picture->diameter * exact_exp(values[LOG_SCALE]);
    const int side = OUTLINE_STEPS + 1;
    for (int step = 0; step < side * side; step++) {
        const int column = step % side, row = step / side;
        double at[2] = {(picture->width - 1.0) * column / OUTLINE_STEPS,
                        (picture->height - 1.0) * row / OUTLINE_STEPS};
        for (int axis = 0; picture->radius && axis < 2; axis++)
            at[axis] = CLAMP(at[axis], picture->centre[axis] - picture->radius,
                             picture->centre[axis] + picture->radius);
        if (!point_of_position(lens, at, at) || !homography_apply(&to_plane, at, at))
            continue;
        for (int axis = 0; axis < 2; axis++) {
            const double held = CLAMP(at[axis], values[axis] - reach, values[axis] + reach);
            low[axis] = fmin(low[axis], held);
            high[axis] = fmax(high[axis], held);
        }
    }
}

/* The canvas's pixels fall on those of the reference picture, so tiles that are only shifted by
 * whole pixels stay sharp. Returns the focal length in the plane's units, and sets its middle. */
static double choose_view(const Mosaic *mosaic, int reference, double middle[2]) {
    double low[2] = {0}, high[2] = {0}, sizes[2];
    for (int i = 0; i < mosaic->calib->count; i++)
        if (is_placed(mosaic, i))
            add_outline(mosaic, i, low, high);
    const Picture *picture = &mosaic->calib->pictures[reference];
    const bool is_turned = picture->input->info.orientation >= 5;
    for (int axis = 0; axis < 2; axis++) {
        const double first = picture->centre[axis != is_turned];
        const double start = round(low[axis] + first), end = round(high[axis] + first);
        sizes[axis] = end - start + 1;
        middle[axis] = (start + end) / 2 - first;
    }
    const double longest = fmax(sizes[0], sizes[1]), shrink = fmax(longest / WEFT_MAX_SIDE, 1);
    const double focal = longest / 2 / exact_tan(VIEW_ANGLE / 2);
    WeftView *view = &mosaic->solution->view;
    weft_view_defaults(view, sizeof *view);
    view->projection = WEFT_PROJECTION_RECTILINEAR;
    view->width = (int)fmax(round(sizes[0] / shrink), 1);
    view->height = (int)fmax(round(sizes[1] / shrink), 1);
    view->hfov = 2 * DEGREES(exact_atan(sizes[0] / 2 / focal));
    return focal;
}

static void place_camera(const double *values, const double middle[2], double view_focal,
                         Camera *camera) {
    const Matrix3 tilt = rotation_from_vector((const double[]){values[TILT_X], values[TILT_Y], 0});
    const Matrix3 turn = rotation_from_vector((const double[]){0, 0, values[ANGLE]});
    const Matrix3 to_rig = matrix_product(&turn, &tilt);
    camera->rotation = matrix_transpose(&to_rig);
    camera->faces_plane = true;
    vector_set(camera->position, (values[AT_X] - middle[0]) / view_focal,
               (values[AT_Y] - middle[1]) / view_focal, 1);
    vector_add(camera->position, -camera->lens.focal * exact_exp(values[LOG_SCALE]) / view_focal,
               camera->rotation.rows[2]);
}

void mosaic_lay_out(Mosaic *mosaic) {
    const int reference = choose_reference(mosaic);
    turn_upright(mosaic, reference);
    settle_lenses(mosaic);
    double middle[2];
    const double focal = choose_view(mosaic, reference, middle);
    for (int i = 0; i < mosaic->calib->count; i++)
        if (is_placed(mosaic, i))
            place_camera(mosaic->placements[i].values, middle, focal,
                         &mosaic->solution->cameras[i]);
}

void flat_export_camera(const Camera *solved, const Matrix3 *rotation, WeftCamera *camera) {
    const Lens *lens = &solved->lens;
    matrix_to_pose(rotation, &camera->yaw, &camera->pitch, &camera->roll);
    vector_set(camera->translation, solved->position[0], solved->position[1], -solved->position[2]);
    vector_set(camera->position, 0, 0, 0);
    const double half = camera->width / 2.0 / lens->focal;
    if (!lens->known)
        camera->hfov = 2 * DEGREES(lens->fisheye ? half : exact_atan(half));
}
