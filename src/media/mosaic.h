/* A step after any source: takes its pictures for Bayer mosaics, or develops a camera's. */
#ifndef WEFT_MEDIA_MOSAIC_H
#define WEFT_MEDIA_MOSAIC_H

#include "media/source.h"

/* Does what the source's params ask for, if anything, by changing its `info` and `read`. */
WeftStatus mosaic_attach(Source *source, WeftError *error);
void mosaic_detach(Source *source);

#endif
