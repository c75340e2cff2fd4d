#include "stitch/nadir.h"

#include "base/error.h"
#include "base/image.h"
#include "base/util.h"
#include "kernels/overlay/overlay.h"
#include "kernels/table.h"
#include "ops/staging.h"
#include "stitch/nadir_texture.h"
#include "stitch/stitcher.h"

#include <string.h>

enum { LEAST_TEXTURE_SIDE = 512, MOST_TEXTURE_SIDE = 4096 };

/* A view that is steady in the level world comes back from the rig's axes with rounding errors.
 * Keeping this many steps of a matrix's entries hides those, so that the layer serves again. */
#define MATRIX_STEPS 0x1p18

/* The picture is seen by a camera that has turned down from looking ahead. */
static RenderView view_from_above(const RenderView *view, const Matrix3 *to_rig) {
    const Matrix3 down = matrix_from_pose(0, -90, 0), to_world = matrix_transpose(to_rig);
    const Matrix3 to_picture = matrix_product(&down, &to_world);
    RenderView turned = {.face_count = view->face_count};
    for (int face = 0; face < view->face_count; face++) {
        const ViewGeometry *own = &view->faces[face].view;
        ViewGeometry *result = &turned.faces[face].view;
        turned.faces[face].pixels = view->faces[face].pixels;
        *result = *own;
        for (int row = 0; row < 3; row++)
            for (int column = 0; column < 3; column++) {
                const double axis[3] = {own->to_rig[0][column], own->to_rig[1][column],
                                        own->to_rig[2][column]};
                const double entry = vector_dot(to_picture.rows[row], axis);
                result->to_rig[row][column] =
                    (float)(floor(entry * MATRIX_STEPS + 0.5) / MATRIX_STEPS);
            }
    }
    return turned;
}

/* Whether a ray within the tile may come within `reach` of the nadir, by chord. */
static bool tile_is_near(const ViewGeometry *view, int left, int top, float reach) {
    enum { MIDDLE = 4, SAMPLES = 9 };
    Points rays;
    for (int at = 0; at < SAMPLES; at++) {
        const int x = left + at % 3 * TILE / 2, y = top + at / 3 * TILE / 2;
        set_point(&rays, at, (float)x, (float)y, 0);
    }
    samples_to_rays(*view, SAMPLES, &rays);
    float size = 0, nearest = -1;
    for (int at = 0; at < SAMPLES; at++) {
        const float x = rays.x[at] - rays.x[MIDDLE], y = rays.y[at] - rays.y[MIDDLE],
                    z = rays.z[at] - rays.z[MIDDLE];
        size = MAX(size, x * x + y * y + z * z);
        nearest = MAX(nearest, rays.z[at]);
    }
    const float most = reach + sqrtf(size);
    return 2 - 2 * nearest <= most * most;
}

static Box find_box(const Nadir *nadir, const Face *face) {
    const double *half = nadir->half_size;
    /* The margin is for the texel over which the picture's edge fades. */
    const double tangent = 1.1 * sqrt(half[0] * half[0] + half[1] * half[1]);
    const float reach = (float)(2 * exact_sin(exact_atan(tangent) / 2));
    const int right = face->pixels.x + face->pixels.width,
              bottom = face->pixels.y + face->pixels.height;
    WeftRect found = {right, bottom, 0, 0};
    for (int y = face->pixels.y; y < bottom; y += TILE)
        for (int x = face->pixels.x; x < right; x += TILE)
            if (tile_is_near(&face->view, x, y, reach))
                found = (WeftRect){MIN(found.left, x), MIN(found.top, y),
                                   MAX(found.right, MIN(x + TILE, right)), MIN(y + TILE, bottom)};
    return found.right
               ? (Box){found.left, found.top, found.right - found.left, found.bottom - found.top}
               : (Box){0};
}

/* Turns a run of pixels into the samples that start in it. */
static void subsample_side(int shift, i32 *start, i32 *length) {
    const int end = DIVIDE_UP(*start + *length, 1 << shift);
    *start = DIVIDE_UP(*start, 1 << shift);
    *length = end - *start;
}

static OverlayArgs args_of(const Nadir *nadir, const NadirPlacement *placement, int face,
                           const WeftImage *output, int component) {
    const WeftFormatInfo *info = weft_format_info(output->format);
    const WeftComponent *own = &info->components[component];
    const SourceLayout layout = {.shift_x = component ? info->chroma_shift_x : 0,
                                 .shift_y = component ? info->chroma_shift_y : 0};
    OverlayArgs args = {
        .view = placement->view.faces[face].view,
        .box = placement->boxes[face],
        .component = component,
        .level_count = nadir->level_count,
        .stride = (i32)output->planes[own->plane].stride,
        .step = own->step,
        .offset = own->offset,
        .depth = info->depth,
        .value_shift = info->shift,
        .to_alpha = info->component_count == 4 ? info->components[3].offset - own->offset : 0};
    float first[2];
    chroma_offset(&layout, image_color(output).siting, first);
    for (int axis = 0; axis < 2; axis++) {
        const float pitch = (float)(1 << (axis ? layout.shift_y : layout.shift_x));
        args.view.origin[axis] = (args.view.origin[axis] + first[axis]) / pitch;
        args.view.scale[axis] *= pitch;
        args.scale[axis] = (float)(0.5 / nadir->half_size[axis]);
    }
    subsample_side(layout.shift_x, &args.box.x, &args.box.width);
    subsample_side(layout.shift_y, &args.box.y, &args.box.height);
    return args;
}

/* Alpha comes last, since the colours depend on what it was. */
static void queue_overlays(const Nadir *nadir, WeftDevice *device, const NadirPlacement *placement,
                           int layer_use, const WeftImage *output) {
    const WeftFormatInfo *info = weft_format_info(output->format);
    DeviceRef layer = layer_use == LAYER_NONE ? nadir->texture : nadir->layer;
    for (int face = 0; face < placement->view.face_count; face++)
        for (int component = 0; component < info->component_count; component++) {
            OverlayArgs args = args_of(nadir, placement, face, output, component);
            if (!args.box.width || !args.box.height)
                continue;
            args.layer_use = layer_use;
            const DeviceRef buffers[OVERLAY_BUFFERS] = {
                nadir->texture, layer, plane_ref(output, info->components[component].plane)};
            device_launch(device, &kernel_overlay, buffers, &args);
            if (layer_use != LAYER_NONE)
                layer = ref_plus(layer, (size_t)args.box.width * args.box.height * sizeof(u32));
        }
}

void nadir_draw(Nadir *nadir, const Plan *plan, const RenderView *view, const Matrix3 *to_rig,
                bool is_main, const WeftImage *output) {
    if (!nadir->texture.handle)
        return;
    NadirPlacement placement = {.view = view_from_above(view, to_rig)};
    const bool is_kept = is_main && nadir->layer.handle;
    if (is_kept &&
        !memcmp((const u8 *)&placement.view, (const u8 *)&nadir->last.view, sizeof *view)) {
        queue_overlays(nadir, plan->device, &nadir->last, LAYER_READ, output);
        return;
    }
    for (int face = 0; face < view->face_count; face++)
        placement.boxes[face] = find_box(nadir, &placement.view.faces[face]);
    queue_overlays(nadir, plan->device, &placement, is_kept ? LAYER_WRITE : LAYER_NONE, output);
    if (is_kept)
        nadir->last = placement;
}

/* Twice the detail of the cameras, or of the view if that is finer, leaves room for zooming in. */
static int texture_side(const WeftStitcher *stitcher, double half_size) {
    const Scene *scene = &stitcher->plan.scene;
    double density = 1 / render_view_step(&stitcher->view);
    for (int camera = 0; camera < scene->count; camera++)
        density = MAX(density, scene->lenses[camera].pixels_per_radian);
    return (int)CLAMP(4 * half_size * density, LEAST_TEXTURE_SIDE, MOST_TEXTURE_SIDE);
}

static size_t layer_bytes(const WeftImage *output) {
    const WeftFormatInfo *info = weft_format_info(output->format);
    const size_t others = (size_t)DIVIDE_UP(output->width, 1 << info->chroma_shift_x) *
                          DIVIDE_UP(output->height, 1 << info->chroma_shift_y);
    return ((size_t)output->width * output->height + (info->component_count - 1) * others) *
           sizeof(u32);
}

static WeftStatus make_nadir(Nadir *nadir, const WeftStitcher *stitcher, const WeftImage *picture,
                             double degrees, WeftError *error) {
    TRY(device_check_image(stitcher->plan.device, picture, "the nadir's picture", error));
    if (!(degrees >= WEFT_MIN_NADIR_DEGREES && degrees <= WEFT_MAX_NADIR_DEGREES))
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "a picture on the nadir spans %d to %d degrees, not %g", WEFT_MIN_NADIR_DEGREES,
                    WEFT_MAX_NADIR_DEGREES, degrees);
    const double half = exact_tan(RADIANS(degrees / 2));
    nadir->half_size[0] = half * picture->width / MAX(picture->width, picture->height);
    nadir->half_size[1] = half * picture->height / MAX(picture->width, picture->height);
    if (!stitcher->plan.params.still)
        nadir->layer = arena_device(&nadir->arena, layer_bytes(stitcher->outputs));
    return nadir_texture_make(&nadir->arena, picture, stitcher->outputs,
                              texture_side(stitcher, half), &nadir->texture, &nadir->level_count,
                              error);
}

WeftStatus weft_stitcher_set_nadir(WeftStitcher *stitcher, const WeftImage *picture, double degrees,
                                   WeftError *error) {
    TRY(check_at_rest(stitcher, error));
    if (!stitcher->plan.scene.is_rig)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "a stitcher for layers has no nadir");
    Nadir next = {.arena.device = stitcher->plan.device};
    WeftStatus status = picture ? make_nadir(&next, stitcher, picture, degrees, error) : WEFT_OK;
    /* An asynchronous device may still be reading the old picture. */
    status = stitcher_finish(stitcher, status, error);
    arena_release(status ? &next.arena : &stitcher->nadir.arena);
    if (!status)
        stitcher->nadir = next;
    return status;
}

WeftStatus weft_stitcher_aim_nadir(WeftStitcher *stitcher, const double to_rig[9],
                                   WeftError *error) {
    if (!stitcher || !to_rig)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the stitcher or the rotation is NULL");
    Matrix3 rotation;
    memcpy(rotation.rows, to_rig, sizeof rotation.rows);
    if (!matrix_is_rotation(&rotation))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the matrix is not a rotation");
    stitcher->world_to_rig = rotation;
    return WEFT_OK;
}
