/* This does not use getopt_long, because the abbreviations that it accepts would break whenever an
 * option is added. */
#include "options.h"

#include "fail.h"

#include <string.h>

static bool has_name(const Option *option, const char *word, size_t length) {
    for (const char *name = option->names; *name; name += strspn(name, ", ")) {
        const size_t name_length = strcspn(name, ",");
        if (name_length == length && !strncmp(name, word, length))
            return true;
        name += name_length;
    }
    return false;
}

const Option *options_find(const OptionGroup *groups, const char *word, size_t length) {
    for (const OptionGroup *group = groups; group->options; group++)
        for (const Option *option = group->options; option->names; option++)
            if (has_name(option, word, length))
                return option;
    return NULL;
}

/* Takes "--name value", "--name=value", "-n value" and "-nvalue". */
static WeftStatus apply(const OptionGroup *groups, void *settings, const char *word,
                        const char *next, bool *took_next, WeftError *error) {
    const bool is_long = word[1] == '-';
    const int length = is_long ? (int)strcspn(word, "=") : 2;
    const char *text = word[length] ? word + length + is_long : NULL;
    const Option *option = options_find(groups, word, (size_t)length);
    if (!option || (text && !option->value && !is_long))
        return FAIL_USAGE(error, "%.200s: no such option", word);
    if (text && !option->value)
        return FAIL_USAGE(error, "%.*s: it takes no value", length, word);
    if (!text && option->value && option->value[0] != '[') {
        if (!next)
            return FAIL_USAGE(error, "%s: expected %s after it", word, option->value);
        text = next;
        *took_next = true;
    }
    if (option->parse(option, text, (char *)settings + option->offset, error))
        return FAIL_USAGE(error, "%.*s %.200s: %s", length, word, text ? text : "", error->message);
    return WEFT_OK;
}

WeftStatus options_parse(const OptionGroup *groups, void *settings, char **words, int *count,
                         WeftError *error) {
    int kept = 0;
    bool ended = false;
    for (int index = 0; index < *count; index++) {
        char *word = words[index];
        bool took_next = false;
        if (ended || word[0] != '-' || !word[1])
            words[kept++] = word;
        else if (!strcmp(word, "--"))
            ended = true;
        else
            TRY(apply(groups, settings, word, index + 1 < *count ? words[index + 1] : NULL,
                      &took_next, error));
        index += took_next;
    }
    *count = kept;
    return WEFT_OK;
}
