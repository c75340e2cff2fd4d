/* What a rig holds. */
#ifndef WEFT_RIG_RIG_H
#define WEFT_RIG_RIG_H

#include <weft/rig.h>

#include "rig/camera_map.h"

typedef struct RigCamera {
    WeftCamera now;
    WeftCamera as_read; /* the writer leaves alone what still equals this */
    CameraMap map;      /* for frames of its own size */
    char *name, *path;  /* of the picture, as given and as found; both or neither are NULL */
    int source;
} RigCamera;

/* Hugin's numbers. */
typedef enum MaskType {
    MASK_EXCLUDE,
    MASK_INCLUDE,
    MASK_EXCLUDE_IN_STACK,
    MASK_INCLUDE_IN_STACK,
    MASK_EXCLUDE_IN_LENS,
} MaskType;

typedef struct RigMask {
    int camera;
    MaskType type;
    int count;
    double (*points)[2];
} RigMask;

struct WeftRig {
    RigCamera *cameras;
    RigMask *masks;
    WeftControlPoint *points;
    WeftPin *pins;
    int camera_count, source_count, mask_count, point_count, pin_count;
    WeftView view;
    double output_exposure;
    bool output_linear;

    /* The project that was read, if any. */
    char *text, *folder; /* the folder is empty or ends in a slash */
    int cameras_read, points_read;
    WeftView view_as_read;
};

/* Each of these completes a caller's struct, of any release, and validates it. */
WeftStatus camera_read(WeftCamera *camera, const WeftCamera *theirs, int index, WeftError *error);
/* The window may be larger than an image, since the view can yet be resized. */
WeftStatus view_read(WeftView *view, const WeftView *theirs, WeftError *error);

/* `name` is the picture as a project gives it, and `path` where it is. Both are copied. */
WeftStatus rig_add_camera(WeftRig *rig, const WeftCamera *camera, const char *name,
                          const char *path, WeftError *error);

/* Makes room for one more in an array of `count` items that has only ever been grown so. */
bool array_grow(void *array_pointer, int count, size_t item_size);

/* A unit vector from one of any length. False if it has no direction. */
bool direction_read(double unit[3], const double direction[3]);

#endif
