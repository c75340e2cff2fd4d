/* Reads camera raw files. LibRaw unpacks the mosaic and reads the metadata, and weft_demosaic
 * develops the picture. */
#ifndef WEFT_MEDIA_CAMERA_RAW_H
#define WEFT_MEDIA_CAMERA_RAW_H

#include "media/source.h"

bool camera_raw_is_named(const char *name);

/* Unpacks the whole file, because some of its levels are measured from the pixels. */
WeftStatus camera_raw_open(Source *source, WeftError *error);

#endif
