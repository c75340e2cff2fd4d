#include "stitch/exposure.h"

#include "base/coding.h"
#include "base/util.h"
#include "kernels/table.h"
#include "ops/staging.h"

#include <string.h>

enum {
    VIDEO_PAIRS = 1200,
    STILL_PAIRS = 12000,
    LEAST_PAIRS_A_CAMERA = 100,
    FIRST_ROUNDS = 12,
    LOG_STEPS = 4096,
};

#define DARKEST 0.02
#define BRIGHTEST 0.96
/* The gains move this fraction of the way to the solution in each frame. */
#define SMOOTHING_RATE 0.15
/* Corrections smaller than these are dropped, and those under twice as large are faded in. */
#define GAIN_TOLERANCE 0.003
#define VIGNETTE_TOLERANCE 0.008
/* If the typical sample misses the model by more than this, the cameras see different things, as
 * when near objects or glare fill the overlaps. Every term but the cameras' levels then fades out,
 * and is gone at twice this error. */
#define CREDIBLE_SPREAD 0.3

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

/* Picks pairs of probes that are spread evenly over the overlaps, and returns the overlaps' area. A
 * pair is taken each time that the area so far passes a mark. The marks are jittered, so that they
 * do not fall in step with the rows. */
static double choose_pairs(Exposure *exposure, const Plan *plan, const Overlaps *overlaps,
                           double spacing, int room) {
    double area = 0, row_area = 1, mark = 0;
    for (int at = 0, row = -1; at < overlaps->probe_count; at += overlaps->probes[at].group) {
        const Probe *group = &overlaps->probes[at];
        area += cell_area(plan, overlaps, group, &row, &row_area) * (group->group - 1);
        const int index = exposure->pair_count;
        if (area <= mark || group->group < 2 || index == room)
            continue;
        const int first = pick_probe(group, index, NO_INDEX);
        const int second = pick_probe(group, index, first);
        Probe *pair = exposure->pairs + 2 * (size_t)exposure->pair_count++;
        for (int side = 0; side < 2; side++) {
            pair[side] = group[side ? MAX(first, second) : MIN(first, second)];
            pair[side].cell = 2 * index + side;
        }
        mark = (index + 1 + (double)(u16)(index * 40503U) / 65536) * spacing;
    }
    return area;
}

static void find_decoding(const WeftImage *source, double matrix[3][4]) {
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
            matrix[color][column] = rgb[column][color] - (column < 3 ? rgb[3][color] : 0);
}

void exposure_plan(Exposure *exposure, Plan *plan, const Overlaps *overlaps) {
    if (plan->params.exposure != WEFT_EXPOSURE_AUTO || !overlaps->probe_count)
        return;
    Arena *arena = &plan->model_arena;
    const int count = plan->scene.count;
    const int wanted =
        MAX(plan->params.still ? STILL_PAIRS : VIDEO_PAIRS, LEAST_PAIRS_A_CAMERA * count);
    const size_t probe_bytes = 2 * (size_t)wanted * sizeof(Probe);
    exposure->pairs = arena_host(arena, probe_bytes);
    exposure->samples = arena_host(arena, wanted * sizeof *exposure->samples);
    exposure->host_colors = arena_pinned(arena, 2 * (size_t)wanted * sizeof *exposure->host_colors);
    exposure->colors = arena_device(arena, 2 * (size_t)wanted * sizeof *exposure->host_colors);
    exposure->to_rgb = arena_host(arena, count * sizeof *exposure->to_rgb);
    exposure->logarithms = arena_host(arena, LOG_STEPS * sizeof *exposure->logarithms);
    exposure->smoothed.cameras = arena_host(arena, count * sizeof *exposure->smoothed.cameras);
    light_model_plan(&exposure->model, arena, count);
    if (arena->failure.status)
        return;
    choose_pairs(exposure, plan, overlaps, choose_pairs(exposure, plan, overlaps, 0, 0) / wanted,
                 wanted);
    exposure->innermost = 1;
    for (int probe = 0; probe < 2 * exposure->pair_count; probe++)
        exposure->innermost = fmin(exposure->innermost, exposure->pairs[probe].radius / 65535.0);
    Probe *copy = malloc(probe_bytes);
    exposure->probes =
        arena_table(arena, copy ? memcpy(copy, exposure->pairs, probe_bytes) : NULL, probe_bytes);
    for (int camera = 0; camera < count; camera++)
        find_decoding(&plan->sources[camera], exposure->to_rgb[camera]);
    for (int step = 0; step < LOG_STEPS; step++)
        exposure->logarithms[step] = (float)exact_log((step + 0.5) / LOG_STEPS);
}

void exposure_resume(Exposure *exposure, const Exposure *earlier) {
    if (!exposure->pair_count || !earlier->has_begun)
        return;
    light_model_copy(&exposure->model, &earlier->model);
    light_copy(&exposure->smoothed, &earlier->smoothed, earlier->model.count);
    exposure->has_begun = true;
}

void exposure_measure(Exposure *exposure, const Plan *plan, DeviceRef frames, DeviceRef cameras) {
    const ProbeArgs args = {
        .source = plan->formats.layout, .count = 2 * exposure->pair_count, .raw = true};
    const DeviceRef buffers[PROBE_BUFFERS] = {frames, cameras, exposure->probes, exposure->colors};
    device_launch(plan->device, &kernel_probe, buffers, &args);
    copy_table_queue(plan->device, COPY_DOWNLOAD, exposure->host_colors, exposure->colors,
                     args.count * sizeof *exposure->host_colors);
    fence_set(plan->device, &exposure->measured, QUEUE_WORK);
    exposure->is_pending = true;
}

/* Returns false if the pair says nothing about gain: it is clipped, or lost in noise. */
static bool read_pair(const Exposure *exposure, int pair, LightSample *sample) {
    double logs[2][3], darkest = 1;
    for (int side = 0; side < 2; side++) {
        const Probe *probe = &exposure->pairs[2 * pair + side];
        const i16 *color = exposure->host_colors[2 * pair + side];
        for (int index = 0; index < 3; index++) {
            const double *row = exposure->to_rgb[probe->camera][index];
            const double value = row[0] * color[0] + row[1] * color[1] + row[2] * color[2] + row[3];
            if (value < DARKEST || value > BRIGHTEST)
                return false;
            logs[side][index] = exposure->logarithms[(int)(value * LOG_STEPS)];
            darkest = MIN(darkest, value);
        }
        sample->cameras[side] = probe->camera;
        sample->radii[side] = probe->radius / 65535.0 - exposure->innermost;
    }
    const double red = logs[0][0] - logs[1][0], green = logs[0][1] - logs[1][1];
    const double blue = logs[0][2] - logs[1][2];
    sample->brightness = (red + 2 * green + blue) / 4;
    sample->casts[0] = red - green;
    sample->casts[1] = blue - green;
    sample->confidence = darkest;
    return true;
}

void exposure_update(Exposure *exposure, const Plan *plan, bool afresh) {
    fence_wait(plan->device, &exposure->measured);
    int count = 0;
    for (int pair = 0; pair < exposure->pair_count; pair++)
        count += read_pair(exposure, pair, &exposure->samples[count]);
    if (afresh)
        light_model_forget(&exposure->model);
    light_model_refine(&exposure->model, exposure->samples, count, afresh ? FIRST_ROUNDS : 1);
    const Light *solved = &exposure->model.light;
    Light *smoothed = &exposure->smoothed;
    const double kept = afresh ? 0 : 1 - SMOOTHING_RATE;
    const double trusted = (1 - kept) * CLAMP(2 - exposure->model.spread / CREDIBLE_SPREAD, 0, 1);
    for (int camera = 0; camera < plan->scene.count; camera++)
        for (int term = 0; term < TERMS; term++)
            smoothed->cameras[camera][term] =
                kept * smoothed->cameras[camera][term] +
                (term == TERM_LEVEL ? 1 - kept : trusted) * solved->cameras[camera][term];
    smoothed->slope = kept * smoothed->slope + trusted * solved->slope;
    smoothed->curvature = kept * smoothed->curvature + trusted * solved->curvature;
    exposure->has_begun = true;
    exposure->is_pending = false;
}

static double correction_strength(double size, double tolerance) {
    return CLAMP(size / tolerance - 1, 0, 1);
}

ColorGain exposure_gain(const Exposure *exposure, int camera) {
    ColorGain gain = color_gain_none();
    if (!exposure->has_begun || !exposure->model.is_seen[camera])
        return gain;
    const double *terms = exposure->smoothed.cameras[camera];
    const double green = terms[TERM_LEVEL] - (terms[TERM_RED] + terms[TERM_BLUE]) / 4;
    const double logs[3] = {green + terms[TERM_RED], green, green + terms[TERM_BLUE]};
    double strength =
        correction_strength(fmax(fabs(green), fmax(fabs(logs[0]), fabs(logs[2]))), GAIN_TOLERANCE);
    for (int color = 0; color < 3; color++)
        gain.gains[color] = exact_exp(-strength * logs[color]);
    const double slope = exposure->smoothed.slope + terms[TERM_SLOPE],
                 curvature = exposure->smoothed.curvature;
    strength = correction_strength(fmax(fabs(slope + curvature), fabs(slope / 2 + curvature / 4)),
                                   VIGNETTE_TOLERANCE);
    for (int step = 0; step <= GAIN_STEPS && strength > 0; step++) {
        const double radius = fmax((double)step / GAIN_STEPS - exposure->innermost, 0);
        gain.vignette[0][step] = gain.vignette[1][step] = gain.vignette[2][step] =
            exact_exp(-strength * radius * (slope + radius * curvature));
    }
    return gain;
}
