#include "job/batch/card.h"

#include "base/error.h"
#include "base/input_name.h"
#include "base/raw_extensions.h"
#include "base/util.h"
#include "job/batch/hash.h"

#include <math.h>
#include <strings.h>

typedef struct Walk {
    Card *card;
    Node output; /* It is all zeros if the folder does not exist. */
    Node *visited;
    int visited_count;
} Walk;

static Node node_of(const struct stat *status) {
    return (Node){status->st_dev, status->st_ino};
}

static const char *name_in(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static Node folder_of(const char *path) {
    char folder[PATH_MAX];
    struct stat status;
    snprintf(folder, sizeof folder, "%.*s.", (int)(name_in(path) - path), path);
    return stat(folder, &status) ? (Node){0} : node_of(&status);
}

int name_stem_length(const char *name) {
    const char *dot = strrchr(name, '.');
    return (int)(dot && dot > name ? (size_t)(dot - name) : strlen(name));
}

/* Each extension in the list has a space on both sides. */
static bool has_extension(const char *name, const char *list) {
    const char *dot = name + name_stem_length(name);
    char word[NAME_MAX + 3];
    snprintf(word, sizeof word, " %s ", *dot ? dot + 1 : "");
    return strcasestr(list, word);
}

/* Only names that promise a picture are opened, since FFmpeg takes almost any file for a video. */
static FileRole role_by_name(const char *name) {
    if (has_extension(name, " lrv lrf thm ") ||
        (has_extension(name, " insv mp4 ") && !strncasecmp(name, "LRV_", 4)))
        return ROLE_PREVIEW;
    if (has_extension(name, " jpg jpeg jpe jfif insp png tif tiff webp heic heif hif avif jxl jp2 "
                            "pgm ppm pnm pam exr hdr pfm "))
        return ROLE_PHOTO;
    if (has_extension(name, " " CAMERA_RAW_EXTENSIONS " "))
        return ROLE_RAW_PHOTO;
    return has_extension(name, " mp4 m4v mov insv 360 osv mkv webm avi mts m2ts ts mpg 3gp ")
               ? ROLE_VIDEO
               : ROLE_OTHER;
}

bool card_is_video_name(const char *name) {
    return role_by_name(name) == ROLE_VIDEO;
}

uint64_t card_fingerprint(const char *path, const char *name) {
    uint8_t block[1 << 14];
    struct stat status;
    FILE *file = !stat(path, &status) && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    if (!file)
        return 0;
    const int64_t size = status.st_size;
    uint64_t hash = hash_bytes(hash_text(HASH_START, name), &size, sizeof size);
    for (int part = 0; part < 3 && !fseeko(file, part * size / 3, SEEK_SET); part++)
        hash = hash_bytes(hash, block, fread(block, 1, sizeof block, file));
    fclose(file);
    return hash;
}

static WeftStatus add_file(Card *card, const char *path, FileRole role, int cause,
                           WeftError *error) {
    CardFile *files = realloc(card->files, ((size_t)card->count + 1) * sizeof *files);
    if (!files)
        return FAIL_MEMORY(error);
    card->files = files;
    char *copy = strdup(path);
    if (!copy)
        return FAIL_MEMORY(error);
    files[card->count++] = (CardFile){.path = copy,
                                      .name = name_in(copy),
                                      .folder = folder_of(copy),
                                      .role = role,
                                      .cause = cause,
                                      .time = NAN};
    return WEFT_OK;
}

/* Operating systems leave these on a card. */
static int is_shown(const struct dirent *entry) {
    static const char *const hidden[] = {"System Volume Information", "$RECYCLE.BIN", "__MACOSX",
                                         "lost+found", "@eaDir"};
    for (int index = 0; index < COUNT_OF(hidden); index++)
        if (!strcasecmp(entry->d_name, hidden[index]))
            return false;
    return entry->d_name[0] != '.';
}

static WeftStatus visit(Walk *walk, const char *path, bool is_named, WeftError *error);

/* Symbolic links are followed, so a folder may be reached again. */
static WeftStatus visit_folder(Walk *walk, const char *path, Node node, WeftError *error) {
    for (int index = 0; index < walk->visited_count; index++)
        if (nodes_are_same(walk->visited[index], node))
            return WEFT_OK;
    Node *visited = realloc(walk->visited, ((size_t)walk->visited_count + 1) * sizeof *visited);
    if (!visited)
        return FAIL_MEMORY(error);
    walk->visited = visited;
    visited[walk->visited_count++] = node;

    struct dirent **entries;
    const int count = scandir(path, &entries, is_shown, versionsort);
    if (count < 0)
        return add_file(walk->card, path, ROLE_UNREADABLE, errno, error);
    WeftStatus status = WEFT_OK;
    for (int index = 0; index < count; index++) {
        char *child = NULL;
        if (!status)
            status = asprintf(&child, "%s%s%s", path, *name_in(path) ? "/" : "",
                              entries[index]->d_name) < 0
                         ? FAIL_MEMORY(error)
                         : visit(walk, child, false, error);
        free(child);
        free(entries[index]);
    }
    free((void *)entries);
    return status;
}

static WeftStatus visit(Walk *walk, const char *path, bool is_named, WeftError *error) {
    Card *card = walk->card;
    struct stat status;
    if (stat(path, &status)) {
        const int cause = errno;
        const bool matters = role_by_name(name_in(path)) <= ROLE_VIDEO || cause == EACCES;
        return is_named
                   ? FAIL_SYSTEM(error, path, "open it")
                   : add_file(card, path, matters ? ROLE_UNREADABLE : ROLE_OTHER, cause, error);
    }
    if (S_ISDIR(status.st_mode)) {
        if (!nodes_are_same(node_of(&status), walk->output))
            return visit_folder(walk, path, node_of(&status), error);
        card->has_outputs_among_inputs |= is_named;
        return is_named ? visit_folder(walk, path, node_of(&status), error)
                        : add_file(card, path, ROLE_OUTPUT_FOLDER, 0, error);
    }
    if (nodes_are_same(folder_of(path), walk->output)) {
        card->has_outputs_among_inputs = true;
        const char *mark = strstr(name_in(path), OUTPUT_MARK);
        if (mark && strchr(".-", mark[strlen(OUTPUT_MARK)]))
            return WEFT_OK;
    }
    return add_file(card, path, S_ISREG(status.st_mode) ? role_by_name(name_in(path)) : ROLE_OTHER,
                    0, error);
}

static int by_folder_and_name(const void *first, const void *second) {
    const CardFile *files[] = {first, second};
    char folders[2][PATH_MAX];
    for (int side = 0; side < 2; side++)
        snprintf(folders[side], PATH_MAX, "%.*s", (int)(files[side]->name - files[side]->path),
                 files[side]->path);
    const int order = strverscmp(folders[0], folders[1]);
    return order ? order : strverscmp(files[0]->name, files[1]->name);
}

static CardFile *find(const Card *card, int count, Node folder, const char *name) {
    for (CardFile *file = card->files; file < card->files + count; file++)
        if (nodes_are_same(file->folder, folder) && !strcmp(file->name, name))
            return file;
    return NULL;
}

/* A file may be named, and lie in a named folder too. */
static void drop_repeats(Card *card) {
    int kept = 0;
    for (const CardFile *file = card->files; file < card->files + card->count; file++)
        if (find(card, kept, file->folder, file->name))
            free(file->path);
        else
            card->files[kept++] = *file;
    card->count = kept;
}

WeftStatus card_list(Card *card, const char *const *names, int count, const char *output_folder,
                     WeftError *error) {
    struct stat output;
    Walk walk = {.card = card,
                 .output = stat(output_folder, &output) ? (Node){0} : node_of(&output)};
    WeftStatus status = WEFT_OK;
    for (int index = 0; index < count && !status; index++)
        status = visit(&walk, names[index], true, error);
    free(walk.visited);
    if (status || !card->count)
        return status;
    qsort(card->files, (size_t)card->count, sizeof *card->files, by_folder_and_name);
    if (count > 1)
        drop_repeats(card);
    return WEFT_OK;
}

void card_release(Card *card) {
    for (int index = 0; index < card->count; index++)
        free(card->files[index].path);
    free(card->files);
}

CardFile *card_find(const Card *card, const char *input) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s",
             (int)(path_is_file(input) ? strlen(input) : input_name_length(input)), input);
    return find(card, card->count, folder_of(path), name_in(path));
}
