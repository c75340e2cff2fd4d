#include "stitch/render_view.h"

#include "base/error.h"
#include "base/util.h"
#include "kernels/tiles/detail.h"

static int kernel_projection(WeftProjection projection) {
    static const int kinds[] = {
        [WEFT_PROJECTION_EQUIRECT] = VIEW_EQUIRECT,
        [WEFT_PROJECTION_RECTILINEAR] = VIEW_RECTILINEAR,
        [WEFT_PROJECTION_CYLINDRICAL] = VIEW_CYLINDRICAL,
        [WEFT_PROJECTION_STEREOGRAPHIC] = VIEW_STEREOGRAPHIC,
        [WEFT_PROJECTION_FISHEYE] = VIEW_EQUIDISTANT,
        [WEFT_PROJECTION_CUBEMAP] = VIEW_RECTILINEAR,
        [WEFT_PROJECTION_EAC] = VIEW_EQUIANGULAR,
        [WEFT_PROJECTION_MERCATOR] = VIEW_MERCATOR,
        [WEFT_PROJECTION_ORTHOGRAPHIC] = VIEW_ORTHOGRAPHIC,
        [WEFT_PROJECTION_EQUISOLID] = VIEW_EQUISOLID,
        [WEFT_PROJECTION_THOBY] = VIEW_THOBY,
        [WEFT_PROJECTION_GROUND] = VIEW_RECTILINEAR,
        [WEFT_PROJECTION_PANINI] = VIEW_PANINI,
    };
    return kinds[projection];
}

/* How much finer the view is in the corner of its canvas than at its centre. The window plays no
 * part, so that every window of a canvas reads the same mip levels. */
static double corner_magnification(const ViewMap *map) {
    const double x = map->view.width / 2.0 * map->inverse_scale[0];
    const double y = map->view.height / 2.0 * map->inverse_scale[1];
    switch (map->view.projection) {
    case WEFT_PROJECTION_RECTILINEAR:
        return sqrt(1 + x * x + y * y);
    case WEFT_PROJECTION_STEREOGRAPHIC:
        return 1 + (x * x + y * y) / 4;
    case WEFT_PROJECTION_CYLINDRICAL:
        return sqrt(1 + y * y);
    case WEFT_PROJECTION_MERCATOR:
        return 1 + exact_sinh(fmin(y, 20));
    case WEFT_PROJECTION_PANINI: {
        const double edge = x / exact_sin(RADIANS(map->view.hfov / 2));
        return sqrt(edge * edge + y * y);
    }
    case WEFT_PROJECTION_CUBEMAP:
        return 2;
    default:
        return 1;
    }
}

static void add_face(RenderView *view, WeftRect rect, const ViewGeometry *geometry) {
    const Box pixels = {rect.left, rect.top, rect.right - rect.left, rect.bottom - rect.top};
    view->faces[view->face_count++] = (Face){pixels, view->tile_count, *geometry};
    view->tile_count += DIVIDE_UP(pixels.width, TILE) * DIVIDE_UP(pixels.height, TILE);
}

WeftStatus render_view_init(RenderView *result, ViewMap *map, const WeftView *view, float altitude,
                            WeftError *error) {
    TRY(view_map_init(map, view, error));
    *result = (RenderView){.width = map->width, .height = map->height};
    if (map->altitude) {
        result->altitude = altitude ? altitude : (float)map->altitude;
        view_map_set_altitude(map, result->altitude);
    }
    ViewGeometry geometry = {.projection = kernel_projection(map->view.projection)};
    if (geometry.projection == VIEW_PANINI)
        geometry.compression = (float)map->view.compression;
    float step = 0;
    for (int face = 0; face < map->face_count; face++) {
        const FacePlane plane = view_map_face_plane(map, face);
        for (int axis = 0; axis < 2; axis++) {
            geometry.origin[axis] = (float)-plane.centre[axis];
            geometry.scale[axis] = (float)plane.scale[axis];
            step = MAX(step, geometry.scale[axis]);
        }
        for (int entry = 0; entry < 9; entry++)
            geometry.to_rig[entry / 3][entry % 3] =
                (float)plane.from_rig.rows[entry % 3][entry / 3];
        add_face(result, view_map_face_rect(map, face), &geometry);
    }
    /* Far ground is magnified whatever the view, so it always reads the finest level. */
    result->least_step = map->altitude ? 0 : (float)(step / corner_magnification(map));
    /* These projections squeeze their rims, which may therefore read one more level. */
    const bool squeezes = geometry.projection >= VIEW_ORTHOGRAPHIC || geometry.compression > 1;
    result->most_step = squeezes ? 2 * step : step;
    return WEFT_OK;
}

void render_view_of_canvas(RenderView *result, const WeftCanvas *canvas) {
    *result = (RenderView){
        .width = canvas->width, .height = canvas->height, .least_step = 1, .most_step = 1};
    add_face(result, (WeftRect){0, 0, canvas->width, canvas->height},
             &(ViewGeometry){.projection = VIEW_PLANE, .scale = {1, 1}});
}

RenderView render_view_part(const RenderView *view, int face, Box window) {
    RenderView part = {.width = window.width,
                       .height = window.height,
                       .least_step = view->least_step,
                       .most_step = view->most_step,
                       .altitude = view->altitude,
                       .shutter = view->shutter};
    ViewGeometry geometry = view->faces[face].view;
    geometry.origin[0] += (float)window.x;
    geometry.origin[1] += (float)window.y;
    add_face(&part, (WeftRect){0, 0, window.width, window.height}, &geometry);
    return part;
}

bool render_view_has_odd_faces(const RenderView *view) {
    int corners = 0;
    for (int face = 0; face < view->face_count; face++)
        corners |= view->faces[face].pixels.x | view->faces[face].pixels.y;
    return corners & 1;
}

unsigned render_view_levels(const RenderView *view, const Lens *lens) {
    const int finest = mip_level(lens, view->least_step * lens->most_pixels_per_radian);
    const int coarsest = mip_level(lens, view->most_step * lens->most_pixels_per_radian);
    return (2U << coarsest) - (1U << finest);
}
