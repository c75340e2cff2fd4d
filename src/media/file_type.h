/* Tells a file's type from its content. Its name counts only where that leaves a doubt. */
#ifndef WEFT_MEDIA_FILE_TYPE_H
#define WEFT_MEDIA_FILE_TYPE_H

#include <weft/core.h>

typedef enum FileType {
    FILE_OTHER,         /* a video, or a picture that only FFmpeg may know */
    FILE_NOT_A_PICTURE, /* It is named as a still, and is nothing that weft knows. */
    /* These four hold floats. */
    FILE_RADIANCE,
    FILE_EXR,
    FILE_PFM,
    FILE_FLOAT_TIFF,
    FILE_CAMERA_RAW,
    FILE_PNM, /* with binary samples */
    /* libvips reads the rest. */
    FILE_JPEG,
    FILE_PNG,
    FILE_TIFF,
    FILE_WEBP,
    FILE_HEIF,
    FILE_AVIF,
    FILE_JXL,
    FILE_JP2,
    FILE_GIF,
} FileType;

/* `name` is a regular file. */
FileType file_type_of(const char *name);

/* Tells whether a regular file starts as plain text does. */
bool file_is_text(const char *name);

#endif
