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
    char **prefixes; /* The list ends in NULL. */
} Options;

/* A device under test. */
typedef struct Subject {
    Check check;
    CheckState state;
    Watch watch;
    bool has_failed; /* Whether the current case has failed on it. */
} Subject;

/* The reference has several threads too, but not the subjects' number, so that a result that
 * depends on the threads shows in scalar C as well. */
enum { REFERENCE_THREADS = 2 };
static const char reference_name[] = "cpu:scalar";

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

static void open_subject(Subject *subject, const char *name, const Options *options) {
    subject->check = (Check){open_device(name, options->threads), options->timing, &subject->state};
    subject->watch = (Watch){.timing = options->timing,
                             .spoiled_kernel = options->spoiled_kernel,
                             .state = &subject->state};
    watch_device(&subject->watch, subject->check.device);
}

/* Scalar C is the reference, so it is a subject only if it is timed or no other is chosen. */
static int open_subjects(Subject subjects[BACKEND_MAX_DEVICES], const Options *options) {
    WeftDeviceInfo infos[BACKEND_MAX_DEVICES];
    const int found = weft_device_list(infos, BACKEND_MAX_DEVICES);
    int count = 0;
    for (int index = 0; index < MIN(found, BACKEND_MAX_DEVICES); index++) {
        const char *name = infos[index].name;
        if (starts_with(name, options->device) && strcmp(name, reference_name) != 0)
            open_subject(&subjects[count++], name, options);
    }
    if (starts_with(reference_name, options->device) && (options->timing || !count))
        open_subject(&subjects[count++], reference_name, options);
    return count;
}

static void time_case(const Case *test, Subject *subjects, int count, const Options *options) {
    for (Subject *subject = subjects; subject < subjects + count; subject++) {
        subject->has_failed = !run_case(test, &subject->check, options->seed);
        check_release(&subject->check);
    }
}

/* Each seed's reference is computed once for all devices. A device stops at its first failure. */
static void compare_case(const Case *test, Check *reference, Subject *subjects, int count,
                         const Options *options) {
    for (Subject *subject = subjects; subject < subjects + count; subject++)
        subject->has_failed = false;
    int left = count;
    for (int seed = options->seed; left && seed < options->seed + options->rounds; seed++) {
        const bool has_reference = run_case(test, reference, seed);
        for (Subject *subject = subjects; subject < subjects + count; subject++) {
            if (subject->has_failed)
                continue;
            subject->has_failed = !run_case(test, &subject->check, seed) || !has_reference ||
                                  !same_buffers(test, reference, &subject->check, seed);
            left -= subject->has_failed;
            check_release(&subject->check);
        }
        check_release(reference);
    }
    for (const Subject *subject = subjects; subject < subjects + count; subject++)
        if (!subject->has_failed)
            printf("ok %s on %s\n", test->name, subject->check.device->info.name);
}

static Options parse(int count, char **words) {
    static const struct option known[] = {{"device", 1, NULL, 'd'}, {"seed", 1, NULL, 's'},
                                          {"rounds", 1, NULL, 'r'}, {"threads", 1, NULL, 'j'},
                                          {"time", 0, NULL, 't'},   {"spoil", 1, NULL, 'x'},
                                          {NULL, 0, NULL, 0}};
    Options options = {.device = "", .seed = 1, .rounds = 100};
    for (int key; (key = getopt_long(count, words, "", known, NULL)) != -1;) {
        const int number = optarg ? (int)strtol(optarg, NULL, 10) : 0;
        if (key == 'd' && optarg)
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
    static Subject subjects[BACKEND_MAX_DEVICES];
    static CheckState reference_state;
    Check reference = {open_device(reference_name, REFERENCE_THREADS), false, &reference_state};
    const int subject_count = open_subjects(subjects, &options);
    /* This comes after the drivers have loaded, because some install handlers of their own. */
    signal(SIGSEGV, report_crash);
    int passed = 0, failed = 0;
    for (const Case *test = cases; test->name; test++) {
        if (!is_chosen(test, &options))
            continue;
        if (options.timing)
            time_case(test, subjects, subject_count, &options);
        else
            compare_case(test, &reference, subjects, subject_count, &options);
        for (int index = 0; index < subject_count; index++)
            ++*(subjects[index].has_failed ? &failed : &passed);
    }
    for (int index = 0; index < subject_count; index++)
        weft_device_close(subjects[index].check.device);
    weft_device_close(reference.device);
    if (passed && !options.prefixes[0] && !options.timing)
        failed += watch_report_unused();
    printf("checker: %d passed, %d failed\n", passed, failed);
    return failed || !passed;
}
