/* Demosaicing: a Bayer mosaic in, RGB out. docs/demosaic.md gives the arithmetic. */
#ifndef WEFT_DEMOSAIC_H
#define WEFT_DEMOSAIC_H

#include <weft/device.h>

#define WEFT_MAX_MEDIAN_PASSES 8
#define WEFT_MAX_EV 10

typedef enum WeftDemosaicMethod {
    WEFT_DEMOSAIC_AHD = 0,      /* Adaptive homogeneity-directed, after Hirakawa and Parks. */
    WEFT_DEMOSAIC_BILINEAR = 1, /* The fastest method, for previews. */
    WEFT_DEMOSAIC_FINE = 2,     /* The most accurate method. */
} WeftDemosaicMethod;

/* Describes how to develop a sensor's raw samples into a photo. The arrays of four follow the
 * mosaic's top-left 2x2 block, row by row. The defaults change nothing. */
typedef struct WeftSensor {
    size_t size;
    double black[4];
    /* The level at which the sensor clips. 0 means the largest value of the mosaic's bits. */
    double white;
    /* The white balance gains. Only their ratios count, which may be up to 64. Every colour is then
     * clipped where the one with the least gain clips, so that highlights stay neutral. */
    double gains[4];
    /* The colour matrix from white-balanced camera RGB to linear sRGB, or to the primaries that the
     * source's colour names. It has a row for each result, whose magnitudes add up to at most 15.
     */
    double matrix[3][3];
    int orientation; /* As in EXIF, 1 to 8. From 5 on, width and height are swapped. */
    /* The level at which the samples are seen to clip, if that is below `white`; otherwise 0. It
     * keeps highlights neutral, and leaves the brightness to `white`. */
    double clip;
    /* The photo is made this many stops brighter, up to WEFT_MAX_EV either way. Unless it is 0,
     * each colour keeps its whole range, and highlights roll off with their hue. Linear results are
     * only multiplied. */
    double ev;
} WeftSensor;

WEFT_API void weft_sensor_defaults(WeftSensor *sensor, size_t size);

typedef struct WeftDemosaicParams {
    size_t size;
    WeftDemosaicMethod method;
    int radius; /* The radius of AHD's homogeneity test: 1, the default, or 2. */
    /* The number of median filter passes, which remove colour fringes, up to
     * WEFT_MAX_MEDIAN_PASSES. The default, -1, means one for AHD and none for the other methods. */
    int median;
    /* With a sensor, the mosaic is developed and gets the sRGB curve unless `linear` is set.
     * Without one, which is the default, no curve is applied and each measured sample is
     * preserved. */
    const WeftSensor *sensor;
    bool linear;
    /* By default, white is scaled to the target's largest value. If this is set and there is no
     * sensor, an RGB48 target keeps the mosaic's numbers: 1023 in ten bits stays 1023. */
    bool keep_values;
    /* The most bytes of a GPU's memory to use for copies of images that are on the host. The
     * default, 0, means all that is free. A picture that needs more is processed in tiles, with the
     * same result. The CPU copies nothing, and works in a quarter of a MiB for each thread. */
    uint64_t memory_limit;
    /* It receives the intermediate pictures, in the sensor's own colours and orientation. */
    WeftDump dump;
    void *user;
} WeftDemosaicParams;

WEFT_API void weft_demosaic_defaults(WeftDemosaicParams *params, size_t size);

/* Describes the result of demosaicing `source`, which needs no planes: its size, its colour, and a
 * format that loses no precision. */
WEFT_API WeftStatus weft_demosaic_describe(const WeftImage *source,
                                           const WeftDemosaicParams *params, WeftImage *target,
                                           WeftError *error);

/* The source has a Bayer format and at least 2x2 pixels; a sample beyond its `bits` counts as
 * white. The target has the size described above, is RGB24 or RGB48 whatever the source's depth,
 * and does not overlap it. Each is in host memory or the device's.
 *
 * With a sensor the source may also be RGB48 in the camera's own colours, as in a linear DNG. It is
 * only developed, and the sensor's arrays hold red, green twice, and blue.
 *
 * With a sensor, an RGB48 target whose transfer is WEFT_TRANSFER_RADIANCE gets linear light with
 * its headroom. 1 is the white of an ordinary target, and what the gains or the matrix lift above
 * it is kept. A colour that the sensor clipped is rebuilt from the others, so that white light
 * stays neutral. */
WEFT_API WeftStatus weft_demosaic(WeftDevice *device, const WeftImage *source,
                                  const WeftImage *target, const WeftDemosaicParams *params,
                                  WeftError *error);

#endif
