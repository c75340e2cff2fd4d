#include "calib/export.h"

#include "calib/picture.h"

/* A circle is cropped to this fraction of its radius, since its very edge is blurred into the
 * surround. */
#define CROP_FRACTION 0.99

WeftLens export_lens(const Picture *picture, const Lens *lens) {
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
    const double *ahead = rotation->rows[2];
    camera->yaw = round_to(DEGREES(exact_atan2(ahead[0], ahead[2])), 1e6);
    camera->pitch = round_to(DEGREES(exact_atan2(-ahead[1], length_2d(ahead[0], ahead[2]))), 1e6);
    const Matrix3 aimed = matrix_from_pose(camera->yaw, camera->pitch, 0);
    camera->roll = round_to(DEGREES(exact_atan2(vector_dot(rotation->rows[0], aimed.rows[1]),
                                                vector_dot(rotation->rows[0], aimed.rows[0]))),
                            1e6);
}

static void set_lens(const Picture *picture, const Lens *lens, WeftCamera *camera) {
    const double half = picture->width / 2.0 / lens->focal;
    camera->lens = export_lens(picture, lens);
    camera->hfov = round_to(2 * DEGREES(lens->fisheye ? half : exact_atan(half)), 1e6);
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

static WeftStatus add_camera(const Calibration *calib, const Solution *solution, int index,
                             WeftRig *rig) {
    const Picture *picture = &calib->pictures[index];
    const Camera *solved = &solution->cameras[index];
    WeftCamera camera;
    weft_camera_defaults(&camera, sizeof camera);
    camera.width = picture->width;
    camera.height = picture->height;
    if (picture->height != picture->input->height)
        camera.input_aspect = (double)picture->width / picture->height;
    camera.time_offset = picture->input->info.time_offset;
    camera.disabled = !solved->placed;
    set_lens(picture, &solved->lens, &camera);
    if (solved->placed) {
        set_pose(&solved->rotation, &camera);
        if (solved->shares_with != index &&
            calib->pictures[solved->shares_with].width == picture->width)
            camera.same_lens_as = solved->shares_with;
    }
    return weft_rig_add_camera(rig, &camera, picture->input->info.name, calib->error);
}

WeftStatus export_solution(const Calibration *calib, const Solution *solution, WeftRig *rig) {
    for (int i = 0; i < calib->count; i++)
        TRY(add_camera(calib, solution, i, rig));
    for (const Link *link = solution->links; link < solution->links + solution->link_count; link++)
        for (int i = 0; i < export_point_count(calib, link); i++) {
            const Match *match = export_point(calib, link, i);
            WeftControlPoint point = {.cameras = {link->pictures[0], link->pictures[1]}};
            for (int side = 0; side < 2; side++) {
                point.x[side] = round_to(match->at[side][0], 1e3);
                point.y[side] = round_to(match->at[side][1], 1e3);
            }
            TRY(weft_rig_add_control_point(rig, &point, calib->error));
        }
    return WEFT_OK;
}
