/* The jobs of the core library. */
#include "trial.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define IMAGE(format_, width_, height_)                                                            \
    { .format = WEFT_FORMAT_##format_, .width = (width_), .height = (height_) }

static WeftStatus convert(Trial *trial, WeftError *error) {
    WeftImage source = IMAGE(NV12, 97, 65), target = IMAGE(RGBA, 97, 65);
    TRY(trial_image(trial, MEMORY_PINNED, &source, error));
    TRY(trial_image(trial, MEMORY_DEVICE, &target, error));
    TRY(weft_convert(trial->device, &source, &target, error));
    return trial_note_image(trial, &target, error);
}

static WeftStatus scale(Trial *trial, WeftError *error) {
    WeftImage large = IMAGE(YUV420P, 322, 242), small = IMAGE(YUV420P, 161, 121);
    TRY(trial_image(trial, MEMORY_HOST, &large, error));
    TRY(trial_image(trial, MEMORY_HOST, &small, error));
    TRY(weft_scale_down(trial->device, &large, &small, 2, NULL, error));
    TRY(weft_scale_up(trial->device, &small, &large, NULL, error));
    return trial_note_image(trial, &large, error);
}

static WeftStatus edges(Trial *trial, WeftError *error) {
    WeftImage source = IMAGE(RGB24, 161, 121), target = IMAGE(GRAY, 161, 121);
    WeftEdgesParams params;
    weft_edges_defaults(&params, sizeof params);
    params.dump = trial_note_dump;
    params.user = trial;
    TRY(trial_image(trial, MEMORY_HOST, &source, error));
    TRY(trial_image(trial, MEMORY_HOST, &target, error));
    TRY(weft_edges(trial->device, &source, &target, &params, error));
    return trial_note_image(trial, &target, error);
}

static WeftStatus demosaic_in_tiles(Trial *trial, WeftError *error) {
    WeftImage source = IMAGE(BAYER_GRBG16, 70, 50), target = IMAGE(RGB48, 70, 50);
    WeftDemosaicParams params;
    weft_demosaic_defaults(&params, sizeof params);
    params.memory_limit = 24 << 10;
    params.dump = trial_note_dump;
    params.user = trial;
    TRY(trial_image(trial, MEMORY_HOST, &source, error));
    TRY(trial_image(trial, MEMORY_HOST, &target, error));
    TRY(weft_demosaic(trial->device, &source, &target, &params, error));
    return trial_note_image(trial, &target, error);
}

/* Three fisheyes in a ring, with a link, a mask, a control point and a comment. */
static const char ring[] = "# a ring\n"
                           "p f2 w128 h64 v360\n"
                           "i w64 h64 f2 v200 y0 p0 r0 S0,64,0,64 n\"a.png\"\n"
                           "i w64 h64 f2 v=0 y120 p5 r0 S0,64,0,64 n\"C:\\pictures\\b.png\"\n"
                           "i w64 h64 f2 v=0 y-120 p0 r3 S0,64,0,64 Eev0.5 n\"c.png\"\n"
                           "k i0 t0 p\"2 20 9 20 9 30\"\n"
                           "c n0 N1 x50 y32 X12 Y33 t0\n";

static WeftStatus change_rig(WeftRig *rig, WeftError *error) {
    WeftCamera camera;
    weft_rig_get_camera(rig, 1, &camera, sizeof camera);
    camera.hfov = 190;
    TRY(weft_rig_set_camera(rig, 1, &camera, error));
    TRY(weft_rig_add_camera(rig, &camera, "d.png", error));
    const WeftControlPoint point = {.cameras = {1, 2}, .x = {50, 12}, .y = {30, 31}};
    TRY(weft_rig_add_control_point(rig, &point, error));
    const WeftPin pin = {.cameras = {0, 1}, .direction = {0.87, 0, 0.5}};
    TRY(weft_rig_add_pin(rig, &pin, error));
    TRY(weft_rig_add_pin(rig, &pin, error));
    TRY(weft_rig_set_pin(rig, 1, &pin, error));
    TRY(weft_rig_remove_pin(rig, 0, error));
    WeftView view;
    weft_rig_get_view(rig, &view, sizeof view);
    TRY(weft_view_resize(&view, 48, 0, error));
    TRY(weft_rig_crop_view(rig, &view, error));
    return weft_rig_set_view(rig, &view, error);
}

static WeftStatus note_rig(Trial *trial, WeftError *error) {
    char *text = NULL;
    WeftRig *copy;
    TRY(weft_rig_copy(trial->rig, &copy, error));
    const WeftStatus status = weft_rig_format(copy, NULL, &text, error);
    weft_rig_destroy(copy);
    TRY(status);
    trial_note_bytes(trial, text, strlen(text));
    weft_free(text);
    return WEFT_OK;
}

static WeftStatus rig_file(Trial *trial, WeftError *error) {
    char path[256];
    snprintf(path, sizeof path, "%s/ring.pto", trial->folder);
    TRY(weft_rig_parse(ring, strlen(ring), path, &trial->rig, error));
    TRY(weft_rig_save(trial->rig, path, error));
    weft_rig_destroy(trial->rig);
    trial->rig = NULL;
    const WeftStatus status = weft_rig_load(path, &trial->rig, error);
    unlink(path);
    TRY(status);
    TRY(change_rig(trial->rig, error));
    return note_rig(trial, error);
}

static WeftStatus rig_from_nothing(Trial *trial, WeftError *error) {
    WeftCamera camera;
    weft_camera_defaults(&camera, sizeof camera);
    camera.width = camera.height = 64;
    TRY(weft_rig_create(&trial->rig, error));
    for (int index = 0; index < 3; index++)
        TRY(weft_rig_add_camera(trial->rig, &camera, NULL, error));
    return note_rig(trial, error);
}

/* Runs a frame, then two at once, then dumps the last. */
static WeftStatus stitch_frames(Trial *trial, WeftImage *inputs, int count, MemoryKind kind,
                                WeftError *error) {
    WeftImage outputs[2][1 + WEFT_MAX_COPIES];
    int output_count = 0;
    for (; weft_stitcher_output(trial->stitcher, output_count); output_count++)
        for (int frame = 0; frame < 2; frame++) {
            outputs[frame][output_count] = *weft_stitcher_output(trial->stitcher, output_count);
            TRY(trial_image(trial, kind, &outputs[frame][output_count], error));
        }
    TRY(weft_stitcher_run(trial->stitcher, inputs, outputs[0], error));
    TRY(trial_image(trial, kind, &inputs[count - 1], error));
    for (int frame = 0; frame < 2; frame++)
        TRY(weft_stitcher_submit(trial->stitcher, inputs, outputs[frame], error));
    for (int frame = 0; frame < 2; frame++) {
        TRY(weft_stitcher_wait(trial->stitcher, error));
        for (int index = 0; index < output_count; index++)
            TRY(trial_note_image(trial, &outputs[frame][index], error));
    }
    return WEFT_OK;
}

static WeftStatus stitch_ring(Trial *trial, WeftImage inputs[3], const WeftStitchParams *params,
                              MemoryKind kind, WeftError *error) {
    TRY(weft_rig_parse(ring, strlen(ring), NULL, &trial->rig, error));
    /* Alpha is read only in host memory, and the result must not depend on the device. */
    for (int index = 0; index < 3; index++)
        TRY(trial_image(trial, inputs[index].format == WEFT_FORMAT_RGBA ? MEMORY_HOST : kind,
                        &inputs[index], error));
    TRY(weft_stitcher_create(trial->device, trial->rig, inputs, 3, params, &trial->stitcher,
                             error));
    return stitch_frames(trial, inputs, 3, kind, error);
}

static WeftStatus stitch_video(Trial *trial, WeftError *error) {
    WeftImage inputs[] = {IMAGE(NV12, 64, 64), IMAGE(NV12, 64, 64), IMAGE(YUV420P, 64, 64)};
    WeftStitchParams params;
    weft_stitch_defaults(&params, sizeof params);
    params.copy_factors[0] = 2;
    TRY(stitch_ring(trial, inputs, &params, MEMORY_PINNED, error));
    /* This view is so small that it needs mip levels that the panorama did not. */
    WeftView view;
    weft_rig_get_view(trial->rig, &view, sizeof view);
    view.pitch = 30;
    TRY(weft_stitcher_set_view(trial->stitcher, &view, error));
    TRY(weft_view_resize(&view, 16, 0, error));
    WeftImage small = {weft_stitcher_output(trial->stitcher, 0)->format, .width = 16, .height = 8};
    TRY(trial_image(trial, MEMORY_HOST, &small, error));
    TRY(weft_stitcher_render(trial->stitcher, inputs, &view, &small, error));
    TRY(weft_stitcher_reset(trial->stitcher, error));
    TRY(weft_stitcher_set_parallax(trial->stitcher, WEFT_PARALLAX_FLOW, error));
    return trial_note_image(trial, &small, error);
}

/* The last input is so large that it is scaled down before the warp. */
static WeftStatus stitch_mixed_still(Trial *trial, WeftError *error) {
    WeftImage inputs[] = {IMAGE(BAYER_RGGB16, 64, 64), IMAGE(RGBA, 64, 64), IMAGE(RGB24, 320, 320)};
    WeftStitchParams params;
    weft_stitch_defaults(&params, sizeof params);
    params.still = true;
    params.blend = WEFT_BLEND_FEATHER;
    params.exposure = WEFT_EXPOSURE_RIG;
    TRY(stitch_ring(trial, inputs, &params, MEMORY_DEVICE, error));
    return weft_stitcher_dump(trial->stitcher, inputs, trial_note_dump, trial, error);
}

/* Two cameras are absent, which leaves a gap to fill. */
static WeftStatus stitch_in_strips(Trial *trial, WeftError *error) {
    WeftImage inputs[] = {IMAGE(RGB24, 64, 64), IMAGE(RGB24, 64, 64), IMAGE(RGB24, 64, 64)};
    WeftImage rows = IMAGE(RGB24, 64, 20);
    WeftView view;
    weft_view_defaults(&view, sizeof view);
    TRY(weft_view_resize(&view, rows.width, 0, error));
    WeftStitchParams params = {sizeof params, &view,
                               .still = true, .seam = WEFT_SEAM_CENTRE,
                               .fills = true, .in_strips = true};
    TRY(weft_rig_parse(ring, strlen(ring), NULL, &trial->rig, error));
    TRY(trial_image(trial, MEMORY_HOST, inputs, error));
    TRY(trial_image(trial, MEMORY_HOST, &rows, error));
    TRY(weft_spool_create(0, &params.spool, error));
    const WeftStatus status = weft_stitcher_create(trial->device, trial->rig, inputs, 3, &params,
                                                   &trial->stitcher, error);
    weft_spool_close(params.spool);
    TRY(status);
    TRY(weft_stitcher_analyse(trial->stitcher, inputs, error));
    TRY(weft_stitcher_draw_rows(trial->stitcher, 5, &rows, error));
    return trial_note_image(trial, &rows, error);
}

static WeftStatus stitch_layers(Trial *trial, WeftError *error) {
    WeftImage inputs[] = {IMAGE(RGBA, 64, 48), IMAGE(RGBA, 64, 40)};
    const int positions[] = {0, 0, 36, 8};
    const WeftCanvas canvas = {sizeof canvas, 100, 48, false, positions};
    WeftStitchParams params;
    weft_stitch_defaults(&params, sizeof params);
    params.seam = WEFT_SEAM_HOLD;
    params.follows_alpha = true;
    for (int index = 0; index < 2; index++)
        TRY(trial_image(trial, MEMORY_HOST, &inputs[index], error));
    TRY(weft_stitcher_create_for_layers(trial->device, &canvas, inputs, 2, &params,
                                        &trial->stitcher, error));
    return stitch_frames(trial, inputs, 2, MEMORY_HOST, error);
}

const Job jobs[] = {
    {"convert", convert, false},
    {"scale", scale, false},
    {"edges", edges, false},
    {"demosaic_in_tiles", demosaic_in_tiles, false},
    {"rig_file", rig_file, true},
    {"rig_from_nothing", rig_from_nothing, true},
    {"stitch_video", stitch_video, false},
    {"stitch_mixed_still", stitch_mixed_still, false},
    {"stitch_in_strips", stitch_in_strips, true},
    {"stitch_layers", stitch_layers, false},
    {0},
};
