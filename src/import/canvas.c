#include "import/canvas.h"

#include "base/util.h"
#include "base/vector.h"

enum { SPHERE_UNIT = 32, SEARCH_WIDTH = 1024, SAMPLE_ROWS = 32 };

#define SMALL_ANGLE 1e-3
#define MOST_OF_SPHERE 0.8
#define LEAST_KEPT 0.6 /* A crop must keep this fraction of what the cameras cover. */

/* Returns the mean of the cameras' pixels per radian, each on its own axis. */
static double resolution(const WeftRig *rig) {
    double sum = 0;
    int count = 0;
    WeftCamera camera;
    for (int index = 0; weft_rig_get_camera(rig, index, &camera, sizeof camera); index++) {
        const Matrix3 axes = matrix_from_pose(camera.yaw, camera.pitch, camera.roll);
        double rays[2][3] = {{-SMALL_ANGLE, 0, 1}, {SMALL_ANGLE, 0, 1}}, x[2], y[2];
        matrix_undo(&axes, rays[0], rays[0]);
        matrix_undo(&axes, rays[1], rays[1]);
        if (weft_rig_from_direction(rig, index, rays[0], &x[0], &y[0]) &&
            weft_rig_from_direction(rig, index, rays[1], &x[1], &y[1])) {
            sum += fabs(x[1] - x[0]) / (2 * SMALL_ANGLE);
            count++;
        }
    }
    return count ? sum / count : SEARCH_WIDTH / (2 * EXACT_PI);
}

static int side(double pixels, int unit) {
    return unit * (int)fmin(fmax(round(pixels / unit), 1), (double)WEFT_MAX_SIDE / unit);
}

void canvas_size(Importer *importer, double vfov, WeftView *view) {
    /* The projection is measured on a trial canvas, in its middle and at its top. */
    view->width = view->height = SEARCH_WIDTH;
    const double middle = (SEARCH_WIDTH - 1) / 2.0;
    const SinCos up = exact_sincos_degrees(vfov / 2);
    double beside = 0, top = 0, unused;
    if (import_failed(importer) || weft_view_check(view, &importer->failure))
        return;
    weft_view_from_direction(view, (double[]){SMALL_ANGLE, 0, 1}, &beside, &unused);
    weft_view_from_direction(view, (double[]){0, -up.sin, up.cos}, &unused, &top);
    const bool is_sphere = view->projection == WEFT_PROJECTION_EQUIRECT && view->hfov == 360;
    view->width = side(SEARCH_WIDTH * resolution(importer->rig) * SMALL_ANGLE / (beside - middle),
                       is_sphere ? SPHERE_UNIT : 2);
    view->height = side(2 * (middle - top) * view->width / SEARCH_WIDTH, 2);
}

void canvas_set(Importer *importer, WeftView view, const double crop[4]) {
    int edges[4];
    for (int edge = 0; edge < 4; edge++)
        edges[edge] = (int)lround(CLAMP(crop[edge], 0, 1) * (edge % 2 ? view.height : view.width));
    if (edges[0] || edges[1] || edges[2] < view.width || edges[3] < view.height)
        /* Video encoders need even sizes. */
        view.window = (WeftRect){edges[0], edges[1], edges[2] - (edges[2] - edges[0]) % 2,
                                 edges[3] - (edges[3] - edges[1]) % 2};
    if (!import_failed(importer))
        weft_rig_set_view(importer->rig, &view, &importer->failure);
}

static double covered_fraction(const WeftRig *rig) {
    const int samples = 2 * SAMPLE_ROWS * SAMPLE_ROWS;
    int covered = 0;
    for (int sample = 0; sample < samples; sample++) {
        const int row = sample % SAMPLE_ROWS, column = sample / SAMPLE_ROWS;
        const Matrix3 towards = matrix_from_pose((column + 0.5) * 180 / SAMPLE_ROWS,
                                                 (row + 0.5) * 180 / SAMPLE_ROWS - 90, 0);
        int camera = weft_rig_camera_count(rig);
        while (camera && !weft_rig_camera_sees(rig, camera - 1, towards.rows[2]))
            camera--;
        covered += camera > 0;
    }
    return (double)covered / samples;
}

/* The search visits every pixel, so it runs on a small canvas, and its result keeps half a pixel of
 * that size clear. The crop is left alone if the whole sphere is the better view. */
static void find_crop(const WeftRig *rig, WeftView view, double crop[4]) {
    const double covered = covered_fraction(rig);
    view.width = SEARCH_WIDTH;
    view.height = SEARCH_WIDTH / 2;
    if (covered > MOST_OF_SPHERE || weft_rig_crop_view(rig, &view, NULL))
        return;
    const WeftRect found = weft_view_window(&view);
    const int width = found.right - found.left, height = found.bottom - found.top;
    if (MIN(width, height) < 4 || width * height < LEAST_KEPT * covered * view.width * view.height)
        return;
    const double margin = width < view.width ? 0.5 : 0;
    crop[0] = (found.left + margin) / view.width;
    crop[1] = (found.top + 0.5) / view.height;
    crop[2] = (found.right - margin) / view.width;
    crop[3] = (found.bottom - 0.5) / view.height;
}

void canvas_choose(Importer *importer) {
    if (import_failed(importer))
        return;
    WeftView view;
    weft_view_defaults(&view, sizeof view);
    canvas_size(importer, 180, &view);
    double crop[4] = {0, 0, 1, 1};
    find_crop(importer->rig, view, crop);
    canvas_set(importer, view, crop);
}

bool canvas_read_projection(Node name, WeftProjection *projection) {
    static const struct Named {
        const char *name;
        WeftProjection projection;
    } names[] = {{"equirectangular", WEFT_PROJECTION_EQUIRECT},
                 {"rectilinear", WEFT_PROJECTION_RECTILINEAR},
                 {"cylindrical", WEFT_PROJECTION_CYLINDRICAL},
                 {"stereographic", WEFT_PROJECTION_STEREOGRAPHIC},
                 {"mercator", WEFT_PROJECTION_MERCATOR},
                 {"vedutismo", WEFT_PROJECTION_PANINI},
                 {"circularfisheye", WEFT_PROJECTION_FISHEYE},
                 {"fullframefisheye", WEFT_PROJECTION_FISHEYE},
                 {"circular_fisheye", WEFT_PROJECTION_FISHEYE},
                 {"ff_fisheye", WEFT_PROJECTION_FISHEYE}};
    const struct Named *named = name.json ? NODE_CHOOSE(name, names, false) : NULL;
    if (named) {
        *projection = named->projection;
        return true;
    }
    if (name.json)
        import_warn(name.importer,
                    "its panorama's projection \"%.40s\" is not kept; the view is equirectangular",
                    node_text(name));
    canvas_choose(name.importer);
    return false;
}
