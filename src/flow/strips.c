#include "flow/strips.h"

#include "base/error.h"
#include "base/util.h"
#include "kernels/flow/strip.h"
#include "kernels/tiles/fit.h"
#include "ops/staging.h"

#include <string.h>

/* This keeps every index into the strips' buffers within 31 bits. */
enum { MOST_STRIP_PIXELS = 1 << 29 };

/* A square that is wider than this many samples lies across the join of a frame that wraps. */
enum { WIDEST_SQUARE = 256 };

typedef struct Aiming {
    const FlowRig *rig;
    const FlowPairs *pairs;
    const Strip *strips;
    StripCorner *corners;
} Aiming;

static Strip strip_of_pair(const FlowRig *rig, const FlowPair *pair, int level) {
    const double scale = 1 << level, pitch = pair->pitch[1] * scale;
    Strip strip = {.width = pair->size[0] >> level,
                   .height = pair->size[1] >> level,
                   .wraps = pair->wraps,
                   .is_outward = pair->is_outward,
                   .ramp_middle = (float)((pair->middle - pair->low[1]) / pitch),
                   .ramp_scale = (float)(pitch / rig->scale.reach),
                   .pitch = {(float)(pair->pitch[0] * scale), (float)pitch},
                   .has_epipole = pair->has_epipole,
                   .corner = {(float)pair->low[0], (float)pair->low[1]}};
    memcpy(strip.epipole, pair->epipole, sizeof strip.epipole);
    for (int side = 0; side < 2; side++) {
        strip.cameras[side] = pair->cameras[side];
        strip.mip_levels[side] = rig->mip_levels[pair->cameras[side]];
    }
    memcpy(strip.baseline, pair->axes[2], sizeof strip.baseline);
    strip.stride = strip.width + 2 * STRIP_PAD;
    strip.picture_pixels = strip.stride * (strip.height + 2 * STRIP_PAD);
    return strip;
}

/* Until its square is tested, a corner's `seen` says whether it has a position. */
static void aim_row(const FlowPair *pair, const Strip *strip, const Lens *lens, int mip_level,
                    int row, StripCorner *corners) {
    const RenderArgs luma = {0};
    const Affine to_source = positions_to_source(&luma, lens, mip_level, 0);
    float to_rig[3][3];
    for (int axis = 0; axis < 3; axis++)
        for (int column = 0; column < 3; column++)
            to_rig[axis][column] = pair->axes[(column + 1) % 3][axis];
    for (int left = 0; left < corner_columns(strip); left += POINT_BATCH) {
        const int count = MIN(POINT_BATCH, corner_columns(strip) - left);
        Points points;
        EACH_POINT {
            set_point(&points, at,
                      (float)(pair->low[0] + ((left + at) * NODE - STRIP_PAD) * pair->pitch[0]),
                      (float)(pair->low[1] + (row * NODE - STRIP_PAD) * pair->pitch[1]), 0);
            points.valid[at] = true;
        }
        unproject_by_longitude(VIEW_EQUIRECT, count, &points);
        rotate_points(to_rig[0], count, &points);
        rays_to_positions(lens, count, &points);
        EACH_POINT corners[left + at] = (StripCorner){
            real_round((points.x[at] * to_source.scale[0] + to_source.offset[0]) * PHASES),
            real_round((points.y[at] * to_source.scale[1] + to_source.offset[1]) * PHASES),
            points.valid[at]};
    }
}

/* Whether the camera sees every pixel that the taps between two source coordinates are made of. */
static bool sees_taps(const Lens *lens, int mip_level, const i32 first[2], const i32 last[2]) {
    const Box box = tap_box(2, first, last);
    const int scale = 1 << mip_level;
    const float low[2] = {(float)box.x * (float)scale, (float)box.y * (float)scale};
    const float high[2] = {low[0] + (float)(box.width * scale - 1),
                           low[1] + (float)(box.height * scale - 1)};
    return box.x >= 0 && box.y >= 0 && box.x + box.width <= lens->width >> mip_level &&
           box.y + box.height <= lens->height >> mip_level &&
           box_visibility(lens, 1, low, high) == SEES_ALL;
}

static u32 seen_pixels(const Lens *lens, int mip_level, const StripCorner *upper,
                       const StripCorner *lower) {
    const i32 places[2][4] = {{upper[0].x, upper[1].x, lower[0].x, lower[1].x},
                              {upper[0].y, upper[1].y, lower[0].y, lower[1].y}};
    i32 first[2], last[2];
    if (!(upper[0].seen && upper[1].seen && lower[0].seen && lower[1].seen))
        return 0;
    for (int axis = 0; axis < 2; axis++) {
        const i32 *values = places[axis];
        first[axis] = MIN(MIN(values[0], values[1]), MIN(values[2], values[3]));
        last[axis] = MAX(MAX(values[0], values[1]), MAX(values[2], values[3]));
        if ((i64)last[axis] - first[axis] > WIDEST_SQUARE * PHASES || last[axis] < 0 ||
            first[axis] >> PHASE_BITS > (axis ? lens->height : lens->width) >> mip_level)
            return 0;
    }
    if (sees_taps(lens, mip_level, first, last))
        return (1U << NODE * NODE) - 1;
    u32 seen = 0;
    for (int pixel = 0; pixel < NODE * NODE; pixel++) {
        const i32 place[2] = {between_corners(places[0], pixel), between_corners(places[1], pixel)};
        seen |= (u32)sees_taps(lens, mip_level, place, place) << pixel;
    }
    return seen;
}

static void aim_picture(const Aiming *aiming, int index, int side) {
    const Strip *strip = &aiming->strips[index];
    const int columns = corner_columns(strip), rows = corner_rows(strip);
    const Lens *lens = &aiming->rig->lenses[strip->cameras[side]];
    StripCorner *corners = aiming->corners + strip->first_corner + (size_t)side * columns * rows;
    for (int row = 0; row < rows; row++)
        aim_row(&aiming->pairs->list[index], strip, lens, strip->mip_levels[side], row,
                corners + (size_t)row * columns);
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++, corners++)
            corners->seen =
                row + 1 < rows && column + 1 < columns
                    ? seen_pixels(lens, strip->mip_levels[side], corners, corners + columns)
                    : 0;
}

/* Both pictures are cut to the overlap. Else a disparity that takes both patches farther into their
 * pictures would have more to match, and would win wherever there is doubt. */
static void aim_strip(void *context, int index, int worker) {
    (void)worker;
    const Aiming *aiming = context;
    const Strip *strip = &aiming->strips[index];
    const int count = corner_columns(strip) * corner_rows(strip);
    StripCorner *first = aiming->corners + strip->first_corner, *second = first + count;
    aim_picture(aiming, index, 0);
    aim_picture(aiming, index, 1);
    for (int at = 0; at < count; at++)
        first[at].seen = second[at].seen &= first[at].seen;
}

static size_t table_bytes(const Strips *strips) {
    return 2 * sizeof(Strip) * strips->level_count * strips->count;
}

void strips_plan(Strips *strips, Arena *arena, const FlowRig *rig, const FlowPairs *pairs) {
    const int top = rig->scale.search_level + 1, count = strips->count = pairs->count;
    int corner_count = 0;
    strips->level_count = top + 1;
    strips->states = arena_host(arena, count * sizeof *strips->states);
    strips->list = arena_pinned(arena, table_bytes(strips));
    for (int index = 0; strips->list && index < (top + 1) * count; index++) {
        Strip *strip = &strips->list[index];
        *strip = strip_of_pair(rig, &pairs->list[index % count], index / count);
        strip->first_pixel = strips->pixel_count + STRIP_PAD * strip->stride + STRIP_PAD;
        strip->first_node = strips->node_count;
        strip->first_corner = corner_count;
        /* So the first frame finds the strip fresh, and uploads its group. */
        strip->is_absent = true;
        strips->states[index % count] = STRIP_ABSENT;
        strips->pixel_count += index / count < top ? 2 * strip->picture_pixels : 0;
        strips->node_count += strip->width / NODE * (strip->height / NODE);
        corner_count += index < count ? 2 * corner_columns(strip) * corner_rows(strip) : 0;
        if (strips->pixel_count > MOST_STRIP_PIXELS) {
            error_set(&arena->failure, WEFT_ERROR_LIMIT,
                      "the cameras overlap too often for optical flow");
            return;
        }
    }
    if (!strips->list)
        return;
    Aiming aiming = {rig, pairs, strips->list, alloc_aligned(corner_count * sizeof(StripCorner))};
    if (aiming.corners)
        pool_run(device_pool(arena->device), count, aim_strip, &aiming);
    strips->corners = arena_table(arena, aiming.corners, corner_count * sizeof(StripCorner));
    strips->table = arena_table_copy(arena, strips->list, table_bytes(strips));
}

/* Returns whether any strip's state has changed. */
static bool find_states(Strips *strips, const bool *absent, bool afresh) {
    bool has_changed = false;
    for (int index = 0; index < strips->count; index++) {
        const i32 *cameras = strips->list[index].cameras;
        const StripState before = strips->states[index];
        strips->states[index] = absent[cameras[0]] || absent[cameras[1]] ? STRIP_ABSENT
                                : afresh || before == STRIP_ABSENT       ? STRIP_FRESH
                                                                         : STRIP_KNOWN;
        has_changed |= strips->states[index] != before;
    }
    return has_changed;
}

void strips_group(Strips *strips, WeftDevice *device, const bool *absent, bool afresh) {
    if (!find_states(strips, absent, afresh))
        return;
    fence_wait(device, &strips->uploaded);
    const int total = strips->level_count * strips->count;
    int end = total;
    for (int at = 0; at < total; at++)
        strips->list[at].is_absent = strips->states[at % strips->count] == STRIP_ABSENT;
    for (StripState state = STRIP_KNOWN; state < STRIP_ABSENT; state++) {
        const int first = end;
        for (int at = 0; at < total; at++)
            if (strips->states[at % strips->count] == state)
                strips->list[end++] = strips->list[at];
        strips->groups[state] =
            (StripGroup){strips->list + first, (end - first) / strips->level_count,
                         ref_plus(strips->table, first * sizeof(Strip))};
    }
    copy_table_queue(device, COPY_UPLOAD, strips->list, strips->table, end * sizeof(Strip));
    fence_set(device, &strips->uploaded, QUEUE_WORK);
}
