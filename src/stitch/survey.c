#include "stitch/survey.h"

#include "base/coding.h"
#include "base/util.h"
#include "kernels/table.h"
#include "kernels/tiles/lens.h"
#include "ops/staging.h"

#include <string.h>

enum { SIDE = POINT_BATCH, BINS = 1024, BINS_TO_WHITE = 128 };

#define TOP_SHARE 0.01

/* Adds a probe at each point of a lattice that the camera sees. */
static int aim_probes(const Plan *plan, int camera, Probe *probes, int count) {
    const Lens *lens = &plan->scene.lenses[camera];
    const int scale = 1 << plan->probe_levels[camera];
    const int width = DIVIDE_UP(lens->width, scale), height = DIVIDE_UP(lens->height, scale);
    for (int row = 0; row < SIDE && MIN(width, height) >= 2; row++) {
        Points points;
        for (int column = 0; column < SIDE; column++) {
            set_point(&points, column, (float)((column + 0.5) * lens->width / SIDE - 0.5),
                      (float)((row + 0.5) * lens->height / SIDE - 0.5), 0);
            points.valid[column] = true;
        }
        keep_seen(lens, (float)scale, SIDE, &points);
        for (int column = 0; column < SIDE; column++) {
            if (!points.valid[column])
                continue;
            const float x = points.x[column], y = points.y[column];
            probes[count] = (Probe){.x = MIN((int)x / scale, width - 2) & ~1,
                                    .y = MIN((int)y / scale, height - 2) & ~1,
                                    .cell = (u32)count,
                                    .camera = (u16)camera,
                                    .radius = (u16)vignette_radius(lens, x, y),
                                    .size_log2 = 1};
            count++;
        }
    }
    return count;
}

void survey_plan(Survey *survey, Plan *plan) {
    Arena *arena = &plan->model_arena;
    const size_t room = (size_t)plan->scene.count * SIDE * SIDE;
    survey->plan = plan;
    survey->starts = arena_host(arena, (plan->scene.count + 1) * sizeof *survey->starts);
    survey->host_probes = arena_host(arena, room * sizeof(Probe));
    survey->host_colors = arena_pinned(arena, room * sizeof *survey->host_colors);
    survey->colors = arena_device(arena, room * sizeof *survey->host_colors);
    if (arena->failure.status)
        return;
    for (int camera = 0; camera < plan->scene.count; camera++)
        survey->starts[camera + 1] =
            aim_probes(plan, camera, survey->host_probes, survey->starts[camera]);
    Probe *copy = malloc(room * sizeof(Probe));
    survey->probes =
        arena_table(arena, copy ? memcpy(copy, survey->host_probes, room * sizeof(Probe)) : NULL,
                    room * sizeof(Probe));
}

void survey_measure(const Survey *survey, DeviceRef frames, DeviceRef cameras) {
    const Plan *plan = survey->plan;
    if (!survey->starts || !survey->starts[plan->scene.count])
        return;
    const ProbeArgs args = {plan->formats.layout, survey->starts[plan->scene.count], true};
    const DeviceRef buffers[PROBE_BUFFERS] = {frames, cameras, survey->probes, survey->colors};
    device_launch(plan->device, &kernel_probe, buffers, &args);
    copy_table_queue(plan->device, COPY_DOWNLOAD, survey->host_colors, survey->colors,
                     args.count * sizeof *survey->host_colors);
}

Highlights survey_highlights(const Survey *survey, int camera, const ColorGain *gain) {
    const WeftImage *source = &survey->plan->sources[camera];
    const Coding coding = coding_of(source, source->color.matrix);
    const double unit = 2.0 / (1 << (16 - weft_format_info(source->format)->depth));
    const int first = survey->starts[camera], count = survey->starts[camera + 1] - first;
    int histogram[BINS] = {0}, clipped = 0;
    for (int at = first; at < first + count; at++) {
        const i16 *words = survey->host_colors[at];
        const int step = (survey->host_probes[at].radius * GAIN_STEPS + 32768) >> 16;
        double rgb[3], peak = 0;
        coding_decode(&coding, (const double[3]){unit * words[0], unit * words[1], unit * words[2]},
                      rgb);
        for (int color = 0; color < 3; color++)
            peak = fmax(peak, rgb[color] * gain->gains[color] * gain->vignette[color][step]);
        if (rgb[0] + 2 * rgb[1] + rgb[2] > 4 * WHITE_START)
            clipped++;
        else
            histogram[(int)fmin(peak * BINS_TO_WHITE, BINS - 1)]++;
    }
    int bin = BINS;
    for (int above = 0; bin > 0 && above <= TOP_SHARE * count;)
        above += histogram[--bin];
    return (Highlights){(double)clipped / MAX(count, 1), (bin + 0.5) / BINS_TO_WHITE};
}
