#include "rig/masks.h"

#include "base/error.h"
#include "base/util.h"
#include "rig/rig.h"

/* Another camera's include mask is drawn in blocks, and pixel by pixel only near its outline. */
enum { BLOCK = 16 };

typedef enum Effect {
    EFFECT_NONE,
    EFFECT_DIRECT,      /* The polygon itself is excluded from this picture. */
    EFFECT_REPROJECTED, /* What the mask's own camera sees inside the polygon is excluded. */
} Effect;

/* A mask as it applies to the frames of one camera. */
typedef struct AppliedMask {
    const RigMask *mask;
    const CameraMap *camera, *owner;
    double scale[2]; /* The camera's pixels per pixel of the frame. */
} AppliedMask;

static int first_of_group(const WeftRig *rig, int camera, bool by_lens) {
    for (;;) {
        const WeftCamera *current = &rig->cameras[camera].current;
        const int earlier = by_lens ? current->same_lens_as : current->same_stack_as;
        if (earlier < 0)
            return camera;
        camera = earlier;
    }
}

static Effect effect_on(const WeftRig *rig, const RigMask *mask, int camera) {
    const bool by_lens = mask->type == MASK_EXCLUDE_IN_LENS;
    const bool together =
        mask->type == MASK_EXCLUDE || mask->type == MASK_INCLUDE
            ? mask->camera == camera
            : first_of_group(rig, mask->camera, by_lens) == first_of_group(rig, camera, by_lens);
    if (mask->type != MASK_INCLUDE && mask->type != MASK_INCLUDE_IN_STACK)
        return together ? EFFECT_DIRECT : EFFECT_NONE;
    return together || rig->cameras[mask->camera].current.disabled ? EFFECT_NONE
                                                                   : EFFECT_REPROJECTED;
}

bool masks_affect(const WeftRig *rig, int camera) {
    for (int index = 0; index < rig->mask_count; index++)
        if (effect_on(rig, &rig->masks[index], camera) != EFFECT_NONE)
            return true;
    return rig->cameras[camera].mask.count;
}

static AppliedMask apply_mask(const WeftRig *rig, const RigMask *mask, int camera, int width,
                              int height) {
    const CameraMap *map = &rig->cameras[camera].map;
    return (AppliedMask){mask,
                         map,
                         &rig->cameras[mask->camera].map,
                         {(double)map->width / width, (double)map->height / height}};
}

static double to_camera(const AppliedMask *applied, int axis, double position) {
    return (position + 0.5) * applied->scale[axis] - 0.5;
}

/* Returns 1 or -1, and sets *x, if the edge that starts at this point crosses row y. Otherwise it
 * returns 0. */
static int crossing(const RigMask *mask, int point, double y, double *x) {
    const double *from = mask->points[point];
    const double *to = mask->points[point + 1 < mask->count ? point + 1 : 0];
    const int winding = (from[1] <= y) - (to[1] <= y);
    if (winding)
        *x = from[0] + (y - from[1]) / (to[1] - from[1]) * (to[0] - from[0]);
    return winding;
}

static bool encloses(const RigMask *mask, double x, double y) {
    int winding = 0;
    for (int point = 0; point < mask->count; point++) {
        double at = 0;
        const int step = crossing(mask, point, y, &at);
        winding += at < x ? step : 0;
    }
    return winding != 0;
}

static bool project_to_owner(const AppliedMask *applied, double x, double y, double position[2]) {
    double ray[3];
    return camera_map_ray(applied->camera, to_camera(applied, 0, x), to_camera(applied, 1, y),
                          ray) &&
           camera_map_position(applied->owner, ray, position);
}

/* Only what the mask's own camera really sees is excluded from the others, so that no hole
 * opens. */
static bool is_included_by_owner(const AppliedMask *applied, double x, double y) {
    double at[2];
    return project_to_owner(applied, x, y, at) && camera_map_inside(applied->owner, at[0], at[1]) &&
           encloses(applied->mask, at[0], at[1]);
}

bool masks_exclude(const WeftRig *rig, int camera, int width, int height, double x, double y) {
    for (int index = 0; index < rig->mask_count; index++) {
        const Effect effect = effect_on(rig, &rig->masks[index], camera);
        if (effect == EFFECT_NONE)
            continue;
        const AppliedMask applied = apply_mask(rig, &rig->masks[index], camera, width, height);
        if (effect == EFFECT_REPROJECTED
                ? is_included_by_owner(&applied, x, y)
                : encloses(applied.mask, to_camera(&applied, 0, x), to_camera(&applied, 1, y)))
            return true;
    }
    return mask_picture_excludes(&rig->cameras[camera].mask, width, height, x, y);
}

/* `winding_steps` is scratch space of width + 1 zeros, which are zeros again on return. */
static void draw_polygon_row(const AppliedMask *applied, int y, int width, int *winding_steps,
                             uint8_t *row) {
    int first = width, last = -1;
    for (int point = 0; point < applied->mask->count; point++) {
        double at;
        const int step = crossing(applied->mask, point, to_camera(applied, 1, y), &at);
        if (!step)
            continue;
        int x = (int)CLAMP((at + 0.5) / applied->scale[0] - 1.5, 0, width);
        while (x < width && !(at < to_camera(applied, 0, x)))
            x++;
        winding_steps[x] += step;
        first = MIN(first, x);
        last = MAX(last, x);
    }
    for (int x = first, winding = 0; x <= last; x++) {
        winding += winding_steps[x];
        winding_steps[x] = 0;
        if (winding)
            row[x / 8] |= 1 << x % 8;
    }
}

static bool outline_is_near(const RigMask *mask, const double centre[2], double radius) {
    for (int point = 0; point < mask->count; point++) {
        const double *from = mask->points[point], *to = mask->points[(point + 1) % mask->count];
        const double dx = to[0] - from[0], dy = to[1] - from[1];
        const double x = centre[0] - from[0], y = centre[1] - from[1];
        const double fraction = (x * dx + y * dy) / (dx * dx + dy * dy + 1e-30);
        const double along = CLAMP(fraction, 0, 1), u = x - along * dx, v = y - along * dy;
        if (u * u + v * v <= radius * radius)
            return true;
    }
    return false;
}

typedef enum BlockCover { COVER_NONE, COVER_SOME, COVER_ALL } BlockCover;

static BlockCover block_cover(const AppliedMask *applied, int left, int top) {
    double corners[4][2], centre[2] = {0}, radius = 0;
    int projected = 0, inside = 0;
    for (int corner = 0; corner < 4; corner++)
        projected += project_to_owner(applied, left - 0.5 + (corner & 1 ? BLOCK : 0),
                                      top - 0.5 + (corner & 2 ? BLOCK : 0), corners[corner]);
    if (projected < 4)
        return projected ? COVER_SOME : COVER_NONE;
    for (int axis = 0; axis < 2; axis++)
        centre[axis] =
            (corners[0][axis] + corners[1][axis] + corners[2][axis] + corners[3][axis]) / 4;
    for (int corner = 0; corner < 4; corner++) {
        const double x = corners[corner][0], y = corners[corner][1];
        radius = MAX(radius, fabs(x - centre[0]) + fabs(y - centre[1]));
        inside += camera_map_inside(applied->owner, x, y);
    }
    if (outline_is_near(applied->mask, centre, 1.5 * radius))
        return COVER_SOME;
    if (!encloses(applied->mask, centre[0], centre[1]))
        return COVER_NONE;
    return inside == 4 ? COVER_ALL : COVER_SOME;
}

static void draw_reprojected(const AppliedMask *applied, int width, int height, uint8_t *bits,
                             size_t stride) {
    if (vector_angle(applied->camera->axis, applied->owner->axis) >
        applied->camera->cone_angle + applied->owner->cone_angle)
        return;
    for (int top = 0; top < height; top += BLOCK) {
        for (int left = 0; left < width; left += BLOCK) {
            const BlockCover cover = block_cover(applied, left, top);
            for (int y = top; cover != COVER_NONE && y < MIN(top + BLOCK, height); y++)
                for (int x = left; x < MIN(left + BLOCK, width); x++)
                    if (cover == COVER_ALL || is_included_by_owner(applied, x, y))
                        bits[y * stride + x / 8] |= 1 << x % 8;
        }
    }
}

WeftStatus masks_draw(const WeftRig *rig, int camera, int width, int height, uint8_t *bits,
                      size_t stride, WeftError *error) {
    int *winding_steps = calloc(width + 1, sizeof *winding_steps);
    if (!winding_steps)
        return FAIL_MEMORY(error);
    for (int index = 0; index < rig->mask_count; index++) {
        const Effect effect = effect_on(rig, &rig->masks[index], camera);
        const AppliedMask applied = apply_mask(rig, &rig->masks[index], camera, width, height);
        if (effect == EFFECT_REPROJECTED)
            draw_reprojected(&applied, width, height, bits, stride);
        for (int y = 0; effect == EFFECT_DIRECT && y < height; y++)
            draw_polygon_row(&applied, y, width, winding_steps, bits + y * stride);
    }
    free(winding_steps);
    mask_picture_draw(&rig->cameras[camera].mask, width, height, bits, stride);
    return WEFT_OK;
}
