/* Reads GoPro's GPMF, a tree of items. Devices (DEVC) hold streams (STRM), in which the items that
 * describe the data come before it. */
#ifndef WEFT_MEDIA_TELEMETRY_GPMF_H
#define WEFT_MEDIA_TELEMETRY_GPMF_H

#include "media/telemetry/camera_file.h"

/* An item that is missing is all zeros. */
typedef struct GpmfItem {
    char key[5];
    int type;           /* This is a letter, or 0 if the data is further items. */
    size_t size, count; /* of its elements */
    Blob data;
} GpmfItem;

/* Takes the first item off `rest`. Returns false at the end, and at an item that is cut off. */
bool gpmf_next(Blob *rest, GpmfItem *item);

/* Finds the first item with this key, at any depth. */
GpmfItem gpmf_find(Blob items, const char *key);

/* Tells whether a whole device comes first, as it does in any sound payload. */
bool gpmf_starts_with_device(Blob items);

/* Returns the items of the first device whose DVID or DVNM starts with this text, in either case,
 * or an empty blob. */
Blob gpmf_find_device(Blob devices, const char *key, const char *text);

/* Returns the items of the first stream that has this key, or an empty blob. */
Blob gpmf_find_stream(Blob devices, const char *key);

/* Returns how many numbers the item holds, and one of them, which is NAN past the end. */
size_t gpmf_number_count(const GpmfItem *item);
double gpmf_number_at(const GpmfItem *item, size_t index);

/* Returns the first number under this key, or NAN. */
double gpmf_number(Blob items, const char *key);

/* Returns the GPMF that is not timed: a photo's, or a video's settings. */
Blob gpmf_of_file(const CameraFile *file);

#endif
