#include "hashes.h"
#include "scene.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "weft-hashes FILE [DEVICE]   compares results with the hashes in FILE, on every device or on\n"
    "                            those whose names start with DEVICE\n"
    "weft-hashes --write FILE    stores the results of scalar C in FILE\n";

enum { MAX_DEVICES = 64, MAX_CASES = 128, MAX_LINE = 128 };

/* The lines of the file, each with a case's hash and then its name. */
typedef struct Table {
    int count;
    char lines[MAX_CASES][MAX_LINE];
} Table;

typedef struct Totals {
    int passed, failed;
} Totals;

void require(const Run *run, bool has_failed) {
    if (has_failed) {
        printf("FAILED: %s\n", run->error.message);
        exit(1);
    }
}

/* This is the step of FNV-1a. Each step is one-to-one, so one changed byte always shows. */
static void hash_value(Run *run, uint64_t value) {
    run->hash = (run->hash ^ value) * 0x100000001b3u;
}

void hash_image(Run *run, const WeftImage *image) {
    hash_value(run, image->format);
    hash_value(run, (uint64_t)image->width);
    hash_value(run, (uint64_t)image->height);
    for (int plane = 0; weft_image_rows(image, plane); plane++) {
        const size_t row_bytes = weft_image_row_bytes(image, plane);
        for (int row = 0; row < weft_image_rows(image, plane); row++)
            for (size_t at = 0; at < row_bytes; at++)
                hash_value(run, image_row(image, plane, row)[at]);
    }
}

WeftImage new_image(Run *run, WeftFormat format, int width, int height) {
    WeftImage image = {.format = format, .width = width, .height = height};
    require(run, weft_image_alloc(&image, &run->error));
    memset(image_row(&image, 0, 0), 0, weft_image_packed_bytes(&image));
    return image;
}

static WeftDevice *open_device(const char *name, int threads) {
    const WeftDeviceParams params = {.size = sizeof params, .name = name, .threads = threads};
    Run run = {0};
    require(&run, weft_device_open(&params, &run.device, &run.error));
    return run.device;
}

static uint64_t hash_stitch(WeftDevice *device, int index, Delivery delivery) {
    Run run = {.device = device};
    run_stitch(&run, index, delivery);
    return run.hash;
}

static void add_line(Table *table, uint64_t hash, const char *name) {
    snprintf(table->lines[table->count++], MAX_LINE, "%016" PRIx64 " %s", hash, name);
}

/* The stitches come last, in their order. */
static void compute_table(WeftDevice *device, Table *table) {
    table->count = 0;
    for (int index = 0; index < stage_count; index++) {
        Run run = {.device = device};
        stages[index].run(&run);
        add_line(table, run.hash, stages[index].name);
    }
    for (int index = 0; stitch_name(index); index++)
        add_line(table, hash_stitch(device, index, (Delivery){0}), stitch_name(index));
}

static FILE *open_file(const char *path, const char *mode) {
    FILE *file = fopen(path, mode);
    if (!file) {
        perror(path);
        exit(1);
    }
    return file;
}

static void read_table(const char *path, Table *table) {
    FILE *file = open_file(path, "r");
    for (char *line;
         table->count < MAX_CASES && (line = fgets(table->lines[table->count], MAX_LINE, file));
         table->count++)
        line[strcspn(line, "\n")] = 0;
    fclose(file);
}

static int write_table(const char *path) {
    static Table table;
    WeftDevice *device = open_device("cpu:scalar", 1);
    compute_table(device, &table);
    weft_device_close(device);
    FILE *file = open_file(path, "w");
    for (int index = 0; index < table.count; index++)
        fprintf(file, "%s\n", table.lines[index]);
    if (!fclose(file))
        return 0;
    perror(path);
    return 1;
}

/* `blocking` is this device's own result, so this check holds even while the file is out of date.
 * A processor is too slow to try each depth on each video, so there they take turns. */
static bool same_in_flight(WeftDevice *device, int index, const char *blocking) {
    const WeftDeviceInfo *info = weft_device_info(device);
    for (int on_device = 0; on_device <= (info->memory != WEFT_MEMORY_HOST); on_device++)
        for (int depth = 1; depth <= WEFT_MAX_IN_FLIGHT; depth++)
            if ((info->is_gpu || depth == 1 + (index + on_device) % WEFT_MAX_IN_FLIGHT) &&
                hash_stitch(device, index, (Delivery){depth, on_device}) !=
                    strtoull(blocking, NULL, 16)) {
                printf("FAILED: %s on %s, with %d in flight in the %s's memory, differs from "
                       "blocking calls\n",
                       stitch_name(index), info->name, depth, on_device ? "device" : "host");
                return false;
            }
    printf("ok %s on %s with frames in flight\n", stitch_name(index), info->name);
    return true;
}

static void check_device(const char *name, const Table *stored, Totals *totals) {
    static Table found;
    WeftDevice *device = open_device(name, 3);
    compute_table(device, &found);
    for (int index = 0; index < found.count || index < stored->count; index++) {
        const bool same = !strcmp(found.lines[index], stored->lines[index]);
        if (same)
            printf("ok %s on %s\n", strchr(found.lines[index], ' ') + 1, name);
        else
            printf("FAILED: %s gives \"%s\", and the file has \"%s\"\n", name, found.lines[index],
                   stored->lines[index]);
        ++*(same ? &totals->passed : &totals->failed);
    }
    /* The CPU's levels share the code that orders frames, so one of them is enough for that. */
    const bool has_own_queue = strncmp(name, "cpu:", 4) != 0 || !strcmp(name, "cpu:scalar");
    for (int index = 0; has_own_queue && stitch_name(index); index++)
        if (stitch_is_video(index))
            ++*(same_in_flight(device, index, found.lines[stage_count + index]) ? &totals->passed
                                                                                : &totals->failed);
    weft_device_close(device);
}

int main(int count, char **words) {
    if (count == 3 && !strcmp(words[1], "--write"))
        return write_table(words[2]);
    if (count < 2 || count > 3 || words[1][0] == '-') {
        fputs(usage, stderr);
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    static Table stored;
    read_table(words[1], &stored);
    const char *prefix = count == 3 ? words[2] : "";
    WeftDeviceInfo infos[MAX_DEVICES];
    const int found = weft_device_list(infos, MAX_DEVICES);
    Totals totals = {0};
    for (int index = 0; index < found && index < MAX_DEVICES; index++)
        if (!strncmp(infos[index].name, prefix, strlen(prefix)))
            check_device(infos[index].name, &stored, &totals);
    printf("hashes: %d passed, %d failed\n", totals.passed, totals.failed);
    return totals.failed || !totals.passed;
}
