#include "base/util.h"
#include "buffers.h"
#include "watch.h"

#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char usage[] =
    "weft-check [OPTIONS] [CASE...]    compares every device's kernels with scalar C\n"
    "  CASE            only the cases whose names start with this\n"
    "  --device D      only the devices whose names start with this\n"
    "  --seed N        of the first round (1)\n"
    "  --rounds N      for each case and device (100)\n"
    "  --threads N     on the devices under test (3, or 1 with --time)\n"
    "  --time          times each launch in place of comparing\n"
    "  --spoil KERNEL  plants a one-bit fault in that kernel's output, on the CPU\n";

typedef struct Case {
    const char *name;
    void (*run)(Check *check);
} Case;

static const Case cases[] = {
#define CASE_ROW(name) {#name, check_##name},
#include "cases.def"
    {NULL, NULL},
};

typedef struct Options {
    const char *device, *spoiled_kernel;
    int seed, rounds, threads;
    bool timing;
    char **prefixes; /* ends in NULL */
} Options;

static char crash_report[256];

static void report_crash(int number) {
    const ssize_t written = write(STDERR_FILENO, crash_report, strlen(crash_report));
    (void)number, (void)written;
    _exit(1);
}

static bool starts_with(const char *text, const char *prefix) {
    return !strncmp(text, prefix, strlen(prefix));
}

static bool is_chosen(const Case *candidate, const Options *options) {
    bool chosen = !options->prefixes[0];
    for (char **prefix = options->prefixes; *prefix; prefix++)
        chosen |= starts_with(candidate->name, *prefix);
    return chosen;
}

static WeftDevice *open_device(const char *name, int threads) {
    const WeftDeviceParams params = {.size = sizeof params, .name = name, .threads = threads};
    WeftDevice *device;
    WeftError error;
    if (weft_device_open(&params, &device, &error)) {
        fprintf(stderr, "weft-check: %s\n", error.message);
        exit(1);
    }
    return device;
}

static bool run_case(const Case *test, Check *check, int seed) {
    *check->state = (CheckState){.random = (u64)seed};
    snprintf(crash_report, sizeof crash_report, "FAILED: %s on %s, --seed %d: memory fault\n",
             test->name, check->device->info.name, seed);
    test->run(check);
    WeftError error;
    const WeftStatus status = check_collect(check, &error);
    if (status)
        printf("FAILED: %s, --seed %d: %s\n", test->name, seed, error.message);
    return !status;
}

static bool same_buffers(const Case *test, const Check *reference, const Check *other, int seed) {
    for (int index = 0; index < reference->state->buffer_count; index++) {
        const CheckBuffer *want = &reference->state->buffers[index];
        const u8 *got = other->state->buffers[index].host;
        for (size_t at = 0; at < want->bytes; at++)
            if (want->host[at] != got[at]) {
                printf("FAILED: %s on %s, --seed %d (%s): byte %zu of buffer %d is %d, not %d\n",
                       test->name, other->device->info.name, seed, other->state->description, at,
                       index, got[at], want->host[at]);
                return false;
            }
    }
    return true;
}

static bool compare_rounds(const Case *test, Check *reference, Check *other,
                           const Options *options) {
    bool same = true;
    for (int seed = options->seed; same && seed < options->seed + options->rounds; seed++) {
        same = run_case(test, reference, seed);
        same &= run_case(test, other, seed);
        same = same && same_buffers(test, reference, other, seed);
        check_release(reference);
        check_release(other);
    }
    return same;
}

static void check_device(const char *name, const Options *options, int *passed, int *failed) {
    static CheckState states[2];
    Check reference = {open_device("cpu:scalar", 1), false, &states[0]};
    Check other = {open_device(name, options->threads), options->timing, &states[1]};
    Watch watch = {
        .timing = options->timing, .spoiled_kernel = options->spoiled_kernel, .state = other.state};
    watch_device(&watch, other.device);
    /* After the drivers have loaded, since some install handlers of their own. */
    signal(SIGSEGV, report_crash);
    for (const Case *test = cases; test->name; test++) {
        if (!is_chosen(test, options))
            continue;
        bool good;
        if (options->timing) {
            good = run_case(test, &other, options->seed);
            check_release(&other);
        } else if ((good = compare_rounds(test, &reference, &other, options))) {
            printf("ok %s on %s\n", test->name, name);
        }
        ++*(good ? passed : failed);
    }
    weft_device_close(other.device);
    weft_device_close(reference.device);
}

static Options parse(int count, char **words) {
    static const struct option known[] = {{"device", 1, NULL, 'd'}, {"seed", 1, NULL, 's'},
                                          {"rounds", 1, NULL, 'r'}, {"threads", 1, NULL, 'j'},
                                          {"time", 0, NULL, 't'},   {"spoil", 1, NULL, 'x'},
                                          {NULL, 0, NULL, 0}};
    Options options = {.device = "", .seed = 1, .rounds = 100};
    for (int key; (key = getopt_long(count, words, "", known, NULL)) != -1;) {
        const int number = optarg ? (int)strtol(optarg, NULL, 10) : 0;
        if (key == 'd')
            options.device = optarg;
        else if (key == 'x')
            options.spoiled_kernel = optarg;
        else if (key == 't')
            options.timing = true;
        else if (key != '?' && number > 0)
            *(key == 's'   ? &options.seed
              : key == 'r' ? &options.rounds
                           : &options.threads) = number;
        else {
            fputs(usage, stderr);
            exit(2);
        }
    }
    if (!options.threads)
        options.threads = options.timing ? 1 : 3;
    options.prefixes = words + optind;
    return options;
}

int main(int count, char **words) {
    const Options options = parse(count, words);
    setvbuf(stdout, NULL, _IOLBF, 0);
    WeftDeviceInfo infos[BACKEND_MAX_DEVICES];
    const int found = weft_device_list(infos, BACKEND_MAX_DEVICES);
    int passed = 0, failed = 0;
    for (int index = 0; index < MIN(found, BACKEND_MAX_DEVICES); index++)
        if (starts_with(infos[index].name, options.device))
            check_device(infos[index].name, &options, &passed, &failed);
    if (passed && !options.prefixes[0] && !options.timing)
        failed += watch_report_unused();
    printf("checker: %d passed, %d failed\n", passed, failed);
    return failed || !passed;
}
