#include "media/chapters.h"

#include "base/input_name.h"
#include "media/names.h"
#include "media/report.h"

#include <stdlib.h>
#include <strings.h>

static WeftStatus append(Chapters *chapters, const char *name, size_t length, WeftError *error) {
    Chapter *list = realloc(chapters->list, ((size_t)chapters->count + 1) * sizeof *list);
    if (!list)
        return FAIL_MEMORY(error);
    chapters->list = list;
    list[chapters->count] = (Chapter){.name = strndup(name, length)};
    return list[chapters->count++].name ? WEFT_OK : FAIL_MEMORY(error);
}

/* Returns the number of the chapter that follows a GoPro's first file, or 0 for any other name, and
 * changes `file` to that chapter's prefix. GOPR0042 continues in GP010042, and GH010042 in
 * GH020042. A Fusion's GPFR0042 and GPBK0042 continue in GF010042 and GB010042. */
static int second_gopro_chapter(char *file) {
    if (strcspn(file, ".") != 8 || strspn(file + 4, "0123456789") != 4)
        return 0;
    if (!strncasecmp(file, "GOPR", 4) || !strncasecmp(file, "GPFR", 4) ||
        !strncasecmp(file, "GPBK", 4)) {
        file[1] = file[2];
        return 1;
    }
    return strchr("Gg", file[0]) && strchr("HXSLhxsl", file[1]) && !strncmp(file + 2, "01", 2) ? 2
                                                                                               : 0;
}

static WeftStatus append_gopro_chapters(Chapters *chapters, WeftError *error) {
    char *name = strdup(chapters->list[0].name);
    if (!name)
        return FAIL_MEMORY(error);
    char *file = name + (name_basename(name) - name);
    WeftStatus status = WEFT_OK;
    for (int number = second_gopro_chapter(file); number && number < 100 && !status; number++) {
        file[2] = (char)('0' + number / 10);
        file[3] = (char)('0' + number % 10);
        if (!name_exists(name))
            break;
        status = append(chapters, name, strlen(name), error);
    }
    free(name);
    return status;
}

static WeftStatus split(Chapters *chapters, const char *name, size_t length, WeftError *error) {
    for (size_t start = 0, chapter; start <= length; start += chapter + 1) {
        chapter = input_chapter_length("", name + start, length - start);
        TRY(append(chapters, name + start, chapter, error));
        const char *part = chapters->list[chapters->count - 1].name;
        errno = EISDIR;
        if (!path_is_file(part))
            return FAIL_SYSTEM(error, part, "open it");
    }
    return WEFT_OK;
}

WeftStatus chapters_find(Chapters *chapters, const char *name, WeftError *error) {
    size_t length = strlen(name);
    if (name_is_url(name) || !strcmp(name, "-"))
        return append(chapters, name, length, error);
    const char *mark = name_exists(name) ? NULL : name_stream_suffix(name);
    if (mark) {
        chapters->stream = mark[1] - '0';
        length = (size_t)(mark - name);
    }
    TRY(append(chapters, name, length, error));
    if (name_exists(chapters->list[0].name))
        return append_gopro_chapters(chapters, error);
    free(chapters->list[--chapters->count].name);
    return split(chapters, name, length, error);
}

void chapters_release(Chapters *chapters) {
    for (int index = 0; index < chapters->count; index++)
        free(chapters->list[index].name);
    free(chapters->list);
    *chapters = (Chapters){0};
}
