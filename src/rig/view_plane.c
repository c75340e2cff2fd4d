#include "rig/view_plane.h"

#include "rig/kinds.h"
#include "rig/panini.h"

static bool is_panini(const WeftView *view) {
    return view->projection == WEFT_PROJECTION_PANINI;
}

static Projection projection_of(const WeftView *view) {
    return projection_kind(view->projection)->projection;
}

bool view_plane_forward(const WeftView *view, const double ray[3], double point[2]) {
    return is_panini(view) ? panini_forward(view->compression, ray, point)
                           : projection_forward(projection_of(view), ray, point);
}

bool view_plane_inverse(const WeftView *view, double x, double y, double ray[3]) {
    return is_panini(view) ? panini_inverse(view->compression, x, y, ray)
                           : projection_inverse(projection_of(view), x, y, ray);
}

double view_plane_half_width(const WeftView *view, double hfov) {
    if (!is_panini(view))
        return projection_radius(projection_of(view), RADIANS(hfov / 2));
    const SinCos edge = exact_sincos_degrees(hfov / 2);
    double point[2];
    panini_forward(view->compression, (double[]){edge.sin, 0, edge.cos}, point);
    return point[0];
}

double view_plane_hfov(const WeftView *view, double half_width) {
    double ray[3];
    if (!is_panini(view))
        return 2 * DEGREES(projection_angle(projection_of(view), half_width));
    return panini_inverse(view->compression, half_width, 0, ray)
               ? 2 * DEGREES(exact_atan2(ray[0], ray[2]))
               : panini_max_hfov(view->compression);
}

double view_plane_max_hfov(const WeftView *view) {
    return is_panini(view) ? panini_max_hfov(view->compression)
                           : projection_kind(view->projection)->max_hfov;
}

void view_plane_useful_extent(const WeftView *view, double extent[2]) {
    const double *angles = projection_kind(view->projection)->max_useful_angles;
    const SinCos up = exact_sincos_degrees(angles[1]);
    double top[2] = {0, view_plane_half_width(view, 2 * angles[1])};
    if (!projection_is_radial(projection_of(view)))
        view_plane_forward(view, (double[]){0, up.sin, up.cos}, top);
    extent[0] = view_plane_half_width(view, fmin(2 * angles[0], view_plane_max_hfov(view)));
    extent[1] = top[1];
}
