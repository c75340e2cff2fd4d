/* Turns what LibRaw knows of a file into a mosaic and a description of its sensor. */
#ifndef WEFT_MEDIA_CAMERA_SENSOR_H
#define WEFT_MEDIA_CAMERA_SENSOR_H

#include <libraw.h>
#include <weft/demosaic.h>

/* Says what an open file holds instead of a Bayer mosaic, in words for a message. Returns NULL if
 * it does hold one. */
const char *camera_non_bayer_kind(libraw_data_t *file);

/* Describes a Bayer file that has been unpacked, and returns LibRaw's status. The mosaic's pixels
 * stay in LibRaw's memory. */
int camera_sensor_read(libraw_data_t *file, WeftImage *mosaic, WeftSensor *sensor);

#endif
