/* Converts 16-bit pictures between two profiles that are each only curves and a matrix, as most
 * are. At that depth lcms2 is either ten times slower, or off by whole 8-bit levels. */
#ifndef WEFT_MEDIA_STILLS_MATRIX_SHAPER_H
#define WEFT_MEDIA_STILLS_MATRIX_SHAPER_H

#include "media/stills/profile.h"

typedef struct MatrixShaper MatrixShaper;

/* Returns NULL if either profile is of another kind, and otherwise memory for g_free. It may change
 * the profiles, which are then only fit to be closed. */
MatrixShaper *matrix_shaper_create(cmsHPROFILE from, cmsHPROFILE to);

/* A pixel has 3 channels, or 4 with an alpha that is copied. The rows may be the same. */
void matrix_shaper_apply(const MatrixShaper *shaper, const uint16_t *from, uint16_t *to, int width,
                         int channels);

#endif
