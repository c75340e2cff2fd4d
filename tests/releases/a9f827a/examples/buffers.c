/* Stitches frames that lie in the program's own memory. */
#include "common.h"

#include <string.h>

static unsigned char front[SIDE][SIDE][3], back[SIDE][SIDE][3], sphere[SIDE][2 * SIDE][3];

int main(void) {
    WeftImage frames[2] = {{.format = WEFT_FORMAT_RGB24, .width = SIDE, .height = SIDE}};
    frames[1] = frames[0];
    weft_image_wrap(&frames[0], memset(front, 90, sizeof front));
    weft_image_wrap(&frames[1], memset(back, 160, sizeof back));

    WeftDevice *device;
    WeftStitcher *stitcher;
    WeftRig *rig = dual_fisheye();
    check(weft_device_open(NULL, &device, &error));
    check(weft_stitcher_create(device, rig, frames, 2, NULL, &stitcher, &error));

    WeftImage panorama = *weft_stitcher_output(stitcher, 0);
    weft_image_wrap(&panorama, sphere);
    check(weft_stitcher_run(stitcher, frames, &panorama, &error));
    printf("ahead %d, behind %d\n", sphere[SIDE / 2][SIDE][0], sphere[SIDE / 2][0][0]);

    weft_stitcher_destroy(stitcher);
    weft_rig_destroy(rig);
    weft_device_close(device);
    return 0;
}
