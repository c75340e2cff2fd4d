#include "job/named_files.h"

#include "base/input_name.h"
#include "job/playlist_file.h"

#include <sys/sysmacros.h>

enum { VIDEO4LINUX_MAJOR = 81 };

/* Visits the file of this very name, or else its numbered pictures or its chapters. A chapter is
 * visited even if it does not exist. Returns whether the search was ended. */
static bool visit_files(const char *name, FileVisitor *visit, void *context) {
    const char *slash = strrchr(name, '/'), *rest;
    if (path_is_file(name))
        return visit(context, name);
    if (number_field(slash ? slash + 1 : name, &rest))
        return input_visit_numbered(name, visit, context);
    const size_t length = input_name_length(name);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s", (int)length, name);
    if (length < sizeof path && path_is_file(path))
        return visit(context, path);
    for (size_t at = 0; at < length;) {
        const size_t chapter = input_chapter_length("", name + at, length - at);
        snprintf(path, sizeof path, "%.*s", (int)chapter, name + at);
        if (visit(context, path))
            return true;
        at += chapter + 1;
    }
    return false;
}

typedef struct Check {
    const char *rig_name;
    Log *log;
    WeftError *error;
} Check;

static bool is_forbidden(void *context, const char *path) {
    const Check *check = context;
    struct stat file;
    if (stat(path, &file) || S_ISDIR(file.st_mode) || S_ISFIFO(file.st_mode))
        return false;
    if (S_ISREG(file.st_mode)) {
        if (!playlist_file_is(path))
            return false;
        error_set(check->error, WEFT_ERROR_DATA,
                  "%s: %s is a playlist or leads to further files, which a project may not name; "
                  "name the inputs after it",
                  check->rig_name, path);
        return true;
    }
    if (S_ISCHR(file.st_mode) && major(file.st_rdev) == VIDEO4LINUX_MAJOR) {
        log_line(check->log, WEFT_LOG_WARNING, "%s: opening the camera %s, which it names",
                 check->rig_name, path);
        return false;
    }
    error_set(check->error, WEFT_ERROR_DATA,
              "%s: %s is not a file, but a %s; name the inputs after it", check->rig_name, path,
              S_ISSOCK(file.st_mode) ? "socket" : "device");
    return true;
}

/* A reader finds the later chapters of a GoPro's file by itself. Their names start with G, and end
 * as the first one's does, from its fifth letter on. */
static bool has_forbidden_chapter(void *context, const char *path) {
    const char *slash = strrchr(path, '/'), *file = slash ? slash + 1 : path;
    if (is_forbidden(context, path))
        return true;
    if (toupper((unsigned char)*file) != 'G' || strcspn(file, ".") != 8)
        return false;
    for (int letter = 1; letter <= 2; letter++) {
        char pattern[2 * PATH_MAX];
        snprintf(pattern, sizeof pattern, "%.*s%c%%02d%s", (int)(file + 1 - path), path,
                 file[letter], file + 4);
        if (input_visit_numbered(pattern, is_forbidden, context))
            return true;
    }
    return false;
}

WeftStatus named_files_check(const char *name, const char *rig_name, Log *log, WeftError *error) {
    if (strstr(name, "://"))
        return FAIL(error, WEFT_ERROR_DATA, "%s: %s is not a file; name the inputs after it",
                    rig_name, name);
    const char *slash = strrchr(name, '/');
    if (slash && !strcmp(slash, "/-") && !path_is_file(name))
        return FAIL(error, WEFT_ERROR_DATA,
                    "%s: - is not a file, and a project cannot name standard input; name the "
                    "inputs after it",
                    rig_name);
    return visit_files(name, has_forbidden_chapter, &(Check){rig_name, log, error})
               ? WEFT_ERROR_DATA
               : WEFT_OK;
}

static bool is_missing(void *found, const char *path) {
    return !(*(bool *)found = path_is_file(path));
}

bool named_files_exist(const char *name) {
    bool found = false;
    visit_files(name, is_missing, &found);
    return found;
}

static bool find_first(void *file, const char *path) {
    if (stat(path, file))
        *(struct stat *)file = (struct stat){0};
    return true;
}

bool named_files_are_same(const char *first, const char *second) {
    struct stat files[2] = {0};
    visit_files(first, find_first, &files[0]);
    visit_files(second, find_first, &files[1]);
    return !strcmp(first, second) || (files[0].st_ino && files[0].st_ino == files[1].st_ino &&
                                      files[0].st_dev == files[1].st_dev);
}

static int stream_of(const char *name) {
    const char *suffix = name + input_name_length(name);
    return *suffix ? suffix[1] - '0' : 0;
}

bool named_inputs_are_same(const char *first, const char *second) {
    return named_files_are_same(first, second) && stream_of(first) == stream_of(second);
}
