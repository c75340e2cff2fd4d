/* Cameras keep their make and model in boxes of an MP4's user data that FFmpeg does not read. */
#ifndef WEFT_MEDIA_VIDEO_CAMERA_BOXES_H
#define WEFT_MEDIA_VIDEO_CAMERA_BOXES_H

#include "media/metadata.h"

/* Adds the make and the model that an MP4 or MOV file has in such boxes. */
WeftStatus camera_boxes_list(const char *name, Metadata *metadata, WeftError *error);

#endif
