/* Between the names that a project gives its pictures and the places where they are. Each result is
 * released with free(), and is NULL only if memory ran out. */
#ifndef WEFT_RIG_PATHS_H
#define WEFT_RIG_PATHS_H

#include "rig/rig.h"

/* Empty, or ending in a slash. `path` may be NULL. */
char *path_folder(const char *path);

/* As weft_rig_camera_path describes it, for a camera that is about to be added. */
char *path_find_picture(const WeftRig *rig, const char *name);

/* The name by which a project saved at `path` finds this camera's picture. */
char *path_name_picture(const WeftRig *rig, int camera, const char *path);

#endif
