#include "calib/dual.h"

#include "calib/pair_fit.h"
#include "calib/picture.h"
#include "calib/track.h"

enum { ROLLS = 4, FOVS = 8 };

#define NARROWEST_FOV 188.0
#define FOV_STEP 5.0

typedef struct Trials {
    Calibration *calib;
    double scores[ROLLS * FOVS];
} Trials;

static void set_cameras(const Calibration *calib, double fov, double roll, Camera cameras[2]) {
    const bool hinted = calib->params->fov > 0;
    if (fov == 0)
        fov = hinted ? calib->params->fov : USUAL_DUAL_FOV;
    for (int i = 0; i < 2; i++) {
        const Picture *picture = &calib->pictures[i], *lens = &calib->pictures[picture->lens];
        cameras[i] =
            (Camera){.rotation = matrix_from_pose(180 * i, 0, roll * i),
                     .lens = picture_lens(picture, true, lens->diameter / RADIANS(fov)),
                     .shares_with = picture->lens,
                     .placed = true,
                     .origin = hinted ? WEFT_LENS_ORIGIN_HINTED : WEFT_LENS_ORIGIN_ASSUMED};
        if (calib->knows_lenses)
            cameras[i].lens = picture_known_lens(picture);
    }
}

void dual_set_nominal(const Calibration *calib, double fov, double roll, Solution *solution) {
    set_cameras(calib, fov, roll, solution->cameras);
    solution->hinted = calib->params->fov > 0;
}

bool dual_is_back_to_back(const Solution *solution) {
    const Camera *cameras = solution->cameras;
    return cameras[0].placed && cameras[1].placed &&
           vector_angle(cameras[0].rotation.rows[2], cameras[1].rotation.rows[2]) > RADIANS(168);
}

static double trial_fov(int index) {
    return NARROWEST_FOV + FOV_STEP * (index % FOVS);
}

static double trial_roll(int index) {
    const int quarter = index / FOVS;
    return 90.0 * quarter;
}

static void try_rig(void *context, int index, int worker) {
    (void)worker;
    Trials *trials = context;
    if (trials->calib->knows_lenses && index % FOVS)
        return;
    Camera cameras[2];
    set_cameras(trials->calib, trial_fov(index), trial_roll(index), cameras);
    Matches found = {0};
    track(trials->calib, (const int[]){0, 1}, &cameras[0], &cameras[1], (TrackParams){0.025, 96},
          &found);
    trials->scores[index] = pair_fit(&found, &cameras[0].lens, &cameras[1].lens,
                                     LOOSE_TOLERANCE * trials->calib->pictures[1].diameter)
                                .score;
    free(found.items);
}

WeftStatus dual_search(Calibration *calib, Solution *solution) {
    Trials trials = {.calib = calib};
    TRY(calibration_run(calib, ROLLS * FOVS, try_rig, &trials));
    int best = 0;
    for (int i = 0; i < ROLLS * FOVS; i++)
        best = trials.scores[i] > trials.scores[best] ? i : best;
    dual_set_nominal(calib, trial_fov(best), trial_roll(best), solution);
    return WEFT_OK;
}
