#include "rig/paths.h"

#include "base/input_name.h"

#include <stdlib.h>

static size_t folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 - path : 0;
}

char *path_folder(const char *path) {
    return path ? strndup(path, folder_length(path)) : strdup("");
}

static char *join(const char *folder, const char *name) {
    /* A name in a project is always a file, even if it looks like a URL or like standard input. */
    if (!*folder && (strchr(name, ':') || !strcmp(name, "-")))
        folder = "./";
    char *path;
    return asprintf(&path, "%s%s", *name == '/' ? "" : folder, name) < 0 ? NULL : path;
}

static bool is_picture(void *context, const char *path) {
    (void)context;
    return path_is_file(path);
}

static bool is_file(const char *path) {
    return path_is_file(path) || input_visit_numbered(path, is_picture, NULL);
}

static bool has_chapter(const char *chapters, const char *chapter) {
    const size_t length = strlen(chapter);
    for (const char *at = chapters; *chapter && (at = strstr(at, chapter)); at++)
        if ((at == chapters || at[-1] == '+') &&
            (!at[length] || at[length] == '+' ||
             at + length == chapters + input_name_length(chapters)))
            return true;
    return false;
}

/* Returns whether a camera with another name already has this path. Otherwise left/a.jpg and
 * right/a.jpg could both be found as a.jpg. */
static bool is_taken(const WeftRig *rig, const char *path, const char *name) {
    for (int index = 0; index < rig->camera_count; index++) {
        const RigCamera *camera = &rig->cameras[index];
        if (camera->path && has_chapter(camera->path, path))
            return !has_chapter(camera->name, name);
    }
    return false;
}

static char *find_file(const void *context, const char *name) {
    const WeftRig *rig = context;
    char *first = join(rig->folder, name), slashed[PATH_MAX];
    if (!first || is_file(first) || strlen(name) >= sizeof slashed)
        return first;
    snprintf(slashed, sizeof slashed, "%s", name);
    for (char *at = slashed; (at = strchr(at, '\\'));)
        *at = '/';
    for (const char *tail = slashed; *tail; tail += strcspn(tail, "/")) {
        tail += strspn(tail, "/");
        char *path = join(rig->folder, tail);
        if (!path || (is_file(path) && (tail == slashed || !is_taken(rig, path, name)))) {
            free(first);
            return path;
        }
        free(path);
    }
    return first;
}

/* Returns a file's new name, which the caller frees, or NULL if memory ran out. */
typedef char *Renamer(const void *context, const char *name);

static bool is_in_folder(const char *folder, const char *name, size_t length) {
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s%.*s", *name == '/' ? "" : folder, (int)length, name);
    return length < PATH_MAX && path_is_file(path);
}

/* Renames each chapter of a name that is relative to `folder`, and keeps its choice of stream. */
static char *rename_chapters(const char *folder, const char *name, Renamer *rename_file,
                             const void *context) {
    enum { MAX_CHAPTERS = 1000 };
    if (is_in_folder(folder, name, strlen(name)) || strstr(name, "://"))
        return rename_file(context, name);
    const size_t length = input_name_length(name);
    const bool is_one_file = is_in_folder(folder, name, length);
    char *result = strdup("");
    for (size_t at = 0, count = 1; result && at < length; count++) {
        const size_t span = is_one_file || count == MAX_CHAPTERS
                                ? length - at
                                : input_chapter_length(folder, name + at, length - at);
        char *chapter = strndup(name + at, span), *before = result;
        char *renamed = chapter ? rename_file(context, chapter) : NULL;
        at += span + 1;
        if (!renamed ||
            asprintf(&result, "%s%s%s", before, renamed, at < length ? "+" : name + at - 1) < 0)
            result = NULL;
        free(before);
        free(chapter);
        free(renamed);
    }
    return result;
}

char *path_find_picture(const WeftRig *rig, const char *name) {
    return rename_chapters(rig->folder, name, find_file, rig);
}

/* Finds the folder that holds `path`, as an absolute path without symbolic links that ends in a
 * slash. */
static bool real_folder(const char *path, char real[PATH_MAX + 1]) {
    char folder[PATH_MAX];
    const size_t length = folder_length(path);
    if (length + 2 > sizeof folder)
        return false;
    snprintf(folder, sizeof folder, "%.*s.", (int)length, path);
    if (!realpath(folder, real))
        return false;
    if (real[1])
        memcpy(real + strlen(real), "/", 2);
    return true;
}

typedef struct Destination {
    char folder[PATH_MAX + 1]; /* It is the real one of the project that is being saved. */
    bool was_read;             /* The camera comes from a project. */
    bool was_moved;            /* Its picture was not found by the very name that it was given. */
} Destination;

static char *name_file(const void *context, const char *path) {
    const Destination *destination = context;
    const char *project = destination->folder;
    char picture[PATH_MAX + 1];
    if (!real_folder(path, picture))
        return strdup(path);

    size_t shared = 0, climbs = 0;
    for (size_t at = 0; project[at] && project[at] == picture[at]; at++)
        shared = project[at] == '/' ? at + 1 : shared;
    for (const char *at = project + shared; *at; at++)
        climbs += *at == '/';
    if (*path == '/' && !destination->was_moved && (climbs || destination->was_read))
        return strdup(path);

    const char *file = path + folder_length(path);
    char *name = malloc(3 * climbs + strlen(picture + shared) + strlen(file) + 1), *end = name;
    if (!name)
        return NULL;
    while (climbs--)
        end = stpcpy(end, "../");
    stpcpy(stpcpy(end, picture + shared), file);
    return name;
}

char *path_name_picture(const WeftRig *rig, int camera, const char *path) {
    const RigCamera *named = &rig->cameras[camera];
    Destination destination = {.was_read = camera < rig->cameras_read && !named->is_renamed,
                               .was_moved = strcmp(named->name, named->path) != 0};
    char folder[PATH_MAX + 1], first[PATH_MAX];
    snprintf(first, sizeof first, "%.*s",
             (int)input_chapter_length("", named->path, strlen(named->path)), named->path);
    if (!path || !real_folder(path, destination.folder) || !real_folder(first, folder) ||
        !strcmp(named->path, "-") ||
        (destination.was_read && real_folder(rig->folder, folder) &&
         !strcmp(destination.folder, folder)))
        return strdup(named->name);
    return rename_chapters("", named->path, name_file, &destination);
}
