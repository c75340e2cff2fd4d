/* Stitches 12-bit Bayer frames, with the sensor's black level and white balance. */
#include "common.h"

static uint16_t mosaic[SIDE][SIDE];

int main(void) {
    for (int at = 0; at < SIDE * SIDE; at++)
        mosaic[at / SIDE][at % SIDE] = (at / SIDE + at) % 2 ? 1064 : 564;
    WeftImage frame = {
        .format = WEFT_FORMAT_BAYER_RGGB16, .width = SIDE, .height = SIDE, .bits = 12};
    weft_image_wrap(&frame, mosaic);
    const WeftImage frames[2] = {frame, frame};

    WeftSensor sensor;
    weft_sensor_defaults(&sensor, sizeof sensor);
    for (int site = 0; site < 4; site++)
        sensor.black[site] = 64;
    sensor.gains[0] = sensor.gains[3] = 2;
    WeftDemosaicParams developing;
    weft_demosaic_defaults(&developing, sizeof developing);
    developing.sensor = &sensor;

    WeftStitchParams params;
    weft_stitch_defaults(&params, sizeof params);
    params.demosaic = (const WeftDemosaicParams *const[]){&developing, &developing};
    params.format = WEFT_FORMAT_RGB24;

    WeftDevice *device;
    WeftStitcher *stitcher;
    WeftRig *rig = dual_fisheye();
    check(weft_device_open(NULL, &device, &error));
    check(weft_stitcher_create(device, rig, frames, 2, &params, &stitcher, &error));
    WeftImage panorama = *weft_stitcher_output(stitcher, 0);
    check(weft_image_alloc(&panorama, &error));
    check(weft_stitcher_run(stitcher, frames, &panorama, &error));
    const unsigned char *rgb = panorama.planes[0].data;
    printf("red %d, green %d, blue %d\n", rgb[0], rgb[1], rgb[2]);

    weft_image_free(&panorama);
    weft_stitcher_destroy(stitcher);
    weft_rig_destroy(rig);
    weft_device_close(device);
    return 0;
}
