#include "seam/snapshot.h"

#include <string.h>

static size_t label_bytes(const SeamOptimizer *optimizer) {
    return grid_cell_count(&optimizer->pairs.layout->grid) * sizeof(u16);
}

static void copy_path(Path *to, const Path *from) {
    to->count = from->count;
    memcpy(to->corners, from->corners, (size_t)from->count * sizeof(WeftCorner));
}

void snapshot_plan(Snapshot *snapshot, Arena *arena, const SeamOptimizer *optimizer) {
    const Network *network = &optimizer->network;
    snapshot->regions = arena_host(arena, label_bytes(optimizer));
    snapshot->labels = arena_host(arena, label_bytes(optimizer));
    snapshot->paths = arena_host(arena, ((size_t)network->arc_count + 1) * sizeof(Path));
    for (int arc = 0; snapshot->paths && arc < network->arc_count; arc++)
        snapshot->paths[arc].corners =
            arena_host(arena, (size_t)network->arcs[arc].path.capacity * sizeof(WeftCorner));
}

void snapshot_take(Snapshot *snapshot, const SeamOptimizer *optimizer) {
    memcpy(snapshot->regions, optimizer->label_map.regions, label_bytes(optimizer));
    memcpy(snapshot->labels, optimizer->label_map.labels, label_bytes(optimizer));
    for (int arc = 0; arc < optimizer->network.arc_count; arc++)
        copy_path(&snapshot->paths[arc], &optimizer->network.arcs[arc].path);
}

void snapshot_restore(const Snapshot *snapshot, SeamOptimizer *optimizer) {
    memcpy(optimizer->label_map.regions, snapshot->regions, label_bytes(optimizer));
    memcpy(optimizer->label_map.labels, snapshot->labels, label_bytes(optimizer));
    for (int arc = 0; arc < optimizer->network.arc_count; arc++)
        copy_path(&optimizer->network.arcs[arc].path, &snapshot->paths[arc]);
    optimizer->label_map.top = 0;
    optimizer->label_map.bottom = optimizer->pairs.layout->grid.height;
}
