#include "job/cube_faces.h"

#include "base/error.h"
#include "base/image.h"

#include <stdio.h>

enum { COLUMNS = 3, ROWS = 2 };

const char *cube_face_field(const char *name) {
    return name ? strstr(name, "%s") : NULL;
}

char *cube_face_name(const char *pattern, int face) {
    static const char *const faces[CUBE_FACES] = {"right", "left", "up", "down", "front", "back"};
    const char *field = cube_face_field(pattern);
    char *name;
    return asprintf(&name, "%.*s%s%s", (int)(field - pattern), pattern, faces[face], field + 2) < 0
               ? NULL
               : name;
}

WeftRect cube_face_area(const WeftImage *cube, int face) {
    const int width = cube->width / COLUMNS, height = cube->height / ROWS;
    const int left = face % COLUMNS * width, top = face / COLUMNS * height;
    return (WeftRect){left, top, left + width, top + height};
}

WeftImage cube_face(const WeftImage *cube, int face) {
    const WeftRect area = cube_face_area(cube, face);
    return image_part(cube, area.left, area.top, area.right - area.left, area.bottom - area.top);
}

WeftStatus cube_faces_check(const WeftImage *cube, const char *name, WeftError *error) {
    const WeftFormatInfo *info = weft_format_info(cube->format);
    if (cube->width % (COLUMNS << info->chroma_shift_x) ||
        cube->height % (ROWS << info->chroma_shift_y))
        return FAIL(error, WEFT_ERROR_USAGE,
                    "%s: faces of %gx%g cannot be cut apart in %s; give them an even size", name,
                    (double)cube->width / COLUMNS, (double)cube->height / ROWS, info->name);
    return WEFT_OK;
}
