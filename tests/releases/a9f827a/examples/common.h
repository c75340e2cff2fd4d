/* What the examples share. Build one with:  cc buffers.c $(pkg-config --cflags --libs weft) */
#ifndef WEFT_EXAMPLES_COMMON_H
#define WEFT_EXAMPLES_COMMON_H

#include <stdio.h>
#include <stdlib.h>
#include <weft/weft.h>

enum { SIDE = 512 };

static WeftError error;

static inline void check(WeftStatus status) {
    if (status != WEFT_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
}

/* Two fisheyes back to back. A real rig comes from weft_rig_load. */
static inline WeftRig *dual_fisheye(void) {
    WeftRig *rig;
    WeftCamera camera;
    WeftView view;
    check(weft_rig_create(&rig, &error));
    weft_camera_defaults(&camera, sizeof camera);
    camera.width = camera.height = SIDE;
    camera.lens = WEFT_LENS_CIRCULAR_FISHEYE;
    camera.crop = (WeftRect){0, 0, SIDE, SIDE};
    camera.hfov = 195;
    check(weft_rig_add_camera(rig, &camera, NULL, &error));
    camera.yaw = 180;
    check(weft_rig_add_camera(rig, &camera, NULL, &error));
    weft_rig_get_view(rig, &view, sizeof view);
    check(weft_view_resize(&view, 2 * SIDE, 0, &error));
    check(weft_rig_set_view(rig, &view, &error));
    return rig;
}

#endif
