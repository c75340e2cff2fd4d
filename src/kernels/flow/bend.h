/* From flow to bends: the definition, shared by every device. */
#ifndef WEFT_KERNELS_FLOW_BEND_H
#define WEFT_KERNELS_FLOW_BEND_H

#include "kernels/flow/bend_args.h"
#include "kernels/flow/nodes.h"
#include "kernels/tiles/bend_field.h"

/* A flow of less than this many pixels is noise and is dropped, and one of up to twice that is
 * faded in. So cameras that agree are left exactly alone. */
#define LEAST_FLOW 0.12f
/* A bend takes a sample at most this far of the way to its frame's edge. So the picture is
 * stretched at the panorama's outline, and not drawn out in streaks. */
#define EDGE_ROOM 0.67f

enum { MOST_HALVINGS = 3 };

typedef struct BendData {
    GLOBAL const u8 *items, *details;
    GLOBAL const i32 *members;
    GLOBAL const Strip *strips;
    GLOBAL const Node *nodes;
    GLOBAL const Lens *lenses;
    GLOBAL Bend *field;
    GLOBAL u8 *results;
} BendData;

INLINE Vector2 significant_flow(Vector2 flow) {
    const float size = real_max(real_abs(flow.x), real_abs(flow.y));
    const float kept = real_clamp(size * (1 / LEAST_FLOW) - 1, 0, 1);
    flow.x *= kept;
    flow.y *= kept;
    return flow;
}

/* How a ray changes with each step of a pixel in a strip, along x and along y. */
typedef struct StripAxes {
    float of[2][3];
} StripAxes;

INLINE StripAxes strip_axes(const Strip *strip, const float ray[3]) {
    const float *pole = strip->baseline;
    const float height = pole[0] * ray[0] + pole[1] * ray[1] + pole[2] * ray[2];
    const float scale = strip->pitch[1] * real_inverse_sqrt(real_max(1 - height * height, 0.01f));
    StripAxes axes;
    FULL_UNROLL
    for (i32 axis = 0; axis < 3; axis++) {
        const i32 next = (axis + 1) % 3, last = (axis + 2) % 3;
        axes.of[0][axis] = (pole[next] * ray[last] - pole[last] * ray[next]) * strip->pitch[0];
        axes.of[1][axis] = (pole[axis] - height * ray[axis]) * scale;
    }
    return axes;
}

/* How far each member's ray moves. */
typedef struct Moves {
    float of[MOST_MEMBERS][3];
} Moves;

/* A pair's flow is known as if it alone bent its two cameras. This gives how many nodes farther the
 * other moves carry both of them, along an axis of the strip. */
INLINE float common_move(const BendLink *link, const Strip *strip, const float step[3],
                         const Moves *moves) {
    const float share = share_at(strip, (link->at[1] + 0.5f) * NODE);
    float sum = 0, length = 0;
    FULL_UNROLL
    for (i32 axis = 0; axis < 3; axis++) {
        sum += step[axis] * ((1 - share) * moves->of[link->members[0]][axis] +
                             share * moves->of[link->members[1]][axis]);
        length += step[axis] * step[axis];
    }
    return real_limit_size(sum * real_inverse(length * NODE), 64);
}

INLINE void add_link(const BendArgs *args, const BendData data, const BendCell *cell,
                     const BendLink *link, const Moves *earlier, Moves *moves) {
    const Strip strip = data.strips[link->strip];
    if (strip.is_absent)
        return;
    const StripAxes axes = strip_axes(&strip, cell->ray);
    const float x = link->at[0] + (earlier ? common_move(link, &strip, axes.of[0], earlier) : 0);
    const float y = link->at[1] + (earlier ? common_move(link, &strip, axes.of[1], earlier) : 0);
    const Vector2 flow = significant_flow(flow_at(data.nodes + args->flow, &strip, x, y));
    Vector2 wide = {0, 0};
    if (args->wide_flow != NO_INDEX) {
        const Strip coarse = data.strips[args->wide_level * args->strip_count + link->strip];
        const float scale = inverse_power_of_two(args->wide_level);
        wide = significant_flow(flow_at(data.nodes + args->wide_flow, &coarse,
                                        (link->at[0] + 0.5f) * scale - 0.5f,
                                        (link->at[1] + 0.5f) * scale - 0.5f));
    }
    for (i32 member = 0; member < cell->member_count; member++) {
        const float dx = link->factors[member] * flow.x + link->wide_factor * wide.x;
        const float dy = link->factors[member] * flow.y + link->wide_factor * wide.y;
        FULL_UNROLL
        for (i32 axis = 0; axis < 3; axis++)
            moves->of[member][axis] += dx * axes.of[0][axis] + dy * axes.of[1][axis];
    }
}

INLINE void bend_rays(const BendArgs *args, const BendData data, i32 index) {
    const BendCell cell = ((GLOBAL const BendCell *)data.items)[index];
    const Moves none = {{{0}}};
    Moves moves = none;
    NO_UNROLL
    for (i32 pass = 0; pass <= (cell.link_count > 1 || args->wide_flow != NO_INDEX); pass++) {
        const Moves earlier = moves;
        moves = none;
        NO_UNROLL
        for (i32 at = cell.first_link; at < cell.first_link + cell.link_count; at++) {
            const BendLink link = ((GLOBAL const BendLink *)data.details)[at];
            add_link(args, data, &cell, &link, pass ? &earlier : 0, &moves);
        }
    }
    for (i32 member = 0; member < cell.member_count; member++) {
        const i32 target = data.members[cell.first_member + member];
        for (i32 axis = 0; axis < 3 && target != NO_INDEX; axis++)
            ((GLOBAL BentRay *)data.results)[target].ray[axis] =
                cell.ray[axis] + moves.of[member][axis];
    }
}

/* How far a position may be bent along an axis, in the direction of `bend`. A circle's rim needs no
 * limit, since another camera always takes over there. */
INLINE float edge_limit(GLOBAL const Lens *lens, i32 axis, float position, float bend) {
    const float room =
        bend < 0 ? position - lens->crop_low[axis] : lens->crop_high[axis] - position;
    const bool is_free = lens->crop_radius[0] > 0 || (!axis && lens->period > 0);
    return is_free ? MOST_BEND : real_clamp(EDGE_ROOM * room, 0, MOST_BEND);
}

INLINE float limit_at_edge(GLOBAL const Lens *lens, i32 axis, float position, float bend) {
    const float limit = edge_limit(lens, axis, position, bend);
    return real_clamp(bend, -limit, limit);
}

/* Whether a bend has been limited by an edge or a mask, or leads out of the picture. */
INLINE bool is_bent_out(GLOBAL const Lens *lens, float x, float y, const Bend bend) {
    return real_abs(bend.x) > 0.9f * edge_limit(lens, 0, x, bend.x) ||
           real_abs(bend.y) > 0.9f * edge_limit(lens, 1, y, bend.y) ||
           ellipse_radius_squared(crop_region(lens, 0), x + bend.x, y + bend.y) > 1 ||
           (lens->mask_offset && is_masked(lens, x + 2 * bend.x, y + 2 * bend.y));
}

/* Finds the bends of `count` cells of a run, from its cell `first` on. */
INLINE void bend_positions(const BendData data, const BendRun run, i32 first, i32 count) {
    GLOBAL const Lens *lens = &data.lenses[run.camera];
    GLOBAL const BentRay *rays = (GLOBAL const BentRay *)data.results + run.first + first;
    GLOBAL const Bend *rest = (GLOBAL const Bend *)data.details + run.first + first;
    const float inverse_period = lens->period > 0 ? real_inverse(lens->period) : 0;
    Points points;
    EACH_POINT {
        set_point(&points, at, rays[at].ray[0], rays[at].ray[1], rays[at].ray[2]);
        points.valid[at] = 1;
    }
    rays_to_positions(lens, count, &points);
    EACH_POINT {
        const Bend from = rest[at];
        const float dx = real_wrap(points.x[at] - from.x, 0, lens->period, inverse_period);
        float scale = (float)points.valid[at];
        Bend bend = {limit_at_edge(lens, 0, from.x, dx),
                     limit_at_edge(lens, 1, from.y, points.y[at] - from.y)};
        /* What a mask hides must not be bent into sight. */
        for (i32 turn = 0; lens->mask_offset && scale > 0 &&
                           is_masked(lens, from.x + scale * bend.x, from.y + scale * bend.y);
             turn++)
            scale = turn < MOST_HALVINGS ? 0.5f * scale : 0;
        bend.x *= scale;
        bend.y *= scale;
        data.field[run.first + first + at] = bend;
    }
}

/* A probe moves by whole chroma samples, and stays within the picture. */
INLINE void bend_probe(const BendArgs *args, const BendData data, i32 index) {
    const ProbePlace place = ((GLOBAL const ProbePlace *)data.details)[index];
    Probe probe = ((GLOBAL const Probe *)data.items)[index];
    GLOBAL const Lens *lens = &data.lenses[probe.camera];
    const Bend bend = bend_at(args->field, data.field, probe.camera, (float)place.x + 0.5f,
                              (float)place.y + 0.5f);
    const i32 side = 1 << probe.size_log2, level = place.mip_level;
    const float scale = (float)(1 << level), radius = 0.5f * (float)side * scale;
    const float x = (float)probe.x * scale + radius - 0.5f,
                y = (float)probe.y * scale + radius - 0.5f;
    Points middle;
    set_point(&middle, 0, x + bend.x, y + bend.y, 0);
    if (real_max(real_abs(bend.x), real_abs(bend.y)) >= 0.5f * scale) {
        probe.depth = is_bent_out(lens, x, y, bend) ? BENT_OUT : probe.depth;
        pull_into_region(crop_region(lens, radius + scale), 1, &middle);
        const i32 dx = real_round((middle.x[0] - x) * inverse_power_of_two(level + args->shift_x));
        const i32 dy = real_round((middle.y[0] - y) * inverse_power_of_two(level + args->shift_y));
        const i32 right = (((lens->width - 1) >> level) + 1 - side) >> args->shift_x;
        const i32 bottom = (((lens->height - 1) >> level) + 1 - side) >> args->shift_y;
        if (!lens->mask_offset || !is_near_mask(lens, radius + scale, middle.x[0], middle.y[0])) {
            probe.x = iclamp((probe.x >> args->shift_x) + dx, 0, right) << args->shift_x;
            probe.y = iclamp((probe.y >> args->shift_y) + dy, 0, bottom) << args->shift_y;
            probe.radius = (u16)vignette_radius(lens, middle.x[0], middle.y[0]);
        }
    }
    ((GLOBAL Probe *)data.results)[index] = probe;
}

#endif
