#include "seam/network.h"

#include "base/error.h"
#include "base/util.h"

#include <string.h>

/* A path has room for GROWTH times its first length, plus SLACK steps. */
enum { GROWTH = 6, SLACK = 256 };

typedef struct Tracer {
    const SeamGrid *grid;
    const u16 *labels;
    Arena *arena;
    u8 *walked; /* For each corner, a bit for each direction that has been traced. */
    ByteVector arcs, corners, junctions;
} Tracer;

static u8 *walked_at(const Tracer *tracer, WeftCorner at) {
    return &tracer->walked[(size_t)at.y * (tracer->grid->width + 1) + at.x];
}

/* Returns a bit for each direction in which a seam leaves the corner. */
static int seams_at(const Tracer *tracer, WeftCorner at, bool *is_outline) {
    int around[DIRECTIONS], seams = 0;
    for (int direction = 0; direction < DIRECTIONS; direction++)
        around[direction] = label_beside(tracer->grid, tracer->labels, at, direction);
    *is_outline = false;
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        const int left = around[direction], right = around[(direction + 1) % DIRECTIONS];
        *is_outline |= left == SEAM_NO_LAYER;
        seams |= (left != right && left != SEAM_NO_LAYER && right != SEAM_NO_LAYER) << direction;
    }
    return seams;
}

static bool is_node(int seams, bool is_outline) {
    return is_outline || __builtin_popcount((unsigned)seams) > 2;
}

static Path alloc_path(Arena *arena, int capacity) {
    return (Path){arena_host(arena, (size_t)capacity * sizeof(WeftCorner)), 0, capacity};
}

static void trace_arc(Tracer *tracer, WeftCorner start, int direction, bool is_loop) {
    Arc arc = {{label_beside(tracer->grid, tracer->labels, start, direction),
                label_beside(tracer->grid, tracer->labels, start, direction + 1)},
               .junctions = {NO_JUNCTION, NO_JUNCTION},
               .is_loop = is_loop};
    tracer->corners.bytes = 0;
    byte_vector_append(&tracer->corners, &start, sizeof start);
    for (WeftCorner at = start;;) {
        const int back = 1 << (direction + 2) % DIRECTIONS;
        *walked_at(tracer, at) |= (u8)(1 << direction);
        at = corner_after(tracer->grid, at, direction);
        *walked_at(tracer, at) |= (u8)back;
        byte_vector_append(&tracer->corners, &at, sizeof at);
        bool is_outline;
        const int seams = seams_at(tracer, at, &is_outline);
        if (is_node(seams, is_outline) || same_corner(at, start))
            break;
        direction = __builtin_ctz((unsigned)(seams & ~back));
    }
    const int count = (int)(tracer->corners.bytes / sizeof start);
    arc.path = alloc_path(tracer->arena, GROWTH * count + SLACK);
    arc.baseline_costs =
        arena_host(tracer->arena, (size_t)arc.path.capacity * sizeof *arc.baseline_costs);
    if (!arc.baseline_costs || tracer->corners.failed)
        return;
    arc.path.count = count;
    memcpy(arc.path.corners, tracer->corners.data, tracer->corners.bytes);
    byte_vector_append(&tracer->arcs, &arc, sizeof arc);
}

/* Traces in raster order, so that the result does not depend on the order of the layers. */
static void trace_all(Tracer *tracer, bool loops) {
    const SeamGrid *grid = tracer->grid;
    for (int y = 0; y <= grid->height; y++) {
        const u16 *row = tracer->labels + (size_t)MIN(y, grid->height - 1) * grid->width;
        const u16 *above = y ? tracer->labels + (size_t)(y - 1) * grid->width : row;
        for (int x = 0; x < grid->width + !grid->wrap; x++) {
            if (x && x < grid->width && row[x] == row[x - 1] && row[x] == above[x] &&
                row[x] == above[x - 1])
                continue;
            const WeftCorner at = {x, y};
            bool is_outline;
            const int seams = seams_at(tracer, at, &is_outline);
            for (int direction = 0; direction < DIRECTIONS; direction++)
                if ((seams & ~*walked_at(tracer, at)) >> direction & 1 &&
                    (loops || is_node(seams, is_outline)))
                    trace_arc(tracer, at, direction, loops);
        }
    }
}

static WeftCorner end_of(const Arc *arc, int end) {
    return arc->path.corners[end ? arc->path.count - 1 : 0];
}

static void join_arcs(Tracer *tracer, Arc *arcs, int count) {
    for (int first = 0; first < 2 * count; first++) {
        const WeftCorner at = end_of(&arcs[first / 2], first % 2);
        bool is_outline;
        const int arms = __builtin_popcount((unsigned)seams_at(tracer, at, &is_outline));
        if (is_outline || arms <= 2 || arcs[first / 2].junctions[first % 2] != NO_JUNCTION)
            continue;
        Junction junction = {0};
        for (int other = first; other < 2 * count && junction.count < arms; other++)
            if (same_corner(at, end_of(&arcs[other / 2], other % 2))) {
                junction.arms[junction.count++] = (Arm){other / 2, other % 2};
                arcs[other / 2].junctions[other % 2] =
                    (int)(tracer->junctions.bytes / sizeof junction);
            }
        byte_vector_append(&tracer->junctions, &junction, sizeof junction);
    }
}

static void *copy_to_arena(Arena *arena, const ByteVector *vector) {
    void *copy = arena_host(arena, vector->bytes + 1);
    return copy && vector->bytes ? memcpy(copy, vector->data, vector->bytes) : copy;
}

void network_trace(Network *network, Arena *arena, const SeamGrid *grid, const u16 *labels) {
    Tracer tracer = {grid, labels, arena,
                     .walked = calloc((size_t)grid->width + 1, (size_t)grid->height + 1)};
    if (tracer.walked) {
        trace_all(&tracer, false);
        trace_all(&tracer, true);
    }
    *network = (Network){.arc_count = (int)(tracer.arcs.bytes / sizeof(Arc))};
    if (tracer.arcs.data)
        join_arcs(&tracer, (Arc *)tracer.arcs.data, network->arc_count);
    network->junction_count = (int)(tracer.junctions.bytes / sizeof(Junction));
    network->arcs = copy_to_arena(arena, &tracer.arcs);
    network->junctions = copy_to_arena(arena, &tracer.junctions);
    if (!tracer.walked || tracer.arcs.failed || tracer.corners.failed || tracer.junctions.failed)
        error_set(&arena->failure, WEFT_ERROR_MEMORY, "out of memory");
    for (int index = 0; network->arcs && index < network->arc_count; index++)
        network->longest = MAX(network->longest, network->arcs[index].path.capacity);
    free(tracer.walked);
    free(tracer.arcs.data);
    free(tracer.corners.data);
    free(tracer.junctions.data);
}
