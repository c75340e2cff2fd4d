/* A lens that the caller knows, as a camera that has nothing else. */
#ifndef WEFT_CALIB_KNOWN_LENS_H
#define WEFT_CALIB_KNOWN_LENS_H

#include <weft/calibrate.h>

/* Takes the size, the lens and the crop from the caller's camera, and defaults for the rest. */
WeftStatus known_lens_read(const WeftCamera *theirs, WeftCamera *lens, WeftError *error);

/* Makes a rig of this one camera, which also checks it and the mask. That may be NULL. */
WeftStatus known_lens_rig(const WeftCamera *lens, const WeftImage *mask, WeftRig **rig,
                          WeftError *error);

/* Scales the lens to an input's frames, and fails if they have another shape. Frames that are
 * squeezed give it only their width. */
WeftStatus known_lens_scale(WeftCamera *lens, const WeftCalibrateInput *input,
                            const WeftImage *frame, WeftError *error);

/* Returns whether it is a fisheye without a crop. */
bool known_lens_lacks_circle(const WeftCamera *lens);

/* Their crops may differ. Either may be NULL, which equals only NULL. */
bool known_lenses_are_equal(const WeftCamera *a, const WeftCamera *b);

static inline bool known_lens_has_crop(const WeftCamera *lens) {
    return lens->crop.left != lens->crop.right;
}

#endif
