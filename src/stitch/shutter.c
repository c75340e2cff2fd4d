#include "stitch/shutter.h"

#include "base/cholesky.h"
#include "base/error.h"
#include "kernels/tiles/shutter.h"
#include "stitch/stitcher.h"

/* Each camera is sampled at this many places along each side. */
enum { SAMPLES = 24, UNDO_ROUNDS = 8 };

/* Past this many radians in half a readout, the warp could fold the sphere. */
#define MOST_TURN 0.25

typedef struct PhaseFit {
    double matrix[SHUTTER_TERMS][SHUTTER_TERMS], vector[SHUTTER_TERMS];
} PhaseFit;

static void add_sample(PhaseFit *fit, const double ray[3], double phase) {
    double terms[SHUTTER_TERMS];
    for (int term = 0; term < SHUTTER_TERMS; term++) {
        float alone[SHUTTER_TERMS] = {0};
        alone[term] = 1;
        terms[term] = readout_phase(alone, (float)ray[0], (float)ray[1], (float)ray[2]);
    }
    for (int row = 0; row < SHUTTER_TERMS; row++) {
        fit->vector[row] += terms[row] * phase;
        for (int column = 0; column <= row; column++)
            fit->matrix[row][column] += terms[row] * terms[column];
        /* A narrow camera leaves most terms open, and large ones would be noisy as floats. */
        fit->matrix[row][row] += 1e-7;
    }
}

static void add_camera(PhaseFit *fit, const CameraMap *map, WeftReadout readout) {
    const int axis = readout >= WEFT_READOUT_RIGHTWARDS ? 0 : 1;
    const int sign = readout == WEFT_READOUT_UPWARDS || readout == WEFT_READOUT_LEFTWARDS ? -1 : 1;
    const CameraCrop *crop = &map->crop;
    const double size[2] = {map->width, map->height};
    for (int row = 0; row < SAMPLES; row++)
        for (int column = 0; column < SAMPLES; column++) {
            const double at[2] = {crop->left +
                                      (crop->right - crop->left) * (column + 0.5) / SAMPLES,
                                  crop->top + (crop->bottom - crop->top) * (row + 0.5) / SAMPLES};
            double ray[3];
            if (camera_map_inside(map, at[0], at[1]) && camera_map_ray(map, at[0], at[1], ray))
                add_sample(fit, ray, sign * (2 * (at[axis] + 0.5) / size[axis] - 1));
        }
}

/* Where cameras overlap but are read at different times, the cubic takes a time between. */
static void fit_phase(const Scene *scene, WeftReadout readout, Shutter *shutter) {
    PhaseFit fit = {0};
    for (int camera = 0; camera < scene->count; camera++)
        if (!scene_is_disabled(scene, camera))
            add_camera(&fit, &scene->maps[camera], readout);
    const bool is_solved = cholesky_solve(fit.matrix[0], SHUTTER_TERMS, fit.vector);
    for (int term = 0; term < SHUTTER_TERMS; term++)
        shutter->phase[term] = is_solved ? (float)fit.vector[term] : 0;
}

WeftStatus weft_stitcher_set_shutter(WeftStitcher *stitcher, WeftReadout readout,
                                     const double turns[6], WeftError *error) {
    if (!stitcher || (unsigned)readout > WEFT_READOUT_LEFTWARDS)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "a stitcher and a direction of readout are needed");
    const Scene *scene = &stitcher->plan.scene;
    if (!scene->is_rig || scene->altitude)
        return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                    "a rolling shutter is corrected only where cameras meet on a sphere");
    Shutter *shutter = &stitcher->view.shutter;
    if (!turns) {
        shutter->is_rolling = false;
        return WEFT_OK;
    }
    const double *first = turns, *last = turns + 3;
    const double most = sqrt(fmax(vector_dot(first, first), vector_dot(last, last)));
    if (!isfinite(vector_dot(first, first) + vector_dot(last, last)))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the shutter's turns are not all numbers");
    if (!shutter->is_rolling || stitcher->readout != readout)
        fit_phase(scene, readout, shutter);
    stitcher->readout = readout;
    shutter->is_rolling = true;
    const double scale = most > MOST_TURN ? MOST_TURN / most : 1;
    for (int axis = 0; axis < 3; axis++) {
        shutter->linear[axis] = (float)(scale * (last[axis] - first[axis]) / 2);
        shutter->square[axis] = (float)(scale * (last[axis] + first[axis]) / 2);
    }
    return WEFT_OK;
}

void shutter_undo(const Shutter *shutter, double ray[3]) {
    const double wanted[3] = {ray[0], ray[1], ray[2]};
    for (int round = 0; shutter->is_rolling && round < UNDO_ROUNDS; round++) {
        Points moved = {{(float)ray[0]}, {(float)ray[1]}, {(float)ray[2]}, {true}};
        roll_rays(shutter, 1, &moved);
        vector_set(ray, ray[0] + wanted[0] - moved.x[0], ray[1] + wanted[1] - moved.y[0],
                   ray[2] + wanted[2] - moved.z[0]);
        vector_normalize(ray);
    }
}
