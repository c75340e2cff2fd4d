/* Commands and their options. To add a command, write a file for it and add a row to
 * commands.def. */
#ifndef WEFT_CLI_COMMAND_H
#define WEFT_CLI_COMMAND_H

#include "console.h"
#include "fail.h"
#include "options.h"
#include "stats.h"

#include <stdio.h>

typedef struct Compression {
    const char *method;
    int quality; /* 0 if it was not given */
} Compression;

/* What the options of any command set. Most of them are a job's parameters as they stand. */
typedef struct Options {
    WeftJobParams job;
    /* The job's parameters point to these. */
    WeftReaderParams reading;
    WeftWriterParams writing;
    WeftStitchParams stitch;
    WeftDemosaicParams demosaic;
    WeftScaleParams scale;
    WeftEdgesParams edges;
    TextList codec_options, format_options, input_options, lens_files, masks;
    double offsets[WEFT_MAX_CAMERAS];
    char nadir[FILENAME_MAX];

    /* These are translated once all options are known. What was not given is 0 or NULL. */
    const char *device, *rig;
    Size size, window;
    Compression compression;
    int frames, down, up, memory_mb;
    bool stretch, no_blur, flat, paused, json, dry_run;
    bool quiet, verbose;
    const char *help; /* the topic of --help, which may be empty */
} Options;

/* One run of a command. It points into itself, so it must not be moved once it is parsed. */
typedef struct Run {
    Options options;
    char **names; /* the words that are not options */
    int name_count;
    WeftDevice *device; /* NULL until run_open_device */
    WeftJob *job;       /* NULL until run_open_job */
    Stats stats;
} Run;

enum { MAX_COMMAND_TABLES = 14, MAX_COMMON_OPTIONS = 10 };

typedef struct Command {
    const char *name;
    const char *summary;     /* for the list of commands */
    const char *usage;       /* what follows "weft NAME"; a line for each form */
    const char *description; /* lines of up to 80 columns, or NULL */
    const char *examples;    /* a whole command on each line */
    /* The names of the options that the short help explains. */
    const char *common[MAX_COMMON_OPTIONS + 1];
    OptionGroup tables[MAX_COMMAND_TABLES];
    /* These continue the groups that `writes` and `reads` bring, or are NULL. */
    const Option *more_output, *more_input;
    bool reads;  /* it takes inputs, and --raw, --start, --device and so on */
    bool writes; /* it needs -o, and takes --pix-fmt, --codec and so on */
    bool syncs;  /* it takes --sync */
    /* The caller prints a failure. The exit status is 2 for WEFT_ERROR_USAGE, and otherwise 1. */
    WeftStatus (*execute)(Run *run, WeftError *error);
} Command;

/* Parses the words after the command's name, runs it, and returns the exit status. */
int command_main(const Command *command, int count, char **words);

/* The part of command_main that touches nothing outside `run`, which starts as zeros. */
WeftStatus command_parse(const Command *command, int count, char **words, Run *run,
                         WeftError *error);

#endif
