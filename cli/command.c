#include "command.h"

#include "outputs.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static WeftStatus parse_raw(const Option *option, const char *text, void *field, WeftError *error) {
    (void)option;
    return weft_reader_parse_headerless(text, field, error);
}

static WeftStatus parse_rate(const Option *option, const char *text, void *field,
                             WeftError *error) {
    (void)option;
    /* The library reads a rate only as a part of this form. */
    char form[64];
    WeftReaderParams parsed = {0};
    snprintf(form, sizeof form, "gray:1x1@%s", text);
    if (weft_reader_parse_headerless(form, &parsed, NULL))
        return FAIL_USAGE(error, "expected frames a second, such as 25, 12.5 or 30000/1001");
    *(WeftRate *)field = parsed.rate;
    return WEFT_OK;
}

static WeftStatus parse_codec_option(const Option *option, const char *text, void *field,
                                     WeftError *error) {
    if (*text == '=' || !strchr(text, '='))
        return FAIL_USAGE(error, "expected KEY=VALUE, such as crf=18");
    return parse_text_list(option, text, field, error);
}

static WeftStatus parse_sound(const Option *option, const char *text, void *field,
                              WeftError *error) {
    *(int *)field = NO_SOUND;
    if (strcmp(text, "none") != 0 && parse_int(option, text, field, error))
        return FAIL_USAGE(error, "expected none, or an input's number, where the first is 1");
    return WEFT_OK;
}

static const Option output_options[] = {
    OPTION("-o, --output", "FILE", parse_text, CommonOptions, output,
           "its type follows the extension; .raw, .yuv and - (standard output) are headerless "
           "frames, and shot%04d.png is numbered pictures"),
    OPTION("--pix-fmt", "FORMAT", parse_format, CommonOptions, format,
           "by default the input's, or the nearest that the file holds"),
    OPTION("--codec", "NAME", parse_text, CommonOptions, codec, "an FFmpeg encoder"),
    OPTION("--codec-opt", "KEY=VALUE", parse_codec_option, CommonOptions, codec_options,
           "an option of the encoder; may be repeated"),
    OPTION("--sound", "N|none", parse_sound, CommonOptions, sound,
           "a video gets the sound of the Nth input; by default the first that has any", .low = 1,
           .high = INT_MAX),
    OPTION("--quality", "N", parse_int, CommonOptions, quality, "of a lossy still, 1 to 100",
           .low = 1, .high = 100),
    {0},
};

static const Option input_options[] = {
    OPTION("--raw", "FORMAT:WxH[@FPS]", parse_raw, CommonOptions, reading,
           "the inputs are headerless frames, and - is standard input; FORMAT is gray, rgb24, "
           "nv12, yuv422p10le, bayer_rggb16le, ..."),
    OPTION("--fps", "RATE", parse_rate, CommonOptions, reading.rate,
           "of numbered pictures and headerless frames; by default 30"),
    OPTION("--start", "SECONDS", parse_seconds, CommonOptions, start,
           "where in a video to start: 90.5 or 1:30.5"),
    OPTION("--frames", "N", parse_int, CommonOptions, frames, "stop after this many", .low = 1,
           .high = INT_MAX),
    {0},
};

static const Option work_options[] = {
    OPTION("--device", "D", parse_text, CommonOptions, device,
           "auto (the default), cpu, cpu:scalar, cpu:avx2, cpu:avx512, cpu:neon, cuda[:N] or "
           "opencl[:N]"),
    OPTION("--threads", "N", parse_int, CommonOptions, threads,
           "by default the cores that the process may use", .high = WEFT_MAX_THREADS),
    OPTION("--dump", "DIR", parse_text, CommonOptions, dump,
           "write the intermediate pictures there, as PNG"),
    OPTION("--stats", "FILE", parse_text, CommonOptions, stats, "write the timings there, as JSON"),
    {0},
};

static const Option talk_options[] = {
    OPTION("-q, --quiet", NULL, parse_flag, CommonOptions, quiet, "print only errors"),
    OPTION("-v, --verbose", NULL, parse_flag, CommonOptions, verbose, "say what is being done"),
    OPTION("-h, --help", NULL, parse_flag, CommonOptions, help, "print this"),
    {0},
};

typedef struct Groups {
    OptionGroup list[MAX_COMMAND_TABLES + 6];
} Groups;

static Groups groups_of(const Command *command, CommonOptions *common, void *settings) {
    Groups groups = {0};
    OptionGroup *next = groups.list;
    for (int index = 0; index < MAX_COMMAND_TABLES && command->tables[index].options; index++) {
        const CommandTable *table = &command->tables[index];
        *next++ = (OptionGroup){table->title, table->options, (char *)settings + table->offset};
    }
    if (command->writes)
        *next++ = (OptionGroup){"Output", output_options, common};
    if (command->reads) {
        *next++ = (OptionGroup){"Input", input_options, common};
        if (command->syncs)
            *next++ = (OptionGroup){NULL, sync_options, common};
        *next++ = (OptionGroup){"General", work_options, common};
    }
    *next = (OptionGroup){command->reads ? NULL : "General", talk_options, common};
    return groups;
}

static void print_lines(const char *first_prefix, const char *prefix, const char *name,
                        const char *lines) {
    do {
        const size_t length = strcspn(lines, "\n");
        printf("%s%s%s%.*s\n", first_prefix, name, *name && length ? " " : "", (int)length, lines);
        lines += length + (lines[length] == '\n');
        first_prefix = prefix;
    } while (*lines);
}

static void print_help(const Command *command, Run *run, void *settings) {
    printf("weft %s: %s\n\n", command->name, command->summary);
    print_lines("Usage: weft ", "       weft ", command->name, command->usage);
    if (command->description)
        print_lines("\n", "", "", command->description);
    const Groups groups = groups_of(command, &run->options, settings);
    options_print_help(groups.list);
    print_lines("\nExamples:\n  ", "  ", "", command->examples);
}

WeftStatus command_parse(const Command *command, int count, char **words, Run *run, void *settings,
                         WeftError *error) {
    CommonOptions *options = &run->options;
    weft_reader_defaults(&options->reading, sizeof options->reading);
    if (command->defaults)
        command->defaults(settings);
    const Groups groups = groups_of(command, options, settings);
    TRY(options_parse(groups.list, words, &count, error));
    run->names = words;
    run->name_count = count;
    if (options->help)
        return WEFT_OK;
    for (int index = 0; index < count; index++)
        if (!*words[index])
            return FAIL_USAGE(error, "the name of input %d is empty", index + 1);
    if (!command->reads && count)
        return FAIL_USAGE(error, "%s: this command takes no input", words[0]);
    if (command->writes && !options->output)
        return FAIL_USAGE(error, "no output is named; give -o FILE");
    return WEFT_OK;
}

WeftStatus run_open_device(Run *run, WeftError *error) {
    if (run->device)
        return WEFT_OK;
    const double start = seconds_now();
    WeftDeviceParams params;
    weft_device_defaults(&params, sizeof params);
    if (run->options.device)
        params.name = run->options.device;
    params.threads = run->options.threads;
    const WeftStatus status = weft_device_open(&params, &run->device, error);
    if (status)
        return status == WEFT_ERROR_ARGUMENT ? WRONG_USAGE : status;
    run->stats.setup_seconds += seconds_now() - start;
    const WeftDeviceInfo *info = weft_device_info(run->device);
    say(TALK_VERBOSE, "working on %s, %s", info->name, info->description);
    return WEFT_OK;
}

static void prepare_process(const CommonOptions *options) {
    talk_set_level(options->quiet ? TALK_ERROR : options->verbose ? TALK_VERBOSE : TALK_NORMAL);
    weft_media_set_verbose(options->verbose);
    /* A closed pipe or a file size limit then gives an error, and a chance to tidy up. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    catch_interrupts();
    /* The usual soft limit is fewer files than a rig may have cameras. */
    struct rlimit files;
    if (!getrlimit(RLIMIT_NOFILE, &files)) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

static WeftStatus execute(const Command *command, Run *run, void *settings, WeftError *error) {
    prepare_process(&run->options);
    TRY(outputs_check_names(run, error));
    TRY(command->execute(run, settings, error));
    if (run->dump_error.status) {
        *error = run->dump_error;
        return error->status;
    }
    if (!run->options.stats)
        return WEFT_OK;
    const char *device = run->device ? weft_device_info(run->device)->name : "cpu";
    return stats_write(&run->stats, device, run->options.stats, error);
}

int command_main(const Command *command, int count, char **words) {
    Run run = {0};
    WeftError error = {0};
    void *settings = calloc(1, command->settings_size + 1);
    WeftStatus status = settings ? command_parse(command, count, words, &run, settings, &error)
                                 : FAIL_MEMORY(&error);
    if (!status && run.options.help)
        print_help(command, &run, settings);
    else if (!status)
        status = execute(command, &run, settings, &error);
    clear_progress();
    if (status == WRONG_USAGE)
        say(TALK_ERROR, "%s; see weft %s --help", error.message, command->name);
    else if (status)
        say(TALK_ERROR, "%s", error.message);
    weft_device_close(run.device);
    free(settings);
    return status == WRONG_USAGE ? 2 : status != WEFT_OK;
}
