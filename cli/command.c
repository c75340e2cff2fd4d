#include "command.h"

#include "common_options.h"
#include "help.h"
#include "hints.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

typedef struct Groups {
    OptionGroup list[MAX_COMMAND_TABLES + 8];
} Groups;

static Groups groups_of(const Command *command) {
    Groups groups = {0};
    OptionGroup *next = groups.list;
    for (int index = 0; index < MAX_COMMAND_TABLES && command->tables[index].options; index++)
        *next++ = command->tables[index];
    if (command->writes)
        *next++ = (OptionGroup){"Output", output_options};
    if (command->more_output)
        *next++ = (OptionGroup){NULL, command->more_output};
    if (command->reads) {
        *next++ = (OptionGroup){"Input", input_options};
        if (command->more_input)
            *next++ = (OptionGroup){NULL, command->more_input};
        if (command->syncs)
            *next++ = (OptionGroup){NULL, sync_options};
        *next++ = (OptionGroup){"General", work_options};
    }
    *next = (OptionGroup){command->reads ? NULL : "General", log_options};
    return groups;
}

WeftStatus command_parse(const Command *command, int count, char **words, Run *run,
                         WeftError *error) {
    Options *options = &run->options;
    options_init(options);
    const Groups groups = groups_of(command);
    TRY(options_parse(groups.list, options, words, &count, error));
    run->names = words;
    run->name_count = count;
    if (options->help)
        return WEFT_OK;
    for (int index = 0; index < count; index++)
        if (!*words[index])
            return FAIL_USAGE(error, "the name of input %d is empty", index + 1);
    if (!command->reads && count)
        return FAIL_USAGE(error, "%s: this command takes no input", words[0]);
    if (command->writes && !options->job.outputs[0])
        return FAIL_USAGE(error, "no output is named; give -o FILE");
    return WEFT_OK;
}

static void prepare_process(const Options *options) {
    set_log_level(options->quiet     ? WEFT_LOG_ERROR
                  : options->verbose ? WEFT_LOG_VERBOSE
                                     : WEFT_LOG_INFO);
    weft_media_set_verbose(options->verbose);
    /* A closed pipe or a file size limit then gives an error, and a chance to tidy up. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    catch_interrupts();
    /* A rig may have more cameras than the usual soft limit allows open files. */
    struct rlimit files;
    if (!getrlimit(RLIMIT_NOFILE, &files)) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

static WeftStatus execute(const Command *command, Run *run, WeftError *error) {
    const WeftJobParams *job = &run->options.job;
    prepare_process(&run->options);
    if (command->writes && !strcmp(job->outputs[0], "-") && isatty(STDOUT_FILENO))
        return FAIL_USAGE(error, "-: standard output is a terminal; pipe it, or name a file");
    TRY(command->execute(run, error));
    if (!job->report)
        return WEFT_OK;
    const char *device = run->device ? weft_device_info(run->device)->name : "cpu";
    return stats_write(&run->stats, device, job->report, error);
}

int command_main(const Command *command, int count, char **words) {
    Run run = {0};
    WeftError error = {0};
    WeftStatus status = command_parse(command, count, words, &run, &error);
    if (!status && run.options.help)
        status = help_print(command, groups_of(command).list, run.options.help, &error);
    else if (!status)
        status = execute(command, &run, &error);
    /* The job's threads may still log, and the failure should be the last line. */
    weft_job_close(run.job);
    weft_device_close(run.device);
    clear_progress();
    if (status == WEFT_ERROR_USAGE) {
        hints_add(error.message, sizeof error.message);
        log_message(WEFT_LOG_ERROR, "%s; see weft %s --help", error.message, command->name);
        return 2;
    }
    if (status)
        log_message(WEFT_LOG_ERROR, "%s", error.message);
    return status != WEFT_OK;
}
