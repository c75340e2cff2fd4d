/* The outline of a JPEG or an MP4 in memory: what the parsers of telemetry need to know of it. */
#ifndef WEFT_MEDIA_TELEMETRY_CAMERA_FILE_H
#define WEFT_MEDIA_TELEMETRY_CAMERA_FILE_H

#include "media/backends.h"
#include "media/tiff_directory.h"

typedef struct CameraFile {
    const char *path;
    Blob bytes;
    bool is_still;
    Blob segments, movie; /* a JPEG's, and the body of an MP4's moov box */

    /* These describe the picture as it is stored, or the first video track. */
    int width, height;
    double duration; /* It is 0 for a still, and for a fragmented MP4. */
    int64_t frame_count;
    int quarter_turns;   /* A reader turns the frames clockwise by these. */
    bool has_two_tracks; /* The second video track has the same size. */

    /* This is data_track_read, unless the file exists only in memory. */
    bool (*read_track)(const char *path, const char *format, PacketVisitor *visit, void *context);
} CameraFile;

/* Returns false if the bytes are neither a JPEG nor an MP4 with a picture. */
bool camera_file_parse(CameraFile *file, const char *path, Blob bytes);

/* Does the same for a regular file, and returns false for anything else. Close it in any case. */
bool camera_file_open(CameraFile *file, const char *path);
void camera_file_close(CameraFile *file);

/* Returns the body of a box in moov/udta, or an empty blob. */
Blob camera_file_user_data(const CameraFile *file, const char *type);

/* Returns the first directory of a JPEG's EXIF. */
TiffDirectory camera_file_exif(const CameraFile *file);

/* Returns a JPEG's XMP packet, or an empty blob. */
Blob camera_file_xmp(const CameraFile *file);

/* Tells whether it is tagged as a finished panorama. */
bool camera_file_is_sphere(const CameraFile *file);

bool camera_file_has_track(const CameraFile *file, const char *format);

/* Tells whether the picture's width over its height is within 5% of this. */
bool camera_file_has_aspect(const CameraFile *file, double aspect);

#endif
