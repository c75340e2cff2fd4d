/* Turns what LibRaw knows of a file into a mosaic and a description of its sensor. */
#ifndef WEFT_MEDIA_CAMERA_SENSOR_H
#define WEFT_MEDIA_CAMERA_SENSOR_H

#include "media/camera_color.h"

#include <libraw.h>
#include <weft/view.h>

/* Says what an open file holds instead of a Bayer mosaic or a linear DNG's RGB, in words for a
 * message. Returns NULL if it holds one of those. */
const char *camera_unknown_kind(libraw_data_t *file);

/* Tells whether LibRaw has unpacked such a file into the usual layout. */
bool camera_has_samples(const libraw_data_t *file);

/* Describes a file that has been unpacked, and returns LibRaw's status. The picture is a mosaic or
 * RGB48, whose pixels stay in LibRaw's memory. It is cut to `crop`, as dng_default_crop gives that,
 * unless too little would be left. */
int camera_sensor_read(libraw_data_t *file, WeftRect crop, WeftImage *picture,
                       CameraSensor *camera);

#endif
