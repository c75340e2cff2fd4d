#include "job/reframe_view.h"

#include "base/error.h"
#include "base/exact_math.h"
#include "base/util.h"
#include "job/view.h"

#include <math.h>

enum {
    FLAT_HFOV = 90,
    WIDEST_FLAT_HFOV = 120,
    PANINI_HFOV = 150,
    PLANET_HFOV = 270,
    DOME_HFOV = 180
};

/* A flat view that is steadied shows this much of the width that it could, so that it can move. */
#define STEADY_FRACTION 0.85

static int even(double pixels) {
    return 2 * (int)fmax(round(pixels / 2), 1);
}

/* Returns whether the rig is one camera with a lens, as opposed to a panorama. */
static bool get_lone_lens(const WeftRig *rig, WeftCamera *camera) {
    return weft_rig_camera_count(rig) == 1 && weft_rig_get_camera(rig, 0, camera, sizeof *camera) &&
           camera->lens != WEFT_LENS_EQUIRECT && camera->lens != WEFT_LENS_CYLINDRICAL;
}

/* Makes the whole sphere, at the resolution that the lens has in the middle of its picture. */
static void view_sphere_of_lens(WeftView *view, const WeftRig *rig, const WeftCamera *camera) {
    double left[3] = {0}, right[3] = {0}, squared = 0;
    weft_rig_to_direction(rig, 0, camera->width / 2.0 - 1, camera->height / 2.0, left);
    weft_rig_to_direction(rig, 0, camera->width / 2.0, camera->height / 2.0, right);
    for (int axis = 0; axis < 3; axis++)
        squared += (right[axis] - left[axis]) * (right[axis] - left[axis]);
    weft_view_defaults(view, sizeof *view);
    view->height = even(fmin(EXACT_PI / sqrt(squared), WEFT_MAX_SIDE / 2.0));
    view->width = 2 * view->height;
}

static bool is_covered(const WeftRig *rig, const WeftView *view) {
    enum { STEPS = 16 };
    const double right = view->width - 1, bottom = view->height - 1;
    int likely = 0;
    for (int step = 0; step <= STEPS; step++)
        for (int edge = 0; edge < 2; edge++)
            if (!view_is_seen_at(rig, view, right * step / STEPS, bottom * edge, &likely) ||
                !view_is_seen_at(rig, view, right * edge, bottom * step / STEPS, &likely))
                return false;
    return true;
}

/* Narrows a flat view until it has no black border. One that looks past the picture stays. */
static void narrow_to_coverage(WeftView *view, const WeftRig *rig) {
    if (is_covered(rig, view))
        return;
    WeftView trial = *view;
    double covered = 0, too_wide = view->hfov;
    for (int round = 0; round < 24; round++) {
        trial.hfov = (covered + too_wide) / 2;
        *(is_covered(rig, &trial) ? &covered : &too_wide) = trial.hfov;
    }
    if (covered > 0)
        view->hfov = covered;
}

/* A part of a panorama need not lie about the middle of its canvas. */
static void look_at_window(WeftView *view) {
    const WeftRect window = weft_view_window(view);
    const double degrees = view->hfov / view->width;
    if (view->projection != WEFT_PROJECTION_EQUIRECT)
        return;
    view->yaw += degrees * (window.left + window.right - view->width) / 2;
    if (2 * window.top >= view->height || 2 * window.bottom <= view->height)
        view->pitch -= degrees * (window.top + window.bottom - view->height) / 2 / view->stretch;
}

static bool is_steadied(const WeftJobParams *params) {
    return params->stabilise ? params->stabilise != WEFT_STABILISE_NONE : params->motion;
}

/* `lens` is NULL for a panorama, which is `around` pixels round. */
static void make_flat(WeftView *view, const WeftRig *rig, const WeftCamera *lens, double around,
                      const WeftJobParams *params) {
    static const int widths[] = {640, 1280, 1920, 3840};
    view->width = widths[0];
    for (int index = 1; index < COUNT_OF(widths) && 2 * widths[index] <= around + 0.5; index++)
        view->width = widths[index];
    view->height = view->width * 9 / 16;
    if (lens && lens->lens != WEFT_LENS_CIRCULAR_FISHEYE) {
        const bool is_on_its_side = fabs(remainder(lens->roll, 180)) > 45;
        view->width = even(is_on_its_side ? lens->height : lens->width);
        view->height = even(is_on_its_side ? lens->width : lens->height);
    }
    if (params->canvas_width > 0 && params->canvas_height > 0) {
        view->width = params->canvas_width;
        view->height = params->canvas_height;
    }
    /* Scaling the view to this width later could leave it an odd height. */
    if (params->width > 0 && params->width <= WEFT_MAX_SIDE && !params->crop) {
        view->height =
            even(fmin((double)view->height * params->width / view->width, WEFT_MAX_CANVAS_SIDE));
        view->width = params->width;
    }
    const bool is_panini = view->projection == WEFT_PROJECTION_PANINI;
    view->hfov = is_panini ? PANINI_HFOV : lens ? WIDEST_FLAT_HFOV : FLAT_HFOV;
    narrow_to_coverage(view, rig);
    const int divisor = is_panini ? 4 : 2;
    if (lens && is_steadied(params))
        view->hfov =
            divisor *
            DEGREES(exact_atan(STEADY_FRACTION * exact_tan(RADIANS(view->hfov / divisor))));
}

/* Returns the field of view of a round picture, or 0 if the projection makes none. */
static double round_hfov(int projection) {
    switch (projection) {
    case WEFT_PROJECTION_STEREOGRAPHIC:
        return PLANET_HFOV;
    case WEFT_PROJECTION_FISHEYE:
    case WEFT_PROJECTION_ORTHOGRAPHIC:
    case WEFT_PROJECTION_EQUISOLID:
    case WEFT_PROJECTION_THOBY:
        return DOME_HFOV;
    default:
        return 0;
    }
}

WeftStatus reframe_view(WeftView *view, const WeftRig *rig, const WeftJobParams *params,
                        WeftError *error) {
    const int projection = params->projection;
    WeftCamera camera;
    const WeftCamera *lens = get_lone_lens(rig, &camera) ? &camera : NULL;
    if (lens)
        view_sphere_of_lens(view, rig, lens);
    const bool is_flat =
        projection == WEFT_PROJECTION_RECTILINEAR || projection == WEFT_PROJECTION_PANINI;
    if (!is_flat && !round_hfov(projection))
        return WEFT_OK;
    TRY(weft_view_set_projection(view, WEFT_PROJECTION_EQUIRECT, error));
    const double around = view->width * 360 / view->hfov;
    look_at_window(view);
    view->projection = (WeftProjection)projection;
    view->window = (WeftRect){0};
    view->stretch = 1;
    if (is_flat) {
        make_flat(view, rig, lens, around, params);
        return WEFT_OK;
    }
    view->width = view->height = even(fmin(around / 2, WEFT_MAX_SIDE / 2.0));
    view->hfov = round_hfov(projection);
    return WEFT_OK;
}
