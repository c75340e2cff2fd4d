#include "stitch/survey.h"

#include "base/coding.h"
#include "base/util.h"
#include "kernels/table.h"
#include "kernels/tiles/lens.h"
#include "ops/staging.h"

#include <string.h>

enum { SIDE = POINT_BATCH, BINS = 1024, BINS_TO_WHITE = 128 };

#define TOP_SHARE 0.01
/* A white level is at least this. Its samples lie this near the brightest, and this near grey. */
#define LEAST_WHITE 0.88
#define WHITE_SPREAD 0.03
#define WHITE_CAST 0.05
enum { FEWEST_WHITE_SAMPLES = 3, SURVEY_PERIOD = 15 };

#define VISIBLE_CLIPPED_SHARE 0.005
/* Clipping is followed by these steps a frame, which are too slow to be seen as pumping. */
#define CLIPPING_RISE 0.01
#define CLIPPING_FALL 0.001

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

void survey_plan(Survey *survey, Plan *plan, const bool *absent) {
    Arena *arena = &plan->model_arena;
    const size_t room = (size_t)plan->scene.count * SIDE * SIDE;
    *survey = (Survey){.plan = plan, .absent = absent, .white = 1};
    survey->clipping = arena_host(arena, plan->scene.count * sizeof *survey->clipping);
    survey->starts = arena_host(arena, (plan->scene.count + 1) * sizeof *survey->starts);
    survey->host_probes = arena_host(arena, room * sizeof(Probe));
    survey->host_colors = arena_pinned(arena, room * sizeof *survey->host_colors);
    survey->colors = arena_device(arena, room * sizeof *survey->host_colors);
    if (arena->failure.status)
        return;
    for (int camera = 0; camera < plan->scene.count; camera++)
        survey->starts[camera + 1] =
            aim_probes(plan, camera, survey->host_probes, survey->starts[camera]);
    survey->probes = arena_table_copy(arena, survey->host_probes, room * sizeof(Probe));
}

void survey_measure(Survey *survey, DeviceRef frames, DeviceRef cameras, bool afresh) {
    const Plan *plan = survey->plan;
    if (!survey->starts || !survey->starts[plan->scene.count] || (!afresh && --survey->wait > 0))
        return;
    survey->wait = SURVEY_PERIOD;
    survey->is_pending = true;
    const ProbeArgs args = {plan->formats.layout, survey->starts[plan->scene.count], true};
    const DeviceRef buffers[PROBE_BUFFERS] = {frames, cameras, survey->probes, survey->colors};
    device_launch(plan->device, &kernel_probe, buffers, &args);
    copy_table_queue(plan->device, COPY_DOWNLOAD, survey->host_colors, survey->colors,
                     args.count * sizeof *survey->host_colors);
}

/* Returns how many of a camera's probes show its picture. */
static int probe_count(const Survey *survey, int camera) {
    return survey->absent[camera] ? 0 : survey->starts[camera + 1] - survey->starts[camera];
}

/* Gives a probe's colour, and returns its luma. */
static double read_probe(const Survey *survey, const Coding *coding, int at, double rgb[3]) {
    const i16 *words = survey->host_colors[at];
    coding_decode(coding, (const double[3]){2 * words[0], 2 * words[1], 2 * words[2]}, rgb);
    return (rgb[0] + 2 * rgb[1] + rgb[2]) / 4;
}

/* Clipping piles samples up: more lie at the top than in twice that range below it. */
static bool clips_at(const Survey *survey, int camera, double top) {
    const Coding coding = scaled_coding(&survey->plan->sources[camera]);
    int at_top = 0, below = 0;
    for (int at = survey->starts[camera]; at < survey->starts[camera] + probe_count(survey, camera);
         at++) {
        double rgb[3];
        const double depth = top - read_probe(survey, &coding, at, rgb);
        const bool is_grey = fmax(fabs(rgb[0] - rgb[1]), fabs(rgb[2] - rgb[1])) < WHITE_CAST;
        at_top += is_grey && depth < WHITE_SPREAD;
        below += depth >= WHITE_SPREAD && depth < 3 * WHITE_SPREAD;
    }
    return at_top >= FEWEST_WHITE_SAMPLES && at_top > below;
}

/* Some cameras clip well under full scale. One picture alone may just show a plain bright wall. */
static double find_white(const Survey *survey) {
    const int count = survey->plan->scene.count;
    double top = 0, rgb[3];
    int clipping = 0;
    for (int camera = 0; camera < count; camera++) {
        const Coding coding = scaled_coding(&survey->plan->sources[camera]);
        for (int at = survey->starts[camera];
             at < survey->starts[camera] + probe_count(survey, camera); at++)
            top = fmax(top, read_probe(survey, &coding, at, rgb));
    }
    for (int camera = 0; camera < count && top >= LEAST_WHITE && top < WHITE_END; camera++)
        clipping += clips_at(survey, camera, top);
    return clipping >= 2 ? top - WHITE_SPREAD / 3 : 1;
}

static double find_clipping(const Survey *survey, int camera) {
    const Coding coding = scaled_coding(&survey->plan->sources[camera]);
    const int first = survey->starts[camera], count = probe_count(survey, camera);
    double clipped = 0, rgb[3];
    for (int at = first; at < first + count; at++)
        clipped += read_probe(survey, &coding, at, rgb) > WHITE_END * survey->white;
    return fmin(clipped / MAX(count, 1) / VISIBLE_CLIPPED_SHARE, 1);
}

void survey_update(Survey *survey, bool afresh) {
    if (survey->is_pending && survey->plan->params.still)
        survey->white = find_white(survey);
    for (int camera = 0; survey->starts && camera < survey->plan->scene.count; camera++) {
        Clipping *clipping = &survey->clipping[camera];
        if (survey->is_pending && (afresh || !survey->absent[camera]))
            clipping->seen = find_clipping(survey, camera);
        clipping->followed = afresh ? clipping->seen
                                    : CLAMP(clipping->seen, clipping->followed - CLIPPING_FALL,
                                            clipping->followed + CLIPPING_RISE);
    }
    survey->is_pending = false;
}

Highlights survey_highlights(const Survey *survey, int camera, const ColorGain *gain) {
    const int first = survey->starts[camera], count = probe_count(survey, camera);
    const Coding coding = scaled_coding(&survey->plan->sources[camera]);
    int histogram[BINS] = {0}, clipped = 0;
    for (int at = first; at < first + count; at++) {
        const int step = (survey->host_probes[at].radius * GAIN_STEPS + 32768) >> 16;
        double rgb[3], peak = 0;
        const double luma = read_probe(survey, &coding, at, rgb);
        for (int color = 0; color < 3; color++)
            peak = fmax(peak, rgb[color] * gain->gains[color] * gain->vignette[color][step]);
        if (luma > WHITE_START * survey->white)
            clipped++;
        else
            histogram[(int)fmin(peak * BINS_TO_WHITE, BINS - 1)]++;
    }
    int bin = BINS;
    for (int above = 0; bin > 0 && above <= TOP_SHARE * count;)
        above += histogram[--bin];
    return (Highlights){(double)clipped / MAX(count, 1), (bin + 0.5) / BINS_TO_WHITE};
}
