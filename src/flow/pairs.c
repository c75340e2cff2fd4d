#include "flow/pairs.h"

#include "base/util.h"
#include "base/vector.h"
#include "ops/arena.h"
#include "seam/distance.h"

enum {
    DEEPEST = 4, /* Pairs are formed among this many cameras in a cell. */
    MOST_PAIRS = 32767,
    LEAST_NODES = 24, /* A smaller overlap holds too little to match. */
};

/* A strip covers the overlap up to this many wide reaches from the centre seam. */
#define BAND_REACHES 1.25
/* Where that seam curves, the strip still ends this many wide reaches from its middle. */
#define STRIP_REACHES 1.55
/* The middles of three pairs need not meet in a point, and shares would then change abruptly
 * between them. Lines midway between the lenses' axes do meet, so each middle moves up to this many
 * reaches towards that line. */
#define MIDDLE_PULL 0.4
/* Nearer to the baseline than this, a strip would be badly stretched. */
#define MOST_LATITUDE RADIANS(60)
/* A strip that goes more than this far round the baseline is closed. */
#define MOST_OPEN_SPAN RADIANS(330)

/* The cameras whose borders are farthest from a cell, from the deepest on. */
typedef struct Deepest {
    int count;
    u16 cameras[DEEPEST];
    u32 depths[DEEPEST];
} Deepest;

static void add_camera(Deepest *deepest, int camera, u32 depth) {
    int at = deepest->count;
    for (; at > 0 && deepest->depths[at - 1] < depth; at--)
        if (at < DEEPEST) {
            deepest->depths[at] = deepest->depths[at - 1];
            deepest->cameras[at] = deepest->cameras[at - 1];
        }
    if (at < DEEPEST) {
        deepest->depths[at] = depth;
        deepest->cameras[at] = (u16)camera;
    }
    deepest->count = MIN(deepest->count + 1, DEEPEST);
}

static void rank_row(const FlowRig *rig, int y, Deepest *row) {
    const Layout *layout = rig->layout;
    const int level = rig->scale.field_level, width = rig->scale.field.level.width;
    const int middle = 1 << level >> 1, grid_y = (y << level) + middle;
    for (int x = 0; x < width; x++)
        row[x].count = 0;
    for (int camera = 0; camera < rig->count; camera++) {
        const SeamLayer *layer = &layout->layers[camera];
        for (int x = 0; x < width && grid_y >= layer->y && grid_y < layer->y + layer->height; x++) {
            const ptrdiff_t cell = layer_cell(layout, camera, (x << level) + middle, grid_y);
            if (cell >= 0 && layout->coverage[cell])
                add_camera(&row[x], camera, rig->depths[cell]);
        }
    }
}

/* Sets `unit` to the part of `wanted` at right angles to `normal`, or else to any such vector. */
static void at_right_angles(const double wanted[3], const double normal[3], double unit[3]) {
    const double others[3][3] = {{wanted[0], wanted[1], wanted[2]}, {1, 0, 0}, {0, 1, 0}};
    for (int turn = 0; turn < 3; turn++) {
        vector_cross(normal, others[turn], unit);
        vector_cross(unit, normal, unit);
        if (vector_dot(unit, unit) > 1e-8)
            break;
    }
    vector_normalize(unit);
}

/* Only where the cameras meet at infinity can nothing lie beyond. */
static void set_epipole(FlowPair *pair, const Lens *first, const Lens *second) {
    double baseline[3];
    for (int axis = 0; axis < 3; axis++)
        baseline[axis] = (double)second->position[axis] - first->position[axis];
    if (!flow_knows_baseline(first, second))
        return;
    vector_normalize(baseline);
    pair->has_epipole = true;
    pair->is_outward = !first->is_displaced && !second->is_displaced;
    for (int row = 0; row < 3; row++)
        for (int axis = 0; axis < 3; axis++)
            pair->epipole[row] += (float)(pair->axes[row][axis] * baseline[axis]);
}

/* Without positions, each lens is taken to lie ahead of the rig's centre along its own axis, as on
 * most rigs. */
static FlowPair new_pair(const FlowRig *rig, int first, int second) {
    FlowPair pair = {{first, second}, .low = {INFINITY, INFINITY}, .high = {-INFINITY, -INFINITY}};
    double axes[3][3], sum[3], difference[3];
    for (int axis = 0; axis < 3; axis++) {
        sum[axis] = (double)rig->lenses[second].axis[axis] + rig->lenses[first].axis[axis];
        axes[2][axis] = difference[axis] =
            (double)rig->lenses[second].axis[axis] - rig->lenses[first].axis[axis];
    }
    pair.is_outward = vector_dot(difference, difference) >= 1;
    if (!pair.is_outward)
        at_right_angles(difference, (double[3]){sum[0] / 2, sum[1] / 2, sum[2] / 2}, axes[2]);
    vector_normalize(axes[2]);
    at_right_angles(sum, axes[2], axes[0]);
    vector_cross(axes[2], axes[0], axes[1]);
    for (int entry = 0; entry < 9; entry++)
        pair.axes[entry / 3][entry % 3] = (float)axes[entry / 3][entry % 3];
    set_epipole(&pair, &rig->lenses[first], &rig->lenses[second]);
    return pair;
}

double flow_pair_angle(const FlowPair *pair, const float ray[3], int axis) {
    float own[3];
    for (int row = 0; row < 3; row++)
        own[row] =
            pair->axes[row][0] * ray[0] + pair->axes[row][1] * ray[1] + pair->axes[row][2] * ray[2];
    return axis ? real_atan2(own[2], sqrtf(own[0] * own[0] + own[1] * own[1]))
                : real_atan2(own[1], own[0]);
}

static void add_ray(FlowPair *pair, const float ray[3], bool is_deepest) {
    const double angles[2] = {flow_pair_angle(pair, ray, 0), flow_pair_angle(pair, ray, 1)};
    const double area = sqrtf(ray[0] * ray[0] + ray[2] * ray[2]);
    if (fabs(angles[1]) > MOST_LATITUDE)
        return;
    for (int axis = 0; axis < 2; axis++) {
        pair->low[axis] = fmin(pair->low[axis], angles[axis]);
        pair->high[axis] = fmax(pair->high[axis], angles[axis]);
    }
    pair->middle += area * angles[1];
    pair->area += area;
    pair->deepest_area += is_deepest * area;
}

static void add_cell(FlowPairs *pairs, ByteVector *found, const FlowRig *rig,
                     const Deepest *deepest, const float ray[3]) {
    const double scale = 2 * BAND_REACHES * rig->grid.scale[1] * DISTANCE_UNIT;
    for (int one = 1; one < deepest->count; one++) {
        /* A third or fourth camera matters only near a junction. */
        if (deepest->depths[0] - deepest->depths[one] >
            scale * (one == 1 ? rig->scale.wide_reach : rig->scale.reach))
            break;
        for (int other = 0; other < one; other++) {
            const int first = MIN(deepest->cameras[one], deepest->cameras[other]);
            const int second = MAX(deepest->cameras[one], deepest->cameras[other]);
            int *index = &pairs->indices[first * rig->count + second];
            if (*index == NO_INDEX) {
                const FlowPair pair = new_pair(rig, first, second);
                byte_vector_append(found, &pair, sizeof pair);
                *index = pairs->count++;
            }
            if (found->failed || !found->data)
                return;
            add_ray((FlowPair *)found->data + *index, ray, one == 1);
        }
    }
}

/* Widens the bounds to a whole number of the searched nodes. */
static void lay_out(FlowPair *pair, const FlowRig *rig, double cell) {
    const int multiple = 2 * NODE << rig->scale.search_level;
    pair->middle /= pair->area;
    pair->low[1] = fmax(pair->low[1], pair->middle - STRIP_REACHES * rig->scale.wide_reach);
    pair->high[1] = fmin(pair->high[1], pair->middle + STRIP_REACHES * rig->scale.wide_reach);
    const double pull = MIDDLE_PULL * rig->scale.reach;
    pair->middle -= CLAMP(pair->middle, -pull, pull);
    pair->wraps = pair->high[0] - pair->low[0] > MOST_OPEN_SPAN;
    for (int axis = 0; axis < 2; axis++) {
        const bool wraps = pair->wraps && !axis;
        const double span = wraps ? 2 * EXACT_PI : pair->high[axis] - pair->low[axis] + cell;
        const double centre = wraps ? 0 : (pair->low[axis] + pair->high[axis]) / 2;
        pair->size[axis] = (int)ceil(span / rig->scale.pitch / multiple - 1e-3) * multiple;
        pair->pitch[axis] = wraps ? span / pair->size[axis] : rig->scale.pitch;
        pair->low[axis] = centre - pair->size[axis] * pair->pitch[axis] / 2;
        pair->high[axis] = centre + pair->size[axis] * pair->pitch[axis] / 2;
    }
}

static void keep_large_pairs(FlowPairs *pairs, const FlowRig *rig) {
    const double cell = (1 << rig->scale.field_level) / (double)rig->grid.scale[1];
    const double node = NODE * rig->scale.pitch * (1 << rig->scale.search_level);
    int kept = 0;
    for (FlowPair *pair = pairs->list; pair < pairs->list + pairs->count; pair++) {
        const bool is_kept =
            pair->deepest_area * cell * cell >= LEAST_NODES * node * node && kept < MOST_PAIRS;
        for (int side = 0; side < 2; side++)
            pairs->indices[pair->cameras[side] * rig->count + pair->cameras[!side]] =
                is_kept ? kept : NO_INDEX;
        if (is_kept) {
            lay_out(pair, rig, cell);
            pairs->list[kept++] = *pair;
        }
    }
    pairs->count = kept;
}

bool flow_pairs_find(FlowPairs *pairs, const FlowRig *rig) {
    const Level level = rig->scale.field.level;
    const size_t entries = (size_t)rig->count * rig->count;
    *pairs = (FlowPairs){.indices = malloc(entries * sizeof *pairs->indices)};
    Deepest *row = malloc(level.width * sizeof *row);
    ByteVector found = {.failed = !row || !pairs->indices};
    for (size_t entry = 0; entry < entries && !found.failed; entry++)
        pairs->indices[entry] = NO_INDEX;
    for (int y = 0; y < level.height && !found.failed; y++) {
        Points rays;
        rank_row(rig, y, row);
        for (int x = 0; x < level.width; x++) {
            const int at = x % POINT_BATCH;
            if (!at)
                flow_field_rays(rig, x, y, POINT_BATCH, &rays);
            add_cell(pairs, &found, rig, &row[x],
                     (const float[3]){rays.x[at], rays.y[at], rays.z[at]});
        }
    }
    free(row);
    pairs->list = (FlowPair *)found.data;
    if (pairs->list && !found.failed)
        keep_large_pairs(pairs, rig);
    return !found.failed;
}

void flow_pairs_release(FlowPairs *pairs) {
    free(pairs->list);
    free(pairs->indices);
}
