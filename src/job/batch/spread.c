#include "job/batch/spread.h"

#include "base/rotation.h"
#include "base/util.h"

#include <math.h>

enum { GRID = 12 };

/* Photos of a panorama overlap by about a half at most, though a dense one has more between them.
 */
#define BURST_OVERLAP 0.8
/* A photo repeats another if they are closer than this fraction of the usual step. Rows are further
 * apart than that, even those of wide photos. */
#define SAME_VIEW 0.35

int spread_stack_of(const WeftRig *rig, int index) {
    WeftCamera camera;
    while (weft_rig_get_camera(rig, index, &camera, sizeof camera) && camera.same_stack_as >= 0)
        index = camera.same_stack_as;
    return index;
}

/* `across` and `down` are fractions of the picture. */
static bool ray_at(const WeftRig *rig, int index, double across, double down, double ray[3]) {
    WeftCamera camera;
    weft_rig_get_camera(rig, index, &camera, sizeof camera);
    return weft_rig_to_direction(rig, index, across * camera.width, down * camera.height, ray);
}

static bool lies_within(const WeftRig *rig, int inner, int outer) {
    int count = 0, shared = 0;
    for (int row = 0; row < GRID; row++)
        for (int column = 0; column < GRID; column++) {
            double ray[3];
            if (!ray_at(rig, inner, (column + 0.5) / GRID, (row + 0.5) / GRID, ray) ||
                !weft_rig_camera_sees(rig, inner, ray))
                continue;
            count++;
            shared += weft_rig_camera_sees(rig, outer, ray);
        }
    return shared >= BURST_OVERLAP * count;
}

/* Two that are far apart are found by going to the farthest photo, and from there to the farthest
 * again. That spares a long burst the test of every pair. */
static int farthest_from(const WeftRig *rig, const int *cameras, int count, int from) {
    double origin[3] = {0}, ray[3] = {0}, least = INFINITY;
    int farthest = from;
    ray_at(rig, from, 0.5, 0.5, origin);
    for (int index = 0; index < count; index++)
        if (ray_at(rig, cameras[index], 0.5, 0.5, ray) && vector_dot(origin, ray) < least) {
            least = vector_dot(origin, ray);
            farthest = cameras[index];
        }
    return farthest;
}

bool spread_is_burst(const WeftRig *rig, const int *cameras, int count) {
    const int end = farthest_from(rig, cameras, count, cameras[0]);
    for (int index = 0; index < count; index++)
        if (!lies_within(rig, cameras[index], end) && !lies_within(rig, end, cameras[index]))
            return false;
    return true;
}

int spread_find_retake(const WeftRig *rig, const int *cameras, int count) {
    double axes[WEFT_MAX_CAMERAS][3] = {{0}}, steps[WEFT_MAX_CAMERAS] = {0};
    int stacks[WEFT_MAX_CAMERAS], step_count = 0;
    for (int index = 0; index < count; index++) {
        ray_at(rig, cameras[index], 0.5, 0.5, axes[index]);
        stacks[index] = spread_stack_of(rig, cameras[index]);
        if (index && stacks[index] != stacks[index - 1])
            insert_sorted(steps, step_count++, vector_angle(axes[index - 1], axes[index]));
    }
    /* The first sweep must end after a repeat of each later photo, and before one of each of its
     * own. It holds whole stacks. */
    int first_twin[WEFT_MAX_CAMERAS] = {0}, last_twin[WEFT_MAX_CAMERAS] = {0};
    bool may_end[WEFT_MAX_CAMERAS] = {0};
    for (int index = 0; index < count; index++) {
        first_twin[index] = last_twin[index] = index;
        may_end[index] = true;
        for (int other = 0; other < count; other++)
            if (vector_angle(axes[index], axes[other]) < SAME_VIEW * steps[step_count / 2]) {
                first_twin[index] = MIN(first_twin[index], other);
                last_twin[index] = MAX(last_twin[index], other);
            }
    }
    for (int index = 0; index < count; index++)
        for (int earlier = index - 1; earlier >= 0 && cameras[earlier] >= stacks[index]; earlier--)
            may_end[earlier] = false;
    for (int length = 2; length <= count - 2; length++) {
        bool repeats = may_end[length - 1];
        for (int index = 0; index < count && repeats; index++)
            repeats = index < length ? last_twin[index] >= length : first_twin[index] < length;
        if (repeats)
            return length;
    }
    return 0;
}
