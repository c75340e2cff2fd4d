#include "media/stills/tile_folder.h"

#include "base/util.h"
#include "media/chunks.h"
#include "media/names.h"
#include "media/stills/stills.h"

#include <ftw.h>
#include <stdio.h>

enum { OPEN_FOLDERS = 4 };

char *tile_folder_of(const char *name) {
    return g_strdup_printf("%.*s_files", (int)(name_extension(name) - 1 - name), name);
}

/* Returns what follows a number. If there is none, it returns a slash, which no name holds. */
static const char *after_number(const char *text) {
    const size_t digits = strspn(text, "0123456789");
    return digits ? text + digits : "/";
}

static bool is_tile_name(const char *name) {
    const char *rest = after_number(name);
    rest = *rest == '_' ? after_number(rest + 1) : "";
    return *rest == '.' && word_in_list(rest + 1, "jpg jpeg png webp");
}

static int find_stranger(const char *path, const struct stat *status, int kind, struct FTW *at) {
    (void)status;
    const char *name = path + at->base;
    if (kind == FTW_D)
        return at->level > 1 || (at->level && *after_number(name));
    /* File managers leave the last two in any folder that they have shown. */
    return kind != FTW_F || !at->level ||
           !((at->level == 2 && is_tile_name(name)) ||
             word_in_list(name, VIPS_PROPERTIES " .DS_Store Thumbs.db"));
}

WeftStatus deep_zoom_check(const char *name, WeftError *error) {
    g_autofree char *folder = tile_folder_of(name);
    const int found = nftw(folder, find_stranger, OPEN_FOLDERS, FTW_PHYS);
    if (found > 0)
        return FAIL(error, WEFT_ERROR_IO,
                    "%s: its tiles would replace %s, which is not just a folder of tiles; move "
                    "that away, or choose another name",
                    name, folder);
    return found && errno != ENOENT ? FAIL_SYSTEM(error, folder, "read it") : WEFT_OK;
}

static bool ends_with(const char *path, Blob end) {
    const Blob file = blob_map(path);
    const bool does = blob_starts(blob_from(file, file.bytes - end.bytes), end);
    blob_unmap(file);
    return does;
}

/* Level 0 is one pixel, and each later one has twice the sides of the one before it, or one less.
 */
bool tile_folder_is_complete(const char *folder, int width, int height, const char *extension) {
    const Blob end = !strcmp(extension, "png") ? BLOB("IEND\xae\x42\x60\x82") : BLOB("\xff\xd9");
    int last = 0;
    while (1 << last < MAX(width, height))
        last++;
    for (int level = 0; level <= last; level++) {
        const int span = DEEP_ZOOM_TILE_SIDE << (last - level), across = DIVIDE_UP(width, span);
        for (int tile = 0; tile < across * DIVIDE_UP(height, span); tile++) {
            g_autofree char *path = g_strdup_printf("%s/%d/%d_%d.%s", folder, level, tile % across,
                                                    tile / across, extension);
            if (!ends_with(path, end))
                return false;
        }
    }
    return true;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *at) {
    (void)status, (void)kind, (void)at;
    remove(path);
    return 0;
}

void folder_remove(const char *path) {
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_PHYS | FTW_DEPTH);
}
