/* Demosaicing: a Bayer mosaic in, RGB out. docs/demosaic.md gives the arithmetic. */
#ifndef WEFT_DEMOSAIC_H
#define WEFT_DEMOSAIC_H

#include <weft/device.h>

#define WEFT_MAX_MEDIAN_PASSES 8

typedef enum WeftDemosaicMethod {
    WEFT_DEMOSAIC_AHD = 0,      /* adaptive homogeneity-directed, after Hirakawa and Parks */
    WEFT_DEMOSAIC_BILINEAR = 1, /* for previews */
    WEFT_DEMOSAIC_FINE = 2,     /* the fewest errors */
} WeftDemosaicMethod;

/* How a camera's samples become a photo. The arrays of four follow the mosaic's top-left 2x2 block,
 * row by row. The defaults change nothing. */
typedef struct WeftSensor {
    size_t size;
    double black[4];
    double white; /* where the sensor clips; 0 means the largest value of the mosaic's bits */
    /* White balance. Only the ratios count, and they may be up to 64. Every colour is then cut off
     * where the one with the least gain clips, so that highlights stay neutral. */
    double gains[4];
    /* From balanced camera RGB to linear sRGB, a row for each result. The magnitudes in a row add
     * up to at most 15. */
    double matrix[3][3];
    int orientation; /* as in EXIF, 1 to 8; from 5 on, width and height change places */
} WeftSensor;

WEFT_API void weft_sensor_defaults(WeftSensor *sensor, size_t size);

typedef struct WeftDemosaicParams {
    size_t size;
    WeftDemosaicMethod method;
    int radius; /* of AHD's homogeneity test: 1, the default, or 2 */
    /* Passes against colour fringes, up to WEFT_MAX_MEDIAN_PASSES. The default, -1, is one for AHD
     * and none for the other methods. */
    int median;
    /* With a sensor the mosaic is developed, and gets the sRGB curve unless `linear` is set.
     * Without one, the default, there is no curve and each measured sample comes out again. */
    const WeftSensor *sensor;
    bool linear;
    /* By default white is the target's largest value. With this, and without a sensor, an RGB48
     * target keeps the mosaic's numbers: 1023 in ten bits stays 1023. */
    bool keep_values;
    /* The most bytes of a GPU's memory to take for copies of images that are on the host; 0, the
     * default, means what is free. A picture that needs more is done in tiles, with the same
     * result. The CPU copies nothing, and works in a quarter of a MiB for each thread. */
    uint64_t memory_limit;
    /* Receives the intermediate pictures, in the sensor's own colours and orientation. */
    WeftDump dump;
    void *user;
} WeftDemosaicParams;

WEFT_API void weft_demosaic_defaults(WeftDemosaicParams *params, size_t size);

/* Describes the result for a mosaic, which needs no planes: its size, its colour, and the format
 * that loses nothing. */
WEFT_API WeftStatus weft_demosaic_describe(const WeftImage *source,
                                           const WeftDemosaicParams *params, WeftImage *target,
                                           WeftError *error);

/* The source has a Bayer format and at least 2x2 pixels; a sample beyond its `bits` counts as
 * white. The target has the size described above, is RGB24 or RGB48 whatever the source's depth,
 * and does not overlap it. Each is in host memory or the device's. */
WEFT_API WeftStatus weft_demosaic(WeftDevice *device, const WeftImage *source,
                                  const WeftImage *target, const WeftDemosaicParams *params,
                                  WeftError *error);

#endif
