#include "rig/paths.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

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

static bool is_file(const char *path) {
    struct stat info;
    return stat(path, &info) == 0 && !S_ISDIR(info.st_mode);
}

/* Returns whether a camera with another name already has this path. Otherwise left/a.jpg and
 * right/a.jpg could both be found as a.jpg. */
static bool is_taken(const WeftRig *rig, const char *path, const char *name) {
    for (int index = 0; index < rig->camera_count; index++) {
        const RigCamera *camera = &rig->cameras[index];
        if (camera->path && !strcmp(camera->path, path))
            return strcmp(camera->name, name) != 0;
    }
    return false;
}

char *path_find_picture(const WeftRig *rig, const char *name) {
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

char *path_name_picture(const WeftRig *rig, int camera, const char *path) {
    const RigCamera *named = &rig->cameras[camera];
    const bool was_read = camera < rig->cameras_read;
    char project[PATH_MAX + 1], picture[PATH_MAX + 1];
    if (!path || !real_folder(path, project) ||
        (was_read && real_folder(rig->folder, picture) && !strcmp(project, picture)) ||
        !real_folder(named->path, picture))
        return strdup(named->name);

    size_t shared = 0, climbs = 0;
    for (size_t at = 0; project[at] && project[at] == picture[at]; at++)
        shared = project[at] == '/' ? at + 1 : shared;
    for (const char *at = project + shared; *at; at++)
        climbs += *at == '/';
    if (*named->name == '/' && !strcmp(named->name, named->path) && (climbs || was_read))
        return strdup(named->name);

    const char *file = named->path + folder_length(named->path);
    char *name = malloc(3 * climbs + strlen(picture + shared) + strlen(file) + 1), *end = name;
    if (!name)
        return NULL;
    while (climbs--)
        end = stpcpy(end, "../");
    stpcpy(stpcpy(end, picture + shared), file);
    return name;
}
