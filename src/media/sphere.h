/* Panorama tags say which part of the whole sphere a picture shows. These functions convert
 * them. */
#ifndef WEFT_MEDIA_SPHERE_H
#define WEFT_MEDIA_SPHERE_H

#include <weft/view.h>

enum { SPHERE_INITIAL_VALUES = 5 };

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

/* Where the middle of a sphere faces, and where a player starts. Zero this struct at first. */
typedef struct SphereBearings {
    bool has_heading;
    double heading; /* A still's: clockwise from north. */
    double yaw;     /* A video's: clockwise from where a player starts. */
    /* A still's initial heading, pitch, roll, field of view and dolly. They are tied to the north
     * and the horizon, so they hold however the picture is turned. */
    bool has_initial[SPHERE_INITIAL_VALUES];
    double initial[SPHERE_INITIAL_VALUES];
} SphereBearings;

typedef struct SpherePose {
    SphereBearings bearings;
    double pitch, roll;
} SpherePose;

struct Sink;

/* Returns the pose for the tag of a sink that has a view. */
SpherePose sphere_pose_of_sink(const struct Sink *sink);

/* Warns if that tag loses the input's bearings. */
void sphere_warn_of_losses(const struct Sink *sink, bool is_video);

#endif
