/* Cameras that are the faces of a cube map. Several lie side by side in one frame, and those that
 * meet on the sphere may only abut. */
#ifndef WEFT_STITCH_FACES_H
#define WEFT_STITCH_FACES_H

#include "stitch/scene.h"

/* Turns off all that would treat one face unlike the next, and so draw a line between them. */
void faces_restrict(WeftStitchParams *params);

/* Makes each face's crop a picture of its own, so that taps and mip levels end at its edges. */
void faces_cut_out(Scene *scene, const SourceLayout *layout);

/* Returns the part of a frame that a lens reads, which is all of it unless the lens is a face. */
WeftImage face_of_frame(const Lens *lens, const WeftImage *frame);

#endif
