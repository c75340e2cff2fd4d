/* What a command is, and what it is given. A new one is a file, and a row in commands.def. */
#ifndef WEFT_CLI_COMMAND_H
#define WEFT_CLI_COMMAND_H

#include "fail.h"
#include "options.h"
#include "stats.h"
#include "talk.h"

#include <weft/media.h>

enum { NO_SOUND = -1 };

/* The options of every command. What was not given is 0 or NULL. */
typedef struct CommonOptions {
    const char *output, *codec, *device, *dump, *stats, *sync;
    WeftReaderParams reading; /* the defaults, and --raw */
    WeftFormat format;
    TextList codec_options;
    int quality, frames, threads;
    int sound; /* which input's, from 1; or NO_SOUND */
    double start;
    bool quiet, verbose, help;
} CommonOptions;

/* One run of a command. */
typedef struct Run {
    CommonOptions options;
    char **names; /* the words that are not options */
    int name_count;
    const struct Inputs *inputs; /* the first that were opened */
    WeftDevice *device;          /* NULL until run_open_device */
    Stats stats;
    WeftError dump_error; /* the first, since a WeftDump cannot fail */
} Run;

enum { MAX_COMMAND_TABLES = 7 };

typedef struct CommandTable {
    const char *title; /* NULL continues the table before */
    const Option *options;
    size_t offset; /* of the table's struct in the command's settings */
} CommandTable;

typedef struct Command {
    const char *name;
    const char *summary;     /* for the list of commands */
    const char *usage;       /* what follows "weft NAME"; a line for each form */
    const char *description; /* lines of up to 80 columns, or NULL */
    const char *examples;    /* a whole command on each line */
    CommandTable tables[MAX_COMMAND_TABLES];
    bool reads;  /* it takes inputs, and --raw, --start, --device and so on */
    bool writes; /* it needs -o, and takes --pix-fmt, --codec and so on */
    bool syncs;  /* it takes --sync */
    size_t settings_size;
    void (*defaults)(void *settings); /* they start as zeros; may be NULL */
    /* A failure is printed for it. The exit status is 2 for WRONG_USAGE, and otherwise 1. */
    WeftStatus (*execute)(Run *run, void *settings, WeftError *error);
} Command;

/* Parses the words after the command's name, runs it, and returns the exit status. */
int command_main(const Command *command, int count, char **words);

/* Opens run->device unless it is open. It is closed after the command. */
WeftStatus run_open_device(Run *run, WeftError *error);

/* The parts of command_main that touch nothing outside `run` and `settings`. */
WeftStatus command_parse(const Command *command, int count, char **words, Run *run, void *settings,
                         WeftError *error);

#endif
