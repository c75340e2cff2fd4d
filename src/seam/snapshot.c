#include "seam/snapshot.h"

#include <string.h>

static size_t label_bytes(const Weave *weave) {
    return canvas_cells(&weave->pairs.layout->canvas) * sizeof(u16);
}

static void copy_path(Path *to, const Path *from) {
    to->count = from->count;
    memcpy(to->corners, from->corners, (size_t)from->count * sizeof(WeftCorner));
}

void snapshot_plan(Snapshot *snapshot, Arena *arena, const Weave *weave) {
    const Network *network = &weave->network;
    snapshot->claims = arena_host(arena, label_bytes(weave));
    snapshot->labels = arena_host(arena, label_bytes(weave));
    snapshot->paths = arena_host(arena, ((size_t)network->arc_count + 1) * sizeof(Path));
    for (int arc = 0; snapshot->paths && arc < network->arc_count; arc++)
        snapshot->paths[arc].corners =
            arena_host(arena, (size_t)network->arcs[arc].path.capacity * sizeof(WeftCorner));
}

void snapshot_take(Snapshot *snapshot, const Weave *weave) {
    memcpy(snapshot->claims, weave->territory.claims, label_bytes(weave));
    memcpy(snapshot->labels, weave->territory.labels, label_bytes(weave));
    for (int arc = 0; arc < weave->network.arc_count; arc++)
        copy_path(&snapshot->paths[arc], &weave->network.arcs[arc].path);
}

void snapshot_restore(const Snapshot *snapshot, Weave *weave) {
    memcpy(weave->territory.claims, snapshot->claims, label_bytes(weave));
    memcpy(weave->territory.labels, snapshot->labels, label_bytes(weave));
    for (int arc = 0; arc < weave->network.arc_count; arc++)
        copy_path(&weave->network.arcs[arc].path, &snapshot->paths[arc]);
    weave->territory.top = 0;
    weave->territory.bottom = weave->pairs.layout->canvas.height;
}
