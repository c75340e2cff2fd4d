/* Between rays in a view's own axes and its projection's plane, at a focal length of 1. These are
 * the functions of base/projection.h, with Panini's projection and its parameter added. */
#ifndef WEFT_RIG_VIEW_PLANE_H
#define WEFT_RIG_VIEW_PLANE_H

#include <weft/view.h>

bool view_plane_forward(const WeftView *view, const double ray[3], double point[2]);
bool view_plane_inverse(const WeftView *view, double x, double y, double ray[3]);

/* Each is the other's inverse: half the width of a field of view in degrees, and back. */
double view_plane_half_width(const WeftView *view, double hfov);
double view_plane_hfov(const WeftView *view, double half_width);

double view_plane_max_hfov(const WeftView *view);

/* Half the width and height of the part that has no extreme distortion. */
void view_plane_useful_extent(const WeftView *view, double extent[2]);

#endif
