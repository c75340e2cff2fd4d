/* The view that the properties ask for. They mean what the command's options of those names do. */
#ifndef WEFT_GSTREAMER_VIEW_H
#define WEFT_GSTREAMER_VIEW_H

#include "settings.h"

#include <weft/rig.h>

/* These leave the rig's view as it is aimed. */
extern const Angles angles_of_rig;

/* `width` and `height` are the size that downstream has agreed to. Either may be 0, and then
 * follows from the other, or from the canvas. */
WeftStatus view_make(const WeftRig *rig, const Canvas *canvas, const Angles *angles, int width,
                     int height, WeftView *view, WeftError *error);

/* Whether the projection has a field of view to change. */
bool view_has_hfov(const WeftView *view);

#endif
