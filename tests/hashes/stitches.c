/* Whole stitches of the scene in scene.c, stills and videos. */
#include "hashes.h"
#include "scene.h"

#include <string.h>

enum { MAX_CAMERAS = 6, MAX_FRAMES = 7, MAX_OUTPUTS = 2 };

typedef struct Layout {
    int count, side, focal;
    bool stereographic;
    double hfov; /* It follows from the side and the focal length. */
    int turns[MAX_CAMERAS][2];
} Layout;

static const Layout dual = {2, 192, 38, true, 206.5, {{0, 0}, {2, 0}}};
static const Layout cube = {6,     112,   36,
                            false, 114.5, {{0, 0}, {1, 0}, {2, 0}, {3, 0}, {0, 1}, {0, -1}}};
static const Layout arc = {3, 112, 36, false, 114.5, {{0, 0}, {1, 0}, {2, 0}}};
static const Layout dual_brackets = {4, 192, 38, true, 206.5, {{0, 0}, {0, 0}, {2, 0}, {2, 0}}};

typedef struct Stitch {
    const char *name;
    const Layout *layout;
    WeftFormat input;
    int frames; /* One frame is stitched as a still. */
    WeftStitchParams params;
    WeftView view; /* Without a width, it is the whole sphere. */
    bool view_moves;
    bool has_logo;      /* The first picture lies on the nadir, which leans in the third frame. */
    bool is_modelled;   /* The lenses are Mei's, and have positions 2 m from the scene. */
    WeftLensModel face; /* If this is set, each camera is such a face, cut from its picture. */
    int overexposure; /* Every second camera's gain is this many 256ths higher, so that it clips. */
} Stitch;

static const Stitch stitches[] = {
    /* With nothing learnt from the overlaps, this pins the warp alone. */
    {"still_warp_only", &cube, WEFT_FORMAT_RGB24, 1,
     .params = {.seam = WEFT_SEAM_CENTRE,
                .blend = WEFT_BLEND_NONE,
                .exposure = WEFT_EXPOSURE_NONE}},
    {"still_cube_rgb24", &cube, WEFT_FORMAT_RGB24, .frames = 1},
    {"still_dual_rgba64", &dual, WEFT_FORMAT_RGBA64, .frames = 1},
    {"still_cube_bayer", &cube, WEFT_FORMAT_BAYER_RGGB16, .frames = 1},
    {"still_small_eac", &cube, WEFT_FORMAT_YUV444P, 1, .params = {.format = WEFT_FORMAT_RGB24},
     .view = {.projection = WEFT_PROJECTION_EAC, .width = 96, .height = 64, .hfov = 360}},
    {"video_dual_nv12", &dual, WEFT_FORMAT_NV12, .frames = MAX_FRAMES},
    {"video_dual_nv12_held_seams", &dual, WEFT_FORMAT_NV12, MAX_FRAMES,
     .params = {.seam = WEFT_SEAM_HOLD}},
    {"video_cube_yuv420p_and_copy", &cube, WEFT_FORMAT_YUV420P, MAX_FRAMES,
     .params = {.copy_factors = {2}}},
    {"video_cube_moving_view", &cube, WEFT_FORMAT_NV12, MAX_FRAMES, .view_moves = true},
    {"video_flat_view_p010", &dual, WEFT_FORMAT_P010, 4, .params = {.blend = WEFT_BLEND_FEATHER},
     .view = {.projection = WEFT_PROJECTION_RECTILINEAR,
              .width = 160,
              .height = 90,
              .hfov = 100,
              .yaw = 80,
              .pitch = 10,
              .roll = 5}},
    {"still_clipped_rgb48", &cube, WEFT_FORMAT_RGB24, 1, .params = {.format = WEFT_FORMAT_RGB48},
     .overexposure = 220},
    {"video_clipped_nv12", &dual, WEFT_FORMAT_NV12, 4, .params = {.ev = 0.5, .anchor = 1},
     .overexposure = 220},
    {"still_brackets", &dual_brackets, WEFT_FORMAT_RGB24, 1, .overexposure = 220},
    {"still_flow_rgba64", &dual, WEFT_FORMAT_RGBA64, 1, .params = {.parallax = WEFT_PARALLAX_FLOW}},
    {"video_flow_dual_nv12", &dual, WEFT_FORMAT_NV12, 4,
     .params = {.parallax = WEFT_PARALLAX_FLOW}},
    {"video_flow_cube_moving_view", &cube, WEFT_FORMAT_YUV420P, 4,
     .params = {.parallax = WEFT_PARALLAX_FLOW}, .view_moves = true},
    {"video_flow_modelled", &dual, WEFT_FORMAT_NV12, 2, .params = {.parallax = WEFT_PARALLAX_FLOW},
     .is_modelled = true},
    {"still_ground", &dual, WEFT_FORMAT_RGB24, 1, .is_modelled = true,
     .view = {.projection = WEFT_PROJECTION_GROUND,
              .width = 96,
              .height = 128,
              .hfov = 90,
              .extent = 4}},
    {"video_eac_faces", &cube, WEFT_FORMAT_NV12, 2, .view_moves = true,
     .face = WEFT_LENS_MODEL_EAC_FACE},
    {"video_logo_and_copy", &dual, WEFT_FORMAT_NV12, 4, .params = {.copy_factors = {2}},
     .has_logo = true},
    {"still_filled", &arc, WEFT_FORMAT_RGB24, 1, .params = {.fills = true}},
    {"video_filled_moving_view", &arc, WEFT_FORMAT_NV12, 4, .params = {.fills = true},
     .view_moves = true},
};

const char *stitch_name(int index) {
    return index < COUNT_OF(stitches) ? stitches[index].name : NULL;
}

bool stitch_is_video(int index) {
    return stitches[index].frames > 1;
}

typedef struct Frame {
    WeftImage inputs[MAX_CAMERAS], outputs[MAX_OUTPUTS];
} Frame;

/* Each stitch is filmed once, and its pictures serve every device until the program ends. */
static const WeftImage *filmed(Run *run, int index, int frame) {
    static WeftImage pictures[COUNT_OF(stitches)][MAX_FRAMES][MAX_CAMERAS];
    const Layout *layout = stitches[index].layout;
    WeftImage *images = pictures[index][frame];
    for (int number = 0; number < layout->count && !images[number].width; number++) {
        /* The second camera brightens, so that the exposure has something to follow. */
        const SceneCamera camera = {.stereographic = layout->stereographic,
                                    .focal = layout->focal,
                                    .yaw = layout->turns[number][0],
                                    .pitch = layout->turns[number][1],
                                    .gain = 256 - number % 3 * 24 + (number == 1 ? 3 * frame : 0) +
                                            number % 2 * stitches[index].overexposure};
        images[number] = new_image(run, stitches[index].input, layout->side, layout->side);
        scene_film(&camera, stitch_is_video(index) ? frame : 3, &images[number]);
    }
    return images;
}

/* With a xi of 1, Mei's model is the stereographic projection. */
static void set_model(WeftCamera *camera, const Layout *layout, int index) {
    const double focal = 2 * layout->focal, centre = (layout->side - 1) / 2.0;
    camera->intrinsics = (WeftIntrinsics){WEFT_LENS_MODEL_MEI,
                                          {focal, focal},
                                          {centre, centre},
                                          .terms = {1, 0.002, 0, 0.001, -0.001}};
    camera->position[1] = 0.01 * index;
    camera->position[2] = index ? -0.05 : 0.05;
}

static void set_face(WeftCamera *camera, const Layout *layout, WeftLensModel model) {
    const int start = layout->side / 2 - layout->focal, end = layout->side - start;
    const double focal = layout->focal / 0.785, centre = (layout->side - 1) / 2.0;
    camera->intrinsics = (WeftIntrinsics){model, {focal, focal}, .centre = {centre, centre}};
    camera->crop = (WeftRect){start, start, end, end};
}

static WeftRig *new_rig(Run *run, const Stitch *stitch) {
    const Layout *layout = stitch->layout;
    WeftRig *rig;
    require(run, weft_rig_create(&rig, &run->error));
    for (int index = 0; index < layout->count; index++) {
        WeftCamera camera;
        weft_camera_defaults(&camera, sizeof camera);
        camera.width = camera.height = layout->side;
        camera.lens = layout->stereographic ? WEFT_LENS_STEREOGRAPHIC : WEFT_LENS_RECTILINEAR;
        camera.hfov = layout->hfov;
        camera.yaw = 90 * layout->turns[index][0];
        camera.pitch = 90 * layout->turns[index][1];
        camera.roll = 0.25 * index; /* No real rig is exactly as its file says. */
        if (stitch->is_modelled)
            set_model(&camera, layout, index);
        if (stitch->face)
            set_face(&camera, layout, stitch->face);
        require(run, weft_rig_add_camera(rig, &camera, NULL, &run->error));
    }
    require(run, weft_rig_set_distance(rig, 2, &run->error));
    require(run, weft_rig_set_ground(rig, 1, &run->error));
    return rig;
}

static WeftView view_of(const Stitch *stitch, int frame) {
    WeftView view =
        stitch->view.width ? stitch->view : (WeftView){.width = 384, .height = 192, .hfov = 360};
    view.size = sizeof view;
    view.stretch = 1;
    if (stitch->view_moves) {
        view.yaw = 31 * frame;
        view.pitch = 17 * frame;
        view.roll = -11 * frame;
        view.hfov -= 40 * frame;
    }
    return view;
}

static WeftStitcher *new_stitcher(Run *run, int index) {
    const Stitch *stitch = &stitches[index];
    const WeftView view = view_of(stitch, 0);
    WeftStitchParams params = stitch->params;
    params.size = sizeof params;
    params.view = &view;
    params.still = !stitch_is_video(index);
    WeftRig *rig = new_rig(run, stitch);
    WeftStitcher *stitcher;
    require(run, weft_stitcher_create(run->device, rig, filmed(run, index, 0),
                                      stitch->layout->count, &params, &stitcher, &run->error));
    weft_rig_destroy(rig);
    require(run, stitch->has_logo &&
                     weft_stitcher_set_nadir(stitcher, filmed(run, index, 0), 70, &run->error));
    return stitcher;
}

static WeftImage new_image_like(Run *run, const WeftImage *model, WeftMemory memory) {
    WeftImage image = {model->format, model->width, model->height, .memory = memory};
    require(run, weft_device_alloc_image(run->device, &image, &run->error));
    return image;
}

/* Host frames are copied without the device, whose copies would wait for the frames in flight. */
static void fill_image(Run *run, const WeftImage *source, const WeftImage *target) {
    if (target->memory != WEFT_MEMORY_HOST) {
        require(run, weft_device_copy_image(run->device, source, target, &run->error));
        return;
    }
    for (int plane = 0; weft_image_rows(source, plane); plane++)
        for (int row = 0; row < weft_image_rows(source, plane); row++)
            memcpy(image_row(target, plane, row), image_row(source, plane, row),
                   weft_image_row_bytes(source, plane));
}

static void hash_outputs(Run *run, const Frame *frame) {
    for (int index = 0; index < MAX_OUTPUTS && frame->outputs[index].width; index++) {
        const WeftImage *output = &frame->outputs[index];
        if (output->memory == WEFT_MEMORY_HOST) {
            hash_image(run, output);
            continue;
        }
        WeftImage copy = new_image(run, output->format, output->width, output->height);
        require(run, weft_device_copy_image(run->device, output, &copy, &run->error));
        hash_image(run, &copy);
        weft_image_free(&copy);
    }
}

/* There is one set of buffers for each frame in flight, and each is filled again as soon as its
 * wait returns. So a stitcher that touches a frame after that gives another hash. */
void run_stitch(Run *run, int index, Delivery delivery) {
    const int cameras = stitches[index].layout->count, frames = stitches[index].frames;
    const int depth = delivery.in_flight ? delivery.in_flight : 1;
    const WeftMemory memory =
        delivery.on_device ? weft_device_info(run->device)->memory : WEFT_MEMORY_HOST;
    WeftStitcher *stitcher = new_stitcher(run, index);
    Frame slots[WEFT_MAX_IN_FLIGHT] = {0};
    for (Frame *slot = slots; slot < slots + depth; slot++) {
        for (int camera = 0; camera < cameras; camera++)
            slot->inputs[camera] = new_image_like(run, &filmed(run, index, 0)[camera], memory);
        for (int output = 0; weft_stitcher_output(stitcher, output); output++)
            slot->outputs[output] =
                new_image_like(run, weft_stitcher_output(stitcher, output), memory);
    }
    for (int frame = 0; frame < frames + depth; frame++) {
        const Frame *slot = &slots[frame % depth];
        if (frame >= depth) {
            require(run, delivery.in_flight && weft_stitcher_wait(stitcher, &run->error));
            hash_outputs(run, slot);
        }
        if (frame >= frames)
            continue;
        for (int camera = 0; camera < cameras; camera++)
            fill_image(run, &filmed(run, index, frame)[camera], &slot->inputs[camera]);
        const double leaning[9] = {1, 0, 0, 0, 0.8, -0.6, 0, 0.6, 0.8};
        require(run, frame == 2 && weft_stitcher_aim_nadir(stitcher, leaning, &run->error));
        const WeftView view = view_of(&stitches[index], frame);
        require(run,
                stitches[index].view_moves && weft_stitcher_set_view(stitcher, &view, &run->error));
        require(run, (delivery.in_flight ? weft_stitcher_submit : weft_stitcher_run)(
                         stitcher, slot->inputs, slot->outputs, &run->error));
    }
    weft_stitcher_destroy(stitcher);
    for (Frame *slot = slots; slot < slots + depth; slot++) {
        for (int camera = 0; camera < cameras; camera++)
            weft_device_free_image(run->device, &slot->inputs[camera]);
        for (int output = 0; output < MAX_OUTPUTS && slot->outputs[output].width; output++)
            weft_device_free_image(run->device, &slot->outputs[output]);
    }
}
