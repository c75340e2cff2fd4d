/* A live loop with several frames in flight, so that a GPU's copies overlap its work. */
#include "common.h"

#include <string.h>

enum { FRAMES = 30, SLOTS = WEFT_MAX_IN_FLIGHT };

/* Stands for a camera's driver. */
static void capture(const WeftImage *frame, int number) {
    memset(frame->planes[0].data, 100 + number, weft_image_packed_bytes(frame));
}

int main(void) {
    const WeftImage shape = {.format = WEFT_FORMAT_NV12, .width = SIDE, .height = SIDE};
    WeftDevice *device;
    WeftStitcher *stitcher;
    WeftRig *rig = dual_fisheye();
    check(weft_device_open(NULL, &device, &error));
    check(
        weft_stitcher_create(device, rig, (WeftImage[]){shape, shape}, 2, NULL, &stitcher, &error));

    /* Two frames and their panorama, pinned so that copies run at the speed of the bus. */
    WeftImage slots[SLOTS][3];
    for (int at = 0; at < 3 * SLOTS; at++) {
        slots[at / 3][at % 3] = at % 3 < 2 ? shape : *weft_stitcher_output(stitcher, 0);
        check(weft_device_alloc_image(device, &slots[at / 3][at % 3], &error));
    }

    for (int number = 0; number < FRAMES + SLOTS; number++) {
        const WeftImage *slot = slots[number % SLOTS];
        if (number >= SLOTS) {
            check(weft_stitcher_wait(stitcher, &error));
            printf("frame %d: %d\n", number - SLOTS, *(unsigned char *)slot[2].planes[0].data);
        }
        if (number < FRAMES) {
            capture(&slot[0], number);
            capture(&slot[1], number);
            check(weft_stitcher_submit(stitcher, slot, &slot[2], &error));
        }
    }

    weft_stitcher_destroy(stitcher);
    for (int at = 0; at < 3 * SLOTS; at++)
        weft_device_free_image(device, &slots[at / 3][at % 3]);
    weft_rig_destroy(rig);
    weft_device_close(device);
    return 0;
}
