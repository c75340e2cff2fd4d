/* The geometry to be stitched: the cameras of a rig, or layers that lie on a plane. It knows
 * nothing of the view. For layers, a "ray" is x and y on their plane. */
#ifndef WEFT_STITCH_SCENE_H
#define WEFT_STITCH_SCENE_H

#include "kernels/tiles/args.h"
#include "ops/arena.h"
#include "rig/camera_map.h"

#include <weft/stitch.h>

typedef struct Scene {
    bool is_rig;
    int count;
    CameraMap *maps;   /* NULL for layers */
    WeftCanvas canvas; /* of layers, without their positions */
    Lens *lenses;      /* on the host, with their masks after them */
    size_t lens_bytes;
} Scene;

WeftStatus scene_of_rig(Scene *scene, Arena *arena, const WeftRig *rig, const WeftImage *inputs,
                        int count, WeftError *error);
WeftStatus scene_of_layers(Scene *scene, Arena *arena, const WeftCanvas *canvas,
                           const WeftImage *inputs, int count, WeftError *error);

#endif
