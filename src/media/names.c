#include "media/names.h"

#include "base/input_name.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

const char *name_basename(const char *name) {
    const char *slash = strrchr(name, '/');
    return slash ? slash + 1 : name;
}

const char *name_extension(const char *name) {
    const char *dot = strrchr(name_basename(name), '.');
    return dot ? dot + 1 : "";
}

static bool span_in_list(const char *word, size_t length, const char *words) {
    while (*words) {
        const size_t span = strcspn(words, " ");
        if (span == length && !strncasecmp(word, words, length))
            return true;
        words += span + (words[span] == ' ');
    }
    return false;
}

bool word_in_list(const char *word, const char *words) {
    return span_in_list(word, strlen(word), words);
}

bool name_has_extension(const char *name, const char *extensions) {
    return word_in_list(name_extension(name), extensions);
}

bool name_is_pnm(const char *name) {
    return name_has_extension(name, "pgm ppm pnm pam");
}

bool name_is_deep_zoom(const char *name) {
    return !name_is_url(name) && name_has_extension(name, "dzi");
}

bool name_is_page(const char *name) {
    return !name_is_url(name) && name_has_extension(name, "html htm");
}

bool name_holds_floats(const char *name) {
    return !name_is_url(name) && name_has_extension(name, "exr hdr");
}

bool name_exists(const char *name) {
    struct stat file;
    return !stat(name, &file);
}

bool name_is_url(const char *name) {
    const size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789+_");
    return length && !strncmp(name + length, "://", 3);
}

bool name_has_scheme(const char *name, const char *schemes) {
    return name_is_url(name) && span_in_list(name, strcspn(name, ":"), schemes);
}

bool name_is_camera_device(const char *name) {
    enum { VIDEO4LINUX_MAJOR = 81 };
    struct stat file;
    return !stat(name, &file) && S_ISCHR(file.st_mode) && major(file.st_rdev) == VIDEO4LINUX_MAJOR;
}

const char *name_stream_suffix(const char *name) {
    const char *mark = name + input_name_length(name);
    return *mark ? mark : NULL;
}

typedef struct Field {
    const char *start, *end;
    int digits;
} Field;

static Field find_field(const char *name) {
    Field field = {0};
    if ((field.start = number_field(name_basename(name), &field.end)))
        field.digits = (int)strtol(field.start + 1, NULL, 10);
    return field;
}

bool name_is_numbered(const char *name) {
    return !name_is_url(name) && find_field(name).start;
}

char *name_with_number(const char *pattern, int64_t number) {
    const Field field = find_field(pattern);
    char *name;
    return asprintf(&name, "%.*s%0*lld%s", (int)(field.start - pattern), pattern, field.digits,
                    (long long)number, field.end) < 0
               ? NULL
               : name;
}

int64_t name_number(const char *pattern, const char *file) {
    pattern = name_basename(pattern);
    const Field field = find_field(pattern);
    if (!field.start)
        return -1;
    const size_t before = (size_t)(field.start - pattern), after = strlen(field.end);
    const size_t length = strlen(file);
    if (length <= before + after || length > before + after + 18 ||
        strncmp(file, pattern, before) != 0 || strcmp(file + length - after, field.end) != 0)
        return -1;
    const int digits = (int)(length - before - after);
    if (digits < field.digits || (digits > field.digits && digits > 1 && file[before] == '0'))
        return -1;
    int64_t number = 0;
    for (const char *digit = file + before; digit < file + before + digits; digit++) {
        if (!isdigit((unsigned char)*digit))
            return -1;
        number = number * 10 + (*digit - '0');
    }
    return number;
}

static bool is_same_file(const char *one, const char *other) {
    struct stat first, second;
    return !stat(one, &first) && !stat(other, &second) && S_ISREG(first.st_mode) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

bool name_replaces(const char *output, const char *file) {
    if (!name_is_numbered(output))
        return strcmp(output, "-") != 0 && is_same_file(output, file);
    const int64_t number = name_number(output, name_basename(file));
    char *numbered = number < 0 ? NULL : name_with_number(output, number);
    const bool replaces = numbered && is_same_file(numbered, file);
    free(numbered);
    return replaces;
}
