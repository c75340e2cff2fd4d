/* A 360 camera's own file: its telemetry, and the tracks or the partner that hold its lenses. */
#ifndef WEFT_JOB_OWN_FILE_H
#define WEFT_JOB_OWN_FILE_H

#include <weft/job.h>

/* Initialise it to zeros. */
typedef struct OwnFile {
    bool is_read; /* The telemetry has been looked for. */
    /* The inputs are the pictures that the telemetry describes, in its order, and the job has no
     * lenses of its own for them. */
    bool gives_lenses;
    double offsets[2]; /* the caller's, if the inputs have changed places */
} OwnFile;

/* Opens the inputs of a job that has no rig, and reads the first one's telemetry. One name may
 * stand for two tracks or two files, and those may be named in either order. */
WeftStatus own_file_open(WeftJob *job, const char *const *names, int count, WeftError *error);

/* The same for one or two names and a rig with two sources, whose pictures' names give the order.
 */
WeftStatus own_file_open_for_rig(WeftJob *job, const char *const *names, int count,
                                 WeftError *error);

/* Reads the telemetry of inputs that were opened in any other way. */
WeftStatus own_file_read_telemetry(WeftJob *job, WeftError *error);

/* Returns the first input's name, or that of the whole file if it is one of two tracks. */
const char *own_file_name(const WeftJob *job);

/* Returns the rig that the inputs' camera stored, if the job is to use it, or else NULL. */
const WeftRig *own_file_stored_rig(const WeftJob *job);

/* Tells a calibrator what the camera has said of its lenses. */
void own_file_hint(const WeftJob *job, WeftCalibrateParams *params);

#endif
