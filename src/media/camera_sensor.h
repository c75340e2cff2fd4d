/* From what LibRaw knows of a file to a mosaic and its sensor. */
#ifndef WEFT_MEDIA_CAMERA_SENSOR_H
#define WEFT_MEDIA_CAMERA_SENSOR_H

#include <libraw.h>
#include <weft/demosaic.h>

/* What an open file holds in place of a Bayer mosaic, as words for a message; else NULL. */
const char *camera_non_bayer_kind(libraw_data_t *file);

/* For an unpacked Bayer file. The mosaic lies in the file's memory. Returns LibRaw's status. */
int camera_sensor_read(libraw_data_t *file, WeftImage *mosaic, WeftSensor *sensor);

#endif
