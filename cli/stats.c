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
