#include "calib/lone_stack.h"

#include "calib/export.h"
#include "calib/level.h"
#include "calib/picture.h"

enum { FOCAL_STEPS = 36, STEPS_AN_OCTAVE = 8 };

/* This is a fraction of the diameter. A fisheye of it sees 290 degrees from corner to corner. */
#define SHORTEST_FOCAL 0.2
/* Another lens must explain the matches this much better than the hinted or the usual one. */
#define CLEAR_GAIN 1.05

/* A turn of the hand moves the edges of a wide picture further than its middle, which shows the
 * lens. On a tripod, any lens will do. */
static Camera choose_camera(const Calibration *calib, const Stacks *stacks) {
    const Picture *picture = calib->pictures;
    if (calib->knows_lenses)
        return (Camera){.rotation = IDENTITY, .lens = picture_known_lens(picture), .placed = true};
    const WeftLensHint hint = calib->params->lens;
    const bool is_fisheye = hint == WEFT_LENS_HINT_FISHEYE || calib->params->fov >= 179;
    const bool may_be_fisheye = hint != WEFT_LENS_HINT_RECTILINEAR && hint != WEFT_LENS_HINT_FLAT;
    const double hinted = picture->hinted_focal[is_fisheye];
    const double focal = hinted > 0 ? hinted : usual_focal(is_fisheye) * picture->diameter;
    Camera camera = {.rotation = IDENTITY,
                     .lens = picture_lens(picture, is_fisheye, focal),
                     .placed = true,
                     .origin = hinted > 0 ? WEFT_LENS_ORIGIN_HINTED : WEFT_LENS_ORIGIN_ASSUMED};
    double best = CLEAR_GAIN * shots_score_lens(picture, &camera.lens, stacks) + 1;
    for (int fisheye = is_fisheye; fisheye <= may_be_fisheye; fisheye++) {
        for (int step = 0; step < FOCAL_STEPS; step++) {
            const double share = SHORTEST_FOCAL * exact_exp2((double)step / STEPS_AN_OCTAVE);
            const Lens lens = picture_lens(picture, fisheye, share * picture->diameter);
            const double score =
                shots_score_lens(picture, &lens, stacks) / (fisheye == is_fisheye ? 1 : CLEAR_GAIN);
            if (score <= best)
                continue;
            best = score;
            camera.lens = lens;
            camera.origin = WEFT_LENS_ORIGIN_MEASURED;
        }
    }
    return camera;
}

static WeftView view_of(const Picture *picture, const Lens *lens) {
    const bool is_turned = picture->input->info.orientation >= 5;
    WeftView view;
    weft_view_defaults(&view, sizeof view);
    view.projection = lens->fisheye ? WEFT_PROJECTION_FISHEYE : WEFT_PROJECTION_RECTILINEAR;
    view.width = is_turned ? picture->height : picture->width;
    view.height = is_turned ? picture->width : picture->height;
    view.hfov = fmin(export_fov(lens, view.width), 360);
    return view;
}

/* A bracket of finished spheres stays a sphere. The stitcher finds any turn between them. */
static WeftStatus make_spheres(WeftRig *rig, Report *report, WeftView *view, WeftError *error) {
    view->projection = WEFT_PROJECTION_EQUIRECT;
    view->hfov = 360;
    for (int index = 0; index < weft_rig_camera_count(rig); index++) {
        WeftCamera camera;
        weft_rig_get_camera(rig, index, &camera, sizeof camera);
        camera.lens = report->cameras[index].lens = WEFT_LENS_EQUIRECT;
        camera.hfov = report->cameras[index].fov = view->hfov;
        TRY(weft_rig_set_camera(rig, index, &camera, error));
    }
    return WEFT_OK;
}

static WeftStatus solve_stack(Calibration *calib, const Stacks *stacks, Solution *solution,
                              Shots *shots, Report *report, WeftRig *rig) {
    const Picture *picture = calib->pictures;
    const bool is_sphere = !calib->knows_lenses && picture->input->kind == WEFT_PICTURE_EQUIRECT &&
                           picture->width == 2 * picture->height &&
                           picture->input->info.orientation < 5;
    TRY(shots_list(calib, stacks, stacks->middle, shots));
    solution->cameras[0] = choose_camera(calib, stacks);
    level_solution(calib, solution);
    if (!is_sphere)
        shots_find_turns(calib, solution, stacks, shots);
    report_cameras(calib, solution, report);
    report_shots(calib, shots, report);
    TRY(export_solution(calib, solution, shots, rig));
    WeftView view = view_of(picture, &solution->cameras[0].lens);
    if (is_sphere)
        TRY(make_spheres(rig, report, &view, calib->error));
    return weft_rig_set_view(rig, &view, calib->error);
}

WeftStatus lone_stack_solve(Calibration *calib, const Stacks *stacks, const Input *middle,
                            Shots *shots, Report *report, WeftRig *rig) {
    const double aspect = middle->info.aspect;
    calib->count = calib->moments = 1;
    if (calib->knows_lenses)
        picture_of_known(middle, calib->pictures);
    else
        picture_of_whole(middle, aspect > 0 ? middle->width / aspect / middle->height : 1,
                         calib->pictures);
    picture_set_hint(calib->pictures, calib->params->fov);
    Solution *solution = calloc(1, sizeof *solution);
    if (!solution)
        return FAIL_MEMORY(calib->error);
    const WeftStatus status = solve_stack(calib, stacks, solution, shots, report, rig);
    solution_destroy(solution);
    return status;
}
