/* Panorama tags say which part of the whole sphere a picture shows. These functions convert
 * them. */
#ifndef WEFT_MEDIA_SPHERE_H
#define WEFT_MEDIA_SPHERE_H

#include <weft/view.h>

/* This is a rectangle within a whole equirectangular panorama, in the picture's own pixels. */
typedef struct SphereCrop {
    int full_width, full_height, left, top, width, height;
} SphereCrop;

/* Finds the crop of a picture that shows the view's window, at any scale. Returns false if the view
 * is not equirectangular. */
bool sphere_crop_of_view(const WeftView *view, int width, int height, SphereCrop *crop);

/* Makes the view that shows a crop. Returns false if the crop's numbers are invalid. */
bool sphere_crop_to_view(const SphereCrop *crop, WeftView *view);

/* Tilts a view as its picture's pose says: the pitch of its centre, and its clockwise roll. The
 * heading is left out, so that a yaw of 0 stays the middle of the picture. */
void sphere_tilt_view(WeftView *view, double pitch, double roll);

#endif
