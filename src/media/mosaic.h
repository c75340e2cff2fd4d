/* This optional stage follows any source. It reinterprets the pictures as Bayer mosaics, or
 * demosaics those of a camera raw file. */
#ifndef WEFT_MEDIA_MOSAIC_H
#define WEFT_MEDIA_MOSAIC_H

#include "media/camera_color.h"
#include "media/source.h"

/* Adds the stage if the source's parameters call for it, by replacing the source's `info` and
 * `read`. */
WeftStatus mosaic_attach(Source *source, WeftError *error);
void mosaic_detach(Source *source);

/* Returns the sensor that develops a source's pictures, here or later, or NULL if there is none.
 * The source may be NULL. */
CameraSensor *mosaic_sensor(const Source *source);

#endif
