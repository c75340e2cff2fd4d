#include "calib/export.h"

#include "calib/flat/flat.h"
#include "calib/picture.h"

/* A circle is cropped to this fraction of its radius, since its very edge is blurred into the
 * surround. */
#define CROP_FRACTION 0.99

WeftLens export_lens(const Picture *picture, const Lens *lens) {
    if (lens->known && lens->optics.model == WEFT_LENS_MODEL_HUGIN)
        return lens->known->lens;
    if (picture->radius)
        return WEFT_LENS_CIRCULAR_FISHEYE;
    return lens->fisheye ? WEFT_LENS_FISHEYE : WEFT_LENS_RECTILINEAR;
}

int export_point_count(const Calibration *calib, const Link *link) {
    return link->used ? MIN(link->matches.count, calib->count == 2 ? 100 : 25) : 0;
}

const Match *export_point(const Calibration *calib, const Link *link, int index) {
    return &link->matches.items[index * link->matches.count / export_point_count(calib, link)];
}

/* Rounds to a multiple of 1 / parts, which keeps the file readable. A millionth of a degree is far
 * less than a pixel. */
static double round_to(double value, double parts) {
    return round(value * parts) / parts + 0.0;
}

static void set_pose(const Matrix3 *rotation, WeftCamera *camera) {
    matrix_to_pose(rotation, &camera->yaw, &camera->pitch, &camera->roll);
    camera->yaw = round_to(camera->yaw, 1e6);
    camera->pitch = round_to(camera->pitch, 1e6);
    camera->roll = round_to(camera->roll, 1e6);
}

double export_fov(const Lens *lens, int width) {
    const double half = width / 2.0 / lens->focal;
    return round_to(2 * DEGREES(lens->fisheye ? half : exact_atan(half)), 1e6);
}

static void set_guessed_lens(const Picture *picture, const Lens *lens, WeftCamera *camera) {
    weft_camera_defaults(camera, sizeof *camera);
    camera->width = picture->width;
    camera->height = picture->height;
    if (picture->height != picture->input->height)
        camera->input_aspect = (double)picture->width / picture->height;
    camera->lens = export_lens(picture, lens);
    camera->hfov = export_fov(lens, picture->width);
    for (int term = 0; term < 3; term++)
        camera->distortion[term] = round_to(lens->values[DISTORTION_A + term], 1e8);
    camera->shift[0] = round_to(lens->values[CENTRE_X] - (picture->width - 1) / 2.0, 1e4);
    camera->shift[1] = round_to(lens->values[CENTRE_Y] - (picture->height - 1) / 2.0, 1e4);
    if (picture->radius) {
        const int x = (int)lround(picture->centre[0]), y = (int)lround(picture->centre[1]);
        const int radius = (int)(CROP_FRACTION * picture->radius);
        camera->crop = (WeftRect){x - radius, y - radius, x + radius, y + radius};
        /* Vignetting is centred on the circle, which need not be in the middle of the frame. */
        camera->vignetting_shift[0] = x - picture->width / 2.0;
        camera->vignetting_shift[1] = y - picture->height / 2.0;
    }
}

/* Returns the first shot of this picture, if that comes before the shot `index`, or else -1. */
static int earlier_shot(const Shots *shots, int picture, int index) {
    for (int other = 0; other < index; other++)
        if (shots->items[other].picture == picture)
            return other;
    return -1;
}

/* Returns the mean exposure value of the stacks' middle shots, or NAN unless every shot has one. */
static double mean_exposure(const Shots *shots) {
    double sum = 0;
    int count = 0;
    for (const Shot *shot = shots->items; shot < shots->items + shots->count; shot++) {
        const double value = shots->inputs[shot->input].info.exposure_value;
        if (isnan(value))
            return NAN;
        sum += shot->is_middle ? value : 0;
        count += shot->is_middle;
    }
    return sum / count;
}

static WeftCamera camera_of(const Calibration *calib, const Solution *solution, const Shots *shots,
                            int index) {
    const Shot *shot = &shots->items[index];
    const Picture *picture = &calib->pictures[shot->picture];
    const Camera *solved = &solution->cameras[shot->picture];
    WeftCamera camera;
    if (solved->lens.known)
        camera = lens_camera(&solved->lens);
    else
        set_guessed_lens(picture, &solved->lens, &camera);
    camera.time_offset = shots->inputs[shot->input].info.time_offset;
    camera.disabled = !solved->placed;
    camera.same_stack_as = earlier_shot(shots, shot->picture, index);
    if (!solved->placed)
        return camera;
    const Matrix3 rotation = matrix_product(&shot->turn, &solved->rotation);
    set_pose(&rotation, &camera);
    if (solved->faces_plane)
        flat_export_camera(solved, &rotation, &camera);
    const bool shares_lens = calib->pictures[solved->shares_with].width == picture->width;
    camera.same_lens_as =
        shares_lens ? earlier_shot(shots, solved->shares_with, index) : camera.same_stack_as;
    return camera;
}

static WeftStatus add_point(WeftRig *rig, int first, int second, const Match *match,
                            WeftError *error) {
    WeftControlPoint point = {.cameras = {first, second}};
    for (int side = 0; side < 2; side++) {
        point.x[side] = round_to(match->at[side][0], 1e3);
        point.y[side] = round_to(match->at[side][1], 1e3);
    }
    return weft_rig_add_control_point(rig, &point, error);
}

static WeftStatus add_points(const Calibration *calib, const Solution *solution, const Shots *shots,
                             WeftRig *rig) {
    for (const Link *link = solution->links; link < solution->links + solution->link_count; link++)
        for (int i = 0; i < export_point_count(calib, link); i++)
            TRY(add_point(rig, shots->of_picture[link->pictures[0]],
                          shots->of_picture[link->pictures[1]], export_point(calib, link, i),
                          calib->error));
    for (int index = 0; index < shots->count; index++) {
        const Shot *shot = &shots->items[index];
        for (int i = 0; i < shot->point_count; i++)
            TRY(add_point(rig, shot->parent, index, &shot->points[i], calib->error));
    }
    return WEFT_OK;
}

WeftStatus export_solution(const Calibration *calib, const Solution *solution, const Shots *shots,
                           WeftRig *rig) {
    const double exposure = mean_exposure(shots);
    for (int index = 0; index < shots->count; index++) {
        const WeftCalibrateInput *info = &shots->inputs[shots->items[index].input].info;
        WeftCamera camera = camera_of(calib, solution, shots, index);
        if (!isnan(exposure))
            camera.exposure = round_to(info->exposure_value, 1e4);
        TRY(weft_rig_add_camera(rig, &camera, info->name, calib->error));
        if (info->mask)
            TRY(weft_rig_set_mask(rig, index, info->mask, calib->error));
    }
    if (!isnan(exposure))
        TRY(weft_rig_set_exposure(rig, round_to(exposure, 1e4), calib->error));
    return add_points(calib, solution, shots, rig);
}
