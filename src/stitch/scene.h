/* The geometry to be stitched: a rig seen through a view, or layers that lie on a plane.
 *
 * A spot is a place in the scene: a ray of the rig, or x and y on the layers' plane. A position is
 * in the pixels of a camera's frames as they are given. */
#ifndef WEFT_STITCH_SCENE_H
#define WEFT_STITCH_SCENE_H

#include "ops/arena.h"
#include "rig/camera_map.h"
#include "rig/view_map.h"

#include <weft/stitch.h>

/* A camera or a layer. A layer's map has only a size and a crop. */
typedef struct Eye {
    CameraMap map;
    int offset[2]; /* of a layer */
    double scale;  /* its pixels to one of the panorama's */
    int reduction; /* frames are scaled down by this first, so that they do not alias */
    double widest; /* the largest squared radius that it sees, as its photometry counts */
    u8 *excluded;  /* a bit for each pixel, or NULL */
    size_t excluded_stride;
    double margin; /* how near to an excluded pixel no sample may be taken */
} Eye;

typedef struct Scene {
    bool is_rig;
    ViewMap view; /* for layers: only a size, `wraps` and one face */
    Eye *eyes;
    int count;
} Scene;

WeftStatus scene_of_rig(Scene *scene, Arena *arena, const WeftRig *rig, const WeftView *view,
                        const WeftImage *inputs, WeftError *error);
WeftStatus scene_of_layers(Scene *scene, Arena *arena, const WeftCanvas *canvas,
                           const WeftImage *inputs, int count, WeftError *error);

WeftRect scene_face(const Scene *scene, int face);

/* These two are false where there is no answer. A position may lie far outside the frame. */
bool scene_spot(const Scene *scene, int face, double x, double y, double spot[3]);
bool scene_position(const Scene *scene, const Eye *eye, const double spot[3], double position[2]);

bool eye_sees(const Eye *eye, double x, double y);

/* SOME may also stand for either of the others. */
typedef enum Sight { SEES_NONE, SEES_SOME, SEES_ALL } Sight;
Sight eye_sees_box(const Eye *eye, const double low[2], const double high[2]);

/* Moves a position until no pixel within `reach` of it along each axis lies outside the crop, so
 * that nothing round a lens leaks in. The frame's own edges are no limit. False if it stayed. */
bool eye_pull_inside(const Eye *eye, double reach, double position[2]);

/* Squared distance from the lens's centre, from 0 to 65535 at the farthest that it sees. */
u16 eye_radius(const Eye *eye, const double position[2]);

#endif
