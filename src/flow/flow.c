#include "flow/flow.h"

#include "base/error.h"
#include "base/util.h"
#include "kernels/flow/stages.h"
#include "kernels/table.h"

/* The fields of nodes. Smoothing goes back and forth between the first two. */
enum { FIELD_WORK, FIELD_SPARE, FIELD_FOUND, FIELD_RELAXED, FIELD_HELD, FIELD_WIDE, NODE_FIELDS };

enum {
    /* With nothing to start from, the search allows for this many pixels across the baseline. A
     * hand may move any way between shots, and a rig's lenses hardly do. */
    STILL_SLACK = 8,
    VIDEO_SLACK = 3,
    /* Video is searched across the baseline once in this many frames. */
    ACROSS_PERIOD = 8,
    WARPED_ROUNDS = 1,
};

enum { AXIS_ACROSS, AXIS_ALONG };

static void allocate(Flow *flow, Arena *arena) {
    const Strips *strips = &flow->strips;
    const size_t pixels = strips->pixel_count, nodes = strips->node_count;
    flow->args.first_searched =
        strips->list[(flow->scale.search_level + 1) * (size_t)strips->count].first_node;
    flow->luma = arena_zeros(arena, pixels * sizeof(u16));
    flow->details = arena_zeros(arena, 2 * pixels * sizeof(i16));
    flow->volume = arena_device(arena, (nodes - flow->args.first_searched) * COSTS_A_NODE *
                                           sizeof(DisparityCosts));
    flow->matches = arena_device(arena, nodes * sizeof(Match));
    flow->nodes = arena_device(arena, NODE_FIELDS * nodes * sizeof(Node));
    flow->activities = arena_device(arena, nodes * sizeof(Activity));
}

void flow_plan(Flow *flow, Arena *arena, const FlowRig *rig, DeviceRef lenses) {
    FlowPairs pairs;
    if (!flow_pairs_find(&pairs, rig))
        (void)FAIL_MEMORY(&arena->failure);
    *flow = (Flow){arena->device, rig->scale, .still = rig->still, .lenses = lenses};
    flow->args = (FlowArgs){
        .source = rig->source, .camera_count = rig->count, .luma_shift = rig->has_headroom ? 3 : 6};
    if (pairs.count && !arena->failure.status)
        strips_plan(&flow->strips, arena, rig, &pairs);
    if (pairs.count && !arena->failure.status) {
        allocate(flow, arena);
        field_plan(&flow->tables, arena, rig, &pairs, flow->strips.list);
        flow->field = flow->tables.fields[0];
    }
    flow_pairs_release(&pairs);
}

/* One frame's launches for a group of strips. The stages change `args` as they go. */
typedef struct Launcher {
    const Flow *flow;
    const StripGroup *group;
    DeviceRef buffers[FLOW_BUFFERS];
    FlowArgs args;
} Launcher;

static int field_start(const Flow *flow, int field) {
    return field == NO_INDEX ? NO_INDEX : field * flow->strips.node_count;
}

static void launch(Launcher *launcher, int stage, int level, int from, int to) {
    const Flow *flow = launcher->flow;
    const StripGroup *group = launcher->group;
    const Strip *strips = group->list + (size_t)level * group->count;
    FlowArgs *args = &launcher->args;
    args->stage = stage;
    args->level = level;
    args->from = field_start(flow, from);
    args->to = field_start(flow, to);
    args->most_items = 0;
    for (const Strip *strip = strips; strip < strips + group->count; strip++) {
        const Items items = stage_items(stage, strip);
        args->most_items = MAX(args->most_items, items.columns * items.rows);
    }
    device_launch(flow->device, &kernel_flow, launcher->buffers, args);
}

/* The result is in FIELD_FOUND, at the level after the search level. */
static void search_axis(Launcher *launcher, int axis, int slack, int from_level) {
    launcher->args.axis = axis;
    launcher->args.slack = slack;
    launcher->args.from_level = from_level;
    for (int stage = FLOW_COSTS; stage <= FLOW_CHOOSE; stage++)
        launch(launcher, stage, launcher->flow->scale.search_level,
               from_level == NO_INDEX ? NO_INDEX : FIELD_FOUND, FIELD_FOUND);
}

static void search(Launcher *launcher) {
    const Flow *flow = launcher->flow;
    const int level = flow->scale.search_level;
    if (launcher->args.last == NO_INDEX) {
        search_axis(launcher, AXIS_ALONG, flow->still ? STILL_SLACK : VIDEO_SLACK, NO_INDEX);
        search_axis(launcher, AXIS_ACROSS, 1, level + 1);
        search_axis(launcher, AXIS_ALONG, 1, level + 1);
        return;
    }
    search_axis(launcher, AXIS_ALONG, 0, level);
    if (flow->frames % ACROSS_PERIOD == 0)
        search_axis(launcher, AXIS_ACROSS, 0, level + 1);
}

/* Runs a pass of a stage for each of the steps, which end with 0. */
static void filter(Launcher *launcher, int stage, int level, const int *steps, int from, int to) {
    for (; *steps; steps++) {
        const int next = !steps[1] ? to : from == FIELD_WORK ? FIELD_SPARE : FIELD_WORK;
        launcher->args.step = *steps;
        launch(launcher, stage, level, from, next);
        from = next;
    }
}

/* A still's flow is relaxed from the search level down, and more widely than video's. */
static void relax(Launcher *launcher) {
    const Flow *flow = launcher->flow;
    int steps[4 + 2 * MOST_FLOW_LEVEL + 4] = {0}, count = 0;
    for (int step = (flow->still ? 4 : 2) << flow->scale.search_level; step; step /= 2)
        for (int turn = 0; turn <= flow->still; turn++)
            steps[count++] = step;
    filter(launcher, FLOW_RELAX, 0, steps, FIELD_FOUND, FIELD_RELAXED);
}

/* A still is matched again on warped strips, in which sloping ground is no longer sheared. */
static void refine(Launcher *launcher, int level) {
    static const int steps[] = {4, 2, 1, 1, 0};
    const Flow *flow = launcher->flow;
    for (int round = 0; round <= (flow->still ? WARPED_ROUNDS : 0); round++) {
        launcher->args.is_warped = round > 0;
        launcher->args.is_searched = !round && level == flow->scale.search_level;
        if (round)
            launch(launcher, FLOW_WARP, level, FIELD_FOUND, NO_INDEX);
        launch(launcher, FLOW_MATCH, level, FIELD_FOUND, FIELD_WORK);
        filter(launcher, FLOW_SMOOTH, level, steps + !launcher->args.is_searched, FIELD_WORK,
               FIELD_FOUND);
    }
    if (level && level < flow->scale.search_level)
        return;
    launcher->args.step = 1 << (flow->scale.search_level - level);
    launch(launcher, FLOW_ROW, level, FIELD_FOUND, FIELD_WORK);
    launch(launcher, FLOW_ISLANDS, level, FIELD_FOUND, FIELD_WORK);
    filter(launcher, FLOW_SMOOTH, level, flow->still ? steps : steps + 2, FIELD_WORK, FIELD_FOUND);
}

static void find_flow(Launcher *launcher) {
    const Flow *flow = launcher->flow;
    const int top = flow->scale.search_level;
    for (int level = 0; level <= top; level++) {
        launch(launcher, level ? FLOW_REDUCE : FLOW_SAMPLE, level, NO_INDEX, NO_INDEX);
        launch(launcher, FLOW_DETAIL, level, NO_INDEX, NO_INDEX);
    }
    search(launcher);
    launcher->args.has_matches = true;
    for (int level = top; level >= 0; level--)
        refine(launcher, level);
    relax(launcher);
    if (flow->still) {
        launcher->args.has_matches = false;
        filter(launcher, FLOW_SMOOTH, top, (const int[]){1, 2, 4, 8, 0}, FIELD_FOUND, FIELD_WIDE);
        return;
    }
    launch(launcher, FLOW_ACTIVITY, 0, FIELD_RELAXED, FIELD_HELD);
    launch(launcher, FLOW_FOLLOW, 0, FIELD_RELAXED, FIELD_HELD);
}

static void bend(const Flow *flow, int stage, int count, DeviceRef items, DeviceRef details,
                 DeviceRef results) {
    const BendArgs args = {.stage = stage,
                           .count = count,
                           .strip_count = flow->strips.count,
                           .flow = field_start(flow, flow->still ? FIELD_RELAXED : FIELD_HELD),
                           .wide_flow = field_start(flow, flow->still ? FIELD_WIDE : NO_INDEX),
                           .wide_level = flow->scale.search_level,
                           .shift_x = flow->args.source.shift_x,
                           .shift_y = flow->args.source.shift_y,
                           .field = flow->scale.field};
    const DeviceRef buffers[BEND_BUFFERS] = {
        items,       details,      flow->tables.members, flow->strips.table,
        flow->nodes, flow->lenses, flow->field,          results};
    device_launch(flow->device, &kernel_bend, buffers, &args);
}

static void measure_group(const Flow *flow, StripState state, DeviceRef frames, DeviceRef cameras) {
    const StripGroup *group = &flow->strips.groups[state];
    if (!group->count)
        return;
    Launcher launcher = {flow,
                         group,
                         {group->table, flow->strips.corners, frames, cameras, flow->luma,
                          flow->details, flow->volume, flow->matches, flow->nodes,
                          flow->activities},
                         flow->args};
    launcher.args.strip_count = group->count;
    launcher.args.details = flow->still ? 0 : flow->turn * flow->strips.pixel_count;
    launcher.args.other_details = flow->strips.pixel_count - launcher.args.details;
    launcher.args.last = field_start(flow, state == STRIP_KNOWN ? FIELD_FOUND : NO_INDEX);
    find_flow(&launcher);
}

void flow_measure(Flow *flow, DeviceRef frames, DeviceRef cameras, const bool *absent) {
    const FieldTables *tables = &flow->tables;
    if (!flow->field.handle)
        return;
    flow->turn = !flow->turn;
    flow->field = tables->fields[flow->turn];
    strips_group(&flow->strips, flow->device, absent, !flow->frames);
    measure_group(flow, STRIP_KNOWN, frames, cameras);
    measure_group(flow, STRIP_FRESH, frames, cameras);
    bend(flow, BEND_RAYS, tables->cell_count, tables->cells, tables->links, tables->rays);
    bend(flow, BEND_POSITIONS, tables->run_count, tables->runs, tables->positions, tables->rays);
    flow->frames += !flow->still;
}

DeviceRef flow_bend_probes(const Flow *flow, const BentProbes *probes) {
    if (!flow->field.handle)
        return probes->given;
    bend(flow, BEND_PROBES, probes->count, probes->given, probes->places, probes->moved);
    return probes->moved;
}
