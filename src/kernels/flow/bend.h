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

/* How far each member's ray moves. */
typedef struct Moves {
    float of[MOST_MEMBERS][3];
} Moves;

/* A pair's flow is known as if it alone bent its two cameras. This gives how many nodes farther the
 * other moves carry both of them, along an axis of the strip. */
INLINE float common_move(const BendLink *link, i32 along, const Moves *moves) {
    float sum = 0;
    FULL_UNROLL
    for (i32 axis = 0; axis < 3; axis++)
        sum += link->axes[along][axis] * ((1 - link->share) * moves->of[link->members[0]][axis] +
                                          link->share * moves->of[link->members[1]][axis]);
    return real_limit_size(sum * link->inverse_lengths[along], 64);
}

INLINE void add_link(const BendArgs *args, const BendData data, const BendCell *cell,
                     const BendLink *link, const Moves *earlier, Moves *moves) {
    const Strip strip = data.strips[link->strip];
    if (strip.is_absent)
        return;
    const float x = link->at[0] + (earlier ? common_move(link, 0, earlier) : 0);
    const float y = link->at[1] + (earlier ? common_move(link, 1, earlier) : 0);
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
            moves->of[member][axis] += dx * link->axes[0][axis] + dy * link->axes[1][axis];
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
    const float before = position - lens->crop_low[axis], after = lens->crop_high[axis] - position;
    const bool is_free = (lens->crop_radius[0] > 0) | (!axis & (lens->period > 0));
    return real_limit_size(
        real_at_least(EDGE_ROOM * (bend < 0 ? before : after), MOST_BEND * (float)is_free),
        MOST_BEND);
}

INLINE float limit_at_edge(GLOBAL const Lens *lens, i32 axis, float position, float bend) {
    const float limit = edge_limit(lens, axis, position, bend);
    return real_clamp(bend, -limit, limit);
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

/* Probes of one camera that have one size. */
typedef struct ProbeBatch {
    i32 x[POINT_BATCH], y[POINT_BATCH], radius[POINT_BATCH], depth[POINT_BATCH];
} ProbeBatch;

/* Whether a bend has been limited by an edge, or leads out of the picture. */
INLINE i32 is_bent_out(GLOBAL const Lens *lens, const Region crop, float x, float y,
                       const Bend bend) {
    return (real_abs(bend.x) > 0.9f * edge_limit(lens, 0, x, bend.x)) |
           (real_abs(bend.y) > 0.9f * edge_limit(lens, 1, y, bend.y)) |
           (ellipse_radius_squared(crop, x + bend.x, y + bend.y) > 1);
}

/* A probe moves by whole chroma samples, and stays within the picture. */
INLINE void move_probes(const BendArgs *args, GLOBAL const Lens *restrict lens, i32 side, i32 level,
                        i32 count, const Points *restrict bends, ProbeBatch *restrict probes) {
    const float scale = (float)(1 << level), radius = 0.5f * (float)side * scale;
    const Region crop = crop_region(lens, 0);
    const i32 shift_x = args->shift_x, shift_y = args->shift_y;
    Points rest, moved; /* the probes' middles */
    EACH_POINT {
        const Bend bend = {bends->x[at], bends->y[at]};
        rest.x[at] = (float)probes->x[at] * scale + radius - 0.5f;
        rest.y[at] = (float)probes->y[at] * scale + radius - 0.5f;
        moved.x[at] = rest.x[at] + bend.x;
        moved.y[at] = rest.y[at] + bend.y;
        moved.valid[at] = real_max(real_abs(bend.x), real_abs(bend.y)) >= 0.5f * scale;
        probes->depth[at] |=
            BENT_OUT & -(moved.valid[at] & is_bent_out(lens, crop, rest.x[at], rest.y[at], bend));
    }
    pull_into_region(crop_region(lens, radius + scale), count, &moved);
    for (i32 at = 0; lens->mask_offset && at < count; at++)
        if (moved.valid[at]) {
            if (is_masked(lens, rest.x[at] + 2 * bends->x[at], rest.y[at] + 2 * bends->y[at]))
                probes->depth[at] = BENT_OUT;
            moved.valid[at] = !is_near_mask(lens, radius + scale, moved.x[at], moved.y[at]);
        }
    const i32 right = (((lens->width - 1) >> level) + 1 - side) >> shift_x;
    const i32 bottom = (((lens->height - 1) >> level) + 1 - side) >> shift_y;
    EACH_POINT {
        const i32 dx =
            real_round((moved.x[at] - rest.x[at]) * inverse_power_of_two(level + shift_x));
        const i32 dy =
            real_round((moved.y[at] - rest.y[at]) * inverse_power_of_two(level + shift_y));
        const i32 x = iclamp((probes->x[at] >> shift_x) + dx, 0, right) << shift_x;
        const i32 y = iclamp((probes->y[at] >> shift_y) + dy, 0, bottom) << shift_y;
        const i32 moves = -moved.valid[at];
        probes->x[at] += (x - probes->x[at]) & moves;
        probes->y[at] += (y - probes->y[at]) & moves;
        probes->radius[at] +=
            (vignette_radius(lens, moved.x[at], moved.y[at]) - probes->radius[at]) & moves;
    }
}

/* Bends `count` probes from number `first` on, which have one camera, as if all had `size_log2`. */
INLINE void bend_probes(const BendArgs *args, const BendData data, i32 first, i32 count,
                        i32 size_log2) {
    GLOBAL const ProbePlace *places = (GLOBAL const ProbePlace *)data.details + first;
    GLOBAL const Probe *given = (GLOBAL const Probe *)data.items + first;
    Points bends;
    ProbeBatch probes;
    for (i32 at = count; at & 7; at++)
        bends.x[at] = bends.y[at] = 0;
    EACH_POINT {
        bends.x[at] = (float)places[at].x + 0.5f;
        bends.y[at] = (float)places[at].y + 0.5f;
    }
    EACH_POINT {
        probes.x[at] = given[at].x;
        probes.y[at] = given[at].y;
        probes.radius[at] = given[at].radius;
        probes.depth[at] = given[at].depth;
    }
    grid_to_bends(args->field, data.field, given->camera, count, &bends);
    move_probes(args, &data.lenses[given->camera], 1 << size_log2, places->mip_level, count, &bends,
                &probes);
    EACH_POINT {
        GLOBAL Probe *probe = (GLOBAL Probe *)data.results + first + at;
        *probe = given[at];
        probe->x = probes.x[at];
        probe->y = probes.y[at];
        probe->radius = (u16)probes.radius[at];
        probe->depth = (u8)probes.depth[at];
    }
}

INLINE void bend_probe(const BendArgs *args, const BendData data, i32 index) {
    bend_probes(args, data, index, 1, ((GLOBAL const Probe *)data.items)[index].size_log2);
}

#endif
