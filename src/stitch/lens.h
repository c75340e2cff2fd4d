/* Turning a camera or a layer into the numbers that the kernels read. The mask is left as it is. */
#ifndef WEFT_STITCH_LENS_H
#define WEFT_STITCH_LENS_H

#include "kernels/tiles/args.h"
#include "rig/camera_map.h"

void lens_of_camera(Lens *lens, const CameraMap *map);

/* `period` is the width at which the canvas wraps, or 0. */
void lens_of_layer(Lens *lens, const WeftImage *layer, const int position[2], int period);

/* Whether the frame's left and right edges join. */
static inline bool lens_wraps(const Lens *lens) {
    return lens->period == (float)lens->width;
}

/* The largest squared radius that the camera sees, in the units of its photometry. */
double widest_radius(const CameraMap *map);

#endif
