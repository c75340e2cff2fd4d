/* Joins the pictures by their features, tracks corners in every overlap, and fits the simplest
 * plane transform that explains those. */

#include "calib/flat/mosaic.h"
#include "calib/pair_fit.h"
#include "calib/picture.h"

/* A model with more freedom must leave at most this fraction of a simpler one's error. A camera
 * whose lens is known is seldom quite square to its subject, so its homography needs less proof. */
#define CLEARLY_LESS 0.6
#define SOMEWHAT_LESS 0.85
/* No model is tried against an error below these. The first is that of features, as a fraction of
 * the diameter, and the second that of tracked corners, in pixels of the calibrator's copy. */
#define FEATURE_NOISE 0.002
#define CORNER_NOISE 0.05
#define OUTLIER_FACTOR 3.0 /* This is a multiple of the median error. */

/* A round field of view, as in a microscope, can only be saved as the circle of a fisheye. With a
 * long lens that makes no other difference. */
static Lens starting_lens(const Calibration *calib, int index) {
    const Picture *picture = &calib->pictures[index], *first = &calib->pictures[picture->lens];
    if (calib->knows_lenses)
        return picture_known_lens(picture);
    if (picture->radius)
        return picture_lens(picture, true, 10 * LONG_FOCAL * first->diameter);
    const double hinted = first->hinted_focal[0];
    return picture_lens(picture, false, hinted ? hinted : usual_focal(false) * first->diameter);
}

/* Saving a stretch takes a lens of its own, and a tilt needs one that has perspective. */
static bool suits(const Calibration *calib, PlaneModel model) {
    if (calib->knows_lenses)
        return model == MODEL_SIMILARITY || model == MODEL_HOMOGRAPHY;
    for (int i = 0; model == MODEL_HOMOGRAPHY && i < calib->count; i++)
        if (calib->pictures[i].radius)
            return false;
    return true;
}

/* A distortion that turns back inside the picture would cut off its corners. */
static bool lenses_are_whole(const Mosaic *mosaic) {
    for (int i = 0; i < mosaic->calib->count; i++) {
        const Lens *lens = &mosaic->solution->cameras[i].lens;
        if (!lens->known && lens_angle(lens, 0.52 * mosaic->calib->pictures[i].diameter) < 0)
            return false;
    }
    return true;
}

/* As the noise falls, the matches gain weight against the priors, so this repeats while it helps.
 */
static WeftStatus fit_model(Mosaic *mosaic, PlaneModel model) {
    mosaic->model = model;
    for (int i = 0; i < mosaic->calib->count; i++) {
        for (int which = STRETCH; which <= TILT_Y; which++)
            if (model != (which <= SHEAR ? MODEL_AFFINE : MODEL_HOMOGRAPHY))
                mosaic->placements[i].values[which] = 0;
        if (model == MODEL_SIMILARITY || model == MODEL_AFFINE)
            mosaic->solution->cameras[i].lens = starting_lens(mosaic->calib, i);
    }
    TRY(mosaic_adjust(mosaic, LOOSE_TOLERANCE, model == MODEL_SIMILARITY ? 1 : 0.1));
    for (double before = INFINITY; mosaic->solution->noise < 0.8 * before;) {
        before = mosaic->solution->noise;
        TRY(mosaic_adjust(mosaic, OUTLIER_FACTOR * before, 1));
    }
    return WEFT_OK;
}

/* A copy of a mosaic, which shares its links. */
typedef struct Trial {
    Mosaic mosaic;
    Solution solution;
} Trial;

static WeftStatus choose_model(Mosaic *mosaic, double negligible) {
    TRY(fit_model(mosaic, MODEL_SIMILARITY));
    Trial *trial = malloc(sizeof *trial);
    if (!trial)
        return FAIL_MEMORY(mosaic->calib->error);
    Solution *solution = mosaic->solution;
    const bool is_camera =
        mosaic->calib->knows_lenses || mosaic->calib->pictures[0].hinted_focal[0];
    solution->similarity_noise = solution->noise;
    WeftStatus status = WEFT_OK;
    for (PlaneModel model = MODEL_DISTORTED;
         model < MODEL_COUNT && solution->noise > negligible && !status; model++) {
        if (!suits(mosaic->calib, model))
            continue;
        trial->mosaic = *mosaic;
        trial->solution = *solution;
        trial->mosaic.solution = &trial->solution;
        status = fit_model(&trial->mosaic, model);
        const bool is_likely = model == MODEL_HOMOGRAPHY && is_camera;
        if (trial->solution.noise < (is_likely ? SOMEWHAT_LESS : CLEARLY_LESS) * solution->noise &&
            lenses_are_whole(&trial->mosaic)) {
            *solution = trial->solution;
            *mosaic = trial->mosaic;
            mosaic->solution = solution;
        }
    }
    free(trial);
    return status;
}

static void drop_outliers(const Mosaic *mosaic, Link *link) {
    const Matrix3 between = mosaic_between(mosaic, link->pictures);
    const double limit =
        OUTLIER_FACTOR * fmax(mosaic_link_error(mosaic, link), mosaic->solution->noise);
    Matches *matches = &link->matches;
    int kept = 0;
    for (const Match *match = matches->items; match < matches->items + matches->count; match++)
        if (mosaic_match_error(mosaic, link->pictures, &between, match) <= limit)
            matches->items[kept++] = *match;
    matches->count = kept;
}

static WeftStatus refine(Mosaic *mosaic) {
    Calibration *calib = mosaic->calib;
    Solution *solution = mosaic->solution;
    TRY(mosaic_link_neighbours(mosaic));
    /* Features that fit closely leave the corners no need of a wide search. */
    if (solution->noise > FEATURE_NOISE / 2) {
        TRY(mosaic_track_links(mosaic, 0.03));
        TRY(fit_model(mosaic, mosaic->model));
    }
    TRY(mosaic_track_links(mosaic, 0.015));
    const Picture *sample = &calib->pictures[solution->links[0].pictures[0]];
    TRY(choose_model(mosaic, CORNER_NOISE * copy_pixel(sample) / sample->diameter));
    for (int i = 0; i < solution->link_count; i++)
        if (solution->links[i].used)
            drop_outliers(mosaic, &solution->links[i]);
    return mosaic_adjust(mosaic, OUTLIER_FACTOR * solution->noise, 1);
}

/* A homography fits a turning camera too, and a similarity a burst or a zoom. This says whether it
 * is the camera's travel that takes most pictures away from their neighbours. */
static bool has_travelled(const Mosaic *mosaic) {
    const Solution *solution = mosaic->solution;
    int balance = 0;
    bool has_spread = false;
    for (const Link *link = solution->links; link < solution->links + solution->link_count;
         link++) {
        if (!link->used)
            continue;
        double leans[2][2];
        for (int side = 0; side < 2; side++) {
            const int index = link->pictures[side];
            const double *values = mosaic->placements[index].values;
            const SinCos turn = exact_sincos(values[ANGLE]);
            const double range = solution->cameras[index].lens.focal * exact_exp(values[LOG_SCALE]);
            leans[side][0] = range * (turn.cos * values[TILT_X] - turn.sin * values[TILT_Y]);
            leans[side][1] = range * (turn.sin * values[TILT_X] + turn.cos * values[TILT_Y]);
        }
        const int first = link->pictures[0], second = link->pictures[1];
        const double shift =
            distance_2d(mosaic->placements[first].values, mosaic->placements[second].values);
        balance += distance_2d(leans[0], leans[1]) < shift / 2 ? 1 : -1;
        has_spread |= shift > fmax(mosaic_radius(mosaic, first), mosaic_radius(mosaic, second)) / 4;
    }
    return balance > 0 && has_spread;
}

static WeftStatus solve_mosaic(Mosaic *mosaic, double most_noise) {
    const Calibration *calib = mosaic->calib;
    mosaic->solution->is_flat = true;
    for (int i = 0; i < calib->count; i++)
        mosaic->solution->cameras[i] =
            (Camera){.rotation = IDENTITY, .lens = starting_lens(calib, i), .shares_with = i};
    TRY(mosaic_join(mosaic));
    if (!solution_placed(calib, mosaic->solution))
        return WEFT_OK;
    TRY(choose_model(mosaic, FEATURE_NOISE));
    if (mosaic->solution->noise > most_noise)
        return WEFT_OK;
    TRY(refine(mosaic));
    mosaic->solution->has_travelled = has_travelled(mosaic);
    mosaic->solution->has_tilts = mosaic->model == MODEL_HOMOGRAPHY;
    mosaic_lay_out(mosaic);
    return WEFT_OK;
}

WeftStatus mosaic_solve(Calibration *calib, double most_noise, Solution **solution) {
    solution_destroy(*solution);
    *solution = calloc(1, sizeof **solution);
    Mosaic *mosaic = calloc(1, sizeof *mosaic);
    WeftStatus status = *solution && mosaic ? WEFT_OK : FAIL_MEMORY(calib->error);
    if (status == WEFT_OK) {
        mosaic->calib = calib;
        mosaic->solution = *solution;
        status = solve_mosaic(mosaic, most_noise);
    }
    free(mosaic);
    return status;
}
