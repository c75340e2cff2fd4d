/* Options as tables: one row gives an option's spelling, its parser and its help. */
#ifndef WEFT_CLI_OPTIONS_H
#define WEFT_CLI_OPTIONS_H

#include <weft/core.h>

typedef struct Option Option;

/* Stores the value in `field`, or fails with a message such as "expected a number". `text` is NULL
 * if the option has no value, and otherwise lasts as long as the process. */
typedef WeftStatus OptionParser(const Option *option, const char *text, void *field,
                                WeftError *error);

/* A table ends in {0}. */
struct Option {
    const char *names; /* "--down", or "-o, --output" */
    const char *value; /* its name in the help; NULL if there is none; "[=NAME]" if optional */
    OptionParser *parse;
    size_t offset;    /* of the field in the table's struct */
    const char *help; /* what it does, and its default */
    double low, high; /* for the parser */
};

#define OPTION(names_, value_, parser, Settings, field, ...)                                       \
    {                                                                                              \
        .names = names_, .value = value_, .parse = parser, .offset = offsetof(Settings, field),    \
        .help = __VA_ARGS__                                                                        \
    }

/* An option that sets several fields. Its parser gets the whole struct as `field`. */
#define COMPOUND_OPTION(names_, value_, parser, ...)                                               \
    { .names = names_, .value = value_, .parse = parser, .help = __VA_ARGS__ }

/* A table under its title in the help. A list of them ends in {0}. */
typedef struct OptionGroup {
    const char *title; /* one word, which --help=GROUP takes; NULL continues the group before */
    const Option *options;
} OptionGroup;

typedef struct Size {
    int width, height;
} Size;

enum { MAX_REPEATS = 64 };

/* The values of an option that may be repeated, and then NULL. */
typedef struct TextList {
    const char *items[MAX_REPEATS + 1];
} TextList;

OptionParser parse_flag;      /* bool */
OptionParser parse_text;      /* const char *, not empty */
OptionParser parse_text_list; /* TextList */
OptionParser parse_int;       /* int, from `low` to `high` */
OptionParser parse_number;    /* double, from `low` to `high` */
OptionParser parse_ratio;     /* double, likewise, written as 1.5, 3:2 or 3/2 */
OptionParser parse_seconds;   /* double, written as 90.5 or [H:]MM:SS[.S] */
OptionParser parse_size;      /* Size, written as WxH, each from `low` to `high` */
OptionParser parse_choice;    /* an int or enum: `low` plus the index in a `value` of "a|b|c" */
OptionParser parse_format;    /* WeftFormat */

/* For parsers of compound values. These read a number at `*text` and move past it. */
bool take_int(const char **text, double low, double high, int *value);
bool take_number(const char **text, double low, double high, double *value);

/* Applies the options among `words` to `settings`, and moves the other words to the front. */
WeftStatus options_parse(const OptionGroup *groups, void *settings, char **words, int *count,
                         WeftError *error);

/* Returns the option that has the first `length` characters of `word` as a name, or NULL. */
const Option *options_find(const OptionGroup *groups, const char *word, size_t length);

#endif
