#include "rig/masks.h"

#include "base/error.h"
#include "base/util.h"
#include "rig/rig.h"

/* Another camera's include mask is drawn in blocks, pixel by pixel only near its outline. */
enum { BLOCK = 16 };

typedef enum Effect {
    EFFECT_NONE,
    EFFECT_DIRECT,  /* the polygon is cut out of this picture as it stands */
    EFFECT_CARRIED, /* what its owner sees in the polygon is cut out */
} Effect;

/* A mask as it applies to the frames of one camera. */
typedef struct Cut {
    const RigMask *mask;
    const CameraMap *camera, *owner;
    double scale[2]; /* the camera's pixels in one of the frame's */
} Cut;

static int first_of_group(const WeftRig *rig, int camera, bool by_lens) {
    for (;;) {
        const WeftCamera *now = &rig->cameras[camera].now;
        const int earlier = by_lens ? now->same_lens_as : now->same_stack_as;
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
    return together || rig->cameras[mask->camera].now.disabled ? EFFECT_NONE : EFFECT_CARRIED;
}

bool masks_affect(const WeftRig *rig, int camera) {
    for (int index = 0; index < rig->mask_count; index++)
        if (effect_on(rig, &rig->masks[index], camera) != EFFECT_NONE)
            return true;
    return false;
}

static Cut make_cut(const WeftRig *rig, const RigMask *mask, int camera, int width, int height) {
    const CameraMap *map = &rig->cameras[camera].map;
    return (Cut){mask,
                 map,
                 &rig->cameras[mask->camera].map,
                 {(double)map->width / width, (double)map->height / height}};
}

static double to_camera(const Cut *cut, int axis, double position) {
    return (position + 0.5) * cut->scale[axis] - 0.5;
}

/* 1 or -1 if the edge that starts at this point crosses row y, at *x; otherwise 0. */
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
        const int turn = crossing(mask, point, y, &at);
        winding += at < x ? turn : 0;
    }
    return winding != 0;
}

static bool carry_to_owner(const Cut *cut, double x, double y, double position[2]) {
    double ray[3];
    return camera_map_ray(cut->camera, to_camera(cut, 0, x), to_camera(cut, 1, y), ray) &&
           camera_map_position(cut->owner, ray, position);
}

/* Only what the owner really sees is taken from the others, so that no hole opens. */
static bool is_claimed(const Cut *cut, double x, double y) {
    double at[2];
    return carry_to_owner(cut, x, y, at) && camera_map_inside(cut->owner, at[0], at[1]) &&
           encloses(cut->mask, at[0], at[1]);
}

bool masks_exclude(const WeftRig *rig, int camera, int width, int height, double x, double y) {
    for (int index = 0; index < rig->mask_count; index++) {
        const Effect effect = effect_on(rig, &rig->masks[index], camera);
        if (effect == EFFECT_NONE)
            continue;
        const Cut cut = make_cut(rig, &rig->masks[index], camera, width, height);
        if (effect == EFFECT_CARRIED
                ? is_claimed(&cut, x, y)
                : encloses(cut.mask, to_camera(&cut, 0, x), to_camera(&cut, 1, y)))
            return true;
    }
    return false;
}

/* `turns` has width + 1 zeros, and is left so. */
static void draw_polygon_row(const Cut *cut, int y, int width, int *turns, uint8_t *row) {
    int first = width, last = -1;
    for (int point = 0; point < cut->mask->count; point++) {
        double at;
        const int turn = crossing(cut->mask, point, to_camera(cut, 1, y), &at);
        if (!turn)
            continue;
        int x = (int)CLAMP((at + 0.5) / cut->scale[0] - 1.5, 0, width);
        while (x < width && !(at < to_camera(cut, 0, x)))
            x++;
        turns[x] += turn;
        first = MIN(first, x);
        last = MAX(last, x);
    }
    for (int x = first, winding = 0; x <= last; x++) {
        winding += turns[x];
        turns[x] = 0;
        if (winding)
            row[x / 8] |= 1 << x % 8;
    }
}

static bool outline_nears(const RigMask *mask, const double centre[2], double radius) {
    for (int point = 0; point < mask->count; point++) {
        const double *from = mask->points[point], *to = mask->points[(point + 1) % mask->count];
        const double dx = to[0] - from[0], dy = to[1] - from[1];
        const double x = centre[0] - from[0], y = centre[1] - from[1];
        const double share = (x * dx + y * dy) / (dx * dx + dy * dy + 1e-30);
        const double along = CLAMP(share, 0, 1), u = x - along * dx, v = y - along * dy;
        if (u * u + v * v <= radius * radius)
            return true;
    }
    return false;
}

typedef enum Claim { CLAIM_NONE, CLAIM_SOME, CLAIM_ALL } Claim;

static Claim block_claim(const Cut *cut, int left, int top) {
    double corners[4][2], centre[2] = {0}, radius = 0;
    int carried = 0, inside = 0;
    for (int corner = 0; corner < 4; corner++)
        carried += carry_to_owner(cut, left - 0.5 + (corner & 1 ? BLOCK : 0),
                                  top - 0.5 + (corner & 2 ? BLOCK : 0), corners[corner]);
    if (carried < 4)
        return carried ? CLAIM_SOME : CLAIM_NONE;
    for (int axis = 0; axis < 2; axis++)
        centre[axis] =
            (corners[0][axis] + corners[1][axis] + corners[2][axis] + corners[3][axis]) / 4;
    for (int corner = 0; corner < 4; corner++) {
        const double x = corners[corner][0], y = corners[corner][1];
        radius = MAX(radius, fabs(x - centre[0]) + fabs(y - centre[1]));
        inside += camera_map_inside(cut->owner, x, y);
    }
    if (outline_nears(cut->mask, centre, 1.5 * radius))
        return CLAIM_SOME;
    if (!encloses(cut->mask, centre[0], centre[1]))
        return CLAIM_NONE;
    return inside == 4 ? CLAIM_ALL : CLAIM_SOME;
}

static void draw_carried(const Cut *cut, int width, int height, uint8_t *bits, size_t stride) {
    if (vector_angle(cut->camera->axis, cut->owner->axis) >
        cut->camera->cone_angle + cut->owner->cone_angle)
        return;
    for (int top = 0; top < height; top += BLOCK) {
        for (int left = 0; left < width; left += BLOCK) {
            const Claim claim = block_claim(cut, left, top);
            for (int y = top; claim != CLAIM_NONE && y < MIN(top + BLOCK, height); y++)
                for (int x = left; x < MIN(left + BLOCK, width); x++)
                    if (claim == CLAIM_ALL || is_claimed(cut, x, y))
                        bits[y * stride + x / 8] |= 1 << x % 8;
        }
    }
}

WeftStatus masks_draw(const WeftRig *rig, int camera, int width, int height, uint8_t *bits,
                      size_t stride, WeftError *error) {
    int *turns = calloc(width + 1, sizeof *turns);
    if (!turns)
        return FAIL_MEMORY(error);
    for (int index = 0; index < rig->mask_count; index++) {
        const Effect effect = effect_on(rig, &rig->masks[index], camera);
        const Cut cut = make_cut(rig, &rig->masks[index], camera, width, height);
        if (effect == EFFECT_CARRIED)
            draw_carried(&cut, width, height, bits, stride);
        for (int y = 0; effect == EFFECT_DIRECT && y < height; y++)
            draw_polygon_row(&cut, y, width, turns, bits + y * stride);
    }
    free(turns);
    return WEFT_OK;
}
