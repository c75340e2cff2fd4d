/* Finds the least rectangle that holds all that the cameras cover. A lattice of points in each
 * frame gives a first rectangle, whose edges then move out while a line of pixels beyond them is
 * partly covered. So the time grows with the canvas's sides, and not with its area. */
#include "base/error.h"
#include "base/params.h"
#include "base/util.h"
#include "rig/coverage.h"
#include "rig/kinds.h"
#include "rig/view_plane.h"

enum { STEPS = 32 };

/* The first and the last pixel along each axis. It is empty while the first is the greater. */
typedef struct Extent {
    int ends[2][2];
} Extent;

#define EMPTY_EXTENT ((Extent){{{INT32_MAX, -1}, {INT32_MAX, -1}}})

typedef struct Bounds {
    Coverage coverage;
    ViewMap map; /* of the whole canvas */
    int sides[2];
    Extent found;
    Extent *reaches; /* Each holds what a camera covers of the canvas, with room to spare. */
} Bounds;

static void include(Extent *extent, int axis, int first, int last) {
    extent->ends[axis][0] = MIN(extent->ends[axis][0], first);
    extent->ends[axis][1] = MAX(extent->ends[axis][1], last);
}

static void include_pixel(Bounds *bounds, int x, int y) {
    if (!coverage_of_pixel(&bounds->coverage, &bounds->map, x, y))
        return;
    include(&bounds->found, 0, x, x);
    include(&bounds->found, 1, y, y);
}

static void include_ray(Bounds *bounds, const double ray[3], Extent *reach) {
    double at[2];
    const bool has_position = view_map_position(&bounds->map, ANY_FACE, ray, at);
    bool is_inside = has_position;
    int pixel[2];
    for (int axis = 0; axis < 2; axis++) {
        const int last = bounds->sides[axis] - 1;
        pixel[axis] = has_position ? (int)CLAMP(at[axis] + 0.5, 0, last) : 0;
        include(reach, axis, pixel[axis], has_position ? pixel[axis] : last);
        is_inside = is_inside && fabs(at[axis] - pixel[axis]) <= 0.5;
    }
    const Extent *found = &bounds->found;
    if (is_inside && (pixel[0] < found->ends[0][0] || pixel[0] > found->ends[0][1] ||
                      pixel[1] < found->ends[1][0] || pixel[1] > found->ends[1][1]))
        include_pixel(bounds, pixel[0], pixel[1]);
}

static void sample_camera(Bounds *bounds, int camera) {
    const CameraMap *map = &bounds->coverage.rig->cameras[camera].map;
    const CameraCrop *crop = &map->crop;
    Extent *reach = &bounds->reaches[camera];
    *reach = EMPTY_EXTENT;
    for (int row = 0; row <= STEPS && !map->disabled; row++)
        for (int column = 0; column <= STEPS; column++) {
            /* The outermost points keep a pixel inside the crop, so that their own is covered. */
            const double x = crop->left + 1 + (crop->right - crop->left - 2) * column / STEPS;
            const double y = crop->top + 1 + (crop->bottom - crop->top - 2) * row / STEPS;
            double ray[3];
            if (camera_map_inside(map, x, y) && camera_map_ray(map, x, y, ray))
                include_ray(bounds, ray, reach);
        }
    const bool may_see_horizon = map->translated && bounds->coverage.cones[camera].cosine < 0;
    for (int axis = 0; axis < 2 && reach->ends[axis][1] >= 0; axis++) {
        const int *ends = reach->ends[axis], last = bounds->sides[axis] - 1;
        /* Near the horizon of a camera's plane, neighbouring points may lie any distance apart. */
        const int margin = may_see_horizon ? last : (ends[1] - ends[0]) / 8 + 2;
        include(reach, axis, MAX(ends[0] - margin, 0), MIN(ends[1] + margin, last));
    }
}

/* The canvas may be so small a part of the cameras' frames that none of their points is in it. */
static void sample_canvas(Bounds *bounds) {
    for (int64_t row = 0; row <= STEPS; row++)
        for (int64_t column = 0; column <= STEPS; column++)
            include_pixel(bounds, (int)((bounds->sides[0] - 1) * column / STEPS),
                          (int)((bounds->sides[1] - 1) * row / STEPS));
}

/* Whether the camera covers any pixel whose coordinate along `axis` is `line`. */
static bool covers_some(const Bounds *bounds, int camera, int axis, int line) {
    const Extent *reach = &bounds->reaches[camera];
    if (line < reach->ends[axis][0] || line > reach->ends[axis][1])
        return false;
    const int *ends = reach->ends[!axis], stride = 1 + (ends[1] - ends[0]) / WEFT_MAX_SIDE;
    double ray[3], at[2];
    for (int along = ends[0]; along <= ends[1]; along += stride)
        if (view_map_ray(&bounds->map, ANY_FACE, axis ? along : line, axis ? line : along, ray) &&
            coverage_by_camera(&bounds->coverage, camera, ray, at))
            return true;
    return false;
}

static void move_edge_out(Bounds *bounds, int camera, int axis, int end) {
    int *edge = &bounds->found.ends[axis][end];
    const int outward = end ? 1 : -1;
    int step = 1;
    for (; covers_some(bounds, camera, axis, *edge + outward * step); step *= 2)
        *edge += outward * step;
    while (step /= 2)
        if (covers_some(bounds, camera, axis, *edge + outward * step))
            *edge += outward * step;
}

/* Sets the window of a view, which is complete and valid. */
static WeftStatus find_window(Bounds *bounds, WeftView *view, WeftError *error) {
    const int count = bounds->coverage.rig->camera_count;
    view->window = (WeftRect){0};
    view_map_init_valid(&bounds->map, view);
    bounds->sides[0] = view->width;
    bounds->sides[1] = view->height;
    bounds->found = EMPTY_EXTENT;
    sample_canvas(bounds);
    for (int camera = 0; camera < count; camera++)
        sample_camera(bounds, camera);
    const Extent *found = &bounds->found;
    if (found->ends[0][1] < 0)
        return coverage_fail_empty(error);
    for (int camera = 0; camera < count; camera++)
        for (int edge = 0; edge < 4; edge++)
            move_edge_out(bounds, camera, edge / 2, edge % 2);
    view->window = (WeftRect){found->ends[0][0], found->ends[1][0], found->ends[0][1] + 1,
                              found->ends[1][1] + 1};
    return WEFT_OK;
}

/* Adds pixels to each side of the canvas, or takes them away. No pixel's ray changes. */
static void pad_canvas(WeftView *view, int across, int down) {
    const double half_width = view_plane_half_width(view, view->hfov);
    const WeftRect window = weft_view_window(view);
    if (across)
        view->hfov =
            fmin(view_plane_hfov(view, half_width * (view->width + 2 * across) / view->width),
                 view_plane_max_hfov(view));
    view->width += 2 * across;
    view->height += 2 * down;
    view->window = (WeftRect){window.left + across, window.top + down, window.right + across,
                              window.bottom + down};
}

static int room_to_grow(int side, double useful_side) {
    return (int)CLAMP((useful_side - side) / 2 + 1e-6, 0, (WEFT_MAX_CANVAS_SIDE - side) / 2.0);
}

/* A whole turn is rarely a whole number of pixels, so a canvas that has grown to less than a pixel
 * short of it, or of a pole, is made to end there exactly. Returns whether it was. */
static bool close_sphere(WeftView *view, const WeftView *given, double pixels_per_radian) {
    const bool is_equirect = view->projection == WEFT_PROJECTION_EQUIRECT;
    const double turn = 2 * EXACT_PI * pixels_per_radian;
    const bool closes = !projection_is_radial(projection_kind(view->projection)->projection) &&
                        view->projection != WEFT_PROJECTION_PANINI && view->hfov < 360 &&
                        view->width > turn - 2 && view->width > given->width;
    if (closes) {
        view->hfov = 360;
        view->width = 4 * (int)CLAMP(turn / 4 + 0.5, 1, WEFT_MAX_CANVAS_SIDE / 4.0);
    }
    const bool has_poles = is_equirect && view->hfov == 360 &&
                           view->height > turn * view->stretch / 2 - 2 &&
                           (closes || view->height > given->height);
    if (has_poles) {
        view->height = (int)CLAMP(view->width * view->stretch / 2 + 0.5, 1, WEFT_MAX_CANVAS_SIDE);
        view->stretch = 2.0 * view->height / view->width;
    }
    return closes || has_poles;
}

static WeftStatus grow_and_find_window(Bounds *bounds, WeftView *view, WeftError *error) {
    const WeftView given = *view;
    double extent[2];
    view_plane_useful_extent(view, extent);
    const double pixels_per_radian = bounds->map.pixels_per_radian;
    const int across = room_to_grow(view->width, 2 * extent[0] * pixels_per_radian);
    const int down = room_to_grow(view->height, 2 * extent[1] * pixels_per_radian * view->stretch);
    pad_canvas(view, across, down);
    TRY(find_window(bounds, view, error));
    const WeftRect window = view->window;
    const int spare_across = MIN(MIN(window.left, view->width - window.right), across);
    const int spare_down = MIN(MIN(window.top, view->height - window.bottom), down);
    pad_canvas(view, -spare_across, -spare_down);
    if (view->width == given.width)
        view->hfov = given.hfov;
    return close_sphere(view, &given, pixels_per_radian) ? find_window(bounds, view, error)
                                                         : WEFT_OK;
}

WeftStatus weft_rig_bound_view(const WeftRig *rig, WeftView *view, bool grows, WeftError *error) {
    if (!rig || !view)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "a rig and a view are needed");
    WeftView next;
    TRY(view_read(&next, view, error));
    if (projection_is_cube(next.projection))
        return WEFT_OK;
    Bounds bounds = {.reaches = malloc(MAX(rig->camera_count, 1) * sizeof(Extent))};
    view_map_init_valid(&bounds.map, &next);
    WeftStatus status = bounds.reaches
                            ? coverage_init(&bounds.coverage, rig, bounds.map.altitude, error)
                            : FAIL_MEMORY(error);
    if (!status)
        status = (grows && !bounds.map.altitude ? grow_and_find_window : find_window)(&bounds,
                                                                                      &next, error);
    coverage_release(&bounds.coverage);
    free(bounds.reaches);
    if (!status)
        params_write(view, view->size, &next, sizeof next);
    return status;
}
