#include "stitch/scene.h"

#include "base/error.h"
#include "base/image.h"
#include "base/util.h"
#include "rig/masks.h"

#include <weft/scale.h>

static double squared_radius(const CameraPhotometry *photometry, double x, double y) {
    const double u = (x - photometry->centre[0]) / photometry->radius[0];
    const double v = (y - photometry->centre[1]) / photometry->radius[1];
    return u * u + v * v;
}

static double widest_radius(const CameraMap *map) {
    const CameraCrop *crop = &map->crop;
    const CameraPhotometry *photometry = &map->photometry;
    double corners = 0;
    for (int corner = 0; corner < 4; corner++)
        corners = fmax(corners, squared_radius(photometry, corner & 1 ? crop->right : crop->left,
                                               corner & 2 ? crop->bottom : crop->top));
    if (!crop->is_ellipse)
        return corners;
    const double rim =
        sqrt(squared_radius(photometry, crop->centre[0], crop->centre[1])) +
        fmax(crop->radius[0] / photometry->radius[0], crop->radius[1] / photometry->radius[1]);
    return fmin(corners, rim * rim);
}

/* How much finer a view is at this angle from its centre than there, where it is least so. */
static double zoom_at(const ViewMap *view, double angle) {
    angle = CLAMP(angle, 1e-3, RADIANS(view->view.hfov / 2));
    return projection_radius(view->projection, angle) / exact_sin(angle);
}

/* Two projections magnify their outskirts, and a camera that looks there must keep its detail. It
 * is judged on its axis, but left nowhere more than twice too fine. */
static double zoom_for(const ViewMap *view, const CameraMap *map) {
    const WeftProjection projection = view->view.projection;
    if (projection != WEFT_PROJECTION_RECTILINEAR && projection != WEFT_PROJECTION_STEREOGRAPHIC)
        return 1;
    const double angle = exact_acos(CLAMP(vector_dot(view->from_rig.rows[2], map->axis), -1, 1));
    return fmin(zoom_at(view, angle), 2 * zoom_at(view, angle - map->cone_angle));
}

/* Interpolation bears a little shrinking better than it does the blur of another box filter. */
static int reduction_for(const ViewMap *view, const Eye *eye) {
    int factor = (int)CLAMP(eye->scale / zoom_for(view, &eye->map) + 0.4, 1, WEFT_MAX_SCALE_FACTOR);
    while (eye->map.wraps && factor > 1 && eye->map.width % (2 * factor))
        factor--;
    return factor;
}

static bool make_room_to_exclude(Eye *eye, Arena *arena) {
    eye->excluded_stride = DIVIDE_UP((size_t)eye->map.width, 8);
    if (!eye->excluded)
        eye->excluded = arena_host(arena, eye->excluded_stride * (size_t)eye->map.height);
    return eye->excluded;
}

static void exclude_transparent(Eye *eye, Arena *arena, const WeftImage *input) {
    const WeftFormatInfo *info = weft_format_info(input->format);
    if (info->component_count < 4 || input->memory != WEFT_MEMORY_HOST || !input->planes[0].data)
        return;
    const WeftComponent alpha = info->components[3];
    for (int y = 0; y < input->height; y++) {
        const u8 *top_bytes = image_row(input, 0, y) + alpha.offset + info->sample_bytes - 1;
        for (int left = 0; left < input->width; left += 8) {
            int bits = 0;
            for (int x = left; x < MIN(left + 8, input->width); x++)
                bits |= (top_bytes[(size_t)x * alpha.step] < 128) << (x - left);
            if (!bits)
                continue;
            if (!eye->excluded && !make_room_to_exclude(eye, arena))
                return;
            eye->excluded[y * eye->excluded_stride + left / 8] |= (u8)bits;
        }
    }
}

WeftStatus scene_of_rig(Scene *scene, Arena *arena, const WeftRig *rig, const WeftView *view,
                        const WeftImage *inputs, WeftError *error) {
    scene->is_rig = true;
    scene->count = weft_rig_camera_count(rig);
    TRY(view_map_init(&scene->view, view, error));
    scene->eyes = arena_host(arena, scene->count * sizeof *scene->eyes);
    for (int index = 0; scene->eyes && index < scene->count; index++) {
        Eye *eye = &scene->eyes[index];
        const WeftImage *input = &inputs[index];
        TRY(camera_map_init(&eye->map, rig, index, input->width, input->height, error));
        eye->scale = eye->map.pixels_per_radian / scene->view.pixels_per_radian;
        eye->reduction = reduction_for(&scene->view, eye);
        eye->widest = widest_radius(&eye->map);
        exclude_transparent(eye, arena, input);
        /* What lies under transparency is no picture, so no tap may reach it. */
        eye->margin = eye->excluded ? 1.5 * eye->reduction : 0;
        if (masks_affect(rig, index) && make_room_to_exclude(eye, arena))
            TRY(masks_draw(rig, index, input->width, input->height, eye->excluded,
                           eye->excluded_stride, error));
    }
    return arena_status(arena, error);
}

WeftStatus scene_of_layers(Scene *scene, Arena *arena, const WeftCanvas *canvas,
                           const WeftImage *inputs, int count, WeftError *error) {
    scene->count = count;
    scene->view = (ViewMap){
        .width = canvas->width, .height = canvas->height, .wraps = canvas->wrap, .face_count = 1};
    scene->eyes = arena_host(arena, count * sizeof *scene->eyes);
    for (int index = 0; scene->eyes && index < count; index++) {
        Eye *eye = &scene->eyes[index];
        const WeftImage *input = &inputs[index];
        eye->map.width = input->width;
        eye->map.height = input->height;
        eye->map.wraps = canvas->wrap && input->width == canvas->width;
        eye->map.crop = (CameraCrop){
            .left = -0.5, .top = -0.5, .right = input->width - 0.5, .bottom = input->height - 0.5};
        for (int axis = 0; canvas->positions && axis < 2; axis++)
            eye->offset[axis] = canvas->positions[2 * index + axis];
        eye->scale = eye->reduction = 1;
        exclude_transparent(eye, arena, input);
    }
    return arena_status(arena, error);
}

WeftRect scene_face(const Scene *scene, int face) {
    if (scene->is_rig)
        return view_map_face_rect(&scene->view, face);
    return (WeftRect){0, 0, scene->view.width, scene->view.height};
}

bool scene_spot(const Scene *scene, int face, double x, double y, double spot[3]) {
    if (scene->is_rig)
        return view_map_ray(&scene->view, face, x, y, spot);
    vector_set(spot, x, y, 0);
    return true;
}

bool scene_position(const Scene *scene, const Eye *eye, const double spot[3], double position[2]) {
    if (scene->is_rig)
        return camera_map_position(&eye->map, spot, position) && fabs(position[0]) < 1e9 &&
               fabs(position[1]) < 1e9;
    position[0] = spot[0] - eye->offset[0];
    position[1] = spot[1] - eye->offset[1];
    if (scene->view.wraps) {
        const double turn = scene->view.width;
        position[0] -= turn * floor((position[0] - (eye->map.width - 1) / 2.0) / turn + 0.5);
    }
    return true;
}

static int nearest_pixel(double position, int size) {
    return (int)CLAMP(position + 0.5, 0, size - 1);
}

static bool is_excluded(const Eye *eye, double x, double y) {
    const int column = nearest_pixel(x, eye->map.width), row = nearest_pixel(y, eye->map.height);
    return eye->excluded[row * eye->excluded_stride + column / 8] >> column % 8 & 1;
}

bool eye_sees(const Eye *eye, double x, double y) {
    if (eye->map.wraps)
        x -= eye->map.width * floor((x + 0.5) / eye->map.width);
    if (!camera_map_inside(&eye->map, x, y))
        return false;
    if (!eye->excluded)
        return true;
    for (int corner = 0; corner < 4 && eye->margin > 0; corner++)
        if (is_excluded(eye, corner & 1 ? x + eye->margin : x - eye->margin,
                        corner & 2 ? y + eye->margin : y - eye->margin))
            return false;
    return !is_excluded(eye, x, y);
}

static Sight sight_past_exclusions(const Eye *eye, const double low[2], const double high[2]) {
    const int left = nearest_pixel(low[0] - eye->margin, eye->map.width);
    const int right = nearest_pixel(high[0] + eye->margin, eye->map.width);
    const int bottom = nearest_pixel(high[1] + eye->margin, eye->map.height);
    int excluded = 0, kept = 0;
    for (int y = nearest_pixel(low[1] - eye->margin, eye->map.height); y <= bottom; y++)
        for (int byte = left / 8; byte <= right / 8; byte++) {
            const int bits = eye->excluded[y * eye->excluded_stride + byte];
            const int wanted = 255 << MAX(left - 8 * byte, 0) & 255 >> MAX(8 * byte + 7 - right, 0);
            excluded |= bits & wanted;
            kept |= ~bits & wanted;
        }
    return !excluded ? SEES_ALL : kept ? SEES_SOME : SEES_NONE;
}

Sight eye_sees_box(const Eye *eye, const double low[2], const double high[2]) {
    const CameraMap *map = &eye->map;
    const CameraCrop *crop = &map->crop;
    if (high[1] < crop->top || low[1] > crop->bottom)
        return SEES_NONE;
    if (map->wraps && (low[0] < -0.5 || high[0] > map->width - 0.5))
        return SEES_SOME;
    const double left = fmax(low[0], crop->left), right = fmin(high[0], crop->right);
    const double top = fmax(low[1], crop->top), bottom = fmin(high[1], crop->bottom);
    if (left > right || !camera_map_inside(map, CLAMP(crop->centre[0], left, right),
                                           CLAMP(crop->centre[1], top, bottom)))
        return SEES_NONE;
    const Sight unmasked = eye->excluded ? sight_past_exclusions(eye, low, high) : SEES_ALL;
    for (int corner = 0; corner < 4 && unmasked == SEES_ALL; corner++)
        if (!camera_map_inside(map, corner & 1 ? high[0] : low[0], corner & 2 ? high[1] : low[1]))
            return SEES_SOME;
    return unmasked;
}

bool eye_pull_inside(const Eye *eye, double reach, double position[2]) {
    const CameraCrop *crop = &eye->map.crop;
    const double before[2] = {position[0], position[1]};
    if (crop->is_ellipse) {
        const double dx = position[0] - crop->centre[0], dy = position[1] - crop->centre[1];
        const double u = dx / fmax(crop->radius[0] - M_SQRT2 * reach, 0.5);
        const double v = dy / fmax(crop->radius[1] - M_SQRT2 * reach, 0.5);
        const double beyond = sqrt(u * u + v * v);
        if (beyond > 1) {
            position[0] = crop->centre[0] + dx / beyond;
            position[1] = crop->centre[1] + dy / beyond;
        }
    }
    const double lows[2] = {crop->left, crop->top}, highs[2] = {crop->right, crop->bottom};
    const int sizes[2] = {eye->map.width, eye->map.height};
    for (int axis = 0; axis < 2; axis++) {
        const double inset = fmin(reach, (highs[axis] - lows[axis]) / 2);
        if (lows[axis] > -0.5)
            position[axis] = fmax(position[axis], lows[axis] + inset);
        if (highs[axis] < sizes[axis] - 0.5)
            position[axis] = fmin(position[axis], highs[axis] - inset);
    }
    return position[0] != before[0] || position[1] != before[1];
}

u16 eye_radius(const Eye *eye, const double position[2]) {
    if (!(eye->widest > 0))
        return 0;
    const double share =
        squared_radius(&eye->map.photometry, position[0], position[1]) / eye->widest;
    return (u16)(fmin(share, 1) * 65535);
}
