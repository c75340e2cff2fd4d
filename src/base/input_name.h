/* The parts of an input's name, as weft_reader_open describes it. Readers, rigs and jobs all find
 * an input's files by these. */
#ifndef WEFT_BASE_INPUT_NAME_H
#define WEFT_BASE_INPUT_NAME_H

#include <ctype.h>
#include <dirent.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static inline bool path_is_file(const char *path) {
    struct stat file;
    return stat(path, &file) == 0 && !S_ISDIR(file.st_mode);
}

/* Returns the length of the name without a suffix that chooses a stream, such as "#1". */
static inline size_t input_name_length(const char *name) {
    const size_t length = strlen(name);
    const bool has_suffix =
        length > 2 && name[length - 2] == '#' && isdigit((unsigned char)name[length - 1]);
    return has_suffix ? length - 2 : length;
}

static inline bool ends_in_extension(const char *name, size_t length) {
    size_t letters = 0;
    while (letters < length && isalnum((unsigned char)name[length - 1 - letters]))
        letters++;
    return letters >= 2 && letters <= 4 && letters < length && name[length - 1 - letters] == '.';
}

/* Returns the length of the first chapter in the first `length` bytes of a name. A plus may also be
 * part of a file's name, so it is the shortest run of parts that names a file from `folder`, which
 * is empty or ends in a slash. If none does, it ends at the first plus after an extension. */
static inline size_t input_chapter_length(const char *folder, const char *name, size_t length) {
    size_t likely = length;
    for (size_t end = 1; end <= length && end < PATH_MAX; end++) {
        if (end < length && name[end] != '+')
            continue;
        char path[2 * PATH_MAX];
        snprintf(path, sizeof path, "%s%.*s", *name == '/' ? "" : folder, (int)end, name);
        if (path_is_file(path))
            return end;
        if (likely == length && ends_in_extension(name, end))
            likely = end;
    }
    return likely;
}

/* Finds a field such as "%d" or "%04d" in a file's name, and sets `rest` to what follows it. A
 * width must start with 0, and no letter may follow a bare "%d", so that "my%20dog.jpg" and
 * "50%done.jpg" are plain names. */
static inline const char *number_field(const char *file, const char **rest) {
    for (const char *at = file; (at = strchr(at, '%')); at++) {
        const size_t digits = at[1] == '0' ? strspn(at + 1, "0123456789") : 0;
        if (digits <= 3 && at[1 + digits] == 'd' && (digits || !isalpha((unsigned char)at[2]))) {
            *rest = at + digits + 2;
            return at;
        }
    }
    return NULL;
}

/* Returns true to end a search. */
typedef bool FileVisitor(void *context, const char *path);

/* Visits the files that match a name of numbered pictures. Returns whether the search was ended. */
static inline bool input_visit_numbered(const char *pattern, FileVisitor *visit, void *context) {
    const char *slash = strrchr(pattern, '/'), *file = slash ? slash + 1 : pattern, *rest;
    const char *field = number_field(file, &rest);
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%.*s.", (int)(file - pattern), pattern);
    DIR *folder = field ? opendir(path) : NULL;
    if (!folder)
        return false;
    const size_t before = (size_t)(field - file), after = strlen(rest);
    bool ended = false;
    for (const struct dirent *entry; !ended && (entry = readdir(folder));) {
        const char *name = entry->d_name;
        const size_t length = strlen(name);
        if (length <= before + after || strncmp(name, file, before) != 0 ||
            strcmp(name + length - after, rest) != 0 ||
            strspn(name + before, "0123456789") < length - before - after)
            continue;
        snprintf(path, sizeof path, "%.*s%s", (int)(file - pattern), pattern, name);
        ended = visit(context, path);
    }
    closedir(folder);
    return ended;
}

#endif
