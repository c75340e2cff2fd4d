#include "calib/framing.h"

#include "calib/level.h"
#include "calib/picture.h"

enum { OUTLINE = 256, LONGITUDES = 360, SAMPLES = 96 };

#define FLAT_REACH RADIANS(55)     /* from the middle; a flat picture stretches too much beyond */
#define CYLINDER_REACH RADIANS(50) /* from the horizon, likewise */
#define MOST_PIXELS 4e8
#define WIDEST_WINDOW 65000.0 /* JPEG's limit is a little more */
#define LEAST_CROP 0.6        /* of what is covered */

typedef double Ray[3];

/* Directions round the edge of every placed picture. */
typedef struct Outline {
    Ray *rays;
    int count;
    bool poles[2]; /* the zenith is seen; the nadir is */
} Outline;

static bool sees(const Picture *picture, const Camera *camera, const double direction[3]) {
    double ray[3], at[2];
    matrix_apply(&camera->rotation, direction, ray);
    return lens_project(&camera->lens, ray, at, NULL) && picture_margin(picture, at) >= 0;
}

static void trace_outline(const Job *job, const Solution *solution, Outline *outline) {
    outline->count = 0;
    outline->poles[0] = outline->poles[1] = false;
    for (int i = 0; i < job->count; i++) {
        const Picture *picture = &job->pictures[i];
        const Camera *camera = &solution->cameras[i];
        for (int pole = 0; camera->placed && pole < 2; pole++)
            outline->poles[pole] |= sees(picture, camera, (const double[]){0, 2 * pole - 1, 0});
        for (int step = 0; camera->placed && step < OUTLINE; step++) {
            const SinCos way = exact_sincos_degrees(360.0 * step / OUTLINE);
            const double x = picture->centre[0] + picture->span / 2 * way.cos;
            const double y = picture->centre[1] + picture->span / 2 * way.sin;
            const double at[2] = {CLAMP(x, 0, picture->width - 1),
                                  CLAMP(y, 0, picture->height - 1)};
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

/* The yaw opposite the widest gap; false if the pictures go all the way round. */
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

/* The least and greatest longitude and latitude. */
static void bound(const Outline *outline, double low[2], double high[2]) {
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

static bool fits_flat(const Outline *outline, const Matrix3 *frame) {
    for (int i = 0; i < outline->count; i++) {
        double ray[3];
        matrix_apply(frame, outline->rays[i], ray);
        if (MAX(fabs(ray[0]), fabs(ray[1])) > exact_tan(FLAT_REACH) * ray[2])
            return false;
    }
    return true;
}

/* A flat picture looks at the horizon, which keeps walls upright, or else at its own middle. */
static WeftProjection aim(const Job *job, Solution *solution, Outline *outline) {
    double yaw = 0, low[2], high[2];
    if (!find_middle(outline, &yaw))
        return WEFT_PROJECTION_EQUIRECT;
    bound(outline, low, high);
    Matrix3 frame = matrix_from_pose(yaw, 0, 0);
    const Matrix3 tilted = matrix_from_pose(yaw, -DEGREES(low[1] + high[1]) / 2, 0);
    if (!fits_flat(outline, &frame) && fits_flat(outline, &tilted) && low[1] * high[1] > 0)
        frame = tilted;
    const bool flat = fits_flat(outline, &frame);
    turn_solution(job, solution, &frame);
    trace_outline(job, solution, outline);
    if (flat)
        return WEFT_PROJECTION_RECTILINEAR;
    return MAX(-low[1], high[1]) < CYLINDER_REACH ? WEFT_PROJECTION_CYLINDRICAL
                                                  : WEFT_PROJECTION_EQUIRECT;
}

/* Half the width and height of a canvas that holds the outline, at a focal length of 1. */
static void measure(const Outline *outline, WeftProjection projection, double half[2]) {
    half[0] = half[1] = 0;
    for (int i = 0; i < outline->count; i++) {
        const double *ray = outline->rays[i];
        const bool flat = projection == WEFT_PROJECTION_RECTILINEAR;
        half[0] = MAX(half[0], fabs(flat ? ray[0] / ray[2] : longitude(ray)));
        half[1] = MAX(half[1], fabs(ray[1] / (flat ? ray[2] : length2(ray[0], ray[2]))));
    }
    if (projection == WEFT_PROJECTION_EQUIRECT) {
        half[0] = EXACT_PI;
        half[1] = EXACT_PI / 2;
    }
}

static double typical_focal(const Job *job, const Solution *solution) {
    double focals[MAX_PICTURES];
    int count = 0;
    for (int i = 0; i < job->count; i++)
        if (solution->cameras[i].placed)
            focals[count++] = solution->cameras[i].lens.focal;
    return median(focals, count);
}

WeftStatus framing_choose(const Job *job, Solution *solution, WeftView *view) {
    Outline outline = {.rays = malloc((size_t)job->count * OUTLINE * sizeof(Ray))};
    if (!outline.rays)
        return FAIL_MEMORY(job->error);
    trace_outline(job, solution, &outline);
    weft_view_defaults(view, sizeof *view);
    if (!outline.poles[0] && !outline.poles[1])
        view->projection = aim(job, solution, &outline);
    double half[2];
    measure(&outline, view->projection, half);
    free(outline.rays);

    double focal = MIN(typical_focal(job, solution), sqrt(MOST_PIXELS / (4 * half[0] * half[1])));
    focal = MIN(focal, WIDEST_WINDOW / 2 / half[0]);
    /* A dual fisheye's panorama is as wide as its two circles, as its maker's is. */
    if (job->dual) {
        const Picture *first = &job->pictures[0];
        const double side = MIN(first->width, first->height);
        focal = (fabs(first->span / side - 1) < 0.05 ? side : first->span) / EXACT_PI;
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

/* The share of the canvas that is covered, and the box round that. */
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

WeftStatus framing_crop(const Job *job, WeftRig *rig, WeftView view) {
    WeftRect box;
    const double covered = coverage(rig, &view, &box);
    /* Players expect a whole sphere, even one with a hole underfoot. */
    if (covered == 0 || (view.projection == WEFT_PROJECTION_EQUIRECT && covered > 0.8))
        return weft_rig_set_view(rig, &view, job->error);
    WeftView cropped = view;
    TRY(weft_rig_crop_view(rig, &cropped, job->error));
    const WeftRect inner = weft_view_window(&cropped);
    const double area = (double)(inner.right - inner.left) * (inner.bottom - inner.top);
    view.window = area > LEAST_CROP * covered * view.width * view.height ? inner : box;
    /* Video encoders need even sizes. */
    if (view.window.right - view.window.left > 1)
        view.window.right -= (view.window.right - view.window.left) % 2;
    if (view.window.bottom - view.window.top > 1)
        view.window.bottom -= (view.window.bottom - view.window.top) % 2;
    return weft_rig_set_view(rig, &view, job->error);
}
