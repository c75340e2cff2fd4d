/* Brings the colours of a file of floats to primaries that H.273 has a code for. */
#ifndef WEFT_MEDIA_FLOATS_GAMUT_H
#define WEFT_MEDIA_FLOATS_GAMUT_H

#include "media/floats/float_file.h"

typedef struct Gamut {
    int primaries; /* This is 0 for sRGB's. */
    bool converts;
    float matrix[3][3];
} Gamut;

/* `icc` is the file's profile, or empty. Only its primaries count, since programs leave a photo's
 * profile, curve and all, on the linear light that they make of it. */
Gamut gamut_choose(const FloatHeader *header, Blob icc);

void gamut_apply(const Gamut *gamut, float light[3]);

#endif
