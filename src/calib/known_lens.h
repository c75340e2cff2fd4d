/* A lens that the caller knows, as a camera that has nothing else. */
#ifndef WEFT_CALIB_KNOWN_LENS_H
#define WEFT_CALIB_KNOWN_LENS_H

#include <weft/rig.h>

/* Takes the size, the lens and the crop from the caller's camera, and defaults for the rest. */
WeftStatus known_lens_read(const WeftCamera *theirs, WeftCamera *lens, WeftError *error);

/* Makes a rig of this one camera, which also checks it. */
WeftStatus known_lens_rig(const WeftCamera *lens, WeftRig **rig, WeftError *error);

static inline bool known_lens_has_round_crop(WeftLens lens) {
    return lens == WEFT_LENS_CIRCULAR_FISHEYE || lens == WEFT_LENS_ORTHOGRAPHIC ||
           lens == WEFT_LENS_THOBY;
}

#endif
