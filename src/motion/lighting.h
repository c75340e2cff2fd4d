/* What a scene's light and detail say about which way is up. */
#ifndef WEFT_MOTION_LIGHTING_H
#define WEFT_MOTION_LIGHTING_H

#include "base/vector.h"

#include <weft/view.h>

typedef struct Lighting {
    /* This points to where the scene is bright and plain, as the sky is. It is about 1 long under
     * an open sky, and short if the rig sees little or the two signs disagree. */
    double sky[3];
    double lamps[3]; /* the centroid of the glare, or 0 if that is widespread */
    Matrix3 seen;    /* the mean of r r^T over the rays r that the rig sees */
} Lighting;

/* `picture` and `seen` are GRAY pictures in the view, which is equirectangular. */
WeftStatus lighting_measure(const WeftView *view, const WeftImage *picture, const WeftImage *seen,
                            Lighting *lighting, WeftError *error);

/* Returns how well the light suits a unit vector as down, from about -1 to 1. */
double lighting_suits(const Lighting *lighting, const double down[3]);

#endif
