#include "help.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { NAMES_COLUMN = 12, TEXT_COLUMN = 26, WIDTH = 80 };

static void print_lines(const char *first_prefix, const char *prefix, const char *name,
                        const char *lines) {
    do {
        const size_t length = strcspn(lines, "\n");
        printf("%s%s%s%.*s\n", first_prefix, name, *name && length ? " " : "", (int)length, lines);
        lines += length + (lines[length] == '\n');
        first_prefix = prefix;
    } while (*lines);
}

/* Continues a line that has reached `column`, and returns the new column. The word goes no further
 * left than `indent`, and on a new line if it does not fit. */
static int print_word(const char *word, int length, int column, int indent) {
    if (column + 1 + length > WIDTH) {
        putchar('\n');
        column = 0;
    }
    return column + printf("%*s%.*s", column < indent ? indent - column : 1, "", length, word);
}

static void print_option(const Option *option) {
    const char *value = option->value ? option->value : "";
    int column = printf("  %s%s%s", option->names, *value && *value != '[' ? " " : "", value);
    if (column > TEXT_COLUMN - 2)
        column = WIDTH;
    for (const char *word = option->help; *word; word += strspn(word, " ")) {
        const int length = (int)strcspn(word, " ");
        column = print_word(word, length, column, TEXT_COLUMN);
        word += length;
    }
    putchar('\n');
}

static void print_common_options(const Command *command, const OptionGroup *groups) {
    if (*command->common)
        fputs("\nCommon options:\n", stdout);
    for (const char *const *name = command->common; *name; name++)
        print_option(options_find(groups, *name, strlen(*name)));
}

static void print_names(const Command *command, const OptionGroup *groups) {
    printf("\nAll options, by group; weft %s --help=GROUP or --help=all explains them:",
           command->name);
    int column = 0;
    for (const OptionGroup *group = groups; group->options; group++) {
        if (group->title)
            column = printf("\n  %c%s", tolower(group->title[0]), group->title + 1) - 1;
        for (const Option *option = group->options; option->names; option++)
            column =
                print_word(option->names, (int)strcspn(option->names, ","), column, NAMES_COLUMN);
    }
    putchar('\n');
}

/* Explains the options under this title, or all for NULL. Returns whether there were any. */
static bool print_groups(const OptionGroup *groups, const char *title) {
    bool is_wanted = false, has_printed = false;
    for (const OptionGroup *group = groups; group->options; group++) {
        if (group->title)
            is_wanted = !title || !strcasecmp(title, group->title);
        if (group->title && is_wanted)
            printf("%s%s:\n", title ? "" : "\n", group->title);
        for (const Option *option = group->options; is_wanted && option->names; option++)
            print_option(option);
        has_printed |= is_wanted;
    }
    return has_printed;
}

WeftStatus help_print(const Command *command, const OptionGroup *groups, const char *topic,
                      WeftError *error) {
    if (*topic && strcasecmp(topic, "all") != 0)
        return print_groups(groups, topic)
                   ? WEFT_OK
                   : FAIL_USAGE(error, "--help=%.200s: no such group of options", topic);
    printf("weft %s: %s\n\n", command->name, command->summary);
    print_lines("Usage: weft ", "       weft ", command->name, command->usage);
    if (command->description)
        print_lines("\n", "", "", command->description);
    if (*topic) {
        print_groups(groups, NULL);
    } else {
        print_common_options(command, groups);
        print_names(command, groups);
    }
    print_lines("\nExamples:\n  ", "  ", "", command->examples);
    return WEFT_OK;
}
