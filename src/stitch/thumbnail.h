/* A coarse look at a picture of any format, enough to tell how it was exposed. */
#ifndef WEFT_STITCH_THUMBNAIL_H
#define WEFT_STITCH_THUMBNAIL_H

#include "rig/camera_map.h"

#include <weft/demosaic.h>

enum { THUMBNAIL_SIDE = 32, THUMBNAIL_BLOCKS = 8 };

/* Its values are about those of an ordinary picture's green, with 1 for white. */
typedef struct Thumbnail {
    float sorted[THUMBNAIL_SIDE * THUMBNAIL_SIDE];
    float blocks[THUMBNAIL_BLOCKS * THUMBNAIL_BLOCKS], mean;
    float ceiling; /* Values from here on may be clipped. */
} Thumbnail;

/* The picture is on the host. `crop` is NULL for all of it, and `sensor` unless it is raw. */
void thumbnail_read(Thumbnail *thumbnail, const WeftImage *image, const CameraCrop *crop,
                    const WeftSensor *sensor);

/* Returns about how many stops the second picture is brighter than the first. */
double thumbnails_stops(const Thumbnail *a, const Thumbnail *b);

/* Returns whether light and dark lie in the same places, or one picture shows too little to tell.
 */
bool thumbnails_correlate(const Thumbnail *a, const Thumbnail *b);

#endif
