/* The element's rig: reading it, and giving its cameras their inputs. */
#ifndef WEFT_GSTREAMER_RIG_H
#define WEFT_GSTREAMER_RIG_H

#include "inputs.h"
#include "settings.h"

#include <weft/rig.h>

typedef struct Rig {
    WeftRig *cameras; /* It is NULL until it has been read or found. */
    const char *name; /* For messages. */
    bool lacks_sizes; /* Its file gives none, so they are those of the frames. */
} Rig;

/* Reads the file that the setup names. If the rig is to be found instead, this completes the
 * setup's hints. */
WeftStatus rig_open(Rig *rig, GstElement *element, Setup *setup, WeftError *error);

/* Fails unless the rig takes this many inputs: one for each camera, or for each source. */
WeftStatus rig_check_count(const Rig *rig, int input_count, WeftError *error);

/* Returns the input that a camera reads. */
int rig_input_of(const WeftRig *cameras, int camera, int input_count);

/* Gives the size of the frames that the rig was made for, and returns whether it is known. */
bool rig_frame_size(const Rig *rig, int input, int input_count, int *width, int *height);

/* Makes a copy whose cameras know what the caps say of their frames. The caller destroys it, even
 * after a failure. */
WeftStatus rig_fit(const Rig *rig, const Inputs *inputs, WeftRig **fitted, WeftError *error);

/* Returns the true width over height of frames whose pixels are not square, and otherwise 0. */
double rig_input_aspect(const GstVideoInfo *info);

#endif
