/* The options of the commands that have a rig or overlaps. Each table fills an Options. */
#ifndef WEFT_CLI_STITCH_OPTIONS_H
#define WEFT_CLI_STITCH_OPTIONS_H

#include "common_options.h"

/* These are in the order of WeftLensHint. */
#define LONE_LENS_CHOICES "auto|rectilinear|fisheye|dual-fisheye|equirect|cubemap|eac"
#define LENS_CHOICES LONE_LENS_CHOICES "|flat"

extern const Option rig_options[], calibration_options[], geometry_options[], view_options[],
    frame_options[], overlap_options[], parallax_options[], copy_options[], loss_options[];

/* The tables of the commands that stitch. Some are declared in motion_options.h. */
#define STITCH_TABLES                                                                              \
    {"Rig", rig_options}, {NULL, calibration_options}, {NULL, geometry_options},                   \
        {"View", view_options}, {NULL, frame_options}, {"Motion", level_options},                  \
        {NULL, motion_options}, {"Blending", overlap_options}, {NULL, parallax_options},           \
        {"Bayer", mosaic_options}, {NULL, balance_options},

/* Whether a name is that of a project, as opposed to a picture. */
bool is_project_name(const char *name);

/* Whether the value of --rig, which may be NULL, is "dual-fisheye". */
bool is_dual_fisheye(const char *rig);

/* Turns --rig, --size and a project among the names into the job's parameters. Only the inputs'
 * names are left. */
WeftStatus stitch_options_translate(Run *run, WeftError *error);

/* Translates the options, and runs the job, or with --dry-run only opens it. */
WeftStatus stitch_options_run(Run *run, WeftJobKind kind, WeftError *error);

#endif
