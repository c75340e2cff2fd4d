/* The options of the commands that have a rig or overlaps. Each table fills an Options. */
#ifndef WEFT_CLI_STITCH_OPTIONS_H
#define WEFT_CLI_STITCH_OPTIONS_H

#include "common_options.h"

extern const Option geometry_options[], frame_options[];
extern const Option rig_options[], calibration_options[], view_options[], overlap_options[];

/* Whether a name is that of a project, as opposed to a picture. */
bool is_project_name(const char *name);

/* Whether the value of --rig, which may be NULL, is "dual-fisheye". */
bool is_dual_fisheye(const char *rig);

/* Turns --rig, --size and a project among the names into the job's parameters. Only the inputs'
 * names are left. */
WeftStatus stitch_options_translate(Run *run, WeftError *error);

#endif
