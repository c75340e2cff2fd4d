/* The warp's and the bands' tables must agree with each other, so whole stitchers are checked. */
#include "../hashes/lenses.h"
#include "base/util.h"
#include "base/vector.h"
#include "checker.h"

#include <math.h>
#include <string.h>
#include <weft/rig.h>
#include <weft/stitch.h>

enum { MOST_CAMERAS = 6 };

static double any_number(Check *check, double low, double high) {
    return low + (high - low) * check_random(check, 0, 1000) / 1000;
}

/* Half of the rounds take one of the formats that have kernels of their own. */
static WeftFormat any_format(Check *check) {
    static const WeftFormat tuned[] = {WEFT_FORMAT_NV12, WEFT_FORMAT_YUV420P, WEFT_FORMAT_P010,
                                       WEFT_FORMAT_YUV420P10};
    if (check_random(check, 0, 1))
        return tuned[check_random(check, 0, COUNT_OF(tuned) - 1)];
    return check_format(check, WEFT_FORMAT_RGB210 - 1);
}

static WeftStitchParams any_params(Check *check) {
    WeftStitchParams params;
    weft_stitch_defaults(&params, sizeof params);
    params.still = !check_random(check, 0, 2);
    params.interp = (WeftInterp)check_random(check, 0, WEFT_INTERP_CUBIC);
    params.seam = (WeftSeamMode)check_random(check, 0, WEFT_SEAM_CENTRE);
    params.blend = check_random(check, 0, 1) ? 0 : (WeftBlendMode)check_random(check, 0, 2);
    params.exposure = (WeftExposureMode)check_random(check, 0, WEFT_EXPOSURE_NONE);
    params.format = check_random(check, 0, 3) ? 0 : any_format(check);
    params.ev = check_random(check, 0, 2) ? 0 : any_number(check, -3, 3);
    params.anchor = params.exposure == WEFT_EXPOSURE_AUTO && !check_random(check, 0, 3);
    params.fills = !check_random(check, 0, 7);
    if (params.fills)
        check_describe(check, "filled, ");
    check_describe(
        check, "still %d, interp %d, seam %d, blend %d, exposure %d, format %d, ev %g, anchor %d; ",
        params.still, params.interp, params.seam, params.blend, params.exposure, params.format,
        params.ev, params.anchor);
    return params;
}

/* The inputs are descriptions without planes, so that no device's plan depends on where the alpha
 * lies. */
static void any_inputs(Check *check, int count, WeftImage *inputs) {
    const WeftFormat format = any_format(check);
    const int largest = check_random(check, 0, 5) ? 200 : 12;
    for (int index = 0; index < count; index++) {
        WeftImage *input = &inputs[index];
        *input = (WeftImage){.format = check_random(check, 0, 15) ? format : any_format(check)};
        input->width = check_random(check, largest / 4, largest);
        input->height = check_random(check, largest / 4, largest);
        input->color.range = (WeftRange)check_random(check, 0, WEFT_RANGE_FULL);
        input->color.siting = (WeftSiting)check_random(check, 0, WEFT_SITING_TOP_LEFT);
        check_describe(check, "%s %dx%d ", weft_format_info(input->format)->name, input->width,
                       input->height);
    }
}

static WeftView any_view(Check *check) {
    WeftView view;
    weft_view_defaults(&view, sizeof view);
    view.width = 2 * check_random(check, 20, 200);
    view.height = view.width / 2;
    if (check_random(check, 0, 1))
        return view;
    view.projection = (WeftProjection)check_random(check, 0, WEFT_PROJECTION_PANINI);
    /* The ground needs a rig of its own, so its turn goes to Panini's other compressions. */
    if (view.projection == WEFT_PROJECTION_GROUND) {
        view.projection = WEFT_PROJECTION_PANINI;
        view.compression = any_number(check, 0, 3);
    }
    view.hfov = any_number(check, 20, 150);
    view.height = check_random(check, 9, view.width);
    if (view.projection == WEFT_PROJECTION_CUBEMAP || view.projection == WEFT_PROJECTION_EAC) {
        view.width = view.width / 6 * 3;
        view.height = view.width / 3 * 2;
    }
    check_describe(check, "to %s ", weft_projection_name(view.projection));
    return view;
}

static WeftView turned(Check *check, WeftView view) {
    view.yaw = any_number(check, -180, 180);
    view.pitch = any_number(check, -90, 90);
    view.roll = any_number(check, -180, 180);
    check_describe(check, "turned ");
    return view;
}

/* A small view of a wide angle reads coarse mip levels. */
static void render_thumbnail(Check *check, WeftStitcher *stitcher, const WeftImage *frames) {
    WeftView view;
    WeftError error;
    weft_view_defaults(&view, sizeof view);
    view.projection =
        (WeftProjection)check_random(check, WEFT_PROJECTION_ORTHOGRAPHIC, WEFT_PROJECTION_THOBY);
    view.hfov = 170;
    view.width = check_random(check, 4, 80);
    view.height = check_random(check, 4, 80);
    const WeftImage output =
        check_image(check, weft_stitcher_output(stitcher, 0)->format, view.width, view.height);
    check_require(weft_stitcher_render(stitcher, frames, &view, &output, &error), &error);
}

/* In a third of the frames, each camera is absent by an even chance. */
static void lose_cameras(Check *check, WeftImage *frames, int count) {
    const bool loses = !check->timing && !check_random(check, 0, 2);
    for (int index = 0; loses && index < count; index++)
        if (check_random(check, 0, 1)) {
            frames[index] = (WeftImage){0};
            check_describe(check, "without %d ", index);
        }
}

/* A logo lies over the nadir of some stitches, and leans to where the view may show it. */
static void lay_logo(Check *check, WeftStitcher *stitcher) {
    WeftError error;
    const WeftFormat format = check_random(check, 0, 1) ? WEFT_FORMAT_RGBA64 : any_format(check);
    const int width = check_random(check, 1, 70), height = check_random(check, 1, 70);
    const WeftImage logo = check_image(check, format, width, height);
    const Matrix3 lean = matrix_from_pose(0, any_number(check, -90, 0), 0);
    double to_rig[9];
    memcpy(to_rig, lean.rows, sizeof to_rig);
    check_describe(check, "with a logo of %dx%d ", width, height);
    check_require(weft_stitcher_set_nadir(stitcher, &logo, any_number(check, 10, 170), &error),
                  &error);
    check_require(weft_stitcher_aim_nadir(stitcher, to_rig, &error), &error);
}

static void roll_shutter(Check *check, WeftStitcher *stitcher) {
    double turns[6];
    for (int entry = 0; entry < 6; entry++)
        turns[entry] = check_random(check, -100, 100) / 1000.0;
    const WeftReadout readout = check_random(check, 0, WEFT_READOUT_LEFTWARDS);
    check_describe(check, "readout %d ", readout);
    WeftError error;
    check_require(weft_stitcher_set_shutter(stitcher, readout, turns, &error), &error);
}

/* The view, which layers lack, may turn after the first frame. */
static void run_frames(Check *check, WeftStitcher *stitcher, const WeftImage *inputs, int count,
                       const WeftView *view) {
    const WeftImage *shape = weft_stitcher_output(stitcher, 0);
    WeftImage frames[MOST_CAMERAS];
    if (view && (check->timing || !check_random(check, 0, 3)))
        lay_logo(check, stitcher);
    const bool is_sphere = view && view->projection != WEFT_PROJECTION_GROUND;
    for (int frame = check->timing ? 1 : check_random(check, 1, 3); frame > 0; frame--) {
        WeftError error;
        for (int index = 0; index < count; index++)
            frames[index] =
                check_image(check, inputs[index].format, inputs[index].width, inputs[index].height);
        lose_cameras(check, frames, count);
        if (is_sphere && !check->timing && !check_random(check, 0, 3))
            roll_shutter(check, stitcher);
        const WeftImage output = check_image(check, shape->format, shape->width, shape->height);
        check_require(weft_stitcher_run(stitcher, frames, &output, &error), &error);
        if (view && frame > 1 && check_random(check, 0, 1)) {
            const WeftView next = turned(check, *view);
            check_require(weft_stitcher_set_view(stitcher, &next, &error), &error);
        }
    }
    if (is_sphere && !check->timing && !check_random(check, 0, 3))
        render_thumbnail(check, stitcher, frames);
    weft_stitcher_destroy(stitcher);
}

/* Camera 0 looks where the view does, so that there is always something to stitch. */
static WeftCamera any_camera(Check *check, const WeftImage *input, int index) {
    WeftCamera camera;
    weft_camera_defaults(&camera, sizeof camera);
    camera.width = input->width;
    camera.height = input->height;
    camera.lens = (WeftLens)check_random(check, 0, WEFT_LENS_EQUIRECT);
    camera.hfov = any_number(check, 70, camera.lens == WEFT_LENS_RECTILINEAR ? 130 : 175);
    if (camera.lens == WEFT_LENS_EQUIRECT && check_random(check, 0, 1))
        camera.hfov = 360;
    camera.yaw = index * any_number(check, -70, 70);
    camera.pitch = index * any_number(check, -20, 20);
    camera.roll = any_number(check, -180, 180);
    if (!check_random(check, 0, 2))
        camera.crop = (WeftRect){1, 0, camera.width, camera.height - 1};
    camera.exposure = any_number(check, -1, 1);
    camera.balance[0] = any_number(check, 0.8, 1.2);
    camera.vignetting[1] = any_number(check, -0.3, 0);
    const bool has_shading = check_random(check, 0, 1);
    for (int color = 0; has_shading && color < 3; color++) {
        const double loss = any_number(check, -0.2, 0.8);
        for (int step = 0; step <= WEFT_SHADING_STEPS; step++)
            camera.shading[color][step] = loss * step / WEFT_SHADING_STEPS;
    }
    return camera;
}

/* Six cameras on a cube's faces, to 3840x1920. */
static int typical_rig(WeftCamera *cameras, WeftImage *inputs, WeftView *view) {
    for (int index = 0; index < 6; index++) {
        inputs[index] = (WeftImage){.format = WEFT_FORMAT_NV12, .width = 1920, .height = 1440};
        weft_camera_defaults(&cameras[index], sizeof *cameras);
        cameras[index].width = 1920;
        cameras[index].height = 1440;
        cameras[index].lens = WEFT_LENS_FISHEYE;
        cameras[index].hfov = 140;
        cameras[index].yaw = index < 4 ? 90 * index : 0;
        cameras[index].pitch = index < 4 ? 0 : index == 4 ? 90 : -90;
    }
    weft_view_defaults(view, sizeof *view);
    view->width = 3840;
    view->height = 1920;
    return 6;
}

/* Gives the cameras positions, and most often lenses of one model. Over the ground they all look
 * down, and `view` becomes a bird's-eye view. */
static void place_cameras(Check *check, WeftRig *rig, WeftView *view) {
    const WeftLensModel model = (WeftLensModel)check_random(check, 0, WEFT_LENS_MODEL_EAC_FACE);
    const bool is_ground = !check_random(check, 0, 3), is_far = check_random(check, 0, 1);
    WeftCamera camera;
    WeftError error;
    for (int index = 0; weft_rig_get_camera(rig, index, &camera, sizeof camera); index++) {
        if (model)
            camera.intrinsics =
                typical_lens(model, camera.width / 2.5, camera.width, camera.height);
        if (model >= WEFT_LENS_MODEL_CUBE_FACE) {
            camera.crop = (WeftRect){.right = camera.width, .bottom = camera.height};
            camera.crop.left = check_random(check, 0, camera.width / 3);
            camera.crop.top = check_random(check, 0, camera.height / 3);
            camera.crop.right -= check_random(check, 0, camera.width / 3);
        }
        for (int axis = 0; axis < 3; axis++)
            camera.position[axis] = any_number(check, -0.05, 0.05);
        camera.pitch -= 70 * is_ground;
        check_require(weft_rig_set_camera(rig, index, &camera, &error), &error);
    }
    check_require(weft_rig_set_distance(rig, is_far ? INFINITY : 2, &error), &error);
    check_require(weft_rig_set_ground(rig, 1, &error), &error);
    if (is_ground) {
        view->projection = WEFT_PROJECTION_GROUND;
        view->extent = any_number(check, 1, 8);
    }
    check_describe(check, "%s lenses, far %d, ground %d; ", weft_lens_model_name(model), is_far,
                   is_ground);
}

static WeftStitcher *new_stitcher(Check *check, const WeftCamera *cameras, const WeftImage *inputs,
                                  int count, WeftStitchParams params, WeftView *view) {
    WeftRig *rig;
    WeftStitcher *stitcher;
    WeftError error;
    check_require(weft_rig_create(&rig, &error), &error);
    for (int index = 0; index < count; index++)
        check_require(weft_rig_add_camera(rig, &cameras[index], NULL, &error), &error);
    if (!check->timing && !check_random(check, 0, 2))
        place_cameras(check, rig, view);
    params.view = view;
    check_require(
        weft_stitcher_create(check->device, rig, inputs, count, &params, &stitcher, &error),
        &error);
    weft_rig_destroy(rig);
    return stitcher;
}

void check_stitch(Check *check) {
    WeftImage inputs[MOST_CAMERAS];
    WeftCamera cameras[MOST_CAMERAS];
    WeftStitchParams params;
    WeftView view;
    int count;
    if (check->timing) {
        weft_stitch_defaults(&params, sizeof params);
        count = typical_rig(cameras, inputs, &view);
    } else {
        params = any_params(check);
        count = check_random(check, 0, 7) ? check_random(check, 1, 4) : MOST_CAMERAS;
        any_inputs(check, count, inputs);
        for (int index = 0; index < count; index++)
            cameras[index] = any_camera(check, &inputs[index], index);
        view = any_view(check);
        params.parallax = check_random(check, 0, 11) ? WEFT_PARALLAX_NONE : WEFT_PARALLAX_FLOW;
    }
    run_frames(check, new_stitcher(check, cameras, inputs, count, params, &view), inputs, count,
               &view);
}

/* A view of the first camera's picture, which is fine enough for several levels of strips. */
static WeftView close_view(Check *check, const WeftCamera *camera) {
    WeftView view;
    weft_view_defaults(&view, sizeof view);
    view.projection = WEFT_PROJECTION_RECTILINEAR;
    view.hfov = MIN(camera->hfov, 90);
    view.width = check_random(check, 60, 160);
    view.height = check_random(check, 40, 90);
    return view;
}

/* Unrelated noise matches nowhere. So all cameras are given one picture, and look nearly the same
 * way: the flow that they need is then the angle between them. */
void check_flow(Check *check) {
    WeftImage inputs[MOST_CAMERAS];
    WeftCamera cameras[MOST_CAMERAS];
    WeftStitchParams params;
    WeftView view;
    WeftError error;
    int count;
    if (check->timing) {
        weft_stitch_defaults(&params, sizeof params);
        count = typical_rig(cameras, inputs, &view);
    } else {
        params = any_params(check);
        count = check_random(check, 0, 15) ? check_random(check, 2, 3) : MOST_CAMERAS;
        const int largest = check_random(check, 0, 7) ? 44 : 110;
        inputs[0] = (WeftImage){.format = any_format(check)};
        inputs[0].width = check_random(check, 32, largest);
        inputs[0].height = check_random(check, 32, largest);
        cameras[0] = any_camera(check, inputs, 0);
        cameras[0].hfov *= cameras[0].hfov < 360 && check_random(check, 0, 1) ? 0.25 : 1;
        for (int index = 1; index < count; index++) {
            const double most = MIN(cameras[0].hfov / 8, 10);
            inputs[index] = inputs[0];
            cameras[index] = cameras[0];
            cameras[index].yaw = any_number(check, -most, most);
            cameras[index].pitch = any_number(check, -most, most);
            cameras[index].roll += any_number(check, -3, 3);
        }
        view = check_random(check, 0, 3) ? close_view(check, cameras) : any_view(check);
        check_describe(check, "%d of %s %dx%d ", count, weft_format_info(inputs->format)->name,
                       inputs->width, inputs->height);
    }
    params.parallax = WEFT_PARALLAX_FLOW;
    WeftStitcher *stitcher = new_stitcher(check, cameras, inputs, count, params, &view);
    const WeftImage *shape = weft_stitcher_output(stitcher, 0);
    for (int frame = 0; frame < (params.still || check->timing ? 1 : 2); frame++) {
        WeftImage frames[MOST_CAMERAS];
        const WeftImage picture = check_image(check, inputs->format, inputs->width, inputs->height);
        const WeftImage output = check_image(check, shape->format, shape->width, shape->height);
        for (int index = 0; index < count; index++)
            frames[index] = picture;
        /* Of two cameras, none can be lost without leaving the flow nothing to do. */
        if (count > 2)
            lose_cameras(check, frames, count);
        check_require(weft_stitcher_run(stitcher, frames, &output, &error), &error);
    }
    weft_stitcher_destroy(stitcher);
}

void check_blend(Check *check) {
    WeftImage inputs[MOST_CAMERAS];
    int positions[2 * MOST_CAMERAS] = {0};
    const int count = check_random(check, 1, 4);
    const WeftStitchParams params = any_params(check);
    any_inputs(check, count, inputs);
    WeftCanvas canvas;
    weft_canvas_defaults(&canvas, sizeof canvas);
    canvas.width = check_random(check, 200, 330);
    canvas.height = check_random(check, 0, 1) ? canvas.width / 2 : check_random(check, 1, 150);
    canvas.wrap = check_random(check, 0, 1);
    canvas.positions = positions;
    for (int at = 2; at < 2 * count; at++)
        positions[at] = check_random(check, -20, at % 2 ? canvas.height : canvas.width);
    WeftStitcher *stitcher;
    WeftError error;
    check_require(weft_stitcher_create_for_layers(check->device, &canvas, inputs, count, &params,
                                                  &stitcher, &error),
                  &error);
    run_frames(check, stitcher, inputs, count, NULL);
}
