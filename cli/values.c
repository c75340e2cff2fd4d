/* The parsers of option values. */
#include "fail.h"
#include "options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <weft/image.h>

bool take_int(const char **text, double low, double high, int *value) {
    char *end;
    const long number = strtol(*text, &end, 10);
    if (end == *text || (double)number < low || (double)number > high)
        return false;
    *text = end;
    *value = (int)number;
    return true;
}

bool take_number(const char **text, double low, double high, double *value) {
    char *end;
    const double number = strtod(*text, &end);
    if (end == *text || !(number >= low && number <= high))
        return false;
    *text = end;
    *value = number;
    return true;
}

static bool take_one_of(const char **text, const char *separators) {
    const bool found = **text && strchr(separators, **text);
    *text += found;
    return found;
}

WeftStatus parse_flag(const Option *option, const char *text, void *field, WeftError *error) {
    (void)option, (void)text, (void)error;
    *(bool *)field = true;
    return WEFT_OK;
}

WeftStatus parse_text(const Option *option, const char *text, void *field, WeftError *error) {
    if (!*text)
        return FAIL_USAGE(error, "expected %s, not an empty word", option->value);
    *(const char **)field = text;
    return WEFT_OK;
}

WeftStatus parse_text_list(const Option *option, const char *text, void *field, WeftError *error) {
    TextList *list = field;
    for (int index = 0; index < MAX_REPEATS; index++)
        if (!list->items[index])
            return parse_text(option, text, (void *)&list->items[index], error);
    return FAIL_USAGE(error, "it can be given %d times at most", MAX_REPEATS);
}

WeftStatus parse_int(const Option *option, const char *text, void *field, WeftError *error) {
    if (!take_int(&text, option->low, option->high, field) || *text)
        return FAIL_USAGE(error, "expected a whole number from %.0f to %.0f", option->low,
                          option->high);
    return WEFT_OK;
}

WeftStatus parse_number(const Option *option, const char *text, void *field, WeftError *error) {
    if (!take_number(&text, option->low, option->high, field) || *text)
        return FAIL_USAGE(error, "expected a number from %g to %g%s", option->low, option->high,
                          strchr(text, ',') ? ", with a decimal point" : "");
    return WEFT_OK;
}

WeftStatus parse_ratio(const Option *option, const char *text, void *field, WeftError *error) {
    const double least = 1e-9, most = 1e9;
    double above = 0, below = 1;
    if (!take_number(&text, least, most, &above) ||
        (take_one_of(&text, ":/") && !take_number(&text, least, most, &below)) || *text ||
        above / below < option->low || above / below > option->high)
        return FAIL_USAGE(error, "expected a ratio from %g to %g, such as 1.5 or 3:2", option->low,
                          option->high);
    *(double *)field = above / below;
    return WEFT_OK;
}

WeftStatus parse_seconds(const Option *option, const char *text, void *field, WeftError *error) {
    (void)option;
    const double most = 1e7;
    double seconds = 0, part = 0;
    bool good = take_number(&text, 0, most, &seconds);
    for (int colons = 0; good && colons < 2 && take_one_of(&text, ":"); colons++) {
        good = take_number(&text, 0, 60, &part);
        seconds = seconds * 60 + part;
    }
    if (!good || *text || seconds > most)
        return FAIL_USAGE(error, "expected a time from 0 to %.0f seconds, such as 90.5 or 1:30.5",
                          most);
    *(double *)field = seconds;
    return WEFT_OK;
}

WeftStatus parse_size(const Option *option, const char *text, void *field, WeftError *error) {
    Size *size = field;
    if (!take_int(&text, option->low, option->high, &size->width) || !take_one_of(&text, "xX") ||
        !take_int(&text, option->low, option->high, &size->height) || *text)
        return FAIL_USAGE(error, "expected WIDTHxHEIGHT, each from %.0f to %.0f", option->low,
                          option->high);
    return WEFT_OK;
}

WeftStatus parse_choice(const Option *option, const char *text, void *field, WeftError *error) {
    const char *choice = option->value;
    for (int index = 0; *choice; index++) {
        const size_t length = strcspn(choice, "|");
        if (strlen(text) == length && !strncasecmp(text, choice, length)) {
            *(int *)field = (int)option->low + index;
            return WEFT_OK;
        }
        choice += length + (choice[length] == '|');
    }
    return FAIL_USAGE(error, "expected one of %s", option->value);
}

WeftStatus parse_format(const Option *option, const char *text, void *field, WeftError *error) {
    (void)option;
    if ((*(WeftFormat *)field = weft_format_find(text)))
        return WEFT_OK;
    set_failure(error, WEFT_ERROR_USAGE, "expected one of");
    for (WeftFormat format = 1; weft_format_info(format); format++)
        set_failure(error, WEFT_ERROR_USAGE, "%s %s", error->message,
                    weft_format_info(format)->name);
    return WEFT_ERROR_USAGE;
}
