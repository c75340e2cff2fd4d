/* Where a picture lies on the whole sphere, which is what panorama tags say. */
#ifndef WEFT_MEDIA_SPHERE_H
#define WEFT_MEDIA_SPHERE_H

#include <weft/view.h>

/* In pixels of the picture, on an equirectangular sphere. */
typedef struct SphereCrop {
    int full_width, full_height, left, top, width, height;
} SphereCrop;

/* For a picture that shows the view's window, at any scale. False if it is not equirectangular. */
bool sphere_crop_of_view(const WeftView *view, int width, int height, SphereCrop *crop);

/* False if the numbers make no sense. */
bool sphere_crop_to_view(const SphereCrop *crop, WeftView *view);

/* Google's photo sphere tags. */
void gpano_write(const SphereCrop *crop, char *xmp, size_t capacity);
bool gpano_read(const char *xmp, size_t bytes, int width, int height, SphereCrop *crop);

#endif
