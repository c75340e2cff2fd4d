/* Where the reference is clipped and no darker shot can be trusted, nothing shows the scene. Left
 * at the clipping level, such a hole would be a grey patch in the shape of what moved. So it takes
 * the light of the highlight that it is part of. */
#ifndef WEFT_LIGHT_HIGHLIGHT_FILL_H
#define WEFT_LIGHT_HIGHLIGHT_FILL_H

#include "light/ghosts.h"

/* Fills three maps, for red, green and blue. They are 0 where no such light is known. */
WeftStatus highlight_fill(Pool *pool, const Bracket *bracket, const Cells *cells,
                          const float *trust, float *fill, WeftError *error);

#endif
