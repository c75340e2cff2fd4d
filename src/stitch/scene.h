/* The geometry to be stitched: the cameras of a rig, or layers that lie on a plane. It knows
 * nothing of the view. For layers, a "ray" is x and y on their plane. */
#ifndef WEFT_STITCH_SCENE_H
#define WEFT_STITCH_SCENE_H

#include "kernels/tiles/args.h"
#include "ops/arena.h"
#include "rig/camera_map.h"

#include <weft/stitch.h>

/* The mask of a camera whose alpha is read in every frame. Each array has a bit for each pixel. */
typedef struct ChangingMask {
    u32 *mask;        /* The lens's own, or NULL if the camera's mask never changes. */
    u32 *transparent; /* in the frame that was read last */
    u32 *excluded;    /* by the rig's masks; NULL if it has none for this camera */
    size_t words;
} ChangingMask;

typedef struct Scene {
    bool is_rig;
    bool has_faces; /* Some camera is a face of a cube map. */
    int count;
    float altitude;    /* Rays start this many metres over the ground, or it is 0 for a sphere. */
    CameraMap *maps;   /* NULL for layers */
    WeftCanvas canvas; /* of layers, without their positions */
    Lens *lenses;      /* on the host, with their masks after them */
    size_t lens_bytes;
    ChangingMask *changing; /* for each camera */
} Scene;

WeftStatus scene_of_rig(Scene *scene, Arena *arena, const WeftRig *rig, const WeftImage *inputs,
                        float altitude, const WeftStitchParams *params, WeftError *error);
WeftStatus scene_of_layers(Scene *scene, Arena *arena, const WeftCanvas *canvas,
                           const WeftImage *inputs, int count, const WeftStitchParams *params,
                           WeftError *error);

/* Returns a lens's mask, with a bit for each excluded pixel, or NULL. Each row starts a word. */
static inline u32 *scene_mask(const Lens *lens) {
    return lens->mask_offset ? (u32 *)((u8 *)lens + lens->mask_offset) : NULL;
}

static inline bool scene_is_disabled(const Scene *scene, int camera) {
    return scene->lenses[camera].cone < 0;
}

/* Makes a camera cover nothing, and take frames of the same size as the camera `like`. */
void scene_disable(Scene *scene, int camera, int like);

/* Reads the alpha that is followed, and returns whether other pixels are transparent than before.
 * The lenses, which queued work may be using, change only in scene_apply_alpha. */
bool scene_read_alpha(Scene *scene, Pool *pool, const WeftImage *inputs);
void scene_apply_alpha(Scene *scene);

#endif
