#include "media/telemetry/partner.h"

#include "base/input_name.h"
#include "base/util.h"
#include "media/names.h"

#include <glob.h>
#include <strings.h>

#define DIGITS "0123456789"

/* In VID_20260101_120000_00_001.insv, the first digit of "_00_" is the lens. The second is 1 for a
 * preview. */
static int rename_insta360(char *file) {
    char *lens = NULL;
    for (char *at = file; (at = strchr(at, '_')); at++)
        if (strspn(at + 1, "01") == 2 && at[3] == '_')
            lens = at + 1;
    if (!lens)
        return -1;
    *lens ^= 1;
    return *lens == '0';
}

/* GPFR0001 pairs with GPBK0001, and GF010001 with GB010001. */
static int rename_fusion(char *file) {
    static const char *const prefixes[][2] = {{"GPFR", "GPBK"}, {"GF", "GB"}};
    for (int kind = 0; kind < COUNT_OF(prefixes); kind++)
        for (int lens = 0; lens < 2; lens++) {
            const size_t length = strlen(prefixes[kind][lens]);
            if (strncasecmp(file, prefixes[kind][lens], length) != 0 ||
                strspn(file + length, DIGITS) != 8 - length)
                continue;
            for (size_t at = 0; at < length; at++)
                file[at] = (char)(prefixes[kind][!lens][at] | (file[at] & ('a' - 'A')));
            return lens;
        }
    return -1;
}

/* Appends text to a pattern for glob, so that it matches only itself, perhaps in either case. */
static void append_literal(char *pattern, const char *text, size_t length, bool in_either_case) {
    pattern += strlen(pattern);
    for (size_t at = 0; at < length; at++) {
        const char small = (char)(text[at] | ('a' - 'A'));
        if (in_either_case && small >= 'a' && small <= 'z')
            pattern += sprintf(pattern, "[%c%c]", small, small - ('a' - 'A'));
        else
            pattern += sprintf(pattern, strchr("*?[\\", text[at]) ? "\\%c" : "%c", text[at]);
    }
}

/* Looks for `rest` in the folders that `wildcards` match, under the first `length` bytes of `root`.
 * Several matches are as good as none, since another shoot may have the same numbers. */
static bool search(const char *root, size_t length, const char *wildcards, const char *rest,
                   Partner *partner) {
    char pattern[8 * PATH_MAX] = "";
    append_literal(pattern, root, length, false);
    snprintf(pattern + strlen(pattern), PATH_MAX, "%s", wildcards);
    append_literal(pattern, rest, strlen(rest), true);
    glob_t found;
    const bool is_found = !glob(pattern, GLOB_NOSORT, NULL, &found) && found.gl_pathc == 1 &&
                          strlen(found.gl_pathv[0]) < PATH_MAX && path_is_file(found.gl_pathv[0]);
    if (is_found)
        snprintf(partner->path, PATH_MAX, "%s", found.gl_pathv[0]);
    globfree(&found);
    return is_found;
}

/* Returns the length of the path's folder, with its slash. `length` may include a last slash. */
static size_t parent_length(const char *path, size_t length) {
    for (length -= length > 1; length > 1 && path[length - 1] != '/';)
        length--;
    return length;
}

/* A Fusion's cards hold DCIM/100GFRNT and DCIM/100GBACK. People copy those two folders, or the two
 * cards, or sort the files into "front" and "back". */
static bool search_other_card(const char *path, Partner *partner) {
    static const char *const words[][2] = {{"GFRNT", "GBACK"}, {"front", "back"}};
    static const char *const wildcards[] = {"", "*/", "*/[Dd][Cc][Ii][Mm]/"};
    char given[PATH_MAX + 1], folder[PATH_MAX], rest[PATH_MAX];
    snprintf(given, sizeof given, "%.*s.", (int)(name_basename(path) - path), path);
    if (!realpath(given, folder))
        return false;
    const char *own = name_basename(folder);
    for (int kind = 0; kind < COUNT_OF(words); kind++) {
        const char *word = words[kind][partner->own_lens], *at = strcasestr(own, word);
        if (!at)
            continue;
        snprintf(rest, sizeof rest, "%.*s%s%.*s/%.*s", (int)(at - own), own,
                 words[kind][!partner->own_lens], NAME_MAX, at + strlen(word), NAME_MAX,
                 name_basename(partner->path));
        size_t length = strlen(folder);
        for (int depth = 0; depth < (kind ? 1 : COUNT_OF(wildcards)); depth++) {
            length = parent_length(folder, length);
            if (search(folder, length, wildcards[depth], rest, partner))
                return true;
        }
    }
    return false;
}

void partner_find(const char *path, Partner *partner) {
    *partner = (Partner){.own_lens = -1};
    if (snprintf(partner->path, PATH_MAX, "%s", path) >= PATH_MAX)
        return;
    const size_t folder = (size_t)(name_basename(path) - path);
    char *file = partner->path + folder;
    if ((partner->own_lens = rename_fusion(file)) >= 0)
        partner->naming = NAMING_FUSION;
    else if ((partner->own_lens = rename_insta360(file)) >= 0)
        partner->naming = NAMING_INSTA360;
    else
        return;
    partner->exists = path_is_file(partner->path) || search(path, folder, "", file, partner) ||
                      (partner->naming == NAMING_FUSION && search_other_card(path, partner));
}
