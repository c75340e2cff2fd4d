/* The masks of PTGui and VideoStitch: PNGs in which red is left out and green is preferred. */
#ifndef WEFT_IMPORT_MASK_H
#define WEFT_IMPORT_MASK_H

#include "import/importer.h"

/* Masks the rig's last camera, whose frames have this width and height. `base64` is the PNG.
 * `circle` is the left, top, right and bottom of a circle whose outside is left out too. Either may
 * be NULL. */
void mask_give(Importer *importer, const int frame[2], const char *base64, const double *circle);

#endif
