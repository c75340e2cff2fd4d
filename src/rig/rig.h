/* The contents of a WeftRig. */
#ifndef WEFT_RIG_RIG_H
#define WEFT_RIG_RIG_H

#include <weft/rig.h>

#include "rig/camera_map.h"
#include "rig/mask_picture.h"

/* The limit of positions, of the ground's depth and of a view's extent. */
#define FARTHEST_METRES 1e6

typedef struct RigCamera {
    WeftCamera current;
    /* When the rig is saved, fields that still equal this keep their original text. */
    WeftCamera as_read;
    CameraMap map; /* The map for frames of the camera's own size. */
    /* The picture's name as given, and its path as found. Both are NULL, or neither. */
    char *name, *path;
    int source;
    int stack_number; /* the project's `j`, or -1 if it gives none */
    MaskPicture mask;
    bool is_renamed, has_new_mask; /* These are no longer what the project gave. */
} RigCamera;

/* The values are Hugin's mask types. */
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
    double output_exposure, output_exposure_as_read;
    bool output_linear;
    WeftParallax parallax, parallax_as_read;
    double distance, distance_as_read, ground, ground_as_read;

    /* These describe the project that the rig was read from, if there was one. */
    char *text, *folder; /* The folder is empty or ends in a slash. */
    int cameras_read, points_read;
    int version_as_read; /* what it needed then, whatever it said */
    WeftView view_as_read;
};

/* Each of these copies a caller's struct, which may be from an older release, fills in the defaults
 * and validates it. */
WeftStatus camera_read(WeftCamera *camera, const WeftCamera *theirs, int index, double distance,
                       WeftError *error);
/* The window may be larger than an image can be, since the view may still be resized. */
WeftStatus view_read(WeftView *view, const WeftView *theirs, WeftError *error);

/* `name` is the picture as a project gives it, and `path` where it is. Both are copied. */
WeftStatus rig_add_camera(WeftRig *rig, const WeftCamera *camera, const char *name,
                          const char *path, WeftError *error);

/* Fails if the rig is NULL, or has no such camera. */
WeftStatus rig_need_camera(const WeftRig *rig, int index, WeftError *error);

/* Makes room for one more item in an array of `count` items. The array's capacity is implicit: it
 * is the next power of two. */
bool array_grow(void *array_pointer, int count, size_t item_size);

/* Normalises a direction. Returns false if it is NULL, zero or not finite. */
bool direction_read(double unit[3], const double direction[3]);

#endif
