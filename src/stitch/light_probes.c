#include "stitch/light_probes.h"

#include "base/coding.h"
#include "base/util.h"
#include "kernels/table.h"
#include "kernels/tiles/lens.h"
#include "ops/staging.h"

#include <string.h>

#define DARKEST 0.02
#define BRIGHTEST 0.96

/* Radiance has its white at an eighth of the scale. It holds shadows that a picture would lose,
 * down to about 16 stops under white. */
#define RADIANCE_WHITE 0.125
#define DARKEST_RADIANCE 0.16

u16 light_probe_radius(const Plan *plan, const Probe *probe) {
    const float scale = (float)(1 << plan->probe_levels[probe->camera]);
    const float half = 0.5f * (float)(1 << probe->size_log2);
    return (u16)vignette_radius(&plan->scene.lenses[probe->camera],
                                ((float)probe->x + half) * scale - 0.5f,
                                ((float)probe->y + half) * scale - 0.5f);
}

/* The area of a probe's cell, where a cell on the equator has 1. */
static double cell_area(const Plan *plan, const Overlaps *overlaps, const Probe *probe,
                        int *known_row, double *known_area) {
    const SeamGrid *grid = &plan->grid.cells;
    const SeamLayer *layer = &overlaps->layers[probe->camera];
    const int row = layer->y + (int)(probe->cell - layer->offset) / layer->width;
    if (grid->sphere_height && row != *known_row)
        *known_area = exact_sin(EXACT_PI * (grid->top + row + 0.5) / grid->sphere_height);
    *known_row = row;
    return *known_area;
}

/* Picks one of a cell's probes by a hash of its position, so that the cameras' order plays no part.
 * Probes with the same position take turns. */
static int pick_probe(const Probe *group, int turn, int taken) {
    int picked = NO_INDEX;
    u32 least = 0;
    for (int step = 0; step < group->group; step++) {
        const int at = (turn + step) % group->group;
        u32 hash = (((u32)turn * 40503U + (u32)group[at].x) * 2654435761U + (u32)group[at].y);
        hash = (hash ^ hash >> 15) * 2246822519U;
        if (at != taken && (picked == NO_INDEX || hash < least)) {
            picked = at;
            least = hash;
        }
    }
    return picked;
}

/* Lists a probe, and after it the square that touches its corner on the way to the frame's middle.
 */
static void list_side(const Plan *plan, Probe probe, LightProbes *probes, int index) {
    Probe *list = probes->list;
    const Lens *lens = &plan->scene.lenses[probe.camera];
    const int scale = 1 << plan->probe_levels[probe.camera], side = 1 << probe.size_log2;
    probes->cells[index] = probes->cells[index + 1] = probe.cell;
    probe.cell = index;
    probe.radius = light_probe_radius(plan, &probe);
    list[index] = probe;
    for (int axis = 0; axis < 2; axis++) {
        int *corner = axis ? &probe.y : &probe.x;
        const int moved =
            *corner + ((float)(*corner * scale) < lens->vignette_centre[axis] ? side : -side);
        if (moved >= 0 && (moved + side) * scale <= (axis ? lens->height : lens->width))
            *corner = moved;
    }
    probe.cell++;
    list[index + 1] = probe;
}

/* Picks pairs of probes that are spread evenly over the overlaps, and returns the overlaps' area. A
 * pair is taken each time that the area so far passes a mark. The marks are jittered, so that they
 * do not fall in step with the rows. */
static double walk_overlaps(LightProbes *probes, int *count, const Plan *plan,
                            const Overlaps *overlaps, double spacing, int room) {
    double area = 0, row_area = 1, mark = 0;
    for (int at = 0, row = -1; at < overlaps->probe_count; at += overlaps->probes[at].group) {
        const Probe *group = &overlaps->probes[at];
        area += cell_area(plan, overlaps, group, &row, &row_area) * (group->group - 1);
        const int index = *count;
        if (area <= mark || group->group < 2 || index == room)
            continue;
        const int first = pick_probe(group, index, NO_INDEX);
        const int second = pick_probe(group, index, first);
        for (int side = 0; side < 2; side++)
            list_side(plan, group[side ? MAX(first, second) : MIN(first, second)], probes,
                      pair_probe(index, side));
        ++*count;
        mark = (index + 1 + (double)(u16)(index * 40503U) / 65536) * spacing;
    }
    return area;
}

int light_probes_choose_pairs(LightProbes *probes, const Plan *plan, const Overlaps *overlaps,
                              int wanted) {
    int count = 0;
    const double area = walk_overlaps(probes, &count, plan, overlaps, 0, 0);
    walk_overlaps(probes, &count, plan, overlaps, area / wanted, wanted);
    return count;
}

static void find_decoding(const WeftImage *source, double white, double matrix[3][4]) {
    const Coding coding = coding_of(source, source->color.matrix);
    const double unit = 2.0 / (1 << (16 - weft_format_info(source->format)->depth));
    double rgb[4][3];
    for (int probe = 0; probe < 4; probe++) {
        double samples[4] = {0, 0, 0, 0};
        samples[probe] = unit;
        coding_decode(&coding, samples, rgb[probe]);
    }
    for (int color = 0; color < 3; color++)
        for (int column = 0; column < 4; column++)
            matrix[color][column] = (rgb[column][color] - (column < 3 ? rgb[3][color] : 0)) / white;
}

void light_probes_plan(LightProbes *probes, Plan *plan, int room) {
    Arena *arena = &plan->model_arena;
    const bool is_radiance = plan_has_radiance(plan);
    probes->darkest = is_radiance ? DARKEST_RADIANCE : DARKEST;
    probes->brightest = is_radiance ? INFINITY : BRIGHTEST;
    probes->log_scale = is_radiance ? RADIANCE_ROOT / CODING_GAMMA : 1;
    probes->list = arena_host(arena, room * sizeof *probes->list);
    probes->cells = arena_host(arena, room * sizeof *probes->cells);
    probes->host_colors = arena_pinned(arena, room * sizeof *probes->host_colors);
    probes->colors = arena_device(arena, room * sizeof *probes->host_colors);
    probes->to_rgb = arena_host(arena, plan->scene.count * sizeof *probes->to_rgb);
    for (int camera = 0; probes->to_rgb && camera < plan->scene.count; camera++)
        find_decoding(&plan->sources[camera], is_radiance ? RADIANCE_WHITE : 1,
                      probes->to_rgb[camera]);
}

static int compare_probes(const void *first, const void *second) {
    const Probe *a = first, *b = second;
    return a->camera != b->camera ? a->camera - b->camera : (int)a->cell - (int)b->cell;
}

/* The CPU's kernel is fastest on long runs of one camera's probes. */
void light_probes_upload(LightProbes *probes, Plan *plan, const Overlaps *overlaps, int pair_count,
                         int count) {
    const size_t bytes = count * sizeof *probes->list;
    Probe *copy = malloc(bytes);
    if (copy)
        qsort(memcpy(copy, probes->list, bytes), (size_t)PAIR_PROBES * pair_count, sizeof *copy,
              compare_probes);
    probes->on_device = parallax_upload_probes(plan, overlaps, copy, count,
                                               PAIR_PROBES * pair_count, probes->cells);
}

void light_probes_queue(LightProbes *probes, const Plan *plan, const Flow *flow, int count,
                        DeviceRef frames, DeviceRef cameras) {
    const ProbeArgs args = {.source = plan->formats.layout, .count = count, .raw = true};
    const DeviceRef buffers[PROBE_BUFFERS] = {
        frames, cameras, flow_bend_probes(flow, &probes->on_device), probes->colors};
    device_launch(plan->device, &kernel_probe, buffers, &args);
    copy_table_queue(plan->device, COPY_DOWNLOAD, probes->host_colors, probes->colors,
                     count * sizeof *probes->host_colors);
}

bool light_probes_read(const LightProbes *probes, int index, float rgb[3]) {
    const i16 *words = probes->host_colors[index];
    if (probes->absent[probes->list[index].camera])
        return false;
    for (int color = 0; color < 3; color++) {
        const double *row = probes->to_rgb[probes->list[index].camera][color];
        const double value = row[0] * words[0] + row[1] * words[1] + row[2] * words[2] + row[3];
        if (value < probes->darkest || value > probes->brightest)
            return false;
        rgb[color] = (float)value;
    }
    return true;
}

float light_probes_contrast(const LightProbes *probes, int index, float green) {
    const i16 *words = probes->host_colors[index];
    const double *row = probes->to_rgb[probes->list[index].camera][1];
    const double other = row[0] * words[0] + row[1] * words[1] + row[2] * words[2] + row[3];
    return (float)(probes->log_scale * 2 * fabs(other - green) / (fabs(other) + green));
}
