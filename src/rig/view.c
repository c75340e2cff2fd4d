/* Validating and reshaping views. */
#include <weft/view.h>

#include "base/error.h"
#include "base/params.h"
#include "base/util.h"
#include "rig/kinds.h"
#include "rig/panini.h"
#include "rig/rig.h"
#include "rig/view_map.h"
#include "rig/view_plane.h"

enum { MIN_CUBE_WIDTH = 3, MIN_CUBE_HEIGHT = 2, MIN_EAC_SIDE = 12 };

const ProjectionKind *projection_kind(WeftProjection projection) {
    static const ProjectionKind kinds[] = {
        [WEFT_PROJECTION_EQUIRECT] = {"equirect", PROJECTION_EQUIRECT, 2, 360, {180, 90}},
        [WEFT_PROJECTION_RECTILINEAR] = {"rectilinear", PROJECTION_RECTILINEAR, 0, 179, {60, 45}},
        [WEFT_PROJECTION_CYLINDRICAL] = {"cylindrical", PROJECTION_CYLINDRICAL, 1, 360, {180, 60}},
        [WEFT_PROJECTION_STEREOGRAPHIC] =
            {"stereographic", PROJECTION_STEREOGRAPHIC, 4, 359, {135, 135}},
        [WEFT_PROJECTION_FISHEYE] = {"fisheye", PROJECTION_EQUIDISTANT, 3, 360, {180, 180}},
        [WEFT_PROJECTION_CUBEMAP] = {"cubemap", PROJECTION_RECTILINEAR, 2, 360, {180, 90}},
        [WEFT_PROJECTION_EAC] = {"eac", PROJECTION_RECTILINEAR, 2, 360, {180, 90}},
        [WEFT_PROJECTION_MERCATOR] = {"mercator", PROJECTION_MERCATOR, 5, 360, {180, 75}},
        [WEFT_PROJECTION_ORTHOGRAPHIC] =
            {"orthographic", PROJECTION_ORTHOGRAPHIC, 14, 180, {90, 90}},
        [WEFT_PROJECTION_EQUISOLID] = {"equisolid", PROJECTION_EQUISOLID, 15, 360, {180, 180}},
        [WEFT_PROJECTION_THOBY] = {"thoby", PROJECTION_THOBY, 20, 360, {126, 126}},
        [WEFT_PROJECTION_GROUND] = {"ground", PROJECTION_RECTILINEAR, 0, 360, {45, 45}},
        [WEFT_PROJECTION_PANINI] = {"panini", PROJECTION_CYLINDRICAL, 16, 359, {100, 60}},
    };
    return (unsigned)projection < (unsigned)COUNT_OF(kinds) ? &kinds[projection] : NULL;
}

const char *weft_projection_name(WeftProjection projection) {
    const ProjectionKind *kind = projection_kind(projection);
    return kind ? kind->name : NULL;
}

void weft_view_defaults(WeftView *view, size_t size) {
    const WeftView defaults = {
        .width = 4096, .height = 2048, .hfov = 360, .stretch = 1, .extent = 10, .compression = 1};
    params_write(view, size, &defaults, sizeof defaults);
}

WeftRect weft_view_window(const WeftView *view) {
    if (!view)
        return (WeftRect){0};
    const WeftRect window = view->window;
    if (window.left || window.top || window.right || window.bottom)
        return window;
    return (WeftRect){0, 0, view->width, view->height};
}

static WeftStatus check_canvas(const WeftView *view, WeftError *error) {
    const int width = view->width, height = view->height;
    const WeftRect window = weft_view_window(view);
    if (width < 1 || height < 1)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "a panorama cannot be %dx%d", width, height);
    if (width > WEFT_MAX_CANVAS_SIDE || height > WEFT_MAX_CANVAS_SIDE)
        return FAIL(error, WEFT_ERROR_LIMIT, "a canvas of %dx%d is past the limit of %d a side",
                    width, height, WEFT_MAX_CANVAS_SIDE);
    if (window.left < 0 || window.top < 0 || window.right > width || window.bottom > height ||
        window.left >= window.right || window.top >= window.bottom)
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "columns %d to %d and rows %d to %d are not a part of the %dx%d canvas",
                    window.left, window.right, window.top, window.bottom, width, height);
    if (!projection_is_cube(view->projection))
        return WEFT_OK;
    if (window.right - window.left < width || window.bottom - window.top < height)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "a cube's faces cannot be cropped");
    if (view->projection == WEFT_PROJECTION_EAC
            ? MIN(width, height) < MIN_EAC_SIDE
            : width < MIN_CUBE_WIDTH || height < MIN_CUBE_HEIGHT)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "%dx%d is too small for a cube's six faces", width,
                    height);
    return WEFT_OK;
}

WeftStatus view_read(WeftView *view, const WeftView *theirs, WeftError *error) {
    if (!theirs)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the view is NULL");
    weft_view_defaults(view, sizeof *view);
    TRY(params_read(view, sizeof *view, theirs, error));
    view->size = sizeof *view;
    const ProjectionKind *kind = projection_kind(view->projection);
    if (!kind)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "there is no projection %d", view->projection);
    TRY(check_canvas(view, error));
    if (view->projection == WEFT_PROJECTION_PANINI &&
        !(view->compression >= 0 && view->compression <= MOST_PANINI_COMPRESSION))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "Panini's compression is %g, and must be 0 to %d",
                    view->compression, MOST_PANINI_COMPRESSION);
    if (!(view->hfov >= 1e-6 && view->hfov <= view_plane_max_hfov(view)))
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "the field of view is %g degrees; the %s projection takes over 0 and up to %g",
                    view->hfov, kind->name, view_plane_max_hfov(view));
    if (!(fabs(view->yaw) <= 1e9 && fabs(view->pitch) <= 1e9 && fabs(view->roll) <= 1e9))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "yaw %g, pitch %g and roll %g are not all angles",
                    view->yaw, view->pitch, view->roll);
    if (!(view->stretch >= 1e-9 && view->stretch <= 1e9))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the view cannot be stretched by %g",
                    view->stretch);
    if (view->projection == WEFT_PROJECTION_GROUND &&
        !(view->extent >= 1e-6 && view->extent <= FARTHEST_METRES))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "a bird's-eye view cannot be %g metres wide",
                    view->extent);
    return WEFT_OK;
}

WeftStatus weft_view_check(const WeftView *view, WeftError *error) {
    ViewMap map;
    return view_map_init(&map, view, error);
}

static WeftStatus replace_view(WeftView *theirs, const WeftView *next, WeftError *error) {
    WeftView checked;
    TRY(view_read(&checked, next, error));
    params_write(theirs, theirs->size, &checked, sizeof checked);
    return WEFT_OK;
}

static int rounded_side(double pixels) {
    return (int)CLAMP(pixels + 0.5, 1, 2.0 * WEFT_MAX_CANVAS_SIDE);
}

/* Video encoders need even sizes. */
static int even_side(double pixels) {
    return 2 * rounded_side(pixels / 2);
}

/* Shrinks `extent` to how far the window extends from the centre of another view's plane. */
static void shrink_extent(const ViewMap *map, const WeftView *other, double extent[2]) {
    enum { STEPS = 64 };
    double found[2] = {1e-6, 1e-6};
    for (int row = 0; row <= STEPS; row++) {
        for (int column = 0; column <= STEPS; column++) {
            double ray[3], point[2];
            if (!view_map_ray(map, ANY_FACE, (double)column * map->width / STEPS - 0.5,
                              (double)row * map->height / STEPS - 0.5, ray))
                continue;
            matrix_apply(&map->from_rig, ray, ray);
            if (!view_plane_forward(other, ray, point)) {
                /* The ray is outside the projection's range, so it counts as far out on its own
                 * side. */
                point[0] = ray[0] * 1e3;
                point[1] = ray[1] * 1e3;
            }
            for (int axis = 0; axis < 2; axis++)
                found[axis] = MAX(found[axis], fabs(point[axis]));
        }
    }
    /* The samples can miss the very edge of a whole sphere. */
    for (int axis = 0; axis < 2; axis++)
        if (found[axis] < 0.95 * extent[axis])
            extent[axis] = found[axis];
}

static void fit_canvas(const ViewMap *from, WeftView *view) {
    const ProjectionKind *kind = projection_kind(view->projection);
    double extent[2];
    view_plane_useful_extent(view, extent);
    const double widest = extent[0];
    if (from->face_count == 1 && !from->altitude && view->projection != WEFT_PROJECTION_GROUND)
        shrink_extent(from, view, extent);
    view->hfov =
        extent[0] == widest ? 2 * kind->max_useful_angles[0] : view_plane_hfov(view, extent[0]);

    /* A projection that magnifies its edges gives up some resolution in the middle, to limit the
     * area. */
    const double sphere = 2 * EXACT_PI * EXACT_PI, area = 4 * extent[0] * extent[1];
    const double scale = from->pixels_per_radian * sqrt(MIN(1, 2 * sphere / area));
    view->width = even_side(2 * extent[0] * scale);
    if (view->projection == WEFT_PROJECTION_EQUIRECT && view->hfov == 360)
        view->width = ROUND_UP(view->width, 4);
    view->height = even_side(view->width * extent[1] / extent[0]);
}

WeftStatus weft_view_set_projection(WeftView *view, WeftProjection projection, WeftError *error) {
    if (!projection_kind(projection))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "there is no projection %d", projection);
    WeftView next;
    TRY(view_read(&next, view, error));
    if (projection == next.projection)
        return WEFT_OK;
    ViewMap from;
    view_map_init_valid(&from, &next);
    /* A cube map's face has its lowest resolution at the centre. The new view matches its mean
     * resolution. */
    if (next.projection == WEFT_PROJECTION_CUBEMAP)
        from.pixels_per_radian *= 4 / EXACT_PI;
    if (next.projection == WEFT_PROJECTION_GROUND || projection == WEFT_PROJECTION_GROUND)
        next.pitch = next.roll = 0;
    next.projection = projection;
    next.window = (WeftRect){0};
    next.stretch = next.compression = 1;
    if (projection_is_cube(projection)) {
        const int face = MAX(even_side(from.pixels_per_radian * EXACT_PI / 2), MIN_EAC_SIDE);
        next.width = 3 * face;
        next.height = 2 * face;
        next.hfov = 360;
    } else {
        fit_canvas(&from, &next);
    }
    return replace_view(view, &next, error);
}

/* Returns the stretch at which an equirectangular canvas ends exactly at the poles. */
static double pole_stretch(const WeftView *view) {
    return view->height * view->hfov / (180.0 * view->width);
}

static void scale_view(WeftView *view, int width) {
    const WeftRect window = weft_view_window(view);
    const int window_height = window.bottom - window.top;
    const bool whole = window.right - window.left == view->width && window_height == view->height;
    const bool has_poles = view->projection == WEFT_PROJECTION_EQUIRECT &&
                           fabs(pole_stretch(view) / view->stretch - 1) < 1e-9;
    const double scale = (double)width / (window.right - window.left);
    view->width = rounded_side(view->width * scale);
    view->height = rounded_side(view->height * scale);
    if (has_poles)
        view->stretch = pole_stretch(view);
    view->window = (WeftRect){0};
    if (whole || MAX(view->width, view->height) > WEFT_MAX_CANVAS_SIDE)
        return;
    const int height = rounded_side(window_height * scale);
    const int left = MIN((int)(window.left * scale + 0.5), view->width - width);
    const int top = MIN((int)(window.top * scale + 0.5), view->height - height);
    view->window = (WeftRect){left, top, left + width, top + height};
}

WeftStatus weft_view_resize(WeftView *view, int width, int height, WeftError *error) {
    if (width < 1 || height < 0)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "a panorama cannot be %dx%d", width, height);
    WeftView next;
    TRY(view_read(&next, view, error));
    if (height == 0) {
        scale_view(&next, width);
    } else {
        next.width = width;
        next.height = height;
        next.window = (WeftRect){0};
        next.stretch =
            next.projection == WEFT_PROJECTION_EQUIRECT ? MAX(1, pole_stretch(&next)) : 1;
    }
    return replace_view(view, &next, error);
}

bool weft_view_to_direction(const WeftView *view, double x, double y, double direction[3]) {
    ViewMap map;
    return direction && view_map_init(&map, view, NULL) == WEFT_OK &&
           view_map_ray(&map, ANY_FACE, x, y, direction);
}

bool weft_view_from_direction(const WeftView *view, const double direction[3], double *x,
                              double *y) {
    ViewMap map;
    double ray[3], position[2];
    if (!x || !y || !direction_read(ray, direction) || view_map_init(&map, view, NULL) != WEFT_OK ||
        !view_map_position(&map, ANY_FACE, ray, position))
        return false;
    *x = position[0];
    *y = position[1];
    return true;
}
