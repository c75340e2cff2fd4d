#include "calib/framing.h"

#include "base/calibration_limits.h"
#include "calib/level.h"
#include "calib/picture.h"

enum { OUTLINE = 256, LONGITUDES = 360, SAMPLES = 96 };

/* Beyond this angle from the middle, a rectilinear view stretches too much. */
#define MAX_RECTILINEAR_ANGLE RADIANS(55)
/* A cylindrical view does so beyond this angle from the horizon. */
#define MAX_CYLINDRICAL_LATITUDE RADIANS(50)
#define MIN_CROP_FRACTION 0.6 /* A crop must keep this fraction of the covered area. */

typedef double Ray[3];

/* The outline is a list of rays along the edge of every placed picture. */
typedef struct Outline {
    Ray *rays;
    int count;
    bool poles[2]; /* Whether a picture sees the zenith, and the nadir. */
} Outline;

static bool sees(const Picture *picture, const Camera *camera, const double direction[3]) {
    double ray[3], at[2];
    matrix_apply(&camera->rotation, direction, ray);
    return lens_project(&camera->lens, ray, at, NULL) && picture_margin(picture, at) >= 0;
}

static void trace_outline(const Calibration *calib, const Solution *solution, Outline *outline) {
    outline->count = 0;
    outline->poles[0] = outline->poles[1] = false;
    for (int i = 0; i < calib->count; i++) {
        const Picture *picture = &calib->pictures[i];
        const Camera *camera = &solution->cameras[i];
        for (int pole = 0; camera->placed && pole < 2; pole++)
            outline->poles[pole] |= sees(picture, camera, (const double[]){0, 2 * pole - 1, 0});
        for (int step = 0; camera->placed && step < OUTLINE; step++) {
            double at[2];
            picture_edge(picture, exact_sincos_degrees(360.0 * step / OUTLINE), at);
            double *ray = outline->rays[outline->count];
            if (lens_unproject(&camera->lens, at, ray)) {
                matrix_undo(&camera->rotation, ray, ray);
                outline->count++;
            }
        }
    }
}

static double longitude(const double ray[3]) {
    return exact_atan2(ray[0], ray[2]);
}

/* Finds the yaw opposite the widest gap in longitude. Returns false if the pictures go all the way
 * round. */
static bool find_middle(const Outline *outline, double *yaw) {
    bool seen[LONGITUDES] = {0};
    for (int i = 0; i < outline->count; i++) {
        const double from = DEGREES(longitude(outline->rays[i]));
        const int next = (i + 1) % OUTLINE && i + 1 < outline->count ? i + 1 : i;
        const double step = remainder(DEGREES(longitude(outline->rays[next])) - from, 360);
        for (int at = (int)lround(from + MIN(step, 0)); at <= lround(from + MAX(step, 0)); at++)
            seen[(at + 2 * LONGITUDES) % LONGITUDES] = true;
    }
    int widest = 0;
    for (int at = 0, gap = 0; at < 2 * LONGITUDES; at++) {
        gap = seen[at % LONGITUDES] ? 0 : gap + 1;
        if (gap > widest) {
            widest = gap;
            *yaw = at - (gap - 1) / 2.0 + 180;
        }
    }
    return widest > 0;
}

/* Finds the smallest and largest longitude and latitude. */
static void angular_bounds(const Outline *outline, double low[2], double high[2]) {
    low[0] = low[1] = INFINITY;
    high[0] = high[1] = -INFINITY;
    for (int i = 0; i < outline->count; i++) {
        const double angles[2] = {longitude(outline->rays[i]), exact_asin(outline->rays[i][1])};
        for (int axis = 0; axis < 2; axis++) {
            low[axis] = MIN(low[axis], angles[axis]);
            high[axis] = MAX(high[axis], angles[axis]);
        }
    }
}

static bool fits_rectilinear(const Outline *outline, const Matrix3 *frame) {
    for (int i = 0; i < outline->count; i++) {
        double ray[3];
        matrix_apply(frame, outline->rays[i], ray);
        if (MAX(fabs(ray[0]), fabs(ray[1])) > exact_tan(MAX_RECTILINEAR_ANGLE) * ray[2])
            return false;
    }
    return true;
}

/* Centres the solution and chooses a projection. A rectilinear view looks at the horizon, which
 * keeps walls upright, or at the middle of the pictures if only that fits. */
static WeftProjection choose_projection(const Calibration *calib, Solution *solution,
                                        Outline *outline) {
    double yaw = 0, low[2], high[2];
    if (!find_middle(outline, &yaw))
        return WEFT_PROJECTION_EQUIRECT;
    angular_bounds(outline, low, high);
    Matrix3 frame = matrix_from_pose(yaw, 0, 0);
    const Matrix3 tilted = matrix_from_pose(yaw, -DEGREES(low[1] + high[1]) / 2, 0);
    if (!fits_rectilinear(outline, &frame) && fits_rectilinear(outline, &tilted) &&
        low[1] * high[1] > 0)
        frame = tilted;
    const bool is_rectilinear = fits_rectilinear(outline, &frame);
    rotate_solution(calib, solution, &frame);
    trace_outline(calib, solution, outline);
    if (is_rectilinear)
        return WEFT_PROJECTION_RECTILINEAR;
    return MAX(-low[1], high[1]) < MAX_CYLINDRICAL_LATITUDE ? WEFT_PROJECTION_CYLINDRICAL
                                                            : WEFT_PROJECTION_EQUIRECT;
}

/* Computes half the width and height of a canvas that holds the outline, at a focal length of 1. */
static void canvas_half_size(const Outline *outline, WeftProjection projection, double half[2]) {
    half[0] = half[1] = 0;
    for (int i = 0; i < outline->count; i++) {
        const double *ray = outline->rays[i];
        const bool is_rectilinear = projection == WEFT_PROJECTION_RECTILINEAR;
        half[0] = MAX(half[0], fabs(is_rectilinear ? ray[0] / ray[2] : longitude(ray)));
        half[1] =
            MAX(half[1], fabs(ray[1] / (is_rectilinear ? ray[2] : length_2d(ray[0], ray[2]))));
    }
    if (projection == WEFT_PROJECTION_EQUIRECT) {
        half[0] = EXACT_PI;
        half[1] = EXACT_PI / 2;
    }
}

static double typical_focal(const Calibration *calib, const Solution *solution) {
    double focals[MAX_PICTURES];
    int count = 0;
    for (int i = 0; i < calib->count; i++)
        if (solution->cameras[i].placed)
            focals[count++] = solution->cameras[i].lens.focal;
    return median(focals, count);
}

WeftStatus framing_choose(const Calibration *calib, Solution *solution, WeftView *view) {
    Outline outline = {.rays = malloc((size_t)calib->count * OUTLINE * sizeof(Ray))};
    if (!outline.rays)
        return FAIL_MEMORY(calib->error);
    trace_outline(calib, solution, &outline);
    weft_view_defaults(view, sizeof *view);
    if (!outline.poles[0] && !outline.poles[1])
        view->projection = choose_projection(calib, solution, &outline);
    double half[2];
    canvas_half_size(&outline, view->projection, half);
    free(outline.rays);

    double focal = MIN(typical_focal(calib, solution),
                       sqrt(CALIBRATION_VIEW_PIXELS / (4 * half[0] * half[1])));
    focal = MIN(focal, CALIBRATION_VIEW_WIDTH / 2 / half[0]);
    /* A dual fisheye's panorama is as wide as its two circles together, as in the makers'
     * software. */
    if (calib->dual && !calib->knows_lenses) {
        const Picture *first = &calib->pictures[0];
        const double side = MIN(first->width, first->height);
        focal = (fabs(first->diameter / side - 1) < 0.05 ? side : first->diameter) / EXACT_PI;
    }
    const int unit = view->projection == WEFT_PROJECTION_EQUIRECT ? 32 : 2;
    view->width = unit * (int)MAX(lround(2 * half[0] * focal / unit), 1);
    view->height = view->projection == WEFT_PROJECTION_EQUIRECT
                       ? view->width / 2
                       : unit * (int)MAX(lround(2 * half[1] * focal / unit), 1);
    view->hfov = 2 * DEGREES(view->projection == WEFT_PROJECTION_RECTILINEAR ? exact_atan(half[0])
                                                                             : half[0]);
    return WEFT_OK;
}

/* Returns the fraction of the canvas that is covered, and sets `box` to the bounds of that area. */
static double coverage(const WeftRig *rig, const WeftView *view, WeftRect *box) {
    int covered = 0, low[2] = {SAMPLES, SAMPLES}, high[2] = {0, 0};
    for (int i = 0; i < SAMPLES * SAMPLES; i++) {
        const int at[2] = {i % SAMPLES, i / SAMPLES};
        double direction[3];
        bool seen = false;
        if (weft_view_to_direction(view, (at[0] + 0.5) * view->width / SAMPLES,
                                   (at[1] + 0.5) * view->height / SAMPLES, direction))
            for (int camera = 0; !seen && camera < weft_rig_camera_count(rig); camera++)
                seen = weft_rig_camera_sees(rig, camera, direction);
        covered += seen;
        for (int axis = 0; seen && axis < 2; axis++) {
            low[axis] = MIN(low[axis], MAX(at[axis] - 1, 0));
            high[axis] = MAX(high[axis], MIN(at[axis] + 2, SAMPLES));
        }
    }
    *box = (WeftRect){low[0] * view->width / SAMPLES, low[1] * view->height / SAMPLES,
                      high[0] * view->width / SAMPLES, high[1] * view->height / SAMPLES};
    return (double)covered / (SAMPLES * SAMPLES);
}

/* The search cannot be cancelled and visits every pixel, so a huge canvas is searched at a smaller
 * size. The result then keeps a pixel of that size clear, except where it spans the canvas. */
static WeftStatus find_inner_window(const WeftRig *rig, const WeftView *view, WeftRect *inner,
                                    WeftError *error) {
    const double most_pixels = 64e6;
    const int factor = (int)ceil(sqrt((double)view->width * view->height / most_pixels));
    WeftView small = *view;
    small.width = DIVIDE_UP(view->width, factor);
    small.height = DIVIDE_UP(view->height, factor);
    const double across = (double)view->width / small.width;
    const double down = (double)view->height / small.height;
    small.stretch *= across / down;
    TRY(weft_rig_crop_view(rig, &small, error));
    const WeftRect found = weft_view_window(&small);
    const int margin = factor > 1 && MIN(found.right - found.left, found.bottom - found.top) > 2;
    const int side = found.right - found.left < small.width ? margin : 0;
    *inner = (WeftRect){
        (int)lround((found.left + side) * across), (int)lround((found.top + margin) * down),
        (int)lround((found.right - side) * across), (int)lround((found.bottom - margin) * down)};
    return WEFT_OK;
}

WeftStatus framing_crop(const Calibration *calib, WeftRig *rig, WeftView view) {
    WeftRect box;
    const double covered = coverage(rig, &view, &box);
    /* Players expect a whole sphere, even one with a hole underfoot. */
    if (covered == 0 || (view.projection == WEFT_PROJECTION_EQUIRECT && covered > 0.8))
        return weft_rig_set_view(rig, &view, calib->error);
    WeftRect inner;
    TRY(find_inner_window(rig, &view, &inner, calib->error));
    const double area = (double)(inner.right - inner.left) * (inner.bottom - inner.top);
    view.window = area > MIN_CROP_FRACTION * covered * view.width * view.height ? inner : box;
    /* Video encoders need even sizes. */
    if (view.window.right - view.window.left > 1)
        view.window.right -= (view.window.right - view.window.left) % 2;
    if (view.window.bottom - view.window.top > 1)
        view.window.bottom -= (view.window.bottom - view.window.top) % 2;
    return weft_rig_set_view(rig, &view, calib->error);
}
