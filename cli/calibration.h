/* Calibrating a command's inputs, for `weft calibrate` and for stitching without a project. */
#ifndef WEFT_CLI_CALIBRATION_H
#define WEFT_CLI_CALIBRATION_H

#include "inputs.h"

#include <weft/calibrate.h>

typedef struct CalibrationOptions {
    WeftLensHint lens;
    double fov, input_aspect;
    /* For `weft calibrate`: keep to --start and --frames, and report on every camera. A stitch
     * looks at all of a video, so that every part of it gets the same rig. */
    bool alone;
} CalibrationOptions;

extern const Option calibration_options[];

/* Whether the value of --rig, which may be NULL, is "dual-fisheye". */
bool is_dual_fisheye(const char *rig);
/* Fails if --lens says otherwise. */
WeftStatus calibration_set_dual(CalibrationOptions *options, WeftError *error);

/* Opens the run's names. A lone video with a stream for each lens becomes two inputs. */
WeftStatus open_lenses(Run *run, Inputs *inputs, WeftError *error);

/* Likewise, within calibration's limits, and syncs them. */
WeftStatus calibration_open_inputs(Run *run, CalibrationOptions *options, Inputs *inputs,
                                   WeftError *error);

/* The inputs are open as stored, and synced. Files are read through readers of their own; if an
 * input cannot be read twice, the inputs are started and their first frames serve. */
WeftStatus calibrate_inputs(Run *run, const CalibrationOptions *options, Inputs *inputs,
                            WeftRig **rig, WeftError *error);

#endif
