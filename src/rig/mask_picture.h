/* A camera's mask that was given as a picture. It is kept as runs, which are small, and which is
 * how it is saved. */
#ifndef WEFT_RIG_MASK_PICTURE_H
#define WEFT_RIG_MASK_PICTURE_H

#include <weft/image.h>

/* Runs of kept and of excluded pixels take turns in reading order, and the first is kept. */
typedef struct MaskPicture {
    int width, height;
    int count;      /* It is 0 if there is no mask. */
    uint32_t *ends; /* The index of the pixel after each run. The last is width * height. */
} MaskPicture;

/* Adds a run. Returns false if memory ran out. */
bool mask_picture_add(MaskPicture *mask, uint32_t end);

/* Start from zeros, and free `ends` even after a failure. */
WeftStatus mask_picture_read(MaskPicture *mask, const WeftImage *image, WeftError *error);

/* These are masks_exclude and masks_draw for this mask alone. */
bool mask_picture_excludes(const MaskPicture *mask, int width, int height, double x, double y);
void mask_picture_draw(const MaskPicture *mask, int width, int height, uint8_t *bits,
                       size_t stride);

#endif
