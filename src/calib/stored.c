#include "calib/stored.h"

#include "base/camera_size.h"
#include "calib/known_lens.h"
#include "calib/overlap_fit.h"
#include "calib/picture.h"
#include "calib/rims.h"
#include "calib/track.h"

enum { LEAST_INLIERS = 8 };

/* No crop is made that leaves a lens less than this, since the sphere would get a hole. */
#define LEAST_ANGLE RADIANS(91)
/* A lens that states no end is taken to end here. */
#define USUAL_ANGLE RADIANS(100)
/* False matches are scattered over the search area, so that few of them are inliers. */
#define LEAST_INLIER_FRACTION 0.4
#define LEAST_FOUND_FRACTION 0.12
/* This is the parallax of a thing about half a metre away. */
#define EXPLAINED_ANGLE RADIANS(3.5)

/* The search may also start from a scale that is this much larger or smaller, since a lens guard or
 * a sensor's window that the file does not mention moves the overlap farther than it reaches. */
#define OTHER_SCALE 0.035

typedef struct Circle {
    double centre[2], radius;
} Circle;

typedef struct Trial {
    Camera cameras[2];
    Link link;
} Trial;

static Matrix3 rotation_of(const WeftCamera *camera) {
    return matrix_from_pose(camera->yaw, camera->pitch, camera->roll);
}

WeftStatus stored_check(const WeftRig *rig, WeftError *error) {
    Matrix3 rotations[2];
    bool is_dual = weft_rig_camera_count(rig) == 2;
    for (int index = 0; is_dual && index < 2; index++) {
        WeftCamera camera;
        weft_rig_get_camera(rig, index, &camera, sizeof camera);
        is_dual = camera.intrinsics.model > WEFT_LENS_MODEL_PINHOLE;
        rotations[index] = rotation_of(&camera);
    }
    if (is_dual && vector_angle(rotations[0].rows[2], rotations[1].rows[2]) > RADIANS(150))
        return WEFT_OK;
    return FAIL(error, WEFT_ERROR_ARGUMENT,
                "a stored rig must have two fisheyes with intrinsics, back to back");
}

/* Returns the circle in which the stored lens holds. */
static Circle stored_circle(const WeftCamera *camera) {
    const WeftIntrinsics *intrinsics = &camera->intrinsics;
    const WeftRect crop = camera->crop;
    if (known_lens_has_crop(camera) && camera->lens == WEFT_LENS_CIRCULAR_FISHEYE)
        return (Circle){{(crop.left + crop.right) / 2.0, (crop.top + crop.bottom) / 2.0},
                        MIN(crop.right - crop.left, crop.bottom - crop.top) / 2.0};
    Optics optics;
    optics_of_camera(&optics, camera);
    const double angle = intrinsics->max_angle ? RADIANS(intrinsics->max_angle) : USUAL_ANGLE;
    const double on_plane = optics_plane_radius(&optics, angle);
    const double radius = on_plane < 0 ? optics.max_radius : fmin(on_plane, optics.max_radius);
    return (Circle){{intrinsics->centre[0], intrinsics->centre[1]},
                    optics.to_frame[0][0] * radius * optics_factor(&optics, radius)};
}

/* Takes the smaller circle, unless that would leave the lens too little. */
static void shrink(const WeftCamera *camera, Circle smaller, Circle *circle) {
    const Lens lens = lens_of_known(camera, circle->radius);
    const double nearest = smaller.radius - distance_2d(smaller.centre, camera->intrinsics.centre);
    if (smaller.radius - distance_2d(smaller.centre, circle->centre) < circle->radius &&
        nearest > 0 && lens_reach(&lens, nearest) > LEAST_ANGLE)
        *circle =
            (Circle){{smaller.centre[0], smaller.centre[1]}, fmin(smaller.radius, circle->radius)};
}

/* The circle lies within the stored one, within the rim, and clear of the other lens's half. */
static Circle choose_circle(const RimSearch *search, int index) {
    const WeftCamera *camera = &search->calib->stored[index];
    Circle circle = stored_circle(camera);
    if (search->found[index]) {
        Picture seen = {.input = search->calib->pictures[index].input};
        picture_set_shape(&seen, &search->rims[index], (double)camera->height / seen.input->height);
        shrink(camera, (Circle){{seen.centre[0], seen.centre[1]}, CLEAR_FRACTION * seen.radius},
               &circle);
    }
    if (search->parts == 2) {
        const int axis = camera->height > camera->width;
        Circle clear = circle;
        clear.radius = fabs(circle.centre[axis] - (MAX(camera->width, camera->height) - 1) / 2.0);
        shrink(camera, clear, &circle);
    }
    return circle;
}

static void crop_to_circle(Calibration *calib, int index, Circle circle) {
    WeftCamera *camera = &calib->stored[index];
    Picture *picture = &calib->pictures[index];
    const int x = (int)lround(circle.centre[0]), y = (int)lround(circle.centre[1]);
    const int radius = (int)CLAMP(circle.radius, 1, WEFT_MAX_SIDE);
    camera->lens = WEFT_LENS_CIRCULAR_FISHEYE;
    camera->crop = (WeftRect){x - radius, y - radius, x + radius, y + radius};
    camera->vignetting_shift[0] = x - camera->width / 2.0;
    camera->vignetting_shift[1] = y - camera->height / 2.0;
    *picture = (Picture){.input = picture->input,
                         .width = camera->width,
                         .height = camera->height,
                         .centre = {x, y},
                         .radius = radius,
                         .diameter = 2 * radius,
                         .lens = index};
}

WeftStatus stored_prepare(Calibration *calib, const Input *inputs, int count, bool *fits) {
    RimSearch search = {.calib = calib, .parts = 2 / count};
    for (int index = 0; index < 2; index++) {
        const Input *input = calib->pictures[index].input = &inputs[index / search.parts];
        WeftCamera *camera = &calib->stored[index];
        weft_rig_get_camera(calib->params->stored, index, camera, sizeof *camera);
        const WeftImage frame = {.width = input->width, .height = input->height};
        if (!(*fits = !known_lens_scale(camera, &input->info, &frame, NULL)))
            return WEFT_OK;
        calib->moments = MAX(calib->moments, input->frame_count);
    }
    calib->dual = true;
    calib->count = 2;
    TRY(rims_find(&search));
    /* One frame may have the second lens's circle first. */
    const double *first = calib->stored[0].intrinsics.centre;
    if (distance_2d(first, search.rims[1].centre) < distance_2d(first, search.rims[0].centre) &&
        count == 1)
        search = (RimSearch){
            calib, 2, {search.rims[1], search.rims[0]}, {search.found[1], search.found[0]}};
    for (int index = 0; index < 2; index++) {
        crop_to_circle(calib, index, choose_circle(&search, index));
        calib->pictures[index].rim_is_assumed = !search.found[index];
    }
    return WEFT_OK;
}

static void set_stored(const Calibration *calib, Camera cameras[2]) {
    for (int index = 0; index < 2; index++)
        cameras[index] =
            (Camera){.rotation = rotation_of(&calib->stored[index]),
                     .lens = lens_of_known(&calib->stored[index], calib->pictures[index].radius),
                     .shares_with = index,
                     .placed = true};
}

/* Tracks corners from where the trial's cameras put them, and fits the stored cameras to those. */
static void search_overlap(Calibration *calib, double reach, Trial *trial) {
    Link *link = &trial->link;
    free(link->matches.items);
    *link = (Link){.pictures = {0, 1}};
    link->tracked = track(calib, link->pictures, &trial->cameras[0], &trial->cameras[1],
                          (TrackParams){reach, MOST_OVERLAP_MATCHES}, &link->matches);
    const int found = link->matches.count;
    set_stored(calib, trial->cameras);
    overlap_fit(&link->matches, trial->cameras);
    overlap_keep_inliers(trial->cameras, &link->matches);
    link->used = link->matches.count >= fmax(LEAST_INLIERS, LEAST_INLIER_FRACTION * found) &&
                 link->tracked.found >= LEAST_FOUND_FRACTION * link->tracked.tried;
}

static Trial try_scale(Calibration *calib, double scale) {
    Trial trial = {0};
    set_stored(calib, trial.cameras);
    for (int side = 0; side < 2; side++)
        lens_set(&trial.cameras[side].lens, LOG_FOCAL, scale);
    search_overlap(calib, 0.03, &trial);
    if (trial.link.used)
        search_overlap(calib, 0.015, &trial);
    return trial;
}

static int count_inliers(const Trial *trial) {
    return trial->link.used ? trial->link.matches.count : 0;
}

/* Another start must do clearly better than the stored scale, and cannot if that finds most. */
static Trial try_scales(Calibration *calib) {
    const double margin = 1.25;
    Trial best = try_scale(calib, 0);
    for (int way = -1; way <= 1; way += 2) {
        if (margin * count_inliers(&best) > best.link.tracked.tried)
            break;
        const Trial other = try_scale(calib, way * OTHER_SCALE);
        const bool is_better = count_inliers(&other) > margin * count_inliers(&best);
        free((is_better ? best : other).link.matches.items);
        best = is_better ? other : best;
    }
    return best;
}

WeftStatus stored_solve(Calibration *calib, Solution **result) {
    Solution *solution = *result = calloc(1, sizeof *solution);
    if (!solution || !(solution->links = calloc(1, sizeof *solution->links)))
        return FAIL_MEMORY(calib->error);
    solution->link_count = 1;
    TRY(calibration_list_pairs(calib));
    TRY(corners_find(calib));
    TRY(calibration_progress(calib, 0.05));
    const Trial best = try_scales(calib);
    solution->links[0] = best.link;
    set_stored(calib, solution->cameras);
    for (int side = 0; best.link.used && side < 2; side++)
        solution->cameras[side] = best.cameras[side];
    return calib->out_of_memory ? FAIL_MEMORY(calib->error) : WEFT_OK;
}

bool stored_explains(const WeftRig *stored, const WeftRig *found) {
    int count, explained = 0;
    const WeftControlPoint *points = weft_rig_control_points(found, &count);
    for (const WeftControlPoint *point = points; point < points + count; point++) {
        double rays[2][3];
        bool is_seen = true;
        for (int side = 0; side < 2; side++)
            is_seen &= weft_rig_to_direction(stored, point->cameras[side], point->x[side],
                                             point->y[side], rays[side]);
        explained += is_seen && vector_angle(rays[0], rays[1]) < EXPLAINED_ANGLE;
    }
    return 2 * explained > count;
}
