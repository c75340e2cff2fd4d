/* What a scene's light and detail say about which way is up. */
#ifndef WEFT_MOTION_LIGHTING_H
#define WEFT_MOTION_LIGHTING_H

#include "base/vector.h"

#include <weft/view.h>

typedef struct Lighting {
    /* This points to where the scene is bright and plain, as the sky is, and to its lamps. It is
     * about 1 long under an open sky, and short if the rig sees little or the signs disagree. */
    double up[3];
    Matrix3 seen; /* the mean of r r^T over the rays r that the rig sees */
} Lighting;

/* `picture` and `seen` are GRAY pictures in the view, which is equirectangular. */
WeftStatus lighting_measure(const WeftView *view, const WeftImage *picture, const WeftImage *seen,
                            Lighting *lighting, WeftError *error);

#endif
