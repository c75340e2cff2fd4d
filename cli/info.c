#include "command.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <weft/describe.h>

static const Option own_options[] = {
    OPTION("--json", NULL, parse_flag, Options, json, "print one JSON object"),
    OPTION("--pattern", "rggb|bggr|grbg|gbrg", parse_choice, Options, reading.pattern,
           "the input is a Bayer mosaic, as for weft demosaic", .low = WEFT_PATTERN_RGGB),
    OPTION("--bits", "N", parse_int, Options, reading.bits,
           "a mosaic's sample fills only this many low bits of its word", .low = 8, .high = 16),
    {0},
};

static bool should_stop(void *user) {
    (void)user;
    return is_interrupted();
}

static WeftStatus info(Run *run, WeftError *error) {
    const Options *options = &run->options;
    if (run->name_count != 1)
        return FAIL_USAGE(error, "expected one input or project, not %d", run->name_count);
    if (options->job.start || options->frames || options->job.dump_folder || options->job.report)
        return FAIL_USAGE(error, "--start, --frames, --dump and --stats are not for this command");
    WeftReaderParams params = options->reading;
    params.threads = options->job.threads;
    params.warn = print_warning;
    params.stop = should_stop;
    char *text;
    WeftStatus status =
        weft_describe(run->names[0], &params,
                      options->json ? WEFT_DESCRIBE_JSON : WEFT_DESCRIBE_TEXT, &text, error);
    if (text && (fputs(text, stdout) < 0 || fflush(stdout)) && !status) {
        status = WEFT_ERROR_IO;
        set_failure(error, status, "standard output: cannot write it: %s", strerror(errno));
    }
    weft_free(text);
    return status;
}

const Command info_command = {
    .name = "info",
    .summary = "show what weft reads of an input or a project",
    .usage = "INPUT [--json] [OPTIONS]\n"
             "PROJECT|CALIBRATION [--json]",
    .description = "Of a file that cannot be read, it shows what it can, and exits with status 1.",
    .examples = "weft info in.mp4\n"
                "weft info project.pto --json\n"
                "weft info camchain.yaml",
    .common = {"--json", "--raw"},
    .tables = {{"Info", own_options}},
    .reads = true,
    .execute = info,
};
