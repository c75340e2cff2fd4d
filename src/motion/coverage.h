/* Chooses a small view of all that a rig sees. */
#ifndef WEFT_MOTION_COVERAGE_H
#define WEFT_MOTION_COVERAGE_H

#include <weft/view.h>

/* `seen` is a GRAY picture of the whole sphere, equirectangular and of any size, which is not 0
 * where the rig sees. The view is equirectangular too, with about that many square pixels, even
 * sides and no window. It is turned and cut to fit the coverage, so it need not be upright, and it
 * wraps round only if its field of view is 360. A rig that sees nothing gets the whole sphere. */
WeftView coverage_view(const WeftImage *seen, int pixels);

#endif
