#ifndef WEFT_MEDIA_CAMERA_CROP_H
#define WEFT_MEDIA_CAMERA_CROP_H

#include <weft/view.h>

/* Returns a DNG's DefaultCrop, counted from the corner of all its stored pixels. It is empty if the
 * file has none, and may reach past the picture. */
WeftRect camera_crop_read(const char *name);

#endif
