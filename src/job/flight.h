/* What a job's path means for its view and its outputs. */
#ifndef WEFT_JOB_FLIGHT_H
#define WEFT_JOB_FLIGHT_H

#include <weft/job.h>

/* Reads the path, if there is one. The rig is complete, and the view has yet to be chosen. */
WeftStatus flight_read(WeftJob *job, WeftError *error);

/* Whether the path asks for a flat view, which nothing else in the settings contradicts. */
bool flight_wants_flat(const WeftJob *job);

/* Refuses a key that the job's view cannot take, and warns of what the path overrides or looks at
 * in vain. It sets the view that the stitcher is planned for, with or without a path. */
WeftStatus flight_check_view(WeftJob *job, WeftError *error);

/* Warns of a path that the output has no time for. The inputs have been started. */
void flight_check_times(WeftJob *job);

/* Whether the path gives an equirectangular view another field of view than its own. */
bool flight_zooms_sphere(const WeftJob *job);

#endif
