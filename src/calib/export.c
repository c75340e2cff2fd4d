#include "calib/export.h"

#include "calib/picture.h"

#define RIM_SHARE 0.99 /* of a circle: its very edge is blurred into the surround */

WeftLens export_lens(const Picture *picture, const Lens *lens) {
    if (picture->radius)
        return WEFT_LENS_CIRCULAR_FISHEYE;
    return lens->fisheye ? WEFT_LENS_FISHEYE : WEFT_LENS_RECTILINEAR;
}

int export_point_count(const Job *job, const Link *link) {
    return link->used ? MIN(link->matches.count, job->count == 2 ? 100 : 25) : 0;
}

const Match *export_point(const Job *job, const Link *link, int index) {
    return &link->matches.items[index * link->matches.count / export_point_count(job, link)];
}

/* Keeps the file readable; a millionth of a degree is far below a pixel. */
static double tidy(double value, double parts) {
    return round(value * parts) / parts + 0.0;
}

static void set_pose(const Matrix3 *rotation, WeftCamera *camera) {
    const double *ahead = rotation->rows[2];
    camera->yaw = tidy(DEGREES(exact_atan2(ahead[0], ahead[2])), 1e6);
    camera->pitch = tidy(DEGREES(exact_atan2(-ahead[1], length2(ahead[0], ahead[2]))), 1e6);
    const Matrix3 aimed = matrix_from_pose(camera->yaw, camera->pitch, 0);
    camera->roll = tidy(DEGREES(exact_atan2(vector_dot(rotation->rows[0], aimed.rows[1]),
                                            vector_dot(rotation->rows[0], aimed.rows[0]))),
                        1e6);
}

static void set_lens(const Picture *picture, const Lens *lens, WeftCamera *camera) {
    const double half = picture->width / 2.0 / lens->focal;
    camera->lens = export_lens(picture, lens);
    camera->hfov = tidy(2 * DEGREES(lens->fisheye ? half : exact_atan(half)), 1e6);
    for (int term = 0; term < 3; term++)
        camera->distortion[term] = tidy(lens->values[DISTORTION_A + term], 1e8);
    camera->shift[0] = tidy(lens->values[CENTRE_X] - (picture->width - 1) / 2.0, 1e4);
    camera->shift[1] = tidy(lens->values[CENTRE_Y] - (picture->height - 1) / 2.0, 1e4);
    if (picture->radius) {
        const int x = (int)lround(picture->centre[0]), y = (int)lround(picture->centre[1]);
        const int radius = (int)(RIM_SHARE * picture->radius);
        camera->crop = (WeftRect){x - radius, y - radius, x + radius, y + radius};
        /* Light falls off round the circle's middle, which need not be the frame's. */
        camera->vignetting_shift[0] = x - picture->width / 2.0;
        camera->vignetting_shift[1] = y - picture->height / 2.0;
    }
}

static WeftStatus add_camera(const Job *job, const Solution *solution, int index, WeftRig *rig) {
    const Picture *picture = &job->pictures[index];
    const Camera *solved = &solution->cameras[index];
    WeftCamera camera;
    weft_camera_defaults(&camera, sizeof camera);
    camera.width = picture->width;
    camera.height = picture->height;
    if (picture->height != picture->input->height)
        camera.input_aspect = (double)picture->width / picture->height;
    camera.time_offset = picture->input->about.time_offset;
    camera.disabled = !solved->placed;
    set_lens(picture, &solved->lens, &camera);
    if (solved->placed) {
        set_pose(&solved->rotation, &camera);
        if (solved->shares_with != index &&
            job->pictures[solved->shares_with].width == picture->width)
            camera.same_lens_as = solved->shares_with;
    }
    return weft_rig_add_camera(rig, &camera, picture->input->about.name, job->error);
}

WeftStatus export_solution(const Job *job, const Solution *solution, WeftRig *rig) {
    for (int i = 0; i < job->count; i++)
        TRY(add_camera(job, solution, i, rig));
    for (const Link *link = solution->links; link < solution->links + solution->link_count; link++)
        for (int i = 0; i < export_point_count(job, link); i++) {
            const Match *match = export_point(job, link, i);
            WeftControlPoint point = {.cameras = {link->pictures[0], link->pictures[1]}};
            for (int side = 0; side < 2; side++) {
                point.x[side] = tidy(match->at[side][0], 1e3);
                point.y[side] = tidy(match->at[side][1], 1e3);
            }
            TRY(weft_rig_add_control_point(rig, &point, job->error));
        }
    return WEFT_OK;
}
