/* Writing the pins, the level and the view into a project. */
#ifndef WEFT_VIEWER_PROJECT_H
#define WEFT_VIEWER_PROJECT_H

#include "pins.h"

#include <limits.h>
#include <weft/path.h>

/* Start from zeros. Levels are those of the rig as it was opened, before the job turned it. */
typedef struct Project {
    char new_file[PATH_MAX]; /* where a rig that has no project of its own has been saved */
    double level[3];         /* the one that saving has put into the footage's own project */
} Project;

/* Changes the footage's own project, or else writes the whole rig to `new_file`. The rig is turned
 * to `level`. Unless `look` is NULL, the project's view gets its angles, which are in that level.
 */
WeftStatus project_save(Project *project, const FootageInfo *info, const PinList *pins,
                        const double level[3], const WeftKeyFrame *look, WeftError *error);

#endif
