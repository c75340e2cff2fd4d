#include "stats.h"

#include "fail.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static const double shortest = 1e-6, bin_ratio = 1.01;

void stats_add_frame(Stats *stats, double seconds) {
    const double bin = ceil(log(fmax(seconds, shortest) / shortest) / log(bin_ratio));
    stats->bins[(int)fmin(bin, STATS_BINS - 1)]++;
    stats->frames++;
    stats->frame_seconds += seconds;
    stats->longest_frame = fmax(stats->longest_frame, seconds);
}

/* How far a timestamp may lie from its span's line. It starts at a millisecond and doubles as spans
 * pile up, so that jitter cannot use up the room that lost cameras need. */
static double tolerance(const Stats *stats) {
    enum { SPANS_A_DOUBLING = 256 };
    return ldexp(1e-3, (stats->span_count - stats->camera_count) / SPANS_A_DOUBLING);
}

/* Returns false if the frame does not fit the span. */
static bool extend(OpenSpan *open, int64_t frame, double time, double slack) {
    Span *span = open->span;
    if (!span || !isnan(time) != !isnan(span->times[0]))
        return false;
    const double length = (double)(frame - span->frames[0]), rise = time - span->times[0];
    if (rise < open->least_slope * length || rise > open->most_slope * length)
        return false;
    open->least_slope = fmax(open->least_slope, (rise - slack) / length);
    open->most_slope = fmin(open->most_slope, (rise + slack) / length);
    span->frames[1] = frame;
    span->times[1] = time;
    return true;
}

void stats_add_cameras(Stats *stats, const WeftJobProgress *progress) {
    const int64_t frame = progress->index;
    stats->camera_count = progress->image_count;
    for (int camera = 0; camera < stats->camera_count && !stats->is_full; camera++) {
        const double time = progress->timestamps[camera];
        if (extend(&stats->open[camera], frame, time, tolerance(stats)) ||
            (stats->is_full = stats->span_count == STATS_SPANS))
            continue;
        Span *span = &stats->spans[stats->span_count++];
        *span = (Span){camera, {frame, frame}, {time, time}};
        stats->open[camera] = (OpenSpan){span, -INFINITY, INFINITY};
    }
}

static void print_spans(FILE *file, const Stats *stats, int camera) {
    const char *before = "";
    for (const Span *span = stats->spans; span < stats->spans + stats->span_count; span++) {
        if (span->camera != camera)
            continue;
        fprintf(file, "%s{\"frames\": [%lld, %lld], \"times\": ", before,
                (long long)span->frames[0], (long long)span->frames[1]);
        if (isnan(span->times[0]))
            fputs("null}", file);
        else
            fprintf(file, "[%.6f, %.6f]}", span->times[0], span->times[1]);
        before = ", ";
    }
}

static void print_cameras(FILE *file, const Stats *stats) {
    fprintf(file, ", \"time_tolerance_ms\": %g, \"cameras\": [", 1e3 * tolerance(stats));
    for (int camera = 0; camera < stats->camera_count; camera++) {
        fputs(camera ? ", [" : "[", file);
        print_spans(file, stats, camera);
        fputc(']', file);
    }
    fputs(stats->is_full ? "], \"cameras_cut_short\": true" : "]", file);
}

static double ms_per_frame(const Stats *stats, double seconds) {
    return stats->frames ? 1e3 * seconds / (double)stats->frames : 0;
}

static double ms_p99(const Stats *stats) {
    int64_t seen = 0;
    for (int bin = 0; bin < STATS_BINS - 1; bin++)
        if ((seen += stats->bins[bin]) * 100 >= stats->frames * 99)
            return 1e3 * fmin(shortest * pow(bin_ratio, bin), stats->longest_frame);
    return 1e3 * stats->longest_frame;
}

static void print_stats(FILE *file, const Stats *stats, const char *device) {
    fprintf(file,
            "{\"frames\": %lld, \"device\": \"%s\", \"setup_ms\": %.4f, \"ms_per_frame\": %.4f, "
            "\"ms_p99\": %.4f",
            (long long)stats->frames, device, 1e3 * stats->setup_seconds,
            ms_per_frame(stats, stats->frame_seconds), ms_p99(stats));
    if (stats->wall_seconds > 0)
        fprintf(file, ", \"wall_ms_per_frame\": %.4f", ms_per_frame(stats, stats->wall_seconds));
    if (stats->camera_count)
        print_cameras(file, stats);
    fputs("}\n", file);
}

WeftStatus stats_write(const Stats *stats, const char *device, const char *path, WeftError *error) {
    FILE *file = strcmp(path, "-") != 0 ? fopen(path, "w") : stdout;
    if (file)
        print_stats(file, stats, device);
    if (!file || (file == stdout ? fflush(file) : fclose(file)))
        return FAIL(error, WEFT_ERROR_IO, "%s: cannot write it: %s", path, strerror(errno));
    return WEFT_OK;
}
