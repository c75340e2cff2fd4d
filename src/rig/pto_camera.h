/* What Hugin cannot express of a camera, in the fields of its `#weft camera` line: its intrinsics,
 * its position, its shading and its mask. */
#ifndef WEFT_RIG_PTO_CAMERA_H
#define WEFT_RIG_PTO_CAMERA_H

#include "rig/pto_edit.h"
#include "rig/rig.h"

/* Each leaves alone what the line has no field for. */
WeftStatus pto_camera_read(const Line *line, WeftCamera *camera, WeftError *error);
WeftStatus pto_mask_read(const Line *line, MaskPicture *mask, WeftError *error);

enum { CAMERA_LISTS = 9 };

/* The strings that edits point to. Start from zeros, and free the mask's data. */
typedef struct CameraText {
    char lists[CAMERA_LISTS][(WEFT_SHADING_STEPS + 1) * NUMBER_BYTES];
    Text mask;
} CameraText;

/* Edits the fields that have changed since the camera was read, or all that a new line needs. */
void pto_camera_edit(Edits *edits, const RigCamera *camera, bool is_new, CameraText *text);

/* Returns the version of the #weft lines that a rig needs. It is 2 only where a reader of version 1
 * would draw another picture. */
int pto_needed_version(const WeftRig *rig);

#endif
