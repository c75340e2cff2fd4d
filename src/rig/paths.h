/* Converts between the names that a project gives its pictures and their paths. Each result is
 * released with free(), and is NULL only if memory ran out. */
#ifndef WEFT_RIG_PATHS_H
#define WEFT_RIG_PATHS_H

#include "rig/rig.h"

/* Returns the folder of `path`, which may be NULL. The folder is empty or ends in a slash. */
char *path_folder(const char *path);

/* Finds the picture of a camera that is about to be added, as weft_rig_camera_path describes. */
char *path_find_picture(const WeftRig *rig, const char *name);

/* Returns the name by which a project that is saved at `path` finds this camera's picture. */
char *path_name_picture(const WeftRig *rig, int camera, const char *path);

#endif
